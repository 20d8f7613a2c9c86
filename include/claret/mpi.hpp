// MPI's messages for arrays and views. Link your MPI library to use it.
//
// Each call first computes what it sends, and returns when its part of the exchange is done, as
// MPI's blocking calls do. The items go through pinned host memory. One call can move 2 GiB to and
// from a rank. The ranks must agree in the shape and the dtype of a collective call's array, which
// is checked.
#pragma once

#include <claret/claret.hpp>
#include <claret/detail/mpi.hpp>

#include <cstdio>

namespace claret::mpi {

/// Starts MPI, gives this rank its own device, calls `body`, and ends MPI. If `body` throws on any
/// rank, the job ends with its message. It returns the status for main() to return.
template <class Body>
int run(int& argc, char**& argv, const Body& body) {
  // Claret's own threads never call MPI.
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  try {
    messaging::take_own_device();
    body();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "rank %d: %s\n", messaging::Mpi(MPI_COMM_WORLD).rank(), error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  return MPI_Finalize();
}

/// Gives each rank of a machine the next of its devices, for a program that does not use run().
inline void take_own_device() {
  messaging::take_own_device();
}

/// Sends the items in row-major order, as bytes.
inline void send(const Array& array, MPI_Comm comm, int dest, int tag = 0) {
  sendrecv(messaging::Mpi(comm), messaging::Letter{array, dest, tag}, std::nullopt);
}

/// Overwrites the items of `out` with a message of exactly their size.
inline void recv(const Array& out, MPI_Comm comm, int source, int tag = 0) {
  sendrecv(messaging::Mpi(comm), std::nullopt, messaging::Letter{out, source, tag});
}

/// Sends and receives at once, so that ranks in a ring do not wait for each other. The arrays may
/// overlap.
inline void sendrecv(const Array& array, const Array& out, MPI_Comm comm, int dest, int source,
                     int tag = 0) {
  sendrecv(messaging::Mpi(comm), messaging::Letter{array, dest, tag},
           messaging::Letter{out, source, tag});
}

/// Fills the outer `width` layers of each field, corners included, with the layers that lie just
/// inside its neighbours' own. The fields' first axes are those of a Cartesian communicator, and
/// there is one width or one for each. Halos at an edge that is not periodic stay as they are. It
/// uses the tags 32766 and 32767.
inline void exchange_halos(const std::vector<Array>& fields, MPI_Comm comm, const Dims& width = 1) {
  exchange_halos(messaging::Mpi(comm), fields, width);
}
inline void exchange_halos(const Array& field, MPI_Comm comm, const Dims& width = 1) {
  exchange_halos(messaging::Mpi(comm), {field}, width);
}

/// Overwrites every rank's array with the root's.
inline void broadcast(const Array& array, MPI_Comm comm, int root = 0) {
  broadcast(messaging::Mpi(comm), array, root);
}

/// Returns the ranks' arrays along a new first axis on the root, and nothing on the others.
inline std::optional<Array> gather(const Array& array, MPI_Comm comm, int root = 0) {
  return gather(messaging::Mpi(comm), array, root);
}

/// Returns the ranks' arrays along a new first axis, on every rank.
inline Array allgather(const Array& array, MPI_Comm comm) {
  return allgather(messaging::Mpi(comm), array);
}

/// Returns row k of the root's array on rank k. The other ranks need give none.
inline Array scatter(const std::optional<Array>& array, MPI_Comm comm, int root = 0) {
  return scatter(messaging::Mpi(comm), array, root);
}

/// Sends row k to rank k, and returns an array whose row k has come from rank k.
inline Array alltoall(const Array& array, MPI_Comm comm) {
  return alltoall(messaging::Mpi(comm), array);
}

/// Returns the "sum", "prod", "min" or "max" over the ranks of each item. The order of a sum
/// depends only on the number of ranks, so every rank gets the same bits, on every run.
inline Array allreduce(const Array& array, MPI_Comm comm, std::string_view op = "sum") {
  return allreduce(messaging::Mpi(comm), array, op);
}

} // namespace claret::mpi
