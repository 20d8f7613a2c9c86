"""The calls of mpi4py that the library makes, on bytes in pinned memory."""

from mpi4py import MPI

Message = tuple[memoryview, int, int]


class Channel:
    def __init__(self, comm: MPI.Comm) -> None:
        if not isinstance(comm, MPI.Intracomm):
            raise TypeError(f"comm must be an intracommunicator of mpi4py's, not {comm!r}")
        self.comm = comm
        self.rank, self.size = comm.Get_rank, comm.Get_size
        self.broadcast, self.gather, self.scatter = comm.Bcast, comm.Gather, comm.Scatter
        self.allgather, self.alltoall = comm.Allgather, comm.Alltoall

    def nobody(self) -> int:
        return MPI.PROC_NULL

    def neighbours(self) -> list[tuple[int, int]]:
        if self.comm.Get_topology() != MPI.CART:
            return []
        grid = MPI.Cartcomm(self.comm)
        return [grid.Shift(axis, 1) for axis in range(grid.Get_dim())]

    def exchange(self, sends: list[Message], receives: list[Message]) -> list[int]:
        """A message of another size is dropped. Open MPI can hang if it has to cut one short."""
        requests = [self.comm.Isend(*message) for message in sends]
        counts, status = [], MPI.Status()
        for room, source, tag in receives:
            message = self.comm.Mprobe(source, tag, status)
            counts.append(status.Get_count())
            message.Recv(room if counts[-1] == len(room) else bytearray(counts[-1]))
        MPI.Request.Waitall(requests)
        return counts
