# Builds the wheel and the source distribution, and checks the wheel. Sourced by ./dev.

# How the output of the README's Python program starts.
readme_heat="[92.04"

# The wheel is built from the source distribution, which proves that one whole. It is for the
# version of Python that CLARET_PYTHON names, and for systems no older than this one.
build_wheel() {
  need_build_packages
  need_packages libvkfft-dev libzip-dev ocl-icd-libopencl1
  need_tools
  local raw=$root/build/wheel
  rm -rf "$raw"
  "$tools/python" -m build --outdir "$raw" -C cmake.define.CLARET_BUNDLE=ON \
    -C cmake.define.OpenCL_LIBRARY="$(dpkg-query --listfiles ocl-icd-libopencl1 | grep '\.so\.1$')" "$root" >&2
  PATH=$tools:$PATH auditwheel repair --wheel-dir "$raw/repaired" "$raw"/*.whl >&2
  "$tools/python" -m wheel unpack --dest "$raw/unpacked" "$raw"/repaired/*.whl >&2
  add_notices "$raw"/unpacked/*
  mkdir -p "$root/dist"
  "$tools/python" -m wheel pack --dest-dir "$root/dist" "$raw"/unpacked/*
  cp "$raw"/*.tar.gz "$root/dist"
}

# Copies in the licences of the libraries that the wheel holds, whether compiled in or beside it.
add_notices() {
  local library package
  local packages=(libfmt-dev libvkfft-dev nlohmann-json3-dev ocl-icd-libopencl1 opencl-clhpp-headers)
  for library in "$1"/claret.libs/*; do
    library=$(basename "$library" | sed -E 's/-[0-9a-f]{8}\.so.*/.so./')
    packages+=($(dpkg-query --search "*-linux-gnu/$library*" | cut -d : -f 1 | sort -u))
  done
  local folder=("$1"/*.dist-info/licenses)
  for package in "${packages[@]}"; do
    cp "/usr/share/doc/$package/copyright" "$folder/$package.txt"
  done
  cp /usr/share/common-licenses/Apache-2.0 "$folder/Apache-2.0.txt" # some of those only refer to it
  cp "$(file_of_nanobind LICENSE)" "$folder/nanobind.txt"
  # nanobind compiles in this map, whose licence it carries only as the comment that heads its source.
  sed -E '1d; /\*\//,$d; s/^ \* ?//' "$(file_of_nanobind robin_map.h)" >"$folder/robin-map.txt"
  grep -q "^Copyright" "$folder/robin-map.txt" || die "nanobind's robin_map.h no longer starts with its licence"
}

file_of_nanobind() {
  "$tools/python" -c 'import importlib.metadata as m, sys
print(next(f for f in m.files("nanobind") if f.name == sys.argv[1]).locate())' "$1"
}

# in_root FOLDER COMMAND...: runs a command with nothing of this machine but its kernel.
in_root() {
  mkdir -p "$1"/{dev,proc,sys,tmp}
  cp "$root/tests/installed_wheel.py" "$1"
  "$root/tests/readme.sh" python >"$1/readme.py"
  unshare --map-root-user --mount sh -ec '
    for name in dev proc sys; do mount --rbind /$name "$0/$name"; done
    exec env -i PATH=/usr/bin:/bin HOME=/tmp "$(command -v chroot)" "$0" "$@"' "$@"
}

# install_in_root FOLDER REQUIREMENT: installs the wheel with its dependencies, as pip would there.
install_in_root() {
  "$tools/python" -m pip install --quiet --disable-pip-version-check --ignore-installed \
    --no-warn-script-location --no-warn-conflicts --prefix "$1/venv" "$2"
  in_root "$1" python3 -m venv --without-pip /venv
}

# One root has Python and a driver. The other has Python alone, until the extra brings a driver.
check_wheel() {
  # The roots have the distribution's Python, so the wheel must be for that one.
  need_packages python3
  local CLARET_PYTHON=/usr/bin/python3
  build_wheel
  local folder=$root/build/roots architecture wheel
  architecture=$(dpkg --print-architecture)
  wheel=$root/dist/$(basename "$root"/build/wheel/repaired/*.whl)
  unpack_packages "$folder/driver" "$architecture" python3 pocl-opencl-icd
  unpack_packages "$folder/bare" "$architecture" python3 libstdc++6
  rm -rf "$folder"/*/*venv
  install_in_root "$folder/driver" "$wheel"
  in_root "$folder/driver" /venv/bin/python /installed_wheel.py
  expect_report "$readme_heat" in_root "$folder/driver" /venv/bin/python /readme.py
  install_in_root "$folder/bare" "$wheel"
  expect_report "install your GPU's driver" in_root "$folder/bare" /venv/bin/python /installed_wheel.py
  rm "$folder"/bare/venv/lib/*/site-packages/claret/libOpenCL.so.1 # as after a build from source
  expect_report "install the OpenCL loader" in_root "$folder/bare" /venv/bin/python /installed_wheel.py
  install_in_root "$folder/bare" "$wheel[cpu]"
  in_root "$folder/bare" /venv/bin/python /installed_wheel.py
  mv "$folder/bare/venv" "$folder/bare/my venv"
  expect_report "that path has a space" in_root "$folder/bare" "/my venv/bin/python" /installed_wheel.py
}
