// Every number that steers fusion and scheduling. None of them affects what a program means.
#pragma once

#include <cstddef>
#include <cstdint>

namespace claret::plan::tuning {

// Where graphs are cut. A kernel's build time grows with its length, and its gain stops growing.

inline constexpr std::int64_t max_depth = 512;
inline constexpr std::int64_t max_ops = 1024;
/// A loop is cut much sooner, at the end of a step, once its state has this share of either limit.
inline constexpr std::int64_t loop_share = 16;
/// A graph that reaches max_ops is cut at its oldest held value with this share of them.
inline constexpr std::int64_t held_cut_share = 4;
/// Counting a graph's nodes exactly takes a walk, which is made at most this often on the way to
/// max_ops.
inline constexpr std::int64_t censuses_per_cut = 4;
/// Kernels that must run one after another stay pending up to this many. More suggest a loop, and
/// from then on each is launched as soon as it is known to be needed.
inline constexpr int max_stages = 2;
/// The rules for loops look at no more than this many of a node's readers.
inline constexpr std::size_t readers_examined = 32;
/// A kernel that visits nodes through several views may be longer than its graph. Its build takes
/// PoCL about a millisecond for each instruction, and more for the tests around an access or a box.
inline constexpr std::size_t max_build_size = 2500;
inline constexpr std::size_t access_build_size = 10;
inline constexpr std::size_t box_build_size = 25;
/// Buffers that only pending values keep alive may add up to this before those are evaluated.
inline constexpr std::int64_t max_pinned_bytes = std::int64_t{256} << 20;
/// Such a cut must free this many times the bytes that it stores.
inline constexpr std::int64_t pinned_gain = 4;
/// They may also take no more than one part in this many of the memory that arrays leave free.
inline constexpr std::int64_t pinned_share = 4;
/// No result could be enough smaller than a buffer below this size, as the least buffer is 256
/// bytes.
inline constexpr std::int64_t least_watched_bytes = 256 * pinned_gain;
/// Each needs registers and local memory for the whole kernel.
inline constexpr int max_reductions = 8;
/// Results that are asked for together share a kernel up to this many; as many again may ride
/// along.
inline constexpr std::size_t max_outputs = 32;
/// A value drags along one record for each unchecked gather behind it; past this they are read.
inline constexpr std::size_t max_fault_records = 16;
/// A write looks at each reader of its target. Past a few, each costs as much as copying this.
inline constexpr long few_readers = 64;
inline constexpr std::int64_t bytes_per_reader = 1024;
/// Generated kernels that a queue keeps ready. The rest are a few milliseconds away, on disk.
inline constexpr std::size_t kernels_kept = 1024;
/// PoCL aborts a process that has about 8,000 kernels, since each takes eight memory mappings.
inline constexpr std::int64_t max_pocl_kernels = 4000;
/// The interpreter is given this many buffers at every launch, so no kernel has more.
inline constexpr std::size_t max_buffers = 64;
/// Plans that a queue keeps. Each position of a moving slice has its own, so loops need hundreds.
inline constexpr std::size_t plans_kept = 1024;
/// Recordings that a compiled function keeps. Each holds what the function has uploaded.
inline constexpr std::size_t recordings_kept = 64;
/// Each recording of a function adds this to its debt, and each replay pays off one.
inline constexpr int replays_worth_a_recording = 4;
/// At this debt the user is told. Most functions that need several recordings stay below it.
inline constexpr int recording_debt_to_report = 16 * replays_worth_a_recording;
/// A float that has had this many values is unlikely to be a switch between a few.
inline constexpr int values_of_a_number_to_report = 3;
/// At this debt, older recordings are dropped before they have paid. So of the calls that no
/// recording suits, only one in so many is recorded, and the others run as plain code.
inline constexpr int greatest_recording_debt = (recordings_kept + 1) * replays_worth_a_recording;
inline constexpr unsigned calls_between_recordings = 16;

// Partial writes.

/// Each read of a chain of pending writes looks at them all, so a chain is no longer than this.
inline constexpr int max_pending_writes = 32;
/// Each length of a chain has its own kernel, so one of only small writes is kept shorter.
inline constexpr int max_pending_small_writes = 8;
/// A write of less than one part in this many of its array is small.
inline constexpr std::int64_t small_write_share = 32;
/// A write of one part in this many is worth a copy of the array, if others need the old items.
inline constexpr std::int64_t large_write_share = 4;
/// An axis of stacked values is unrolled up to this extent, which covers the lattices of three
/// dimensions.
inline constexpr std::int64_t max_unrolled_extent = 27;

// Selections by masks.

/// Each evaluation looks at those that are uncounted, so no more than this many stay so.
inline constexpr std::size_t max_selections = 64;
/// When one is counted, a formula of up to this many ops is computed for the selected items alone.
inline constexpr std::int64_t max_ops_under_mask = 64;

// What is computed again rather than stored. Costs are the op table's, and a load counts 1.

/// Up to a * b + c is computed afresh for each index map that reads it.
inline constexpr int cheap_cost = 5;
inline constexpr std::int64_t cheap_ops = 2;
/// For a small array, computing this much a second time still takes less than a launch.
constexpr int most_recomputed_cost(std::int64_t items) {
  return items <= std::int64_t{1} << 18 ? 12 : cheap_cost;
}

/// Under a broadcast, a value this costly is stored if that spares enough work to pay for a launch.
inline constexpr int broadcast_cost = 11;
inline constexpr std::int64_t broadcast_repeats = 4;
inline constexpr std::int64_t broadcast_items = std::int64_t{1} << 18;
/// With fewer repeats than that, it must be as costly as a power.
inline constexpr int never_repeated_cost = 40;
inline constexpr int gather_cost = 8;
/// A costly value is computed for several views as long as those hardly overlap, as the rows of a
/// matrix do not. Its code is repeated for each, so their number is limited too.
constexpr bool reads_overlap(std::int64_t items_read, std::int64_t size) {
  return items_read - size > size / 4;
}

inline constexpr int max_visits = 64;
inline constexpr int max_boxed_visits = 3;
/// A cheap value with fewer items than this is computed again sooner than it could be launched.
inline constexpr std::int64_t least_items_worth_a_launch = 1024;

/// A shorter convolution would lose more to the launches for its ends than it gained in between.
inline constexpr std::int64_t least_convolution_in_pieces = std::int64_t{1} << 16;

/// What an access costs beside one of unit stride: its stride, up to that of a cache line per item.
inline constexpr std::int64_t worst_stride_cost = 8;

/// The tile of a map that transposes: vectors along one axis, by items along the other.
struct TileSize {
  int chunks;
  int length;
};

/// Times in microseconds, for a kernel of ordinary length.
struct BuildTimes {
  /// To build it, and to load it from the disk cache.
  double build;
  double load;
  /// Once interpreting it has lost this much, it is built in the background.
  double hot;
  /// No build starts in the background until a queue's kernels have lost this much in all.
  double patience;
  /// By repertoire, the kernels that are built for want of an interpreter before it is built
  /// itself.
  std::int64_t interpreter_prices[3];
};

namespace gpu {

inline constexpr BuildTimes build_times{80e3, 3e3, 4e3, 0, {4, 8, 64}};
/// A launch takes as long as rewriting this many bytes.
inline constexpr std::int64_t launch_bytes = std::int64_t{2} << 20;
/// NVIDIA reaches copy speed only with accesses of this size.
inline constexpr std::int64_t access_bytes = 16;
/// Wider vectors of wide intermediate values would spill registers.
inline constexpr std::int64_t max_value_bytes = 64;
/// NVIDIA's driver and AMD's report no larger limit for any kernel.
inline constexpr std::int64_t group = 256;
/// Work-items whose accesses coalesce.
inline constexpr std::int64_t warp = 32;
/// The least that the memory moves, and the least that it moves at full speed.
inline constexpr std::int64_t sector_bytes = 32;
inline constexpr std::int64_t line_bytes = 128;
/// Work-items that fill a compute unit, and those that keep its memory busy if they load in
/// bursts.
inline constexpr std::int64_t items_per_unit = 2048;
inline constexpr std::int64_t least_items_per_unit = 512;
/// A reduction tries to fill the device this many times, so that the last wave matters little.
inline constexpr std::int64_t waves = 4;
/// With fewer loads in flight a sum falls 10% short. More would cost registers and build time.
inline constexpr std::int64_t max_burst = 4;
inline constexpr std::int64_t max_burst_bytes = 128;
inline constexpr std::int64_t max_burst_instructions = 192;
/// A second launch costs about as much as this many steps.
inline constexpr std::int64_t steps_worth_splitting = 16;
/// The longest row that is shared out one step to each member, if it is the only one.
inline constexpr std::int64_t lone_steps = 256;
/// With fewer for each member, a part would spend its time combining the team.
inline constexpr std::int64_t least_part_steps = 8;
/// A warp then reads whole sectors and writes half lines; with spread lanes, half lines of both.
inline constexpr TileSize tile{4, 64};
inline constexpr TileSize spread_tile{16, 16};
/// A row stays in registers if it fits a group, with this many steps and bytes for each work-item.
inline constexpr std::int64_t least_resident_steps = 4;
inline constexpr std::int64_t max_resident_steps = 16;
inline constexpr std::int64_t max_resident_bytes = 256;
/// Using more local memory would limit how many groups a compute unit holds.
inline constexpr std::int64_t max_local_bytes = std::int64_t{16} << 10;

} // namespace gpu

namespace cpu {

/// PoCL holds up all launches while it makes machine code, so no build is quite in the background.
inline constexpr BuildTimes build_times{250e3, 20e3, 20e3, 500e3, {0, 8, 32}};
/// A launch takes as long as rewriting this many bytes.
inline constexpr std::int64_t launch_bytes = std::int64_t{32} << 10;
/// An AVX-512 register; on narrower machines the compiler unrolls.
inline constexpr std::int64_t vector_bytes = 64;
/// Sixteen streams, each long enough for a prefetcher to follow.
inline constexpr TileSize tile{1, 256};
/// Steps between the compensated additions of a sum, which then cost nearly nothing.
inline constexpr std::int64_t burst = 16;
/// Work-items for each core, so that a core that falls behind does not hold up the rest.
inline constexpr std::int64_t items_per_core = 16;
/// Vectors that make a work-item worth waking a thread for.
inline constexpr std::int64_t least_steps = 1024;
/// The same, in items, for the scalar loops of the primitives.
inline constexpr std::int64_t least_items = 16 * least_steps;
/// A band reads two pages from each of as many rows as prefetchers follow at once.
inline constexpr std::int64_t band = 128;
inline constexpr std::int64_t band_burst = 8;
/// Shorter parts would make the partial results a large share of the traffic.
inline constexpr std::int64_t least_part_steps = 64;
/// Costly values of a row stay on the stack, for rows of up to this many vectors.
inline constexpr std::int64_t resident_steps = 1024;
inline constexpr std::int64_t max_resident_bytes = std::int64_t{256} << 10;

} // namespace cpu

namespace work {

/// The work of a launch for each compute unit, which takes about a tenth of a second at worst. A
/// unit of AMD's or NVIDIA's has at least 64 lanes, and one of Intel's may have only eight.
inline constexpr std::int64_t per_wide_unit = std::int64_t{1} << 32;
inline constexpr std::int64_t per_narrow_unit = std::int64_t{1} << 27;
/// With this much for each work-item that it holds, a unit of either kind has that share.
inline constexpr std::int64_t per_item = per_wide_unit / gpu::items_per_unit;
/// llvmpipe allows a work-item 65,535 rounds in all its loops together.
inline constexpr std::int64_t per_llvmpipe_item = std::int64_t{1} << 15;
/// A step of a handwritten kernel, which loads an item or two and does a little with them.
inline constexpr std::int64_t step = 16;
/// A step of a matrix product or a correlation is as many multiply-adds as take that long.
inline constexpr std::int64_t terms_per_step = 16;
inline constexpr std::int64_t half_tensor_terms_per_step = 128;
/// Slow float64 has from an eighth to a sixty-fourth of the speed of float32.
inline constexpr std::int64_t slow_double_factor = 16;

} // namespace work

namespace small {

/// A step that needs no plan is one work-group's on any device, and has a few nodes and
/// instructions.
inline constexpr std::int64_t max_items = 512;
inline constexpr std::size_t max_parts = 48;
/// Its indices have 32 bits.
inline constexpr std::int64_t max_bytes = INT32_MAX;

} // namespace small

namespace host {

/// The host keeps a copy of an array up to this size that it has made.
inline constexpr std::int64_t max_kept_bytes = 4096;
inline constexpr std::size_t lists_kept = 64;
/// A block takes hardly longer to download than an item. It is fetched after this many reads of
/// parts.
inline constexpr std::int64_t block_bytes = std::int64_t{32} << 10;
inline constexpr int reads_before_block = 2;

} // namespace host

namespace interpreter {

// Times are in microseconds.

/// An instruction for one chunk takes a core this long, and a GPU's compute unit this long when it
/// is full. One work-item waits for it as long as the third figure.
inline constexpr double cpu_word_time = 3e-3;
inline constexpr double gpu_word_time = 3.6e-4;
inline constexpr double gpu_word_latency = 0.17;
/// A core starts an instruction in the time of this many chunks.
inline constexpr double cpu_tile_words = 3;
/// One of a GPU's compute units moves a byte in this time.
inline constexpr double gpu_byte_time = 2e-5;
/// With fewer items along the vector axis, a CPU takes another if that is this many times as long.
inline constexpr std::int64_t least_tile_items = 24;
inline constexpr std::int64_t tile_gain = 4;
/// A GPU's work-item takes up to this many rows, if there are enough to fill the device all the
/// same.
inline constexpr std::int64_t gpu_rounds = 8;
/// The same for each item, in the op table's units, and the time of such a unit.
inline constexpr double word_work = 16;
inline constexpr double work_time = 1e-5;
/// A launch, and a work-item that is worth waking a thread for.
inline constexpr double launch_time = 4;
inline constexpr double cpu_task_time = 40;
/// A step joins a list if it takes no longer than the upload and the launch that this spares.
inline constexpr double most_listed_time = 20;
/// A kernel that is built gains little from a list, so it starts one only in a run of this many
/// small launches. It may then take as long as the commands that leaving a list again would cost.
inline constexpr int least_run_of_built = 8;
inline constexpr double most_listed_time_of_built = 3 * launch_time;
/// The device starts on a list only when it is complete. It is uploaded in one small transfer.
inline constexpr std::size_t max_steps = 128;
inline constexpr std::size_t full_list_bytes = std::size_t{48} << 10;

} // namespace interpreter

namespace batches {

/// A batch takes two commands, so the first launches of a run go alone, in case it ends there.
inline constexpr int lone_launches = 2;
inline constexpr int least_run = lone_launches + 3;
/// The device starts on a batch only when it is complete, so longer ones would leave it idle.
inline constexpr int max_steps = 64;
inline constexpr std::size_t max_bytes = std::size_t{64} << 10;
/// A backward pass has a few new buffers in each step.
inline constexpr std::int64_t max_buffers = 96;
/// Small launches are watched this many at a time. If a batch kernel could have spared half of
/// them, one is built, once it would have spared a launch for each of its instructions. A short
/// loop never earns back a build, so there is a least number too.
inline constexpr int window = 64;
inline constexpr std::size_t least_misses = 256;
inline constexpr std::size_t max_parts = 24;
inline constexpr std::size_t max_instructions = 1024;
inline constexpr std::size_t kernels_kept = 16;
/// A step of a narrow batch runs on one of a GPU's compute units. Past this many work-items for
/// each of the group's, this much work in the op table's units, or this many bytes to and from the
/// cache, a launch of its own is quicker.
inline constexpr std::int64_t gpu_group = 256;
inline constexpr std::int64_t gpu_rounds = 16;
inline constexpr double gpu_work = 1 << 18;
inline constexpr std::int64_t gpu_traffic = std::int64_t{192} << 10;
/// Where tiny steps and larger ones take turns, holding a larger one spares two launches. So those
/// limits are this many times as high for a step that follows a tiny one.
inline constexpr int factor_after_tiny = 2;
/// With more work-items than this, a step takes longer than its launch.
inline constexpr std::int64_t max_wide_rows = std::int64_t{1} << 15;

} // namespace batches

namespace passes {

// Times are in microseconds.

/// A pass has at most this many launches. More gain little, and leave more over at a loop's end.
inline constexpr std::size_t most_launches = 24;
/// The instructions that its kernel spells out, which take a few seconds to build.
inline constexpr std::size_t most_code = 2000;
/// Estimates are rough, so a pass must be this many times as fast as its launches, and a longer
/// one as a shorter one. The search ends after this many lengths that are not.
inline constexpr double least_gain = 1.25;
inline constexpr double least_further_gain = 1.03;
inline constexpr int most_misses = 2;
/// Smaller arrays are left to batches, and so are launches that the device ends sooner than the
/// host can make the next.
inline constexpr std::int64_t least_items = 1024;
inline constexpr double least_time = 3;
/// A replay tells the stager where a value of this size ends, which takes as long as an allocation.
inline constexpr std::int64_t least_ending_bytes = std::int64_t{16} << 10;

/// A choice takes about a tenth of this time for each launch that it looks at. Those launches must
/// have run for this long first.
inline constexpr double choice_price = 100;
inline constexpr std::size_t choices_kept = 32;
/// After this many runs that gained nothing, launches are not held for a while. Each further one
/// makes that longer, up to this many launches.
inline constexpr std::size_t patience = 4;
inline constexpr std::size_t longest_rest = 128;
/// A pass takes about as long to build as this many kernels.
inline constexpr double build_factor = 4;

struct Speeds {
  double launch_time;
  /// These are all for one compute unit: the time of a unit of work, the bytes that it moves in a
  /// microsecond from memory and from the cache, and its share of that cache.
  double work_time;
  double memory_rate;
  double cache_rate;
  std::int64_t cached_bytes;
  /// The share of the work that is left for values of up to four bytes.
  double narrow_share;
};

inline constexpr Speeds cpu_speeds{10, 1.5e-5, 20e3, 50e3, std::int64_t{8} << 20, 0.5};
inline constexpr Speeds gpu_speeds{5, 5e-6, 25e3, 40e3, std::int64_t{128} << 10, 0.6};

/// The numbers of tiles for each compute unit that are tried.
inline constexpr std::int64_t tiles_per_unit[] = {1, 2, 3, 4, 6, 8, 16, 24};

/// The planes of a tile fit in a core's second-level cache, or else in its share of the third.
inline constexpr std::int64_t cpu_cache_bytes = std::int64_t{1} << 20;
inline constexpr std::int64_t cpu_rows[] = {INT32_MAX, 128, 64, 32, 16, 8};
inline constexpr std::int64_t cpu_row_lengths[] = {INT32_MAX, 4096, 2048, 1024, 512};
/// A part of a row that is this long has 16 lanes, whatever its type, and a shorter one 8.
inline constexpr std::int64_t cpu_long_row = 96;
/// Each work-item has working memory of its own, so there are few.
inline constexpr std::int64_t cpu_items_per_core = 4;
/// Together they have at most 1 part in this of what the pass reads and writes, or else this much.
inline constexpr std::int64_t cpu_memory_share = 4;
inline constexpr std::int64_t cpu_free_bytes = std::int64_t{256} << 10;
/// A row costs a call, and as much as this many more items.
inline constexpr double cpu_row_work = 400;
inline constexpr std::int64_t cpu_row_items = 24;
/// Only the outer stages use memory, so it is idle in between, and prefetchers have to start anew.
inline constexpr double cpu_burst_cost = 1.5;
/// To wake the other cores, and to wait for them.
inline constexpr double cpu_waking_time = 5;

/// A stencil reaches no further than this.
inline constexpr std::int64_t short_shift = 8;
/// A GPU computes an op of up to this cost outside its box too, rather than branch.
inline constexpr int most_speculated_cost = 2;
/// An input's planes are asked for this many fronts before they are loaded.
inline constexpr std::int64_t gpu_planes_ahead = 3;
/// Where a tile has one row, small groups wait less at their barriers. A round of its loop spells
/// out up to this many fronts.
inline constexpr std::int64_t gpu_row_group = 128;
inline constexpr std::int64_t gpu_most_beats = 4;
/// A work-item has at most this many columns, and this many bytes of their planes.
inline constexpr std::int64_t gpu_columns = 6;
inline constexpr std::int64_t gpu_register_bytes = 448;
/// Drivers keep a little local memory for themselves, and align each array.
inline constexpr std::int64_t gpu_reserved_bytes = 1024;
/// What a stage adds to its arithmetic for keeping and sharing its planes, and what a front adds.
inline constexpr double gpu_stage_work = 4;
inline constexpr double gpu_front_work = 32;
/// A lone group takes this long for a front, and this long for each unit of its work.
inline constexpr double gpu_front_time = 0.1;
inline constexpr double gpu_step_time = 1.5e-3;

} // namespace passes

namespace lookahead {

/// A loop with a condition makes at most this many steps between two looks at it.
inline constexpr std::int64_t most_steps = 64;
/// At its start, it is taken to need about this many.
inline constexpr std::int64_t expected_steps = 16;
/// A look lets the device run dry, which costs as much as this many launches.
inline constexpr double launches_per_look = 16;
/// The state is saved before steps that may be in vain, unless it takes over 1 part in this of
/// memory.
inline constexpr std::int64_t memory_share = 16;
/// An iteration of a Krylov solver takes the host as long as this many launches.
inline constexpr std::size_t launches_of_a_solver = 16;

} // namespace lookahead

namespace derivatives {

/// The cotangents of overlapping windows are added by a stencil of up to this many places.
inline constexpr std::int64_t most_written_places = 16;
/// What a backward pass needs of one segment may take the room of this many of the largest array,
/// and at least this many bytes or one part in the first share of the memory, but no more than one
/// part in the second.
inline constexpr std::int64_t arrays_per_segment = 192;
inline constexpr std::int64_t least_segment_bytes = std::int64_t{256} << 20;
inline constexpr std::int64_t least_segment_share = 256;
inline constexpr std::int64_t segment_share = 4;
/// The checkpoints that are made in one pass may take the room of a segment, but are at least this
/// many. If the segments are more, those between are filled in when they are needed.
inline constexpr std::int64_t least_checkpoints = 3;
/// A checkpoint of this many values costs no more than a short step.
inline constexpr std::size_t few_values = 32;
/// A backward pass is cut where this many times as much is alive on both sides.
inline constexpr double waist_depth = 1.5;
/// A value that lives for more entries than this belongs to no single step.
inline constexpr std::size_t longest_step = 2048;
/// More entries than this would make too long a kernel, so they are cut into even runs. Each cut
/// may move this far to where less is alive.
inline constexpr std::size_t longest_run = 256;
inline constexpr std::ptrdiff_t cut_leeway = 8;
/// A value that a backward pass needs is computed again, unless that costs more than this.
inline constexpr int most_recomputed_cost = 32;

} // namespace derivatives

namespace joints {

/// A joint kernel needs the registers of its most demanding part, so it takes only a few.
inline constexpr std::size_t max_parts = 4;
/// Every device but an embedded one takes this many bytes of arguments, however many there are.
inline constexpr std::int64_t max_argument_bytes = 1024;
/// A step that moves more bytes than this takes a GPU longer than its launch takes the host.
inline constexpr std::int64_t max_traffic = std::int64_t{16} << 20;

} // namespace joints

namespace products {

/// Below this extent, or this many terms in all or for each matrix of a stack, a fused reduction is
/// quicker.
inline constexpr std::int64_t least_extent = 4;
inline constexpr double least_terms = 1 << 15;
inline constexpr double least_stacked_terms = 1 << 12;
/// A CPU leaves real matrices with more terms than this to OpenBLAS, which also copies the left
/// factor into blocks, and so needs less of the memory's speed for each core.
inline constexpr double most_cpu_terms = 1 << 30;
/// A CPU's kernel keeps this many rows of a panel's sums in registers, and this many rows of the
/// right factor's panel in the first-level cache.
inline constexpr std::int64_t cpu_rows = 6;
inline constexpr std::int64_t cpu_panel_bytes = 256;
inline constexpr std::int64_t cpu_depth = 128;
/// The rows of a task repay the copy of its panel, and their sums stay in the second-level cache.
inline constexpr std::int64_t least_cpu_band = 11 * cpu_rows;
inline constexpr std::int64_t most_cpu_band = 128 * cpu_rows;
/// OpenCL promises more of each to all but embedded devices.
inline constexpr std::int64_t least_local_bytes = std::int64_t{16} << 10;
inline constexpr std::int64_t least_argument_bytes = 512;
/// The sides of a tile. Smaller tiles than `least_area` would spend their time on loads, even where
/// that leaves some of the device idle.
inline constexpr std::int64_t least_side = 16;
inline constexpr std::int64_t most_side = 128;
inline constexpr std::int64_t least_area = std::int64_t{32} * 16;
/// A tile up to this area has too few warps to keep a compute unit busy, so each unit needs two.
inline constexpr std::int64_t most_paired_area = std::int64_t{64} * 32;
/// A work-group is no larger than this unless its sums need the registers.
inline constexpr std::int64_t group = 128;
/// The registers of a work-item that hold sums, and those that hold its share of the next strips.
/// If the two together took more, only one group of scalar cores would fit in a compute unit.
inline constexpr std::int64_t scalar_sum_bytes = 256;
inline constexpr std::int64_t scalar_strip_bytes = 64;
inline constexpr std::int64_t scalar_register_bytes = 288;
inline constexpr std::int64_t tensor_sum_bytes = 512;
inline constexpr std::int64_t tensor_strip_bytes = 192;
inline constexpr std::int64_t most_depth = 64;
/// Asynchronous copies of float32 need shallower strips, so they are kept for a long inner
/// dimension.
inline constexpr std::int64_t least_asynchronous_inner = 2048;
/// The one tile of the kernel that takes any product until that product's own is built, and how
/// many times as long it is thought to take.
inline constexpr std::int64_t plain_side = 32;
inline constexpr int plain_slowness = 4;
/// Rows of tiles that are worked on together, so that both factors are read mostly from the cache.
inline constexpr std::int64_t band = 8;
/// A product with fewer tiles of this side than compute units is split, if its inner dimension is
/// long enough to pay for a second launch.
inline constexpr std::int64_t split_side = 64;
inline constexpr std::int64_t longest_unsplit = 1024;
inline constexpr std::int64_t least_part_length = 256;
inline constexpr std::int64_t parts_per_unit = 8;

} // namespace products

namespace dense {

/// A matrix of up to this many rows and columns is decomposed in local memory. It is also the width
/// of a panel of reflectors, and of the blocks at which a recursion ends.
inline constexpr std::int64_t most_side = 32;
inline constexpr std::int64_t least_side = 4;
/// Smaller matrices share a work-group up to this much local memory, which leaves a compute unit
/// room for several groups.
inline constexpr std::int64_t team_room = std::int64_t{20} << 10;
/// Jacobi's method needs about ten sweeps, and twice that for graded matrices.
inline constexpr std::int64_t most_sweeps = 60;
/// A wider panel of an LU spares passes over the rest, but each of its columns takes a compute
/// unit.
inline constexpr std::int64_t narrow_lu_panel = 64;
inline constexpr std::int64_t wide_lu_panel = 128;
inline constexpr std::int64_t least_rows_of_wide_panel = 2048;
/// The steps of an LU or a QR that share a launch. The work of each grows with their square.
inline constexpr std::int64_t leading_columns = 4;
/// The columns of a Hermitian matrix that share a work-group, and so its reads of three vectors.
inline constexpr std::int64_t hermitian_columns = 4;
/// A work-item loads this many items of a column before it stores any.
inline constexpr std::int64_t loads_in_flight = 4;
/// The work-group for columns that are too short to keep a full one busy.
inline constexpr std::int64_t short_group = 64;
/// The work-items that share one root of a secular equation, whose divisions are slow one after
/// another.
inline constexpr std::int64_t root_team = 16;
/// Cutting the columns of a reflection into parts costs a second launch.
inline constexpr std::int64_t least_reflected_part = 4096;
/// The blocked algorithms use only these two sides for the tiles of their products, to build few
/// kernels.
inline constexpr std::int64_t small_tile = 32;
inline constexpr std::int64_t large_tile = 64;
/// The side of the tiles in which matrices are copied.
inline constexpr std::int64_t copied_side = 32;
/// An SVD or a least-squares problem starts with a QR if the matrix is this many times as tall as
/// it is wide.
inline constexpr std::int64_t tall_ratio = 2;
/// LAPACK's own choice for the order at which it stops dividing a bidiagonal problem.
inline constexpr std::int64_t bidiagonal_leaf = 25;
/// OpenBLAS wakes its threads for matrices that are far too small to repay that.
inline constexpr std::int64_t most_serial_items = std::int64_t{128} * 128;
/// LAPACK counts the workspace of an SVD, which is 5 n^2 items, in 32 bits.
inline constexpr std::int64_t most_spectral_order = 20000;
/// The results that share a buffer start at multiples of this many bytes, as a vector may.
inline constexpr std::int64_t alignment = 128;

} // namespace dense

/// A filter writes out a window of up to this many items, and a rank filter sorts it in registers.
inline constexpr std::int64_t most_written_neighbours = 64;
/// A weighted sum along one axis comes in so many lengths that only the shortest are written out.
inline constexpr std::int64_t most_written_terms = 7;
/// A resampled item is a map of up to this many taps, and a reduction of more.
inline constexpr std::int64_t most_written_taps = 16;
/// The steps that an iteration takes before it waits to see whether it has converged.
inline constexpr std::int64_t steps_between_waits = 16;
/// Morphology that is asked for more steps than this takes the others only while they change items.
inline constexpr std::int64_t most_blind_steps = 1024;
/// Where all pending arrays are evaluated, each plan takes this many.
inline constexpr std::size_t arrays_evaluated_together = 8;
/// A mean of spectra takes its segments in lots, each of which has half as many items as the
/// signal, but at least this many.
inline constexpr std::int64_t least_segment_lot = std::int64_t{1} << 16;
/// A long convolution is transformed in blocks of at least this many items.
inline constexpr std::int64_t least_convolved_block = 4096;
/// A convolution by Fourier transforms costs about as much for each item as this many direct terms.
inline constexpr double terms_per_transformed_item = 128;

namespace primitives {

/// Each map that is fused into a primitive may take one part in this many of a kernel's arguments.
inline constexpr std::int64_t argument_share = 5;
/// Storing an item and loading it again takes about as long as this much arithmetic, in the op
/// table's units, and a launch as long as the second figure. A map is fused into a primitive that
/// reads each item many times only while it costs less. Its code is repeated too, so there is a
/// limit in any case.
inline constexpr std::int64_t round_trip_cost = 64;
inline constexpr std::int64_t launch_cost = std::int64_t{1} << 25;
inline constexpr std::int64_t most_repeated_cost = 48;
/// Parts of a scan, sort or count that fill a compute unit: a GPU's work-groups, or a CPU's tasks.
inline constexpr std::int64_t gpu_parts_per_unit = 16;
inline constexpr std::int64_t cpu_parts_per_unit = 4;
/// A GPU cuts rows finer than that, so that no wave is left half empty. Each part of a sort has 256
/// counts to scan, so it takes fewer.
inline constexpr std::int64_t scan_parts_per_unit = 256;
inline constexpr std::int64_t sort_parts_per_unit = 64;
/// Bytes of a tile that each work-item holds: for a scan, enough loads in flight to fill the bus,
/// and for a sort, enough that each digit's run fills a few sectors.
inline constexpr std::int64_t scan_tile_bytes = 92;
inline constexpr std::int64_t sort_tile_bytes = 100;
/// A shorter row would leave most of a tile empty.
inline constexpr std::int64_t least_tiled_length = 256;
/// A GPU work-item that scans on its own takes at least this many steps.
inline constexpr std::int64_t least_scan_steps = 32;
/// Columns that a CPU scans side by side: several cache lines of each row.
inline constexpr std::int64_t scan_band = 128;
/// Up to these lengths, comparing all pairs in a row beats the passes of a radix sort.
inline constexpr std::int64_t gpu_ranked_length = 512;
inline constexpr std::int64_t cpu_ranked_length = 128;
/// Entries of a scatter that one task takes. No more than this many need no sorting.
inline constexpr std::int64_t scatter_span = 64;
/// A scatter uses a table instead of a sort while that has no more than this many slots for each
/// entry.
inline constexpr std::int64_t write_slots_per_entry = 8;
inline constexpr std::int64_t sum_slots_per_entry = 2;
/// Atomics on one address take turns, so a small table of sums has copies, as far as a cache holds
/// them.
inline constexpr std::int64_t sum_copies = 64;
inline constexpr std::int64_t most_copied_slots = std::int64_t{1} << 18;
/// The entries of a work-item in the launches that find the scales of those sums.
inline constexpr std::int64_t surveyed_items = 16;
/// A selection counts 256 digits for each rank, so it needs rows that are much longer than that,
/// and local memory for all the ranks.
inline constexpr std::int64_t least_items_per_rank = 1024;
inline constexpr std::int64_t most_selected_ranks = 15;
/// Bins that are counted in local memory.
inline constexpr std::int64_t local_bins = 4096;
/// A tally's local memory grows with the square of its group, but smaller groups would hide too
/// little of the memory's latency.
inline constexpr std::int64_t tally_group = 128;
/// With this many slots, most of a group's entries have one to themselves.
inline constexpr std::int64_t tally_slots = 512;
/// The entries that one work-group of a GPU adds into its own bins. With so many bins that it would
/// have to take more, sorting the entries is quicker.
inline constexpr std::int64_t least_tally_span = 1024;
inline constexpr std::int64_t max_tally_span = 32768;
/// The results that a work-item of a correlation has, the weights that local memory is kept for,
/// and the fewest results for which that beats a fused reduction.
inline constexpr std::int64_t correlated_items = 9;
inline constexpr std::int64_t most_taps = 512;
inline constexpr std::int64_t least_correlated = std::int64_t{1} << 14;
/// The results that a task of a filter has. A GPU's groups are small, so that short rows fill them.
inline constexpr std::int64_t gpu_filtered_items = 4;
inline constexpr std::int64_t cpu_filtered_items = 32;
inline constexpr std::int64_t filter_group = 32;
/// Rows so short that a tile would have this many times their items get a written-out sum.
inline constexpr std::int64_t most_filter_waste = 8;
/// The terms of a sum of runs that a work-item of a GPU takes, and those that a task of a CPU
/// takes. The first is odd, so that neighbours read different banks of local memory.
inline constexpr std::int64_t run_items = 7;
inline constexpr std::int64_t run_tile = 8192;
/// A recurrence is parallel along a line up to this order, whose state still fits in registers.
inline constexpr std::int64_t most_parallel_order = 32;
/// The items of a recurrence that one task takes, and the states that one task joins.
inline constexpr std::int64_t recurrence_chunk = 256;
inline constexpr std::int64_t recurrence_radix = 16;
/// A CPU's task takes this many chunks side by side, up to an order whose own terms keep it as
/// busy.
inline constexpr std::int64_t chunks_abreast = 4;
inline constexpr std::int64_t most_order_abreast = 4;
/// A recurrence has few tasks, which small work-groups spread over more of a GPU.
inline constexpr std::int64_t recurrence_group = 64;
/// A CPU transforms eight lines at a time, and two copies of them should stay in a core's cache.
/// With fewer lines than that, splitting a line sooner fills the lanes.
inline constexpr std::int64_t longest_fft_line = 2048;
inline constexpr std::int64_t longest_lone_fft_line = 256;
/// Each launch of a distance transform settles this many times as many items as the last. A larger
/// number makes fewer launches, but longer searches.
inline constexpr std::int64_t nearest_radix = 4;
/// How far such a search looks at first. Most find a zero that near, or have no further to go.
inline constexpr std::int64_t first_nearest_radius = 32;
/// The time for each item grows with a prime radix, so larger primes are left to a convolution.
inline constexpr std::int64_t largest_fft_radix = 127;
/// The items of a transform that make a work-item worth waking a thread for.
inline constexpr std::int64_t least_fft_items = 4096;
/// The rows of a real transform that share one computation of their roots of unity.
inline constexpr std::int64_t untangled_rows = 32;
/// FFT plans that a queue keeps. Each may hold a buffer as large as its input, so few may be large.
inline constexpr std::int64_t small_fft_bytes = std::int64_t{1} << 20;
inline constexpr std::size_t small_plans_kept = 256;
inline constexpr std::size_t large_plans_kept = 32;
/// Above this size, padding a stack of signals could exhaust the memory.
inline constexpr std::int64_t max_padded_fft_bytes = std::int64_t{256} << 20;

} // namespace primitives

} // namespace claret::plan::tuning
