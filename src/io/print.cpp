// Lays an array out as NumPy's print() and repr() do.

#include "core/error.hpp"
#include "core/scalar.hpp"
#include "io/number_format.hpp"
#include "ops/state.hpp"

#include <claret/derivatives.hpp>
#include <claret/io.hpp>

#include <ostream>

namespace claret {
namespace {

constexpr std::int64_t most_items_shown = 1000;
constexpr std::int64_t edge_items = 3;
constexpr std::size_t line_width = 75;
constexpr std::string_view repr_prefix = "Array(";

/// The text of each item in row-major order. A vector is a tuple, as a NumPy record is, and so are
/// the bytes of a struct.
std::vector<std::string> item_texts(const Array& array, bool as_repr,
                                    std::optional<int> precision) {
  const DType dtype = array.dtype();
  const Type type = dtype.scalar_type();
  const auto count = static_cast<std::size_t>(array.size());
  std::vector<std::byte> bytes(static_cast<std::size_t>(array.nbytes()));
  array.get(HostTarget(bytes.data(), count, dtype));

  const bool is_vector = dtype.lanes() > 1;
  const int lanes = core::used_lanes(dtype);
  std::vector<std::string> texts(count, is_vector ? "(" : "");
  for (int lane = 0; lane < lanes; ++lane) {
    std::vector<Scalar> values;
    for (std::int64_t k = 0; k < array.size(); ++k) {
      values.push_back(
          core::decode(bytes.data() + k * dtype.itemsize() + lane * core::size_of(type), type));
    }
    const bool alone = array.ndim() == 0 && !((as_repr || precision) && core::is_inexact(type));
    const auto column =
        alone ? std::vector{io::format_scalar(values[0], type)}
              : io::format_items(values, type, precision.value_or(io::default_precision));
    const char* const after = !is_vector ? "" : lane + 1 < lanes ? ", " : ")";
    for (std::size_t k = 0; k < count; ++k) texts[k] += column[k] + after;
  }
  return texts;
}

class Printer {
public:
  Printer(const Array& array, bool as_repr, std::optional<int> precision = {})
      : shape_(array.shape()), abridged_(array.size() > most_items_shown), as_repr_(as_repr) {
    // One view picks both edges of every long axis, by splitting it into two runs.
    const core::Layout& whole = ops::state(array).layout;
    core::Layout shown{.shape = {}, .strides = {}, .offset = whole.offset};
    for (std::size_t axis = 0; axis < whole.rank(); ++axis) {
      if (is_cut(axis)) shown.push_axis(2, (shape_[axis] - edge_items) * whole.strides[axis]);
      shown.push_axis(is_cut(axis) ? edge_items : shape_[axis], whole.strides[axis]);
    }
    items_ = item_texts(ops::view_of(array, std::move(shown)), as_repr, precision);
  }

  /// The next block of items that starts at `axis`.
  std::string block(std::size_t axis) {
    if (axis == shape_.size()) return items_[next_++];
    std::vector<std::string> entries;
    for (std::int64_t k = 0; k < (is_cut(axis) ? 2 * edge_items : shape_[axis]); ++k) {
      if (is_cut(axis) && k == edge_items) entries.emplace_back("...");
      entries.push_back(block(axis + 1));
    }

    const std::string indent((as_repr_ ? repr_prefix.size() : 0) + axis + 1, ' ');
    const std::string_view comma = as_repr_ ? "," : "";
    const std::size_t axes_below = shape_.size() - axis - 1;
    std::string text = "[" + entries[0];
    std::size_t column = indent.size() + entries[0].size();
    for (std::size_t k = 1; k < entries.size(); ++k) {
      text += comma;
      column += comma.size() + 1 + entries[k].size();
      if (axes_below > 0) {
        text.append(axes_below, '\n') += indent;
      } else if (column + shape_.size() + comma.size() > line_width) { // room for closing brackets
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
  bool as_repr_;
  std::vector<std::string> items_;
  std::size_t next_ = 0;
};

} // namespace

std::string to_string(const Array& array) {
  return array.size() == 0 ? "[]" : Printer(deriving::without_gradient(array), false).block(0);
}

std::string repr(const Array& array) {
  const std::int64_t size = array.size();
  const DType dtype = array.dtype();
  std::string text = std::string(repr_prefix) +
                     (size == 0 ? "[]" : Printer(deriving::without_gradient(array), true).block(0));

  std::string extras;
  if (size > most_items_shown || (size == 0 && array.ndim() > 1)) {
    extras = fmt::format("shape={}", array.shape());
  }
  if (size == 0 || dtype != DType(core::default_type(dtype.kind())) || dtype == uint64) {
    extras += fmt::format("{}dtype={}", extras.empty() ? "" : ", ", dtype);
  }
  if (extras.empty()) return text + ")";
  const std::size_t last_line = text.size() - (text.rfind('\n') + 1);
  const bool fits = last_line + extras.size() + std::string_view(", )").size() <= line_width;
  if (fits) return fmt::format("{}, {})", text, extras);
  return fmt::format("{},\n{:{}}{})", text, "", repr_prefix.size(), extras);
}

std::ostream& operator<<(std::ostream& out, const Array& array) {
  // A stream does not say whether its precision was set, so its default of 6 stands for NumPy's.
  const auto precision = static_cast<int>(std::clamp<std::streamsize>(out.precision(), 0, 17));
  if (precision == 6 || array.size() == 0) return out << to_string(array);
  return out << Printer(deriving::without_gradient(array), false, precision).block(0);
}

} // namespace claret
