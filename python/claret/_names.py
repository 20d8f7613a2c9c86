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

# C's names for the same.
byte = _np.byte
ubyte = _np.ubyte
short = _np.short
ushort = _np.ushort
intc = _np.intc
uintc = _np.uintc
long = _np.long
ulong = _np.ulong
longlong = _np.longlong
ulonglong = _np.ulonglong
uint = _np.uint
uintp = _np.uintp
half = _np.half
single = _np.single
double = _np.double
csingle = _np.csingle
cdouble = _np.cdouble

# The abstract dtypes.
generic = _np.generic
number = _np.number
integer = _np.integer
signedinteger = _np.signedinteger
unsignedinteger = _np.unsignedinteger
inexact = _np.inexact
floating = _np.floating
complexfloating = _np.complexfloating

# These concern only dtypes, Python's numbers or NumPy's own settings, so they are NumPy's.
False_ = _np.False_
True_ = _np.True_
ScalarType = _np.ScalarType
base_repr = _np.base_repr
binary_repr = _np.binary_repr
exceptions = _np.exceptions
getbufsize = _np.getbufsize
geterr = _np.geterr
geterrcall = _np.geterrcall
index_exp = _np.index_exp
issubdtype = _np.issubdtype
iterable = _np.iterable
little_endian = _np.little_endian
mintypecode = _np.mintypecode
ndindex = _np.ndindex
s_ = _np.s_
sctypeDict = _np.sctypeDict
setbufsize = _np.setbufsize
typecodes = _np.typecodes
typename = _np.typename

e = _np.e
euler_gamma = _np.euler_gamma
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
row_stack = _core.vstack
true_divide = _core.divide
