"""Indexing by arrays and masks, for reading and writing."""

import numpy as np
import pytest

import claret as cr
from judge import agree, compare

RANDOM = np.random.default_rng(1)
ARRAYS = {
    "a": np.arange(120, dtype=np.int32).reshape(2, 3, 4, 5),
    "i": np.array([1, -1, 0, 1]),
    "j": np.array([[2], [0]], np.uint8),
    "mask": RANDOM.random((3, 4)) < 0.5,
    "many": RANDOM.integers(-50, 50, 30_000),
    "crowd": np.minimum(RANDOM.geometric(0.6, 30_000), 40),
    "quarters": RANDOM.integers(-8, 8, (30_000, 3)) / 4,
}
SUBSCRIPTS = [
    "i", "[1, 0]", "i, j", ":, j, i", "i, :, i", "0, :, i", ":, 0, i, None", "i, ..., j",
    "None, i, None, j", ":, mask", "1, mask, ::-2", "..., mask[0], 1:", ":, mask[:, 0], :, 2",
    "a > 100", "a < 0", "i[0]", "i[:0]", "[]", "True", "False, 0", ":, :, i, ..., i",
]  # fmt: skip


@pytest.mark.parametrize("subscript", SUBSCRIPTS)
def test_reading_and_writing(subscript):
    agree(f"a[{subscript}].copy(), a[::-1, :, ::-1][{subscript}].copy()", ARRAYS)
    agree(f"b = a[:, ::-1]; b[{subscript}] = -b[{subscript}] - 1; a", ARRAYS)
    agree(f"a[{subscript}] = 7.5; a", ARRAYS)


@pytest.mark.parametrize(
    "source",
    [
        "t = quarters[:50].copy(); t[many] = quarters; t",
        "t = quarters[:50].copy(); np.add.at(t[::-1], crowd, quarters); t",
        "t = many[:50].copy(); np.subtract.at(t, many, 1); np.maximum.at(t, crowd, many); t",
        "many[np.argsort(many, stable=True)] = many.copy(); many",
        "before = a + 0; a[i] += 1; before, a",
        "a[:, mask] = a[0, 0, 0].copy(); a",
        "np.put(a.T, many[:9], crowd[:9]); np.put_along_axis(a, j[:, :, None, None], -1, 3); a",
        "np.take_along_axis(quarters, np.argsort(quarters, 0, stable=True), 0)",
    ],
)
def test_repeats_and_overlaps(source, scheduled):
    agree(source, ARRAYS, scheduled)


def test_an_index_that_numpy_has_as_a_scalar_gives_a_view():
    source = "p = np.argmax(m[:, 0]); m[p][1] = 99; m[:, p + 1].fill(7); m, m[p, p], m[p, None, p]"
    agree(source, {"m": np.arange(6.0).reshape(2, 3)})


def test_a_scattered_comparison_does_not_wrap_its_operand():
    agree(
        "np.minimum.at(t, [0, 1], big); np.maximum.at(t, [2, 0], -big); t",
        {"t": np.int32([5, 6, -7]), "big": np.array([2**63 - 1, 3])},
    )


def test_a_masked_write_of_one_value_fuses(launches):
    a = cr.asarray(ARRAYS["quarters"])
    a[a < 0] = 0
    a[:, np.array([True, False, False])] = 1
    assert launches() == 0
    total = a.sum(1)
    assert cr.explain(total).startswith("// 1 kernel")
    compare(total, 1 + np.maximum(ARRAYS["quarters"][:, 1:], 0).sum(1), 0)


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ("a[[0, 3]]", IndexError, "index: 3 is out of range for an axis of extent 3"),
        ("a[bad].get()", IndexError, "index: index -4 is out of range"),
        ("a[bad] = 5", IndexError, "assign: index -4 is out of range"),
        ("np.add.at(a, bad, 1)", IndexError, "add: index -4"),
        ("a.put(bad * 9, 1)", IndexError, "put: index -36"),
        ("a[np.uint64([2**64 - 1])]", IndexError, "out of range"),
        ("a[bad > 0]", IndexError, r"mask of shape \(2,\) does not match axes of extents \(3,\)"),
        ("a[bad, [0, 1, 2]]", IndexError, "do not broadcast"),
        ("a[bad, 0, 0]", IndexError, "too many"),
        ("a[a]", IndexError, "of dtype float"),
        ("a[a > 0] = [1, 2]", ValueError, r"shape \(2,\) does not broadcast"),
        ("cr.broadcast_to(a, (2, 3, 4))[[0]] = 1", ValueError, "read-only"),
    ],
)
def test_a_bad_index_changes_nothing(source, error, message):
    a = cr.ones((3, 4))
    with pytest.raises(error, match=message):
        exec(source, {"a": a, "bad": cr.asarray([0, -4]), "cr": cr, "np": np})
    compare(a, np.ones((3, 4)), 0)


@pytest.mark.parametrize(
    "source",
    [
        "a[bad][0].get()",
        "(a[bad] * 2)[:3].sum().get()",
        "a[bad.reshape(2, 2)].T[0].get()",
        "a[:2] = a[bad][:2]",
        "cr.sort(a[bad][:2])",
        "cr.unravel_index(bad, (2, 3))[0][0].get()",
        "cr.compile(lambda i: a[i][0])(bad).get()",
    ],
)
def test_a_bad_index_is_raised_by_any_part_of_the_result(source, scheduled):
    a, bad = cr.arange(6, device=scheduled), cr.asarray([0, 1, 2, 9], device=scheduled)
    with pytest.raises(IndexError, match="index 9 is out of range"):
        exec(source, {"a": a, "bad": bad, "cr": cr})
    assert a.tolist() == [0, 1, 2, 3, 4, 5]


def test_indices_are_checked_in_the_kernel_that_reads_all_their_items():
    rows = cr.asarray(ARRAYS["quarters"])[cr.asarray(ARRAYS["many"])]
    assert cr.explain(rows[::-1, 1] * 2).startswith("// 1 kernel")
