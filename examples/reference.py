"""The examples of the manual's reference, as a function for each of its pages.

The comment beside each print is its output, and the tests check that. The arguments name the
functions to run, and by default all of them run.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import claret as cr


def arrays() -> None:
    a = cr.arange(6).reshape(2, 3)
    column = a[:, 1]  # a view, so a write to it changes `a`
    column += 10
    print(a.shape, a.dtype)  # (2, 3) int64
    print(a.get().tolist())  # [[0, 11, 2], [3, 14, 5]]


def creation() -> None:
    print(cr.asarray(np.array([1, 2, 3], np.int32)))  # [1 2 3]
    print(cr.full(3, 7))  # [7 7 7]
    print(cr.linspace(0, 1, 5))  # [0.   0.25 0.5  0.75 1.  ]


def elementwise() -> None:
    x = cr.asarray([-4.0, 0.0, 9.0])
    print(cr.where(x > 0, cr.sqrt(abs(x)), x / 2))  # [-2.  0.  3.]


def ufuncs() -> None:
    print(cr.maximum.accumulate(cr.asarray([1, 3, 2, 5])))  # [1 3 3 5]
    totals = cr.zeros(3, cr.int64)
    cr.add.at(totals, [0, 2, 2], 5)  # an index that repeats counts each time
    print(totals)  # [ 5  0 10]


def numeric() -> None:
    y = cr.asarray([0.0, 1.0, 4.0, 9.0])
    print(cr.gradient(y))  # [1. 2. 4. 5.]
    print(cr.trapezoid(y))  # 9.5


def manipulation() -> None:
    a = cr.asarray([1, 2, 3])
    print(cr.concatenate([a, cr.flip(a)]))  # [1 2 3 3 2 1]
    print(cr.pad(a, 1, mode="edge"))  # [1 1 2 3 3]


def indexing() -> None:
    a = cr.asarray([10, -20, 30, -40])
    print(a[[3, 0]])  # [-40  10]
    a[a < 0] = 0
    print(cr.flatnonzero(a))  # [0 2]


def reductions() -> None:
    m = cr.asarray([[1, 5, 2], [7, 0, 3]])
    print(m.sum(axis=0))  # [8 5 5]
    print(m.argmax(axis=1))  # [1 0]
    print(cr.cumsum(m))  # [ 1  6  8 15 15 18]


def statistics() -> None:
    x = cr.asarray([1.0, 2.0, 2.0, 7.0])
    print(cr.average(x, weights=[1, 1, 1, 5]))  # 5.0
    counts, _edges = cr.histogram(x, bins=2, range=(0, 8))
    print(counts)  # [3 1]


def sorting() -> None:
    a = cr.asarray([30, 10, 20, 10])
    print(cr.argsort(a))  # [1 3 2 0]
    print(cr.searchsorted(cr.sort(a), 25))  # 3


def polynomials() -> None:
    p = cr.asarray([1.0, -3.0, 2.0])  # x ** 2 - 3 * x + 2
    print(cr.polyval(p, [0.0, 1.0, 2.0]))  # [2. 0. 0.]
    print(cr.polyder(p))  # [ 2. -3.]


def linalg() -> None:
    a = cr.asarray([[2.0, 1.0], [1.0, 3.0]])
    b = a @ cr.asarray([1.0, 2.0])
    print(b)  # [4. 7.]
    print(cr.linalg.solve(a, b))  # [1. 2.]


def fft() -> None:
    wave = cr.asarray([1.0, 0.0, -1.0, 0.0])  # one period of a cosine
    print(abs(cr.fft.rfft(wave)))  # [0. 2. 0.]
    print(cr.fft.rfftfreq(4))  # [0.   0.25 0.5 ]


def draws() -> None:
    generator = cr.random.default_rng(42)
    print(generator.integers(1, 7, size=5))  # [3 3 2 3 4]
    noise = generator.normal(10, 2, size=100_000, dtype=cr.float32)  # it is never stored
    print(round(float(noise.mean())))  # 10


def dtypes() -> None:
    print(cr.result_type(cr.int8, cr.uint8))  # int16
    print(cr.can_cast(cr.int64, cr.float32))  # False
    print(cr.iinfo(cr.int16).max)  # 32767


def vectors() -> None:
    points = cr.zeros(3, cr.vec.float2) + cr.vec.make_float2(1, 2)
    print(cr.lanes(points).shape)  # (3, 2)
    print(cr.lanes(points)[0])  # [1. 2.]


def files() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "counts.npy")
        cr.save(path, cr.asarray([1, 2, 3], cr.int32))
        print(repr(cr.load(path)))  # Array([1, 2, 3], dtype=int32)


def sparse() -> None:
    from claret.scipy.sparse import coo_array

    a = coo_array(([2.0, 1.0, 4.0], ([0, 0, 1], [0, 1, 1])), shape=(2, 2))
    print(a.nnz)  # 3
    print(a @ cr.asarray([1.0, 10.0]))  # [12. 40.]


def images() -> None:
    from claret.scipy import ndimage

    row = cr.asarray([1, 1, 9, 1, 5, 5])
    print(ndimage.median_filter(row, size=3))  # [1 1 1 5 5 5]


def signals() -> None:
    from claret.scipy import signal

    impulse = cr.asarray([1.0, 0.0, 0.0])
    print(signal.lfilter([1.0], [1.0, -0.5], impulse))  # [1.   0.5  0.25]


def interpolation() -> None:
    from claret.scipy.interpolate import CubicSpline

    parabola = CubicSpline([0, 1, 2], [0, 1, 4])
    print(parabola(cr.asarray([0.5, 3.0])))  # [0.25 9.  ]


def special() -> None:
    from claret.scipy.special import softmax

    print(softmax(cr.asarray([1000.0, 1000.0])))  # [0.5 0.5]


def devices() -> None:
    queue = cr.Queue(cr.default_device())
    a = cr.asarray([1, 2, 3], device=queue)
    print(a.device == cr.default_queue())  # False
    print(a.to_device(cr.default_queue()))  # [1 2 3]


def evaluation() -> None:
    a = cr.asarray([1, 2, 3])
    with cr.Profile() as profile:
        cr.eval(a * a + 1)
    print([entry.calls for entry in profile.entries() if entry.kind == "kernel"])  # [1]

    double = cr.compile(lambda x: x + x)
    print(double.repeat(3, a))  # [ 8 16 24]


def derivatives() -> None:
    def cubes(x: cr.Array) -> cr.Array:
        return (x * x * x).sum()

    x = cr.asarray([1.0, 2.0])
    print(cr.grad(cubes)(x))  # [ 3. 12.]
    print(cr.vmap(cubes)(cr.stack([x, 2 * x])))  # [ 9. 72.]


def optimisers() -> None:
    from claret.scipy.optimize import least_squares

    print(least_squares(lambda x: x * x - 2, [1.0]).x.round(3))  # [1.414]


def snippets() -> None:
    distance = cr.Function("T x, T y", "T z", "x > y ? x - y : y - x")
    either = cr.Reduction("a | b", 0)
    gaps = distance(cr.asarray([1, 5, 9]), 5)
    print(gaps)  # [4 0 4]
    print(either(gaps))  # 4


def kernels() -> None:
    source = "kernel void add(global long* a, long n) { a[get_global_id(0)] += n; }"
    add = cr.Program(source).kernel("add")
    a = cr.asarray([1, 2, 3])
    add(a.size, a, 10)  # the first argument is the number of work-items
    print(a)  # [11 12 13]


def interop() -> None:
    a = cr.asarray([1, 2, 3])
    buffer = cr.opencl.data(a)  # a cl_mem, as an integer
    print(cr.opencl.wrap(a.device, buffer, 2, cr.int64, offset=8))  # [2 3]


def errors() -> None:
    try:
        cr.zeros(3, cr.uint8) + 300
    except cr.RangeError as error:
        print(isinstance(error, OverflowError))  # True


def cupy() -> None:
    import claret.cupy as cp

    squared_diff = cp.ElementwiseKernel("T x, T y", "T z", "z = (x - y) * (x - y)")
    print(cp.asnumpy(squared_diff(cp.arange(3), 1)))  # [1 0 1]


def dask() -> None:
    import claret.dask as cd

    x = cd.arange(1000, chunks=250)  # a Dask array of four Claret arrays
    print((2 * x).sum().compute())  # 999000


def pyopencl() -> None:
    import pyopencl as cl

    import claret.pyopencl as cl_array

    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    x = cl_array.to_device(queue, np.array([1, 4, 9], np.float32))
    print((cl_array.clmath.sqrt(x) * 2).get())  # [2. 4. 6.]


if __name__ == "__main__":
    examples = {
        name: f for name, f in globals().items() if getattr(f, "__module__", "") == __name__
    }
    for name in sys.argv[1:] or examples:
        examples[name]()
