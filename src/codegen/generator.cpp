// Every kernel has this shape; a plain map is the case with no columns.
//
//   find the row                      a GPU work-item has one, a CPU work-item loops over a run
//   for each pass:
//     compute the row's values
//     for each of this work-item's steps along the columns, in burstes:
//       load, compute, accumulate, and store the items' values
//     combine the lanes, then the team
//   store the row's values
//
// A CPU that reduces down the columns of memory swaps the two loops for a band of rows.
// Only loads and stores branch on whether a vector is whole, so tails and unaligned views share
// the arithmetic.

#include "codegen/generator.hpp"

#include "codegen/accumulator.hpp"
#include "codegen/coordinates.hpp"
#include "codegen/passes.hpp"
#include "codegen/signature.hpp"
#include "codegen/values.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace claret::codegen {
namespace {

/// Each of these takes a CPU's compiler as long as thirty cheap ones, unless they share their code.
constexpr int most_inlined_ops = 12;

class Generator {
public:
  Generator(Writer& out, Library& library, const KernelSpec& spec)
      : out_(out), library_(library), spec_(spec), schedule_(spec.schedule), passes_(spec),
        coordinates_(out, library, spec), values_(out, library, spec, passes_, coordinates_),
        index_(library.index_type()) {}

  void write(std::string_view work_item) {
    for (const Pass& pass : passes_.list) {
      auto& own = accumulators_.emplace_back();
      for (const Id id : pass.reductions)
        own.emplace_back(out_, library_, spec_, id).declare_arrays();
    }
    coordinates_.open_rows(work_item);
    if (schedule_.band > 0) {
      run_band();
    } else {
      run_row();
    }
    coordinates_.close_rows();
  }

private:
  void each(std::size_t pass, void (Accumulator::*phase)()) {
    for (Accumulator& accumulator : accumulators_[pass]) (accumulator.*phase)();
  }

  // The passes over the columns.

  void run_row() {
    for (std::size_t id = 0; id < spec_.instructions.size(); ++id) {
      if (passes_.is_kept[id]) values_.declare_array(static_cast<Id>(id), schedule_.resident_steps);
    }
    for (std::size_t pass = 0; pass < passes_.list.size(); ++pass) {
      values_.compute(passes_.list[pass].row_values);
      if (!passes_.list[pass].has_loop()) continue;
      each(pass, &Accumulator::start);
      const char* const start = schedule_.teams ? "begin + member" : "begin";
      if (in_registers()) {
        out_.open("/* the whole row */");
        out_.line("const {} block = {};", index_, start);
      } else {
        out_.open("for ({} block = {}; block < end; block += {} * {})", index_, start,
                  schedule_.burst, step_stride());
      }
      run_block(pass);
      out_.close();
      each(pass, &Accumulator::fold_lanes);
      if (schedule_.teams && !accumulators_[pass].empty()) combine_team(pass);
      each(pass, &Accumulator::finish);
    }
    values_.store(passes_.row_stores, "active && member == 0");
  }

  /// Only the totals are kept for each row of a band. Its other values are computed where needed.
  void run_band() {
    const auto open_row = [&](std::size_t pass) {
      coordinates_.open_band();
      for (std::size_t done = 0; done <= pass; ++done) {
        if (done > 0) each(done - 1, &Accumulator::finish);
        values_.compute(passes_.list[done].row_values);
      }
    };
    for (std::size_t pass = 0; pass < passes_.list.size(); ++pass) {
      if (!passes_.list[pass].has_loop()) continue;
      out_.open("for (uint w = 0; w < {}; ++w)", schedule_.band);
      each(pass, &Accumulator::start);
      out_.close();
      out_.open("for ({} done = 0; done < {}; done += {})", index_,
                schedule_.split ? "part_steps" : "steps", schedule_.burst);
      open_row(pass);
      out_.line("const {} block = begin + done;", index_);
      if (schedule_.split) out_.line("if (block >= end) continue;"); // the last part is shorter
      run_block(pass);
      out_.close(2);
    }
    if (passes_.row_stores.empty()) return;
    open_row(passes_.list.size() - 1);
    values_.store(passes_.row_stores, "");
    out_.close();
  }

