// Profiles, and the kernel cache.

#include "bindings.hpp"

#include <nanobind/stl/filesystem.h>

namespace bindings {
namespace {

using cr::Profile;
using cr::ProfileEntry;

void bind_cache(nb::module_& module) {
  nb::class_<cr::CacheInfo> info(module, "CacheInfo", "The built kernels that are kept on disk.");
  info.def_prop_ro(
          "folder",
          [](const cr::CacheInfo& self) {
            return self.folder.empty() ? std::nullopt : std::optional(self.folder);
          },
          "The cache's folder, or None if the cache is turned off.")
      .def_ro("entries", &cr::CacheInfo::entries, "The number of programs in the cache.")
      .def_ro("bytes", &cr::CacheInfo::bytes, "Their total size in bytes.")
      .def_ro("limit", &cr::CacheInfo::limit, "The most bytes that are kept.")
      .def_ro("problem", &cr::CacheInfo::problem, "Why the folder is not used, if it is not.");
  show_fields(info);
  module.def("cache_info", cr::cache_info, "Returns where the kernel cache is, and what it holds.");
  module.def("clear_cache", cr::clear_cache, "Removes the kernel cache's entries.");
}

} // namespace

void bind_profiles(nb::module_& module) {
  nb::class_<ProfileEntry> entry(
      module, "ProfileEntry",
      "The totals for one kernel, kind of transfer, program's builds, or function of the host's.");
  entry
      .def_prop_ro(
          "kind",
          [](const ProfileEntry& self) {
            return std::array{"kernel", "transfer", "build",
                              "host"}[static_cast<std::size_t>(self.kind)];
          },
          "What is counted: 'kernel', 'transfer', 'build', or 'host' for a function that ran "
          "there.")
      .def_ro("device", &ProfileEntry::device, "The name of the device.")
      .def_ro(
          "name", &ProfileEntry::name,
          "The name of the kernel, of the kind of transfer, of the program, or of the function.")
      .def_ro("ops", &ProfileEntry::ops, "The ops that a kernel fuses, or where a build came from.")
      .def_ro("reason", &ProfileEntry::reason, "Why a generated kernel's result was stored.")
      .def_ro("calls", &ProfileEntry::calls, "How often it ran.")
      .def_prop_ro(
          "seconds",
          [](const ProfileEntry& self) {
            const double seconds = std::chrono::duration<double>(self.time).count();
            return self.is_timed ? std::optional(seconds) : std::nullopt;
          },
          "The time on the device or, for a build or a function of the host's, on the host. It is "
          "None for the commands of an "
          "adopted queue that has no profiling.")
      .def_ro("bytes", &ProfileEntry::bytes, "The bytes of the items read and written.");
  show_fields(entry);

  nb::class_<Profile>(
      module, "Profile",
      "Records what all queues launch, transfer and build, from its creation until stop() "
      "or the end of its `with` block. Pending arrays launch nothing.")
      .def(nb::init<>())
      .def("__enter__", [](nb::handle_t<Profile> self) { return self; })
      .def("__exit__", [](Profile& self, const nb::args&) { self.stop(); })
      .def("stop", &Profile::stop, "Ends the timing.")
      .def("entries", &Profile::entries,
           "Returns the totals of each kind in turn, with the longest time first.")
      .def("table", &Profile::table, "Returns the entries as text.")
      .def("__str__", &Profile::table)
      .def("write_trace", &Profile::write_trace, "path"_a,
           "Writes a JSON timeline that Perfetto opens.");
  module.def("_note_host_work", [](const std::string& name, std::int64_t nanoseconds) {
    cr::note_host_work(name, std::chrono::nanoseconds(nanoseconds));
  });
  bind_cache(module);
}

} // namespace bindings
