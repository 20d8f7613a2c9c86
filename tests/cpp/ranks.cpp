// What test_mpi.py runs on three ranks, to reach each call of <claret/mpi.hpp>.

#include <claret/mpi.hpp>

namespace cr = claret;
namespace mpi = cr::mpi;

namespace {

void expect(const cr::Array& got, const std::vector<std::int64_t>& wanted) {
  if (got.get<std::int64_t>() != wanted) throw std::runtime_error("got " + cr::to_string(got));
}

void communicate(MPI_Comm world, std::int64_t rank) {
  const cr::Array own = cr::arange(3) + 10 * rank;
  const cr::Array out = cr::zeros_like(own);
  const int previous = static_cast<int>(rank + 2) % 3;
  mpi::sendrecv(own, out.reverse(), world, static_cast<int>(rank + 1) % 3, previous);
  expect(out % 10, {2, 1, 0});
  expect(out(2), {std::int64_t{10} * previous});
  if (rank == 0) mpi::send(own + 1, world, 2, 7);
  if (rank == 2) mpi::recv(out, world, 0, 7);
  mpi::broadcast(out, world, 2);
  expect(out, {1, 2, 3});
  expect(mpi::allgather(own(1), world), {1, 11, 21});
  expect(mpi::scatter(mpi::gather(own(2), world, 1), world, 1), {10 * rank + 2});
  expect(mpi::alltoall(own, world), {rank, 10 + rank, 20 + rank});
  expect(mpi::allreduce(own, world), {30, 33, 36});

  const auto step =
      cr::compile([&](const cr::Array& a) { return mpi::allreduce(a, world) + rank; });
  expect(step.repeat(3, own(0)), {282 + rank});
}

} // namespace

int main(int argc, char** argv) {
  return mpi::run(argc, argv, [&] {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc > 1 && rank == 1) cr::eval(cr::zeros(2) + cr::zeros(3));
    communicate(MPI_COMM_WORLD, rank);
  });
}
