#include "host.hpp"

#include <algorithm>
#include <list>
#include <mutex>

namespace bindings {
namespace {

bool has_flag(nb::handle array, const char* flag) {
  return nb::cast<bool>(array.attr("flags").attr(flag));
}

bool is_native(nb::handle array) {
  return nb::cast<bool>(array.attr("dtype").attr("isnative"));
}

bool is_only_fortran(nb::handle array) {
  return has_flag(array, "f_contiguous") && !has_flag(array, "c_contiguous");
}

/// Whether it is a list or a tuple that holds, at any depth, values that a replay computes afresh.
bool is_list_of_unknowns(nb::handle object, int depth = cr::max_rank) {
  if (depth == 0 || (!PyList_Check(object.ptr()) && !PyTuple_Check(object.ptr()))) return false;
  for (const nb::handle entry : object) {
    if (as_array(entry) != nullptr || as_variable(entry) != nullptr ||
        is_list_of_unknowns(entry, depth - 1))
      return true;
  }
  return false;
}

/// Both sides of a transfer, transposed if that spares the host a copy.
std::pair<Array, nb::object> lined_up(const Context& context, const Array& array, nb::handle host) {
  const bool same_shape = context.to<cr::Dims>(host.attr("shape")) == array.shape();
  if (same_shape && is_only_fortran(host)) return {array.transpose(), host.attr("T")};
  return {array, nb::borrow(host)};
}

/// Keeps `host` until the transfer has ended, whatever becomes of the event.
cr::Event in_flight(cr::Event event, nb::object host) {
  static auto& transfers = *new std::list<std::pair<cr::Event, std::shared_ptr<void>>>;
  while (!transfers.empty()) {
    auto oldest = std::move(transfers.front());
    transfers.pop_front();
    if (oldest.first.is_complete()) continue;
    transfers.push_front(std::move(oldest));
    break;
  }
  transfers.emplace_back(event, keep_alive(std::move(host)));
  return event;
}

/// Objects that C++ has let go of, until the interpreter gets round to them.
struct Dropped {
  std::mutex mutex;
  std::vector<PyObject*> objects;

  static Dropped& instance() {
    static auto* const dropped = new Dropped;
    return *dropped;
  }

