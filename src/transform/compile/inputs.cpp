#include "transform/compile/inputs.hpp"

#include <algorithm>

namespace claret::transform {

core::Layout Span::layout_of(const ops::ArrayState& array) const {
  core::Layout layout = array.layout;
  layout.offset -= begin / array.dtype.itemsize();
  return layout;
}

Inputs::Inputs(std::span<const Array> arrays) : span_of(arrays.size()) {
  spans.reserve(arrays.size());
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    const ops::ArrayState& array = ops::state(arrays[k]);
    if (array.layout.size() == 0) continue;
    const std::int64_t item = array.dtype.itemsize();
    const Span own{array.storage.get(), array.layout.lowest() * item,
                   (array.layout.highest() + 1) * item, item, k};
    const auto found = std::ranges::find(spans, own.storage, &Span::storage);
    span_of[k] = static_cast<std::size_t>(found - spans.begin());
    if (found == spans.end()) {
      spans.push_back(own);
      continue;
    }
    const std::int64_t unit = found->largest_item = std::max(found->largest_item, item);
    found->begin = std::min(found->begin, own.begin) / unit * unit;
    found->end = core::ceil_div(std::max(found->end, own.end), unit) * unit;
  }
}

CallKey::CallKey(std::span<const Array> arrays, std::size_t numbers, std::string rest,
                 const Inputs& inputs)
    : form(std::move(rest)) {
  words.reserve(12 * arrays.size() + 1);
  words.push_back(Int(numbers).value);
  // Without an array to follow, the function makes its own on the default queue.
  if (arrays.empty())
    words.push_back(reinterpret_cast<std::intptr_t>(ops::engine_of(default_queue()).get()));
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    const ops::ArrayState& array = ops::state(arrays[k]);
    const core::Layout& layout = array.layout;
    const std::optional<std::size_t> span = inputs.span_of[k];
    const std::int64_t origin = span ? inputs.spans[*span].begin / array.dtype.itemsize() : 0;
    words.insert(words.end(),
                 {reinterpret_cast<std::intptr_t>(array.engine.get()),
                  static_cast<std::int64_t>(array.dtype.scalar_type()), array.dtype.lanes(),
                  (array.writable ? 1 : 0) + (array.is_scalar ? 2 : 0),
                  span ? Int(*span).value : -1, span ? layout.offset - origin : 0,
                  std::ssize(layout.shape)});
    words.insert(words.end(), layout.shape.begin(), layout.shape.end());
    words.insert(words.end(), layout.strides.begin(), layout.strides.end());
  }
}

} // namespace claret::transform
