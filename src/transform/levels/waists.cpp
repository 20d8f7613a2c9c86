#include "transform/levels/waists.hpp"

#include "plan/tuning.hpp"

#include <numeric>

namespace claret::transform {
namespace {

namespace limits = plan::tuning::derivatives;

/// The items of the values that each entry and those after it need of the earlier ones. Values that
/// outlive many steps are left out, since they would hide the others.
std::vector<double> widths_of(const History& history, const std::vector<std::size_t>& last_uses) {
  const Program& program = history.program;
  std::vector<double> widths(program.entries.size() + 1);
  for (std::size_t position = 0; position < program.entries.size(); ++position) {
    const auto count = [&](ValueId value) {
      if (!history.is_active_value[value] || last_uses[value] - position > limits::longest_step)
        return;
      const Extent& extent = history.extents[program.first_values[value]].value();
      const auto items = static_cast<double>(core::product(extent.shape));
      widths[position + 1] += items;
      widths[last_uses[value] + 1] -= items;
    };
    const Entry& entry = program.entries[position];
    for (const Entry::Write& write : entry.writes) count(write.after);
    for (const std::optional<ValueId> result : entry.results) {
      if (result) count(*result);
    }
  }
  std::partial_sum(widths.begin(), widths.end(), widths.begin());
  return widths;
}

/// Adds waists at even distances between two that lie too far apart for one kernel.
void divide(const std::vector<double>& widths, std::size_t first, std::size_t end,
            Flags& is_waist) {
  const std::size_t parts = (end - first - 1) / limits::longest_run + 1;
  for (std::size_t part = 1; part < parts; ++part) {
    const auto near = widths.begin() + Int(first + (end - first) * part / parts).value;
    is_waist[static_cast<std::size_t>(
        std::min_element(near - limits::cut_leeway, near + limits::cut_leeway) - widths.begin())] =
        true;
  }
}

} // namespace

Flags find_waists(const History& history, const std::vector<std::size_t>& last_uses) {
  const std::vector<double> widths = widths_of(history, last_uses);
  Flags is_waist(widths.size());
  double peak = 0;
  std::size_t narrowest = 0;
  for (std::size_t position = 0; position < widths.size(); ++position) {
    const double width = widths[position];
    if (width < widths[narrowest]) narrowest = position;
    const double shoulder = limits::waist_depth * widths[narrowest];
    const bool is_past = peak >= shoulder && width >= shoulder && width > 0;
    if (is_past) is_waist[narrowest] = peak > 0;
    if (is_past || width > peak) {
      peak = width;
      narrowest = position;
    }
  }
  for (std::size_t first = 0, end = 1; end < widths.size(); ++end) {
    if (is_waist[end] || end + 1 == widths.size())
      divide(widths, std::exchange(first, end), end, is_waist);
  }
  return is_waist;
}

} // namespace claret::transform
