"""What grad, jvp, vjp and vmap promise, beyond the rule of each op."""

import collections
import dataclasses
import gc
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import claret as cr
from derivative_judge import assert_batches, assert_derivatives, interpreted  # noqa: F401
from judge import needs_doubles

pytestmark = needs_doubles

X = np.array([0.5, -1.0, 2.0])


def repeated_write(x):
    y = cr.zeros(3)
    y[[1, 1, 2]] = x
    return y @ cr.array([2, 3, 5])


def write_through_a_split(x):
    y = x * 1
    a, b = cr.split(y, 2)
    v = a[1:]
    v *= b[0]
    return (y * y).sum()


def overwritten_nan(x):
    y = cr.sqrt(x)
    y[0] = 0
    y[x < -1] = 7
    return y.sum()


@pytest.mark.parametrize(
    ("function", "x", "wanted"),
    [
        (lambda x: cr.where(x > 1, cr.sqrt(x - 1), 3 * x).sum(), [-2, 5], [3, 0.25]),
        (lambda x: cr.nansum(x**3), [2, np.nan, -1], [12, 0, 3]),
        (lambda x: x[[2, 0, 2, 2]] @ cr.array([1, 2, 4, 8]), [5, 6, 7], [2, 0, 13]),
        (repeated_write, [4, 6, 9], [0, 3, 5]),
        (write_through_a_split, [1, 2, 3, 4], [2, 36, 30, 8]),
        (lambda x: (cr.maximum(x, 2) - cr.clip(x, 2, None)).sum(), [1, 2, 3], [0, 0, 0]),
        (lambda x: (x[0] ** cr.arange(4)) @ cr.array([7, 5, 3, 2]), [0], [5]),
        (lambda x: x.prod(1).sum(), [[4, 0, 5], [0, 7, 0]], [[0, 20, 0], [0, 0, 0]]),
        (lambda x: cr.cumprod(x).sum(), [2, 0, 3], [1, 8, 0]),
        (
            lambda x: abs(cr.fft.fft(x[:4] + 1j * x[4:])[1]) ** 2,
            [1, 0, 0, 0, 0, 2, 0, 1],
            [4, 0, -4, 0, 0, 4, 0, -4],
        ),
        (overwritten_nan, [-1, -2, 4], [0, 0, 0.25]),
        (lambda x: cr.log(x)[x > 0].sum(), [0, -1, 4], [0, 0, 0.25]),
        (lambda x: cr.log(x)[[1]].sum() + (1 / x)[1:].max(), [0, 2], [0, 0.25]),
        (lambda x: cr.linalg.norm(x) + x.std() + cr.linalg.norm(x, 3), [0, 0], [0, 0]),
        (lambda x: (0**x).sum(), [0.5, 2], [0, 0]),
        (cr.linalg.det, [[1, 2], [3, 6]], [[6, -3], [-2, 1]]),
        (lambda x: cr.linalg.det(cr.diag(x)), [1, 0, 2, 0.5], [0, 1, 0, 0]),
        (lambda x: x.max(), [3, 1, 3], [0.5, 0, 0.5]),
        (lambda x: cr.linalg.norm(cr.linalg.eigvalsh(cr.diag(x))) ** 2, [1, 1], [2, 2]),
    ],
)
def test_known_gradients(function, x, wanted):
    x = np.array(x, float)
    assert_allclose(cr.grad(function)(x), wanted, 1e-14, 1e-14)
    units = np.eye(x.size).reshape(-1, *x.shape)
    assert_allclose(
        [float(cr.jvp(function, [x], [t])[1]) for t in units], np.ravel(wanted), 1e-14, 1e-14
    )


def test_complex_numbers_follow_jax():
    assert complex(cr.grad(lambda z: abs(z) ** 2)(3 + 4j)) == pytest.approx(6 - 8j)
    assert complex(cr.grad(cr.sin, holomorphic=True)(1 + 2j)) == pytest.approx(np.cos(1 + 2j))
    assert complex(cr.vjp(lambda z: z * 2j, 1j)[1](1 + 1j)[0]) == (1 + 1j) * 2j
    assert_allclose(cr.jacobian(lambda x: cr.exp(1j * x))(X), np.diag(1j * np.exp(1j * X)), 1e-14)


