// The shallow-water equations on a periodic grid that is shared out among MPI ranks:
//
//     mpirun -n 4 shallow_water [SIDE [STEPS]]
//
// It prints the same bits on any number of ranks whose grid divides SIDE.

#include <claret/mpi.hpp>

#include <iomanip>
#include <iostream>

namespace cr = claret;

namespace {

constexpr double gravity = 9.8;
constexpr double dt = 0.1;

constexpr cr::Slice before = cr::slice(-2);
constexpr cr::Slice inner = cr::slice(1, -1);
constexpr cr::Slice after = cr::slice(2, {});

struct Water {
  cr::Array h;
  cr::Array hv;
  cr::Array hu;
};

/// A step of Lax and Friedrichs' scheme, given the field's fluxes. The halos are left stale.
cr::Array advance(const cr::Array& field, const cr::Array& along_y, const cr::Array& along_x) {
  const cr::Array mean =
      (field(before, inner) + field(after, inner) + field(inner, before) + field(inner, after)) / 4;
  const cr::Array outflow = (along_y(after, inner) - along_y(before, inner)) +
                            (along_x(inner, after) - along_x(inner, before));
  cr::Array following = field.copy();
  following(inner, inner) = mean - dt / 2 * outflow;
  return following;
}

Water flow(const Water& water) {
  const auto& [h, hv, hu] = water;
  const cr::Array pressure = gravity / 2 * h * h;
  const cr::Array shear = hu * hv / h;
  return {advance(h, hv, hu), advance(hv, hv * hv / h + pressure, shear),
          advance(hu, shear, hu * hu / h + pressure)};
}

/// The coordinates of this rank's cells along one axis, with those of the halos.
cr::Array own_places(int side, int ranks, int place) {
  if (side % ranks != 0) throw std::invalid_argument("the ranks do not divide the side");
  return cr::arange(-1, side / ranks + 1) + place * side / ranks;
}

void simulate(int side, int steps) {
  int ranks = 0;
  int dims[2] = {};
  int periods[2] = {1, 1};
  int place[2] = {};
  MPI_Comm grid = MPI_COMM_NULL;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Dims_create(ranks, 2, dims);
  MPI_Cart_create(MPI_COMM_WORLD, 2, dims, periods, 0, &grid);
  MPI_Cart_get(grid, 2, dims, periods, place);
  const cr::Array y = own_places(side, dims[0], place[0]).reshape(-1, 1);
  const cr::Array x = own_places(side, dims[1], place[1]);

  const cr::Array distance = cr::hypot(x - side / 3.0, y - side / 2.0).astype(cr::float32);
  const cr::Array h = 1 + cr::exp(-cr::square(distance * 20 / side));
  Water water{h, cr::zeros_like(h), cr::zeros_like(h)};
  const cr::Compiled step = cr::compile(flow);
  for (int k = 0; k < steps; ++k) {
    cr::mpi::exchange_halos({water.h, water.hv, water.hu}, grid);
    water = step(water);
  }

  const cr::Array depth = water.h(inner, inner);
  const cr::Array highest = cr::mpi::allreduce(depth.max(), grid, "max");
  // A sum of integers does not depend on how they are shared out.
  const cr::Array checksum =
      cr::mpi::allreduce(cr::sum(depth.view(cr::int32) * (y(inner) + 7 * x(inner))), grid);
  if (place[0] == 0 && place[1] == 0) {
    std::cout << "highest " << std::fixed << std::setprecision(4) << highest.item<float>()
              << ", checksum " << checksum << '\n';
  }
}

} // namespace

int main(int argc, char** argv) {
  return cr::mpi::run(argc, argv, [&] {
    simulate(argc > 1 ? std::stoi(argv[1]) : 240, argc > 2 ? std::stoi(argv[2]) : 200);
  });
}
