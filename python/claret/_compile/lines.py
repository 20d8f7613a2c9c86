"""Reads from a function's bytecode which names each of its lines uses."""

import dataclasses
import dis
import functools
import itertools
import types

#: These take an object and the name of an attribute.
_ACCESSORS = ("delattr", "getattr", "hasattr", "setattr")
#: Code that names one of these may compute the name of an attribute.
_REFLECTIVE_NAMES = frozenset(
    """__delattr__ __dict__ __getattribute__ __setattr__ attrgetter delattr format format_map
    getattr hasattr methodcaller setattr vars""".split()
)
#: These tell a placeholder from its number.
_PROBES = ("dir", "hasattr", "type")

_BOOKKEEPING = ("EXTENDED_ARG", "NOP", "PRECALL", "PUSH_NULL")
_CONSTANTS = ("LOAD_CONST", "LOAD_SMALL_INT")


@dataclasses.dataclass
class Line:
    globals: list[str] = dataclasses.field(default_factory=list)
    variables: list[str] = dataclasses.field(default_factory=list)
    attributes: list[str] = dataclasses.field(default_factory=list)
    #: Those of all three that it binds or deletes.
    stored: list[str] = dataclasses.field(default_factory=list)
    #: The name of a relative import starts with its dots.
    modules: list[str] = dataclasses.field(default_factory=list)
    #: What each `.random` is taken from, and what each probe is given: a variable, or else "".
    owners_of_random: list[str] = dataclasses.field(default_factory=list)
    probed: list[str] = dataclasses.field(default_factory=list)
    is_reflective: bool = False
    compares: bool = False


@functools.lru_cache(maxsize=1024)
def lines_of(code: types.CodeType) -> dict[int | None, Line]:
    lines: dict[int | None, Line] = {}
    steps = [step for step in dis.get_instructions(code) if step.opname not in _BOOKKEEPING]
    for position, step in enumerate(steps):
        line = lines.setdefault(step.positions and step.positions.lineno, Line())
        if step.opname == "IMPORT_NAME":
            dots = "." * steps[position - 2].argval
            line.modules += [dots + step.argval, dots + step.argval.partition(".")[0]]
        elif _is_global(step):
            line.globals.append(step.argval)
            _note_builtin(line, step.argval, _simple_arguments(steps[position + 1 : position + 5]))
        elif _is_variable(step):
            line.variables += _names_in(step)
        elif step.opcode in dis.hasname:
            line.attributes.append(step.argval)
            line.is_reflective |= step.argval in _REFLECTIVE_NAMES
            if step.argval == "random":
                line.owners_of_random.append(_name_loaded_by(steps[position - 1]))
        line.is_reflective |= step.opname == "MATCH_CLASS"
        line.compares |= step.opname == "CONTAINS_OP" or (
            step.opname == "COMPARE_OP" and step.argval in ("==", "!=")
        )
        if step.opname.startswith(("STORE_", "DELETE_")) and step.arg is not None:
            line.stored += _names_in(step)
    return lines


def _note_builtin(line: Line, name: str, arguments: list[dis.Instruction]) -> None:
    if name in _PROBES:
        line.probed.append(_name_loaded_by(arguments[0]) if arguments else "")
    if name in _ACCESSORS and len(arguments) > 1 and isinstance(arguments[1].argval, str):
        line.attributes.append(arguments[1].argval)
        line.stored += [arguments[1].argval] if name in ("delattr", "setattr") else []
        line.is_reflective |= arguments[1].argval in _REFLECTIVE_NAMES
    else:
        line.is_reflective |= name in _REFLECTIVE_NAMES


def _simple_arguments(steps: list[dis.Instruction]) -> list[dis.Instruction]:
    """The arguments of the call that these steps make, if they are one name and some constants."""
    if not steps or not _name_loaded_by(steps[0]) or len(_names_in(steps[0])) > 1:
        return []
    arguments = [steps[0], *itertools.takewhile(lambda step: step.opname in _CONSTANTS, steps[1:])]
    ends = [(step.opname, step.arg) for step in steps[len(arguments) :]]
    return arguments if ends[:1] == [("CALL", len(arguments))] else []


def _is_global(step: dis.Instruction) -> bool:
    return step.opname.endswith(("_GLOBAL", "_NAME", "_GLOBALS"))


def _is_variable(step: dis.Instruction) -> bool:
    return "_FAST" in step.opname or step.opname.endswith("DEREF")


def _names_in(step: dis.Instruction) -> list[str]:
    """From Python 3.13 on, one step can use two variables."""
    return list(step.argval) if isinstance(step.argval, tuple) else [step.argval]


def _name_loaded_by(step: dis.Instruction) -> str:
    loads = "LOAD" in step.opname and (_is_global(step) or _is_variable(step))
    return _names_in(step)[-1] if loads else ""
