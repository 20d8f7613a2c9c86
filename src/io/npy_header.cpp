#include "io/npy_header.hpp"

#include "core/error.hpp"
#include "core/shape.hpp"
#include "core/types.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

namespace claret::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
/// Far more than any supported dtype and shape need.
constexpr std::size_t max_header_bytes = std::size_t{1} << 16;
constexpr std::size_t header_alignment = 64;
/// NumPy's letters, in the order of Kind.
constexpr std::string_view kind_letters = "buifc";

struct Lane {
  Type type;
  bool big_endian;

  bool operator==(const Lane&) const = default;
};

/// A type string such as "<f4", "|b1", "?" or "float32".
std::optional<Lane> parse_type(std::string_view text) {
  const bool big_endian = text.starts_with('>');
  if (text.find_first_of("<>=|") == 0) text.remove_prefix(1);
  for (auto type = Type::Bool; type <= Type::Complex128; type = Type(static_cast<int>(type) + 1)) {
    const auto kind = static_cast<std::size_t>(core::kind_of(type));
    const char letter = "?bhiqBHIQefdFD"[static_cast<std::size_t>(type)];
    if (text == fmt::format("{}{}", kind_letters[kind], core::size_of(type)) ||
        text == DType(type).name() || text == std::string_view(&letter, 1)) {
      return Lane{type, big_endian};
    }
  }
  return std::nullopt;
}

/// The names of a lane's field as PyOpenCL writes them: a title, if it has one, and a name.
std::pair<std::string, std::string> field_names(int lane, int lanes) {
  if (lane >= lanes) return {"", "padding0"};
  return {lane < 4 ? std::string(1, "xyzw"[lane]) : "", fmt::format("s{}", lane)};
}

/// Reads the Python dict in a header. Only what a supported dtype needs is understood.
class Parser {
public:
  Parser(const core::Input& file, std::string_view text) : file_(file), rest_(text) {}

  NpyHeader header() {
    std::optional<NpyHeader> described;
    std::optional<Shape> shape;
    std::optional<Order> order;
    sequence('{', '}', [&] {
      const std::string_view key = string();
      expect(':');
      if (key == "descr") {
        described = peek('[') ? vector_type() : scalar_type();
      } else if (key == "shape") {
        shape = Shape();
        sequence('(', ')', [&] { shape->push_back(integer()); });
      } else if (key == "fortran_order") {
        order = boolean() ? Order::F : Order::C;
      } else {
        file_.refuse(fmt::format("its header has the unknown key '{}'", key));
      }
    });
    if (!described || !shape || !order)
      file_.refuse("its header lacks descr, fortran_order or shape");
    return {described->dtype, *shape, *order, described->big_endian};
  }

private:
  NpyHeader scalar_type() {
    const Lane lane = lane_type();
    return {DType(lane.type), {}, Order::C, lane.big_endian};
  }

  Lane lane_type() {
    const std::string_view text = string();
    if (const std::optional<Lane> lane = parse_type(text)) return *lane;
    if (text.substr(0, 2).find('O') != std::string_view::npos)
      file_.refuse<ForeignDTypeError>("it holds pickled Python objects");
    file_.refuse<ForeignDTypeError>(fmt::format("its dtype '{}' is not supported", text));
  }

  NpyHeader vector_type() {
    constexpr std::string_view unsupported =
        "it has a structured dtype that is not an OpenCL vector";
    std::vector<Lane> fields;
    int lanes = 0;
    sequence('[', ']', [&] {
      expect('(');
      std::vector<std::string_view> names;
      if (peek('(')) {
        sequence('(', ')', [&] { names.push_back(string()); });
      } else {
        names.push_back(string());
      }
      const auto is_named = [&](const std::string& name) {
        return std::ranges::count(names, name) > 0;
      };
      const bool is_lane =
          std::cmp_equal(lanes, fields.size()) && is_named(fmt::format("s{}", lanes));
      expect(',');
      if (!(is_lane || is_named("padding0")) || peek('['))
        file_.refuse<ForeignDTypeError>(unsupported);
      fields.push_back(lane_type());
      lanes += is_lane ? 1 : 0;
      if (!accept(")")) file_.refuse<ForeignDTypeError>(unsupported);
    });
    const bool is_width = lanes == 2 || lanes == 3 || lanes == 4 || lanes == 8 || lanes == 16;
    if (!is_width || core::is_complex(fields[0].type) ||
        fields != std::vector(static_cast<std::size_t>(lanes == 3 ? 4 : lanes), fields[0])) {
      file_.refuse<ForeignDTypeError>(unsupported);
    }
    return {DType(fields[0].type, lanes), {}, Order::C, fields[0].big_endian};
  }

