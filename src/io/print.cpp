// Lays an array out as NumPy's print() does.

#include "core/scalar.hpp"
#include "io/number_format.hpp"
#include "ops/state.hpp"

#include <claret/io.hpp>

#include <ostream>

namespace claret {
namespace {

constexpr std::int64_t most_items_shown = 1000;
constexpr std::int64_t edge_items = 3;
constexpr std::size_t line_width = 75;

/// The text of each item in row-major order. A vector is a tuple, as a NumPy record is.
std::vector<std::string> item_texts(const Array& array) {
  const DType dtype = array.dtype();
  const Type type = dtype.scalar_type();
  const auto count = static_cast<std::size_t>(array.size());
  std::vector<std::byte> bytes(static_cast<std::size_t>(array.nbytes()));
  array.get(HostTarget(bytes.data(), count, dtype));

  const bool is_vector = dtype.lanes() > 1;
  std::vector<std::string> texts(count, is_vector ? "(" : "");
  for (int lane = 0; lane < dtype.lanes(); ++lane) {
    std::vector<Scalar> values;
    for (std::int64_t k = 0; k < array.size(); ++k) {
      values.push_back(
          core::decode(bytes.data() + k * dtype.itemsize() + lane * core::size_of(type), type));
    }
    const auto column = array.ndim() == 0 ? std::vector{io::format_scalar(values[0], type)}
                                          : io::format_items(values, type);
    const char* const after = !is_vector ? "" : lane + 1 < dtype.lanes() ? ", " : ")";
    for (std::size_t k = 0; k < count; ++k) texts[k] += column[k] + after;
  }
  return texts;
}

class Printer {
public:
  explicit Printer(const Array& array)
      : shape_(array.shape()), abridged_(array.size() > most_items_shown) {
    // One view picks both edges of every long axis, by splitting it into two runs.
    const core::Layout& whole = ops::state(array).layout;
    core::Layout shown{.shape = {}, .strides = {}, .offset = whole.offset};
    for (std::size_t axis = 0; axis < whole.rank(); ++axis) {
      if (is_cut(axis)) shown.push_axis(2, (shape_[axis] - edge_items) * whole.strides[axis]);
      shown.push_axis(is_cut(axis) ? edge_items : shape_[axis], whole.strides[axis]);
    }
    items_ = item_texts(ops::view_of(array, std::move(shown)));
  }

  /// The next block of items that starts at `axis`.
  std::string block(std::size_t axis) {
    if (axis == shape_.size()) return items_[next_++];
    std::vector<std::string> entries;
    for (std::int64_t k = 0; k < (is_cut(axis) ? 2 * edge_items : shape_[axis]); ++k) {
      if (is_cut(axis) && k == edge_items) entries.emplace_back("...");
      entries.push_back(block(axis + 1));
    }

    const std::string indent(axis + 1, ' ');
    const std::size_t axes_below = shape_.size() - axis - 1;
    std::string text = "[" + entries[0];
    std::size_t column = indent.size() + entries[0].size();
    for (std::size_t k = 1; k < entries.size(); ++k) {
      column += 1 + entries[k].size();
      if (axes_below > 0) {
        text.append(axes_below, '\n') += indent;
      } else if (column + shape_.size() > line_width) { // room is kept for every closing bracket
        text.erase(text.find_last_not_of(' ') + 1) += '\n' + indent;
        column = indent.size() + entries[k].size();
      } else {
        text += ' ';
      }
      text += entries[k];
    }
    return text + "]";
  }

private:
  bool is_cut(std::size_t axis) const { return abridged_ && shape_[axis] > 2 * edge_items; }

  Shape shape_;
  bool abridged_;
  std::vector<std::string> items_;
  std::size_t next_ = 0;
};

} // namespace

std::string to_string(const Array& array) {
  return array.size() == 0 ? "[]" : Printer(array).block(0);
}

std::ostream& operator<<(std::ostream& out, const Array& array) {
  return out << to_string(array);
}

} // namespace claret
