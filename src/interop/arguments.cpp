#include "interop/arguments.hpp"

#include "core/error.hpp"
#include "core/variables.hpp"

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

  Argument operator()(const Array& array) const {
    const DType dtype = array.dtype();
    const bool is_buffer = parameter.space == Space::Global || parameter.space == Space::Constant;
    if (!is_buffer || (parameter.dtype && !holds(dtype, *parameter.dtype))) {
      refuse(fmt::format("{} {} array", dtype.name().starts_with('i') ? "an" : "a", dtype));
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
    if (ops::state(array).engine != engine || (!parameter.is_const && !array.is_writable())) {
      ops::check_queue(describe_parameter(kernel, index), array, engine);
      ops::check_writable(describe_parameter(kernel, index), array);
    }
    return {.array = &array, .written = !parameter.is_const};
  }

  /// A number is converted to the parameter's type, if that loses no more than precision.
  Argument operator()(const Scalar& number) const {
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
    if (dtype.lanes() == 1) return (*this)(core::decode(item.bytes().data(), dtype.scalar_type()));
    const bool fits = parameter.dtype ? holds(dtype, *parameter.dtype) : parameter.size == 0;
    if (parameter.space != Space::Value || !fits ||
        (parameter.size != 0 && parameter.size != item.bytes().size())) {
      refuse(fmt::format("a {} value", dtype));
    }
    return by_value(item.bytes());
  }

  Argument operator()(const LocalMemory& local) const {
    if (parameter.space != Space::Local) refuse("local memory");
    if (local.bytes == 0)
      core::fail<ValueError>("{}: got 0 bytes of local memory", describe_parameter(kernel, index));
    return {.size = local.bytes};
  }

  Argument operator()(const KernelArgument::Bytes& bytes) const {
    const std::string got = fmt::format("a struct of {} bytes", bytes.size());
    // An enum is an integer to the compiler, and a plain value to C++.
    const bool is_builtin = core::from_opencl_name(parameter.type).has_value();
    if (parameter.space != Space::Value || is_builtin || bytes.empty()) refuse(got);
    if (parameter.size != 0 && parameter.size != bytes.size()) {
      refuse(fmt::format("{}, but the kernel's has {}", got, parameter.size));
    }
    return by_value(bytes);
  }

  static Argument by_value(const std::vector<std::byte>& bytes) {
    return {.size = bytes.size(), .bytes = bytes};
  }
};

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
    if (kernel.parameters[index].space != Space::Local) continue;
    if (argument.size > local_left) {
      core::fail<ValueError>(
          "{}: got {} bytes of local memory, but only {} of the device's {} are left",
          describe_parameter(kernel, index), argument.size, local_left, local_limit);
    }
    local_left -= argument.size;
  }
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
