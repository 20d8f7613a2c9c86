"""Sphinx's settings."""

from collections.abc import Iterator
from typing import Any

from sphinx.domains.cpp import CPPDomain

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


class Cpp(CPPDomain):  # type: ignore[misc]
    """Keeps the parameters of C++ functions out of the search results."""

    def get_objects(self) -> Iterator[Any]:
        return (found for found in super().get_objects() if not found[2].endswith("Param"))


def setup(app: Any) -> None:
    app.add_domain(Cpp, override=True)
