// Fits a damped wave to noisy samples, by gradient descent whose step is compiled.

#include <claret/claret.hpp>

#include <iostream>

namespace cr = claret;

struct Wave {
  cr::Array height;
  cr::Array damping;
  cr::Array frequency;

  cr::Array at(const cr::Array& t) const {
    return height * cr::exp(-damping * t) * cr::cos(frequency * t);
  }
};

struct Descent {
  Wave wave;
  cr::Scalar steps = 0;
};

Wave make_wave(float height, float damping, float frequency) {
  return {cr::full({}, height), cr::full({}, damping), cr::full({}, frequency)};
}

int main() try {
  const cr::Array t = cr::linspace(0, 4, 1000);
  const cr::Array samples =
      make_wave(2, 0.5, 3).at(t) + cr::random::Generator(0).normal(0, 0.05, t.shape());
  const auto loss = [&](const Wave& wave) { return cr::square(wave.at(t) - samples).mean(); };

  const auto descend = cr::compile([&](Descent& state) {
    const Wave slope = cr::grad(loss)(state.wave);
    const cr::Scalar rate = 0.5 / cr::sqrt(1 + state.steps / 100);
    state.wave.height -= rate * slope.height;
    state.wave.damping -= rate * slope.damping;
    state.wave.frequency -= rate * slope.frequency;
    state.steps += 1;
  });
  Descent state{make_wave(1, 1, 2)};
  descend.repeat(500, state);

  const auto& [height, damping, frequency] = state.wave;
  std::cout.precision(1);
  std::cout << "height " << height << ", damping " << damping << ", frequency " << frequency << '\n'
            << state.steps << " steps from " << descend.recordings() << " recording\n";
} catch (const std::exception& error) {
  std::cerr << "curve_fit: " << error.what() << '\n';
  return 1;
}
