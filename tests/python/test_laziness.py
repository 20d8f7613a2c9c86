"""Writes, joins, masks and primitives stay pending, fuse, and never wait for the device."""

import numpy as np
import pytest

import claret as cr

HOST = np.random.default_rng(0).integers(-9, 10, (40, 50)).astype("f4")


def result_of(source, xp, put):
    names = {"xp": xp, "a": put(HOST), "b": put(HOST[::-1])}
    exec(source, names)
    return names["r"]


@pytest.mark.parametrize(
    "source",
    [
        "a[1:-1] = a[2:] + a[:-2]; a[0] = 1; a[:, -1] = a[:, 0]; r = a",
        "r = xp.concat([a + 1, xp.roll(b, (3, 4), (0, 1))]).sum(axis=1)",
        "r = xp.pad(a, 1)[2:, 1:-1] - xp.stack([a * 2, b])[1]",
        "m = a > 0; a[m] = b[m] * a[m] + 1; b[m] += a[m]; r = b",
        "r = (a[b > 0] * 2).sum()",
        "r = xp.cumsum(a * b, axis=1) * 2 + b",
        "r = xp.sort(a, axis=1) * 2 + b",
        "r = a[b[0].astype('i4') % 40]",
        "r = xp.bincount(a.ravel().astype('i4').clip(0, 5), minlength=6)",
        "xp.add.at(a, b[0].astype('i4') % 40, b[1] * 2); r = a",
    ],
)
def test_nothing_runs_until_the_result_is_needed(source):
    queue = cr.Queue(traits="schedule=cpu")  # a GPU splits so few rows into parts
    with cr.Profile() as profile:
        result = result_of(source, cr, lambda host: cr.array(host, device=queue))
    assert {entry.name for entry in profile.entries()} == {"upload"}
    np.testing.assert_array_equal(result.get(), result_of(source, np, np.array), strict=True)
    assert queue.stats().launches == 1


def test_a_part_of_a_pending_array_costs_its_own_items():
    a = cr.zeros((3000, 3000), dtype="f4")
    a[1:-1] = cr.arange(3000, dtype="f4")
    before = cr.stats().bytes_written
    assert a[:3, 7].tolist() == [0, 7, 7]
    assert cr.stats().bytes_written - before == 12


def test_a_selection_is_a_snapshot_of_its_source_and_its_mask():
    a = cr.array(HOST)
    mask = a > 0
    picked = a[mask]
    a[...] = 0
    mask[:20] = False
    picked += 1
    np.testing.assert_array_equal(picked.get(), HOST[HOST > 0] + 1)


def test_items_that_a_mask_leaves_out_reach_no_result():
    a = cr.array([1, np.nan, 2, np.inf], dtype="f4")
    finite = a[cr.isfinite(a)]
    assert (float(finite.sum()), float(finite.mean()), bool((finite < 3).all())) == (3, 1.5, True)


def test_a_bad_index_behind_a_write_is_raised_by_the_write():
    a, places = cr.array(HOST), cr.array([1, 40])
    a[1:] += 1
    for statement in ("a[:2] = a[places]", "a[places] = 0", "cr.concat([a, a[places]])"):
        with pytest.raises(IndexError):
            exec(statement, {"cr": cr, "a": a, "places": places})
    np.testing.assert_array_equal(a.get(), HOST + (np.arange(40) > 0)[:, None])


def test_explain_and_stats_show_the_work_of_libraries():
    queue = cr.Queue(traits="schedule=gpu")
    spectrum = cr.fft.fft(cr.array(HOST, device=queue))
    assert "VkFFT" in cr.explain(spectrum) and queue.stats().launches == 0
    cr.eval(spectrum)
    assert queue.stats().launches == 2  # the cast to complex numbers, and the transform


def test_a_chain_of_choices_between_the_same_values_builds():
    """Clang takes exponential time over such a chain if its variables are const."""

    def shuffled(xp):
        a, b = xp.array(HOST[0]), xp.array(HOST[1])
        for k in range(-15, 15):
            a, b = xp.where(a > k, a, b), xp.where(a > k, b, a)
        return a

    np.testing.assert_array_equal(shuffled(cr).get(), shuffled(np))


def test_a_subclass_may_override_operators_and_indexing():
    class Odd(cr.Array):
        def __radd__(self, other):
            return "reflected"

        def __getitem__(self, key):
            return key

    odd = Odd(HOST)
    assert (cr.array(HOST) + odd, 1 + odd, odd[3]) == ("reflected", "reflected", 3)
    np.testing.assert_array_equal((odd * 2).get(), HOST * 2)
    np.testing.assert_array_equal((cr.array(HOST) * odd).get(), HOST * HOST)
    assert not (cr.array(HOST) < odd).any()


