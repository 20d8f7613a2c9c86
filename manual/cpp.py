"""The C++ reference. Doxygen finds the declarations, and their comments are read as Markdown."""

import functools
import itertools
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, parse

from . import ROOT
from .entries import Entry

HEADERS = ROOT / "include" / "claret"

_DOXYFILE = """
INPUT = "{headers}"
OUTPUT_DIRECTORY = "{output}"
GENERATE_HTML = NO
GENERATE_LATEX = NO
GENERATE_XML = YES
XML_PROGRAMLISTING = NO
EXTRACT_ALL = YES
FULL_PATH_NAMES = NO
MACRO_EXPANSION = YES
PREDEFINED = CLARET_API:=
EXCLUDE_PATTERNS = */export.hpp
QUIET = YES
WARN_IF_DOC_ERROR = NO
WARN_AS_ERROR = YES
"""
_DIRECTIVES = {"friend": "function", "typedef": "type", "variable": "var", "enum": "enum-class"}


class Header(NamedTuple):
    introduction: str
    #: The entries in the order of the file, with its free-standing comments between them.
    parts: list[Entry | str]


class _Declaration(NamedTuple):
    header: str
    line: int
    scope: str
    name: str
    directive: str
    signature: str
    enumerators: tuple[str, ...] = ()


@functools.cache
def _lines(header: str) -> list[str]:
    return [line.strip() for line in (HEADERS / f"{header}.hpp").read_text().splitlines()]


def _comment_above(header: str, line: int) -> str:
    above = itertools.dropwhile(
        lambda text: text.startswith(("template", "requires", "(")),
        reversed(_lines(header)[: line - 1]),
    )
    comment = itertools.takewhile(lambda text: text.startswith("///"), above)
    return "\n".join(text[4:] for text in reversed(list(comment)))


def _text(element: Element, path: str) -> str:
    found = element.find(path)
    return "" if found is None else " ".join("".join(found.itertext()).split())


def _template(element: Element) -> str:
    parameters = [
        f"{_text(parameter, 'type')} {_text(parameter, 'declname')}"
        for parameter in element.findall("templateparamlist/param")
    ]
    return f"template <{', '.join(parameters)}> " if parameters else ""


def _place(element: Element) -> tuple[str, int]:
    location = next(element.iterfind("location"))
    return Path(location.attrib["file"]).stem, int(location.attrib["line"])


def _is_plumbing(name: str, arguments: str) -> bool:
    """Whether it is a destructor, a deduction guide, or a copy or a move of a whole object."""
    return bool(
        name.startswith("~")
        or re.search(r"= ?delete$|\) ?->", arguments)
        or (name == "operator=" and not arguments.endswith("&&"))
        or re.match(rf"\((const )?{re.escape(name)} &", arguments)
    )


def _members(compound: Element, scope: str, prefix: str) -> Iterator[_Declaration]:
    for member in compound.iter("memberdef"):
        kind, name = member.attrib["kind"], _text(member, "name")
        type_, arguments = _text(member, "type"), _text(member, "argsstring")
        header, line = _place(member)
        if member.get("prot") != "public" or "detail::" in type_ or type_ in ("class", "struct"):
            continue
        is_routine = _is_plumbing(name, arguments) or re.fullmatch(r"\(\) ?= ?default", arguments)
        if is_routine and (name.startswith("~") or not _comment_above(header, line)):
            continue
        if name == "operator To":  # it exists only to give a compiler error that can be read
            continue
        found = _lines(header)[line - 1]
        own = re.escape(name)
        if re.search(rf"(claret|using {own})::{own}[,;]", found):  # a using-declaration
            continue
        if name not in found and not found.startswith("CLARET_"):
            raise RuntimeError(f"Doxygen puts {name} on line {line} of {header}.hpp, but it is not")
        directive = _DIRECTIVES.get(kind, kind)
        arguments = re.sub(r" ?= ?default$", "", arguments)
        if kind == "enum":
            signature = prefix + name
        elif kind == "typedef":
            signature = f"{prefix}{name} = {type_}"
        else:
            flags = [flag for flag in ("static", "explicit") if member.get(flag) == "yes"]
            signature = " ".join([*flags, type_, prefix + name + arguments])
            if kind == "variable" and not prefix:
                directive = "member"
                signature += " " + _text(member, "initializer").removesuffix("{}")
        # Sphinx cannot parse a constrained placeholder, so the concept stands for the type.
        signature = _template(member) + re.sub(r"(?<=[\w>]) auto(?= &?\w+[,)])", "", signature)
        signature = re.sub(r"\(\*\) (\w+)", r"(*\1)", signature)  # newer Doxygens misplace the name
        values = tuple(_text(value, "name") for value in member.iterfind("enumvalue"))
        yield _Declaration(header, line, scope, name, directive, signature.strip(), values)