def test_nested_arguments_and_auxiliary_results():
    pair = collections.namedtuple("pair", "a b")

    @dataclasses.dataclass(frozen=True)
    class Layer:
        w: object

    def loss(scale, tree, power=2):
        return scale * (tree["p"].a * tree["l"][0].w).sum() ** power, {"kept": tree["p"].b}

    tree = {"l": [Layer(cr.array(X))], "p": pair(X, 7.0), "none": None}
    (value, aux), (by_scale, by_tree) = cr.value_and_grad(loss, (0, 1), True)(2.0, tree, power=1)
    assert (value, aux["kept"], by_scale) == (10.5, 7, 5.25)
    assert_array_equal(by_tree["l"][0].w, 2 * X)
    assert (by_tree["p"].b, by_tree["none"]) == (0, None)


def test_a_gradient_has_its_arguments_dtype():
    gradient = cr.grad(lambda x: (x * cr.array(X)).sum())(cr.ones(3, "f2"))
    assert (gradient.dtype, gradient.tolist()) == (np.float16, X.tolist())
    assert cr.grad(lambda x: x.sum())(cr.ones((0, 2))).shape == (0, 2)


def test_levels_do_not_confuse_their_variables():
    assert cr.grad(lambda x: x * cr.grad(lambda y: x + y)(x))(1.0) == 1
    assert cr.jvp(lambda x: x * cr.jvp(lambda y: x * y, [x], [1.0])[1], [3.0], [1.0])[1] == 6
    assert float(cr.grad(cr.grad(cr.grad(cr.sin)))(1.0)) == pytest.approx(-np.cos(1))
    x = cr.array(X)
    assert_array_equal(cr.grad(lambda y: (x * y).sum())(x), X)


def test_jacobians_and_hessians():
    tall, wide = (lambda x: cr.outer(x, x)), (lambda x: x[:2] * x[1:])
    wanted = np.einsum("ik,j->ijk", np.eye(3), X)
    assert_allclose(cr.jacobian(tall)(X), wanted + wanted.transpose(1, 0, 2))
    assert_allclose(cr.jacobian(wide)(X), [[-1, 0.5, 0], [0, 2, -1]])
    blocks = cr.hessian(lambda d: (d["a"] ** 2).sum() * d["b"])({"a": X, "b": 3.0})
    assert_allclose(blocks["a"]["a"], 6 * np.eye(3))
    assert_allclose(blocks["b"]["a"], 2 * X)
    assert blocks["b"]["b"] == 0


@pytest.mark.parametrize(
    "call",
    [
        lambda f, x: cr.grad(f)(x),
        lambda f, x: cr.jvp(f, [x], [X]),
        lambda f, x: cr.vjp(f, x)[1](1.0),
        lambda f, x: cr.hessian(f)(x),
    ],
)
def test_effects_happen_once(call):
    calls, total, random = [], cr.zeros(3), cr.random.default_rng(0)

    def function(x):
        calls.append(1)
        x *= x
        total[...] += x
        return (total * random.random(3)).sum()

    x, twin = cr.array(X), cr.random.default_rng(0)
    call(function, x)
    twin.random(3)
    assert (len(calls), x.tolist(), total.tolist()) == (1, (X * X).tolist(), (X * X).tolist())
    assert random.random() == twin.random()
    assert float(total[0]) == 0.25


def test_a_write_that_an_alias_would_miss_is_refused():
    x = cr.array(X)

    def function(y):
        y += 1
        return (x * y).sum()

    with pytest.raises(ValueError, match="also reaches in another way"):
        cr.grad(function)(x)


def test_branches_loops_and_printing_work():
    seen = []

    def function(x):
        while x < 10:
            x = x * x
        seen.extend(
            [bool(x), int(x), str(x), f"{x:.1f}", float(cr.stop_gradient(x)), float(cr.floor(x))]
        )
        return x

    assert cr.grad(function)(2.0) == 32
    assert seen == [True, 16, "16.0", "16.0", 16, 16]


@pytest.mark.parametrize(
    "escape",
    [
        float,
        complex,
        np.asarray,
        lambda x: x.item(),
        lambda x: x.get(),
        lambda x: x.tolist(),
        lambda x: x.to_device(cr.Queue()),
        lambda x: x.reshape(1).view("i8") + 0,
        lambda x: cr.opencl.data(x.reshape(1)),
        cr.Function("T a", "T b", "b = 2 * a", name="twice"),
        lambda x: cr.random.default_rng(0).gamma(x),
    ],
)
def test_a_gradient_is_never_cut_in_silence(escape):
    for transform in (cr.grad, lambda f: lambda x: cr.jvp(f, [x], [1.0])):
        with pytest.raises(TypeError, match="stop_gradient"):
            transform(lambda x: (escape(x * 2), x)[1])(1.0)


