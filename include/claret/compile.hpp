// Recording a function once, so that later calls cost the host almost nothing. It is optional: the
// results are those of the plain function.
#pragma once

#include <claret/detail/recordings.hpp>

#include <functional>

namespace claret {

/// The options of compile().
struct CompileOptions {
  /// Whether a function that cannot be replayed throws ValueError, instead of running as plain
  /// code.
  bool strict = false;
};

template <class Signature>
class Compiled;

/// A function that is recorded at its first call with given shapes, strides, dtypes and aliasing,
/// and replayed at later ones. Copies share the recordings, and threads may share a Compiled.
///
/// Its parameters and its result may be Arrays, Scalars, plain numbers, and vectors, tuples, pairs,
/// std::arrays and plain structs of those. One that returns nothing may change the arguments
/// that it takes by reference. A Scalar goes to the kernels as an argument, whereas each value of
/// a plain number has a recording of its own. Arrays and Generators that the function captures are
/// used afresh at each call, but all else that it captures, and all that it does on the host, is
/// fixed when it is recorded. It may not keep an array that it computes. A function that reads
/// items on the host runs as plain code, and one line on stderr says so.
template <class Result, class... Parameters>
class Compiled<Result(Parameters...)> {
  static constexpr bool has_references = (compiling::Mutable<Parameters> || ...);
  /// If so, its body returns all the arguments as it has left them.
  static constexpr bool updates = has_references && std::is_void_v<Result>;

  template <class Parameter>
  using Passed = std::conditional_t<updates && compiling::Mutable<Parameter>, Parameter,
                                    const std::decay_t<Parameter>&>;

  /// Whether its results can be its next arguments.
  static constexpr bool feeds_back =
      std::is_void_v<Result> ||
      std::same_as<std::tuple<Result>, std::tuple<std::decay_t<Parameters>...>> ||
      compiling::is_tuple_of<Result, std::decay_t<Parameters>...>;

public:
  /// Wraps a function. Nothing is recorded until the first call. The file and the line are for
  /// messages.
  explicit Compiled(std::function<Result(Parameters...)> function,
                    const CompileOptions& options = {}, const char* file = __builtin_FILE(),
                    int line = __builtin_LINE())
      : compiled_{flattened(std::move(function)), options.strict, file, line} {}

  /// Replays the recording that suits these arguments, and first records one if there is none.
  Result operator()(Passed<Parameters>... arguments) const {
    return result_of(compiled_.call(compiling::flatten(arguments...)), arguments...);
  }

  /// Calls the function `count` times, each time with the last results as its arguments. One that
  /// returns nothing gets the same arguments each time.
  Result repeat(Int count, Passed<Parameters>... state) const requires feeds_back {
    return looped([&](compiling::Flat& flat) { compiled_.repeat(count, flat); }, state...);
  }

  /// Repeats the function until `done(state...)` is true, and at most `limit` times. The result is
  /// that of the plain while loop, but if `done` gives an Array, the host looks at it only now and
  /// then. Like the function, `done` may be recorded, and so must have no effects on the host.
  template <class Done>
  Result repeat_until(const Done& done, Int limit, Passed<Parameters>... state) const {
    static_assert(feeds_back,
                  "repeat_until: the function must return its next arguments, or nothing");
    const auto is_done = [&](const compiling::Flat& flat) -> std::variant<bool, Array> {
      return std::apply(done, compiling::unflatten<Arguments>(flat));
    };
    return looped([&](compiling::Flat& flat) { compiled_.repeat_until(is_done, limit, flat); },
                  state...);
  }

  /// Describes the kernels that a call with these arguments would launch, and runs nothing.
  std::string explain(const std::decay_t<Parameters>&... arguments) const {
    return compiled_.explain(compiling::flatten(arguments...));
  }

  /// Returns how many times the function has been recorded.
  std::size_t recordings() const { return compiled_.recordings.count(); }

private:
  using Arguments = std::tuple<std::decay_t<Parameters>...>;

  static compiling::Body flattened(std::function<Result(Parameters...)> function) {
    return [call = std::move(function)](const compiling::Flat& flat) {
      auto arguments = compiling::unflatten<Arguments>(flat);
      if constexpr (std::is_void_v<Result>) {
        std::apply(call, arguments);
        return updates ? compiling::flatten(arguments) : compiling::Flat();
      } else {
        compiling::Flat results = compiling::flatten(std::apply(call, arguments));
        if (has_references && !are_same(flat, compiling::flatten(arguments))) {
          throw ValueError(
              "compile: a function that returns a value cannot also change an argument "
              "through a reference; return both, or return nothing");
        }
        return results;
      }
    };
  }

  /// If a step throws, the references get the state that the steps before it have left.
  template <class Loop>
  static Result looped(const Loop& loop, Passed<Parameters>... state) {
    compiling::Flat flat = compiling::flatten(state...);
    try {
      loop(flat);
    } catch (...) {
      if constexpr (updates) result_of(flat, state...);
      throw;
    }
    return result_of(flat, state...);
  }

  static Result result_of([[maybe_unused]] const compiling::Flat& flat,
                          [[maybe_unused]] Passed<Parameters>... arguments) {
    if constexpr (!std::is_void_v<Result>) {
      return compiling::unflatten<Result>(flat);
    } else if constexpr (updates) {
      compiling::FlatReader reader(flat);
      const auto update = [&]<class T>(T& argument) {
        [[maybe_unused]] auto next = reader.take<std::remove_const_t<T>>();
        if constexpr (!std::is_const_v<T>) argument = std::move(next);
      };
      (update(arguments), ...);
    }
  }

  compiling::CompiledBody compiled_;
};

template <class Signature, class... Rest>
Compiled(std::function<Signature>, Rest...) -> Compiled<Signature>;

/// Compiles a function or a lambda, whose parameters must not be `auto`.
template <class Function>
auto compile(Function function, const CompileOptions& options = {},
             const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  if constexpr (requires { std::function(std::move(function)); }) {
    return Compiled(std::function(std::move(function)), options, file, line);
  } else {
    static_assert(sizeof(Function) == 0, "compile: give each parameter its type, and not auto");
    return function;
  }
}

} // namespace claret
