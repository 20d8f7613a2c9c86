#include "io/number_format.hpp"

#include "core/text.hpp"

#include "core/error.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace claret::io {
namespace {

using std::chars_format;

constexpr double least_positional = 1e-4;
/// Items that differ by more than this factor are shown with exponents.
constexpr double widest_positional_range = 1e3;

template <class... Args>
std::string to_chars(Args... args) {
  char text[400]; // the longest double in fixed notation
  return {text, std::to_chars(text, text + sizeof text, args...).ptr};
}

/// The fewest digits that identify the value within its type.
std::string shortest(double value, Type type, chars_format format) {
  if (type == Type::Float32) return to_chars(static_cast<float>(value), format);
  for (int digits = 0; type == Type::Float16; ++digits) {
    const double parsed =
        core::parse_real(to_chars(value, chars_format::scientific, digits)).value_or(value);
    if (Half(parsed).bits == Half(value).bits) return to_chars(parsed, format);
  }
  return to_chars(value, format);
}

double rounded(double value, Type type) {
  if (type == Type::Float16) return Half(value);
  return type == Type::Float32 ? static_cast<float>(value) : value;
}

/// A finite number cut at its point and its "e".
struct Digits {
  std::string whole;
  std::string fraction;
  /// With its sign; empty in fixed notation.
  std::string exponent;

  explicit Digits(const std::string& text) {
    const std::size_t e = std::min(text.find('e'), text.size());
    const std::size_t point = std::min(text.find('.'), e);
    whole = text.substr(0, point);
    if (point < e) fraction = text.substr(point + 1, e - point - 1);
    if (e < text.size()) exponent = text.substr(e + 1);
  }
};

std::string non_finite(double value) {
  if (std::isnan(value)) return "nan";
  return value < 0 ? "-inf" : "inf";
}

std::string with_plus(const std::string& text, bool plus) {
  return plus && !text.starts_with('-') ? "+" + text : text;
}

chars_format notation_for(const std::vector<double>& values, Type type) {
  double least = HUGE_VAL;
  double most = 0;
  for (const double value : values) {
    if (!std::isfinite(value) || value == 0) continue;
    least = std::min(least, std::fabs(value));
    most = std::max(most, std::fabs(value));
  }
  const double limit = type == Type::Float16 ? 1e3 : type == Type::Float32 ? 1e6 : 1e8;
  const bool spread = most >= limit || least < rounded(least_positional, type) ||
                      rounded(most / least, type) > widest_positional_range;
  return spread ? chars_format::scientific : chars_format::fixed;
}

std::vector<std::string> format_reals(const std::vector<double>& values, Type type, bool plus,
                                      int precision) {
  const chars_format notation = notation_for(values, type);
  const auto digits_of = [&](double value) {
    Digits digits(with_plus(shortest(value, type, notation), plus));
    if (std::ssize(digits.fraction) > precision) {
      digits = Digits(with_plus(to_chars(value, notation, precision), plus));
      digits.fraction.erase(digits.fraction.find_last_not_of('0') + 1);
    }
    return digits;
  };

  std::size_t whole = 0;
  std::size_t fraction = 0;
  std::size_t exponent = 0;
  std::size_t width = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) {
      width = std::max(width, with_plus(non_finite(value), plus).size());
      continue;
    }
    const Digits digits = digits_of(value);
    whole = std::max(whole, digits.whole.size());
    fraction = std::max(fraction, digits.fraction.size());
    exponent = std::max(exponent, digits.exponent.size());
  }
  width = std::max(width, whole + 1 + fraction + (exponent > 0 ? exponent + 1 : 0));

  std::vector<std::string> texts;
  for (const double value : values) {
    std::string text;
    if (!std::isfinite(value)) {
      text = with_plus(non_finite(value), plus);
    } else if (notation == chars_format::fixed) {
      const Digits digits = digits_of(value);
      text = fmt::format("{}.{:<{}}", digits.whole, digits.fraction, fraction);
    } else {
      // Where NumPy pads with digits, they are the value's own, not zeros.
      Digits digits = digits_of(value);
      if (digits.fraction.size() < fraction) {
        digits = Digits(with_plus(to_chars(value, notation, static_cast<int>(fraction)), plus));
      }
      text = fmt::format("{}.{}e{}{:0>{}}", digits.whole, digits.fraction, digits.exponent[0],
                         digits.exponent.substr(1), exponent - 1);
    }
    texts.push_back(fmt::format("{:>{}}", text, width));
  }
  return texts;
}

/// `suffix` is added to a whole number in fixed notation.
std::string format_real(double value, Type type, std::string_view suffix) {
  if (!std::isfinite(value)) return non_finite(value);
  const double limit = type == Type::Float16 ? 1e3 : type == Type::Float32 ? 1e6 : 1e16;
  const bool fixed =
      value == 0 || (std::fabs(value) >= least_positional && std::fabs(value) < limit);
  std::string text = shortest(value, type, fixed ? chars_format::fixed : chars_format::scientific);
  return fixed && text.find('.') == std::string::npos ? text.append(suffix) : text;
}

} // namespace

std::vector<std::string> format_items(const std::vector<Scalar>& items, Type type, int precision) {
  std::vector<std::string> texts;
  if (!core::is_inexact(type)) {
    std::size_t width = type == Type::Bool ? 5 : 0;
    for (const Scalar& item : items)
      width = std::max(width, texts.emplace_back(format_scalar(item, type)).size());
    for (std::string& text : texts) text.insert(0, width - text.size(), ' ');
    return texts;
  }
  std::vector<double> parts(items.size());
  std::ranges::transform(items, parts.begin(), &Scalar::real);
  texts = format_reals(parts, core::real_part(type), false, precision);
  if (!core::is_complex(type)) return texts;
  std::ranges::transform(items, parts.begin(), &Scalar::imag);
  std::vector<std::string> imaginary = format_reals(parts, core::real_part(type), true, precision);
  for (std::size_t k = 0; k < texts.size(); ++k) {
    texts[k] += imaginary[k].insert(imaginary[k].find_last_not_of(' ') + 1, 1, 'j');
  }
  return texts;
}

std::string format_scalar(const Scalar& value, Type type) {
  if (type == Type::Bool) return value.bits() != 0 ? "True" : "False";
  if (core::is_integer(type)) return core::to_text(value);
  if (!core::is_complex(type)) return format_real(value.real(), type, ".0");
  std::string imaginary = format_real(value.imag(), core::real_part(type), "") + "j";
  if (value.real() == 0 && !std::signbit(value.real())) return imaginary;
  return fmt::format("({}{})", format_real(value.real(), core::real_part(type), ""),
                     with_plus(imaginary, true));
}

} // namespace claret::io
