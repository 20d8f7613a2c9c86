// The submodule behind claret.mpi, whose communicators are objects with mpi4py's calls on bytes.

#include "bindings.hpp"
#include "host.hpp"

#include <claret/detail/messages.hpp>

#include <nanobind/stl/array.h>

namespace bindings {
namespace {

namespace messaging = cr::messaging;

class Channel final : public messaging::Communicator {
public:
  explicit Channel(nb::handle object) : object_(object) {}

  int rank() const override { return ask<int>("rank"); }
  int size() const override { return ask<int>("size"); }
  int nobody() const override { return ask<int>("nobody"); }
  std::vector<Neighbours> neighbours() const override {
    return ask<std::vector<Neighbours>>("neighbours");
  }

  std::vector<std::size_t> exchange(const std::vector<Message>& sends,
                                    const std::vector<Message>& receives) const override {
    return ask<std::vector<std::size_t>>("exchange", sends, receives);
  }
  void broadcast(Bytes bytes, int root) const override { ask("broadcast", bytes, root); }
  void gather(Bytes own, Bytes all, int root) const override { ask("gather", own, all, root); }
  void scatter(Bytes all, Bytes own, int root) const override { ask("scatter", all, own, root); }
  void allgather(Bytes own, Bytes all) const override { ask("allgather", own, all); }
  void alltoall(Bytes sent, Bytes received) const override { ask("alltoall", sent, received); }

private:
  static int passed(int number) { return number; }

  static nb::object passed(Bytes bytes) {
    static char nothing = 0;
    char* const first = bytes.empty() ? &nothing : reinterpret_cast<char*>(bytes.data());
    return nb::steal(PyMemoryView_FromMemory(first, std::ssize(bytes), PyBUF_WRITE));
  }

  static nb::list passed(const std::vector<Message>& messages) {
    nb::list list;
    for (const auto& [bytes, rank, tag] : messages)
      list.append(nb::make_tuple(passed(bytes), rank, tag));
    return list;
  }

  template <class Answer = void, class... Arguments>
  Answer ask(const char* method, const Arguments&... arguments) const {
    const nb::gil_scoped_acquire gil;
    const nb::object answer = object_.attr(method)(passed(arguments)...);
    if constexpr (!std::is_void_v<Answer>) return nb::cast<Answer>(answer);
  }

  nb::handle object_;
};

std::optional<messaging::Letter> letter(const Array* array, int rank, int tag) {
  return array != nullptr ? std::optional(messaging::Letter{*array, rank, tag}) : std::nullopt;
}

} // namespace

void bind_messages(nb::module_& module) {
  nb::module_ m = module.def_submodule("messages");
  m.def("take_own_device", messaging::take_own_device);
  m.def(
      "sendrecv",
      [](nb::handle comm, const Array* sent, const Array* received, int dest, int source, int tag) {
        messaging::sendrecv(Channel(comm), letter(sent, dest, tag), letter(received, source, tag));
      },
      "comm"_a, "sent"_a.none(), "received"_a.none(), "dest"_a, "source"_a, "tag"_a);
  m.def("exchange_halos", [](nb::handle comm, const std::vector<Array>& fields,
                             const std::vector<std::int64_t>& widths) {
    messaging::exchange_halos(Channel(comm), fields, widths);
  });
  m.def("broadcast", [](nb::handle comm, const Array& array, int root) {
    messaging::broadcast(Channel(comm), array, root);
  });
  m.def("gather", [](nb::handle comm, const Array& array, int root) {
    return messaging::gather(Channel(comm), array, root);
  });
  m.def("allgather", [](nb::handle comm, const Array& array) {
    return messaging::allgather(Channel(comm), array);
  });
  m.def(
      "scatter",
      [](nb::handle comm, const Array* array, int root) {
        return messaging::scatter(Channel(comm),
                                  array != nullptr ? std::optional(*array) : std::nullopt, root);
      },
      "comm"_a, "array"_a.none(), "root"_a);
  m.def("alltoall", [](nb::handle comm, const Array& array) {
    return messaging::alltoall(Channel(comm), array);
  });
  m.def("allreduce", [](nb::handle comm, const Array& array, const std::string& op) {
    return cr::as_scalar(messaging::allreduce(Channel(comm), array, op));
  });
}

} // namespace bindings
