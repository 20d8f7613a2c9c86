// The submodule behind claret.scipy.special.

#include "bindings.hpp"

#include <claret/special.hpp>

namespace bindings {
namespace {

template <Array (*function)(const Array&)>
void def_map(nb::module_& m, const char* name, const char* doc) {
  def(
      m, name, [](const Array& x, Out out) { return deliver("out", function(x), out); }, "x"_a,
      optional("out"), doc);
}

template <auto function>
void def_pair(nb::module_& m, const char* name, const nb::arg& first, const nb::arg& second,
              const char* doc) {
  def(
      m, name,
      [](cr::Operand a, cr::Operand b, Out out) {
        return deliver("out", function(std::move(a), std::move(b)), out);
      },
      first, second, optional("out"), doc);
}

template <auto function>
void def_triple(nb::module_& m, const char* name, const char* doc) {
  def(
      m, name,
      [](cr::Operand a, cr::Operand b, cr::Operand x, Out out) {
        return deliver("out", function(std::move(a), std::move(b), std::move(x)), out);
      },
      "a"_a, "b"_a, "x"_a, optional("out"), doc);
}

} // namespace

void bind_special(nb::module_& module) {
  namespace special = cr::special;
  nb::module_ m = module.def_submodule("special");
  def_map<special::expit>(m, "expit", "Returns the logistic function, 1 / (1 + exp(-x)).");
  def_map<special::logit>(m, "logit", "Returns the inverse of expit.");
  def_map<special::erfinv>(m, "erfinv", "Returns the inverse of erf.");
  def_map<special::erfcinv>(m, "erfcinv", "Returns the inverse of erfc.");
  def_map<special::ndtr>(m, "ndtr",
                         "Returns the distribution function of a standard normal variable.");
  def_map<special::ndtri>(m, "ndtri", "Returns the inverse of ndtr.");
  def_map<special::gammaln>(m, "gammaln", "Returns log(abs(gamma(x))).");
  def_map<special::digamma>(m, "digamma", "Returns the derivative of gammaln.");
  def_map<special::erfcx>(
      m, "erfcx",
      "Returns exp(x * x) * erfc(x), which neither overflows nor underflows for a large x.");
  def_map<special::j0>(m, "j0", "Returns Bessel's function of the first kind and order 0.");
  def_map<special::j1>(m, "j1", "Returns Bessel's function of the first kind and order 1.");
  def_map<special::y0>(m, "y0", "Returns Bessel's function of the second kind and order 0.");
  def_map<special::y1>(m, "y1", "Returns Bessel's function of the second kind and order 1.");
  def_map<special::i1>(m, "i1",
                       "Returns the modified Bessel function of the first kind and order 1.");
  def_map<special::i0e>(m, "i0e", "Returns exp(-abs(x)) * i0(x), without overflow.");
  def_map<special::i1e>(m, "i1e", "Returns exp(-abs(x)) * i1(x), without overflow.");
  def_map<special::k0>(m, "k0",
                       "Returns the modified Bessel function of the second kind and order 0.");
  def_map<special::k1>(m, "k1",
                       "Returns the modified Bessel function of the second kind and order 1.");
  def_map<special::k0e>(m, "k0e", "Returns exp(x) * k0(x), without underflow.");
  def_map<special::k1e>(m, "k1e", "Returns exp(x) * k1(x), without underflow.");
  def_pair<special::xlogy>(m, "xlogy", "x"_a, "y"_a,
                           "Returns x * log(y), which is 0 where x is, unless y is a NaN.");
  def_pair<special::beta>(m, "beta", "a"_a, "b"_a, "Returns gamma(a) * gamma(b) / gamma(a + b).");
  def_pair<special::betaln>(m, "betaln", "a"_a, "b"_a,
                            "Returns log(abs(beta(a, b))), without overflow.");
  def_pair<special::gammainc>(m, "gammainc", "a"_a, "x"_a,
                              "Returns the regularised lower incomplete gamma function.");
  def_pair<special::gammaincc>(
      m, "gammaincc", "a"_a, "x"_a,
      "Returns 1 - gammainc(a, x), which stays accurate where it is small.");
  def_triple<special::betainc>(m, "betainc", "Returns the regularised incomplete beta function.");
  def_triple<special::betaincc>(
      m, "betaincc", "Returns 1 - betainc(a, b, x), which stays accurate far beyond the mean.");
  def(
      m, "logsumexp",
      [](const Array& a, const cr::Axes& axis, bool keepdims) {
        return special::logsumexp(a, axis, {keepdims});
      },
      "a"_a, optional("axis"), "keepdims"_a = false);
  def(
      m, "weighted_logsumexp",
      [](const Array& a, const Array& b, const cr::Axes& axis, bool keepdims) {
        const auto [log, sign] = special::weighted_logsumexp(a, b, axis, {keepdims});
        return std::pair{log, sign};
      },
      "a"_a, "b"_a, optional("axis"), "keepdims"_a = false);
  def(m, "softmax", special::softmax, "x"_a, optional("axis"),
      "Returns exp(x) / sum(exp(x)), without overflow.");
  def(m, "log_softmax", special::log_softmax, "x"_a, optional("axis"),
      "Returns the logarithm of softmax.");
}

} // namespace bindings
