"""C++ has each of Python's names, apart from those that are listed here with a reason."""

import re
import tomllib

import pytest

import cpp_names
from manual import ROOT, python

ONLY_IN_PYTHON = {
    "in C++ it is a member of Array, of Queue or of Generator": """
        astype copy ndim ravel reshape shape size stats synchronize transpose Array.device
        Array.flags Flags Program.device Image.device isfortran random.get_state
        random.set_state""",
    "in C++ it is a constructor, an overload, a field or another class": """
        vector_dtype LocalMemory.nbytes ProfileEntry.seconds NpzFile.close NpzFile.files RangeError
        scipy.interpolate.RegularGridInterpolator.values scipy.interpolate.interp1d.x
        scipy.interpolate.interp1d.y
        random.default_rng opencl.adopt_device opencl.adopt_event opencl.adopt_queue opencl.borrow
        opencl.adopt_image opencl.adopt_kernel
        scipy.sparse.linalg.LinearOperator scipy.sparse.linalg.aslinearoperator""",
    "it is a shorthand for a call or two of what C++ has": """
        append ascontiguousarray asfortranarray atleast_1d atleast_2d diag_indices diag_indices_from
        divmod dsplit ediff1d fliplr flipud float_power hsplit identity iscomplex iscomplexobj
        isreal isrealobj rollaxis vsplit Array.mT finfo.tiny
        ufunc.nargs ufunc.nout scipy.ndimage.gaussian_filter1d scipy.ndimage.maximum_filter1d
        scipy.ndimage.minimum_filter1d scipy.ndimage.uniform_filter1d scipy.sparse.eye_array
        scipy.sparse.identity scipy.sparse.hstack scipy.sparse.vstack scipy.sparse.rand
        scipy.ndimage.extrema scipy.signal.periodogram scipy.interpolate.interpn""",
    "it is a shorthand for another draw, with fixed parameters or in place": """
        random.bytes random.rand random.randint random.randn random.random_integers
        random.random_sample random.shuffle random.standard_exponential random.standard_gamma
        random.standard_normal""",
    "it takes Python's objects, which C++ uploads with to_device": """
        array asanyarray asarray asarray_chkfinite require from_dlpack frombuffer fromiter""",
    "it calls a Python function": """
        apply_along_axis apply_over_axes fromfunction piecewise vectorize""",
    "in C++ it is an argument of the function, or the struct that the function returns": """
        custom_jvp.defjvp custom_vjp.defvjp scipy.optimize.OptimizeResult""",
    "it reads a notation of subscripts, nested lists or strings": """
        block c_ mgrid ogrid r_ scipy.signal.get_window""",
    "it serves a protocol or the types of Python": """
        __array_namespace_info__ broadcast flatiter isscalar ndarray ndenumerate version Array.dump
        Array.dumps Array.flat Array.tobytes Array.tolist scipy.sparse.issparse
        scipy.sparse.isspmatrix scipy.sparse.isspmatrix_coo scipy.sparse.isspmatrix_csc
        scipy.sparse.isspmatrix_csr""",
    "it is a class around the functions of polynomial.hpp, or around sparse::Matrix": """
        poly1d scipy.sparse.coo_array scipy.sparse.coo_matrix scipy.sparse.csc_array
        scipy.sparse.csc_matrix scipy.sparse.csr_array scipy.sparse.csr_matrix scipy.sparse.sparray
        scipy.sparse.spmatrix polynomial.Chebyshev polynomial.Hermite polynomial.HermiteE
        polynomial.Laguerre polynomial.Legendre polynomial.Polynomial""",
    "NumPy does its work, on the host": """
        array2string array_repr array_str common_type errstate format_float_positional
        format_float_scientific fromfile fromstring genfromtxt loadtxt min_scalar_type savetxt
        seterr shares_memory Array.tofile scipy.sparse.load_npz scipy.sparse.save_npz""",
}
UNCHECKED_MODULES = (
    *("claret.cupy", "claret.dask", "claret.pyopencl"),  # they serve other Python libraries
    "claret.vec",  # a macro makes the names in C++, from a list of types
)

MANUAL = tomllib.loads((ROOT / "manual" / "families.toml").read_text())
#: Where to look for the counterparts of a module's or a class's names.
SCOPES = MANUAL["scopes"] | {
    "claret.Device": ["claret::Device", "claret::DeviceInfo"],
    "claret.finfo": ["claret::FloatInfo"],
    "claret.iinfo": ["claret::IntegerInfo"],
    "claret.linalg": ["claret::linalg", "claret"],
    "claret.opencl": ["claret::opencl"],
    "claret.scipy.special": ["claret::special", "claret"],
}
DECLARED = cpp_names.declared()


def counterpart(entry, default_scope=None):
    """The C++ name behind a Python entry or one of its aliases."""
    for path in entry.names:
        owner, _, name = path.rpartition(".")
        for scope in SCOPES.get(owner, [default_scope]):
            for spelling in (name, MANUAL["spellings"].get(name)):
                if f"{scope}::{spelling}" in DECLARED:
                    return f"{scope}::{spelling}"
    return None


@pytest.fixture(scope="module")
def lacking():
    """The names that C++ lacks. A class that it lacks stands for its members too."""
    names = set()
    for path, module in python.read().items():
        for entry in [] if path.startswith(UNCHECKED_MODULES) else module.entries:
            if scope := counterpart(entry):
                members = (member for member in entry.members if ".__" not in member.names[0])
                names |= {member.names[0] for member in members if not counterpart(member, scope)}
            else:
                names.add(entry.names[0])
    # The functions of claret.random are those of its generators, and are listed only once.
    return {re.sub(r"^claret\.|(?<=random\.)(Generator|RandomState)\.", "", name) for name in names}


LISTED = {name for names in ONLY_IN_PYTHON.values() for name in names.split()}


def test_a_python_name_is_in_cpp_or_is_listed(lacking):
    assert lacking - LISTED == set()


def test_a_listed_name_is_in_python_and_not_in_cpp(lacking):
    assert LISTED - lacking == set()


def test_only_public_declarations_count():
    assert {"claret::sum", "claret::Array::reshape", "claret::sparse::Matrix"} <= DECLARED
    assert not {"claret::reshape", "claret::Array::prepare_get", "claret::axes"} & DECLARED
