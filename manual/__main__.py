"""python -m manual FOLDER fills an empty folder with the pages that Sphinx builds the site from."""

import os
import re
import shutil
import sys
from pathlib import Path

from . import ROOT, cpp, missing
from .reference import FAMILIES, Reference

_LANGUAGES = {".cpp": "cpp", ".hpp": "cpp", ".cl": "c", ".py": "python", ".sh": "bash"}


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def page_for(source: Path, pages: Path) -> Path:
    """Returns what a link to a file of the repository leads to on the site, and makes it."""
    relative = source.relative_to(ROOT)
    if relative == Path("README.md"):
        return pages / "index.md"
    if source.suffix == ".md" or not source.exists():  # Sphinx reports a missing one
        return pages / relative
    for family in FAMILIES:
        if source.parent == cpp.HEADERS and source.stem in family.headers:
            return pages / "reference" / f"{family.key}.md"
    if source.suffix in (".svg", ".png"):
        (pages / relative).parent.mkdir(parents=True, exist_ok=True)
        return Path(shutil.copy(source, pages / relative))
    is_folder = source.is_dir()
    text = "\n".join(sorted(os.listdir(source))) if is_folder else source.read_text()
    page = pages / "source" / f"{relative}.md"
    code = f"`````{_LANGUAGES.get(source.suffix, 'text')}\n{text}\n`````"
    write(page, f"---\norphan: true\nnosearch: true\n---\n# {relative}\n\n{code}\n")
    return page


def copy_guide(source: Path, pages: Path, appendix: str) -> None:
    page = page_for(source, pages)

    def relink(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        target = page_for((source.parent / match[1]).resolve(), pages)
        return f"]({os.path.relpath(target, page.parent)}"

    # Code is matched first, so that a lambda's [](...) is not taken for a link.
    text = re.sub(r"(?s)```.*?```|`[^`]*`|\]\(([\w./-]+)(?=[#)])", relink, source.read_text())
    write(page, f"{text}\n{appendix}")


def contents(caption: str, names: list[str]) -> str:
    return "\n".join(["```{toctree}", ":hidden:", f":caption: {caption}", "", *names, "```\n"])


def main(pages: Path) -> None:
    reference = Reference()
    for family in FAMILIES:
        write(pages / "reference" / f"{family.key}.md", reference.page(family))
    if reference.problems:
        sys.exit("\n".join(f"manual: {problem}" for problem in reference.problems))

    # The pages come in the groups of the README's tables.
    readme = ROOT / "README.md"
    tables = re.findall(r"(?m)^\| (\w+) \| \|\n((?:\|.*\n)+)", readme.read_text())
    appendices = {"docs/numpy.md": reference.differences(), "docs/missing.md": missing.listing()}
    navigation = ""
    for group, table in tables:
        names = re.findall(r"(?m)^\| \[.*?\]\((.*?\.md)\)", table)
        navigation += contents(group, names)
        for name in names:
            copy_guide(ROOT / name, pages, appendices.get(name, ""))
    navigation += contents("Functions", [f"reference/{family.key}" for family in FAMILIES])
    copy_guide(readme, pages, navigation)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
