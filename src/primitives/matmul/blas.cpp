// Matrix products by CLBlast, or on a CPU by OpenBLAS on mapped buffers, which is many times
// faster.

#include "core/error.hpp"
#include "core/shared_library.hpp"
#include "execute/faults.hpp"
#include "primitives/handwritten.hpp"
#include "runtime/device.hpp"
#include "runtime/stream.hpp"
#include "runtime/wait.hpp"

#include <complex>
#include <cstdio>
#include <set>

#ifdef CLARET_WITH_CBLAS
#include <cblas.h>
#endif

namespace claret::primitives {
namespace {

// The values of CLBlast's enums.
constexpr int row_major = 101;
constexpr int plain = 111;
constexpr int transposed = 112;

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
  if (contiguous_axis(layout) &&
      (value.node->kind == graph::NodeKind::Stored || layout.distinct_size() == value.node->size)) {
    execute::check_now(site.engine, value.node);
    return value;
  }
  if (layout.strides[0] == 0) value.layout.shape[0] = 1;
  value = private_copy(site, std::move(value));
  value.layout = core::broadcast(value.layout, layout.shape).value();
  return value;
}

/// A stack of matrices as BLAS takes them.
struct Matrices {
  Matrices(const core::Layout& view, const Memory& memory)
      : layout(view), bytes(memory.bytes),
        form(contiguous_axis(view).value() == 2 ? plain : transposed),
        leading(static_cast<std::size_t>(view.strides[form == plain ? 1 : 2])) {}

  /// Where one of the matrices starts.
  std::size_t offset(std::size_t matrix) const {
    return static_cast<std::size_t>(layout.offset) +
           matrix * static_cast<std::size_t>(layout.strides[0]);
  }