  /// Entries between brackets, separated by commas, of which the last may be left out.
  template <class Entry>
  void sequence(char open, char close, const Entry& entry) {
    expect(open);
    while (!peek(close)) {
      entry();
      if (!accept(",")) break;
    }
    expect(close);
  }

  std::string_view string() {
    accept("u");
    const char quote = peek('"') ? '"' : '\'';
    expect(quote);
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(text.size());
    expect(quote);
    return text;
  }

  std::int64_t integer() {
    skip_spaces();
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc()) malformed("an extent");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    accept("L");
    return value;
  }

  bool boolean() {
    if (accept("True")) return true;
    if (!accept("False")) malformed("True or False");
    return false;
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool peek(char next) {
    skip_spaces();
    return rest_.starts_with(next);
  }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(char next) {
    if (!accept({&next, 1})) malformed(fmt::format("'{}'", next));
  }

  [[noreturn]] void malformed(std::string_view expected) const {
    file_.refuse(fmt::format("its header is damaged: expected {}, {} bytes before its end",
                             expected, rest_.size()));
  }

  const core::Input& file_;
  std::string_view rest_;
};

std::string format_descr(DType dtype) {
  if (dtype.is_struct())
    throw TypeError(
        "save: the fields of a struct are not known; save each, or the array's lanes()");
  const std::int64_t size = core::size_of(dtype.scalar_type());
  std::string lane = fmt::format("'{}{}{}'", size == 1 ? '|' : '<',
                                 kind_letters[static_cast<std::size_t>(dtype.kind())], size);
  if (dtype.lanes() == 1) return lane;
  std::string fields;
  for (int k = 0; k < dtype.padded_lanes(); ++k) {
    const auto [title, name] = field_names(k, dtype.lanes());
    const std::string names =
        title.empty() ? fmt::format("'{}'", name) : fmt::format("('{}', '{}')", title, name);
    fields += fmt::format("{}({}, {})", k == 0 ? "" : ", ", names, lane);
  }
  return "[" + fields + "]";
}

} // namespace

NpyHeader read_npy_header(core::Input& file) {
  const std::string start = file.read_up_to(magic.size());
  if (start.starts_with("PK"))
    file.refuse("it is a zip archive, not a .npy file; use load_npz() for a .npz file");
  if (start != magic) file.refuse("it is not a .npy file");
  std::array<std::uint8_t, 2> version{};
  file.read(version.size()).copy(reinterpret_cast<char*>(version.data()), version.size());
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    file.refuse(fmt::format("its format version {}.{} is unknown", version[0], version[1]));
  }
  std::uint32_t length = 0;
  file.read(version[0] == 1 ? 2 : 4).copy(reinterpret_cast<char*>(&length), sizeof length);
  if (length > max_header_bytes) {
    file.refuse(fmt::format("its header claims {} bytes, more than the limit of {}", length,
                            max_header_bytes));
  }
  const std::string text = file.read(length);
  NpyHeader header = Parser(file, text).header();
  try {
    core::check_shape("its header", header.shape);
  } catch (const ValueError& error) {
    file.refuse(error.what());
  }
  return header;
}

std::string format_npy_header(DType dtype, const Shape& shape, Order order) {
  std::string dict = fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}",
                                 format_descr(dtype), order == Order::F ? "True" : "False", shape);
  const std::size_t unpadded = magic.size() + 4 + dict.size() + 1;
  dict.append((header_alignment - unpadded % header_alignment) % header_alignment, ' ') += '\n';
  const char version_and_length[] = {1, 0, static_cast<char>(dict.size()),
                                     static_cast<char>(dict.size() >> 8)};
  return std::string(magic).append(version_and_length, sizeof version_and_length) + dict;
}

} // namespace claret::io
