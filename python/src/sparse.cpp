// The submodule behind claret.scipy.sparse, which wraps it in SciPy's classes.

#include "bindings.hpp"

#include <claret/solvers.hpp>

#include <nanobind/stl/function.h>

namespace bindings {
namespace {

namespace sparse = cr::sparse;
using sparse::Matrix;
using sparse::Operator;

sparse::Format format_named(std::string_view format) {
  return choose<sparse::Format>("format", format, {"csr", "csc", "coo"});
}

void bind_matrices(nb::module_& m) {
  nb::class_<Matrix>(m, "Matrix")
      .def_prop_ro("shape", [](const Matrix& a) { return a.shape(); })
      .def_prop_ro("data", [](const Matrix& a) { return a.data(); })
      .def("rows", &Matrix::rows)
      .def("columns", &Matrix::columns)
      .def("starts", &Matrix::starts)
      .def("with_data", &Matrix::with_data)
      .def("transpose", &Matrix::transpose)
      .def("to_format", [](const Matrix& a,
                           std::string_view format) { return a.to_format(format_named(format)); })
      .def("sum_duplicates", &Matrix::sum_duplicates)
      .def("sorted_indices", &Matrix::sorted_indices)
      .def("has_sorted_indices", &Matrix::has_sorted_indices)
      .def("has_canonical_format", &Matrix::has_canonical_format)
      .def("eliminate_zeros", &Matrix::eliminate_zeros)
      .def("to_dense", &Matrix::to_dense);
  def(m, "from_coordinates", sparse::from_coordinates);
  def(m, "from_compressed",
      [](const Array& values, const Array& indices, const Array& starts, const cr::Shape& shape,
         std::string_view format) {
        return sparse::from_compressed(values, indices, starts, shape, format_named(format));
      });
  def(m, "from_dense", sparse::from_dense);
  def(m, "diags", sparse::diags);
  def(
      m, "eye",
      [](const cr::Shape& shape, cr::Int k, MaybeDType dtype, const Placement& place) {
        return sparse::eye(shape, k, dtype.value_or(place.queue.default_float()), place.queue);
      },
      "shape"_a, "k"_a, "dtype"_a.none(), "device"_a.none());
}

void bind_rearrangements(nb::module_& m) {
  def(m, "random", sparse::random);
  def(m, "bmat", sparse::bmat);
  def(m, "block_diag", sparse::block_diag);
  def(m, "tril", sparse::tril);
  def(m, "triu", sparse::triu);
  def(m, "reshape", [](const Matrix& a, const cr::Shape& shape, cr::Order order) {
    return a.reshape(shape, order);
  });
  def(m, "with_diagonal",
      [](const Matrix& a, const Array& values, cr::Int k) { return a.with_diagonal(values, k); });
}

void bind_sparse_arithmetic(nb::module_& m) {
  def(m, "with_sparse", [](std::string_view function, const Matrix& a, const Matrix& b) {
    return sparse::apply(cr::Ufunc(function), a, b);
  });
  def(m, "with_number", [](std::string_view function, const Matrix& a, const cr::Operand& b) {
    return sparse::apply(cr::Ufunc(function), a, b);
  });
  def(m, "power", sparse::power);
  def(m, "matrix_power", sparse::matrix_power);
  def(m, "max", sparse::max, "a"_a, "axis"_a.none(), "explicit"_a);
  def(m, "min", sparse::min, "a"_a, "axis"_a.none(), "explicit"_a);
  def(m, "add", sparse::add);
  def(m, "minus_sparse", [](const Matrix& a, const Matrix& b) { return sparse::subtract(a, b); });
  def(m, "minus_dense", [](const Matrix& a, const Array& b) { return sparse::subtract(a, b); });
  def(m, "dense_minus", [](const Array& a, const Matrix& b) { return sparse::subtract(a, b); });
  def(m, "kron", sparse::kron);
  def(m, "kronsum", sparse::kronsum);
  def(m, "select", [](const Matrix& a, const nb::tuple& pair) {
    const std::vector<cr::AnyIndex> indices = to_indices(a.data(), pair);
    return sparse::select(a, indices.at(0), indices.at(1));
  });
  def(m, "times_sparse", [](const Matrix& a, const Matrix& b) { return sparse::matmul(a, b); });
  def(m, "times_dense", [](const Matrix& a, const Array& b) { return sparse::matmul(a, b); });
  def(m, "dense_times", [](const Array& a, const Matrix& b) { return sparse::matmul(a, b); });
  def(m, "multiply", sparse::multiply);
  def(m, "sum", sparse::sum, "a"_a, optional("axis"));
  def(m, "diagonal", sparse::diagonal);
  def(m, "frobenius_norm", [](const Matrix& a) { return sparse::norm(a); });
  def(m, "norm", [](const Matrix& a, double order) { return sparse::norm(a, order); });
  def(m, "vector_norm", sparse::vector_norm);
}

template <auto solver>
std::pair<Array, std::int64_t>
solve_square(const Operator& a, const Array& b, const std::optional<Array>& x0, double rtol,
             double atol, cr::OptionalInt maxiter, const std::optional<Operator>& preconditioner,
             const std::function<void(const Array&)>& callback, cr::Int restart) {
  const auto [x, info] = solver(a, b, {x0, rtol, atol, maxiter, preconditioner, callback, restart});
  return {x, info};
}

void bind_linear_operators(nb::module_& m) {
  nb::class_<Operator>(m, "Operator")
      .def(nb::init<const Matrix&>())
      .def(nb::init<const Array&>())
      .def_prop_ro("shape", [](const Operator& a) { return a.shape; })
      .def_prop_ro("dtype", [](const Operator& a) { return a.dtype; })
      .def("matvec", [](const Operator& a, const Array& x) { return a.matvec(x); })
      .def("rmatvec", [](const Operator& a, const Array& x) { return a.rmatvec(x); })
      .def("adjoint", &Operator::adjoint)
      .def("transpose", &Operator::transpose);
  def(m, "operator",
      [](const cr::Shape& shape, DType dtype, const Operator::Product& matvec,
         const Operator::Product& rmatvec) { return Operator(shape, dtype, matvec, rmatvec); });
  def(m, "superpose", sparse::superpose);
  def(m, "compose", sparse::compose);
  def(m, "scale", sparse::scale);
}

void bind_solvers(nb::module_& m) {
  for (const auto& [name, solver] : {std::pair{"cg", &solve_square<sparse::cg>},
                                     {"bicgstab", &solve_square<sparse::bicgstab>},
                                     {"gmres", &solve_square<sparse::gmres>}}) {
    def(m, name, solver, "a"_a, "b"_a, "x0"_a.none(), "rtol"_a, "atol"_a, "maxiter"_a.none(),
        "preconditioner"_a.none(), "callback"_a.none(), "restart"_a = 20);
  }
  def(
      m, "lsqr",
      [](const Operator& a, const Array& b, double damp, double atol, double btol, double conlim,
         cr::OptionalInt maxiter, const std::optional<Array>& x0) {
        const sparse::LsqrSolution found =
            sparse::lsqr(a, b, {damp, atol, btol, conlim, maxiter, x0});
        return Any(nb::make_tuple(found.x, found.istop, found.itn, found.r1norm, found.r2norm,
                                  found.anorm, found.acond, found.arnorm, found.xnorm, found.var));
      },
      "a"_a, "b"_a, "damp"_a, "atol"_a, "btol"_a, "conlim"_a, "maxiter"_a.none(), "x0"_a.none());
  def(
      m, "eigsh",
      [](const Operator& a, cr::Int k, std::string_view which, const std::optional<Array>& v0,
         cr::OptionalInt ncv, cr::OptionalInt maxiter, double tol, Placement place) {
        const auto wanted =
            choose<sparse::Which>("eigsh: which", which, {"LM", "SM", "LA", "SA", "BE"});
        const auto [values, vectors] =
            sparse::eigsh(a, k, {wanted, v0, ncv, maxiter, tol, place.queue});
        return std::pair{values, vectors};
      },
      "a"_a, "k"_a, "which"_a, "v0"_a.none(), "ncv"_a.none(), "maxiter"_a.none(), "tol"_a,
      "device"_a.none());
}

} // namespace

void bind_sparse(nb::module_& module) {
  nb::module_ m = module.def_submodule("sparse");
  bind_matrices(m);
  bind_rearrangements(m);
  bind_sparse_arithmetic(m);
  bind_linear_operators(m);
  bind_solvers(m);
}

} // namespace bindings
