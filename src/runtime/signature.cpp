#include "runtime/signature.hpp"

#include "core/error.hpp"
#include "core/types.hpp"

#include <iomanip>
#include <sstream>

namespace claret::runtime {
namespace {

/// Drivers spell an unsigned type either way.
std::optional<DType> builtin_dtype(const std::string& type) {
  constexpr std::string_view prefix = "unsigned ";
  return core::from_opencl_name(type.starts_with(prefix) ? 'u' + type.substr(prefix.size()) : type);
}

bool is_opaque(const Parameter& parameter) {
  return parameter.type == "void" || parameter.space == Parameter::Space::Image ||
         parameter.space == Parameter::Space::Sampler;
}

Parameter read_parameter(const cl::Kernel& kernel, cl_uint index) {
  const auto get = [&](cl_kernel_arg_info what, auto value) {
    check(kernel.getArgInfo(index, what, &value), "reading a kernel's signature");
    return value;
  };
  Parameter parameter;
  parameter.name = get(CL_KERNEL_ARG_NAME, std::string());
  parameter.type = get(CL_KERNEL_ARG_TYPE_NAME, std::string());
  const bool is_pointer = parameter.type.ends_with('*');
  parameter.type.erase(parameter.type.find_last_not_of("* ") + 1);
  if (is_pointer) {
    switch (get(CL_KERNEL_ARG_ADDRESS_QUALIFIER, cl_kernel_arg_address_qualifier{})) {
      case CL_KERNEL_ARG_ADDRESS_LOCAL: parameter.space = Parameter::Space::Local; break;
      case CL_KERNEL_ARG_ADDRESS_CONSTANT: parameter.space = Parameter::Space::Constant; break;
      default: parameter.space = Parameter::Space::Global;
    }
  }
  const auto qualifiers = get(CL_KERNEL_ARG_TYPE_QUALIFIER, cl_kernel_arg_type_qualifier{});
  parameter.is_const =
      (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0 || parameter.space == Parameter::Space::Constant;
  if (parameter.type == "sampler_t") parameter.space = Parameter::Space::Sampler;
  const auto access = get(CL_KERNEL_ARG_ACCESS_QUALIFIER, cl_kernel_arg_access_qualifier{});
  if (!is_pointer && access != CL_KERNEL_ARG_ACCESS_NONE) {
    parameter.space = Parameter::Space::Image;
    parameter.is_const = access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
  }
  parameter.dtype = builtin_dtype(parameter.type);
  if (parameter.dtype) parameter.size = static_cast<std::size_t>(parameter.dtype->itemsize());
  return parameter;
}

/// The built-in types that a typedef may stand for.
std::vector<std::string> candidate_types(bool doubles) {
  std::vector<std::string> names;
  for (const std::string scalar :
       {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"}) {
    if (scalar == "double" && !doubles) continue;
    for (const char* width : {"", "2", "3", "4", "8", "16"}) names.push_back(scalar + width);
  }
  return names;
}

/// A kernel that writes, for each type, its size and 1 + its place among the candidates, or 0.
std::string probe_source(const std::vector<Parameter*>& unknown,
                         const std::vector<std::string>& candidates) {
  std::string source = "\n\n#ifdef __clang__\n#define CLARET_PLACE(type) 0";
  for (std::size_t place = 0; place < candidates.size(); ++place) {
    source +=
        fmt::format(" + {} * __builtin_types_compatible_p(type, {})", place + 1, candidates[place]);
  }
  source += "\n#else\n#define CLARET_PLACE(type) 0\n#endif\n"
            "__kernel void claret_probe(__global uint* claret_facts) {\n";
  for (const Parameter* parameter : unknown) {
    source += fmt::format("*claret_facts++ = sizeof({0}); *claret_facts++ = CLARET_PLACE({0});\n",
                          parameter->type);
  }
  return source + "}\n";
}

/// Fills in size and dtype. For a type that has no size, the driver's own checks have to do.
void probe(const std::vector<Parameter*>& unknown, const cl::CommandQueue& queue,
           const Rebuild& rebuild) {
  const cl::Device device = query<CL_QUEUE_DEVICE>(queue);
  const auto candidates = candidate_types(device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0);
  const cl::Program program = rebuild(probe_source(unknown, candidates));
  if (program() == nullptr) {
    std::vector<Parameter*> alike;
    std::vector<Parameter*> others;
    for (Parameter* parameter : unknown) {
      (parameter->type == unknown.front()->type ? alike : others).push_back(parameter);
    }
    if (others.empty()) return;
    probe(alike, queue, rebuild);
    return probe(others, queue, rebuild);
  }

  constexpr std::string_view doing = "probing a kernel's parameter types";
  std::vector<cl_uint> facts(2 * unknown.size());
  const std::size_t bytes = facts.size() * sizeof(cl_uint);
  // A queue of its own, so that building a program never waits for the user's commands.
  const cl::Context context = query<CL_QUEUE_CONTEXT>(queue);
  const auto side = create<cl::CommandQueue>(doing, context, device, cl_command_queue_properties{});
  const auto buffer =
      create<cl::Buffer>(doing, context, cl_mem_flags{CL_MEM_WRITE_ONLY}, bytes, nullptr);
  auto kernel = create<cl::Kernel>(doing, program, "claret_probe");
  check(kernel.setArg(0, buffer), doing);
  check(side.enqueueNDRangeKernel(kernel, cl::NullRange, 1), doing);
  check(side.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, facts.data()), doing);
  for (std::size_t k = 0; k < unknown.size(); ++k) {
    unknown[k]->size = facts[2 * k];
    const cl_uint place = facts[2 * k + 1];
    if (place > 0 && place <= candidates.size()) {
      unknown[k]->dtype = core::from_opencl_name(candidates[place - 1]);
    }
    if (unknown[k]->type == "cfloat_t" && unknown[k]->size == 8) unknown[k]->dtype = complex64;
    if (unknown[k]->type == "cdouble_t" && unknown[k]->size == 16) unknown[k]->dtype = complex128;
  }
}

} // namespace

Signatures read_signatures(cl::Program program, const cl::CommandQueue& queue,
                           const Rebuild& rebuild) {
  std::vector<cl::Kernel> kernels;
  if (query<CL_PROGRAM_NUM_KERNELS>(program) > 0) {
    check(program.createKernels(&kernels), "listing a program's kernels");
  }
  Signatures signatures;
  std::vector<Parameter*> unknown;
  for (const cl::Kernel& kernel : kernels) {
    std::vector<Parameter>& parameters = signatures[query<CL_KERNEL_FUNCTION_NAME>(kernel)];
    parameters.resize(query<CL_KERNEL_NUM_ARGS>(kernel));
    for (cl_uint index = 0; index < parameters.size(); ++index) {
      Parameter& parameter = parameters[index] = read_parameter(kernel, index);
      if (!parameter.dtype && !is_opaque(parameter)) unknown.push_back(&parameter);
    }
  }
  if (!unknown.empty()) probe(unknown, queue, rebuild);
  return signatures;
}

std::string serialize(const Signatures& signatures) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  for (const auto& [name, parameters] : signatures) {
    out << std::quoted(name) << ' ' << parameters.size() << '\n';
    for (const Parameter& p : parameters) {
      out << std::quoted(p.name) << ' ' << std::quoted(p.type) << ' ' << static_cast<int>(p.space)
          << ' ' << p.is_const << ' ' << std::quoted(p.dtype ? p.dtype->name() : "") << ' '
          << p.size << '\n';
    }
  }
  return out.str();
}

Signatures deserialize(const std::string& text) {
  std::istringstream in(text);
  in.imbue(std::locale::classic());
  Signatures signatures;
  std::string name;
  std::size_t count = 0;
  while (in >> std::quoted(name) >> count) {
    signatures[name].resize(count);
    for (Parameter& p : signatures[name]) {
      int space = 0;
      std::string dtype;
      in >> std::quoted(p.name) >> std::quoted(p.type) >> space >> p.is_const >>
          std::quoted(dtype) >> p.size;
      p.space = static_cast<Parameter::Space>(space);
      if (!dtype.empty()) p.dtype = DType::from_name(dtype);
    }
  }
  return signatures;
}

} // namespace claret::runtime
