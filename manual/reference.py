"""A page for each family of functions, with its examples and its entries in both languages."""

import re
import textwrap
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field

from . import ROOT, cpp, python
from .entries import CPP_DIFFERENCE, Entry, is_difference

_SETTINGS = tomllib.loads((ROOT / "manual" / "families.toml").read_text())


@dataclass
class Family:
    key: str
    title: str
    headers: list[str] = field(default_factory=list)
    modules: list[str] = field(default_factory=list)
    names: str = ""
    guides: list[str] = field(default_factory=list)
    #: A whole program of examples/, for a family that a short function cannot show.
    program: str = ""


FAMILIES = [Family(key, **fields) for key, fields in _SETTINGS["families"].items()]


def example(family: Family, language: str) -> str | None:
    """Returns the body of the function that is named after the family in examples/reference.*."""
    if family.program:
        return (ROOT / "examples" / f"{family.program}.{language}").read_text()
    source = (ROOT / "examples" / f"reference.{language}").read_text()
    found = re.search(
        rf"(?m)^(?:void|def) {family.key}\(\)(?: -> None:| {{)\n((?: .*\n|\n)+)", source
    )
    return found and textwrap.dedent(found[1]).strip()


class Reference:
    def __init__(self) -> None:
        self.headers = cpp.read()
        self.modules = python.read()
        self.problems: list[str] = []
        #: For each full C++ name, its header and its entries.
        self._declared: dict[str, tuple[str, list[Entry]]] = {}
        for header in self.headers:
            for entry in self.cpp_entries(header):
                for name in dict.fromkeys(entry.names):
                    self._declared.setdefault(name, (header, []))[1].append(entry)
                self.problems += entry.problems()
            if not any(header in family.headers for family in FAMILIES):
                self.problems.append(f"{header}.hpp is in no family of manual/families.toml")

        self._python: dict[str, list[Entry]] = {family.key: [] for family in FAMILIES}
        for path, module in self.modules.items():
            for entry in module.entries:
                self._place(path, entry)
                for part in entry.walk():
                    self._inherit_notes(part)
                    self.problems += part.problems()

    def cpp_entries(self, header: str) -> Iterator[Entry]:
        for part in self.headers[header].parts:
            if isinstance(part, Entry):
                yield from part.walk()

    def _counterpart(self, entry: Entry) -> str | None:
        """Returns the full name of the C++ declaration behind a Python entry, if there is one."""
        for path in entry.names:
            scope, _, name = path.rpartition(".")
            for namespace in _SETTINGS["scopes"].get(scope, []):
                for spelling in (name, _SETTINGS["spellings"].get(name)):
                    if f"{namespace}::{spelling}" in self._declared:
                        return f"{namespace}::{spelling}"
        return None

    def _inherit_notes(self, entry: Entry) -> None:
        if name := self._counterpart(entry):
            notes = [note for own in self._declared[name][1] for note in own.notes]
            shared = [note for note in notes if not note.startswith(CPP_DIFFERENCE)]
            entry.notes = list(dict.fromkeys(shared + entry.notes))

    def _place(self, path: str, entry: Entry) -> None:
        name = entry.names[0].rpartition(".")[2]
        counterpart = self._counterpart(entry)
        header = counterpart and self._declared[counterpart][0]
        if path == "claret":
            homes = [family for family in FAMILIES if name in family.names.split()]
            homes += [family for family in FAMILIES if header in family.headers]
        else:
            homes = [family for family in FAMILIES if path in family.modules]
        if homes:
            self._python[homes[0].key].append(entry)
        else:
            self.problems.append(f"{entry.names[0]} is in no family of manual/families.toml")

    def python_entries(self, family: Family) -> list[Entry]:
        return sorted(self._python[family.key], key=lambda e: e.names[0].lower().rsplit(".", 1))

    def page(self, family: Family) -> str:
        parts = [f"# {family.title}"]
        if family.guides:
            links = ", ".join(f"[](../docs/{guide}.md)" for guide in family.guides)
            parts.append(f"See also: {links}.")
        parts += [
            "## Examples",
            "`cr` stands for `claret`. The comment beside a print is its output.",
        ]
        for language, title, exists in (
            ("py", "Python", self._python[family.key]),
            ("cpp", "C++", family.headers),
        ):
            if code := example(family, language):
                parts.append(f"```{{code-block}} {language}\n:caption: {title}\n{code}\n```")
            elif exists:
                self.problems.append(f"examples/reference.{language} lacks {family.key}()")

        parts.append("## Python")
        shown = None
        for entry in self.python_entries(family):
            path = entry.names[0].rpartition(".")[0]
            if path != shown and path != "claret":
                parts += [f"### {path}", self.modules[path].introduction]
            shown = path
            parts.append(entry.markdown())
        for path in family.modules:
            if borrowed := sorted(self.modules[path].borrowed):
                listed = ", ".join(f"`{name}`" for name in borrowed)
                parts.append(f"`{path}` also has these objects of other libraries: {listed}.")

        parts += ["## C++"] if family.headers else []
        for name in family.headers:
            header = self.headers[name]
            parts += [f"### claret/{name}.hpp", header.introduction]
            parts += [part if isinstance(part, str) else part.markdown() for part in header.parts]
        return "\n\n".join(parts) + "\n"

    def differences(self) -> str:
        """Returns a table for each family, of the notes on how it differs from NumPy or SciPy."""
        parts = ["## Function by function"]
        for family in FAMILIES:
            entries = [part for entry in self.python_entries(family) for part in entry.walk()]
            entries += [entry for name in family.headers for entry in self.cpp_entries(name)]
            rows: dict[str, dict[str, None]] = {}
            for entry in entries:
                name = entry.names[0]
                role = "cpp:any" if "::" in name else "py:obj"
                for note in filter(is_difference, entry.notes):
                    link = f"{{{role}}}`{name}`"
                    rows.setdefault(note, {})[link] = None
            table = [f"| {', '.join(links)} | {note} |" for note, links in rows.items()]
            if table:
                head = "| Functions | Difference |\n|---|---|"
                parts += [f"### {family.title}", "\n".join([head, *table])]
        return "\n\n".join(parts) + "\n"
