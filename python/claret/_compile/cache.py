"""The recordings of one function, with the guards and the endings that belong to them."""

import itertools
from typing import Any, NamedTuple

from .. import _core
from .._core import _Access as Access
from .._core import _Check as Check
from .endings import Ending
from .holders import HostData
from .places import Changing, Guard
from .rehearsal import Rehearsal

#: The copies of captured NumPy arrays that older recordings may keep.
_MOST_HOST_BYTES = 2**28

_serials = itertools.count()


class Pattern(NamedTuple):
    """The guards that some recordings share. Those differ in their arrays and numbers."""

    guards: tuple[Guard, ...]
    form: str
    labels: list[str]
    host_bytes: int


def _are_alike(a: Guard, b: Guard) -> bool:
    if (a.parent, a.access, a.check) != (b.parent, b.access, b.check):
        return False
    has_same_key = (
        a.key is b.key if a.access == Access.GIVEN.value else _core._is_same(a.key, b.key)
    )
    is_by_identity = a.check == Check.IS.value
    return has_same_key and (
        a.detail is b.detail if is_by_identity else _core._is_same(a.detail, b.detail)
    )


def _first_difference(a: Pattern, b: Pattern) -> int | None:
    for position, pair in enumerate(zip(a.guards, b.guards, strict=False)):
        if not _are_alike(*pair):
            return position
    return None if len(a.guards) == len(b.guards) else min(len(a.guards), len(b.guards)) - 1


class Cache:
    """Other threads may replay while one adds a recording, so nothing here is changed in place."""

    #: A function that reaches a compiled one does not depend on that one's recordings.
    _guarded = ()

    def __init__(self) -> None:
        self.recordings = _core._Recordings()
        #: From the newest to the oldest.
        self.patterns: tuple[Pattern, ...] = ()
        #: By the note of each recording that can be replayed.
        self.endings: dict[int, Ending] = {}
        self.changing = Changing()
        self.count = 0
        #: What set the last recording apart from the one before.
        self.last_change = ""

    def run(self, roots: list[Any], most_steps: int) -> Any:
        """The result and the number of steps that were replayed, or else an _Unreplayed."""
        return self.recordings.run(self.patterns, self.endings, roots, most_steps)

    def keep(self, rehearsal: Rehearsal) -> None:
        """One that has no ending marks the calls that must run as plain code."""
        pattern, note = self._pattern_for(rehearsal), next(_serials)
        if rehearsal.ending is None:
            rehearsal.recorder.give_up()
        else:
            self.endings = self.endings | {note: rehearsal.ending}
        writer, derivation = rehearsal.writer, rehearsal.arithmetic.derivation
        rehearsal.recorder.keep(
            self.recordings, pattern.form, note, writer.arrays, writer.numbers, derivation
        )
        self._prune([pattern, *(other for other in self.patterns if other is not pattern)])

    def _pattern_for(self, rehearsal: Rehearsal) -> Pattern:
        places = rehearsal.places
        copies = [holder.original for holder in places.holders if isinstance(holder, HostData)]
        host_bytes = sum(getattr(copy, "nbytes", 0) for copy in copies)
        new = Pattern(tuple(places.guards), str(next(_serials)), places.labels, host_bytes)
        position = _first_difference(new, self.patterns[0]) if self.patterns else None
        self.last_change = (
            "the shape of an array, or a number whose value it needs,"
            if position is None
            else new.labels[position]
        )
        return next((old for old in self.patterns if _first_difference(old, new) is None), new)

    def _prune(self, patterns: list[Pattern]) -> None:
        """The library drops the recordings used longest ago, and this drops their parts."""
        totals = itertools.accumulate(pattern.host_bytes for pattern in patterns[1:])
        for pattern, total in zip(patterns[1:], totals, strict=True):
            if pattern.host_bytes and total > _MOST_HOST_BYTES:
                self.recordings.forget(pattern.form)
        forms, notes = map(set, zip(*self.recordings.forms_and_notes(), strict=True))
        self.patterns = tuple(pattern for pattern in patterns if pattern.form in forms)
        self.endings = {note: ending for note, ending in self.endings.items() if note in notes}
