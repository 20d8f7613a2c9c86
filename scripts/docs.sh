# Builds the manual into build/docs. Sourced by ./dev.

# The Python reference is read from the built module, which needs no device to be imported.
build_docs() {
  need_packages doxygen
  need_mpi
  # Sphinx has a virtual environment of its own, so that building and testing need not install it.
  need_environment "$root/build/sphinx" python3 requirements-docs.txt
  configure_with_python
  compile claret_stubs
  local pages=$root/build/pages site=$root/build/docs
  rm -rf "$pages" "$site"
  PYTHONPATH=$root:$build/python${PYTHONPATH:+:$PYTHONPATH} "$python" -m manual "$pages"
  "$root/build/sphinx/bin/sphinx-build" --quiet --fail-on-warning --conf-dir "$root/manual" \
    --doctree-dir "$pages/.doctrees" "$pages" "$site"
  echo "The manual is in $site/index.html"
}
