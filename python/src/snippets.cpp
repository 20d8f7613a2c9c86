// Users' functions, reductions and scans, which claret/_snippets.py gives their public form.

#include "bindings.hpp"

namespace bindings {
namespace {

template <class Combiner>
nb::class_<Combiner> bind_combiner(nb::module_& module, const char* name) {
  nb::class_<Combiner> type(module, name);
  type.def(
      "__init__",
      [](Combiner* self, const std::string& combine, nb::handle neutral,
         const std::string& own_name, const std::string& preamble, Like<DType> dtype) {
        const Context context{own_name.c_str()};
        new (self)
            Combiner(combine,
                     nb::isinstance<nb::str>(neutral) ? cr::Neutral(nb::cast<std::string>(neutral))
                                                      : context.to<cr::Scalar>(neutral),
                     {own_name, preamble, context.to<MaybeDType>(dtype.object)});
      },
      "combine"_a, "neutral"_a.none(), "name"_a, "preamble"_a, "dtype"_a.none());
  return type;
}

} // namespace

void bind_snippets(nb::module_& module) {
  nb::class_<cr::Function>(module, "_Function")
      .def("__init__",
           [](cr::Function* self, const std::string& inputs, const std::string& outputs,
              const std::string& body, const std::string& name, const std::string& preamble) {
             new (self) cr::Function(inputs, outputs, body, {name, preamble});
           })
      .def("apply", [](const cr::Function& self, const std::string& name, const nb::tuple& given) {
        const std::vector<nb::handle> handles(given.begin(), given.end());
        const Context context{name.c_str(), handles};
        std::vector<cr::Operand> inputs;
        inputs.reserve(handles.size());
        for (const nb::handle input : handles) inputs.push_back(context.to<cr::Operand>(input));
        return to_tuple(with_scalars(self.apply(std::move(inputs))));
      });

  auto reduction = bind_combiner<cr::Reduction>(module, "_Reduction");
  def(
      reduction, "reduce",
      [](const cr::Reduction& self, Array a, const cr::Axes& axis, MaybeDType dtype, bool keepdims,
         std::optional<cr::Scalar> initial) {
        return self(std::move(a), axis, {keepdims, dtype, initial});
      },
      "a"_a, optional("axis"), optional("dtype"), "keepdims"_a = false, optional("initial"));

  auto scan = bind_combiner<cr::Scan>(module, "_Scan");
  def(
      scan, "scan",
      [](const cr::Scan& self, const Array& a, cr::OptionalInt axis, MaybeDType dtype,
         bool exclusive) {
        return exclusive ? self.exclusive(a, axis, dtype) : self.inclusive(a, axis, dtype);
      },
      "a"_a, optional("axis"), optional("dtype"), "exclusive"_a = false);
}

} // namespace bindings
