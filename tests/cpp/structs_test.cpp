// Arrays of the user's own structs.

#include "support.hpp"

namespace {

enum class Charge : std::int8_t { Negative = -1, Positive = 1 };

struct Colour {
  std::uint8_t red, green, blue;
  bool operator==(const Colour&) const = default;
};

struct Particle {
  std::array<float, 2> position;
  float mass;
  Colour colour;
  Charge charge;
  std::int16_t cells[2][3];
  bool operator==(const Particle&) const = default;
};

const std::vector<Particle> three{{{1, 2}, 3, {4, 5, 6}, Charge::Negative, {{1, 2, 3}, {4, 5, 6}}},
                                  {{7, 8}, 9, {1, 2, 3}, Charge::Positive, {}},
                                  {{0, 1}, 2, {9, 8, 7}, Charge::Positive, {}}};

TEST(structs, AreMovedWhole) {
  const Array a = cr::to_device(three);
  EXPECT_SHAPE(a, 3);
  EXPECT_EQ(a.dtype(), cr::dtype_of<Particle>());
  EXPECT_EQ(a.get<Particle>(), three);
  EXPECT_EQ(a(1).item<Particle>(), three[1]);
  EXPECT_EQ(a.reverse().copy().get<Particle>(), std::vector(three.rbegin(), three.rend()));
  const Array mass = a.field(&Particle::mass);
  EXPECT_EQ(a(cr::argsort(mass)).get<Particle>(), (std::vector{three[2], three[0], three[1]}));
  EXPECT_EQ(a(mass > 2).get<Particle>(), (std::vector{three[0], three[1]}));
  EXPECT_EQ(cr::where(mass > 3, a(0), a).get<Particle>(),
            (std::vector{three[0], three[0], three[2]}));
  EXPECT_EQ(cr::concat({a, cr::zeros(1, a.dtype())}).get<Particle>()[3], Particle{});
  a(0) = cr::Item(three[2]);
  a(2) = a(1);
  EXPECT_EQ(a.get<Particle>(), (std::vector{three[2], three[1], three[1]}));
}

TEST(structs, FieldsAreViews) {
  const Array a = cr::to_device(three);
  EXPECT_ITEMS(a.field(&Particle::position), 1, 2, 7, 8, 0, 1);
  EXPECT_ITEMS(a.reverse().field(&Particle::charge), 1, 1, -1);
  EXPECT_SHAPE(a.field(&Particle::cells), 3, 2, 3);
  EXPECT_ITEMS(a(0).field(&Particle::cells)(1), 4, 5, 6);

  const Array before = a.field(&Particle::mass) + 0;
  a.field(&Particle::mass) = a.field(&Particle::position).sum(1);
  a(slice(1, {})).field(&Particle::mass) *= 2;
  EXPECT_ITEMS(before, 3, 9, 2);
  std::vector<Particle> wanted = three;
  wanted[1].mass = 30;
  EXPECT_EQ(a.get<Particle>(), wanted);
}

TEST(structs, MayBeNestedAndOfAnySize) {
  const Array colours = cr::to_device(std::vector<Colour>{{1, 2, 3}, {4, 5, 6}});
  EXPECT_ITEMS(colours.field(&Colour::blue), 3, 6);
  EXPECT_EQ(cr::to_string(colours), "[(1, 2, 3) (4, 5, 6)]");
  EXPECT_ITEMS(cr::to_device(three).field(&Particle::colour).field(&Colour::green), 5, 2, 8);

  struct Point {
    float x, y, z;
  };
  struct Tag {
    int id;
    float weight;
  };
  struct Body {
    Point position;
    Tag tag;
  };
  const Array bodies = cr::to_device(std::vector<Body>{{{1, 2, 3}, {4, 5}}, {{6, 7, 8}, {9, 10}}});
  bodies.field(&Body::position) *=
      bodies.field(&Body::tag).field(&Tag::weight)(slice(), cr::newaxis);
  EXPECT_ITEMS(bodies.field(&Body::position).field(&Point::y), 10, 70);
  EXPECT_ERROR(TypeError, "field()", bodies.field(&Body::tag) * 2);
}

TEST(structs, ThatAreVectorsGiveTheirNumbers) {
  struct alignas(16) Padded {
    float x, y, z;
  };
  struct Made {
    Made() = default;
    Made(float a, float b) : x(a), y(b) {}
    float x, y;
  };
  struct Mixed {
    float x, y, z;
    int id;
  };
  struct All {
    Padded padded;
    Made made;
    Mixed mixed;
  };
  const Array all = cr::to_device({All{{1, 2, 3}, {4, 5}, {6, 7, 8, 9}}});
  EXPECT_ITEMS(all.field(&All::padded), 1, 2, 3);
  EXPECT_ITEMS(all.field(&All::padded).field(&Padded::z), 3);
  EXPECT_ITEMS(all.field(&All::made), 4, 5);
  EXPECT_TRUE(all.field(&All::mixed).dtype().is_struct());
  EXPECT_ITEMS(all.field(&All::mixed).field(&Mixed::id), 9);
}

TEST(structs, GoToKernelsAndCompiledFunctions) {
  const cr::Kernel weigh = cr::Program(R"(
    typedef struct { float position[2], mass; uchar colour[3]; char charge; short cells[6]; } P;
    kernel void weigh(global P* p) { p[get_global_id(0)].mass *= p[get_global_id(0)].charge; })")
                               .kernel("weigh");
  const Array a = cr::to_device(three);
  const auto step = cr::compile([&](const Array& particles) {
    particles.field(&Particle::mass) += 1;
    weigh({.global = particles.size()}, particles);
  });
  step.repeat(3, a(slice({}, {}, 2)));
  EXPECT_ITEMS(a.field(&Particle::mass), -4, 9, 5);
  EXPECT_EQ(step.recordings(), 1U);
}

TEST(structs, AreNotTakenForNumbersOrForOtherStructs) {
  const cr::Program program(R"(
    typedef struct { float3 position; float mass; } P;
    kernel void wide(global P* p) {}
    kernel void floats(global float* p) {})");
  const Array a = cr::to_device(three);
  EXPECT_ERROR(TypeError, "28 bytes, but the kernel's have 32", program.kernel("wide").task(a));
  EXPECT_ERROR(TypeError, "field()", program.kernel("floats").task(a));
  EXPECT_ERROR(TypeError, "field()", a * 2);
  EXPECT_ERROR(TypeError, "field()", a.max());
  EXPECT_ERROR(TypeError, "field()", a(0) = 1.0);
  EXPECT_ERROR(TypeError, "field()", cr::ones(2, a.dtype()));
  EXPECT_ERROR(TypeError, "field()", cr::where(cr::arange(3) > 0, a, 7));
  EXPECT_ERROR(TypeError, "field()", a.cumsum());
  EXPECT_ERROR(TypeError, "field()", a.astype(cr::float32));
  EXPECT_ERROR(TypeError, "field()", a(slice()) = cr::ones(3));
  EXPECT_ERROR(TypeError, "field()", a.get<float>());
  EXPECT_ERROR(TypeError, "not struct[3 bytes]", a.field(&Colour::red));
}

} // namespace
