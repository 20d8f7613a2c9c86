"""Sphinx's settings."""

project = html_title = "Claret"
extensions = ["myst_parser"]
myst_enable_extensions = ["attrs_block", "colon_fence"]
myst_heading_anchors = 3
myst_disable_syntax = ["html_inline"]  # in a comment, <T> is C++
smartquotes = False
highlight_language = "text"
maximum_signature_line_length = 200
cpp_index_common_prefix = ["claret::"]
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_static_path = ["style.css"]
html_css_files = ["style.css"]
html_copy_source = html_show_copyright = False
