#include "values.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <complex>
#include <cstdlib>

namespace cli {
namespace {

namespace cr = claret;

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find_first_of(separators);
    parts.push_back(text.substr(0, end));
  }
  return parts;
}

/// The command keeps the "C" locale, so strtod() takes a point for the decimal mark.
std::optional<double> real_number(std::string_view text) {
  const std::string copy(text);
  char* end = nullptr;
  errno = 0;
  const double value = std::strtod(copy.c_str(), &end);
  const bool is_out_of_range = errno == ERANGE && (value == 0 || std::isinf(value));
  const bool is_whole = !copy.empty() && end == copy.data() + copy.size();
  return is_whole && !is_out_of_range ? std::optional(value) : std::nullopt;
}

template <class T, class... Base>
std::optional<T> whole_number(std::string_view text, Base... base) {
  T value{};
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
}

/// Such as 2j or 1-2.5e-3j.
std::optional<std::complex<double>> complex_number(std::string_view text) {
  if (!text.ends_with('j')) return std::nullopt;
  text.remove_suffix(1);
  if (const auto imag = real_number(text)) return std::complex(0.0, *imag);
  for (std::size_t sign = 1; sign < text.size(); ++sign) {
    if (text[sign] != '+' && text[sign] != '-') continue;
    const auto real = real_number(text.substr(0, sign));
    const auto imag = real_number(text.substr(sign));
    if (real && imag) return std::complex(*real, *imag);
  }
  return std::nullopt;
}

cr::Scalar parse_number(std::string_view text) {
  if (text == "true" || text == "false") return text == "true";
  if (const auto integer = whole_number<std::int64_t>(text)) return *integer;
  const bool is_hex = text.starts_with("0x");
  if (const auto large = whole_number<std::uint64_t>(text.substr(is_hex ? 2 : 0), is_hex ? 16 : 10))
    return *large;
  if (const auto real = real_number(text)) return *real;
  if (const auto single = real_number(text.substr(0, text.size() - 1));
      single && text.ends_with('f'))
    return *single;
  if (const auto complex = complex_number(text)) return *complex;
  throw cr::ValueError(fmt::format("'{}' is not a number", text));
}

/// NumPy's name, or OpenCL's for a scalar.
cr::DType parse_dtype(std::string_view name) {
  const std::pair<std::string_view, cr::DType> scalars[] = {
      {"char", cr::int8},    {"uchar", cr::uint8},   {"short", cr::int16},   {"ushort", cr::uint16},
      {"int", cr::int32},    {"uint", cr::uint32},   {"long", cr::int64},    {"ulong", cr::uint64},
      {"half", cr::float16}, {"float", cr::float32}, {"double", cr::float64}};
  for (const auto& [spelling, dtype] : scalars) {
    if (name == spelling) return dtype;
  }
  return cr::DType::from_name(name);
}

/// A number as an array's items, unless they would lose more than precision.
cr::Array filled(const cr::Shape& shape, std::string_view text, cr::DType dtype) {
  const cr::Scalar number = parse_number(text);
  if (number.kind() >= cr::Kind::Real && number.kind() > dtype.kind())
    throw cr::ValueError(fmt::format("{} does not fit {}", text, dtype.name()));
  return cr::full(shape, number, dtype);
}

/// One number for all lanes, or one for each.
cr::Item parse_vector(std::string_view text, cr::DType dtype) {
  const std::vector<std::string_view> lanes = split(text, ",");
  const auto count = static_cast<std::size_t>(dtype.lanes());
  if (lanes.size() != 1 && lanes.size() != count)
    throw cr::ValueError(
        fmt::format("'{}' should be 1 or {} numbers, separated by commas", text, count));
  const cr::DType lane(dtype.scalar_type());
  std::vector<std::byte> bytes(static_cast<std::size_t>(dtype.itemsize()));
  for (std::size_t k = 0; k < count; ++k) {
    filled({}, lanes[k % lanes.size()], lane)
        .get(cr::HostTarget(&bytes[k * static_cast<std::size_t>(lane.itemsize())], 1, lane));
  }
  return {dtype, bytes.data()};
}

