"""NumPy's dtypes and constants, and its names for what the Array API standard calls otherwise."""

import numpy as _np

from . import _core

bool = bool_ = _np.bool
int8 = _np.int8
int16 = _np.int16
int32 = _np.int32
int64 = intp = int_ = _np.int64
uint8 = _np.uint8
uint16 = _np.uint16
uint32 = _np.uint32
uint64 = _np.uint64
float16 = _np.float16
float32 = _np.float32
float64 = _np.float64
complex64 = _np.complex64
complex128 = _np.complex128
dtype = _np.dtype

e = _np.e
inf = _np.inf
nan = _np.nan
newaxis = None
pi = _np.pi

absolute = _core.abs
amax = _core.max
amin = _core.min
arccos = _core.acos
arccosh = _core.acosh
arcsin = _core.asin
arcsinh = _core.asinh
arctan = _core.atan
arctan2 = _core.atan2
arctanh = _core.atanh
around = _core.round
asanyarray = _core.asarray
bitwise_not = invert = _core.bitwise_invert
concatenate = _core.concat
conjugate = _core.conj
degrees = _core.rad2deg
fix = _core.trunc
left_shift = _core.bitwise_left_shift
mod = _core.remainder
power = _core.pow
radians = _core.deg2rad
right_shift = _core.bitwise_right_shift
true_divide = _core.divide
