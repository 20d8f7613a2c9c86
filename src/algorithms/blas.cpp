// Matrix products by CLBlast, or on a CPU by OpenBLAS on mapped buffers, which is many times
// faster.

#include "algorithms/fixed.hpp"
#include "core/error.hpp"
#include "core/shared_library.hpp"
#include "eval/faults.hpp"
#include "eval/planner.hpp"
#include "eval/tuning.hpp"
#include "runtime/device.hpp"
#include "runtime/stream.hpp"
#include "runtime/wait.hpp"

#include <complex>
#include <cstdio>
#include <set>

#ifdef CLARET_WITH_CBLAS
#include <cblas.h>
#endif

namespace claret::algorithms {
namespace {

// The values of CLBlast's enums.
constexpr int row_major = 101;
constexpr int plain = 111;
constexpr int transposed = 112;

/// A stack of matrices as BLAS takes them.
struct Matrices {
  Value value;
  int form;
  std::size_t leading;

  /// Where one of the matrices starts.
  std::size_t offset(std::size_t matrix) const {
    return static_cast<std::size_t>(value.layout.offset) +
           matrix * static_cast<std::size_t>(value.layout.strides[0]);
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
  const Mapping a(queue, p.a.value, CL_MAP_READ);
  const Mapping b(queue, p.b.value, CL_MAP_READ);
  const Mapping c(queue, p.c.value, CL_MAP_WRITE_INVALIDATE_REGION);
  stream.finish();
  for (std::size_t matrix = 0; matrix < p.batch; ++matrix) {
    gemm(CblasRowMajor, form(p.a), form(p.b), narrow(p.m), narrow(p.n), narrow(p.k), factor(1),
         a.item<T>(p.a, matrix), narrow(p.a.leading), b.item<T>(p.b, matrix), narrow(p.b.leading),
         factor(0), c.item<T>(p.c, matrix), narrow(p.c.leading));
  }
}

void on_host(const core::SharedLibrary& library, runtime::Stream& stream, const Product& p) {
  switch (p.c.value.type) {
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
  const evaluation::Traits& traits = engine.traits();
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
    runtime::check(gemm(row_major, p.a.form, p.b.form, p.m, p.n, p.k, one, memory_of(p.a.value), a,
                        p.a.leading, memory_of(p.b.value), b, p.b.leading, Factor{},
                        memory_of(p.c.value), c, p.c.leading, &handle, nullptr, workspace->memory),
                   "CLBlast's matrix product");
  }
  queue.flush();
}

void on_device(const core::SharedLibrary& library, detail::Engine& engine, const Product& p) {
  runtime::Stream& stream = engine.stream();
  choose_safe_tuning(library, engine, p.c.value.type);
  // Some of CLBlast's kernels multiply what is there by beta, which would keep a NaN.
  stream.zero(*p.c.value.node->buffer, p.c.value.node->bytes());
  switch (p.c.value.type) {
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

} // namespace

std::optional<Value> multiply_matrices(const Site& site, Value a, Value b) {
  const Shape shape{a.shape()[0], a.shape()[1], b.shape()[2]};
  const std::int64_t depth = a.shape()[2];
  const Type type = a.type;
  const bool host = site.engine.traits().host_blas;
  const runtime::Blocking blocking;
  if (!host && shape[0] > 1 &&
      shape[1] * shape[2] < evaluation::tuning::algorithms::least_looped_products / depth)
    return std::nullopt;
  const core::SharedLibrary* const library = library_for(host);
  // OpenBLAS counts the extents in an int, and CLBlast the items.
  const std::int64_t largest = host ? std::max({shape[1], shape[2], depth})
                                    : std::max({a.node->size, b.node->size, a.layout.size(),
                                                b.layout.size(), core::product(shape)});
  if (library == nullptr || largest > INT32_MAX) return std::nullopt;

  const auto size = [](std::int64_t extent) { return static_cast<std::size_t>(extent); };
  const Product product{prepare(site, std::move(a)),
                        prepare(site, std::move(b)),
                        {fresh(site, shape, type), plain, size(shape[2])},
                        size(shape[0]),
                        size(shape[1]),
                        size(shape[2]),
                        size(depth)};
  runtime::Stream& stream = site.engine.stream();
  const cl::Event before = stream.begin_foreign();
  if (host) {
    on_host(*library, stream, product);
  } else {
    on_device(*library, site.engine, product);
  }
  const std::int64_t items = shape[0] * (shape[1] + shape[2]) * depth + core::product(shape);
  stream.end_foreign(before, {.name = host ? "OpenBLAS" : "CLBlast",
                              .ops = site.name,
                              .bytes = items * core::size_of(type)});
  return product.c.value;
}

} // namespace claret::algorithms
