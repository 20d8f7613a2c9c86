"""One entry of the reference, in either language, and its Markdown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

#: A sentence that starts with one of these begins a note, which runs to the next such sentence or
#: to the end of its paragraph.
DIFFERENCE = ("Unlike NumPy", "Unlike SciPy")
CPP_DIFFERENCE = "In C++, unlike NumPy"
SCHEDULING = ("It waits", "It runs as separate kernels")

_MARKS = "|".join(map(re.escape, (*DIFFERENCE, CPP_DIFFERENCE, *SCHEDULING)))


def is_difference(note: str) -> bool:
    return note.startswith((*DIFFERENCE, CPP_DIFFERENCE))


@dataclass
class Entry:
    """Declarations that share a description, such as a function's overloads or its aliases."""

    #: The full name of each declaration.
    names: list[str]
    #: For each declaration, Sphinx's directive, such as "py:function", and the signature.
    signatures: list[tuple[str, str]]
    text: str = ""
    notes: list[str] = field(default_factory=list)
    members: list["Entry"] = field(default_factory=list)

    def describe(self, comment: str) -> None:
        """Takes the text and the notes from a comment or a docstring."""
        paragraphs = [self.text]
        for paragraph in comment.split("\n\n"):
            if paragraph.startswith("    "):
                paragraphs.append(paragraph)
                continue
            text, *notes = re.split(rf"(?:^|(?<=\. ))(?={_MARKS})", " ".join(paragraph.split()))
            paragraphs.append(text.strip())
            self.notes += map(str.strip, notes)
        self.text = "\n\n".join(filter(None, paragraphs))

    @property
    def kind(self) -> str:
        return self.signatures[0][0].partition(":")[2]

    def walk(self) -> Iterator["Entry"]:
        yield self
        for member in self.members:
            yield from member.walk()

    def problems(self) -> Iterator[str]:
        """Says what the entry lacks. The name of a field or an enumerator may speak for itself."""
        is_optional = self.kind in ("member", "enumerator")
        if not is_optional and not re.match(r"\S+\s[^\n]*[.:](\s|$)", self.text):
            yield f"{self.names[0]} has no sentence that describes it"
        # A method may pass on the arguments of a function that the user supplied.
        for _, signature in self.signatures if self.kind != "method" else []:
            if re.search(r"\(\*\w+, \*\*\w+\)$", signature):
                yield f"{signature} does not name its parameters"

    def markdown(self, depth: int = 0) -> str:
        fence = ":" * (6 - depth)  # an outer fence must be the longer one
        # MyST takes one signature for each directive, so the last directive gets the description.
        heads, names = [], set()
        for directive, signature in self.signatures:
            name = signature.partition("(")[0]
            is_overload = directive.startswith("py:") and name in names
            heads.append(f"{fence}{{{directive}}} {signature}" + "\n:no-index:" * is_overload)
            names.add(name)
        body = [self.text]
        for note in self.notes:
            body.append(f"{{.{'difference' if is_difference(note) else 'scheduling'}}}\n{note}")
        body += [member.markdown(depth + 1) for member in self.members]
        return f"\n{fence}\n".join(heads) + "\n\n" + "\n\n".join(body) + f"\n{fence}\n"
