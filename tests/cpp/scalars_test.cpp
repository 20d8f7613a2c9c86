// Arithmetic on Scalars, by itself and inside a compiled function.

#include "support.hpp"

namespace {

using cr::Scalar;

TEST(scalars, FollowTheRulesOfArrays) {
  for (const int a : {-7, -2, 0, 3, 8}) {
    for (const int b : {-3, -1, 0, 2}) {
      const Array x = cr::full({}, a);
      EXPECT_ITEMS(x % b, (Scalar(a) % b).real());
      EXPECT_ITEMS(cr::floor_divide(x, b), cr::floor_divide(Scalar(a), b).real());
      EXPECT_ITEMS(cr::fmod(x, b), cr::fmod(Scalar(a), b).real());
      EXPECT_ITEMS(x / 4 % b, (Scalar(a) / 4 % b).real());
      EXPECT_ITEMS(cr::floor_divide(x / 4, b), cr::floor_divide(Scalar(a) / 4, b).real());
    }
  }
  EXPECT_EQ((Scalar(2) * 3 - true).kind(), cr::Kind::Signed);
  EXPECT_EQ(cr::pow(Scalar(3), 39), 4052555153018976267);
  EXPECT_EQ(cr::pow(Scalar(2), -1), 0.5);
  EXPECT_EQ(cr::clip(cr::sign(Scalar(-2.5)) * 4, -3, 3), -3);
  EXPECT_EQ(cr::round(Scalar(2.5)), 2);
  EXPECT_EQ(cr::sqrt(Scalar(std::complex(-4.0, 0.0))), std::complex(0.0, 2.0));
  EXPECT_EQ(cr::arctan2(Scalar(1), 2), std::atan2(1, 2));
  EXPECT_TRUE(std::isnan(cr::maximum(Scalar(NAN), 1).real()));
  EXPECT_TRUE(Scalar(INT64_MAX - 1) < INT64_MAX);
  EXPECT_EQ((std::ostringstream() << -Scalar(2) << ' ' << Scalar(1) / 4).str(), "-2 0.25");
  EXPECT_ITEMS(cr::pow(2, 3), 8);
}

TEST(scalars, RefuseWhatHasNoAnswer) {
  EXPECT_ERROR(OverflowError, "add", Scalar(INT64_MAX) + 1);
  EXPECT_ERROR(OverflowError, "multiply", cr::pow(Scalar(2), 64));
  EXPECT_ERROR(OverflowError, "int64", cr::floor_divide(Scalar(INT64_MIN), -1));
  EXPECT_ERROR(TypeError, "complex", static_cast<void>(Scalar(std::complex(0.0, 1.0)) < 1));
}

TEST(scalars, StayVariablesOfARecording) {
  const auto plain = [](const Array& u, Scalar t, Scalar dt) {
    return std::tuple{u + cr::sin(t + dt / 2) * dt, t + dt, dt};
  };
  const auto step = cr::compile(plain);
  std::tuple<Array, Scalar, Scalar> state{stored({1, 2}), 0.0, 0.25};
  const auto [u, t, dt] = step.repeat(20, std::get<0>(state), 0.0, 0.25);
  for (int k = 0; k < 20; ++k) state = std::apply(plain, state);
  EXPECT_TRUE(same(items(u), items(std::get<0>(state))));
  EXPECT_EQ(t, 5);
  EXPECT_EQ(step.recordings(), 1U);
}

TEST(scalars, AComparisonHasARecordingForEachOutcome) {
  const auto ramped = cr::compile([](const Array& u, Scalar t) { return t < 3 ? u * t : u - t; });
  for (const double t : {1.0, 5.0, 2.0, 3.0, 0.5})
    EXPECT_ITEMS(ramped(stored({4}), t), t < 3 ? 4 * t : 4 - t);
  EXPECT_EQ(ramped.recordings(), 2U);
}

TEST(scalars, ThatOverflowInALaterCallStillThrow) {
  const auto doubled = cr::compile([](Scalar n) { return n * 2; });
  EXPECT_EQ(doubled(4), 8);
  EXPECT_ERROR(OverflowError, "multiply", doubled(INT64_MAX));
  EXPECT_EQ(doubled(5), 10);
}

TEST(scalars, WhoseValueIsReadAreReported) {
  const auto scaled = cr::compile([](const Array& u, Scalar dt) { return u * dt.real(); });
  testing::internal::CaptureStderr();
  for (const double dt : {1, 2, 3, 4}) EXPECT_ITEMS(scaled(stored({2}), dt), 2 * dt);
  EXPECT_NE(testing::internal::GetCapturedStderr().find("compute with the Scalar itself"),
            std::string::npos);
}

} // namespace