def _declarations() -> Iterator[_Declaration]:
    with tempfile.TemporaryDirectory() as output:
        settings = _DOXYFILE.format(headers=HEADERS, output=output)
        subprocess.run(["doxygen", "-"], input=settings, text=True, check=True)
        compounds = [
            c for f in Path(output).glob("xml/*.xml") for c in parse(f).iter("compounddef")
        ]
    for compound in compounds:
        kind, full = compound.attrib["kind"], _text(compound, "compoundname").partition("<")[0]
        scope, _, name = full.rpartition("::")
        if (
            re.search(r"::(detail|compiling|deriving|messaging|streaming)\b", full)
            or compound.get("prot") == "private"
        ):
            continue
        if kind == "namespace":
            yield from _members(compound, full, full + "::")
        elif kind == "concept":
            signature = _template(compound) + full
            yield _Declaration(*_place(compound), scope, name, kind, signature)
        elif kind in ("class", "struct"):
            header, line = _place(compound)
            if re.fullmatch(r"class \w+;", _lines(header)[line - 1]):
                continue
            bases = ", ".join(f"public {base.text}" for base in compound.iter("basecompoundref"))
            signature = _template(compound) + full + (f" : {bases}" if bases else "")
            yield _Declaration(header, line, scope, name, kind, signature)
            yield from _members(compound, full, "")


def _op_descriptions() -> dict[str, str]:
    table = (ROOT / "src" / "core" / "op_table.def").read_text()
    return dict(re.findall(r'^CLARET_OP\((\w+), [^"]*"([^"]*)"', table, re.MULTILINE))


def _continues(previous: _Declaration, text: str, current: _Declaration) -> bool:
    """Whether the text that describes one declaration covers the next too."""
    if (previous.header, previous.scope) != (current.header, current.scope):
        return False
    if previous.line == current.line and current.directive != "member":  # one macro made both
        return True
    if _comment_above(current.header, current.line):
        return False
    if text.startswith("Each of these"):
        return all(_lines(current.header)[previous.line : current.line])
    is_adjacent = current.line == previous.line + 1 and current.directive == previous.directive
    return previous.name == current.name or (
        is_adjacent and (current.directive in ("var", "type") or "operator" in current.name)
    )


def _enumerator(declaration: _Declaration, name: str) -> Entry:
    below = _lines(declaration.header)[declaration.line :]
    comment = next(
        (line.partition("///< ")[2] for line in below if line.startswith(name + ",")), ""
    )
    return Entry([name], [("cpp:enumerator", name)], comment)


def _free_comments(header: str) -> Iterator[tuple[int, str]]:
    """Yields the unindented // comments that stand between blank lines, with their lines."""
    source = (HEADERS / f"{header}.hpp").read_text()
    for match in re.finditer(r"(?:\A|(?<=\n\n))((?://(?!/).*\n)+)(?=\n|#pragma)", source):
        yield source.count("\n", 0, match.start()), re.sub(r"(?m)^// ?", "", match[1])


def read() -> dict[str, Header]:
    """Returns the public headers that declare something, by their names without .hpp."""
    ops = _op_descriptions()
    classes: dict[str, Entry] = {}
    placed: dict[str, list[tuple[int, Entry | str]]] = {}
    previous = entry = None
    for own in sorted(_declarations(), key=lambda d: (d.header, d.line)):
        full = f"{own.scope}::{own.name}"
        if not (previous and entry and _continues(previous, entry.text, own)):
            entry = Entry([], [], members=[_enumerator(own, name) for name in own.enumerators])
            comment = _comment_above(own.header, own.line)
            if own.header == "elementwise" and own.name in ops and own.name != "where":
                comment = f"For each item, it returns {ops[own.name]}. {comment}"
            entry.describe(comment)
            if own.scope in classes:
                classes[own.scope].members.append(entry)
            else:
                placed.setdefault(own.header, []).append((own.line, entry))
            if own.directive in ("class", "struct"):
                classes[full] = entry
        entry.names.append(full)
        signature = own.signature
        if designated := re.search(r"(\w+)=(\{\..*?\})", signature):  # Sphinx cannot parse those
            signature = signature.replace(designated[2], "see_below")
            entry.describe(f"By default, `{designated[1]}` is `{designated[2]}`.")
        entry.signatures.append((f"cpp:{own.directive}", signature))
        previous = own

    headers = {}
    for name, entries in placed.items():
        comments = dict(_free_comments(name))
        introduction = comments.pop(0, "")
        parts = sorted([*entries, *comments.items()], key=lambda pair: pair[0])
        headers[name] = Header(introduction, [part for _, part in parts])
    return headers
