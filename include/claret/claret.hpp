// Claret: NumPy for any OpenCL device. This header brings in the whole API, apart from the parts of
// SciPy, which have headers of their own, and the bridge to raw OpenCL objects,
// <claret/opencl.hpp>.
#pragma once

#include <claret/array.hpp>
#include <claret/cache.hpp>
#include <claret/compile.hpp>
#include <claret/creation.hpp>
#include <claret/derivatives.hpp>
#include <claret/device.hpp>
#include <claret/dtype.hpp>
#include <claret/elementwise.hpp>
#include <claret/error.hpp>
#include <claret/eval.hpp>
#include <claret/event.hpp>
#include <claret/fft.hpp>
#include <claret/function.hpp>
#include <claret/host.hpp>
#include <claret/image.hpp>
#include <claret/indexing.hpp>
#include <claret/inspection.hpp>
#include <claret/io.hpp>
#include <claret/linalg.hpp>
#include <claret/manipulation.hpp>
#include <claret/numeric.hpp>
#include <claret/operators.hpp>
#include <claret/polynomial.hpp>
#include <claret/profile.hpp>
#include <claret/program.hpp>
#include <claret/queue.hpp>
#include <claret/random.hpp>
#include <claret/reduction.hpp>
#include <claret/scalar_math.hpp>
#include <claret/sorting.hpp>
#include <claret/statistics.hpp>
#include <claret/ufunc.hpp>
#include <claret/vec.hpp>
