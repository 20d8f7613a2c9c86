#include "transform/program.hpp"

#include "core/error.hpp"

namespace claret::transform {

std::vector<std::size_t> last_uses(const Program& program, std::span<const View> results) {
  std::vector<std::size_t> last(program.first_values.size());
  for (std::size_t position = 0; position < program.entries.size(); ++position) {
    const Entry& entry = program.entries[position];
    for (const View& operand : entry.operands) {
      if (operand.value) last[*operand.value] = position;
    }
    for (const std::optional<ValueId> result : entry.results) {
      if (result) last[*result] = position;
    }
    for (const Entry::Write& write : entry.writes) last[write.after] = position;
  }
  for (const View& result : results) {
    if (result.value) last[*result.value] = SIZE_MAX;
  }
  return last;
}

Rerun::Rerun(const Program& program, ops::EnginePtr engine)
    : program_(program), engine_(std::move(engine)), slots_(program.first_values.size()) {}

void Rerun::give(ValueId input, Array array, std::int64_t skipped) {
  slots_[input] = {std::move(array), skipped};
}

Array Rerun::array_for(const View& view) const {
  core::Layout layout = view.layout;
  std::shared_ptr<graph::Storage> storage;
  if (view.value) {
    const Slot& slot = slots_[*view.value];
    storage = ops::state(slot.array).storage;
    layout.offset -= slot.skipped / view.dtype.itemsize();
  } else {
    storage = std::make_shared<graph::Storage>(graph::Storage{std::make_shared<graph::Node>(
        "empty", graph::NodeKind::Unset, view.dtype.scalar_type(), 0)});
  }
  const auto array = std::make_shared<ops::ArrayState>(
      engine_, std::move(storage), std::move(layout), view.dtype, view.is_writable);
  array->is_scalar = view.is_scalar;
  return ops::Access::make<Array>(array);
}

std::vector<Array> Rerun::run(std::span<const View> results) {
  const std::vector<std::size_t> last = last_uses(program_, results);
  for (std::size_t position = 0; position < program_.entries.size(); ++position) {
    const Entry& entry = program_.entries[position];
    const auto keep = [&](ValueId value, Slot slot) {
      slots_[value] = last[value] > position ? std::move(slot) : Slot();
    };
    std::vector<Array> operands;
    for (const View& view : entry.operands) operands.push_back(array_for(view));
    for (const auto& [before, after] : entry.writes) keep(after, std::exchange(slots_[before], {}));
    // An operand must not look alive to its last reader, which may then take its buffer.
    for (const View& view : entry.operands) {
      if (view.value) keep(*view.value, std::move(slots_[*view.value]));
    }

    const core::Caller caller(entry.name);
    std::vector<Array> made = entry.operation->apply(std::move(operands));
    for (std::size_t k = 0; k < made.size(); ++k) {
      if (const std::optional<ValueId> value = entry.results[k]) keep(*value, {std::move(made[k])});
    }
  }
  std::vector<Array> arrays;
  for (const View& view : results) arrays.push_back(array_for(view));
  return arrays;
}

} // namespace claret::transform
