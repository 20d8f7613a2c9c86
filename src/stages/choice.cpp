#include "stages/choice.hpp"

#include "plan/tuning.hpp"
#include "stages/arrangement.hpp"

#include <algorithm>

namespace claret::stages {
namespace {

/// What one of a launch's buffers contributes to its traffic.
std::int64_t bytes_touched(const plan::Launch& launch, std::size_t buffer) {
  std::int64_t bytes = 0;
  for (std::size_t id = 0; id < launch.walks.size(); ++id) {
    const plan::Walk& walk = launch.walks[id];
    if (walk.use == plan::Walk::Use::Position || launch.spec.accesses[id].buffer != buffer)
      continue;
    const core::Layout visited{launch.boxes[walk.box].shape, walk.layout.strides};
    bytes = std::min(bytes + visited.distinct_size() * core::size_of(walk.type), walk.memory.bytes);
  }
  return bytes;
}

class Chooser {
public:
  Chooser(const Run& run, const plan::Traits& traits)
      : run_(run), traits_(traits), times_{0}, bytes_(run.needed_until.size()) {
    for (const Member& member : run.members) {
      times_.push_back(times_.back());
      auto buffer = member.buffers.begin();
      for (const plan::Launch& launch : member.launches) {
        times_.back() += time_alone(launch, traits);
        for (std::size_t k = 0; k < launch.buffers.size(); ++k, ++buffer)
          bytes_[*buffer] = std::max(bytes_[*buffer], bytes_touched(launch, k));
      }
    }
  }

  Choice choose() {
    const Chain chain = make_chain(run_.members, false);
    Choice best = best_of(chain);
    // Steps with no shifts need no grid, so they do well even with short rows or with many axes.
    if (chain.fields.empty() || chain.fields.front().extents[0] > 1) {
      Choice flat = best_of(make_chain(run_.members, true));
      if (merit(flat) > merit(best)) best = std::move(flat);
    }
    if (best.pass) return best;
    // The members after one that has no place in the chain may make a chain of their own.
    best.length = std::min(chain.marks.size() + (chain.marks.empty() ? 1 : 0), run_.members.size());
    return best;
  }

private:
  /// How many times as fast it is as the launches. Tests want the longest pass.
  double merit(const Choice& choice) const {
    if (!choice.pass) return 0;
    return traits_.pass_tile > 0 ? static_cast<double>(choice.length)
                                 : choice.time_alone / (choice.time_alone - choice.gain);
  }

  Choice best_of(const Chain& chain) const {
    namespace passes = plan::tuning::passes;
    const std::size_t taken = chain.marks.size();
    const bool repeats = run_.period > 0 && run_.period <= taken;
    const std::size_t unit = repeats ? run_.period : 1;
    const std::size_t most = taken / unit;
    Choice best{.limit = taken < 2 ? chain.limit : Limit::Gain};
    int misses = 0;
    for (std::size_t steps = unit > 1 ? 1 : 2; steps <= most && misses < passes::most_misses;
         steps = steps == most ? most + 1 : std::min(steps + (steps + 2) / 3, most)) {
      Choice choice = weigh(chain, steps * unit, repeats);
      // All of a run is better than a little more gain on a part of it, which leaves a rest.
      const double margin = steps == most ? 1 : passes::least_further_gain;
      if (merit(choice) >= (best.pass ? margin * merit(best) : passes::least_gain)) {
        best = std::move(choice);
        best.limit = taken < run_.members.size() || !repeats ? chain.limit : Limit::Length;
        misses = 0;
      } else {
        if (misses == 0) best.limit = choice.limit;
        if (choice.limit != Limit::Gain) break;
        if (best.pass) ++misses;
      }
    }
    return best;
  }

  /// Its limit is the one to give if it is not chosen.
  Choice weigh(const Chain& chain, std::size_t length, bool repeats) const {
    Pass pass = arrange(chain, length, run_.needed_until, traits_);
    if (pass.outputs.empty()) return {.limit = Limit::Gain};
    if (code_size(pass, repeats ? length / run_.period : 1) > plan::tuning::passes::most_code)
      return {.limit = Limit::Length};
    const auto pointers = std::ssize(pass.inputs) + std::ssize(pass.outputs) + 1;
    if (8 * pointers + pass.constant_bytes() > traits_.max_argument_bytes)
      return {.limit = Limit::Room};

    std::int64_t bytes = 0;
    std::int64_t overwritten = 0;
    for (const Port& input : pass.inputs) bytes += bytes_[input.buffer];
    for (const Port& output : pass.outputs) {
      bytes += output.bytes();
      if (std::ranges::count(pass.inputs, output.buffer, &Port::buffer) > 0)
        overwritten += output.bytes();
    }
    const std::optional<Estimate> estimate = choose_tiles(pass, bytes, traits_);
    if (!estimate) return {.limit = Limit::Room};
    // An output that replaces an input goes elsewhere first. In a loop, the next pass brings it
    // back.
    const double copying = repeats || overwritten == 0 ? 0 : time_to_copy(overwritten);
    const double gain = times_[length] - estimate->time - copying;
    return {length, times_[length], std::move(pass), estimate->work, gain, Limit::Gain};
  }

  double time_to_copy(std::int64_t bytes) const {
    return time_of_traffic(2 * static_cast<double>(bytes), 2 * bytes, traits_) +
           plan::tuning::interpreter::launch_time;
  }

  /// A measure of how long it takes to build. On a CPU, the inner steps of a loop share their code.
  static std::size_t code_size(const Pass& pass, std::size_t steps) {
    std::size_t size = 0;
    for (const PlacedStage& stage : pass.stages)
      size += stage.instructions.size() * (pass.on_gpu ? 2 : stage.edges(2).size() / 2 + 1);
    const bool shares = !pass.on_gpu && pass.stages.size() >= steps;
    return shares ? size * std::min<std::size_t>(steps, 2) / steps : size;
  }

  const Run& run_;
  const plan::Traits& traits_;
  /// That of the first members, if they are launched one by one.
  std::vector<double> times_;
  /// By buffer, the most that one launch touches.
  std::vector<std::int64_t> bytes_;
};

} // namespace

Choice choose(const Run& run, const plan::Traits& traits) {
  return Chooser(run, traits).choose();
}

double time_alone(const plan::Launch& launch, const plan::Traits& traits) {
  namespace passes = plan::tuning::passes;
  std::int64_t bytes = 0;
  for (std::size_t k = 0; k < launch.buffers.size(); ++k) bytes += bytes_touched(launch, k);
  const double moving = time_of_traffic(static_cast<double>(bytes), bytes, traits);
  const double computing =
      time_of_work(launch.work * share_of_work(launch.spec.instructions, traits), traits);
  if (traits.gpu_schedule) return passes::gpu_speeds.launch_time + std::max(moving, computing);
  // A small launch has a single work-item, and shares a batch.
  return launch.geometry.work_items == 1
             ? std::max(moving, computing) * static_cast<double>(traits.compute_units)
             : passes::cpu_speeds.launch_time + passes::cpu_waking_time +
                   std::max(moving, computing);
}

} // namespace claret::stages
