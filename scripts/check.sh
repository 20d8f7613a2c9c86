# The slow checks, which docs/testing.md describes. Sourced by ./dev.

checks="long asan binding tsan oclgrind soak devices integrated intel rusticl fetch wheel windows arm macos gpu-compilers fuzz hosts"

integrated_gpu=schedule=gpu,host_blas=0,doubles=0,max_work_group_size=256,local_memory_bytes=32768

# expect_report TEXT COMMAND...: a checker must catch a fault that is planted for it.
expect_report() {
  local output
  output=$("${@:2}" 2>&1) || true
  [[ $output == *"$1"* ]] || die "'${*:2}' should have reported '$1', but said: $output"
  echo "caught: $1"
}

build_sanitized() {
  need_build_packages
  need_packages clang libclang-rt-dev llvm libgtest-dev
  need_device
  local preset=$1 build=$root/build/$1
  cmake -S "$root" --preset "$preset" --log-level=WARNING >&2
  compile "${@:2}"
  # PoCL and its compiler never free some things, and are not instrumented.
  export LSAN_OPTIONS=suppressions=$root/tests/leaks.supp:print_suppressions=0
  # Clang 14 at times misreads where a library's thread-locals lie, and its leak check then crashes.
  export ASAN_OPTIONS=intercept_tls_get_addr=0
  export TSAN_OPTIONS=halt_on_error=1:ignore_noninstrumented_modules=1
  export UBSAN_OPTIONS=print_stacktrace=1
}

# Older sanitizers fail to start at some of the addresses that newer kernels choose.
pinned() {
  if setarch -R true 2>/dev/null; then setarch -R "$@"; else "$@"; fi
}

# CLARET_LONG_TESTS picks some of the suites by a regular expression.
check_long() {
  "$root/dev" test --label-regex long -R "${CLARET_LONG_TESTS:-.}"
}

check_asan() {
  build_sanitized asan tests/cpp/all
  local planted=$root/build/asan/tests/cpp/planted
  expect_report heap-buffer-overflow pinned "$planted" overrun
  expect_report "signed integer overflow" pinned "$planted" overflow
  expect_report "detected memory leaks" pinned "$planted" leak
  without_disk_cache pinned ctest --test-dir "$root/build/asan" "${ctest_options[@]}" -L cpp
}

# Python is not instrumented, so the sanitizer's runtime is preloaded, with the C++ library whose
# exceptions it intercepts. Python frees little at exit, so leaks are not looked for.
check_binding() (
  build_sanitized asan claret
  preset=asan build=$root/build/asan
  configure_with_python
  compile _core
  local runtime suites='among_python|arrays|compile.*|derivatives|files|functions|images|indexing|items'
  suites+='|kernels|numpy_edges|parts|profiles|protocols|stored|threads'
  runtime=$(clang++ -print-file-name="libclang_rt.asan-$(uname -m).so")
  export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 PYTHONMALLOC=malloc
  without_disk_cache pinned env LD_PRELOAD="$runtime:$(clang++ -print-file-name=libstdc++.so)" \
    ctest --test-dir "$build" "${ctest_options[@]}" -R "^python\.($suites)$"
)

check_tsan() {
  build_sanitized tsan thread_tests planted
  expect_report "data race" pinned "$root/build/tsan/tests/cpp/planted" race
  pinned "$root/build/tsan/tests/cpp/thread_tests"
}

# Oclgrind exits with 0 whatever it finds, so its log decides.
under_oclgrind() {
  local log status=0
  log=$(mktemp)
  CLARET_CACHE_DIR='' CLARET_DEVICE='' oclgrind --data-races --uniform-writes --check-api --log "$log" "$@" ||
    status=$?
  [[ ! -s $log ]] || status=1
  head -n 100 "$log"
  rm "$log"
  return "$status"
}

check_oclgrind() {
  need_packages oclgrind
  configure_with_tests
  compile api_tests planted claret_stubs
  expect_report "Invalid write" under_oclgrind "$build/tests/cpp/planted" out_of_bounds
  expect_report "data race" under_oclgrind "$build/tests/cpp/planted" missing_barrier
  expect_report CL_INVALID_BUFFER_SIZE under_oclgrind "$build/tests/cpp/planted" api_misuse
  local schedule
  for schedule in cpu gpu; do
    CLARET_TRAITS=schedule=$schedule under_oclgrind "$build/tests/cpp/api_tests" --gtest_filter='families*:compile.Small*'
    CLARET_TRAITS=schedule=$schedule CLARET_BUILDS=never under_oclgrind "$build/tests/cpp/api_tests" \
      --gtest_filter='families.Maps*:families.SelectionsAmong*:families.Gathers*:families.SeveralPasses'
  done
  PYTHONPATH=$build/python under_oclgrind "$python" -m pytest -q -p no:cacheprovider \
    "$root/tests/python/differential/test_stencils.py" --stencils 8
}

