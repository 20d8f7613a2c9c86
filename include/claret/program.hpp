// Building and launching your own OpenCL C kernels.
#pragma once

#include <claret/image.hpp>

#include <filesystem>
#include <memory>
#include <string>
#include <variant>
#include <vector>

/// @cond
// NOLINTBEGIN(bugprone-reserved-identifier): OpenCL's own names, which spare its headers.
struct _cl_mem;
struct _cl_sampler;
// NOLINTEND(bugprone-reserved-identifier)

namespace cl {
struct LocalSpaceArg;
} // namespace cl
/// @endcond

namespace claret {

/// The work-items of a launch, in 1 to 3 dimensions.
struct NDRange {
  /// The number of work-items along each dimension.
  Dims global{};
  /// The work-group size, which must divide `global`. The driver chooses if it is left out.
  Dims local{};
  /// Added to each global id.
  Dims offset{};
};

/// The argument for a `local` pointer.
struct LocalMemory {
  std::size_t bytes = 0;
};

/// Returns the argument that gives a kernel local memory for `count` items of T.
template <class T>
constexpr LocalMemory local_memory(std::size_t count) {
  return {count > SIZE_MAX / sizeof(T) ? SIZE_MAX : count * sizeof(T)};
}

/// A value that means the same as bytes on a device.
template <class T>
concept PlainValue =
    std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_array_v<T>;

/// One of Khronos' classes for a buffer, an image or a sampler.
template <class T>
concept KhronosObject =
    std::same_as<typename T::cl_type, _cl_mem*> || std::same_as<typename T::cl_type, _cl_sampler*>;

/// An argument of a kernel: an array or view, a number, a vector value, local memory, an image, a
/// sampler, a plain struct laid out as the kernel's is, or one of OpenCL's own objects.
class CLARET_API KernelArgument {
public:
  /// The bytes of a struct.
  using Bytes = std::vector<std::byte>;

  /// Converts implicitly from an array, a number, a typed item, local memory, an image or a
  /// sampler.
  KernelArgument(Array array);
  KernelArgument(Scalar number);
  KernelArgument(Item item);
  KernelArgument(LocalMemory local);
  KernelArgument(Image image);
  KernelArgument(Sampler sampler);
  /// Takes the bytes of a struct.
  explicit KernelArgument(Bytes bytes);

  /// Converts implicitly from a C++ number, a vector value, a plain struct or a `cl::Local`.
  template <PlainValue T>
  KernelArgument(const T& value) : KernelArgument(described(value)) {}

  /// Converts implicitly from a cl_mem, which it retains, from a cl_sampler, or from one of
  /// Khronos' classes for those.
  KernelArgument(_cl_mem* memory);
  KernelArgument(_cl_sampler* sampler);
  template <KhronosObject T>
  KernelArgument(const T& object) : KernelArgument(object()) {}

  // These are out of line, since those of a variant are slow to compile.
  KernelArgument(const KernelArgument&);
  KernelArgument(KernelArgument&&) noexcept;
  KernelArgument& operator=(const KernelArgument&);
  KernelArgument& operator=(KernelArgument&&) noexcept;
  ~KernelArgument();

private:
  friend detail::Access;

  template <class T>
  static auto described(const T& value) {
    if constexpr (std::is_null_pointer_v<T>) {
      return static_cast<_cl_mem*>(value);
    } else if constexpr (std::same_as<T, cl::LocalSpaceArg>) {
      return LocalMemory{value.size_};
    } else if constexpr (HostVector<T> || ComplexNumber<T> || (HostItem<T> && sizeof(T) <= 8)) {
      return Item(value);
    } else if constexpr (HostItem<T>) {
      return Scalar(value);
    } else {
      const auto bytes = std::as_bytes(std::span(&value, 1));
      return Bytes(bytes.begin(), bytes.end());
    }
  }

  std::variant<Array, Scalar, Item, LocalMemory, Bytes, Image, Sampler, std::shared_ptr<_cl_mem>>
      value_;
};

/// One parameter in a kernel's signature.
struct CLARET_API Parameter {
  /// What a parameter is: a value, a pointer into one of the address spaces, an image or a sampler.
  /// It is Unknown for an adopted kernel whose source cannot be had.
  enum class Space : std::uint8_t { Value, Global, Constant, Local, Image, Sampler, Unknown };

