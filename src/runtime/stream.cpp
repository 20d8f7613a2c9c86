#include "runtime/stream.hpp"

#include "core/error.hpp"
#include "os/signals.hpp"
#include "runtime/blocking.hpp"
#include "runtime/device.hpp"
#include "runtime/event.hpp"
#include "runtime/loader.hpp"
#include "runtime/wait.hpp"

namespace claret::runtime {
namespace {

/// The host runs at most twice this many commands ahead of the device. That keeps the device fed
/// and bounds the memory that the driver holds for them.
constexpr std::size_t commands_per_milestone = 512;

/// A flush costs about half as much as a launch, so small launches share one. This much work keeps
/// a large GPU busy for some tens of microseconds.
constexpr double work_per_flush = 1e8;
constexpr int launches_per_flush = 32;

/// Rusticl 22 has no timer, and gives every command the same made-up times.
bool gives_times(const cl::CommandQueue& queue) {
  return (query<CL_QUEUE_PROPERTIES>(queue) & CL_QUEUE_PROFILING_ENABLE) != 0 &&
         query<CL_DEVICE_PROFILING_TIMER_RESOLUTION>(query<CL_QUEUE_DEVICE>(queue)) > 0;
}

} // namespace

QueueInContext make_command_queue(const Device& device) {
  enter_driver();
  const Blocking blocking;
  const os::SignalShield shield(os::SignalShield::During::StartUp);
  const std::string doing = fmt::format("opening device '{}'", device.name());
  cl_int status = CL_SUCCESS;
  const cl::Context context(handle(device), nullptr, nullptr, nullptr, &status);
  refuse_misplaced_driver(handle(device), status);
  check(status, doing);
  return {context,
          create<cl::CommandQueue>(doing, context, handle(device),
                                   cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE})};
}

Stream::Stream(QueueInContext queue, const DeviceInfo& device, std::int64_t memory_limit,
               bool staged)
    : context_(std::move(queue.context)), queue_(std::move(queue.queue)),
      backlog_(device.compute_units), timeline_(device.name, gives_times(queue_)),
      pool_(queue_, device, memory_limit), compiler_(queue_, device, timeline_),
      builder_(compiler_), transfers_(queue_, backlog_, timeline_, device, staged),
      make_side_queue_([this, device, staged] {
        return std::make_unique<SideQueue>(queue_, timeline_, device, staged);
      }),
      zeroing_(builder_, query<CL_QUEUE_DEVICE>(queue_), device.type == DeviceType::Cpu),
      drain_([this] { finish_quietly(); }) {
  if (cuts_loops_short(device)) loop_guard_.emplace(QueueInContext{context_, queue_});
}

const cl::CommandQueue& Stream::queue() {
  release_held();
  return queue_;
}

const cl::CommandQueue& Stream::lend_queue() {
  backlog_.add(Backlog::unknown);
  return queue();
}

Transfers& Stream::transfers() {
  release_held();
  return transfers_;
}

SideQueue& Stream::side_queue() {
  if (!side_queue_) side_queue_ = make_side_queue_();
  return *side_queue_;
}

void Stream::release_held() {
  for (; !refused_unmaps_.empty(); refused_unmaps_.pop_back()) {
    const auto& [buffer, memory] = refused_unmaps_.back();
    check(queue_.enqueueUnmapMemObject(buffer, memory), "unmapping a buffer");
  }
  release_earlier();
  HeldLaunches* const held = std::exchange(held_, nullptr);
  try {
    if (held != nullptr) held->release();
  } catch (...) {
    held_ = held;
    throw;
  }
  small_run_ = 0;
}

std::int64_t Stream::work_group_limit(const cl::Kernel& kernel) const {
  return Int(runtime::work_group_limit(kernel, query<CL_QUEUE_DEVICE>(queue_))).value;
}

void Stream::enqueue(std::string_view name, const cl::Kernel& kernel, const WorkSize& size,
                     cl::Event* done) {
  limit_work_in_flight();
  const cl_int status =
      queue_.enqueueNDRangeKernel(kernel, size.offset, size.global, size.local, nullptr, done);
  if (status != CL_SUCCESS) throw_status(status, fmt::format("launching kernel '{}'", name));
  ++launches_;
  backlog_.add(size.work);
  unflushed_work_ += size.work + work_per_flush / launches_per_flush;
  if (unflushed_work_ >= work_per_flush) flush();
}

