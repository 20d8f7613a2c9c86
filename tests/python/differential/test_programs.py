"""Generated programs give what NumPy gives, and the same bits however their kernels are run.

--interpreted sets how many there are, --programs how many of those are built too, and --seed which.
"""

import contextlib

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

import claret
from judge import needs_doubles

from . import primitives, sequences  # noqa: F401 (they add to KINDS)
from .accuracy import Unspecified
from .program import Program
from .statements import KINDS
from .twins import Twins, assert_same_bits, listing, replayed, shrunk

EARLY_CUTS = "max_depth=3,max_ops=5,max_pinned_bytes=64,max_argument_bytes=128"
TRAITS = {
    "cpu": "schedule=cpu",
    "gpu": "schedule=gpu",
    "cpu-early-cuts": f"schedule=cpu,{EARLY_CUTS}",
    "gpu-early-cuts": f"schedule=gpu,wide_indices=1,max_work_group_size=32,{EARLY_CUTS}",
}


def assert_same_when_built(interpreted, racing, waiting):
    """Builds first end at any moment, then have mostly ended, and then are waited for."""
    for queue in (racing, racing, racing, waiting):
        built = replayed(interpreted.steps, queue)
        for number, pair in enumerate(zip(built.seen, interpreted.seen, strict=True)):
            assert_same_bits(*pair, f"check {number}, built and interpreted")
    racing.finish_builds()
    assert waiting.stats().interpreted == 0, "a kernel did not build"


@needs_doubles
@pytest.mark.parametrize("traits", TRAITS)
def test_programs_agree_with_numpy(traits, pytestconfig):
    queue = claret.Queue(traits=TRAITS[traits], builds="never")
    racing = claret.Queue(traits=f"{TRAITS[traits]},all_hot=1", builds="background")
    waiting = claret.Queue(traits=TRAITS[traits], builds="wait")
    programs, built = (
        -(-pytestconfig.getoption(n) // len(TRAITS)) for n in ("--interpreted", "--programs")
    )
    distinct, failures = set(), []

    @seed(f"{traits} {pytestconfig.getoption('--seed')}")
    @settings(
        max_examples=programs,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    # Left to mutate single choices, Hypothesis would spend most builds on near copies.
    @given(st.randoms(use_true_random=True))
    def run(random):
        twins = Twins(queue)
        program = Program(random, twins)
        try:
            for _ in range(program.integer(3, 12)):
                with contextlib.suppress(Unspecified):
                    program.pick(KINDS)(program)
            program.check_all()
            if len(distinct) < built:
                assert_same_when_built(twins, racing, waiting)
        except Exception as failure:
            small = listing(shrunk(twins.steps, queue, failure))
            failures.append(f"{listing(twins.steps)}\n# Shrunk:\n{small}\n# {failure!r}")
        distinct.add(listing(twins.steps))

    run()
    print(f"{len(distinct)} distinct programs on {queue.device.name}: {queue.stats()}")
    assert not failures, "\n\n".join([f"{len(failures)} programs fail", *failures[:10]])
