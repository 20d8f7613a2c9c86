// The user's own OpenCL C.

#include "bindings.hpp"
#include "host.hpp"

#include <nanobind/stl/filesystem.h>

namespace bindings {
namespace {

using cr::Dims;
using cr::Kernel;
using cr::KernelArgument;
using cr::Program;
using Events = std::vector<cr::Event>;

KernelArgument to_bytes(const nb::bytes& bytes) {
  const auto* first = static_cast<const std::byte*>(bytes.data());
  return KernelArgument(KernelArgument::Bytes(first, first + bytes.size()));
}

KernelArgument to_argument(const Context& context, nb::handle object, bool wants_struct) {
  if (const Array* array = as_array(object)) return *array;
  if (nb::isinstance<cr::LocalMemory>(object)) return nb::cast<cr::LocalMemory>(object);
  if (nb::isinstance<cr::Image>(object)) return nb::cast<cr::Image>(object);
  if (nb::isinstance<cr::Sampler>(object)) return nb::cast<cr::Sampler>(object);
  if (nb::isinstance<nb::bytes>(object)) return to_bytes(nb::borrow<nb::bytes>(object));
  if (!nb::hasattr(object, "dtype") || as_variable(object) != nullptr)
    return context.to<cr::Scalar>(object);
  if (!context.to<Dims>(object.attr("shape")).empty()) {
    context.refuse(object, "a claret.Array; upload host data with asarray()");
  }
  if (wants_struct && !object.attr("dtype").attr("names").is_none()) {
    return to_bytes(nb::bytes(object.attr("tobytes")()));
  }
  const std::optional<cr::Item> item = host_item(context, object);
  if (!item) context.refuse(object, "a NumPy scalar");
  return *item;
}

cr::Event launch(const Kernel& kernel, const cr::NDRange& range, const nb::args& given,
                 const Events& wait_for) {
  const std::vector<cr::Parameter>& parameters = kernel.parameters();
  std::vector<KernelArgument> arguments;
  for (std::size_t k = 0; k < given.size(); ++k) {
    const std::string name = "kernel '" + kernel.name() + "', argument " + std::to_string(k + 1);
    arguments.push_back(
        to_argument({name.c_str()}, given[k], k < parameters.size() && !parameters[k].dtype));
  }
  return kernel.launch(range, arguments, {wait_for});
}

void bind_kernel(nb::module_& module) {
  nb::class_<cr::LocalMemory>(module, "LocalMemory", "The argument for a `local` pointer.")
      .def(nb::init<std::size_t>(), "nbytes"_a)
      .def_ro("nbytes", &cr::LocalMemory::bytes, "The size in bytes.");
  def(
      module, "local_memory",
      [](std::uint32_t count, DType dtype) {
        return cr::LocalMemory{count * static_cast<std::size_t>(dtype.itemsize())};
      },
      "count"_a, "dtype"_a,
      "Returns the argument that gives a kernel local memory for `count` items.");

  nb::class_<cr::Parameter>(module, "Parameter", "One parameter in a kernel's signature.")
      .def_ro("name", &cr::Parameter::name, "The parameter's name.")
      .def_ro("type", &cr::Parameter::type,
              "The type as the kernel spells it or, for a pointer, the type that it points to.")
      .def_prop_ro(
          "space",
          [](const cr::Parameter& self) {
            return std::array{"value", "global", "constant", "local", "image", "sampler", "unknown"}
                [static_cast<std::size_t>(self.space)];
          },
          "One of 'value', 'global', 'constant', 'local', 'image', 'sampler' and 'unknown'.")
      .def_ro("is_const", &cr::Parameter::is_const, "Whether it is declared const.")
      .def_prop_ro(
          "dtype",
          [](const cr::Parameter& self) {
            return self.dtype ? to_python(*self.dtype) : nb::none();
          },
          nb::sig("def dtype(self) -> numpy.dtype[typing.Any] | None"),
          "The dtype of `type`, or None for a struct.")
      .def_ro("size", &cr::Parameter::size, "The bytes of `type`, or 0 if it has no size.");

  nb::class_<Kernel> kernel(
      module, "Kernel",
      "A kernel of a Program. Its arguments are checked at each launch.\n\nThey are arrays "
      "and views, numbers, vector values, LocalMemory, images, samplers, and structs as NumPy "
      "records or bytes.");
  kernel.def_prop_ro("name", &Kernel::name, "The kernel's name in its source.")
      .def_prop_ro(
          "parameters", [](const Kernel& self) { return self.parameters(); },
          "The parameters of its signature, in order.")
      .def_prop_ro("max_work_group_size", &Kernel::max_work_group_size,
                   "The most work-items that a work-group of it can have.");
  def(
      kernel, "__call__",
      [](const Kernel& self, const Dims& global, const nb::args& arguments,
         const std::optional<Dims>& local, const std::optional<Dims>& offset,
         const Events& wait_for) {
        return launch(self, {global, local.value_or(Dims()), offset.value_or(Dims())}, arguments,
                      wait_for);
      },
      "global_size"_a, "arguments"_a, optional("local_size"), optional("offset"),
      "wait_for"_a = nb::tuple(), "Launches over 1 to 3 dimensions of work-items.");
  kernel.def(
      "task",
      [](const Kernel& self, const nb::args& arguments, const Events& wait_for) {
        return launch(self, {1, 1}, arguments, wait_for);
      },
      "arguments"_a, "wait_for"_a = nb::tuple(), "Launches a single work-item.");
}

} // namespace

void bind_kernels(nb::module_& module) {
  bind_images(module);
  bind_kernel(module);
  nb::class_<Program> program(module, "Program", "OpenCL C source, built for one queue.");
  def(
      program, "__init__",
      [](Program* self, const std::string& source, const std::string& options,
         const Placement& device) { new (self) Program(source, options, device.queue); },
      "source"_a, "options"_a = "", nb::kw_only(), optional("device"),
      "`options` go to the compiler, such as '-D TILE=16'. Raises BuildError with its log.");
  const auto from_file =
      +[](const std::filesystem::path& path, const std::string& options, const Placement& device) {
        return Program::from_file(path, options, device.queue);
      };
  program
      .def_static("from_file", lifted("from_file", from_file), "path"_a, "options"_a = "",
                  nb::kw_only(), optional("device"),
                  "Builds a file of OpenCL C. Its own folder is searched for #include.")
      .def("kernel", &Program::kernel, "name"_a, "Returns the kernel with this name.")
      .def_prop_ro("kernel_names", &Program::kernel_names, "The names of all its kernels.")
      .def_prop_ro("build_log", &Program::build_log, "What the compiler said, such as warnings.")
      .def_prop_ro("device", &Program::queue, "The Queue that it was built for.");
}

} // namespace bindings