def test_bad_arguments_are_refused():
    with pytest.raises(TypeError, match="not by int64"):
        cr.grad(cr.sin)(1)
    with pytest.raises(TypeError, match=r"one number, not shape \(3,\)"):
        cr.grad(cr.sin)(X)
    with pytest.raises(TypeError, match="has_aux"):
        cr.grad(lambda x: (x, x))(1.0)
    with pytest.raises(TypeError, match="argnums=2"):
        cr.grad(cr.add, 2)(1.0, 2.0)
    with pytest.raises(ValueError, match="needs a tangent of that shape"):
        cr.jvp(cr.sin, [X], [X[:2]])
    with pytest.raises(ValueError, match="is not nested as"):
        cr.vjp(lambda x: (x, x), X)[1](X)
    with pytest.raises(ValueError, match="extents 3 and 2"):
        cr.vmap(cr.add)(X, X[:2])
    with pytest.raises(TypeError, match="twice: has no derivative"):
        cr.grad(cr.Function("T a", "T b", "b = 2 * a", name="twice"))(1.0)


def test_a_pullback_ignores_later_writes_and_can_be_used_again():
    weights = cr.array(X)

    def function(x):
        for _ in range(3):
            x = cr.checkpoint(lambda y: y * weights)(x)
        return x

    pullback = cr.vjp(function, X)[1]
    weights[...] = 0
    for scale in (1.0, 2.0):
        assert_array_equal(pullback(np.full(3, scale))[0], scale * X**3)


def with_own_derivatives():
    kernel = cr.Function("T a", "T b", "b = a * a * a")
    forward = cr.custom_jvp(kernel)
    forward.defjvp(lambda p, t: (forward(*p), 3 * p[0] ** 2 * t[0]))
    backward = cr.custom_vjp(kernel)
    backward.defvjp(lambda x: (backward(x), x * x), lambda square, g: (3 * square * g,))
    return forward, backward


@pytest.mark.parametrize("which", [0, 1])
def test_a_users_function_takes_a_users_derivative(which):
    cube = with_own_derivatives()[which]
    assert_derivatives(cube, [X])
    assert_allclose(cr.hessian(lambda x: cube(x).sum())(X), np.diag(6 * X))
    assert_allclose(cr.grad(lambda x: cr.vmap(cube)(x).sum())(X), 3 * X**2)
    assert_allclose(cr.vmap(cr.grad(cube))(X), 3 * X**2)
    assert_allclose(cr.compile(cr.grad(lambda x: cube(x).sum()))(cr.array(X)), 3 * X**2)


def test_a_users_derivative_may_differ_from_the_true_one():
    clipped = cr.custom_vjp(lambda limit, x, y: x, (0,))
    clipped.defvjp(
        lambda limit, x, y: (x, None), lambda limit, _, g: (cr.clip(g, -limit, limit), None)
    )
    by_x, by_y = cr.grad(lambda x, y: clipped(1, x, y) @ cr.array(X), (0, 1))(X, X)
    assert (by_x.tolist(), by_y.tolist()) == ([0.5, -1, 1], [0, 0, 0])


def summed_each_way(function):
    """The gradient of the sum of a function's items at X, by both modes."""
    units = [cr.jvp(function, [X], [t])[1].sum() for t in np.eye(3)]
    return [cr.grad(lambda x: function(x).sum())(X), cr.stack(units)]


def test_a_users_rule_sees_each_example_and_the_items_of_its_call():
    forward = cr.custom_jvp(lambda a, y: a * y, (0,))
    forward.defjvp(lambda a, p, t: (a * p[0], cr.Function("T a", "T b", "a")(a) * t[0]))
    backward = cr.custom_vjp(lambda a, y: a * y, (0,))
    backward.defvjp(lambda a, y: (a * y, None), lambda a, _, g: (a * g,))

    def twice(times, x):
        w = cr.ones(3)
        for w[...] in (2, 3):
            x = times(w, y=x)
        return x

    for times in (forward, backward):
        assert_allclose(summed_each_way(lambda x, f=times: cr.vmap(f)(10 * X, x)), [10 * X] * 2)
        assert_allclose(summed_each_way(lambda x, f=times: twice(f, x)), 6)


def test_what_a_backward_rule_hides_from_vmap_is_looped_over_or_refused():
    sine = cr.custom_vjp(cr.sin)
    sine.defvjp(lambda y: cr.vjp(cr.sin, y), lambda pullback, g: pullback(g))
    with pytest.warns(RuntimeWarning, match="residuals are not all arrays"):
        assert_allclose(summed_each_way(cr.vmap(sine)), [np.cos(X)] * 2)

    def closing(x):
        slope = 2 * x
        square = cr.custom_vjp(cr.square)
        square.defvjp(lambda y: (y * y, None), lambda _, g: (slope * g,))
        return square(x)

    for call in (lambda f: cr.grad(lambda x: f(x).sum())(X), lambda f: cr.jvp(f, [X], [X])):
        with pytest.raises(ValueError, match="differs between the examples"):
            call(cr.vmap(closing))