  /// Takes a burst of steps, from `block` on.
  void run_block(std::size_t number) {
    const Pass& pass = passes_.list[number];
    std::vector<Id> values = pass.item_values;
    each(number, &Accumulator::start_block);
    if (schedule_.on_gpu()) {
      load_burst(values);
      open_burst();
      out_.line("const {} step = block + k * {};", index_, step_stride());
      out_.line("if (step >= end) continue;");
    } else {
      out_.open("for ({} step = block; step < min(end, block + {}); ++step)", index_,
                schedule_.burst);
    }
    coordinates_.locate_step();
    values_.compute(values);
    for (std::size_t k = 0; k < pass.reductions.size(); ++k) {
      const Instruction& reduction = spec_.instructions[pass.reductions[k]];
      accumulators_[number][k].add(values_.value(reduction.operands[0]),
                                   reduction.arity == 2
                                       ? std::optional(values_.value(reduction.operands[1]))
                                       : std::nullopt);
    }
    values_.store(pass.item_stores, "active");
    out_.close();
    each(number, &Accumulator::end_block);
    values_.is_array = passes_.is_kept;
  }

  void combine_team(std::size_t pass) {
    const auto barrier = [&] { out_.line("barrier(CLK_LOCAL_MEM_FENCE);"); };
    if (spec_.target.ptx) {
      each(pass, &Accumulator::combine_warp);
      out_.open("if (team * pitch > {})", warp);
      each(pass, &Accumulator::share);
      barrier();
      each(pass, &Accumulator::collect_warps);
      each(pass, &Accumulator::combine_warp);
      out_.close();
      each(pass, &Accumulator::follow_captain);
    } else {
      each(pass, &Accumulator::share);
      barrier();
      each(pass, &Accumulator::combine_shared);
      barrier();
      each(pass, &Accumulator::collect);
    }
  }

  const char* step_stride() const { return schedule_.teams ? "team" : "1"; }
  bool in_registers() const { return schedule_.on_gpu() && schedule_.resident_steps > 0; }

  void open_burst() {
    if (!spec_.target.cpu) out_.line("#pragma unroll"); // so that its arrays are registers
    out_.open("for (uint k = 0; k < {}; ++k)", schedule_.burst);
  }

  /// Issues a burst's loads ahead of its arithmetic and under one branch, so that all are in flight
  /// before the first is used. Steps past the end repeat the last. Takes the loads out of `values`.
  void load_burst(std::vector<Id>& values) {
    const auto is_early = [&](Id id) {
      return spec_.instructions[id].code == Code::Load && (passes_.is_kept[id] || !in_registers());
    };
    std::vector<Id> loads;
    std::ranges::copy_if(values, std::back_inserter(loads), is_early);
    std::erase_if(values, is_early);
    if (loads.empty()) return;
    for (const Id id : loads) {
      if (!values_.is_array[id]) values_.declare_array(id, schedule_.burst);
      values_.is_array[id] = true;
    }
    const auto for_each_step = [&](const auto& write) {
      open_burst();
      out_.line("const {} step = min(block + k * {}, end - 1);", index_, step_stride());
      coordinates_.locate_step();
      write();
      out_.close();
    };
    out_.line("bool all_whole = true;");
    for_each_step([&] { out_.line("all_whole &= whole;"); });
    out_.open("if (all_whole)");
    for_each_step([&] { values_.load(loads, true); });
    out_.otherwise();
    for_each_step([&] { values_.load(loads, false); });
    out_.close();
  }

  Writer& out_;
  Library& library_;
  const KernelSpec& spec_;
  const Schedule& schedule_;
  Passes passes_;
  Coordinates coordinates_;
  Values values_;
  std::string index_;
  /// By pass.
  std::vector<std::vector<Accumulator>> accumulators_;
};

} // namespace

void write_body(Writer& out, Library& library, const KernelSpec& spec, std::string_view work_item) {
  const auto costly = std::ranges::count_if(spec.instructions, [](const Instruction& instruction) {
    return instruction.code == Code::Apply && is_costly(instruction.op);
  });
  if (spec.target.cpu && costly > most_inlined_ops) library.share_code();
  unpack_numbers(out, library, spec);
  Generator(out, library, spec).write(work_item);
}

std::string generate(const KernelSpec& spec) {
  Library library(spec.target, spec.schedule);
  Writer out;
  open_kernel(out, library, spec);
  write_body(out, library, spec, "get_global_id(0)");
  out.close();
  return library.program(out.text());
}

} // namespace claret::codegen
