# Checks of the systems and GPUs that this machine is not, which docs/platforms.md describes.
# Sourced by ./dev.

# Makes a prefix of the libraries that are headers alone, and so serve any target.
make_cross_prefix() {
  need_build_packages
  need_packages libgtest-dev
  export CLARET_CROSS_PREFIX=$root/build/$1/prefix
  mkdir -p "$CLARET_CROSS_PREFIX"/{include,share/cmake/fmt}
  ln -sf /usr/include/{CL,CLI,fmt,nlohmann,vkFFT.h,zip.h,zipconf.h} "$CLARET_CROSS_PREFIX/include"
  cp -ru /usr/share/cmake/{CLI11,nlohmann_json} "$CLARET_CROSS_PREFIX/share/cmake"
  cp -u "$root/cmake/cross/fmt-config.cmake" /usr/lib/*/cmake/fmt/fmt-config-version.cmake \
    "$CLARET_CROSS_PREFIX/share/cmake/fmt"
}

# cross_build TARGET OPENCL_LIBRARY: builds GoogleTest, then Claret, with the target's toolchain.
cross_build() {
  make_cross_prefix "$1"
  local folder=$root/build/$1
  local options=(-G Ninja --toolchain "$root/cmake/cross/$1.cmake" --log-level=WARNING)
  cmake -S /usr/src/googletest -B "$folder/googletest" "${options[@]}" -DBUILD_GMOCK=OFF \
    -DCMAKE_INSTALL_PREFIX="$CLARET_CROSS_PREFIX" -DCMAKE_INSTALL_MESSAGE=NEVER >&2
  cmake --build "$folder/googletest" --target install >&2
  cmake -S "$root" -B "$folder/claret" "${options[@]}" -DCLARET_WERROR=ON -DOpenCL_LIBRARY="$2" >&2
  build=$folder/claret compile example_demo claret_cli api_tests internal_tests
}

# run_cross_tests TARGET DEMO...: CLARET_CROSS_TESTS picks other C++ suites by a regular expression.
run_cross_tests() {
  local chosen=(--label-regex quick)
  [[ -z ${CLARET_CROSS_TESTS:-} ]] || chosen=(-R "$CLARET_CROSS_TESTS")
  without_disk_cache "${@:2}"
  without_disk_cache ctest --test-dir "$root/build/$1/claret/tests/cpp" "${ctest_options[@]}" \
    --timeout 3600 "${chosen[@]}"
}

# Wine hands a program's OpenCL calls to this machine's drivers.
check_windows() (
  need_packages g++-mingw-w64-x86-64-posix wine wine64
  need_device
  cross_build windows /usr/lib/x86_64-linux-gnu/wine/x86_64-windows/opencl.dll
  local runtime openblas=$root/build/windows/openblas
  for runtime in libstdc++-6 libgcc_s_seh-1 libwinpthread-1; do
    cp -u "$(x86_64-w64-mingw32-g++-posix -print-file-name=$runtime.dll)" "$root/build/windows/claret/bin"
  done
  need_python
  [[ -d $openblas ]] || "$python" -m pip install --quiet --disable-pip-version-check --target "$openblas" \
    --platform win_amd64 --only-binary :all: scipy-openblas32 >&2
  CLARET_OPENBLAS=$(find "$openblas" -name '*openblas*.dll')
  export CLARET_OPENBLAS WINEPREFIX=$root/build/windows/wine WINEDEBUG=-all
  run_cross_tests windows wine "$root/build/windows/claret/bin/demo.exe"
)

# The driver is Debian's PoCL for Arm, whose compiler QEMU emulates along with the program.
check_arm() (
  need_packages g++-aarch64-linux-gnu qemu-user-static
  export QEMU_LD_PREFIX=$root/build/arm/root QEMU_CPU=cortex-a72
  unpack_packages "$QEMU_LD_PREFIX" arm64 ocl-icd-libopencl1 pocl-opencl-icd libopenblas0-serial libzip-dev
  local libraries=$QEMU_LD_PREFIX/usr/lib/aarch64-linux-gnu
  cross_build arm "$libraries/libOpenCL.so.1"
  export OCL_ICD_VENDORS=$QEMU_LD_PREFIX/etc/OpenCL/vendors/ POCL_CACHE_DIR=$root/build/arm/pocl
  # PoCL finds its data by the path that it was loaded from, and starts a linker for each kernel.
  export QEMU_SET_ENV=LD_LIBRARY_PATH=$libraries:$libraries/openblas-serial
  QEMU_SET_ENV+=,COMPILER_PATH=/usr/aarch64-linux-gnu/bin
  QEMU_SET_ENV+=,LIBRARY_PATH=$(dirname "$(aarch64-linux-gnu-gcc -print-libgcc-file-name)")
  run_cross_tests arm qemu-aarch64-static "$root/build/arm/claret/examples/demo"
)

# Zig brings Clang with the headers of macOS and of libc++. Nothing is linked or run.
check_macos() (
  make_cross_prefix macos
  need_tools
  # Apple's framework has the same C headers under this name.
  ln -sfn /usr/include/CL "$CLARET_CROSS_PREFIX/include/OpenCL"
  ln -sf /usr/include/gtest "$CLARET_CROSS_PREFIX/include"
  configure_with_tests
  "$tools/python" "$root/scripts/compile_for_macos.py" "$build/compile_commands.json" \
    "$CLARET_CROSS_PREFIX/include"
)

# The kernels are those of a GPU with no doubles, as both of Intel's models are.
check_gpu-compilers() (
  need_packages clang-15 rocm-device-libs
  # Intel's compiler comes with its driver. Once installed, that would load into every OpenCL
  # program, and stop those that are built with sanitizers.
  local intel=$root/build/intel-gpu
  unpack_packages "$intel" amd64 intel-opencl-icd
  configure_with_tests
  compile
  need_device
  export CLARET_DUMP_DIR=$root/build/gpu-compilers CLARET_TRAITS=$integrated_gpu
  rm -rf "$CLARET_DUMP_DIR"
  # The two suites that are left out build users' kernels, some of which are wrong on purpose.
  without_disk_cache ctest --test-dir "$build" "${ctest_options[@]}" --label-regex quick \
    -E 'cpu$|kernels|strict_driver'
  without_disk_cache "$build/cli/claret" check >/dev/null
  PATH=$PATH:$intel/usr/bin LD_LIBRARY_PATH=$intel/usr/lib/x86_64-linux-gnu \
    "$python" "$root/scripts/compile_for_gpus.py" "$CLARET_DUMP_DIR"
)