def test_a_forward_rule_runs_once_on_the_tangents_themselves():
    random, product = cr.random.default_rng(0), cr.Function("T a, T b", "T c", "a * b")
    noisy = cr.custom_jvp(lambda x: {"a": x * random.random(3), "b": -x})

    @noisy.defjvp
    def _(primals, tangents):
        result = noisy(*primals)
        return result, {"b": -tangents[0], "a": product(result["a"] / primals[0], tangents[0])}

    result, tangent = cr.jvp(noisy, [X], [X])
    assert_allclose([tangent["a"], tangent["b"]], [result["a"], result["b"]])


@pytest.mark.parametrize("work", [cr.square, cr.sum, cr.Array.get, lambda x: x.fill(0)])
def test_another_thread_cannot_use_what_is_being_followed(work):
    def function(x):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(work, x * 1).result()
        return x.sum()

    for transform in (cr.grad, cr.vmap):
        with pytest.raises(ValueError, match="another thread"):
            transform(function)(X)


def test_sparse_matrices_keep_the_zeros_that_have_a_derivative():
    sparse, ones = cr.scipy.sparse, cr.ones(3)
    unit = sparse.eye_array(3)
    assert cr.grad(lambda a: ((unit + a * unit - unit) @ ones).sum())(0.0) == 3
    for make in (sparse.diags_array, lambda d: sparse.csr_array(cr.diag(d))):
        assert_array_equal(cr.grad(lambda d, f=make: (f(d) @ X).sum())(cr.zeros(3)), X)
    assert_array_equal(cr.jvp(sparse.diags_array, [X], [ones])[1].toarray(), np.eye(3))
    assert_array_equal(cr.grad(lambda a: (a @ X).sum())(unit).toarray(), np.diag(X))
    assert_array_equal(cr.grad(lambda x: (cr.stop_gradient(sparse.diags(x)) @ x).sum())(X), X)


def test_arrays_cannot_leave_in_other_objects():
    for call in (cr.vmap, lambda f: lambda x: cr.jvp(f, [x], [x])):
        with pytest.raises(TypeError, match="cannot look into a deque"):
            call(lambda x: collections.deque([x]))(X)
    kept = []
    cr.vmap(lambda x: kept.append(2 * x))(X)
    with pytest.raises(ValueError, match="differs between the examples"):
        kept[0] + 1
    with pytest.raises(ValueError, match="out_axes has None"):
        cr.vmap(cr.sin, out_axes=None)(X)


def test_writes_reach_numpys_arrays():
    def function(x, _):
        x *= x
        return x.sum()

    for transform in (cr.grad, cr.vmap):
        written, locked = np.full((3, 2), 3.0), np.broadcast_to(1.0, 3)
        transform(function)(written, locked)
        assert_array_equal(written, 9)


def wave(u, v, c):
    v[1:-1] += 0.1 * c * (u[2:] - 2 * u[1:-1] + u[:-2]) - 0.01 * cr.sin(u[1:-1])
    return u + v, v, c


def test_compile_and_repeat_nest_inside_and_outside():
    step = cr.compile(wave)

    def plain(u, c):
        state = u.copy(), cr.zeros(12), c
        for _ in range(6):
            state = wave(*state)
        return (state[0] ** 2).sum()

    def repeated(u, c):
        return (step.repeat(6, u.copy(), cr.zeros(12), c)[0] ** 2).sum()

    compiled = cr.compile(cr.grad(repeated, (0, 1)), strict=True)
    batched = cr.compile(cr.vmap(cr.grad(plain), (0, None)), strict=True)
    pushed = cr.compile(lambda u, c: cr.jvp(repeated, (u, c), (u, c * 0))[1], strict=True)
    for seed in range(3):
        u, c = cr.array(np.random.default_rng(seed).random(12)), cr.array(1.0 + seed)
        wanted = cr.grad(plain, (0, 1))(u, c)
        for got in (compiled(u, c), cr.grad(repeated, (0, 1))(u, c)):
            assert_allclose(got[0], wanted[0], 1e-12)
            assert_allclose(got[1], wanted[1], 1e-12)
        assert_allclose(batched(cr.stack([u * 2, u]), c)[1], wanted[0], 1e-12)
        assert_allclose(pushed(u, c), wanted[0] @ u, 1e-12)
    assert (compiled.recordings, batched.recordings, pushed.recordings) == (1, 1, 1)


