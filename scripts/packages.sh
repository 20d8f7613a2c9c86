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
  (need_packages libopenblas0 libvkfft-dev libzip-dev) || true
}

need_mpi() {
  command -v mpicxx >/dev/null && command -v mpirun >/dev/null || need_packages libopenmpi-dev openmpi-bin
}

# PoCL is for machines that have no other device.
need_device() {
  ! is_installed pocl-opencl-icd || return 0
  need_packages clinfo
  [[ $(clinfo --list 2>/dev/null) == *Device* ]] || need_packages pocl-opencl-icd
}

# need_environment FOLDER INTERPRETER REQUIREMENTS: makes a virtual environment, or updates it.
need_environment() {
  local wanted
  wanted=$("$2" --version && cat "$root/$3")
  [[ $wanted != "$(cat "$1/requirements.txt" 2>/dev/null)" ]] || return 0
  "$2" -c 'import ensurepip, sysconfig; open(sysconfig.get_path("include") + "/Python.h")' \
    &>/dev/null || need_packages python3-dev python3-venv
  echo "dev: installing the Python packages of $3 in ${1#"$root/"}" >&2
  "$2" -m venv "$1"
  "$1/bin/python" -m pip install --quiet --disable-pip-version-check -r "$root/$3" >&2
  echo "$wanted" >"$1/requirements.txt"
}

# Sets `python` to CLARET_PYTHON, which is used as it is, or else to a virtual environment.
need_python() {
  python=${CLARET_PYTHON:-$root/build/venv/bin/python}
  [[ -n ${CLARET_PYTHON:-} ]] || need_environment "$root/build/venv" python3 requirements-dev.txt
}

# Sets `tools` to the folder of the programs in requirements-tools.txt.
need_tools() {
  local interpreter=${CLARET_PYTHON:-python3}
  tools=$root/build/tools-$("$interpreter" -c 'import sys; print(sys.implementation.cache_tag)')/bin
  need_environment "${tools%/bin}" "$interpreter" requirements-tools.txt
}

# unpack_packages FOLDER ARCHITECTURE PACKAGES...: fills a folder with the files of these packages
# and of their dependencies. It installs nothing on this machine. If `beside` names a status file of
# dpkg, it leaves out the dependencies that are installed according to that.
unpack_packages() {
  [[ ! -d $1 ]] || return 0
  echo "dev: unpacking ${*:3} for $2 in ${1#"$root/"}" >&2
  local work=$1.work archive
  mkdir -p "$work"/{lists,archives}/partial "$work/root"
  local apt=(apt-get -qq -o APT::Architecture="$2" -o APT::Architectures="$2"
    -o Dir::State="$work" -o Dir::State::status="${beside:-/dev/null}" -o Dir::Cache="$work")
  "${apt[@]}" update >&2 || true # one dead source must not stop the others
  "${apt[@]}" install --reinstall --download-only --no-install-recommends "${@:3}" >&2
  for archive in "$work"/archives/*.deb; do
    dpkg-deb --extract "$archive" "$work/root"
  done
  mv "$work/root" "$1"
  rm -r "$work"
}
