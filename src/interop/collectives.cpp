// Messages in which all the ranks take part.

#include "core/error.hpp"
#include "core/text.hpp"
#include "interop/mailbox.hpp"

#include <claret/claret.hpp>

namespace claret::messaging {
namespace {

/// Up to this size, it is quicker for each rank to reduce all the items than to share the work out.
constexpr std::int64_t bytes_reduced_whole = std::int64_t{64} << 10;

template <class T, std::size_t N>
Communicator::Bytes bytes_of(std::span<T, N> values) {
  return std::as_writable_bytes(values);
}

/// Ranks that differ in their calls or their arrays would hang, or get each other's bytes as
/// numbers.
void check_agreement(const Communicator& comm, const std::string& call) {
  std::uint64_t own = core::checksum(call);
  std::vector<std::uint64_t> all(static_cast<std::size_t>(comm.size()));
  comm.allgather(bytes_of(std::span(&own, 1)), bytes_of(std::span(all)));
  const auto other = std::ranges::find_if(all, [&](std::uint64_t each) { return each != own; });
  if (other == all.end()) return;
  core::fail<ValueError>("{}: that is the call on rank {}, but rank {} has made another", call,
                         comm.rank(), other - all.begin());
}

void begin_collective(const char* name, const Communicator& comm, const Array& array,
                      std::string_view detail = "") {
  note_message(name, {&array, 1});
  check_agreement(comm, fmt::format("{} of {} {}{}", name, array.dtype(), array.shape(), detail));
}

std::string at_root(const char* name, const Communicator& comm, int root) {
  if (root < 0 || root >= comm.size())
    core::fail<ValueError>("{}: the root {} is not one of the {} ranks", name, root, comm.size());
  return fmt::format(" with root {}", root);
}

void check_row_for_each_rank(const char* name, const Communicator& comm, const Array& rows) {
  if (rows.ndim() > 0 && rows.shape(0) == comm.size()) return;
  core::fail<ValueError>("{}: the first axis of {} must have a row for each of the {} ranks", name,
                         rows.shape(), comm.size());
}

/// Without a root, every rank gets the result.
std::optional<Array> stacked(const char* name, const Communicator& comm, const Array& own,
                             std::optional<int> root) {
  const std::int64_t count = root.value_or(comm.rank()) == comm.rank() ? comm.size() : 0;
  Mailbox mailbox(name, own.queue(), (1 + count) * own.nbytes());
  const Mailbox::Bytes sent = mailbox.download(own);
  const Mailbox::Bytes all = mailbox.reserve(count * own.nbytes());
  mailbox.wait();
  if (root) {
    comm.gather(sent, all, *root);
  } else {
    comm.allgather(sent, all);
  }
  if (count == 0) return std::nullopt;
  return mailbox.upload(all, core::joined(count, own.shape()), own.dtype());
}

Array swapped(const char* name, const Communicator& comm, const Array& rows) {
  Mailbox mailbox(name, rows.queue(), 2 * rows.nbytes());
  const Mailbox::Bytes sent = mailbox.download(rows);
  const Mailbox::Bytes received = mailbox.reserve(rows.nbytes());
  mailbox.wait();
  comm.alltoall(sent, received);
  return mailbox.upload(received, rows.shape(), rows.dtype());
}

using Combine = Array (*)(Operand, Operand);

Combine combiner(std::string_view op) {
  for (const auto& [name, combine] : {std::pair<std::string_view, Combine>{"sum", add},
                                      {"prod", multiply},
                                      {"min", minimum},
                                      {"max", maximum}}) {
    if (op == name) return combine;
  }
  core::fail<ValueError>("allreduce: op must be 'sum', 'prod', 'min' or 'max', not '{}'", op);
}

/// Combines rows pairwise, in an order that depends on their number alone.
Array folded(Combine combine, const Array& rows) {
  const std::int64_t half = rows.shape(0) / 2;
  if (half == 0) return rows(0);
  return combine(folded(combine, rows(slice(half))), folded(combine, rows(slice(half, {}))));
}

} // namespace

void broadcast(const Communicator& comm, const Array& array, int root) {
  const core::Caller caller("broadcast");
  const bool is_root = comm.rank() == root;
  if (!is_root) ops::check_writable("broadcast", array);
  begin_collective("broadcast", comm, array, at_root("broadcast", comm, root));
  Mailbox mailbox("broadcast", array.queue(), array.nbytes());
  const Mailbox::Bytes bytes = is_root ? mailbox.download(array) : mailbox.reserve(array.nbytes());
  mailbox.wait();
  comm.broadcast(bytes, root);
  if (!is_root) mailbox.upload(bytes, array);
}

std::optional<Array> gather(const Communicator& comm, const Array& own, int root) {
  const core::Caller caller("gather");
  begin_collective("gather", comm, own, at_root("gather", comm, root));
  return stacked("gather", comm, own, root);
}

Array allgather(const Communicator& comm, const Array& own) {
  const core::Caller caller("allgather");
  begin_collective("allgather", comm, own);
  return stacked("allgather", comm, own, {}).value_or(Array());
}

Array scatter(const Communicator& comm, const std::optional<Array>& all, int root) {
  const core::Caller caller("scatter");
  const std::string call = "scatter" + at_root("scatter", comm, root);
  const bool is_root = comm.rank() == root;
  if (is_root && !all) throw ValueError("scatter: the root has no array");
  const Array rows = is_root ? all.value_or(Array()) : Array();
  note_message("scatter", {&rows, is_root ? 1U : 0U});

  // The dtype's scalar type and lanes, the number of a row's axes, and their extents.
  std::array<std::int64_t, 3 + max_rank> form{};
  if (is_root) {
    check_row_for_each_rank("scatter", comm, rows);
    form = {static_cast<int>(rows.dtype().scalar_type()), rows.dtype().lanes(), rows.ndim() - 1};
    std::copy(rows.shape().begin() + 1, rows.shape().end(), form.begin() + 3);
  }
  check_agreement(comm, call);
  comm.broadcast(bytes_of(std::span(form)), root);
  const DType dtype(static_cast<ScalarType>(form[0]), static_cast<int>(form[1]));
  const Shape shape(std::vector(form.begin() + 3, form.begin() + 3 + form[2]));

  const std::int64_t bytes = core::product(shape) * dtype.itemsize();
  Mailbox mailbox("scatter", is_root ? rows.queue() : default_queue(),
                  bytes * (is_root ? comm.size() + 1 : 1));
  const Mailbox::Bytes sent = is_root ? mailbox.download(rows) : Mailbox::Bytes();
  const Mailbox::Bytes own = mailbox.reserve(bytes);
  mailbox.wait();
  comm.scatter(sent, own, root);
  return mailbox.upload(own, shape, dtype);
}

Array alltoall(const Communicator& comm, const Array& rows) {
  const core::Caller caller("alltoall");
  check_row_for_each_rank("alltoall", comm, rows);
  begin_collective("alltoall", comm, rows);
  return swapped("alltoall", comm, rows);
}

Array allreduce(const Communicator& comm, const Array& own, std::string_view op) {
  constexpr const char* name = "allreduce";
  const core::Caller caller(name);
  const Combine combine = combiner(op);
  ops::refuse_structs(name, own.dtype());
  begin_collective(name, comm, own, fmt::format(" by {}", op));
  const auto from_all = [&](const Array& part) {
    return stacked(name, comm, part, {}).value_or(Array());
  };
  // Otherwise the sum of bools would be their logical or.
  const Array items = own.dtype() == bool_ && op == "sum" ? own.astype(int64) : own;
  if (items.nbytes() * comm.size() <= bytes_reduced_whole) return folded(combine, from_all(items));

  const std::int64_t share = core::ceil_div(items.size(), std::int64_t{comm.size()});
  const Array padding = zeros(share * comm.size() - items.size(), items.dtype(), items.queue());
  const Array shares = concat({items.reshape(-1), padding}).reshape(comm.size(), share);
  const Array result = from_all(folded(combine, swapped(name, comm, shares)));
  return result.reshape(-1)(slice(items.size())).reshape(items.shape());
}

} // namespace claret::messaging