def test_a_compiled_gradient_sees_its_captures_change():
    settings = {"power": 2}
    gradient = cr.compile(cr.grad(lambda x: (x ** settings["power"]).sum()))
    for settings["power"] in (2, 3, 4):
        assert_allclose(gradient(cr.array(X)), settings["power"] * X ** (settings["power"] - 1))


@pytest.mark.parametrize("steps", [2, 30, 700])
def test_checkpoints_change_no_gradient(steps):
    def loss(x, step):
        random, state, log = cr.random.default_rng(0), x.copy(), cr.zeros(steps)
        for k in range(steps):
            state = step(state, random.random(3) < 0.5)
            log[k] = state[0]
        return log.sum()

    def step(state, mask):
        state[1:] += 0.01 * state[:-1]
        return cr.where(mask, cr.sin(state), state)

    assert_allclose(cr.grad(loss)(X, cr.checkpoint(step)), cr.grad(loss)(X, step), 1e-12)


def test_checkpoints_in_a_loop_that_collects_its_results():
    step = cr.checkpoint(lambda u: 0.5 * cr.roll(u, 1) + 0.5 * u)

    def loss(u):
        return sum([(u := step(u)).mean() for _ in range(300)])

    assert_allclose(cr.grad(loss)(X), 100)


def test_a_long_loop_keeps_to_a_memory_limit():
    queue = cr.Queue()
    queue.memory_limit = 16 << 20

    def loss(u):
        for _ in range(600):
            u = u + 0.001 * cr.sin(cr.roll(u, 1)) * cr.roll(u, -1)
        return (u * u).sum()

    u, direction = (
        cr.array(host, device=queue) for host in np.random.default_rng(0).random((2, 1 << 14))
    )
    assert_allclose(cr.grad(loss)(u) @ direction, cr.jvp(loss, [u], [direction])[1], 1e-10)
    gc.collect()
    assert queue.stats().bytes_in_use <= 2 * u.nbytes + 1024


def test_vmap_takes_axes_as_jax_does():
    m = np.arange(12.0).reshape(3, 4)
    got = cr.vmap(
        lambda d, s: {"a": d["x"] * s + d["y"], "b": d["x"].sum()},
        ({"y": None, "x": 1}, None),
        {"b": 0, "a": 1},
    )({"x": m, "y": X}, 2)
    assert_array_equal(got["a"], 2 * m + X[:, None])
    assert_array_equal(got["b"], m.sum(0))
    assert_array_equal(
        cr.vmap(cr.vmap(cr.multiply, (None, 0)), (0, None))(X, m[0]), np.outer(X, m[0])
    )
    assert cr.vmap(lambda x: x[1:].sum())(m[:0]).shape == (0,)


def test_vmap_batches_indices_and_writes():
    def function(row, k):
        out = cr.zeros(4)
        out[k] = row[k] + row[cr.argmax(row)]
        row[0] = -1
        return out

    m, places = cr.arange(12.0).reshape(3, 4), cr.array([1, 3, 2])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        got = cr.vmap(function)(m, places)
    assert got.tolist() == [[0, 4, 0, 0], [0, 0, 0, 14], [0, 0, 21, 0]]
    assert m[:, 0].tolist() == [-1] * 3


def test_vmap_loops_where_it_must_and_warns_once():
    total, count, random = cr.zeros(()), cr.zeros(()), cr.random.default_rng(0)
    twin = cr.random.default_rng(0)
    for function, wanted in [
        (lambda x: x if x > 0 else 2 * x, [0.5, -2, 2]),
        (lambda x: total.__iadd__(x).copy(), np.cumsum(X)),
        (lambda x: x * count.__iadd__(1), X * [1, 2, 3]),
        (lambda x: x + random.random(), [x + float(twin.random()) for x in X]),
    ]:
        mapped = cr.vmap(function)
        with pytest.warns(RuntimeWarning, match="runs a loop") as caught:
            assert_array_equal(mapped(X), wanted)
            mapped(X)
        assert len(caught) == 1
    with pytest.warns(RuntimeWarning, match="runs a loop"):
        assert_array_equal(cr.vmap(lambda x: {0: x, 1: 7} if x > 0 else {1: 7, 0: x})(X)[0], X)
    assert_batches(lambda x: x[x > x.mean()][:1] * 2, [X], may_loop=True)