void Stream::flush() {
  release_held();
  if (std::exchange(unflushed_work_, 0) > 0) queue_.flush();
}

void Stream::copy(cl_mem source, cl_mem target, std::int64_t bytes) {
  limit_work_in_flight();
  cl::Event event;
  check(clEnqueueCopyBuffer(queue_(), source, target, 0, 0, static_cast<std::size_t>(bytes), 0,
                            nullptr, profiling() ? &event() : nullptr),
        "copying a buffer");
  if (event() != nullptr) {
    timeline_.record({.kind = ProfileEntry::Kind::Transfer, .name = "copy", .bytes = 2 * bytes},
                     event);
  }
  backlog_.add(static_cast<double>(bytes));
  count_written(bytes);
}

void Stream::zero(cl_mem target, std::int64_t bytes) {
  if (bytes == 0) return;
  limit_work_in_flight();
  const auto [kernel, work_items, group_size] =
      zeroing_.prepare(target, static_cast<std::size_t>(bytes));
  if (loop_guard_) loop_guard_->attach(kernel);
  cl::Event event;
  check(queue_.enqueueNDRangeKernel(kernel, cl::NullRange, work_items, group_size, nullptr,
                                    profiling() ? &event : nullptr),
        "clearing a buffer");
  if (event() != nullptr)
    timeline_.record({.kind = ProfileEntry::Kind::Transfer, .name = "zero", .bytes = bytes}, event);
  backlog_.add(static_cast<double>(bytes));
}

void Stream::unmap(const cl::Buffer& buffer, void* memory) {
  if (queue_.enqueueUnmapMemObject(buffer, memory) != CL_SUCCESS)
    refused_unmaps_.emplace_back(buffer, memory);
}

void Stream::wait_for(const std::vector<Event>& events) {
  std::vector<cl::Event> ours;
  for (const Event& event : events) {
    if (handle(event) == nullptr) continue;
    // The event may have outlived its context, which then must not be retained.
    cl_context context = nullptr;
    check(clGetEventInfo(handle(event), CL_EVENT_CONTEXT, sizeof(cl_context), &context, nullptr),
          "querying an event");
    if (context == context_()) {
      ours.emplace_back(handle(event), true);
    } else {
      event.wait();
    }
  }
  if (!ours.empty())
    check(lend_queue().enqueueBarrierWithWaitList(&ours), "enqueueing a wait list");
}

cl_sampler Stream::sampler(bool normalized, cl_addressing_mode address, cl_filter_mode filter) {
  cl::Sampler& kept = samplers_[{normalized, address, filter}];
  if (kept() == nullptr)
    kept = create<cl::Sampler>("making a sampler", context_, cl_bool{normalized}, address, filter);
  return kept();
}

cl::Event Stream::marker() {
  cl::Event event;
  check(queue().enqueueMarkerWithWaitList(nullptr, &event), "enqueueing a marker");
  queue_.flush();
  return event;
}

cl::Event Stream::marker_or_wait() {
  cl::Event event;
  if (queue().enqueueMarkerWithWaitList(nullptr, &event) != CL_SUCCESS) {
    const Blocking blocking;
    queue_.finish();
  }
  queue_.flush();
  return event;
}

void Stream::finish() {
  enter_driver();
  backlog_.finish(queue_);
}

Stats Stream::stats() {
  release_held();
  Stats stats{.launches = launches_, .bytes_written = bytes_written_, .interpreted = interpreted_};
  pool_.report(stats);
  compiler_.report(stats);
  return stats;
}

void Stream::limit_work_in_flight() {
  release_held();
  ++commands_since_milestone_;
  make_room_for(0);
}

void Stream::make_room_for(std::size_t commands) {
  if (commands_since_milestone_ + commands < commands_per_milestone) return;
  commands_since_milestone_ = 0;
  const cl::Event previous = std::exchange(milestone_, marker());
  // An interrupt only ends the wait: the call goes on to its end, where the interpreter raises it.
  if (previous() != nullptr) wait_unless_interrupted(previous);
}

} // namespace claret::runtime
