"""Each distribution fits SciPy's, at ordinary and at extreme parameters. The seeds are fixed."""

import numpy as np
import pytest
from scipy import stats

import claret as cr
from judge import needs_doubles

COUNT = 20_000
#: With about 150 fits, one would fall below this by chance for one seed in 600.
LEAST_P = 1e-5

#: Each has its law as a function of the parameters, and then some sets of those.
LAWS = {
    "uniform": (lambda a, b: stats.uniform(a, b - a), (0, 1), (-1e9, 5)),
    "normal": (stats.norm, (0, 1), (1e6, 1e-3)),
    "exponential": (lambda s: stats.expon(0, s), (1,), (1e-30,)),
    "beta": (stats.beta, (2, 5), (0.5, 0.5), (0.02, 3), (1e8, 1e9)),
    "chisquare": (stats.chi2, (0.1,), (3,), (1e7,)),
    "noncentral_chisquare": (stats.ncx2, (0.5, 2), (3, 1e4), (4, 1e-3)),
    "f": (stats.f, (1, 1), (5, 1e6)),
    "noncentral_f": (stats.ncf, (3, 20, 3), (0.5, 2, 100)),
    "gamma": (lambda k, s: stats.gamma(k, 0, s), (0.02, 1), (1, 2), (2.5, 1e-9), (1e12, 1)),
    "gumbel": (stats.gumbel_r, (0, 1), (-5, 1e3)),
    "laplace": (stats.laplace, (0, 1), (5, 1e-3)),
    "logistic": (stats.logistic, (0, 1), (5, 1e3)),
    "lognormal": (lambda m, s: stats.lognorm(s, 0, np.exp(m)), (0, 1), (-3, 30)),
    "pareto": (stats.lomax, (0.1,), (3,), (1e9,)),
    "power": (stats.powerlaw, (0.05,), (3,), (1e6,)),
    "rayleigh": (lambda s: stats.rayleigh(0, s), (1,), (1e20,)),
    "standard_t": (stats.t, (0.2,), (3,), (1e9,)),
    "triangular": (lambda a, m, b: stats.triang((m - a) / (b - a), a, b - a), (0, 1, 4), (0, 0, 1)),
    "vonmises": (lambda m, k: stats.vonmises(k, m), (0, 1e-9), (0, 0.5), (0, 8), (1, 1e10)),
    "wald": (lambda m, s: stats.invgauss(m / s, 0, s), (1, 1), (1e6, 1e-3), (2, 1e5)),
    "weibull": (stats.weibull_min, (0.05,), (2,), (1e4,)),
    "binomial": (stats.binom, (1, 0.3), (10, 0.5), (50, 0.97), (10**9, 2e-9), (10**12, 0.4)),
    "negative_binomial": (stats.nbinom, (0.3, 0.5), (10, 0.01), (1e6, 0.9)),
    "poisson": (stats.poisson, (0.01,), (1,), (9.5,), (40,), (1e4,), (1e10,)),
    "geometric": (stats.geom, (0.99,), (0.3,), (1e-9,)),
    "hypergeometric": (
        lambda good, bad, n: stats.hypergeom(good + bad, good, n),
        *[(1, 1, 1), (7, 13, 5), (90, 10, 80), (3, 10**5, 10**4), (4000, 6000, 3000)],
    ),
    "logseries": (stats.logser, (0.05,), (0.6,), (0.99,)),
    "zipf": (stats.zipf, (2.5,), (4,), (9,)),
}


def fit(draws, law):
    """The p-value. A count is first spread evenly over its step of the distribution function."""
    if draws.dtype.kind == "f":
        return stats.kstest(draws, law.cdf).pvalue
    values, places = np.unique(draws, return_inverse=True)
    low, high = law.cdf(values - 1)[places], law.cdf(values)[places]
    assert (high > low).all()
    return stats.kstest(np.random.default_rng(0).uniform(low, high), "uniform").pvalue


@needs_doubles
@pytest.mark.parametrize("name", LAWS)
def test_a_distribution_fits(name):
    law, *cases = LAWS[name]
    parameters = [np.array(column)[:, None] for column in zip(*cases, strict=True)]
    draws = getattr(cr.random.default_rng(1), name)(*parameters, (len(cases), COUNT)).get()
    assert draws.dtype == np.asarray(getattr(np.random.default_rng(), name)(*cases[0])).dtype
    for row, case in zip(draws, cases, strict=True):
        assert fit(row, law(*case)) > LEAST_P, case


def test_in_single_precision():
    generator = cr.random.default_rng(2, device=cr.Queue(traits="doubles=0"))
    assert fit(generator.gamma(0.5, size=COUNT).get(), stats.gamma(0.5)) > LEAST_P
    assert fit(generator.binomial(1000, 0.3, COUNT).get(), stats.binom(1000, 0.3)) > LEAST_P
    assert fit(generator.standard_cauchy(COUNT).get(), stats.cauchy()) > LEAST_P


@needs_doubles
def test_a_huge_mean_keeps_its_spread():
    draws = cr.random.default_rng(3).poisson([[1e18]], (1, COUNT)).get()[0]
    assert fit((draws - 10**18) / 1e9, stats.norm()) > LEAST_P


