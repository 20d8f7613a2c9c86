#include "primitives/matmul/host_blas.hpp"

#include "core/error.hpp"
#include "execute/faults.hpp"
#include "primitives/handwritten.hpp"
#include "primitives/host_library.hpp"
#include "runtime/stream.hpp"

#include <complex>
#include <cstdio>
#include <mutex>

namespace claret::primitives {
namespace {

/// The axis along which the matrices of a stack are contiguous, if BLAS can take them as they lie.
std::optional<std::size_t> contiguous_axis(const core::Layout& layout) {
  for (const std::size_t fast : {2U, 1U}) {
    const std::int64_t leading = layout.strides[3 - fast];
    if (layout.strides[fast] == 1 && leading >= layout.shape[fast] && leading <= INT32_MAX &&
        layout.strides[0] >= 0) {
      return fast;
    }
  }
  return std::nullopt;
}

/// The stack itself if BLAS can read it from its node's buffer, and else a copy.
Value blas_operand(const Site& site, Value value) {
  const core::Layout layout = value.layout;
  if (contiguous_axis(layout) && is_worth_storing_whole(value))
    return strided_operand(site, std::move(value));
  if (layout.strides[0] == 0) value.layout.shape[0] = 1;
  value = private_copy(site, std::move(value));
  value.layout = core::broadcast(value.layout, layout.shape).value();
  return value;
}

/// The values that the CBLAS standard gives these options.
enum CblasOption : int { CblasRowMajor = 101, CblasNoTrans = 111, CblasTrans = 112 };

/// A stack of matrices as BLAS takes them.
struct Matrices {
  Matrices(const core::Layout& layout, const Memory& memory)
      : offset(layout.offset), stride(layout.strides[0]), size(layout.size()), bytes(memory.bytes),
        form(contiguous_axis(layout).value() == 1 ? CblasTrans : CblasNoTrans),
        leading(static_cast<int>(layout.strides[form == CblasTrans ? 2 : 1])) {}

  std::int64_t place(std::int64_t matrix) const { return offset + matrix * stride; }

  std::int64_t offset;
  std::int64_t stride;
  std::int64_t size;
  /// The size of the whole buffer.
  std::int64_t bytes;
  CblasOption form;
  int leading;
  cl_mem buffer = nullptr;
};

struct Product {
  Type type;
  Matrices a;
  Matrices b;
  Matrices c;
  std::int64_t stack_size;
  int m;
  int n;
  int k;
};

template <class T>
void on_host(const char* routine, runtime::Stream& stream, const Product& p) {
  using Factor = std::conditional_t<std::is_floating_point_v<T>, T, const T*>;
  using Gemm = void(CblasOption order, CblasOption a_form, CblasOption b_form, int m, int n, int k,
                    Factor alpha, const T* a, int a_leading, const T* b, int b_leading, Factor beta,
                    T* c, int c_leading);
  const auto factor = [](const T& value) -> Factor {
    if constexpr (std::is_floating_point_v<T>)
      return value;
    else
      return &value;
  };
  Gemm* const gemm = openblas().function<Gemm>(routine);
  const Mapping a(stream, p.a.buffer, p.a.bytes, CL_MAP_READ);
  const Mapping b(stream, p.b.buffer, p.b.bytes, CL_MAP_READ);
  const Mapping c(stream, p.c.buffer, p.c.bytes, CL_MAP_WRITE_INVALIDATE_REGION);
  stream.finish();
  for (std::int64_t matrix = 0; matrix < p.stack_size; ++matrix) {
    gemm(CblasRowMajor, p.a.form, p.b.form, p.m, p.n, p.k, factor(1),
         a.items<T>() + p.a.place(matrix), p.a.leading, b.items<T>() + p.b.place(matrix),
         p.b.leading, factor(0), c.items<T>() + p.c.place(matrix), p.c.leading);
  }
}

void on_host(runtime::Stream& stream, const Product& p) {
  switch (p.type) {
    case Type::Float32: return on_host<float>("cblas_sgemm", stream, p);
    case Type::Float64: return on_host<double>("cblas_dgemm", stream, p);
    case Type::Complex64: return on_host<std::complex<float>>("cblas_cgemm", stream, p);
    default: return on_host<std::complex<double>>("cblas_zgemm", stream, p);
  }
}

void print_advice() {
#ifdef CLARET_WITH_CBLAS
  const std::string advice = openblas().advice();
#else
  const std::string advice = "build Claret with CLARET_WITH_CBLAS=ON";
#endif
  fmt::print(stderr, "claret: complex matrix products are slow without OpenBLAS; {}\n", advice);
}

void multiply(runtime::Stream& stream, const char* name, const Product& product) {
  const runtime::Blocking blocking;
  const cl::Event before = stream.begin_foreign();
  on_host(stream, product);
  const std::int64_t items = product.a.size + product.b.size + product.c.size;
  stream.end_foreign(
      before, {.name = "OpenBLAS", .ops = name, .bytes = items * core::size_of(product.type)});
}

class HostProduct : public plan::Primitive {
public:
  Dims settings() const override { return {}; }
  Use use_of(std::size_t /*operand*/) const override { return Use::Stored; }

  void plan(Invocation& invocation) const override {
    const plan::Input& a = invocation.inputs[0];
    const plan::Input& b = invocation.inputs[1];
    const std::vector buffers{a.memory.value(), b.memory.value(), invocation.output.value()};
    const Shape shape = core::part(invocation.node.shape, 1, 4);
    const auto narrow = [](std::int64_t extent) { return static_cast<int>(extent); };
    const Product unbound{invocation.node.type,
                          {a.layout, buffers[0]},
                          {b.layout, buffers[1]},
                          {core::Layout::dense(shape), buffers[2]},
                          shape[0],
                          narrow(shape[1]),
                          narrow(shape[2]),
                          narrow(a.layout.shape[2])};
    const auto run = [unbound](detail::Engine& engine, const char* name,
                               std::span<const cl_mem> bound,
                               std::span<const std::byte> /*numbers*/) {
      Product product = unbound;
      product.a.buffer = bound[0];
      product.b.buffer = bound[1];
      product.c.buffer = bound[2];
      multiply(engine.stream(), name, product);
    };
    invocation.step.commands.emplace_back(plan::LibraryCall{"OpenBLAS", buffers, run});
  }
};

} // namespace

bool has_host_blas() {
#ifdef CLARET_WITH_CBLAS
  return static_cast<bool>(openblas());
#else
  return false;
#endif
}

void advise_host_blas() {
  static std::once_flag once;
  std::call_once(once, print_advice);
}

Value multiply_on_host(const Site& site, Value a, Value b) {
  const Shape shape{1, a.shape()[0], a.shape()[1], b.shape()[2]};
  const Type type = a.type;
  return make_value(site, std::make_shared<HostProduct>(), type, shape,
                    blas_operand(site, std::move(a)), blas_operand(site, std::move(b)));
}

} // namespace claret::primitives
