#include "interop/arguments.hpp"

#include "core/error.hpp"
#include "core/variables.hpp"
#include "interop/image.hpp"

#include <algorithm>

namespace claret::interop {
namespace {

using detail::KernelState;
using Space = Parameter::Space;

/// Whether items of `dtype` may be read as `declared`. The lanes are free, since kernels often
/// read scalars as vectors, complex numbers as pairs, and the other way round.
bool holds(DType dtype, DType declared) {
  const Type lane = core::real_part(dtype.scalar_type());
  return lane == core::real_part(declared.scalar_type()) ||
         (lane == Type::Bool && core::size_of(declared.scalar_type()) == 1);
}

/// Checks one argument; std::visit picks the function by what was given.
struct Checker {
  const KernelState& kernel;
  std::size_t index;
  const Parameter& parameter = kernel.parameters[index];

  [[noreturn]] void refuse(const std::string& got) const {
    core::fail<TypeError>("{}: got {}", describe_parameter(kernel, index), got);
  }

  bool is_unknown() const { return parameter.space == Space::Unknown; }
  bool takes(Space space) const { return parameter.space == space || is_unknown(); }
  bool takes_buffer() const { return takes(Space::Global) || takes(Space::Constant); }

  Argument operator()(const Array& array) const {
    const DType dtype = array.dtype();
    if (parameter.space == Space::Image) refuse("an array; make an Image of it");
    if (!takes_buffer() || (parameter.dtype && !holds(dtype, *parameter.dtype))) {
      refuse(fmt::format("{} {} array{}", dtype.name().starts_with('i') ? "an" : "a", dtype,
                         dtype.is_struct() ? "; pass a field() or a view() of it" : ""));
    }
    if (dtype.is_struct() && !parameter.dtype && parameter.size != 0 &&
        std::cmp_not_equal(dtype.itemsize(), parameter.size)) {
      refuse(fmt::format("structs of {} bytes, but the kernel's have {}; a float3 takes 16 bytes, "
                         "and a vector is aligned to its size",
                         dtype.itemsize(), parameter.size));
    }
    const bool triples = dtype.lanes() == 1 && array.ndim() > 0 && array.shape(-1) == 3;
    if (parameter.dtype && parameter.dtype->lanes() == 3 && triples) {
      refuse(fmt::format("shape {}, but each {} takes the room of 4; use an array of that dtype",
                         array.shape(), parameter.type));
    }
    if (array.size() > 0 && std::cmp_less(array.nbytes(), parameter.size)) {
      refuse(
          fmt::format("{} {}, which is smaller than one {}", dtype, array.shape(), parameter.type));
    }
    const ops::EnginePtr& engine = ops::stand_in_for(kernel.engine);
    const bool written = is_unknown() ? array.is_writable() : !parameter.is_const;
    if (ops::state(array).engine != engine)
      ops::check_queue(describe_parameter(kernel, index), array, engine);
    if (written && !array.is_writable())
      ops::check_writable(describe_parameter(kernel, index), array);
    return {.array = &array, .written = written};
  }

  /// A number is converted to the parameter's type, if that loses no more than precision.
  Argument operator()(const Scalar& number) const {
    if (is_unknown()) refuse("a number with no dtype; give it the parameter's own");
    const DType declared = parameter.dtype.value_or(bool_);
    Type type = declared.scalar_type();
    const bool as_pair =
        number.kind() == Kind::Complex && declared.lanes() == 2 && declared.kind() == Kind::Real;
    if (as_pair) type = core::promote(type, Type::Complex64);
    const bool fits_kind = core::promote(type, number.kind()) == type;
    if (parameter.space != Space::Value || !parameter.dtype || !fits_kind ||
        (declared.lanes() > 1 && !as_pair)) {
      refuse(fmt::format("the number {}", number));
    }
    if (core::is_integer(type) && !core::fits(number, type)) {
      core::fail<OverflowError>("{}: {} is out of range", describe_parameter(kernel, index),
                                number);
    }
    // A tape fills in a float16 as generated kernels take it, which is as a float32.
    const Scalar given = type == Type::Float16 ? core::fixed(number) : number;
    const core::ItemBytes bytes = core::encode(kernel.name, core::untagged(given), type);
    Argument argument = by_value({bytes.begin(), bytes.begin() + core::size_of(type)});
    argument.variable = core::variable_of(given);
    argument.type = type;
    return argument;
  }

