#include "execute/faults.hpp"

#include "core/error.hpp"
#include "execute/evaluation.hpp"
#include "execute/executor.hpp"
#include "execute/memory.hpp"
#include "execute/tape_writer.hpp"
#include "runtime/stream.hpp"
#include "runtime/wait.hpp"

#include <algorithm>

namespace claret::execute {
namespace {

using graph::Failure;

/// As check_index in codegen/cl/memory.cl writes it. Other kernels write only its first word.
struct Report {
  Failure failure = Failure::None;
  std::int64_t index = 0;
  std::int64_t extent = 0;
};

[[noreturn]] void throw_for(const char* name, const Report& report) {
  const auto message = [&](std::string_view cause) { return fmt::format("{}: {}", name, cause); };
  switch (report.failure) {
    case Failure::BadIndex:
      throw IndexError(message(fmt::format("index {} is out of range for an axis of extent {}",
                                           report.index, report.extent)));
    case Failure::Singular: throw LinAlgError(message("Singular matrix"));
    case Failure::NotPositive: throw LinAlgError(message("Matrix is not positive definite"));
    case Failure::NotFinite:
      throw LinAlgError(message("Matrix must not contain infinities or NaNs"));
    case Failure::NotFiniteOperand:
      throw ValueError(message("an array must not contain infinities or NaNs"));
    case Failure::NegativePower:
      throw ValueError(
          message("integers cannot be raised to a negative power; cast them to a float"));
    case Failure::BadOrder:
      throw ValueError(
          message(fmt::format("the order of a Bessel function must be whole, and within {} of 0",
                              core::max_bessel_order)));
    case Failure::ZeroWeights: throw ZeroDivisionError(message("the weights add up to 0"));
    case Failure::ZeroDenominator:
      throw ValueError(message("the first coefficient of a filter's denominator must not be 0"));
    case Failure::NarrowBins:
      throw ValueError(message("the range has no room for so many bins of a finite width above 0"));
    case Failure::HugeCount:
      throw OverflowError(message("a count that was drawn does not fit int64"));
    case Failure::UnfitScalar:
      throw OverflowError(message("the scalar is a NaN, or is out of the range of the integers"));
    default: throw LinAlgError(message("The iteration did not converge"));
  }
}

/// Leaves only the first record that is filled in, if any is, and returns what it says.
Report settle(runtime::Stream& stream, Faults& faults) {
  for (const auto& record : faults) {
    if (record->clean) continue;
    Report report;
    const auto bytes = std::as_writable_bytes(std::span(&report, 1));
    runtime::wait(stream.transfers().download(record->buffer->memory, 0, bytes));
    if (report.failure != Failure::None) {
      faults = {record};
      return report;
    }
    record->clean = true;
  }
  faults.clear();
  return {};
}

} // namespace

std::shared_ptr<graph::FaultRecord> make_fault_record(Engine& engine, const char* name) {
  const runtime::BufferPtr buffer = allocate_scratch(engine, sizeof(Report), name);
  run(engine, name, plan::Zero{{.bytes = sizeof(Report)}}, {buffer.get()});
  return std::make_shared<graph::FaultRecord>(graph::FaultRecord{buffer, name});
}

void inherit_faults(Engine& engine, Faults& faults, const Node& input) {
  for (const auto& record : input.faults) {
    if (!record->clean && std::ranges::count(faults, record) == 0) faults.push_back(record);
  }
  if (faults.size() >= tuning::max_fault_records && engine.tape == nullptr)
    settle(engine.stream(), faults);
}

void raise_faults(runtime::Stream& stream, Faults& faults) {
  const Report report = settle(stream, faults);
  if (report.failure != Failure::None) throw_for(faults.front()->name, report);
}

void raise_faults(Engine& engine, Node& node) {
  if (engine.tape != nullptr) {
    engine.tape->add_check(std::exchange(node.faults, {}));
  } else {
    raise_faults(engine.stream(), node.faults);
  }
  node.unchecked = false;
}

void check_now(Engine& engine, const NodePtr& node) {
  if (!node->unchecked) return;
  evaluate(engine, node);
  raise_faults(engine, *node);
}

} // namespace claret::execute
