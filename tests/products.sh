#!/usr/bin/env bash
# Checks one of the build's products from the outside: products.sh CHECK ARGUMENTS...
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
softmax="[[0.26894" # as the README's program starts
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect STATUS TEXT COMMAND...
expect() {
  local wanted=$1 text=$2 status=0 output
  shift 2
  output=$("$@" 2>&1) || status=$?
  [[ $status == "$wanted" && $output == *"$text"* ]] ||
    fail "'$*' should exit with $wanted and say '$text', but gave $status:"$'\n'"$output"
}

check_misuse() {
  compiles() {
    "$1" -std=c++20 -fsyntax-only -Wall -Wextra -Werror -I "$2" -x c++ - 2>"$scratch/errors" <<<"
      #include <claret/claret.hpp>
      #ifdef CL_VERSION_1_0
      #error claret.hpp must not need the OpenCL headers
      #endif
      void use(claret::Array a, claret::Array b, claret::Kernel k) { (void)k; b = a; $3; }"
  }
  compiles "$1" "$2" 'a(0) = b; sum(a, 1); a.reshape({a.size(), sizeof(int)}); k.task(a, 1);
    std::vector<int> v; a.get_async(v); a.set_async(std::span(v))' ||
    fail "right code does not compile"
  for misuse in '(a + b) = 7' '(a + b) = a' 'auto row = a(0); row = b' 'sum(a, 1.0)' 'a(0.5)' \
    'auto picked = a(b); sum(picked)' 'a.set_async(std::vector<float>(3))' \
    'a.get_async(std::array<float, 3>())'; do
    ! compiles "$1" "$2" "$misuse" || fail "'$misuse' compiles"
  done
  local advice
  while IFS='|' read -r misuse advice; do
    compiles "$1" "$2" "$misuse" || true
    [[ $(grep -c error: "$scratch/errors") == 1 ]] && grep -qF "$advice" "$scratch/errors" ||
      fail "'$misuse' should give one error that says '$advice'"
  done <<'END'
auto picked = a(b); b = picked + 1|as Array, not auto
b = a + std::vector<float>(3)|upload them with to_device()
k.task(std::vector<float>(3))|upload host data with to_device()
claret::to_device(std::vector<claret::Array>())|trivially copyable
b = a[0]|with parentheses
a.get()|a.get<float>()
a.item()|a.item<float>()
claret::compile([](auto x) { return x; })(a)|not auto
claret::compile([](claret::Array x, claret::Kernel) { return x; })(a, k)|capture anything else
END
}

# run_consumer CMAKE COMPILER OPTIONS...
run_consumer() {
  cp -r "$here/consumer" "$scratch"
  "$here/readme.sh" cpp >"$scratch/consumer/readme.cpp"
  "$1" -S "$scratch/consumer" -B "$scratch/build" -DCMAKE_CXX_COMPILER="$2" "${@:3}"
  "$1" --build "$scratch/build" --parallel "$(nproc)"
  expect 0 "$softmax" "$scratch/build/readme"
}

# The prefix is moved after the installation, and must still work.
check_installed() {
  "$1" --install "$2" --prefix "$scratch/first"
  mv "$scratch/first" "$scratch/prefix"
  run_consumer "$1" "$3" -DCMAKE_PREFIX_PATH="$scratch/prefix"

  PKG_CONFIG_PATH=$(dirname "$(find "$scratch/prefix" -name claret.pc)")
  export PKG_CONFIG_PATH
  read -ra flags < <(pkg-config --cflags --libs claret)
  "$3" -std=c++20 "$scratch/consumer/readme.cpp" "${flags[@]}" -o "$scratch/plain"
  expect 0 "$softmax" env LD_LIBRARY_PATH="$(pkg-config --variable=libdir claret)" "$scratch/plain"
  read -ra flags < <(pkg-config --cflags --libs claret-opencl)
  "$3" -std=c++20 "$here/../examples/adopt.cpp" "${flags[@]}" -o "$scratch/plain"
  expect 0 "reads -4 and 50" env LD_LIBRARY_PATH="$(pkg-config --variable=libdir claret)" "$scratch/plain"
}

