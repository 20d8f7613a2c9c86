# Installs what is missing on Debian and Ubuntu. Sourced by ./dev.

die() {
  echo "dev: $*" >&2
  exit 1
}

# A tool counts however it was installed. Elsewhere than on Debian, CMake finds the libraries.
is_installed() {
  case $1 in
    g++) command -v "${CXX:-c++}" ;;
    ninja-build) command -v ninja ;;
    clang | clang-format | clang-tidy | clinfo | cmake | oclgrind | pkg-config) command -v "$1" ;;
    *) ! command -v dpkg-query || [[ $(dpkg-query -W -f '${db:Status-Status}' "$1") == installed ]] ;;
  esac &>/dev/null
}

need_packages() {
  local package missing=() as_root=()
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  command -v apt-get >/dev/null || die "install your system's equivalent of: ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "ask an administrator to run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  echo "dev: installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 || true # one dead source must not stop the others
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null ||
    die "could not install ${missing[*]}"
}

need_build_packages() {
  need_packages g++ cmake ninja-build ocl-icd-opencl-dev opencl-clhpp-headers libfmt-dev libcli11-dev \
    nlohmann-json3-dev
  # Claret works without these, so a machine that cannot get them goes on.
  (need_packages libopenblas-dev libvkfft-dev libzip-dev) || true
}

# PoCL is for machines that have no other device.
need_device() {
  ! is_installed pocl-opencl-icd || return 0
  need_packages clinfo
  [[ $(clinfo --list 2>/dev/null) == *Device* ]] || need_packages pocl-opencl-icd
}

# Sets `python` to CLARET_PYTHON, which is used as it is, or else to a virtual environment.
need_python() {
  python=${CLARET_PYTHON:-$root/build/venv/bin/python}
  local wanted=$root/requirements-dev.txt installed=$root/build/venv/requirements.txt
  if [[ -n ${CLARET_PYTHON:-} ]] || cmp -s "$wanted" "$installed"; then return; fi
  python3 -c 'import ensurepip, sysconfig; open(sysconfig.get_path("include") + "/Python.h")' \
    &>/dev/null || need_packages python3-dev python3-venv
  echo "dev: installing the Python packages of requirements-dev.txt in build/venv" >&2
  python3 -m venv "$root/build/venv"
  "$python" -m pip install --quiet --disable-pip-version-check -r "$wanted" >&2
  cp "$wanted" "$installed"
}
