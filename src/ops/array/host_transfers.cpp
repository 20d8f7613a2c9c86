// Uploads and downloads. Each enqueues under the queue's lock, and waits after releasing it.

#include "execute/host_copies.hpp"

#include "core/error.hpp"
#include "execute/evaluation.hpp"
#include "execute/faults.hpp"
#include "execute/known_items.hpp"
#include "ops/array/host_checks.hpp"
#include "ops/array/host_layout.hpp"
#include "ops/array/overlap.hpp"
#include "ops/array/parts.hpp"
#include "ops/call.hpp"
#include "ops/checks.hpp"
#include "ops/logged.hpp"
#include "runtime/event.hpp"
#include "runtime/stream.hpp"

#include <claret/creation.hpp>
#include <claret/derivatives.hpp>
#include <claret/eval.hpp>

#include <cmath>
#include <cstdlib>
#include <cstring>

namespace claret {
namespace {

using execute::Timing;
using ops::Call;
using ops::check_host;
using ops::check_host_dtype;
using ops::check_host_shape;
using ops::normalize_bools;
using ops::Packed;
using runtime::complete_transfer;

Event download(const char* name, const Array& array, const HostTarget& target,
               const EnqueueOptions& options, Timing timing) {
  if (const auto transpose = ops::contiguous_transpose(target)) {
    check_host_shape(name, array.shape(), target.shape);
    return download(name, array.transpose(), *transpose, options, timing);
  }
  check_host(name, array, target);
  const Call call(name, array);
  ops::note_read(
      call.name(), array,
      "cannot read items on the host, as an `if`, a conversion, printing, or a[i] with a computed "
      "scalar i does; choose with where(), index with take(), or return the array and read it "
      "outside");
  call.engine().require_items(call.name());
  const ops::ArrayState& view = ops::state(array);
  if (timing == Timing::Blocking && target.size > 0 && view.storage->loans == 0 &&
      execute::read_known_items(call.engine(), view.value(), target.data))
    return {};
  if (!options.wait_for.empty()) {
    // These may wait for the device, which they could not do behind the events.
    execute::evaluate(call.engine(), view.storage->value);
    execute::check_now(call.engine(), view.storage->value);
  }
  call.engine().stream().wait_for(options.wait_for);
  return execute::download(call.engine(), name, view.value(), target.data, timing);
}

void download_in_parts(const Array& array, const HostTarget& target) {
  check_host("get", array, target);
  auto* next = static_cast<std::byte*>(target.data);
  ops::Overlap overlap("get", array.queue());
  ops::for_each_part(array, [&](const Array& part) {
    const HostTarget own(next, static_cast<std::size_t>(part.size()), part.dtype());
    overlap.during([&] { overlap.download(part, [own] { return HostTarget(own); }); });
    next += part.nbytes();
  });
  overlap.finish();
}

Event upload(const char* name, const Array& array, const HostSource& source,
             const EnqueueOptions& options, Timing timing) {
  if (const auto transpose = ops::contiguous_transpose(source)) {
    check_host_shape(name, array.shape(), source.shape);
    return upload(name, array.transpose(), *transpose, options, timing);
  }
  check_host(name, array, source);
  ops::check_writable(name, array);
  if (!options.wait_for.empty()) ops::cannot_replay(name, "cannot wait for events");
  if (ops::is_logging() && options.wait_for.empty()) {
    const HostSource items(source.data, source.size, array.dtype());
    Array(array).assign(to_device(items, array.shape(), array.queue()));
    return {};
  }
  const ops::ArrayState& view = ops::state(array);
  const Call call(name, array);
  call.engine().real().stream().wait_for(options.wait_for);
  return execute::upload_into(call.engine(), name, *view.storage, view.scalar_layout(),
                              view.dtype.scalar_type(), source.data, timing);
}

Shape shape_of(const HostSource& items) {
  return items.shape.empty() ? Shape(items.size) : items.shape;
}

void check_one_item(const char* name, const Array& array) {
  if (array.size() == 1) return;
  core::fail<ValueError>("{}: needs an array of one item, not of shape {}; index or reduce it",
                         name, array.shape());
}

/// A float may round, but no other change to the value is allowed.
core::ItemBytes converted_item(const Scalar& value, Type type) {
  const bool has_fraction = std::trunc(value.real()) != value.real();
  const bool is_truth = value.real() == 0 || value.real() == 1;
  if ((value.imag() != 0 && !core::is_complex(type)) || (has_fraction && !core::is_inexact(type)) ||
      (type == Type::Bool && !is_truth))
    core::fail<ValueError>("item: {} cannot be held as {}", value, type);
  const bool drops_zero = value.kind() == Kind::Complex && !core::is_complex(type);
  const core::ItemBytes bytes =
      core::encode("item", drops_zero ? Scalar(value.real()) : value, type);
  if (std::isinf(core::decode(bytes.data(), type).real()) && !std::isinf(value.real()))
    core::fail<OverflowError>("item: {} is too large for {}", value, type);
  return bytes;
}

} // namespace

Array to_device(const HostSource& items, const Shape& shape, const CreateOptions& options) {
  constexpr const char* name = "to_device";
  if (ops::is_logging()) {
    Array array = [&] {
      const ops::AudienceScope unlogged({});
      return to_device(items, shape, options);
    }();
    ops::current_logger()->log_upload(array);
    return array;
  }
  const Shape wanted = core::infer_shape(name, shape, Int(items.size).value);
  check_host_shape(name, wanted, items.shape);
  if (const auto transpose = ops::contiguous_transpose(items))
    return to_device(*transpose, {.queue = options.queue}).transpose();
  if (!items.is_contiguous()) return to_device(Packed(items).span(), shape, options);
  if (options.order == Order::F) {
    // An mdspan says by itself how it is stored.
    if (items.shape.size() > 1) return to_device(items, {.queue = options.queue}).copy(Order::F);
    return to_device(items, core::reversed(wanted), {.queue = options.queue}).transpose();
  }
  Array array;
  Event done;
  {
    const Call call(name, options);
    const DType dtype = items.dtype;
    call.require(dtype.scalar_type());
    execute::Upload upload =
        execute::upload(call.engine(), name, items.data, ops::with_lanes(wanted, dtype.lanes()),
                        dtype.scalar_type(), Timing::Blocking);
    done = upload.done;
    array = call.result(std::move(upload.value), dtype.lanes());
  }
  complete_transfer(done);
  return array;
}

Array to_device(const HostSource& items, const CreateOptions& options) {
  return to_device(items, shape_of(items), options);
}

Array to_device(const HostSource& items, const Shape& shape, DType dtype,
                const CreateOptions& options) {
  const Type type = items.dtype.scalar_type();
  if (dtype == items.dtype) return to_device(items, shape, options);
  if (Call("to_device", options).available(type) == type)
    return to_device(items, shape, options).astype(dtype);
  // A device without doubles cannot cast them.
  if (!items.is_contiguous()) return to_device(Packed(items).span(), shape, dtype, options);
  const auto* const first = static_cast<const double*>(items.data);
  const std::vector<float> singles(first,
                                   first + Int(items.size).value * items.dtype.itemsize() / 8);
  HostSource narrowed = items;
  narrowed.data = singles.data();
  narrowed.dtype = DType(core::without_doubles(type), items.dtype.lanes());
  return to_device(narrowed, shape, options).astype(dtype);
}

Array to_device(const HostSource& items, DType dtype, const CreateOptions& options) {
  return to_device(items, shape_of(items), dtype, options);
}

Array to_device(const std::vector<bool>& items, DType dtype, const CreateOptions& options) {
  return to_device(items, options).astype(dtype);
}

Array to_device(const std::vector<bool>& items, const CreateOptions& options) {
  const std::vector<std::uint8_t> bytes(items.begin(), items.end());
  return to_device(HostSource(bytes.data(), bytes.size(), bool_), options);
}

std::size_t Array::prepare_get(DType host) const {
  check_host_dtype("get", *this, host);
  ops::check_host_can_hold("get", *this);
  return static_cast<std::size_t>(size());
}

void Array::get(const HostTarget& target) const {
  if (!target.is_contiguous() && !ops::contiguous_transpose(target)) {
    Packed packed(target);
    get(packed.span());
    return packed.copy_back();
  }
  if (target.is_contiguous() && ops::needs_parts(*this)) return download_in_parts(*this, target);
  complete_transfer(download("get", *this, target, {}, Timing::Blocking));
  normalize_bools(target);
}

Event Array::get_async(const HostTarget& target, const EnqueueOptions& options) const {
  return download("get_async", *this, target, options, Timing::Async);
}

void Array::get_item(void* target, DType host) const {
  check_one_item("item", *this);
  if (host != dtype() && host.lanes() == 1 && dtype().lanes() == 1) {
    core::ItemBytes bytes{};
    get_item(bytes.data(), dtype());
    bytes = converted_item(core::decode(bytes.data(), dtype().scalar_type()), host.scalar_type());
    std::memcpy(target, bytes.data(), static_cast<std::size_t>(host.itemsize()));
    return;
  }
  complete_transfer(download("item", *this, {target, 1, host}, {}, Timing::Blocking));
  normalize_bools({target, 1, host});
}

Array::operator bool() const {
  check_one_item("bool", *this);
  if (dtype().lanes() > 1)
    core::fail<TypeError>("bool: a {} is neither true nor false; reduce its lanes()", dtype());
  core::ItemBytes bytes{};
  deriving::without_gradient(*this).get_item(bytes.data(), dtype());
  const Scalar value = core::decode(bytes.data(), dtype().scalar_type());
  return value.real() != 0 || value.imag() != 0;
}

void Array::set(const HostSource& source) {
  if (!source.is_contiguous() && !ops::contiguous_transpose(source))
    return set(Packed(source).span());
  complete_transfer(upload("set", *this, source, {}, Timing::Blocking));
}

Event Array::set_async(const HostSource& source, const EnqueueOptions& options) {
  return upload("set_async", *this, source, options, Timing::Async);
}

Array Array::to(const Queue& queue) const {
  if (queue == this->queue()) return *this;
  Call("to", ops::engine_of(queue)).require(dtype().scalar_type());
  const std::size_t count = prepare_get(dtype());
  std::vector<std::byte> bytes(static_cast<std::size_t>(nbytes()));
  complete_transfer(download("to", *this, {bytes.data(), count, dtype()}, {}, Timing::Blocking));
  return to_device(HostSource(bytes.data(), count, dtype()), shape(), queue);
}

void Array::finish() const {
  eval(*this);
  queue().finish();
  const core::Caller caller("finish");
  ops::raise_faults_behind(*this);
}

} // namespace claret
