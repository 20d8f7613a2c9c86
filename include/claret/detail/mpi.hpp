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
    requests.reserve(sends.size());
    for (const auto& [bytes, dest, tag] : sends)
      check(MPI_Isend(bytes.data(), count(bytes), MPI_BYTE, dest, tag, comm_,
                      &requests.emplace_back()));
    std::vector<std::size_t> counts;
    counts.reserve(receives.size());
    for (const Message& wanted : receives) counts.push_back(receive(wanted));
    check(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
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

  /// A message of another size is dropped. Open MPI can hang if it has to cut one short.
  std::size_t receive(const Message& wanted) const {
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    int got = 0;
    check(MPI_Mprobe(wanted.rank, wanted.tag, comm_, &message, &status));
    check(MPI_Get_count(&status, MPI_BYTE, &got));
    const bool fits = got == count(wanted.bytes);
    std::vector<std::byte> dropped(fits ? 0 : static_cast<std::size_t>(got));
    check(MPI_Mrecv(fits ? wanted.bytes.data() : dropped.data(), got, MPI_BYTE, &message, &status));
    return static_cast<std::size_t>(got);
  }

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
