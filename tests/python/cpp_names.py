"""Finds what the public C++ headers declare. Unlike the manual, it needs no Doxygen."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from manual import ROOT

_IGNORED = re.compile(r'//.*|^#(?:.*\\\n)*.*|"(?:\\.|[^"])*"|\bCLARET_API\b', re.MULTILINE)
_MACRO = re.compile(r"^ *CLARET_\w+\((\w*).*", re.MULTILINE)
_TOKEN = re.compile(r"\w+(?:::\w+)*|\S")
_OPENS_SCOPE = re.compile(r"(?:^|> )(namespace|class|struct) ([\w:]+)")


@dataclass
class _Scope:
    name: str
    is_public: bool


def _skip_to(closing: str, opening: str, tokens: Iterator[str]) -> None:
    depth = 1
    while depth > 0:
        token = next(tokens)
        depth += (token == opening) - (token == closing)


def _names_in(source: str) -> Iterator[str]:
    scopes: list[_Scope] = []
    statement: list[str] = []
    # A macro is taken to declare its first argument.
    tokens = iter(_TOKEN.findall(_MACRO.sub(r"\1;", _IGNORED.sub("", source))))
    for token in tokens:
        opened = _OPENS_SCOPE.search(" ".join(statement)) if token == "{" else None
        # A declared name comes before any parameters or initializer.
        is_declared = token in "({=,;" and statement and not {"(", "="} & set(statement)
        if (opened or is_declared) and all(scope.is_public for scope in scopes):
            name = opened[2] if opened else statement[-1]
            yield "::".join([*(scope.name for scope in scopes), name])
        if opened:
            scopes.append(_Scope(opened[2], is_public=opened[1] != "class"))
        elif token in "({":
            _skip_to(")" if token == "(" else "}", token, tokens)
        elif token == "}":
            scopes.pop()
        elif token in ("public", "private", "protected") and not statement:
            scopes[-1].is_public = token == "public"
            next(tokens)
            continue
        statement = [] if token in "{};" else [*statement, token]


def declared() -> set[str]:
    """Returns full names, such as claret::Array::reshape."""
    headers = (ROOT / "include" / "claret").glob("*.hpp")
    return {name for header in headers for name in _names_in(header.read_text())}