  core::Layout layout;
  /// The size of the whole buffer.
  std::int64_t bytes;
  int form;
  std::size_t leading;
  cl_mem buffer = nullptr;
};

struct Product {
  Type type;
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
  Mapping(const cl::CommandQueue& queue, const Matrices& stack, cl_map_flags flags)
      : queue_(queue), buffer_(stack.buffer, true) {
    cl_int status = CL_SUCCESS;
    memory_ =
        queue.enqueueMapBuffer(buffer_, CL_FALSE, flags, 0, static_cast<std::size_t>(stack.bytes),
                               nullptr, nullptr, &status);
    runtime::check(status, "mapping a matrix");
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() { queue_.enqueueUnmapMemObject(buffer_, memory_); }

  template <class T>
  T* item(const Matrices& stack, std::size_t matrix) const {
    return static_cast<T*>(memory_) + stack.offset(matrix);
  }

private:
  const cl::CommandQueue& queue_;
  cl::Buffer buffer_;
  void* memory_;
};

#ifdef CLARET_WITH_CBLAS
template <class T, class Gemm>
void on_host(Gemm* gemm, runtime::Stream& stream, const Product& p) {
  const cl::CommandQueue& queue = stream.queue();
  using Factor = std::conditional_t<std::is_floating_point_v<T>, T, const T*>;
  const auto form = [](const Matrices& stack) {
    return stack.form == plain ? CblasNoTrans : CblasTrans;
  };
  const auto factor = [](const T& value) -> Factor {
    if constexpr (std::is_floating_point_v<T>)
      return value;
    else
      return &value;
  };
  const auto narrow = [](std::size_t extent) { return static_cast<int>(extent); };
  const Mapping a(queue, p.a, CL_MAP_READ);
  const Mapping b(queue, p.b, CL_MAP_READ);
  const Mapping c(queue, p.c, CL_MAP_WRITE_INVALIDATE_REGION);
  stream.finish();
  for (std::size_t matrix = 0; matrix < p.batch; ++matrix) {
    gemm(CblasRowMajor, form(p.a), form(p.b), narrow(p.m), narrow(p.n), narrow(p.k), factor(1),
         a.item<T>(p.a, matrix), narrow(p.a.leading), b.item<T>(p.b, matrix), narrow(p.b.leading),
         factor(0), c.item<T>(p.c, matrix), narrow(p.c.leading));
  }
}

void on_host(const core::SharedLibrary& library, runtime::Stream& stream, const Product& p) {
  switch (p.type) {
    case Type::Float32: return on_host<float>(CLARET_LOAD(library, cblas_sgemm), stream, p);
    case Type::Float64: return on_host<double>(CLARET_LOAD(library, cblas_dgemm), stream, p);
    case Type::Complex64:
      return on_host<std::complex<float>>(CLARET_LOAD(library, cblas_cgemm), stream, p);
    default: return on_host<std::complex<double>>(CLARET_LOAD(library, cblas_zgemm), stream, p);
  }
}
#else
void on_host(const core::SharedLibrary& /*library*/, runtime::Stream& /*stream*/,
             const Product& /*p*/) {}
#endif

/// Replaces the tuning in CLBlast's database by one that is safe on every device. Several common
/// GPUs are given GEMMK=1, with which it miscomputes and writes out of bounds before version 1.6.3.
void choose_safe_tuning(const core::SharedLibrary& library, detail::Engine& engine, Type type) {
  struct Tuned : std::set<Type> {};
  if (engine.cache<Tuned>().contains(type)) return;

  // Square tiles, whose two slices take 16 KiB of local memory at the most.
  const plan::Traits& traits = engine.traits();
  const auto bytes = static_cast<std::size_t>(core::size_of(type));
  const std::size_t side = traits.max_work_group_size >= 256 && traits.target.ptx ? 16 : 8;
  const std::size_t width = 16 / bytes;
  const std::size_t tile = side * std::max<std::size_t>(width, 2);
  const std::size_t depth = bytes > 8 ? 16 : 32;
  std::array names{"GEMMK", "KREG", "KWG", "KWI", "MDIMA", "MDIMC", "MWG", "NDIMB",
                   "NDIMC", "NWG",  "SA",  "SB",  "STRM",  "STRN",  "VWM", "VWN"};
  const std::array<std::size_t, names.size()> values{
      0, 1, depth, 2, side, side, tile, side, side, tile, 1, 1, 0, 0, width, width};
  const auto bits = static_cast<int>(8 * core::size_of(core::real_part(type)));
  const int precision = core::is_complex(type) ? 101 * bits : bits; // such as 32 or 3232
  runtime::check(library.function<int(cl_device_id, const char*, int, std::size_t, const char**,
                                      const std::size_t*)>("CLBlastOverrideParameters")(
                     runtime::handle(engine.device())(), "Xgemm", precision, names.size(),
                     names.data(), values.data()),
                 "setting CLBlast's parameters");
  engine.cache<Tuned>().insert(type);
}

/// `Factor` is the OpenCL type that CLBlast takes for alpha and beta.
template <class Factor>
void on_device(const core::SharedLibrary& library, char letter, runtime::Stream& stream,
               const Product& p) {
  using Size = std::size_t;
  const cl::CommandQueue& queue = stream.lend_queue();
  cl_command_queue handle = queue();
  Factor one{};
  if constexpr (std::is_floating_point_v<Factor>)
    one = 1;
  else
    one.s[0] = 1;
  auto* const workspace_for =
      library.function<int(int, int, int, Size, Size, Size, Size, Size, Size, Size, Size, Size,
                           cl_command_queue*, Size*)>(
          fmt::format("CLBlast{}GemmTempBufferSize", letter));
  auto* const gemm =
      library
          .function<int(int, int, int, Size, Size, Size, Factor, cl_mem, Size, Size, cl_mem, Size,
                        Size, Factor, cl_mem, Size, Size, cl_command_queue*, cl_event*, cl_mem)>(
              fmt::format("CLBlast{}gemmWithTempBuffer", letter));

  runtime::enter_compiler();
  // One product at a time, since CLBlast's batched routine is wrong for many tunings.
  for (Size matrix = 0; matrix < p.batch; ++matrix) {
    const Size a = p.a.offset(matrix);
    const Size b = p.b.offset(matrix);
    const Size c = p.c.offset(matrix);
    // Left to itself, CLBlast would ask the driver for a new workspace in every call.
    Size bytes = 0;
    runtime::check(workspace_for(row_major, p.a.form, p.b.form, p.m, p.n, p.k, a, p.a.leading, b,
                                 p.b.leading, c, p.c.leading, &handle, &bytes),
                   "CLBlast's matrix product");
    const runtime::BufferPtr workspace = stream.pool().allocate(Int(bytes).value);
    runtime::check(gemm(row_major, p.a.form, p.b.form, p.m, p.n, p.k, one, p.a.buffer, a,
                        p.a.leading, p.b.buffer, b, p.b.leading, Factor{}, p.c.buffer, c,
                        p.c.leading, &handle, nullptr, workspace->memory),
                   "CLBlast's matrix product");
  }
  queue.flush();
}

void on_device(const core::SharedLibrary& library, detail::Engine& engine, const Product& p) {
  runtime::Stream& stream = engine.stream();
  choose_safe_tuning(library, engine, p.type);
  // Some of CLBlast's kernels multiply what is there by beta, which would keep a NaN.
  stream.zero(p.c.buffer, p.c.bytes);
  switch (p.type) {
    case Type::Float32: return on_device<float>(library, 'S', stream, p);
    case Type::Float64: return on_device<double>(library, 'D', stream, p);
    case Type::Complex64: return on_device<cl_float2>(library, 'C', stream, p);
    default: return on_device<cl_double2>(library, 'Z', stream, p);
  }
}

/// Says once that a library is missing, since products then work, but slowly.
core::SharedLibrary load_blas(const char* title, const char* package, const char* variable,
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

const core::SharedLibrary* library_for(bool host) {
  if (!host) {
    static const auto* const clblast =
        new auto(load_blas("CLBlast", "libclblast1", "CLARET_CLBLAST", "libclblast.so.1"));
    return *clblast ? clblast : nullptr;
  }
#ifdef CLARET_WITH_CBLAS
  static const auto* const openblas =
      new auto(load_blas("OpenBLAS", "libopenblas0", "CLARET_OPENBLAS", "libopenblas.so.0"));
  return *openblas ? openblas : nullptr;
#else
  [[maybe_unused]] static const int warned =
      std::fputs("claret: matrix products are slow without OpenBLAS; install libopenblas-dev, and "
                 "build Claret again\n",
                 stderr);
  return nullptr;
#endif
}

void multiply(detail::Engine& engine, const char* name, const Product& product) {
  const bool host = engine.traits().host_blas;
  const runtime::Blocking blocking;
  runtime::Stream& stream = engine.stream();
  const cl::Event before = stream.begin_foreign();
  if (host) {
    on_host(*library_for(host), stream, product);
  } else {
    on_device(*library_for(host), engine, product);
  }
  const std::int64_t items =
      product.a.layout.size() + product.b.layout.size() + product.c.layout.size();
  stream.end_foreign(before, {.name = host ? "OpenBLAS" : "CLBlast",
                              .ops = name,
                              .bytes = items * core::size_of(product.type)});
}

class MatrixProduct : public plan::Primitive {
public:
  Dims settings() const override { return {}; }
  Use use_of(std::size_t /*operand*/) const override { return Use::Stored; }

  void plan(Invocation& invocation) const override {
    const plan::Input& a = invocation.inputs[0];
    const plan::Input& b = invocation.inputs[1];
    const std::vector buffers{a.memory.value(), b.memory.value(), invocation.output.value()};
    const Shape& shape = invocation.node.shape;
    const auto size = [](std::int64_t extent) { return static_cast<std::size_t>(extent); };
    const Product unbound{invocation.node.type,   {a.layout, buffers[0]},
                          {b.layout, buffers[1]}, {core::Layout::dense(shape), buffers[2]},
                          size(shape[0]),         size(shape[1]),
                          size(shape[2]),         size(a.layout.shape[2])};
    const auto run = [unbound](detail::Engine& engine, const char* name,
                               std::span<const cl_mem> bound,
                               std::span<const std::byte> /*numbers*/) {
      Product product = unbound;
      product.a.buffer = bound[0];
      product.b.buffer = bound[1];
      product.c.buffer = bound[2];
      multiply(engine, name, product);
    };
    invocation.step.commands.emplace_back(
        plan::LibraryCall{invocation.traits.host_blas ? "OpenBLAS" : "CLBlast", buffers, run});
  }
};

} // namespace

std::optional<Value> multiply_matrices(const Site& site, Value a, Value b) {
  const Shape shape{a.shape()[0], a.shape()[1], b.shape()[2]};
  const std::int64_t depth = a.shape()[2];
  const Type type = a.type;
  const bool host = site.engine.traits().host_blas;
  if (!host && shape[0] > 1 &&
      shape[1] * shape[2] < plan::tuning::primitives::least_looped_products / depth)
    return std::nullopt;
  const core::SharedLibrary* const library = library_for(host);
  // OpenBLAS counts the extents in an int, and CLBlast the items.
  const std::int64_t largest = host ? std::max({shape[1], shape[2], depth})
                                    : std::max({a.node->size, b.node->size, a.layout.size(),
                                                b.layout.size(), core::product(shape)});
  if (library == nullptr || largest > INT32_MAX) return std::nullopt;
  return make_value(site, std::make_shared<MatrixProduct>(), type, shape,
                    blas_operand(site, std::move(a)), blas_operand(site, std::move(b)));
}

} // namespace claret::primitives
