// Plain structs as the arguments and results of compile and grad.

#include "support.hpp"

namespace {

struct Clock {
  cr::Scalar now;
  cr::Scalar step = 0.5;
};

struct State {
  Array u;
  std::vector<Array> history;
  Clock clock;
  int stride = 1;
};

State advanced(State s) {
  s.history[0] = s.u;
  s.u = s.u * s.stride + s.clock.now;
  s.clock.now += s.clock.step;
  return s;
}

State first_state() {
  return {stored({1, 2}), {stored({0, 0})}, {0.0}, 2};
}

TEST(states, AreReturnedAndRepeated) {
  const auto step = cr::compile(advanced);
  const State last = step.repeat(3, first_state());
  EXPECT_ITEMS(last.u, 10, 18);
  EXPECT_ITEMS(last.history[0], 4.5, 8.5);
  EXPECT_EQ(last.clock.now, 1.5);
  EXPECT_EQ(step.recordings(), 1U);
}

TEST(states, AreChangedThroughAReference) {
  const auto step = cr::compile([](State& s, const Array& push) {
    s = advanced(s);
    s.u += push;
  });
  State s = first_state();
  step(s, stored({0, 0}));
  step.repeat(2, s, stored({0, 0}));
  EXPECT_ITEMS(s.u, 10, 18);
  const auto is_large = [](const State& now, const Array& /*push*/) { return now.u(0) > 40; };
  step.repeat_until(is_large, 99, s, stored({1, 0}));
  EXPECT_ITEMS(s.u, 48, 77);
  EXPECT_EQ(s.clock.now, 2.5);
  EXPECT_EQ(step.recordings(), 1U);
}

TEST(states, EveryReferenceIsChangedOrIsAnError) {
  Array a = stored({1});
  cr::Scalar t = 0;
  int calls = 0;
  const auto step = cr::compile([](Array& own, cr::Scalar& time, int& count) {
    if (time++ == 3) throw cr::ValueError("late");
    own = own + 1;
    ++count;
  });
  EXPECT_ERROR(ValueError, "late", step.repeat(10, a, t, calls));
  EXPECT_ITEMS(a, 4);
  EXPECT_EQ(t, 3);
  EXPECT_EQ(calls, 3);
  EXPECT_ITEMS(cr::compile([](Array& own) { return own += 1; })(a), 5);
  EXPECT_ERROR(ValueError, "return both", cr::compile([](Array& own) { return own = own + 1; })(a));
}

TEST(states, MayHaveEmptyFields) {
  struct Lazy {
    Array cache;
    std::optional<Array> last;
    std::complex<double> phase{2, 1};
  };
  const auto step = cr::compile([](Lazy& s, const Array& x) {
    s.cache = s.last ? x + *s.last * s.phase.real() : x + 0;
    s.last = s.cache;
  });
  Lazy state;
  step.repeat(4, state, stored({1}));
  EXPECT_ITEMS(state.cache, 15);
  EXPECT_EQ(step.recordings(), 2U);
}

TEST(states, HaveGradientsByTheirArrays) {
  struct Line {
    Array slope;
    Array height;
    double scale;
  };
  const auto at_three = [](const Line& line) {
    return cr::sum(line.scale * (3 * line.slope + line.height));
  };
  const Line line{stored({1}), stored({2}), 10};
  const Line gradient = cr::grad(at_three)(line);
  EXPECT_ITEMS(gradient.slope, 30);
  EXPECT_ITEMS(gradient.height, 10);
  EXPECT_TRUE(std::isnan(gradient.scale));
  EXPECT_ITEMS(cr::jvp(at_three, line, {stored({1}), stored({1}), 0}).second, 40);
  EXPECT_ERROR(ValueError, "a number has no derivative", cr::jvp(at_three, line, line));
  EXPECT_ERROR(TypeError, "make it an Array",
               cr::grad([](double x) { return cr::full({}, x); })(2.0));
  EXPECT_ITEMS(cr::vmap(at_three)(Line{stored({1, 2}), stored({0, 1}), 1}), 3, 7);
}

} // namespace
