"""The manual's Python entries and its examples. ./dev docs checks the C++ entries and the links."""

import pkgutil
import re
import subprocess
import sys

import pytest

import claret
from manual import ROOT, python
from manual.entries import Entry


def test_every_public_name_has_a_sentence_and_a_signature():
    modules = python.read().values()
    entries = [part for module in modules for entry in module.entries for part in entry.walk()]
    assert len(entries) > 900
    assert [problem for entry in entries for problem in entry.problems()] == []


def test_every_public_module_is_in_the_manual():
    found = {module.name for module in pkgutil.walk_packages(claret.__path__, "claret.")}
    public = {name for name in found if "._" not in name}
    holders = {"claret.lib", "claret.scipy", "claret.scipy.spatial"}
    # The introduction of claret.polynomial covers its modules. The others mirror an original.
    mirrors = ("claret.polynomial.", "claret.ma", "claret.testing", "claret.cupy.cupyx.scipy")
    assert {x for x in public - set(python.MODULES) if not x.startswith(mirrors)} == holders


@pytest.mark.parametrize(
    ("signature", "docstring", "problem"),
    [
        ("f(x)", "", "no sentence"),
        ("f(x)", "TODO", "no sentence"),
        ("f(x)", "Unlike NumPy, it is a note alone.", "no sentence"),
        ("f(*args, **kwargs)", "Returns nothing.", "does not name its parameters"),
    ],
)
def test_an_incomplete_entry_is_reported(signature, docstring, problem):
    entry = Entry(["f"], [("py:function", signature)])
    entry.describe(docstring)
    [found] = entry.problems()
    assert problem in found


def test_notes_are_set_apart_from_the_text():
    entry = Entry(["f"], [("cpp:function", "void f()")])
    entry.describe(
        "Does this.\nIt waits for the device.\nUnlike NumPy, it is\nodd. Really.\n\nMore."
    )
    assert entry.text == "Does this.\n\nMore."
    assert entry.notes == ["It waits for the device.", "Unlike NumPy, it is odd. Really."]


@pytest.mark.parametrize("language", ["cpp", "py"])
def test_the_examples_print_what_their_comments_say(built, language):
    source = ROOT / "examples" / f"reference.{language}"
    promised = re.findall(r"(?m)^ +(?:std::cout|print\().*? (?://|#) (.*)", source.read_text())
    command = [sys.executable, source] if language == "py" else [built("examples/reference")]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert len(promised) > 40
    assert run.stdout.splitlines() == promised