  Argument operator()(const Item& item) const {
    const DType dtype = item.dtype();
    if (is_unknown() || dtype.is_struct()) return (*this)(item.bytes());
    if (dtype.lanes() == 1) return (*this)(core::decode(item.bytes().data(), dtype.scalar_type()));
    const bool fits = parameter.dtype ? holds(dtype, *parameter.dtype) : parameter.size == 0;
    if (parameter.space != Space::Value || !fits ||
        (parameter.size != 0 && parameter.size != item.bytes().size())) {
      refuse(fmt::format("a {} value", dtype));
    }
    return by_value(item.bytes());
  }

  Argument operator()(const LocalMemory& local) const {
    if (!takes(Space::Local)) refuse("local memory");
    if (local.bytes == 0)
      core::fail<ValueError>("{}: got 0 bytes of local memory", describe_parameter(kernel, index));
    return {.size = local.bytes};
  }

  Argument operator()(const KernelArgument::Bytes& bytes) const {
    const std::string got = fmt::format("a struct of {} bytes", bytes.size());
    // An enum is an integer to the compiler, and a plain value to C++.
    const bool is_builtin = core::from_opencl_name(parameter.type).has_value();
    if (!takes(Space::Value) || is_builtin || bytes.empty()) refuse(got);
    if (parameter.size != 0 && parameter.size != bytes.size()) {
      refuse(fmt::format("{}, but the kernel's has {}", got, parameter.size));
    }
    return by_value(bytes);
  }

  Argument operator()(const Image& image) const {
    const detail::ImageState& state = *ops::Access::state(image);
    if (state.engine != kernel.engine) {
      core::fail<ValueError>("{}: the image is on another queue; make it from an array on this one",
                             describe_parameter(kernel, index));
    }
    return memory_object(state.image);
  }

  Argument operator()(const std::shared_ptr<_cl_mem>& memory) const {
    if (!memory) {
      if (!takes_buffer()) refuse("a null cl_mem");
      return by_handle(memory.get());
    }
    const cl::Memory object(memory.get(), true);
    if (runtime::query<CL_MEM_CONTEXT>(object)() != kernel.engine->stream().context()()) {
      core::fail<ValueError>("{}: the {} is of another context than the kernel's queue; adopt() a "
                             "queue in its own",
                             describe_parameter(kernel, index), type_name(object));
    }
    return memory_object(object);
  }

  Argument memory_object(const cl::Memory& object) const {
    const std::string_view type = type_name(object);
    if (type == "buffer") {
      if (!takes_buffer()) refuse("a buffer");
      return by_handle(object());
    }
    // A typedef hides the dimensions.
    const bool is_named = parameter.type.starts_with("image") && parameter.type.ends_with("_t");
    if (!takes(Space::Image) || (is_named && parameter.type != type))
      refuse(fmt::format("an {}", type));
    const cl_mem_flags forbidding = parameter.is_const ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY;
    if (!is_unknown() && (runtime::query<CL_MEM_FLAGS>(object) & forbidding) != 0)
      refuse(
          fmt::format("an image made with CL_MEM_{}_ONLY", parameter.is_const ? "WRITE" : "READ"));
    return by_handle(object());
  }

  Argument operator()(const Sampler& sampler) const {
    if (!takes(Space::Sampler)) refuse("a sampler");
    if (sampler.address >= Sampler::Address::Repeat && !sampler.normalized_coordinates) {
      core::fail<ValueError>("{}: a sampler that repeats the image needs normalized coordinates",
                             describe_parameter(kernel, index));
    }
    return by_handle(sampler_for(*kernel.engine, sampler));
  }

  static Argument by_handle(const void* handle) {
    const auto bytes = std::as_bytes(std::span(&handle, 1));
    return {.size = bytes.size(), .bytes = {bytes.begin(), bytes.end()}, .is_handle = true};
  }

