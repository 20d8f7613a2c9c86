// Matrix products by CLBlast, or on a CPU by OpenBLAS on mapped buffers, which is many times
// faster.

#include "algorithms/fixed.hpp"
#include "core/error.hpp"
#include "core/shared_library.hpp"
#include "eval/faults.hpp"
#include "eval/planner.hpp"
#include "runtime/stream.hpp"
#include "runtime/wait.hpp"

#include <complex>
#include <cstdio>

namespace claret::algorithms {
namespace {

// The values of the CBLAS standard, which CLBlast shares.
constexpr int row_major = 101;
constexpr int plain = 111;
constexpr int transposed = 112;

/// A stack of matrices as BLAS takes them.
struct Matrices {
  Value value;
  int form;
  std::size_t leading;

  std::size_t offset() const { return static_cast<std::size_t>(value.layout.offset); }
  std::size_t stride() const {
    return value.shape()[0] > 1 ? static_cast<std::size_t>(value.layout.strides[0]) : 0;
  }
};

Matrices prepare(const Site& site, Value value) {
  const core::Layout& layout = value.layout;
  const bool is_stored =
      value.node->kind == graph::NodeKind::Stored || layout.distinct_size() == value.node->size;
  for (const std::size_t fast : {2U, 1U}) {
    const std::int64_t leading = layout.strides[3 - fast];
    if (is_stored && layout.strides[fast] == 1 && leading >= layout.shape[fast] &&
        leading <= INT32_MAX && layout.strides[0] >= 0) {
      evaluation::evaluate(site.engine, value.node, evaluation::Reason::Consumed);
      evaluation::check_now(site.engine, value.node);
      return {std::move(value), fast == 2 ? plain : transposed, static_cast<std::size_t>(leading)};
    }
  }
  const Shape shape = layout.shape;
  if (layout.strides[0] == 0) value.layout.shape[0] = 1;
  value = packed(site, std::move(value));
  value.layout = core::broadcast(core::Layout::dense(value.shape()), shape).value();
  return {std::move(value), plain, static_cast<std::size_t>(shape[2])};
}

struct Product {
  Matrices a;
  Matrices b;
  Matrices c;
  std::size_t batch;
  std::size_t m;
  std::size_t n;
  std::size_t k;
};

/// A whole buffer in host memory, for a scope.
class Mapping {
public:
  Mapping(const cl::CommandQueue& queue, const Value& value, cl_map_flags flags)
      : queue_(queue), buffer_(memory_of(value), true) {
    cl_int status = CL_SUCCESS;
    memory_ = queue.enqueueMapBuffer(buffer_, CL_FALSE, flags, 0,
                                     static_cast<std::size_t>(value.node->bytes()), nullptr,
                                     nullptr, &status);
    runtime::check(status, "mapping a matrix");
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() { queue_.enqueueUnmapMemObject(buffer_, memory_); }

  template <class T>
  T* item(const Matrices& stack, std::size_t matrix) const {
    return static_cast<T*>(memory_) + stack.offset() + matrix * stack.stride();
  }

private:
  const cl::CommandQueue& queue_;
  cl::Buffer buffer_;
  void* memory_;
};

template <class T>
void on_host(const core::SharedLibrary& library, char letter, runtime::Stream& stream,
             const Product& p) {
  const cl::CommandQueue& queue = stream.queue();
  using Factor = std::conditional_t<std::is_floating_point_v<T>, T, const T*>;
  auto* const gemm = library.function<void(int, int, int, int, int, int, Factor, const T*, int,
                                           const T*, int, Factor, T*, int)>(
      fmt::format("cblas_{}gemm", static_cast<char>(letter - 'A' + 'a')));
  const auto factor = [](const T& value) -> Factor {
    if constexpr (std::is_floating_point_v<T>)
      return value;
    else
      return &value;
  };
  const auto narrow = [](std::size_t extent) { return static_cast<int>(extent); };
  const Mapping a(queue, p.a.value, CL_MAP_READ);
  const Mapping b(queue, p.b.value, CL_MAP_READ);
  const Mapping c(queue, p.c.value, CL_MAP_WRITE_INVALIDATE_REGION);
  stream.finish();
  for (std::size_t matrix = 0; matrix < p.batch; ++matrix) {
    gemm(row_major, p.a.form, p.b.form, narrow(p.m), narrow(p.n), narrow(p.k), factor(1),
         a.item<T>(p.a, matrix), narrow(p.a.leading), b.item<T>(p.b, matrix), narrow(p.b.leading),
         factor(0), c.item<T>(p.c, matrix), narrow(p.c.leading));
  }
}

/// `Factor` is the OpenCL type that CLBlast takes for alpha and beta.
template <class Factor>
void on_device(const core::SharedLibrary& library, char letter, runtime::Stream& stream,
               const Product& p) {
  using Size = std::size_t;
  const cl::CommandQueue& queue = stream.lend_queue();
  cl_command_queue handle = queue();
  cl_mem a = memory_of(p.a.value);
  cl_mem b = memory_of(p.b.value);
  cl_mem c = memory_of(p.c.value);
  Factor one{};
  if constexpr (std::is_floating_point_v<Factor>)
    one = 1;
  else
    one.s[0] = 1;
  runtime::enter_compiler();
  int status = 0;
  if (p.batch == 1) {
    // Left to itself, CLBlast would ask the driver for a new workspace in every call.
    Size bytes = 0;
    runtime::check(library.function<int(int, int, int, Size, Size, Size, Size, Size, Size, Size,
                                        Size, Size, cl_command_queue*, Size*)>(
                       fmt::format("CLBlast{}GemmTempBufferSize", letter))(
                       row_major, p.a.form, p.b.form, p.m, p.n, p.k, p.a.offset(), p.a.leading,
                       p.b.offset(), p.b.leading, 0, p.c.leading, &handle, &bytes),
                   "CLBlast's matrix product");
    const runtime::BufferPtr workspace = stream.pool().allocate(Int(bytes).value);
    status =
        library
            .function<int(int, int, int, Size, Size, Size, Factor, cl_mem, Size, Size, cl_mem, Size,
                          Size, Factor, cl_mem, Size, Size, cl_command_queue*, cl_event*, cl_mem)>(
                fmt::format("CLBlast{}gemmWithTempBuffer", letter))(
                row_major, p.a.form, p.b.form, p.m, p.n, p.k, one, a, p.a.offset(), p.a.leading, b,
                p.b.offset(), p.b.leading, Factor{}, c, 0, p.c.leading, &handle, nullptr,
                workspace->memory);
  } else {
    status = library.function<int(int, int, int, Size, Size, Size, Factor, cl_mem, Size, Size, Size,
                                  cl_mem, Size, Size, Size, Factor, cl_mem, Size, Size, Size, Size,
                                  cl_command_queue*, cl_event*)>(
        fmt::format("CLBlast{}gemmStridedBatched", letter))(
        row_major, p.a.form, p.b.form, p.m, p.n, p.k, one, a, p.a.offset(), p.a.leading,
        p.a.stride(), b, p.b.offset(), p.b.leading, p.b.stride(), Factor{}, c, 0, p.c.leading,
        p.c.stride(), p.batch, &handle, nullptr);
  }
  runtime::check(status, "CLBlast's matrix product");
  queue.flush();
}

/// Says once that a library is missing, since products then work, but slowly.
core::SharedLibrary load(const char* title, const char* package, const char* variable,
                         const char* file) {
  core::SharedLibrary library(variable, {file});
  if (!library) {
    fmt::print(
        stderr,
        "claret: matrix products are slow without {}; install {}, or name the file in {} ({})\n",
        title, package, variable, library.problem());
  }
  return library;
}

const core::SharedLibrary& library_for(bool host) {
  if (host) {
    static const auto* const openblas =
        new auto(load("OpenBLAS", "libopenblas0", "CLARET_OPENBLAS", "libopenblas.so.0"));
    return *openblas;
  }
  static const auto* const clblast =
      new auto(load("CLBlast", "libclblast1", "CLARET_CLBLAST", "libclblast.so.1"));
  return *clblast;
}

} // namespace

std::optional<Value> multiply_matrices(const Site& site, Value a, Value b) {
  const Shape shape{a.shape()[0], a.shape()[1], b.shape()[2]};
  const std::int64_t depth = a.shape()[2];
  const Type type = a.type;
  const bool host = site.engine.traits().host_blas;
  const runtime::Blocking blocking;
  const core::SharedLibrary& library = library_for(host);
  // OpenBLAS counts the extents in an int, and CLBlast the items.
  const std::int64_t largest = host ? std::max({shape[1], shape[2], depth})
                                    : std::max({a.node->size, b.node->size, a.layout.size(),
                                                b.layout.size(), core::product(shape)});
  if (!library || largest > INT32_MAX) return std::nullopt;

  const auto size = [](std::int64_t extent) { return static_cast<std::size_t>(extent); };
  const Product product{prepare(site, std::move(a)),
                        prepare(site, std::move(b)),
                        {fresh(site, shape, type), plain, size(shape[2])},
                        size(shape[0]),
                        size(shape[1]),
                        size(shape[2]),
                        size(depth)};
  runtime::Stream& stream = site.engine.stream();
  // Some of CLBlast's kernels multiply what is there by beta, which would keep a NaN.
  const graph::Node& result = *product.c.value.node;
  if (!host) stream.zero(*result.buffer, result.bytes());
  const cl::Event before = stream.begin_foreign();
  switch (type) {
    case Type::Float32:
      (host ? on_host<float> : on_device<float>)(library, 'S', stream, product);
      break;
    case Type::Float64:
      (host ? on_host<double> : on_device<double>)(library, 'D', stream, product);
      break;
    case Type::Complex64:
      (host ? on_host<std::complex<float>> : on_device<cl_float2>)(library, 'C', stream, product);
      break;
    default:
      (host ? on_host<std::complex<double>> : on_device<cl_double2>)(library, 'Z', stream, product);
  }
  const std::int64_t items = shape[0] * (shape[1] + shape[2]) * depth + result.size;
  stream.end_foreign(before, {.name = host ? "OpenBLAS" : "CLBlast",
                              .ops = site.name,
                              .bytes = items * core::size_of(type)});
  return product.c.value;
}

} // namespace claret::algorithms
