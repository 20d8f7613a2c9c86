// Devices, queues and events.

#include "bindings.hpp"

#include <claret/opencl.hpp>

namespace bindings {
namespace {

using cr::Device;
using cr::DeviceInfo;
using cr::Event;
using cr::Queue;
using cr::Stats;

/// Makes handles equal, and hash alike, if `identify` gives the same OpenCL object for them.
template <class T, class Identify>
void compare_by(nb::class_<T>& type, Identify identify) {
  type.def(
      "__eq__",
      [](const T& self, nb::handle other) {
        return nb::isinstance<T>(other) && self == nb::cast<const T&>(other);
      },
      "other"_a.none());
  type.def("__hash__",
           [=](const T& self) { return std::hash<const void*>()(identify(self)) >> 4; });
}

void bind_devices(nb::module_& module) {
  nb::class_<Device> device(module, "Device", "An OpenCL device.");
  const auto field = [&]<class T>(const char* name, T DeviceInfo::*member, const char* doc) {
    device.def_prop_ro(
        name, [=](const Device& self) { return self.info().*member; }, doc);
  };
  field("name", &DeviceInfo::name, "The name that the driver gives it.");
  field("vendor", &DeviceInfo::vendor, "The name of its maker.");
  field("platform", &DeviceInfo::platform, "The name of its platform.");
  field("version", &DeviceInfo::version, "The OpenCL version that it reports.");
  field("driver_version", &DeviceInfo::driver_version, "The version of its driver.");
  field("unified_memory", &DeviceInfo::unified_memory, "Whether it shares the host's memory.");
  field("doubles", &DeviceInfo::doubles, "Whether it has float64.");
  field("exact_division", &DeviceInfo::exact_division,
        "Whether float32 division and sqrt are correctly rounded.");
  field("compute_units", &DeviceInfo::compute_units, "The number of its cores or multiprocessors.");
  field("memory_bytes", &DeviceInfo::memory_bytes, "The size of its global memory.");
  field("max_buffer_bytes", &DeviceInfo::max_buffer_bytes,
        "The size of its largest buffer, and so of the largest array.");
  field("local_memory_bytes", &DeviceInfo::local_memory_bytes,
        "The local memory that a work-group can use.");
  field("max_work_group_size", &DeviceInfo::max_work_group_size,
        "The most work-items in a work-group.");
  field("max_argument_bytes", &DeviceInfo::max_argument_bytes,
        "The most bytes of arguments that a kernel can take.");
  field("compute_capability", &DeviceInfo::compute_capability,
        "The compute capability of an NVIDIA GPU, such as 90 for 9.0, or else 0.");
  device.def_prop_ro(
      "type",
      [](const Device& self) {
        return std::array{"cpu", "gpu", "accelerator"}[static_cast<std::size_t>(self.type())];
      },
      "The kind of hardware: 'cpu', 'gpu' or 'accelerator'.");
  device.def("__repr__",
             [](const Device& self) { return "<claret.Device '" + self.name() + "'>"; });
  compare_by(device, [](const Device& self) { return cr::opencl::handle(self); });

  nb::class_<cr::Platform> platform(module, "Platform", "An OpenCL driver and its devices.");
  platform.def_ro("name", &cr::Platform::name, "The platform's name.")
      .def_ro("vendor", &cr::Platform::vendor, "The name of its maker.")
      .def_ro("version", &cr::Platform::version, "The OpenCL version that it reports.")
      .def_ro("devices", &cr::Platform::devices, "Its usable devices.");
  show_fields(platform);

  module.def("platforms", cr::platforms, "Returns the platforms, in the OpenCL loader's order.");
  module.def("devices", cr::devices, "Returns the devices of all platforms, best first.");
  module.def("find_device", cr::find_device, "selector"_a,
             "Returns the best device that matches 'gpu', 'cpu', an index or part of a name.");
  module.def("default_device", cr::default_device,
             "Returns the device that CLARET_DEVICE selects, or else the best one.");
}

void bind_events(nb::module_& module) {
  nb::class_<cr::EventTimes> times(module, "EventTimes",
                                   "When a command reached each stage, in device nanoseconds.");
  for (const auto& [name, stage] : {std::pair{"queued", &cr::EventTimes::queued},
                                    {"submitted", &cr::EventTimes::submitted},
                                    {"started", &cr::EventTimes::started},
                                    {"ended", &cr::EventTimes::ended}}) {
    times.def_prop_ro(
        name, [at = stage](const cr::EventTimes& self) { return (self.*at).count(); },
        "When the command reached this stage.");
  }
  show_fields(times);

  nb::class_<Event>(module, "Event", "A command that has been handed to a device.")
      .def("wait", &Event::wait, "Blocks until the command has finished.")
      .def("is_complete", &Event::is_complete, "Returns whether the command has finished.")
      .def("times", &Event::times,
           "Waits for the command, and returns the times at which it reached each stage.")
      .def(
          "duration",
          [](const Event& self) { return std::chrono::duration<double>(self.duration()).count(); },
          "Waits for the command, and returns how many seconds it ran.");
  module.def("wait", cr::wait, "events"_a, "Blocks until all the commands have finished.");
}

void bind_queues(nb::module_& module) {
  nb::class_<Stats> stats(module, "Stats", "A queue's counters.");
  stats.def_ro("launches", &Stats::launches, "Kernels launched, generated and user-written.")
      .def_ro("compiles", &Stats::compiles, "Programs built from source.")
      .def_ro("cache_loads", &Stats::cache_loads, "Programs loaded from the disk cache.")
      .def_ro("bytes_written", &Stats::bytes_written,
              "The bytes that generated kernels and copies on the device have written.")
      .def_ro("bytes_in_use", &Stats::bytes_in_use, "Device memory that holds values now.")
      .def_ro("bytes_cached", &Stats::bytes_cached, "Device memory kept for reuse.")
      .def_ro("peak_bytes", &Stats::peak_bytes, "The most in use since reset_peak().")
      .def_ro("interpreted", &Stats::interpreted,
              "Runs of generated kernels that were interpreted. Small ones share a launch.");
  show_fields(stats);

  nb::class_<Queue> queue(module, "Queue",
                          "An OpenCL context with an in-order command queue, a memory pool and a "
                          "kernel cache. Arrays live on one, and name it as their device.");
  queue
      .def(
          "__init__",
          [](Queue* self, const std::optional<Device>& device, bool fast_math,
             const std::string& traits, const std::optional<std::string>& builds) {
            new (self) Queue(device ? *device : cr::default_device(),
                             {fast_math, traits,
                              builds ? std::optional(cr::builds_named(*builds)) : std::nullopt});
          },
          optional("device"), nb::kw_only(), "fast_math"_a = false, "traits"_a = "",
          optional("builds"),
          "With fast_math, kernels may contract a * b + c and round division and sqrt loosely. "
          "builds is 'background', 'wait' or 'never', and overrides CLARET_BUILDS.")
      .def_prop_ro(
          "device", [](const Queue& self) { return self.device(); }, "The Device that it runs on.")
      .def_prop_ro("default_float", &Queue::default_float,
                   "The default float: float64, or float32 on a device without doubles.")
      .def("finish", &Queue::finish, "Waits for all that has been launched.")
      .def("finish_builds", &Queue::finish_builds,
           "Builds every kernel that has been interpreted so far, and waits for those builds.")
      .def("marker", &Queue::marker,
           "Returns an event that completes once all that has been launched so far has finished.")
      .def("stats", &Queue::stats, "Returns the queue's counts of launches, builds and memory.")
      .def("reset_peak", &Queue::reset_peak, "Starts peak_bytes afresh.")
      .def_prop_rw("memory_limit", &Queue::memory_limit, &Queue::set_memory_limit,
                   "The most bytes that values and spare buffers may take together.")
      .def("trim", &Queue::trim, "Returns the pool's unused memory to the driver.")
      .def("__repr__",
           [](const Queue& self) { return "<claret.Queue on '" + self.device().name() + "'>"; });
  compare_by(queue, cr::opencl::command_queue);

  def(
      module, "default_queue", [](const Placement& device) { return device.queue; },
      optional("device"),
      "Returns the queue used where none is given, or the one used for a Device or a device's "
      "name.");
  module.def("set_default_queue", cr::set_default_queue, "queue"_a,
             "Replaces the default queue. Existing arrays stay where they are.");
  def(
      module, "synchronize", [](const Placement& device) { device.queue.finish(); },
      optional("device"),
      "Waits for all that has been launched. Pending arrays stay pending: eval() them first.");
  module.def("_eval_all", cr::eval_all);
  module.def(
      "finish_builds", cr::finish_builds,
      "Builds every kernel that any queue has interpreted so far, and waits for those builds.");
  def(
      module, "stats", [](const Placement& device) { return device.queue.stats(); },
      optional("device"), "Returns the counters of a queue: launches, builds and memory.");
}

} // namespace

void bind_runtime(nb::module_& module) {
  bind_devices(module);
  bind_events(module);
  bind_queues(module);
}

} // namespace bindings
