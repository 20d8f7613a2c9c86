// What claret/_compile is built on.

#include "bindings.hpp"
#include "guards.hpp"
#include "host.hpp"

#include <nanobind/stl/function.h>
#include <nanobind/stl/pair.h>

#include <chrono>

namespace bindings {
namespace {

using cr::Scalar;
using cr::compiling::Flat;
using cr::compiling::Recorder;
using cr::compiling::Recordings;
using cr::compiling::Replay;

std::vector<Scalar> to_scalars(nb::handle numbers) {
  std::vector<Scalar> scalars;
  for (const nb::handle number : numbers) scalars.push_back(Context{"compile"}.to<Scalar>(number));
  return scalars;
}

cr::compiling::Derivation derivation_of(nb::object function) {
  return [kept = keep_alive(std::move(function))](const std::vector<Scalar>& arguments) {
    nb::list numbers;
    for (const Scalar& number : arguments) numbers.append(to_python_number(number));
    return to_scalars(nb::handle(static_cast<PyObject*>(kept.get()))(numbers));
  };
}

/// The fields of an Ending of endings.py.
struct Ending {
  explicit Ending(std::span<PyObject* const> fields)
      : instructions(fields[0]), result(to_position(fields[1])), following(to_position(fields[2])),
        feedback(fields[3]) {}

  nb::handle instructions;
  std::size_t result;
  std::size_t following;
  nb::handle feedback;
};

/// Replays one call, and as many more as its ending's feedback and `most` allow. Python's objects
/// are brought up to date only at the end, since each step would store to the same places.
class Steps {
public:
  Steps(const Recordings& recordings, Match match)
      : recordings_(recordings), match_(std::move(match)) {}

  Replay start(const nb::dict& endings) {
    return recordings_.replay(match_.arguments, results_, [&](std::int64_t note) {
      ending_ = nb::borrow(PyDict_GetItem(endings.ptr(), nb::int_(note).ptr()));
      return ending_.is_valid();
    });
  }

  /// Returns the last result and the number of steps, and puts the next arguments among the roots.
  nb::object finish(nb::list& roots, std::int64_t most) {
    try {
      if (const nb::handle feedback = Ending(fields_of(ending_)).feedback;
          most > 1 && !feedback.is_none()) {
        roots[1] = nb::none();
        go_on(fields_of(feedback), most);
      }
    } catch (...) {
      conclude(roots); // the steps before the error have been made
      throw;
    }
    return nb::make_tuple(conclude(roots), count_);
  }

private:
  using Clock = std::chrono::steady_clock;
  /// Python gets a turn this often, to run signal handlers and other threads.
  static constexpr std::chrono::milliseconds longest_run{10};

  void go_on(std::span<PyObject* const> feedback, std::int64_t most) {
    const std::span array_sources = fields_of(feedback[0]);
    const std::span number_sources = fields_of(feedback[1]);
    const std::span is_needed = fields_of(feedback[2]);
    const std::size_t given = array_sources.size();
    const Recordings::NoteFilter is_same = [own = results_.note](auto note) { return note == own; };
    Flat next = match_.arguments;
    std::vector<nb::object> objects(given);
    for (const auto end = Clock::now() + longest_run; count_ < most && Clock::now() < end;
         ++count_) {
      for (std::size_t k = 0; k < given; ++k) {
        const std::size_t source = to_position(array_sources[k]);
        const bool is_old = source < given;
        next.arrays[k] = is_old ? match_.arguments.arrays[source] : results_.arrays[source - given];
        objects[k] = is_old ? match_.nodes[match_.array_nodes[source]] : nb::object();
      }
      for (std::size_t k = 0; k < number_sources.size(); ++k)
        next.numbers[k] = results_.numbers[to_position(number_sources[k])];
      let_go(is_needed);
      if (recordings_.replay(next, results_, is_same) != Replay::Done) return;
      std::swap(match_.arguments, next);
      for (std::size_t k = 0; k < given; ++k)
        match_.nodes[match_.array_nodes[k]] = std::move(objects[k]);
    }
  }

  /// Drops what the ending does not need, so that the next step can use its memory.
  void let_go(std::span<PyObject* const> is_needed) {
    for (std::size_t node = 0; count_ == 1 && node < is_needed.size(); ++node) {
      if (is_needed[node] == Py_False) match_.nodes[node].reset();
    }
    for (std::size_t k = 0; k < match_.array_nodes.size(); ++k) {
      if (is_needed[match_.array_nodes[k]] == Py_False) match_.arguments.arrays[k] = Array();
    }
  }

  nb::object conclude(nb::list& roots) {
    for (std::size_t k = 0; k < match_.array_nodes.size(); ++k) {
      nb::object& node = match_.nodes[match_.array_nodes[k]];
      if (!node) node = to_python(match_.arguments.arrays[k]);
    }
    const Ending ending(fields_of(ending_));
    perform(ending.instructions, match_.nodes, results_);
    roots[1] = match_.nodes[ending.following];
    return match_.nodes[ending.result];
  }

