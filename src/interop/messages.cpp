// Messages between two ranks, and between the neighbours on a grid.

#include "core/error.hpp"
#include "core/text.hpp"
#include "interop/mailbox.hpp"

#include <claret/claret.hpp>

#include <cstdlib>

namespace claret::messaging {
namespace {

using Message = Communicator::Message;

/// Every MPI allows tags up to this. The faces that travel towards side k have this tag, less k.
constexpr int halo_tag = 32767;

void check_received(const char* name, const Message& message, std::size_t got) {
  if (got == message.bytes.size()) return;
  core::fail<ValueError>("{}: {} sent {} bytes, but the array that receives them has {}", name,
                         message.rank < 0 ? "a rank" : fmt::format("rank {}", message.rank), got,
                         message.bytes.size());
}

/// The layer of a field that lies `depth` widths inside one of its ends along an axis.
Array layer(const Array& field, std::size_t axis, std::int64_t width, std::size_t side, int depth) {
  const std::int64_t first = side == 0 ? depth * width : field.shape(axis) - (depth + 1) * width;
  std::vector<Index> key(axis, slice());
  key.emplace_back(slice(first, first + width));
  return field.index(key);
}

std::string form_of(const std::vector<Array>& fields, std::size_t axis, std::int64_t width) {
  std::string form;
  for (const Array& field : fields) {
    Shape shape = field.shape();
    shape[axis] = width;
    form += fmt::format(" {} {}", field.dtype(), shape);
  }
  return form;
}

/// Each neighbour gets one message, with the layers of all the fields. They cross the bus together
/// too.
void exchange_along(const Communicator& comm, const std::vector<Array>& fields, std::size_t axis,
                    std::int64_t width, const Communicator::Neighbours& neighbours) {
  std::vector<std::size_t> sides;
  std::vector<Array> layers;
  for (const std::size_t side : {0U, 1U}) {
    if (neighbours[side] < 0) continue;
    sides.push_back(side);
    for (const Array& field : fields) {
      if (neighbours[side] == comm.rank()) {
        layer(field, axis, width, side, 0).assign(layer(field, axis, width, 1 - side, 1));
      } else {
        layers.push_back(layer(field, axis, width, side, 1).reshape(-1));
      }
    }
  }
  if (layers.empty()) return;

  const Array packed = concat(layers);
  Mailbox mailbox("exchange_halos", packed.queue(), 2 * packed.nbytes());
  const Mailbox::Bytes sent = mailbox.download(packed);
  const Mailbox::Bytes received = mailbox.reserve(packed.nbytes());
  const std::size_t each = sent.size() / sides.size();
  // A checksum of their forms follows the layers, whose bytes alone might fit another dtype.
  const std::string form = form_of(fields, axis, width);
  std::uint64_t own = core::checksum(form);
  std::array<std::uint64_t, 2> theirs{};
  std::vector<Message> sends;
  std::vector<Message> receives;
  for (std::size_t k = 0; k < sides.size(); ++k) {
    const int rank = neighbours[sides[k]];
    const int out = halo_tag - static_cast<int>(sides[k]);
    const int in = halo_tag - 1 + static_cast<int>(sides[k]);
    sends.push_back({sent.subspan(k * each, each), rank, out});
    sends.push_back({std::as_writable_bytes(std::span(&own, 1)), rank, out});
    receives.push_back({received.subspan(k * each, each), rank, in});
    receives.push_back({std::as_writable_bytes(std::span(&theirs[k], 1)), rank, in});
  }
  mailbox.wait();
  comm.exchange(sends, receives);
  for (std::size_t k = 0; k < sides.size(); ++k) {
    if (theirs[k] == own) continue;
    core::fail<ValueError>("exchange_halos: the layers of rank {} are{}, but rank {} has others",
                           comm.rank(), form, neighbours[sides[k]]);
  }

  const Array arrived = mailbox.upload(received, packed.shape(), packed.dtype());
  std::int64_t next = 0;
  for (const std::size_t side : sides) {
    for (const Array& field : fields) {
      Array halo = layer(field, axis, width, side, 0);
      halo.assign(arrived(slice(next, next + halo.size())).reshape(halo.shape()));
      next += halo.size();
    }
  }
}

void check_halos(const Array& field, const Dims& widths) {
  ops::check_writable("exchange_halos", field);
  bool fits = field.shape().size() >= widths.size();
  for (std::size_t axis = 0; fits && axis < widths.size(); ++axis)
    fits = widths[axis] >= 0 && widths[axis] <= field.shape(axis) / 3;
  if (fits) return;
  core::fail<ValueError>(
      "exchange_halos: shape {} has no room for halos of widths {}; each axis of the "
      "grid needs two halos, and at least as much between them as one",
      field.shape(), widths);
}

/// What the launcher says. Asking MPI would be a collective call, which only some ranks might make.
std::optional<std::size_t> place_on_machine() {
  for (const char* variable : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                               "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID", "SLURM_LOCALID"}) {
    if (const char* const place = std::getenv(variable)) return std::strtoul(place, nullptr, 10);
  }
  return std::nullopt;
}

} // namespace

