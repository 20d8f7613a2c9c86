// DLPack. It names no OpenCL context or queue, so an export waits for the device, and an import
// checks the buffer's context.

#include "bindings.hpp"
#include "host.hpp"

#include <claret/opencl.hpp>

#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>

#include <algorithm>

namespace bindings {
namespace {

using Code = nb::dlpack::dtype_code;
using DeviceId = std::pair<int, int>;

constexpr int cpu = nb::device::cpu::value;
constexpr int opencl = nb::device::opencl::value;

/// In the order of Kind.
constexpr std::array codes = {Code::Bool, Code::UInt, Code::Int, Code::Float, Code::Complex};

[[noreturn]] void refuse(const nb::str& message) {
  throw nb::buffer_error(message.c_str());
}

nb::dlpack::dtype to_dlpack(DType dtype) {
  return {static_cast<std::uint8_t>(codes[static_cast<std::size_t>(dtype.kind())]),
          static_cast<std::uint8_t>(8 * dtype.itemsize()), 1};
}

DType from_dlpack(nb::dlpack::dtype given) {
  for (int type = 0; type <= static_cast<int>(cr::ScalarType::Complex128); ++type) {
    if (const DType dtype{cr::ScalarType(type)}; to_dlpack(dtype) == given) return dtype;
  }
  refuse(nb::str("from_dlpack: no dtype has code {}, {} bits and {} lanes")
             .format(given.code, given.bits, given.lanes));
}

DeviceId device_of(const Array& array) {
  const std::vector<cr::Device> all = cr::devices();
  return {opencl, static_cast<int>(std::ranges::find(all, array.queue().device()) - all.begin())};
}

template <class... Access>
nb::object describe(const Array& array) {
  const std::vector<std::size_t> shape(array.shape().begin(), array.shape().end());
  cr::Strides strides = array.strides();
  for (std::int64_t& stride : strides) stride /= array.itemsize();
  cl_mem buffer = cr::opencl::data(array);
  array.finish();
  const nb::object owner = nb::cast(Array(array));
  return nb::ndarray<nb::array_api, Access...>(
             buffer, shape.size(), shape.data(), owner, strides.begin(), to_dlpack(array.dtype()),
             opencl, device_of(array).second, '\0', static_cast<std::uint64_t>(array.offset()))
      .cast(nb::rv_policy::reference);
}

nb::object export_array(const Array& self, nb::handle stream, nb::handle max_version,
                        std::optional<DeviceId> device, std::optional<bool> copy) {
  if (!stream.is_none()) throw cr::ValueError("__dlpack__: takes no stream");
  if (self.dtype().lanes() > 1) refuse(nb::str("__dlpack__: export the lanes() of vectors"));
  nb::object source;
  if (!device || device == device_of(self)) {
    source = copy == true         ? describe(self.copy())
             : self.is_writable() ? describe(self)
                                  : describe<nb::ro>(self);
  } else if (device->first == cpu && copy != false) {
    // Only a consumer that states its version can be told that a tensor is read-only.
    source = copy || max_version.is_none() ? download(self) : download_in_place_of(self);
  } else {
    refuse(nb::str("__dlpack__: cannot export to device {} with copy={}").format(*device, copy));
  }
  return source.attr("__dlpack__")("max_version"_a = max_version);
}

Array wrap_tensor(nb::handle object, const cr::Queue& queue) {
  nb::ndarray<nb::ro> tensor;
  nb::ndarray<> writable;
  const bool is_writable = nb::try_cast(object, writable, false);
  if (is_writable) {
    tensor = nb::ndarray<nb::ro>(writable);
  } else if (!nb::try_cast(object, tensor, false)) {
    refuse(nb::str("from_dlpack: the {} does not export its buffer").format(nb::inst_name(object)));
  }
  const DType dtype = from_dlpack(tensor.dtype());
  cr::Shape shape;
  cr::Strides strides;
  for (std::size_t axis = 0; axis < tensor.ndim(); ++axis) {
    shape.push_back(tensor.shape_ptr()[axis]);
    strides.push_back(tensor.stride(axis) * dtype.itemsize());
  }
  if (tensor.size() == 0) return cr::empty(shape, dtype, queue);
  const nb::capsule owner(new auto(tensor),
                          [](void* held) noexcept { delete static_cast<decltype(tensor)*>(held); });
  const Array array = cr::opencl::wrap(
      queue, static_cast<cl_mem>(const_cast<void*>(tensor.data_handle())), shape, dtype,
      {.offset = tensor.byte_offset(), .strides = strides, .owner = keep_alive(owner)});
  return is_writable ? array : read_only(array);
}

Array import_array(Like<Array> x, const Placement& device, std::optional<bool> copy) {
  const Context context{"from_dlpack"};
  const Array* const own = as_array(x.object);
  if (own != nullptr && own->queue() == device.queue) return copy == true ? own->copy() : *own;
  if (own == nullptr && nb::cast<int>(x.object.attr("__dlpack_device__")()[0]) == opencl) {
    const Array array = wrap_tensor(x.object, device.queue);
    return copy == true ? array.copy() : array;
  }
  if (copy == false)
    refuse(nb::str("from_dlpack: the data is on another device, but copy is False"));
  if (own != nullptr) return own->to(device.queue);
  const bool on_host = nb::cast<int>(x.object.attr("__dlpack_device__")()[0]) == cpu;
  const nb::object host =
      on_host ? numpy("from_dlpack")(x.object) : numpy("from_dlpack")(x.object, "device"_a = "cpu");
  return upload(context, host, std::nullopt, device.queue);
}

} // namespace

void bind_dlpack(nb::module_& module, ArrayClass& array) {
  array.def("__dlpack_device__", device_of);
  array.def("__dlpack__", export_array, nb::kw_only(), optional("stream"), optional("max_version"),
            optional("dl_device"), optional("copy"),
            "Exports the cl_mem, after which ops on this array run at once; or for dl_device=(1, "
            "0), a host copy.");
  def<ZeroD::Array>(
      module, "from_dlpack", import_array, "x"_a, nb::kw_only(), optional("device"),
      optional("copy"),
      nb::sig("def from_dlpack(x: object, *, device: Queue | Device | str | None = None, copy: "
              "bool | None = None) -> Array"),
      "Shares an OpenCL buffer of the queue's context, and uploads a copy of anything else.");
}

} // namespace bindings
