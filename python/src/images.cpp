// OpenCL's images and samplers.

#include "bindings.hpp"
#include "host.hpp"

namespace bindings {
namespace {

using cr::Image;
using cr::Sampler;

using Names = std::initializer_list<std::string_view>;
const Names filter_names{"nearest", "linear"};
const Names address_names{"none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"};

void bind_sampler(nb::module_& module) {
  nb::class_<Sampler>(module, "Sampler",
                      "The argument for a `sampler_t`, which says how a kernel reads an image.")
      .def(
          "__init__",
          [](Sampler* self, const std::string& filter, const std::string& address,
             bool normalized) {
            new (self) Sampler{choose<Sampler::Filter>("Sampler: filter", filter, filter_names),
                               choose<Sampler::Address>("Sampler: address", address, address_names),
                               normalized};
          },
          "filter"_a = "nearest", "address"_a = "clamp_to_edge", nb::kw_only(),
          "normalized_coordinates"_a = false)
      .def_prop_ro(
          "filter",
          [](const Sampler& self) {
            return std::string(std::data(filter_names)[static_cast<std::size_t>(self.filter)]);
          },
          "'nearest', or 'linear' to interpolate between pixels.")
      .def_prop_ro(
          "address",
          [](const Sampler& self) {
            return std::string(std::data(address_names)[static_cast<std::size_t>(self.address)]);
          },
          "What lies beyond the edge: 'none', 'clamp_to_edge', 'clamp', or with normalized "
          "coordinates 'repeat' or 'mirrored_repeat'.")
      .def("__repr__",
           [](nb::handle self) {
             return nb::str("Sampler({0.filter!r}, {0.address!r}, "
                            "normalized_coordinates={0.normalized_coordinates})")
                 .format(self);
           })
      .def_ro("normalized_coordinates", &Sampler::normalized_coordinates,
              "Whether coordinates run from 0 to 1, instead of counting pixels.");
}

} // namespace

void bind_images(nb::module_& module) {
  bind_sampler(module);
  nb::class_<Image> image(
      module, "Image",
      "An image of 1, 2 or 3 dimensions on a device, for your own kernels.\n\n`a[y, x]` is the "
      "pixel at (x, y). It has 1 to 4 channels, of float32, float16 or integers of up to 32 bits.");
  def(
      image, "__init__",
      [](Image* self, const Array& pixels, bool normalized, cr::OptionalInt dimensions) {
        new (self) Image(pixels, {normalized, dimensions});
      },
      "pixels"_a, nb::kw_only(), "normalized"_a = false, optional("dimensions"),
      "Copies an array into a new image, on the device. If it has one axis more than `dimensions`, "
      "the last holds the channels; by default, that is so for four axes, and for three if the "
      "last "
      "extent is at most 4. Kernels see `normalized` integers as floats.");
  image.def("to_array", &Image::to_array, "Copies the pixels into a new array, on the device.")
      .def_prop_ro("shape", &Image::shape, "The shape of the array that it stands for.")
      .def_prop_ro(
          "dtype", [](const Image& self) { return to_python(self.dtype()); },
          nb::sig("def dtype(self) -> numpy.dtype[typing.Any]"),
          "The dtype of the array that it stands for.")
      .def_prop_ro("extents", &Image::extents,
                   "The number of pixels along x, y and z, which is a launch's global size.")
      .def("__repr__",
           [](nb::handle self) { return nb::str("<Image of {0.dtype} {0.shape}>").format(self); })
      .def_prop_ro("channels", &Image::channels, "The number of channels.")
      .def_prop_ro("is_normalized", &Image::is_normalized,
                   "Whether kernels see its integers as floats.")
      .def_prop_ro("device", &Image::queue, "The Queue that it lives on.");
}

} // namespace bindings
