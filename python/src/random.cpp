// The submodule behind claret.random.

#include "bindings.hpp"

namespace bindings {

void bind_random(nb::module_& module) {
  using cr::random::Generator;
  using Size = std::optional<cr::Shape>;
  nb::module_ random = module.def_submodule("random");
  nb::class_<Generator> generator(
      random, "Generator",
      "A seeded stream of Philox4x32-10 numbers, the same on every device. "
      "Draws fuse into the expressions that use them.");
  def(
      generator, "__init__",
      [](Generator* self, std::optional<std::uint64_t> seed, const Placement& device) {
        const auto fresh = [] {
          return nb::cast<std::uint64_t>(nb::module_::import_("secrets").attr("randbits")(64));
        };
        new (self) Generator(seed ? *seed : fresh(), device.queue);
      },
      optional("seed"), nb::kw_only(), optional("device"),
      "Without a seed, it takes one from the system.");
  def(
      generator, "bits",
      [](Generator& self, const Size& size) { return self.bits(size.value_or(cr::Shape())); },
      optional("size"), "The raw stream, as uint32.");
  def(
      generator, "random",
      [](Generator& self, const Size& size, MaybeDType dtype) {
        return self.random(size.value_or(cr::Shape()), dtype);
      },
      optional("size"), optional("dtype"), "Uniform in [0, 1).");
  def(
      generator, "uniform",
      [](Generator& self, double low, double high, const Size& size, MaybeDType dtype) {
        return self.uniform(low, high, size.value_or(cr::Shape()), dtype);
      },
      "low"_a = 0.0, "high"_a = 1.0, optional("size"), optional("dtype"),
      "Uniform in [low, high).");
}

} // namespace bindings
