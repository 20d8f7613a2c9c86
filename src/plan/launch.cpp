#include "plan/launch.hpp"

#include "plan/tuning.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace claret::plan {
namespace {

using codegen::Role;

constexpr std::size_t pointer_bytes = 8;
/// It promises a constant buffer of twice this size, and the pool rounds sizes up.
constexpr std::size_t most_number_bytes = std::size_t{32} << 10;

std::size_t pointers_of(const Launch& launch) {
  return launch.buffers.size() + (launch.check ? 1 : 0);
}

std::int64_t index_for(const Launch& launch, const codegen::Number& number) {
  const Geometry& geometry = launch.geometry;
  switch (number.role) {
    case Role::Offset: return launch.walks[number.id].layout.offset;
    case Role::Stride: return launch.walks[number.id].layout.strides[number.axis];
    case Role::BoxFirst: return launch.boxes[number.id].first[number.axis];
    case Role::BoxLength: return launch.boxes[number.id].shape[number.axis];
    case Role::Extent: return launch.extents[number.axis];
    case Role::Rows: return geometry.rows;
    case Role::Steps: return geometry.steps;
    case Role::PartSteps: return geometry.part_steps;
    case Role::Span: return geometry.span;
    case Role::TeamShift: return std::countr_zero(static_cast<std::uint64_t>(geometry.team));
    default: return geometry.aligned ? 1 : 0;
  }
}

} // namespace

bool Launch::pack_arguments(std::int64_t max_argument_bytes) {
  const std::vector<codegen::Number> fields = codegen::numbers_of(spec);
  std::size_t size = 0;
  for (const codegen::Number& number : fields) size += number.bytes;
  numbers.assign(size, {});
  write_numbers(fields);
  for (std::size_t id = 0; id < origins.size() && !check; ++id) {
    if (codegen::has_checks({&spec.instructions[id], 1})) check = origins[id];
  }
  spec.numbers_in_memory = argument_bytes() > max_argument_bytes;
  return pointers_of(*this) < static_cast<std::size_t>(max_argument_bytes) / pointer_bytes &&
         pointers_of(*this) <= tuning::max_buffers && numbers.size() <= most_number_bytes;
}

void Launch::write_numbers(std::span<const codegen::Number> fields) {
  blanks.clear();
  std::size_t offset = 0;
  for (const codegen::Number& number : fields) {
    if (number.role == Role::Constant) {
      blanks.push_back({offset, origins[number.id], spec.instructions[number.id].type});
    } else if (number.role != Role::Padding) {
      const std::int64_t index = index_for(*this, number);
      std::memcpy(&numbers[offset], &index, number.bytes); // a narrow index is the low half
    }
    offset += number.bytes;
  }

  bytes_written = 0;
  for (const codegen::Store& store : spec.stores) {
    const Walk& walk = walks[store.access];
    bytes_written += walk.layout.distinct_size() * core::size_of(walk.type);
  }

  traffic = 0;
  for (const Walk& walk : walks) {
    const std::int64_t item = core::size_of(walk.type);
    const std::int64_t pitch = std::abs(walk.layout.strides[spec.schedule.vector_axis]) * item;
    traffic += walk.layout.distinct_size() * std::clamp(pitch, item, tuning::gpu::sector_bytes);
  }
}

const Blank& Launch::first_like(const Blank& blank) const {
  return *std::ranges::find_if(blanks, [&](const Blank& other) {
    return other.node == blank.node && other.type == blank.type;
  });
}

std::int64_t Launch::argument_bytes() const {
  return static_cast<std::int64_t>(pointers_of(*this) * pointer_bytes + numbers.size());
}

} // namespace claret::plan
