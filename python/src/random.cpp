// The submodule behind claret.random.

#include "bindings.hpp"
#include "host.hpp"

#include <nanobind/stl/pair.h>

namespace bindings {
namespace {

using cr::Operand;
using cr::random::Generator;
using cr::random::Size;
using GeneratorClass = nb::class_<Generator>;

cr::Shape shape_for(const Size& size, const Out& out) {
  if (size || out.object.is_none()) return size.value_or(cr::Shape());
  return Context{"out"}.to<cr::Shape>(out.object.attr("shape"));
}

/// Uniform draws that stay below 1 even if `out` rounds them to a narrower float.
Array below_one(const Array& draws, const Out& out) {
  if (out.object.is_none()) return draws;
  const auto dtype = Context{"out"}.to<DType>(out.object.attr("dtype"));
  if (dtype.kind() != cr::Kind::Real || dtype.itemsize() >= draws.itemsize()) return draws;
  return cr::minimum(draws, 1 - cr::finfo(dtype).eps / 2);
}

/// The object as an array. Host data goes to the generator's queue.
Array on_queue(const char* name, const Generator& generator, nb::handle given) {
  const nb::object queue = nb::cast(generator.queue());
  return Context{name, std::array<nb::handle, 1>{queue}}.to<Array>(given);
}

/// Items that no device can hold, such as strings, as NumPy's array. Otherwise it gives None.
nb::object as_host_items(nb::handle given) {
  if (as_array(given) != nullptr) return nb::none();
  const nb::object items = numpy("asanyarray")(given);
  const bool are_numbers =
      nb::cast<bool>(nb::str("biufc").attr("__contains__")(items.attr("dtype").attr("kind")));
  return are_numbers || has_no_axes(items) ? nb::none() : items;
}

/// Picks from a list of any items, at the places that `draw` gives for its length.
template <class Draw>
Any drawn_from(const char* name, const Generator& generator, nb::handle list, cr::Int axis,
               const Draw& draw) {
  const nb::object items = as_host_items(list);
  if (items.is_none()) {
    const Array own = on_queue(name, generator, list);
    return as_result(cr::take(own, draw(own.shape(axis)), axis.value));
  }
  const auto length = nb::cast<std::int64_t>(numpy("size")(items, axis.value));
  return items.attr("take")(download(draw(length)), axis.value);
}

/// A parameter of a distribution. NumPy's scalars become numbers, which are checked with no wait.
Operand parameter(const char* name, const Generator& generator, nb::handle given) {
  const bool is_number = has_no_axes(given) && as_array(given) == nullptr;
  return is_number ? Operand(Context{name}.to<cr::Scalar>(given))
                   : on_queue(name, generator, given);
}

/// Whether these are all numbers, for which the simplest distributions have overloads of their own.
template <class... Likes>
bool are_numbers(const Likes&... given) {
  return (... && (has_no_axes(given.object) && as_array(given.object) == nullptr));
}

double number(const char* name, Like<Operand> given) {
  const auto value = Context{name}.to<cr::Scalar>(given.object);
  if (value.kind() == cr::Kind::Complex) Context{name}.refuse(given.object, "a real number");
  return value.real();
}

template <class>
using Given = Like<Operand>;

/// Defines a distribution, with an argument for each of its parameters.
template <class Method, class... Args>
void def_draw(GeneratorClass& generator, const char* name, Method method, const char* doc,
              const Args&... parameters) {
  const auto draw = [name, method](Generator& self, Given<Args>... given, Like<cr::Shape> size,
                                   auto... dtype) {
    const Context context{name};
    return cr::as_scalar((self.*method)(parameter(name, self, given.object)...,
                                        context.to<Size>(size.object),
                                        context.to<MaybeDType>(dtype.object)...));
  };
  if constexpr (std::invocable<Method, Generator&, std::conditional_t<true, Operand, Args>...,
                               Size>) {
    generator.def(
        name,
        [draw](Generator& self, Given<Args>... given, Like<cr::Shape> size) {
          return draw(self, given..., size);
        },
        parameters..., optional("size"), doc);
  } else {
    generator.def(
        name,
        [draw](Generator& self, Given<Args>... given, Like<cr::Shape> size, Like<DType> dtype) {
          return draw(self, given..., size, dtype);
        },
        parameters..., optional("size"), nb::kw_only(), optional("dtype"), doc);
  }
}

void bind_distributions(GeneratorClass& generator) {
  def_draw(generator, "beta", &Generator::beta,
           "Draws from the beta distribution: the share of the first of two gamma variables in "
           "their sum.",
           "a"_a, "b"_a);
  def_draw(generator, "chisquare", &Generator::chisquare,
           "Draws from the chi-square distribution: the sum of the squares of df standard normal "
           "variables.",
           "df"_a);
  def_draw(
      generator, "noncentral_chisquare", &Generator::noncentral_chisquare,
      "Draws the sum of the squares of df normal variables whose squared means add up to nonc.",
      "df"_a, "nonc"_a);
  def_draw(generator, "f", &Generator::f,
           "Draws from the F distribution: the ratio of two chi-square variables, each over its "
           "degrees of freedom.",
           "dfnum"_a, "dfden"_a);
  def_draw(generator, "noncentral_f", &Generator::noncentral_f,
           "Draws from the F distribution with a noncentral numerator.", "dfnum"_a, "dfden"_a,
           "nonc"_a);
  def_draw(generator, "gamma", &Generator::gamma,
           "Draws from the gamma distribution, whose mean is shape * scale.", "shape"_a,
           "scale"_a = 1.0);
  def_draw(generator, "gumbel", &Generator::gumbel,
           "Draws from Gumbel's distribution, that of the largest of many light-tailed variables.",
           "loc"_a = 0.0, "scale"_a = 1.0);
  def_draw(generator, "laplace", &Generator::laplace,
           "Draws from Laplace's distribution, which is exponential on both sides of loc.",
           "loc"_a = 0.0, "scale"_a = 1.0);
  def_draw(generator, "logistic", &Generator::logistic,
           "Draws from the distribution whose cumulative function is the logistic curve.",
           "loc"_a = 0.0, "scale"_a = 1.0);
  def_draw(generator, "lognormal", &Generator::lognormal,
           "Draws the exponential of a normal variable with this mean and standard deviation.",
           "mean"_a = 0.0, "sigma"_a = 1.0);
  def_draw(generator, "pareto", &Generator::pareto,
           "Draws from Lomax's form of the Pareto distribution, which starts at 0.", "a"_a);
  def_draw(generator, "power", &Generator::power,
           "Draws numbers from 0 to 1, with a density in proportion to x ** (a - 1).", "a"_a);
  def_draw(generator, "rayleigh", &Generator::rayleigh,
           "Draws from Rayleigh's distribution: the length of a vector of two normal variables.",
           "scale"_a = 1.0);
  def_draw(generator, "standard_cauchy", &Generator::standard_cauchy,
           "Draws from Cauchy's distribution: the ratio of two standard normal variables.");
  def_draw(generator, "standard_t", &Generator::standard_t,
           "Draws from Student's t distribution with df degrees of freedom.", "df"_a);
  def_draw(generator, "triangular", &Generator::triangular,
           "Draws numbers from left to right, with a density that peaks at mode.", "left"_a,
           "mode"_a, "right"_a);
  def_draw(generator, "vonmises", &Generator::vonmises,
           "Draws angles from -pi to pi, which gather at mu with the concentration kappa.", "mu"_a,
           "kappa"_a);
  def_draw(generator, "wald", &Generator::wald, "Draws from the inverse Gaussian distribution.",
           "mean"_a, "scale"_a);
  def_draw(generator, "weibull", &Generator::weibull,
           "Draws from Weibull's distribution: an exponential variable to the power 1 / a.", "a"_a);
  def_draw(generator, "binomial", &Generator::binomial,
           "Draws the number of successes in n trials, each with the chance p.", "n"_a, "p"_a);
  def_draw(generator, "negative_binomial", &Generator::negative_binomial,
           "Draws the number of failures before the n-th success.", "n"_a, "p"_a);
  def_draw(generator, "poisson", &Generator::poisson,
           "Draws the number of events in an interval where lam are expected.", "lam"_a = 1.0);
  def_draw(generator, "geometric", &Generator::geometric,
           "Draws the number of trials up to and including the first success.", "p"_a);
  def_draw(generator, "hypergeometric", &Generator::hypergeometric,
           "Draws the number of good items in a sample that is drawn without replacement.",
           "ngood"_a, "nbad"_a, "nsample"_a);
  def_draw(generator, "logseries", &Generator::logseries,
           "Draws integers k from 1 up, with chances in proportion to p ** k / k.", "p"_a);
  def_draw(generator, "zipf", &Generator::zipf,
           "Draws integers k from 1 up, with chances in proportion to k ** -a.", "a"_a);
  def(
      generator, "standard_exponential",
      [](Generator& self, const Size& size, MaybeDType dtype, std::string_view method, Out out) {
        choose<int>("standard_exponential: method", method, {"zig", "inv"});
        return deliver("standard_exponential", self.exponential(1, shape_for(size, out), dtype),
                       out);
      },
      optional("size"), optional("dtype"), "method"_a = "zig", optional("out"),
      "Draws from the exponential distribution with mean 1. Both methods invert the distribution.");
  def(
      generator, "standard_gamma",
      [](Generator& self, Like<Operand> shape, const Size& size, MaybeDType dtype, Out out) {
        const Size wanted = out.object.is_none() ? size : shape_for(size, out);
        return deliver(
            "standard_gamma",
            self.gamma(parameter("standard_gamma", self, shape.object), 1, wanted, dtype), out);
      },
      "shape"_a, optional("size"), optional("dtype"), optional("out"),
      "Draws from the gamma distribution with a scale of 1.");
}

/// The methods "svd" and "eigh" are the same for a symmetric matrix.
Array covariance_factor(const Array& cov, std::string_view method, std::string_view check,
                        double tolerance) {
  choose<int>("multivariate_normal: method", method, {"svd", "eigh", "cholesky"});
  choose<int>("multivariate_normal: check_valid", check, {"warn", "raise", "ignore"});
  if (method == "cholesky") return cr::linalg::cholesky(cov);
  const auto [values, vectors] = cr::linalg::eigh(cov);
  Array factor = vectors * cr::sqrt(cr::abs(values));
  const double slack = std::max(tolerance, 100 * cr::finfo(values.dtype()).eps);
  if (check == "ignore" ||
      cr::all(cr::isclose(cr::matmul(factor, factor.transpose()), cov, slack, slack, false)))
    return factor;
  constexpr const char* message =
      "multivariate_normal: the covariance is not symmetric and positive semidefinite";
  if (check == "raise") throw cr::ValueError(message);
  if (PyErr_WarnEx(PyExc_RuntimeWarning, message, 1) != 0) throw nb::python_error();
  return factor;
}

void bind_vectors(GeneratorClass& generator) {
  def(
      generator, "dirichlet",
      [](Generator& self, Like<Array> alpha, const Size& size) {
        return self.dirichlet(on_queue("dirichlet", self, alpha.object), size);
      },
      "alpha"_a, optional("size"),
      "Draws shares that add up to 1, with means in proportion to alpha.");
  def(
      generator, "multinomial",
      [](Generator& self, Like<Operand> n, Like<Array> pvals, const Size& size) {
        return self.multinomial(parameter("multinomial", self, n.object),
                                on_queue("multinomial", self, pvals.object), size);
      },
      "n"_a, "pvals"_a, optional("size"), "Draws how many of n trials fall to each kind.");
  def(
      generator, "multivariate_hypergeometric",
      [](Generator& self, Like<Array> colors, cr::Int nsample, const Size& size,
         std::string_view method) {
        choose<int>("multivariate_hypergeometric: method", method, {"marginals", "count"});
        return self.multivariate_hypergeometric(
            on_queue("multivariate_hypergeometric", self, colors.object), nsample, size);
      },
      "colors"_a, "nsample"_a, optional("size"), "method"_a = "marginals",
      "Draws how many items of each colour are in a sample that is drawn without replacement.");
  def(
      generator, "multivariate_normal",
      [](Generator& self, Like<Array> mean, Like<Array> cov, const Size& size,
         std::string_view check_valid, double tol, std::string_view method) {
        constexpr const char* name = "multivariate_normal";
        return self.multivariate_normal(
            on_queue(name, self, mean.object),
            covariance_factor(on_queue(name, self, cov.object), method, check_valid, tol), size);
      },
      "mean"_a, "cov"_a, optional("size"), "check_valid"_a = "warn", "tol"_a = 1e-8, nb::kw_only(),
      "method"_a = "svd", "Draws normal vectors with this mean and covariance.");
}

} // namespace

void bind_random(nb::module_& module) {
  nb::module_ random = module.def_submodule("random");
  GeneratorClass generator(random, "Generator",
                           "A seeded stream of Philox4x32-10 numbers, the same on every "
                           "device. Draws fuse into the expressions that use them.");
  def(
      generator, "__init__",
      [](Generator* self, std::optional<std::uint64_t> seed, const Placement& device) {
        const auto fresh = [] {
          cr::compiling::cannot_replay(
              "Generator", "would get the same seed at every call; make the Generator outside it");
          return nb::cast<std::uint64_t>(nb::module_::import_("secrets").attr("randbits")(64));
        };
        new (self) Generator(seed ? *seed : fresh(), device.queue);
      },
      optional("seed"), nb::kw_only(), optional("device"),
      "Without a seed, it takes one from the system.");
  generator.def_prop_ro("seed", &Generator::seed, "The seed of the stream.")
      .def_prop_rw("position", &Generator::position, &Generator::seek,
                   "The Philox counter of the next draw.")
      .def("_assign", [](Generator& self, const Generator& other) { self = other; })
      .def_prop_ro("_queue", [](const Generator& self) { return self.queue(); })
      .def("__copy__", [](const Generator& self) { return self; })
      .def("__deepcopy__", [](const Generator& self, nb::handle /*memo*/) { return self; })
      .def("__getstate__",
           [](const Generator& self) { return std::pair(self.seed(), self.position()); })
      .def("__setstate__", [](Generator* self, std::pair<std::uint64_t, std::uint64_t> state) {
        (new (self) Generator(state.first))->seek(state.second);
      });
  def(
      generator, "bits",
      [](Generator& self, const Size& size) { return self.bits(size.value_or(cr::Shape())); },
      optional("size"), "Draws the raw words of the stream, as uint32.");
  def(
      generator, "random",
      [](Generator& self, const Size& size, MaybeDType dtype, Out out) {
        return deliver("random", below_one(self.random(shape_for(size, out), dtype), out), out);
      },
      optional("size"), optional("dtype"), optional("out"), "Draws uniform floats in [0, 1).");
  def(
      generator, "uniform",
      [](Generator& self, Like<Operand> low, Like<Operand> high, const Size& size,
         MaybeDType dtype) {
        constexpr const char* name = "uniform";
        if (are_numbers(low, high))
          return self.uniform(number(name, low), number(name, high), size.value_or(cr::Shape()),
                              dtype);
        return self.uniform(parameter(name, self, low.object), parameter(name, self, high.object),
                            size, dtype);
      },
      "low"_a = 0.0, "high"_a = 1.0, optional("size"), optional("dtype"),
      "Draws uniform floats in [low, high).");
  def(
      generator, "normal",
      [](Generator& self, Like<Operand> loc, Like<Operand> scale, const Size& size,
         MaybeDType dtype) {
        constexpr const char* name = "normal";
        if (are_numbers(loc, scale))
          return self.normal(number(name, loc), number(name, scale), size.value_or(cr::Shape()),
                             dtype);
        return self.normal(parameter(name, self, loc.object), parameter(name, self, scale.object),
                           size, dtype);
      },
      "loc"_a = 0.0, "scale"_a = 1.0, optional("size"), optional("dtype"),
      "Draws from the normal distribution with this mean and standard deviation.");
  def(
      generator, "standard_normal",
      [](Generator& self, const Size& size, MaybeDType dtype, Out out) {
        return deliver("standard_normal", self.normal(0, 1, shape_for(size, out), dtype), out);
      },
      optional("size"), optional("dtype"), optional("out"),
      "Draws from the normal distribution with mean 0 and standard deviation 1.");
  def(
      generator, "exponential",
      [](Generator& self, Like<Operand> scale, const Size& size, MaybeDType dtype) {
        constexpr const char* name = "exponential";
        if (are_numbers(scale))
          return self.exponential(number(name, scale), size.value_or(cr::Shape()), dtype);
        return self.exponential(parameter(name, self, scale.object), size, dtype);
      },
      "scale"_a = 1.0, optional("size"), optional("dtype"),
      "Draws from the exponential distribution with this mean.");
  def(
      generator, "integers",
      [](Generator& self, Like<Operand> low, Like<Operand> high, const Size& size, MaybeDType dtype,
         bool endpoint) {
        const Context context{"integers"};
        const nb::object first = high.object.is_none() ? nb::int_(0) : nb::borrow(low.object);
        const nb::handle end = high.object.is_none() ? low.object : high.object;
        if (has_no_axes(first) && has_no_axes(end)) {
          return self.integers(context.to<cr::Scalar>(first), context.to<cr::Scalar>(end),
                               size.value_or(cr::Shape()), dtype.value_or(cr::int64), endpoint);
        }
        return self.integers(on_queue("integers", self, first), on_queue("integers", self, end),
                             size, dtype.value_or(cr::int64), endpoint);
      },
      "low"_a, optional("high"), optional("size"), optional("dtype"), "endpoint"_a = false,
      "Draws uniform integers in [low, high), or in [0, low).");
  def(
      generator, "permutation",
      [](Generator& self, Like<Array> x, cr::Int axis) {
        const Array items =
            has_no_axes(x.object)
                ? cr::arange(Context{"permutation"}.to<cr::Int>(x.object).value, self.queue())
                : on_queue("permutation", self, x.object);
        return self.permutation(items, axis);
      },
      "x"_a, "axis"_a = 0,
      "Returns a copy of an array, or arange(x), with the slices along an axis in a random order.");
  def(
      generator, "shuffle",
      [](Generator& self, Array* x, cr::Int axis) { x->assign(self.permutation(*x, axis)); }, "x"_a,
      "axis"_a = 0, "Puts an axis in a random order, in place.");
  def(
      generator, "choice",
      [](Generator& self, Like<Array> a, const Size& size, bool replace, Like<Array> p,
         cr::Int axis, bool /*shuffle*/) -> Any {
        const cr::Shape shape = size.value_or(cr::Shape());
        const auto weights =
            p.object.is_none() ? std::nullopt : std::optional(on_queue("choice", self, p.object));
        const auto draw = [&](cr::Int count) {
          return self.choice(count, shape, replace, weights);
        };
        if (has_no_axes(a.object)) return as_result(draw(Context{"choice"}.to<cr::Int>(a.object)));
        return drawn_from("choice", self, a.object, axis, draw);
      },
      "a"_a, optional("size"), "replace"_a = true, optional("p"), "axis"_a = 0, "shuffle"_a = true,
      "Picks along an axis of an array, or from arange(a). The picks are always in a random "
      "order. Those of strings or other objects are made on the host, at places from the device.");
  def(
      generator, "permuted",
      [](Generator& self, Like<Array> x, cr::OptionalInt axis, Out out) {
        return deliver("permuted", self.permuted(on_queue("permuted", self, x.object), axis), out);
      },
      "x"_a, nb::kw_only(), optional("axis"), optional("out"),
      "Returns a copy in which each line along an axis has an order of its own.");
  def(
      generator, "bytes",
      [](Generator& self, cr::Int length) {
        if (length.value < 0) throw cr::ValueError("bytes: the length is negative");
        const auto words = self.bits(length.value / 4 + 1).get<std::uint32_t>();
        return nb::bytes(words.data(), static_cast<std::size_t>(length.value));
      },
      "length"_a, "Draws random bytes, and returns them on the host.");
  def(
      generator, "spawn",
      [](Generator& self, cr::Int n_children) { return self.spawn(n_children); }, "n_children"_a,
      "Returns new generators, whose seeds are drawn from this one.");
  bind_distributions(generator);
  bind_vectors(generator);
}

} // namespace bindings
