# Builds the manual into build/docs. Sourced by ./dev.

# Sphinx has a virtual environment of its own, so that building and testing need not install it.
need_sphinx() {
  local folder=$root/build/sphinx wanted=$root/requirements-docs.txt
  sphinx=$folder/bin/sphinx-build
  ! cmp -s "$wanted" "$folder/requirements.txt" || return 0
  python3 -c 'import ensurepip' &>/dev/null || need_packages python3-venv
  echo "dev: installing the Python packages of requirements-docs.txt in build/sphinx" >&2
  python3 -m venv "$folder"
  "$folder/bin/python" -m pip install --quiet --disable-pip-version-check -r "$wanted" >&2
  cp "$wanted" "$folder/requirements.txt"
}

# The Python reference is read from the built module, which needs no device to be imported.
build_docs() {
  need_packages doxygen
  need_sphinx
  configure_with_python
  compile claret_stubs
  local pages=$root/build/pages site=$root/build/docs
  rm -rf "$pages" "$site"
  PYTHONPATH=$root:$build/python${PYTHONPATH:+:$PYTHONPATH} "$python" -m manual "$pages"
  "$sphinx" --quiet --fail-on-warning --conf-dir "$root/manual" --doctree-dir "$pages/.doctrees" \
    "$pages" "$site"
  echo "The manual is in $site/index.html"
}
