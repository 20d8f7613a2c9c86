// What <claret/mpi.hpp> and claret.mpi share, so that the library need not link to an MPI. Nothing
// here is part of the API.
#pragma once

#include <claret/array.hpp>

#include <optional>
#include <string_view>

namespace claret::messaging {

/// MPI's calls, on bytes.
class CLARET_API Communicator {
public:
  using Bytes = std::span<std::byte>;

  struct Message {
    Bytes bytes;
    int rank;
    int tag;
  };

  /// The ranks before and after this one along an axis of a Cartesian grid. They are negative at an
  /// edge that is not periodic.
  using Neighbours = std::array<int, 2>;

  Communicator() = default;
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  virtual ~Communicator();

  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// The rank that stands for nobody, MPI_PROC_NULL.
  virtual int nobody() const = 0;
  /// It is empty if the ranks form no grid.
  virtual std::vector<Neighbours> neighbours() const = 0;

  /// Starts all the sends, takes the receives in order, and waits. It returns the size of each
  /// message that came, which is dropped unless it is the size of its receive.
  virtual std::vector<std::size_t> exchange(const std::vector<Message>& sends,
                                            const std::vector<Message>& receives) const = 0;
  virtual void broadcast(Bytes bytes, int root) const = 0;
  virtual void gather(Bytes own, Bytes all, int root) const = 0;
  virtual void scatter(Bytes all, Bytes own, int root) const = 0;
  virtual void allgather(Bytes own, Bytes all) const = 0;
  virtual void alltoall(Bytes sent, Bytes received) const = 0;
};

/// One side of a message between two ranks.
struct Letter {
  Array array;
  int rank;
  int tag;
};

CLARET_API void sendrecv(const Communicator& comm, const std::optional<Letter>& sent,
                         const std::optional<Letter>& received);
CLARET_API void exchange_halos(const Communicator& comm, const std::vector<Array>& fields,
                               const Dims& widths);

CLARET_API void broadcast(const Communicator& comm, const Array& array, int root);
CLARET_API std::optional<Array> gather(const Communicator& comm, const Array& own, int root);
CLARET_API Array allgather(const Communicator& comm, const Array& own);
CLARET_API Array scatter(const Communicator& comm, const std::optional<Array>& all, int root);
CLARET_API Array alltoall(const Communicator& comm, const Array& rows);
CLARET_API Array allreduce(const Communicator& comm, const Array& own, std::string_view op);

/// Makes the default queue that of the device which goes with this process's place on its machine.
CLARET_API void take_own_device();

} // namespace claret::messaging