check_soak() {
  configure_with_tests
  compile soak
  need_device
  "$build/tests/cpp/soak"
}

check_devices() {
  local modest=doubles=0,max_argument_bytes=1024,max_work_group_size=64,local_memory_bytes=32768
  CLARET_TRAITS=$modest "$root/dev" test -R .
  CLARET_TRAITS=wide_indices=1 "$root/dev" test -R .
  # PoCL 4 renamed its device.
  POCL_DEVICES="pthread pthread cpu cpu" "$root/dev" test -R .
}

check_integrated() {
  CLARET_TRAITS=$integrated_gpu "$root/dev" test
}

# Intel's runtime for CPUs is stricter than PoCL, and runs on any x86-64 processor. CLARET_INTEL_TESTS
# picks suites by a regular expression; the default is those of ./dev test.
check_intel() {
  configure_with_tests
  compile
  local folder=$root/build/intel
  if [[ ! -f $folder/vendors/intel.icd ]]; then
    echo "dev: installing Intel's OpenCL runtime in build/intel" >&2
    "$python" -m pip install --quiet --disable-pip-version-check --prefix "$folder" \
      intel-opencl-rt intel-cmplr-lib-rt >&2
    mkdir -p "$folder/vendors"
    echo "$folder/lib/libintelocl.so" >"$folder/vendors/intel.icd"
  fi
  (
    export OCL_ICD_VENDORS=$folder/vendors/ CLARET_DEVICE="Intel(R) OpenCL"
    "$build/cli/claret" devices
    "$root/dev" test ${CLARET_INTEL_TESTS:+-R "$CLARET_INTEL_TESTS"}
  )
}

# Mesa's Rusticl on llvmpipe has a GPU's compiler and none of PoCL's leniency. It is only unpacked,
# since an installed driver loads into every OpenCL program. CLARET_RUSTICL_TESTS picks C++ suites by
# a regular expression.
check_rusticl() (
  configure_with_tests
  compile claret_cli api_tests
  local folder=$root/build/rusticl builtins
  beside=/var/lib/dpkg/status unpack_packages "$folder" "$(dpkg --print-architecture)" mesa-opencl-icd
  # It reads its built-in functions and Clang's headers from fixed paths, so those must be installed.
  for builtins in "$folder"/usr/share/doc/libclc-*; do
    [[ ! -e $builtins ]] || need_packages "$(basename "$builtins")"
  done
  LD_LIBRARY_PATH=$(dirname "$folder"/usr/lib/*/libRusticlOpenCL.so.1)${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  export LD_LIBRARY_PATH OCL_ICD_VENDORS=$folder/etc/OpenCL/vendors/rusticl.icd
  export RUSTICL_ENABLE=llvmpipe CLARET_DEVICE=llvmpipe
  without_disk_cache "$build/cli/claret" check
  # llvmpipe takes many minutes to build the longest kernels of the two suites that are left out.
  local chosen=(-R '\.gpu$|watchdog' -E '^(complex|reals)')
  [[ -z ${CLARET_RUSTICL_TESTS:-} ]] || chosen=(-R "$CLARET_RUSTICL_TESTS")
  without_disk_cache ctest --test-dir "$build" "${ctest_options[@]}" "${chosen[@]}"
)

check_fetch() {
  need_build_packages
  need_device
  "$root/tests/products.sh" fetched cmake "${CXX:-c++}"
  need_tools
  local folder=$root/build/from-git
  rm -rf "$folder"
  "$tools/python" -m pip install --quiet --disable-pip-version-check --target "$folder" "git+file://$root"
  (cd "$folder" && expect_report "$readme_heat" "$tools/python" -c "$("$root/tests/readme.sh" python)")
}

# What it finds is left in build/fuzz, beside the inputs that the next run goes on from.
check_fuzz() {
  local name folder=$root/build/fuzz
  build_sanitized asan fuzz_files fuzz_settings fuzz_source
  need_python
  "$python" "$root/tests/fuzz/seeds.py" "$folder"
  for name in files settings source; do
    pinned "$root/build/asan/tests/fuzz/fuzz_$name" -max_total_time="${CLARET_FUZZ_SECONDS:-600}" \
      -timeout=5 -malloc_limit_mb=1024 -verbosity=0 -print_final_stats=1 \
      -artifact_prefix="$folder/" "$folder/$name"
  done
}

check_hosts() {
  need_packages iproute2
  configure_with_tests
  compile
  need_device
  PYTHONPATH=$build/python "$root/scripts/hosts.sh" run "$python" -m pytest -p no:cacheprovider \
    "$root"/tests/python/{test_mpi,across_hosts}.py
}

run_checks() {
  local name
  (($# > 0)) || set -- $checks
  for name; do
    [[ " $checks " == *" $name "* ]] || die "no check is named '$name'; there are: $checks"
  done
  for name; do
    echo "== $name"
    "check_$name"
  done
}