  static int release(void* /*unused*/) {
    std::unique_lock lock(instance().mutex);
    const std::vector<PyObject*> taken = std::exchange(instance().objects, {});
    lock.unlock();
    for (PyObject* const object : taken) Py_DECREF(object);
    return 0;
  }
};

} // namespace

bool NumpyArray::is_array(nb::handle object) {
  static const nb::handle type = numpy("ndarray").release();
  return nb::isinstance(object, type);
}

bool is_numpy_scalar(nb::handle object) {
  static const nb::handle generic = numpy("generic").release();
  return nb::isinstance(object, generic);
}

bool has_own_rules(nb::handle object) {
  static const nb::handle plain = numpy("ndarray").release();
  const nb::handle type = object.type();
  if (type.is(plain) || as_array(object) != nullptr || as_variable(object) != nullptr) return false;
  // NumPy's functions read any other object as a plain array too, unless it has this method.
  if (!is_numpy_array(object)) return nb::hasattr(type, "__array_function__");
  if (type.is(numpy("memmap"))) return false;
  return std::ranges::any_of(
      std::array{"__array_ufunc__", "__array_function__", "__array_wrap__", "__add__", "__mul__"},
      [&](const char* method) {
        return !nb::getattr(type, method).is(nb::getattr(plain, method));
      });
}

void require_plain(const Context& context, nb::handle object) {
  if (!has_own_rules(object)) return;
  throw cr::TypeError(
      nb::str("{}: a {} has rules of its own, such as units or a mask, which an array on a device "
              "cannot keep; to use only its numbers, pass numpy.asarray() of it")
          .format(context.name, nb::inst_name(object))
          .c_str());
}

nb::object packed(const Context& context, nb::handle array) {
  require_plain(context, array);
  return numpy("asarray")(array, to_python(native_dtype(context, array.attr("dtype"))), "C");
}

nb::object to_numpy(const Context& context, nb::handle object, MaybeDType dtype) {
  require_plain(context, object);
  return numpy("asarray")(object, dtype ? to_python(*dtype) : nb::none());
}

Array upload(const Context& context, nb::handle object, MaybeDType dtype, const cr::Queue& queue,
             std::optional<cr::Order> order) {
  const Variable* const variable = as_variable(object);
  if (variable != nullptr && (!dtype || dtype->lanes() == 1)) {
    const MaybeDType own = variable->dtype ? available(*variable->dtype, queue) : dtype;
    const Array item = own ? cr::full({}, variable->scalar(), *own, queue)
                           : cr::full({}, variable->scalar(), queue);
    return dtype ? item.astype(*dtype) : item;
  }
  if (cr::compiling::is_recording() && is_list_of_unknowns(object)) {
    std::vector<Array> parts;
    for (const nb::handle entry : object) {
      const Array* const array = as_array(entry);
      parts.push_back(array != nullptr ? array->astype(dtype.value_or(array->dtype()))
                                       : upload(context, entry, dtype, queue));
    }
    return cr::stack(parts).copy(order.value_or(cr::Order::C));
  }
  nb::object host = to_numpy(context, object, dtype);
  if (host.attr("dtype").attr("kind").equal(nb::str("O")) && !is_numpy_array(object)) {
    context.refuse(object, "numbers of up to 64 bits");
  }
  // Numbers take the device's default float, but an array's dtype is never changed.
  if (!dtype && (!nb::hasattr(object, "dtype") || is_numpy_scalar(object))) {
    const DType found = native_dtype(context, host.attr("dtype"));
    if (available(found, queue) != found) host = host.attr("astype")(available(found, queue));
  }
  if (!order) order = is_only_fortran(host) ? cr::Order::F : cr::Order::C;
  const auto shape = context.to<cr::Shape>(host.attr("shape"));
  const nb::object items = packed(context, order == cr::Order::F ? host.attr("T") : host);
  Array array = cr::to_device(HostMemory(context, items, false).source(), shape, {*order, queue});
  if (!is_native(host)) cr::mark_as_swapped(array);
  return array;
}

std::optional<cr::Item> host_item(const Context& context, nb::handle object) {
  if (as_variable(object) != nullptr) return std::nullopt;
  const bool is_item =
      is_numpy_array(object) ? object.attr("ndim").equal(nb::int_(0)) : is_numpy_scalar(object);
  if (!is_item) return std::nullopt;
  const nb::object host = packed(context, object);
  const HostMemory memory(context, host, false);
  return cr::Item(memory.source().dtype, memory.source().data);
}

NumpyArray download(const Array& array) {
  const bool fortran = array.is_contiguous(cr::Order::F) && !array.is_contiguous();
  auto host = nb::borrow<NumpyArray>(
      numpy("empty")(to_python(array.shape()), to_python(array.dtype()), fortran ? "F" : "C"));
  get(array, host);
  return host;
}

NumpyArray download_in_place_of(const Array& array) {
  NumpyArray items = download(array);
  if (cr::is_scalar(array)) return items; // NumPy, too, makes a new array of a scalar
  items.attr("setflags")("write"_a = false);
  // An owner's flag could be set again, and some libraries try that. A view's cannot.
  return nb::borrow<NumpyArray>(items.attr("view")());
}

void require_own_byte_order(const char* name, const Array& array) {
  if (!cr::is_swapped(array)) return;
  throw cr::TypeError(
      nb::str("{0}: the items were big-endian on the host, and are little-endian on the device; "
              "choose an order with a.get().astype('>{1}') or a.astype('<{1}')")
          .format(name, to_python(array.dtype()).attr("str")[nb::slice(1, 9, 1)])
          .c_str());
}

void get(const Array& array, const NumpyArray& target) {
  const Context context{"get"};
  const auto [device, host] = lined_up(context, array, target);
  const nb::object room = packed(context, host);
  device.get(HostMemory(context, room, true).target());
  if (!has_flag(host, "c_contiguous") || !is_native(host)) host[nb::ellipsis()] = room;
}

cr::Event get_async(const Array& array, const NumpyArray& target,
                    const cr::EnqueueOptions& options) {
  const Context context{"get_async"};
  const auto [device, host] = lined_up(context, array, target);
  if (!has_flag(host, "c_contiguous") || !is_native(host)) {
    throw cr::ValueError("get_async: the NumPy array must be contiguous and in native byte order");
  }
  return in_flight(device.get_async(HostMemory(context, host, true).target(), options), host);
}

void set(const Array& array, const NumpyArray& source) {
  const Context context{"set"};
  auto [device, host] = lined_up(context, array, source);
  host = packed(context, host);
  device.set(HostMemory(context, host, false).source());
}

cr::Event set_async(const Array& array, const NumpyArray& source,
                    const cr::EnqueueOptions& options) {
  const Context context{"set_async"};
  auto [device, host] = lined_up(context, array, source);
  host = packed(context, host);
  return in_flight(device.set_async(HostMemory(context, host, false).source(), options), host);
}

std::shared_ptr<void> keep_alive(nb::object object) {
  Dropped::release(nullptr); // in case the main thread, which runs pending calls, is blocked
  return {object.release().ptr(), [](PyObject* kept) {
            if (Py_IsInitialized() == 0) return;
            const std::lock_guard lock(Dropped::instance().mutex);
            Dropped::instance().objects.push_back(kept);
            if (Dropped::instance().objects.size() == 1)
              Py_AddPendingCall(Dropped::release, nullptr);
          }};
}

} // namespace bindings