  static Argument by_value(const std::vector<std::byte>& bytes) {
    return {.size = bytes.size(), .bytes = bytes};
  }
};

/// Refuses what OpenCL leaves undefined: an image that is both read and written, and a linear
/// filter when there are only integers to read.
void check_images(const KernelState& kernel, const std::vector<KernelArgument>& given,
                  const std::vector<Argument>& arguments) {
  std::optional<std::size_t> linear;
  bool reads_integers = false;
  bool may_read_floats = false;
  for (std::size_t k = 0; k < given.size(); ++k) {
    const auto* const sampler = std::get_if<Sampler>(&ops::Access::value(given[k]));
    if (sampler != nullptr && sampler->filter == Sampler::Filter::Linear) linear = k;
    if (kernel.parameters[k].space != Space::Image || !kernel.parameters[k].is_const) continue;
    const auto* const image = std::get_if<Image>(&ops::Access::value(given[k]));
    const bool has_integers =
        image != nullptr && image->dtype().kind() != Kind::Real && !image->is_normalized();
    (has_integers ? reads_integers : may_read_floats) = true;
    for (std::size_t other = 0; other < given.size(); ++other) {
      const Parameter& parameter = kernel.parameters[other];
      if (parameter.space != Space::Image || parameter.is_const ||
          arguments[other].bytes != arguments[k].bytes)
        continue;
      core::fail<ValueError>("{}: the kernel also reads this image, as {}; write to another",
                             describe_parameter(kernel, other), kernel.parameters[k].name);
    }
  }
  if (linear && reads_integers && !may_read_floats) {
    core::fail<ValueError>(
        "{}: integers cannot be filtered linearly; make the image normalized, or "
        "of floats",
        describe_parameter(kernel, *linear));
  }
}

cl::NDRange to_opencl(const Dims& dims) {
  const auto at = [&](int axis) { return static_cast<std::size_t>(dims[axis]); };
  switch (dims.size()) {
    case 0: return cl::NullRange;
    case 1: return {at(0)};
    case 2: return {at(0), at(1)};
    default: return {at(0), at(1), at(2)};
  }
}

} // namespace

std::string describe_parameter(const KernelState& kernel, std::size_t index) {
  return fmt::format("kernel '{}', argument {} ({})", kernel.name, index + 1,
                     kernel.parameters[index].declaration());
}

std::vector<Argument> check_arguments(const KernelState& kernel,
                                      const std::vector<KernelArgument>& given) {
  if (given.size() != kernel.parameters.size()) {
    std::string signature;
    for (const Parameter& parameter : kernel.parameters) {
      signature += (signature.empty() ? "" : ", ") + parameter.declaration();
    }
    core::fail<TypeError>("kernel '{}': takes {} arguments ({}), but got {}", kernel.name,
                          kernel.parameters.size(), signature, given.size());
  }
  const std::size_t local_limit = kernel.engine->device().info().local_memory_bytes;
  if (kernel.own_local_bytes > local_limit) {
    core::fail<ValueError>("kernel '{}': declares {} bytes of local memory, but the device has {}",
                           kernel.name, kernel.own_local_bytes, local_limit);
  }
  std::size_t local_left = local_limit - kernel.own_local_bytes;
  std::vector<Argument> arguments;
  for (std::size_t index = 0; index < given.size(); ++index) {
    const Argument& argument = arguments.emplace_back(
        std::visit(Checker{kernel, index}, ops::Access::value(given[index])));
    if (!std::holds_alternative<LocalMemory>(ops::Access::value(given[index]))) continue;
    if (argument.size > local_left) {
      core::fail<ValueError>(
          "{}: got {} bytes of local memory, but only {} of the device's {} are left",
          describe_parameter(kernel, index), argument.size, local_left, local_limit);
    }
    local_left -= argument.size;
  }
  check_images(kernel, given, arguments);
  return arguments;
}

runtime::WorkSize check_range(const KernelState& kernel, const NDRange& range) {
  const auto refuse = [&](const std::string& problem) {
    core::fail<ValueError>("kernel '{}': {}", kernel.name, problem);
  };
  const std::size_t rank = range.global.size();
  if (rank < 1 || rank > 3)
    refuse(fmt::format("global size {} must have 1 to 3 dimensions", range.global));
  const auto check_part = [&](const char* what, const Dims& dims, std::int64_t least) {
    if (!dims.empty() && dims.size() != rank) {
      refuse(
          fmt::format("{} {} and global size {} differ in dimensions", what, dims, range.global));
    }
    if (!dims.empty() && std::ranges::min(dims) < least)
      refuse(fmt::format("{} {} must be at least {}", what, dims, least));
    core::check_shape(what, dims);
  };
  check_part("global size", range.global, 0);
  check_part("local size", range.local, 1);
  check_part("offset", range.offset, 0);

  Dims local = range.local;
  if (kernel.required_group[0] != 0) {
    const Dims required(kernel.required_group);
    if (local.empty()) local = core::part(required, 0, rank);
    if (core::joined(local, core::filled(3 - rank, 1)) != required) {
      refuse(fmt::format("local size {} is not the {} that the kernel requires", local, required));
    }
  }
  for (std::size_t axis = 0; axis < local.size(); ++axis) {
    if (range.global[axis] % local[axis] != 0) {
      refuse(fmt::format("local size {} does not divide global size {}", local, range.global));
    }
  }
  // The driver has the last word below this: NVIDIA's reports less for a kernel than it can run.
  const std::size_t limit = kernel.engine->device().info().max_work_group_size;
  if (std::cmp_greater(core::product(local), limit)) {
    refuse(fmt::format("local size {} is more than the device's limit of {} work-items", local,
                       limit));
  }
  return {to_opencl(range.global), to_opencl(local), to_opencl(range.offset)};
}

} // namespace claret::interop