@needs_doubles
def test_draws_do_not_saturate_at_extreme_parameters():
    generator = cr.random.default_rng(7)
    for draws, law in [
        ((generator.noncentral_chisquare(3, 1e20, COUNT) - 1e20) / 2e10, stats.norm()),
        (generator.vonmises(0, 1e308, COUNT) * 1e154, stats.norm()),
        (generator.wald(1e300, 1, COUNT), stats.levy()),
        (generator.triangular(0, 1e300, 4e300, COUNT) / 4e300, stats.triang(0.25)),
        (generator.triangular(0, 1e-300, 4e-300, COUNT) / 4e-300, stats.triang(0.25)),
        (generator.geometric(1e-17, COUNT) * 1e-17, stats.expon()),
        (generator.choice(3, COUNT, p=[1e308] * 3), stats.randint(0, 3)),
    ]:
        assert fit(draws.get(), law) > LEAST_P
    assert generator.choice(3, 2, False, [1, 0, 1e-320]).tolist() == [0, 2]
    assert generator.random(out=cr.empty(COUNT, "f2")).max() < 1


def test_a_parameter_that_rounds_out_of_its_domain_is_refused():
    generator = cr.random.default_rng(0, device=cr.Queue(traits="doubles=0"))
    with pytest.raises(ValueError, match=r"zipf: a must be above 1, .* which is 1 in float32"):
        generator.zipf(1 + 1e-9)


@needs_doubles
def test_vectors_have_the_right_margins():
    generator = cr.random.default_rng(4)
    counts = generator.multinomial(20, [0.2, 0, 0.5, 0.1, 0.2], COUNT).get()
    colours = generator.multivariate_hypergeometric([5, 10, 25], 12, COUNT).get()
    shares = generator.dirichlet([0.1, 2, 5], COUNT).get()
    points = generator.multivariate_normal([1, 2], [[4, -2], [-2, 2]], COUNT).get()
    assert ({*counts.sum(1)}, {*counts[:, 1]}, {*colours.sum(1)}) == ({20}, {0}, {12})
    np.testing.assert_allclose(shares.sum(1), 1)
    for draws, law in [
        (counts[:, 2], stats.binom(20, 0.5)),
        (counts[:, 4], stats.binom(20, 0.2)),
        (colours[:, 1], stats.hypergeom(40, 10, 12)),
        (shares[:, 0], stats.beta(0.1, 7)),
        (points[:, 0], stats.norm(1, 2)),
        (points.sum(1), stats.norm(3, 2**0.5)),
    ]:
        assert fit(draws, law) > LEAST_P


def test_certain_outcomes_and_arrays_of_limits():
    generator = cr.random.default_rng(5)
    assert generator.binomial([0, 7, 7], [0.5, 0, 1]).tolist() == [0, 0, 7]
    assert generator.poisson(0, 2).tolist() == generator.gamma(0, size=2).tolist() == [0, 0]
    drawn = generator.integers([0, -5], [[3], [1]], (500, 2, 2), "int8").get().reshape(500, 4)
    assert (drawn.min(0).tolist(), drawn.max(0).tolist()) == ([0, -5, 0, -5], [2, 2, 0, 0])
    rows = generator.permuted(cr.tile(cr.arange(20), (2, 1)), axis=1).tolist()
    assert rows[0] != rows[1]
    assert sorted(rows[0]) == sorted(rows[1]) == list(range(20))
    assert len({child.bytes(9) for child in generator.spawn(3)}) == 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("beta(1, 0)", "beta: b must be above 0, not 0"),
        ("poisson([1, -1])", "poisson: lam must be from 0"),
        ("binomial(3, float('nan'))", "binomial: p must be from 0 to 1"),
        ("gamma([1, 2], size=(2, 1))", "does not broadcast to the size"),
        ("hypergeometric(1, 1, 3)", "at least nsample"),
        ("hypergeometric(9 * 10**18, 9 * 10**18, 3)", "must fit int64"),
        ("multivariate_hypergeometric([9 * 10**18] * 3, 3)", "the sum of the colors must be"),
        ("negative_binomial(1, 1e-30)", "negative_binomial: a count that was drawn does not fit"),
        ("geometric([0.5, 1e-30])", "geometric: a count that was drawn does not fit int64"),
        ("binomial([2.5], 0.5)", "n must be whole numbers"),
        ("multinomial(3, [0.7, 0.7, 0])", "add up to more than 1"),
        ("multivariate_normal([0, 0], [[1, 2], [2, 1]], check_valid='raise')", "semidefinite"),
    ],
)
def test_a_bad_parameter_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        eval(f"generator.{call}", {"generator": cr.random.default_rng(0)})


def test_the_older_interface_repeats_from_a_seed_or_a_state():
    cr.random.seed([1, 2**70])
    first = cr.random.rand(2, 3).tolist()
    state = cr.random.get_state()
    second = cr.random.randint(9, size=20).tolist()
    cr.random.set_state(state)
    assert cr.random.randint(9, size=20).tolist() == second
    assert cr.random.RandomState([1, 2**70]).random_sample((2, 3)).tolist() == first


def test_a_compiled_function_draws_afresh():
    generator, twin = cr.random.default_rng(6), cr.random.default_rng(6)
    step = cr.compile(lambda: generator.poisson(30, 8))
    assert [step().tolist() for _ in range(2)] == [twin.poisson(30, 8).tolist() for _ in range(2)]
