#!/usr/bin/env bash
# lint.sh check PYTHON BUILD_FOLDER, or lint.sh format PYTHON. ./dev installs the tools and calls this.
set -euo pipefail
cd "$(dirname "$0")/.."

sources() {
  find include src python cli examples bench tests -name "*.$1" | sort
}

# Each layer, with the layers that it may include beside itself and the public headers.
check_layers() {
  local layer allowed status=0
  while read -r layer allowed; do
    grep -rnE '#include "[a-z]+/' "$layer" |
      grep -vE "#include \"(${layer#src/}|${allowed// /|})/" && status=1
  done <<END
include
cli os
python/src
examples
bench
src/interop ops execute plan graph codegen runtime core os
src/io ops runtime core os
src/transform ops primitives execute plan graph runtime core os
src/ops primitives execute plan graph runtime core os
src/primitives execute plan graph codegen runtime core os
src/execute stages plan graph bytecode codegen runtime core os
src/stages plan codegen core
src/plan graph codegen core
src/graph runtime core
src/bytecode codegen core
src/codegen core
src/runtime core os
src/core os
src/os
END
  ((status == 0)) || echo "These includes go against the layers of docs/architecture.md." >&2
  return "$status"
}

# The library is checked in its unity groups, so that the headers are read once for each.
check_tidy() {
  "$1" -c 'import json, sys; print(*{unit["file"] for unit in json.load(sys.stdin)}, sep="\n")' \
    <"$2/tidy/compile_commands.json" | grep -v /nanobind/ | sort |
    xargs -P "$(nproc)" -n 1 clang-tidy --quiet --config-file .clang-tidy -p "$2/tidy" \
      --extra-arg=-Qunused-arguments 2>&1 |
    { grep --line-buffered -v 'warnings\? generated\.$' || true; }
}

case $1 in
  format)
    sources '[ch]pp' | xargs clang-format -i
    "$2" -m ruff check --quiet --select I --fix
    "$2" -m ruff format --quiet
    ;;
  check)
    sources '[ch]pp' | xargs clang-format --dry-run --Werror
    check_layers
    "$2" -m ruff format --check --quiet
    "$2" -m ruff check
    MYPYPATH=$3/python "$2" -m mypy --cache-dir "$3/mypy" -p claret -p bench -p manual
    check_tidy "$2" "$3"
    ;;
esac