Communicator::~Communicator() = default;

void sendrecv(const Communicator& comm, const std::optional<Letter>& sent,
              const std::optional<Letter>& received) {
  const char* const name = !sent ? "recv" : !received ? "send" : "sendrecv";
  const core::Caller caller(name);
  std::vector<Array> arrays;
  std::int64_t bytes = 0;
  const auto takes_part = [&](const std::optional<Letter>& letter) {
    if (!letter || letter->rank == comm.nobody()) return false;
    bytes += arrays.emplace_back(letter->array).nbytes();
    return true;
  };
  const bool is_sending = takes_part(sent);
  const bool is_receiving = takes_part(received);
  note_message(name, arrays);
  if (arrays.empty()) return;
  if (is_receiving) {
    ops::check_writable(name, arrays.back());
    ops::check_queue(name, arrays.back(), ops::state(arrays[0]).engine);
  }

  Mailbox mailbox(name, arrays[0].queue(), bytes);
  std::vector<Message> sends;
  std::vector<Message> receives;
  if (sent && is_sending) sends.push_back({mailbox.download(sent->array), sent->rank, sent->tag});
  if (received && is_receiving)
    receives.push_back({mailbox.reserve(received->array.nbytes()), received->rank, received->tag});
  mailbox.wait();
  const std::vector<std::size_t> counts = comm.exchange(sends, receives);
  if (!is_receiving) return;
  check_received(name, receives[0], counts[0]);
  mailbox.upload(receives[0].bytes, arrays.back());
}

void exchange_halos(const Communicator& comm, const std::vector<Array>& fields,
                    const Dims& widths) {
  const core::Caller caller("exchange_halos");
  note_message("exchange_halos", fields);
  const std::vector<Communicator::Neighbours> neighbours = comm.neighbours();
  if (neighbours.empty())
    throw ValueError(
        "exchange_halos: the communicator is not Cartesian; make one with MPI_Cart_create");
  const Dims each = widths.size() == 1 ? core::filled(neighbours.size(), widths[0]) : widths;
  if (each.size() != neighbours.size())
    core::fail<ValueError>("exchange_halos: the grid has {} axes, but the widths are {}",
                           neighbours.size(), widths);

  std::vector<std::vector<Array>> groups;
  for (const Array& field : fields) {
    check_halos(field, each);
    const auto group =
        std::ranges::find(groups, field.dtype(), [](auto& own) { return own[0].dtype(); });
    (group != groups.end() ? *group : groups.emplace_back()).push_back(field);
  }
  // The layers of a pending field would be computed once for the message, and again with the rest.
  eval(fields);
  // Each axis passes on the halos of those before it, which fills the corners.
  for (std::size_t axis = 0; axis < each.size(); ++axis) {
    if (each[axis] == 0) continue;
    for (const std::vector<Array>& group : groups)
      exchange_along(comm, group, axis, each[axis], neighbours[axis]);
  }
}

void take_own_device() {
  const std::optional<std::size_t> place = place_on_machine();
  const char* const chosen = std::getenv("CLARET_DEVICE");
  if (!place || (chosen != nullptr && std::isdigit(static_cast<unsigned char>(*chosen)) != 0))
    return;
  const Device first = default_device();
  std::vector<Device> alike = devices();
  std::erase_if(alike, [&](const Device& device) {
    return device.type() != first.type() || device.info().platform != first.info().platform;
  });
  const Device& own = alike[*place % alike.size()];
  if (own != first) set_default_queue(default_queue(own));
}

} // namespace claret::messaging
