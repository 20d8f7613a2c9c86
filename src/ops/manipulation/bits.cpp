// Rearranging the bits and the bytes of items.

#include "ops/compose.hpp"

namespace claret {

using namespace ops;

namespace {

/// The place of each of eight items in their byte.
Array bit_places(const Queue& queue, BitOrder order) {
  return order == BitOrder::Big ? arange(7, -1, -1, uint8, queue) : arange(8, uint8, queue);
}

} // namespace

Array packbits(const Array& a, OptionalInt axis, BitOrder order) {
  const Caller caller("packbits");
  if (a.dtype() != bool_) require_integers(a, "the items");
  const Array rows = moveaxis(atleast_nd(flat_unless(axis, a), 1), axis.value_or(0), -1);
  Shape shape = rows.shape();
  shape.back() = core::ceil_div(shape.back(), 8);
  Dims spare = core::filled(shape.size(), 0);
  spare.back() = 8 * shape.back() - rows.shape(-1);
  const Array bits = pad((rows != 0).astype(uint8), 0, spare).reshape(core::joined(shape, 8));
  const Array bytes = sum(bits << bit_places(a.queue(), order), -1, {.dtype = uint8});
  return moveaxis(bytes, -1, axis.value_or(0)).copy();
}

Array unpackbits(const Array& a, OptionalInt axis, OptionalInt count, BitOrder order) {
  const Caller caller("unpackbits");
  if (a.dtype() != uint8) fail<TypeError>("unpackbits: needs uint8 items, not {}", a.dtype());
  const Array rows = moveaxis(atleast_nd(flat_unless(axis, a), 1), axis.value_or(0), -1);
  Shape shape = rows.shape();
  shape.back() *= 8;
  const std::int64_t wanted = count.value_or(shape.back());
  if (wanted < -shape.back())
    fail<ValueError>("unpackbits: cannot leave out {} of {} bits", -wanted, shape.back());
  Dims spare = core::filled(shape.size(), 0);
  spare.back() = std::max<std::int64_t>(wanted - shape.back(), 0);
  const Array bits = ((expand_dims(rows, -1) >> bit_places(a.queue(), order)) & 1).reshape(shape);
  return moveaxis(pad(bits(ellipsis, slice(wanted)), 0, spare), -1, axis.value_or(0)).copy();
}

Array byteswap(const Array& a) {
  const Caller caller("byteswap");
  const std::int64_t width = core::size_of(core::real_part(a.dtype().scalar_type()));
  const Array bytes = a.ravel().view(uint8).reshape(a.nbytes() / width, width);
  return flip(bytes, 1).copy().reshape(a.nbytes()).view(a.dtype()).reshape(a.shape());
}

} // namespace claret
