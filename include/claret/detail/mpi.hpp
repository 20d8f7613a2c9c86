// A Communicator on MPI's C interface. Nothing here is part of the API.
#pragma once

#include <claret/detail/messages.hpp>

// MPI 3 removed the C++ bindings, which would need a library of their own.
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif
#include <mpi.h>

namespace claret::messaging {

class Mpi final : public Communicator {
public:
  explicit Mpi(MPI_Comm comm) : comm_(comm) {}

  int rank() const override { return asked(MPI_Comm_rank); }
  int size() const override { return asked(MPI_Comm_size); }
  int nobody() const override { return MPI_PROC_NULL; }

  std::vector<Neighbours> neighbours() const override {
    std::vector<Neighbours> all;
    const int axes = asked(MPI_Topo_test) == MPI_CART ? asked(MPI_Cartdim_get) : 0;
    for (int axis = 0; axis < axes; ++axis) {
      auto& [before, after] = all.emplace_back();
      check(MPI_Cart_shift(comm_, axis, 1, &before, &after));
    }
    return all;
  }

  std::vector<std::size_t> exchange(const std::vector<Message>& sends,
                                    const std::vector<Message>& receives) const override {
    std::vector<MPI_Request> requests;
    requests.reserve(receives.size() + sends.size());
    for (const auto& [bytes, source, tag] : receives)
      check(MPI_Irecv(bytes.data(), count(bytes), MPI_BYTE, source, tag, comm_,
                      &requests.emplace_back()));
    for (const auto& [bytes, dest, tag] : sends)
      check(MPI_Isend(bytes.data(), count(bytes), MPI_BYTE, dest, tag, comm_,
                      &requests.emplace_back()));
    std::vector<MPI_Status> statuses(requests.size());
    check(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), statuses.data()));
    std::vector<std::size_t> counts;
    for (std::size_t k = 0; k < receives.size(); ++k) {
      int got = 0;
      check(MPI_Get_count(&statuses[k], MPI_BYTE, &got));
      counts.push_back(static_cast<std::size_t>(got));
    }
    return counts;
  }

  void broadcast(Bytes bytes, int root) const override {
    check(MPI_Bcast(bytes.data(), count(bytes), MPI_BYTE, root, comm_));
  }
  void gather(Bytes own, Bytes all, int root) const override {
    check(MPI_Gather(own.data(), count(own), MPI_BYTE, all.data(), count(own), MPI_BYTE, root,
                     comm_));
  }
  void scatter(Bytes all, Bytes own, int root) const override {
    check(MPI_Scatter(all.data(), count(own), MPI_BYTE, own.data(), count(own), MPI_BYTE, root,
                      comm_));
  }
  void allgather(Bytes own, Bytes all) const override {
    check(MPI_Allgather(own.data(), count(own), MPI_BYTE, all.data(), count(own), MPI_BYTE, comm_));
  }
  void alltoall(Bytes sent, Bytes received) const override {
    const int each = count(sent) / size();
    check(MPI_Alltoall(sent.data(), each, MPI_BYTE, received.data(), each, MPI_BYTE, comm_));
  }

private:
  static int count(Bytes bytes) { return static_cast<int>(bytes.size()); }

  /// MPI returns an error only if the program has asked it to, and otherwise ends the job.
  static void check(int status) {
    if (status == MPI_SUCCESS) return;
    char text[MPI_MAX_ERROR_STRING];
    int length = 0;
    MPI_Error_string(status, text, &length);
    throw ValueError("MPI: " + std::string(text));
  }

  int asked(int (*question)(MPI_Comm, int*)) const {
    int answer = 0;
    check(question(comm_, &answer));
    return answer;
  }

  MPI_Comm comm_;
};

} // namespace claret::messaging
