"""Generated programs give what NumPy gives. --programs sets how many, and --seed which."""

import contextlib

import pytest
from hypothesis import HealthCheck, Phase, given, note, seed, settings
from hypothesis import strategies as st

import claret

from .accuracy import Unspecified
from .program import Program
from .statements import KINDS
from .twins import Twins

EARLY_CUTS = "max_depth=3,max_ops=5,max_pinned_bytes=64,max_argument_bytes=128"
TRAITS = {
    "cpu": "schedule=cpu",
    "gpu": "schedule=gpu",
    "cpu-early-cuts": f"schedule=cpu,{EARLY_CUTS}",
    "gpu-early-cuts": f"schedule=gpu,wide_indices=1,max_work_group_size=32,{EARLY_CUTS}",
}


@pytest.mark.parametrize("traits", TRAITS)
def test_programs_agree_with_numpy(traits, pytestconfig):
    queue = claret.Queue(traits=TRAITS[traits])
    distinct = set()

    @seed(f"{traits} {pytestconfig.getoption('--seed')}")
    @settings(
        max_examples=-(-pytestconfig.getoption("--programs") // len(TRAITS)),
        phases=[Phase.generate] + [Phase.shrink] * pytestconfig.getoption("--shrink"),
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.data())
    def run(data):
        twins = Twins(queue)
        program = Program(data, twins)
        try:
            for _ in range(program.pick([3, 5, 7, 9, 12])):
                with contextlib.suppress(Unspecified):
                    program.pick(KINDS)(program)
            program.check_all()
        finally:
            note("\n".join(twins.lines))
        distinct.add(hash(tuple(twins.lines)))

    run()
    print(f"{len(distinct)} distinct programs on {queue.device.name}: {queue.stats()}")
