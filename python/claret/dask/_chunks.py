"""What Dask must know of a chunk type: its size, its token, and its own way to do a few things.

Chunks travel between workers, and to disk, as their pickles, whose items Dask sends uncopied.
"""

from typing import Any

import dask.array as da
import numpy as np
from dask.array import dispatch, utils
from dask.sizeof import sizeof
from dask.tokenize import normalize_token

import claret as cr

# Each word is scrambled with its place, in two ways, so that two sums make a 128-bit digest.
_scramble = cr.Function(
    "T word, ulong place",
    "ulong low, ulong high",
    """low = avalanche(avalanche(place + 0x9e3779b97f4a7c15) + word);
       high = avalanche(avalanche(place + 0xd1b54a32d192ed03) ^ word);""",
    name="scramble",
    preamble="""ulong avalanche(ulong x) {
      x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
      x = (x ^ x >> 27) * 0x94d049bb133111eb;
      return x ^ x >> 31;
    }""",
)


def token(a: cr.Array) -> tuple[object, ...]:
    """Equal for equal arrays, on any device. Only the digest leaves the device."""
    digest = []
    if a.size:
        words = a.astype(a.dtype).reshape(-1).view(f"u{min(a.itemsize, 8)}")
        halves = _scramble(words, cr.arange(words.size, dtype=cr.uint64, device=a.device))
        digest = cr.stack([half.sum() for half in halves]).tolist()
    return "claret.Array", str(a.dtype), a.shape, *digest


def _einsum(subscripts: str, *operands: Any, dtype: Any = None, **hints: Any) -> cr.Array:
    return cr.einsum(subscripts, *(cr.asarray(operand, dtype) for operand in operands))


_on_other_chunks = utils.scipy_linalg_safe


def _scipy_linalg(name: str, *operands: Any, **options: Any) -> Any:
    """Dask's hook for SciPy's functions has no registry, and knows only NumPy and CuPy."""
    if any(isinstance(x, cr.Array) for x in operands):
        return getattr(cr.scipy.linalg, name)(*operands, **options)
    return _on_other_chunks(name, *operands, **options)


def register() -> None:
    utils.scipy_linalg_safe = _scipy_linalg
    da.register_chunk_type(cr.Array)
    sizeof.register(cr.Array, lambda a: a.nbytes)
    normalize_token.register(cr.Array, token)
    dispatch.to_numpy_dispatch.register(cr.Array, cr.Array.get)
    dispatch.concatenate_lookup.register(cr.Array, cr.concatenate)
    dispatch.einsum_lookup.register(cr.Array, _einsum)
    dispatch.empty_lookup.register(cr.Array, cr.empty)
    dispatch.percentile_lookup.register(cr.Array, dispatch.percentile_lookup.dispatch(np.ndarray))