def small_queue():
    return cr.Queue(traits=f"memory_bytes={64 << 20}")


def test_an_item_kept_from_each_step_does_not_keep_the_step():
    u, kept = cr.asarray(np.ones(1 << 20, "f4"), device=small_queue()), []
    for _ in range(100):
        u[1:] += 1
        kept.append(u[5])
    assert [float(item) for item in kept[::9]] == list(range(2, 102, 9))


def test_pending_selections_and_products_do_not_keep_all_their_inputs():
    queue, host = small_queue(), np.arange(1 << 20, dtype="f4")
    w = cr.ones((1024, 300), dtype="f4", device=queue)
    picked = [(x := cr.asarray(host, device=queue))[x < 3] for _ in range(40)]
    assert all(selection.tolist() == [0, 1, 2] for selection in picked)
    products = [cr.asarray(np.ones((1024, 1024), "f4"), device=queue) @ w for _ in range(25)]
    assert all(float(product[5, 5]) == 1024 for product in products)


@pytest.mark.parametrize("source", ["c[c > 0.9999]", "(c + c)[c > 0.9999] / 2"])
def test_selections_do_not_keep_their_sources(source):
    queue, host = cr.Queue(traits=f"memory_bytes={32 << 20}"), np.linspace(0, 1, 2**21, dtype="f4")
    hits = [eval(source, {"c": cr.asarray(host, device=queue)}) for _ in range(12)]
    for selection in hits:
        np.testing.assert_array_equal(selection.get(), host[host > 0.9999])


def test_a_selection_gives_up_its_source_when_memory_runs_out():
    queue, host = small_queue(), np.arange(2**21, dtype="f4")
    picked = (x := cr.asarray(host, device=queue))[x < 3]
    del x
    assert cr.asarray(np.ones(58 << 20, "u1"), device=queue)[-1] == 1
    assert picked.tolist() == [0, 1, 2]


def test_a_write_to_a_selection_is_kept_when_its_memory_is_wanted():
    queue = cr.Queue(traits=f"memory_bytes={32 << 20}")
    places, host = cr.asarray(1, device=queue), np.arange(2**21, dtype="f4")
    step = cr.take(cr.asarray(host[:9], device=queue), places)  # its check makes the write evaluate
    picked = (x := cr.asarray(host, device=queue))[x < 3]
    del x
    picked += step
    assert picked.tolist() == [1, 2, 3]


def test_selections_from_the_steps_of_a_loop_do_not_keep_the_steps():
    u, hits = cr.asarray(np.arange(2**20, dtype="f4"), device=small_queue()), []
    for step in range(60):
        u = cr.roll(u, 1) + 1
        hits.append(u[u < step + 3])
    assert [x.tolist() for x in hits] == [[step + 1, step + 2] for step in range(60)]


def test_a_result_as_large_as_each_of_its_inputs_does_not_keep_them_all():
    queue, host = small_queue(), np.ones(2**20, "f4")
    sums = [sum(cr.asarray(host, device=queue) for _ in range(3)) for _ in range(10)]
    assert all(float(total[-1]) == 3 for total in sums)


def test_counting_a_selection_computes_only_what_is_selected():
    queue = small_queue()
    rows = cr.broadcast_to(
        cr.asarray(np.arange(10_000, dtype="f4"), device=queue), (10_001, 10_000)
    )
    mask = cr.arange(10_000, device=queue) == 7
    np.testing.assert_array_equal((1 - rows[1:][mask] * 2).get(), [1 - 2 * np.arange(10_000)])


def test_a_small_reader_does_not_make_a_large_write_copy():
    a = cr.asarray(np.ones(10**7, "f4"), device=small_queue())
    total = a.sum()
    a[5 * 10**6 :] = 2
    a.finish()
    assert (float(total), float(a.sum())) == (1e7, 1.5e7)


def test_a_huge_sum_of_small_inputs_is_not_stored():
    host = np.random.default_rng(0).integers(0, 9, (5000, 24)).astype("f4")
    x = cr.asarray(host, device=small_queue())
    distances = cr.zeros((5000, 5000), dtype="f4", device=x.device)
    for k in range(24):
        distances += (x[:, None, k] - x[None, :, k]) ** 2
    assert float(distances[0].max()) == ((host - host[0]) ** 2).sum(axis=1).max()


def test_a_histogram_takes_weights_of_one_byte():
    weights = cr.array([1, 2, 3, 4], dtype="i1")
    counts, _ = cr.histogram(cr.array([0.5, 1.5, 2.5, 2.6]), bins=3, range=(0, 3), weights=weights)
    assert counts.tolist() == [1, 2, 7]