check_package() {
  "$(dirname "$1")/cpack" --config "$2/CPackConfig.cmake" -B "$scratch/packages"
  mkdir "$scratch/prefix"
  tar -xzf "$scratch"/packages/*.tar.gz -C "$scratch/prefix" --strip-components 1
  run_consumer "$1" "$3" -DCMAKE_PREFIX_PATH="$scratch/prefix"
  [[ ! -e $2/cli/claret ]] || expect 0 "(default)" "$scratch/prefix/bin/claret" devices
}

# It builds the last commit.
check_fetched() {
  run_consumer "$1" "$2" -DCLARET_GIT="file://$(dirname "$here")" \
    -DCLARET_COMMIT="$(git -C "$here" rev-parse HEAD)"
}

# Each part of each exported name, before its parameters, must occur in the public headers.
check_exports() {
  local word names
  names=$(nm --dynamic --defined-only "$1" | cut -d ' ' -f 3- | c++filt --no-params |
    sed -E 's/^(typeinfo|typeinfo name|vtable) for //; s/(\[abi:|<|::operator).*//')
  [[ $names == *claret::sum* ]] || fail "claret::sum is not exported"
  ! grep -vE '^claret($|::)' <<<"$names" || fail "those are exported from outside the namespace"
  ! grep -E '::(codegen|core|detail|execute|graph|interop|io|ops|os|plan|primitives|runtime)::' <<<"$names" ||
    fail "those internals are exported"
  for word in $(tr -s ':~' '\n' <<<"$names" | sort -u); do
    grep -qrw "$word" "$2" || fail "'$word' is exported, but is in no public header"
  done
}

# An entry that is empty or relative would load libraries from the working folder.
check_runpaths() {
  local file folders
  for file; do
    folders=$(readelf --dynamic "$file" | sed -nE 's/.*\((RUNPATH|RPATH)\).*\[(.*)\]/\2/p')
    [[ -z $folders ]] || ! tr : '\n' <<<"$folders" | grep -vE '^(/|\$ORIGIN)' ||
      fail "$file looks for libraries in the working folder: $folders"
  done
}

check_devices() {
  expect 0 "(default)" "$1" devices
  expect 1 "no-such-device" env CLARET_DEVICE=no-such-device "$1" devices
  expect 1 "pocl-opencl-icd" env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS="$scratch" "$1" devices
}

check_examples() {
  expect 0 "kernels:" "$1/demo"
  expect 0 "sum: 696.0" "$1/kernel"
  expect 0 "[1. 2. 7. 4. 7. 9.]" "$1/tour"
  expect 0 "[440. 659.]" "$1/filter"
  expect 0 "height 2., damping 0.5, frequency 3."$'\n'"500 steps from 1 recording" "$1/curve_fit"
  expect 0 "the lowest bounced 6 times, and the highest 1" "$1/particles"
  expect 0 "mean shade: 0.5"$'\n'"changed:    0.3" "$1/swirl" "$scratch/swirl.ppm"
  expect 0 "exact:       7.1281" "$1/monte_carlo"
  expect 0 "mean temperature: 0." "$1/heat" "$scratch/heat.ppm"
  expect 0 480015 wc -c "$scratch/heat.ppm"
  # Six points in the plane, as bytes: four near the origin, two far from it.
  printf '\x93NUMPY\x01\x00\x3a\x00%-57s\n\0\0\x64\x64\0\2\2\0\2\2\x66\x64' \
    "{'descr':'|u1','fortran_order':False,'shape':(6,2)}" >"$scratch/points.npy"
  expect 0 "[4 2]" "$1/kmeans" "$scratch/points.npy" 2
  expect 0 " 10.0" "$1/kmeans" "$scratch/points.npy" 2
  expect 1 "missing.npy" "$1/kmeans" "$scratch/missing.npy" 2
}

"check_$1" "${@:2}"
