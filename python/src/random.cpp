// The submodule behind claret.random.

#include "bindings.hpp"

#include <nanobind/stl/pair.h>

namespace bindings {
namespace {

using cr::random::Generator;
using Size = std::optional<cr::Shape>;

cr::Shape shape_for(const Size& size, const Out& out) {
  if (size || out.object.is_none()) return size.value_or(cr::Shape());
  return Context{"out"}.to<cr::Shape>(out.object.attr("shape"));
}

/// The object as an array. Host data goes to the generator's queue.
Array on_queue(const char* name, const Generator& generator, nb::handle given) {
  const nb::object queue = nb::cast(generator.queue());
  return Context{name, std::array<nb::handle, 1>{queue}}.to<Array>(given);
}

} // namespace

void bind_random(nb::module_& module) {
  nb::module_ random = module.def_submodule("random");
  nb::class_<Generator> generator(
      random, "Generator",
      "A seeded stream of Philox4x32-10 numbers, the same on every device. "
      "Draws fuse into the expressions that use them.");
  def(
      generator, "__init__",
      [](Generator* self, std::optional<std::uint64_t> seed, const Placement& device) {
        const auto fresh = [] {
          if (cr::compiling::is_recording()) {
            throw cr::ValueError("Generator: a compiled function would get the same seed at every "
                                 "call; make the Generator outside it");
          }
          return nb::cast<std::uint64_t>(nb::module_::import_("secrets").attr("randbits")(64));
        };
        new (self) Generator(seed ? *seed : fresh(), device.queue);
      },
      optional("seed"), nb::kw_only(), optional("device"),
      "Without a seed, it takes one from the system.");
  generator.def_prop_ro("seed", &Generator::seed)
      .def_prop_rw("position", &Generator::position, &Generator::seek,
                   "The Philox counter of the next draw.")
      .def("__copy__", [](const Generator& self) { return self; })
      .def("__deepcopy__", [](const Generator& self, nb::handle /*memo*/) { return self; })
      .def("__getstate__",
           [](const Generator& self) { return std::pair(self.seed(), self.position()); })
      .def("__setstate__", [](Generator* self, std::pair<std::uint64_t, std::uint64_t> state) {
        (new (self) Generator(state.first))->seek(state.second);
      });
  def(
      generator, "bits",
      [](Generator& self, const Size& size) { return self.bits(size.value_or(cr::Shape())); },
      optional("size"), "The raw stream, as uint32.");
  def(
      generator, "random",
      [](Generator& self, const Size& size, MaybeDType dtype, Out out) {
        return deliver("random", self.random(shape_for(size, out), dtype), out);
      },
      optional("size"), optional("dtype"), optional("out"), "Uniform in [0, 1).");
  def(
      generator, "uniform",
      [](Generator& self, double low, double high, const Size& size, MaybeDType dtype) {
        return self.uniform(low, high, size.value_or(cr::Shape()), dtype);
      },
      "low"_a = 0.0, "high"_a = 1.0, optional("size"), optional("dtype"),
      "Uniform in [low, high).");
  def(
      generator, "normal",
      [](Generator& self, double loc, double scale, const Size& size, MaybeDType dtype) {
        return self.normal(loc, scale, size.value_or(cr::Shape()), dtype);
      },
      "loc"_a = 0.0, "scale"_a = 1.0, optional("size"), optional("dtype"),
      "Normal, with this mean and standard deviation.");
  def(
      generator, "standard_normal",
      [](Generator& self, const Size& size, MaybeDType dtype, Out out) {
        return deliver("standard_normal", self.normal(0, 1, shape_for(size, out), dtype), out);
      },
      optional("size"), optional("dtype"), optional("out"),
      "Normal, with mean 0 and standard deviation 1.");
  def(
      generator, "exponential",
      [](Generator& self, double scale, const Size& size, MaybeDType dtype) {
        return self.exponential(scale, size.value_or(cr::Shape()), dtype);
      },
      "scale"_a = 1.0, optional("size"), optional("dtype"), "Exponential, with this mean.");
  def(
      generator, "integers",
      [](Generator& self, cr::Scalar low, std::optional<cr::Scalar> high, const Size& size,
         MaybeDType dtype, bool endpoint) {
        return self.integers(high ? low : 0, high.value_or(low), size.value_or(cr::Shape()),
                             dtype.value_or(cr::int64), endpoint);
      },
      "low"_a, optional("high"), optional("size"), optional("dtype"), "endpoint"_a = false,
      "Uniform integers in [low, high), or in [0, low).");
  def(
      generator, "permutation",
      [](Generator& self, Like<Array> x, cr::Int axis) {
        const Array items =
            has_no_axes(x.object)
                ? cr::arange(Context{"permutation"}.to<cr::Int>(x.object).value, self.queue())
                : on_queue("permutation", self, x.object);
        return self.permutation(items, axis);
      },
      "x"_a, "axis"_a = 0, "A copy of an array, or arange(x), with an axis in a random order.");
  def(
      generator, "shuffle",
      [](Generator& self, Array* x, cr::Int axis) { x->assign(self.permutation(*x, axis)); }, "x"_a,
      "axis"_a = 0, "Puts an axis in a random order, in place.");
  def(
      generator, "choice",
      [](Generator& self, Like<Array> a, const Size& size, bool replace, Like<Array> p) {
        const cr::Shape shape = size.value_or(cr::Shape());
        const auto weights =
            p.object.is_none() ? std::nullopt : std::optional(on_queue("choice", self, p.object));
        if (has_no_axes(a.object))
          return self.choice(Context{"choice"}.to<cr::Int>(a.object), shape, replace, weights);
        return self.choice(on_queue("choice", self, a.object), shape, replace, weights);
      },
      "a"_a, optional("size"), "replace"_a = true, optional("p"),
      "Picks along the first axis of an array, or from arange(a).");
}

} // namespace bindings