  const Recordings& recordings_;
  /// The arguments of the last step. An array that an earlier step has made has no node yet.
  Match match_;
  Flat results_;
  nb::object ending_;
  std::int64_t count_ = 1;
};

/// A pattern starts with its guards and its form.
Any run(const Recordings& recordings, const nb::tuple& patterns, const nb::dict& endings,
        nb::list roots, Like<cr::Int> most) {
  // Inside another compiled function, this one becomes part of that one's recording.
  if (cr::compiling::is_recording()) return nb::cast(Replay::Plain);
  for (const nb::handle pattern : fields_of(patterns)) {
    std::optional<Match> found = match(fields_of(pattern)[0], roots);
    if (!found) continue;
    found->arguments.form = nb::cast<std::string>(nb::handle(fields_of(pattern)[1]));
    Steps steps(recordings, std::move(*found));
    const Replay outcome = steps.start(endings);
    if (outcome == Replay::Plain) return nb::cast(outcome);
    if (outcome == Replay::Done)
      return steps.finish(roots, Context{"repeat"}.to<cr::Int>(most.object).value);
  }
  return nb::cast(Replay::Unrecorded);
}

/// Python may keep this object for longer than the rehearsal, so close() ends that.
struct OpenRecorder {
  Recorder& get() const {
    if (!recorder) throw cr::ValueError("compile: the rehearsal has ended");
    return *recorder;
  }

  std::unique_ptr<Recorder> recorder = std::make_unique<Recorder>(Recorder::Mode::RehearseListed);
};

/// An Iteration of loops.py.
class PythonIteration final : public cr::compiling::Iteration {
public:
  explicit PythonIteration(nb::handle own) : own_(own) {}

  std::vector<Array> arrays() override {
    return nb::cast<std::vector<Array>>(own_.attr("arrays")());
  }
  void replace(const Changes& changes) override { own_.attr("replace")(listed(changes)); }
  void advance() override { own_.attr("advance")(); }
  bool can_be_rehearsed() override { return nb::cast<bool>(own_.attr("can_be_rehearsed")); }

  std::variant<bool, Array> is_done() override {
    const nb::object condition = own_.attr("is_done")();
    if (nb::isinstance<Array>(condition)) return nb::cast<Array>(condition);
    return static_cast<bool>(nb::bool_(condition));
  }

  std::vector<Array> rehearse_step(const Changes& changes) override {
    return nb::cast<std::vector<Array>>(own_.attr("rehearse_step")(listed(changes)));
  }

  Array rehearse_condition(const Changes& changes) override {
    return nb::cast<Array>(own_.attr("rehearse_condition")(listed(changes)));
  }

private:
  static nb::list listed(const Changes& changes) {
    nb::list list;
    for (const std::optional<Array>& array : changes)
      list.append(array ? nb::object(to_python(*array)) : nb::none());
    return list;
  }

  nb::handle own_;
};

void bind_recorder(nb::module_& module) {
  using Self = const OpenRecorder&;
  nb::class_<OpenRecorder>(module, "_Recorder")
      .def(nb::init<>())
      .def("close", [](OpenRecorder& self) { self.recorder.reset(); })
      .def("add_array", [](Self self, const Array& array) { self.get().add_argument(array); })
      .def("add_number",
           [](Self self, nb::handle value) {
             return Variable{self.get().add_argument(Context{"compile"}.to<Scalar>(value))};
           })
      .def("derive",
           [](Self self, nb::handle value) {
             return Variable{self.get().derive(Context{"compile"}.to<Scalar>(value))};
           })
      .def_prop_ro("obstacle", [](Self self) { return self.get().obstacle(); })
      .def("give_up", [](Self self) { self.get().give_up(); })
      .def("keep",
           [](Self self, const Recordings& recordings, std::string form, std::int64_t note,
              std::vector<Array> arrays, nb::handle numbers, nb::object derivation) {
             const Flat results{std::move(arrays), to_scalars(numbers), "", note};
             self.get().keep(recordings, std::move(form), results,
                             derivation_of(std::move(derivation)));
           })
      .def("explain", [](Self self, std::vector<Array> arrays) {
        return self.get().explain({std::move(arrays)});
      });
}

} // namespace

void bind_compile(nb::module_& module) {
  bind_guards(module);
  bind_watching(module);
  nb::class_<Variable>(module, "_Variable")
      .def(
          "__init__",
          [](Variable* self, const Variable& weak, nb::handle dtype) {
            new (self) Variable{weak.scalar(), Context{"compile"}.to<MaybeDType>(dtype)};
          },
          "weak"_a, "dtype"_a.none())
      .def("_fix", [](const Variable& self) { std::ignore = self.scalar().real(); });
  module.def("_is_recording", cr::compiling::is_recording);
  module.def("_is_picked", cr::compiling::is_picked);
  module.def("_without_recording",
             [](nb::handle action) { cr::compiling::without_recording([&] { action(); }); });

  module.def("_repeat_until", [](nb::handle own, Like<cr::Int> limit) {
    PythonIteration iteration(own);
    cr::compiling::repeat_until(iteration, Context{"repeat_until"}.to<cr::Int>(limit.object));
  });

  nb::enum_<Replay>(module, "_Unreplayed")
      .value("UNRECORDED", Replay::Unrecorded)
      .value("PLAIN", Replay::Plain);
  nb::class_<Recordings>(module, "_Recordings")
      .def(nb::init<>())
      .def("run", run)
      .def("is_restless", &Recordings::is_restless)
      .def("wants_recording", &Recordings::wants_recording)
      .def("forms_and_notes", &Recordings::forms_and_notes)
      .def("forget", &Recordings::forget);
  bind_recorder(module);
}

} // namespace bindings
