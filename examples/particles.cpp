// Balls that fall and bounce, kept as structs. Array code moves them through views of their fields,
// and a kernel of your own handles the floor in between.

#include <claret/claret.hpp>

#include <iostream>

namespace cr = claret;

struct Particle {
  float position[2];
  float velocity[2];
  float mass;
  int bounces;
};

constexpr const char* source = R"(
typedef struct {
  float position[2];
  float velocity[2];
  float mass;
  int bounces;
} Particle;

kernel void bounce(global Particle* particles) {
  global Particle* p = particles + get_global_id(0);
  if (p->position[1] < 0 && p->velocity[1] < 0) {
    p->velocity[1] *= -1;
    p->bounces += 1;
  }
})";

int main() try {
  std::vector<Particle> balls;
  for (float height = 1; height <= 100; ++height) balls.push_back({{0, height}, {1, 0}, 2, 0});

  const cr::Array particles = cr::to_device(balls);
  cr::Array position = particles.field(&Particle::position);
  cr::Array velocity = particles.field(&Particle::velocity);
  const cr::Array mass = particles.field(&Particle::mass);
  const cr::Array gravity = cr::to_device({0.0F, -10.0F});
  const auto energy = [&] {
    return mass.dot(cr::square(velocity).sum(1) / 2 - position.dot(gravity));
  };

  std::cout.precision(0);
  std::cout << "energy before: " << energy() << '\n';
  const cr::Kernel bounce = cr::Program(source).kernel("bounce");
  const double dt = 0.01;
  for (int step = 0; step < 500; ++step) {
    position += dt * (velocity + dt / 2 * gravity);
    velocity += dt * gravity;
    bounce({.global = particles.size()}, particles);
  }
  std::cout << "energy after:  " << energy() << '\n';

  particles.get(balls);
  std::cout << "the lowest bounced " << balls.front().bounces << " times, and the highest "
            << balls.back().bounces << '\n';
} catch (const std::exception& error) {
  std::cerr << "particles: " << error.what() << '\n';
  return 1;
}