  std::string name;
  /// As the kernel spells it; for a pointer, the type pointed to.
  std::string type;
  Space space = Space::Value;
  /// Whether the kernel only reads it, as it does a `read_only` image.
  bool is_const = false;
  /// The dtype that `type` stands for, through any typedef. A struct has none.
  std::optional<DType> dtype{};
  /// The size of `type`, or 0 if it has none.
  std::size_t size = 0;

  /// Returns the parameter as OpenCL C, such as `global const float* items`.
  std::string declaration() const;
};

/// A kernel of a Program. Its arguments are checked against its signature at each launch.
///
/// The kernel sees each array as its items in row-major order, whatever view it is. It reads those
/// behind const and constant pointers, and may write the others.
class CLARET_API Kernel {
public:
  /// Returns the kernel's name in its source.
  const std::string& name() const;
  /// Returns the parameters of the kernel's signature, in order.
  const std::vector<Parameter>& parameters() const;
  /// Returns the most work-items that a work-group of this kernel can have.
  std::size_t max_work_group_size() const;

  /// Launches over `range`. An EnqueueOptions may follow the kernel's own arguments.
  template <class... Arguments>
  Event operator()(const NDRange& range, const Arguments&... arguments) const {
    std::vector<KernelArgument> list;
    EnqueueOptions options;
    (collect(list, options, arguments), ...);
    return launch(range, list, options);
  }

  /// Launches a single work-item.
  template <class... Arguments>
  Event task(const Arguments&... arguments) const {
    return (*this)(NDRange{.global = 1, .local = 1}, arguments...);
  }

  /// Launches with a list of arguments made at run time.
  Event launch(const NDRange& range, const std::vector<KernelArgument>& arguments,
               const EnqueueOptions& options = {}) const;

private:
  friend detail::Access;
  explicit Kernel(std::shared_ptr<detail::KernelState> state) : state_(std::move(state)) {}

  template <class T>
  static void collect(std::vector<KernelArgument>& list, EnqueueOptions& options, const T& next) {
    if constexpr (std::same_as<T, EnqueueOptions>) {
      options = next;
    } else if constexpr (std::convertible_to<T, KernelArgument>) {
      list.push_back(next);
    } else {
      static_assert(sizeof(T) == 0,
                    "a kernel takes arrays, numbers, vector values, plain structs, LocalMemory, "
                    "images, samplers and buffers; upload host data with to_device()");
    }
  }

  std::shared_ptr<detail::KernelState> state_;
};

/// OpenCL C source, built for one queue. Builds are cached in memory and on disk.
class CLARET_API Program {
public:
  /// Builds the source, and throws BuildError with the compiler's log if that fails. `options` go
  /// to the compiler, such as "-D TILE=16".
  explicit Program(const std::string& source, const std::string& options = {},
                   const Queue& queue = default_queue());
  Program(const std::string& source, const Queue& queue) : Program(source, {}, queue) {}

  /// Builds a file, which may be in UTF-8, UTF-16 or Shift-JIS. Its own folder is searched for
  /// `#include`.
  static Program from_file(const std::filesystem::path& path, const std::string& options = {},
                           const Queue& queue = default_queue());
  static Program from_file(const std::filesystem::path& path, const Queue& queue) {
    return from_file(path, {}, queue);
  }

  /// Returns the kernel with this name.
  Kernel kernel(const std::string& name) const;
  /// Returns the names of all the program's kernels.
  std::vector<std::string> kernel_names() const;
  /// Returns what the compiler said, such as warnings.
  const std::string& build_log() const;
  /// Returns the queue that the program was built for.
  Queue queue() const;

private:
  friend detail::Access;
  explicit Program(std::shared_ptr<const detail::ProgramState> state) : state_(std::move(state)) {}

  std::shared_ptr<const detail::ProgramState> state_;
};

} // namespace claret