/// Words such as linear,repeat,normalized, in any order.
cr::Sampler parse_sampler(std::string_view text) {
  constexpr std::string_view filters[] = {"nearest", "linear"};
  constexpr std::string_view addresses[] = {"none", "clamp_to_edge", "clamp", "repeat",
                                            "mirrored_repeat"};
  cr::Sampler sampler;
  for (const std::string_view word : split(text, ",")) {
    if (const auto* filter = std::ranges::find(filters, word); filter != std::end(filters)) {
      sampler.filter = static_cast<cr::Sampler::Filter>(filter - std::begin(filters));
    } else if (const auto* mode = std::ranges::find(addresses, word); mode != std::end(addresses)) {
      sampler.address = static_cast<cr::Sampler::Address>(mode - std::begin(addresses));
    } else if (word == "normalized") {
      sampler.normalized_coordinates = true;
    } else {
      throw cr::ValueError(fmt::format("'{}' is none of {}, {} and normalized", word,
                                       fmt::join(filters, ", "), fmt::join(addresses, ", ")));
    }
  }
  return sampler;
}

} // namespace

cr::Dims parse_dims(std::string_view text) {
  cr::Dims dims;
  if (text.empty()) return dims;
  for (const std::string_view part : split(text, "x,")) {
    const auto extent = whole_number<std::int64_t>(part);
    if (!extent || *extent < 0)
      throw cr::ValueError(fmt::format("'{}' is not a size such as 24 or 4x6", text));
    dims.push_back(*extent);
  }
  return dims;
}

cr::Array parse_array(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ":");
  std::error_code ignored;
  if (text.ends_with(".npy") || std::filesystem::is_regular_file(text, ignored))
    return cr::load(text);
  if (parts.size() < 2 || parts.size() > 3)
    throw cr::ValueError(
        fmt::format("'{}' is neither a .npy file nor an array such as float32:4x6", text));
  cr::Array zeros = cr::zeros(parse_dims(parts[1]), parse_dtype(parts[0]));
  if (parts.size() == 2) return zeros;
  if (parts[2] != "arange") return filled(zeros.shape(), parts[2], zeros.dtype());
  return cr::arange(zeros.size()).reshape(zeros.shape()).astype(zeros.dtype());
}

cr::Image parse_image(const cr::Parameter& parameter, std::string_view text) {
  constexpr std::string_view prefix = "normalized:";
  cr::ImageOptions options{.normalized = text.starts_with(prefix)};
  for (const int dimensions : {1, 2, 3}) {
    if (parameter.type == fmt::format("image{}d_t", dimensions)) options.dimensions = dimensions;
  }
  return cr::Image(parse_array(text.substr(options.normalized ? prefix.size() : 0)), options);
}

cr::KernelArgument parse_value(const cr::Parameter& parameter, std::string_view text) {
  if (parameter.space == cr::Parameter::Space::Sampler) return parse_sampler(text);
  if (parameter.space == cr::Parameter::Space::Local) {
    // An array that is never evaluated takes no memory, and checks the size.
    const bool has_dtype = text.find(':') != std::string_view::npos;
    const cr::Array items =
        has_dtype
            ? parse_array(text)
            : cr::empty(cr::Shape{parameter.size, cr::empty(parse_dims(text)).size()}, cr::uint8);
    return cr::LocalMemory{static_cast<std::size_t>(items.nbytes())};
  }
  if (parameter.dtype) {
    const bool is_vector = parameter.dtype->lanes() > 1 && !text.ends_with('j');
    return is_vector ? cr::KernelArgument(parse_vector(text, *parameter.dtype))
                     : parse_number(text);
  }
  if (parameter.size == 0) throw cr::ValueError(parameter.type + " needs a host program");
  if (!text.ends_with(".npy"))
    throw cr::ValueError("a struct takes a .npy file that holds its bytes");
  const cr::Array items = cr::load(text);
  cr::KernelArgument::Bytes bytes(static_cast<std::size_t>(items.nbytes()));
  items.get(cr::HostTarget(bytes.data(), static_cast<std::size_t>(items.size()), items.dtype()));
  return cr::KernelArgument(std::move(bytes));
}

} // namespace cli
