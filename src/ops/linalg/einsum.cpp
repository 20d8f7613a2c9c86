// Einstein's summation convention, as a chain of products of stacks of matrices.

#include "ops/compose.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>
#include <map>

namespace claret {

using namespace ops;

namespace {

/// An array with a letter for each axis. The axes under an ellipsis get 1, 2, ... from the last.
struct Labelled {
  Array array;
  std::string labels;

  bool has(char label) const { return labels.find(label) != std::string::npos; }
  std::int64_t extent(char label) const { return array.shape(labels.find(label)); }

  /// A view with these axes in this order, and extent 1 for those that it lacks.
  Array arranged(const std::string& wanted) const {
    const core::Layout& from = state(array).layout;
    core::Layout layout{.shape = {}, .strides = {}, .offset = from.offset};
    for (const char label : wanted) {
      layout.push_axis(has(label) ? extent(label) : 1,
                       has(label) ? from.strides[labels.find(label)] : 0);
    }
    return view_of(array, std::move(layout));
  }
};

template <class Keep>
std::string filtered(std::string labels, const Keep& keep) {
  std::erase_if(labels, [&](char label) { return !keep(label); });
  return labels;
}

bool is_letter(char label) {
  return label > max_rank;
}

std::string parse(std::string_view subscripts, std::string term, std::size_t ellipsis_axes) {
  const std::size_t dots = term.find("...");
  if (dots != std::string::npos) term.erase(dots, 3);
  if (!std::ranges::all_of(term, [](unsigned char c) { return c < 128 && std::isalpha(c) != 0; })) {
    fail<ValueError>("einsum: '{}' has more than letters and one ellipsis in a term", subscripts);
  }
  for (std::size_t k = 1; k <= ellipsis_axes && dots != std::string::npos; ++k)
    term.insert(dots, 1, static_cast<char>(k));
  return term;
}

/// Takes the diagonal where a label repeats. Unlike diagonal()'s, this view can be written.
Labelled without_repeats(const Labelled& x) {
  const core::Layout& from = state(x.array).layout;
  core::Layout layout{.shape = {}, .strides = {}, .offset = from.offset};
  std::string labels;
  for (std::size_t axis = 0; axis < from.rank(); ++axis) {
    const std::size_t first = labels.find(x.labels[axis]);
    if (first == std::string::npos) {
      labels += x.labels[axis];
      layout.push_axis(from.shape[axis], from.strides[axis]);
    } else if (layout.shape[first] == from.shape[axis]) {
      layout.strides[first] += from.strides[axis];
    } else {
      fail<ValueError>("einsum: '{}' stands for axes of different extents in shape {}",
                       x.labels[axis], from.shape);
    }
  }
  return {view_of(x.array, std::move(layout)), labels};
}

Labelled summed_except(const Labelled& x, const std::string& needed) {
  const auto is_needed = [&](char label) { return needed.find(label) != std::string::npos; };
  Dims axes;
  for (const char label : filtered(x.labels, std::not_fn(is_needed)))
    axes.push_back(Int(x.labels.find(label)).value);
  return axes.empty() ? x
                      : Labelled{sum(x.array, axes, {.dtype = x.array.dtype()}),
                                 filtered(x.labels, is_needed)};
}

Labelled multiplied(Labelled a, Labelled b, const std::string& needed,
                    const std::map<char, std::int64_t>& extents) {
  a = summed_except(a, b.labels + needed);
  b = summed_except(b, a.labels + needed);
  const auto is_needed = [&](char label) { return needed.find(label) != std::string::npos; };
  const std::string stacked = filtered(a.labels, [&](char c) { return b.has(c) && is_needed(c); });
  const std::string depth = filtered(a.labels, std::not_fn(is_needed));
  const std::string rows = filtered(a.labels, [&](char c) { return !b.has(c); });
  const std::string columns = filtered(b.labels, [&](char c) { return !a.has(c); });

  const auto shape = [&](const std::string& labels) {
    Shape result;
    for (const char label : labels) result.push_back(extents.at(label));
    return result;
  };
  const auto matrices = [&](const Labelled& x, const std::string& down, const std::string& across) {
    const std::string all = stacked + down + across;
    return broadcast_to(x.arranged(all), shape(all))
        .reshape(core::joined(shape(stacked),
                              {core::product(shape(down)), core::product(shape(across))}));
  };
  const std::string labels = stacked + rows + columns;
  return {matmul(matrices(a, rows, depth), matrices(b, depth, columns)).reshape(shape(labels)),
          labels};
}

/// The labels of the output, and of all operands but two.
std::string labels_beside(const std::vector<Labelled>& inputs, std::size_t i, std::size_t j,
                          std::string output) {
  for (std::size_t k = 0; k < inputs.size(); ++k)
    output += k != i && k != j ? inputs[k].labels : "";
  return output;
}

/// The two operands to multiply next. This greedy rule takes the pair whose product frees the most
/// memory, and leaves outer products for last.
std::pair<std::size_t, std::size_t> cheapest_pair(const std::vector<Labelled>& inputs,
                                                  const std::string& output,
                                                  const std::map<char, std::int64_t>& extents) {
  std::pair<std::size_t, std::size_t> best;
  std::pair least{true, HUGE_VAL};
  for (std::size_t j = 1; j < inputs.size(); ++j) {
    for (std::size_t i = 0; i < j; ++i) {
      const Labelled& a = inputs[i];
      const Labelled& b = inputs[j];
      const std::string needed = labels_beside(inputs, i, j, output);
      bool is_outer = true;
      double size = 1;
      for (const auto& [label, extent] : extents) {
        is_outer = is_outer && !(a.has(label) && b.has(label));
        if ((a.has(label) || b.has(label)) && needed.find(label) != std::string::npos)
          size *= static_cast<double>(extent);
      }
      const std::pair cost{is_outer, size - static_cast<double>(a.array.size() + b.array.size())};
      if (j == 1 || cost < least) std::tie(best, least) = std::pair(std::pair(i, j), cost);
    }
  }
  return best;
}

} // namespace

Array einsum(std::string_view subscripts, const std::vector<Array>& operands) {
  const Caller caller("einsum");
  const std::string text = filtered(std::string(subscripts), [](char c) { return c != ' '; });
  const std::size_t arrow = text.find("->");
  std::string rest = text.substr(0, arrow) + ',';
  if (std::cmp_not_equal(std::ranges::count(rest, ','), operands.size())) {
    fail<ValueError>("einsum: '{}' does not have {} terms", subscripts, operands.size());
  }

  DType dtype = bool_;
  for (const Array& a : operands) dtype = promote_types(dtype, a.dtype());
  std::vector<Labelled> inputs;
  std::map<char, std::int64_t> extents;
  std::string all_labels;
  for (const Array& a : operands) {
    const std::string term = rest.substr(0, rest.find(','));
    rest.erase(0, term.size() + 1);
    const std::size_t letters = parse(subscripts, term, 0).size();
    const std::string labels = parse(subscripts, term, rank_of(a) - std::min(letters, rank_of(a)));
    if (labels.size() != rank_of(a))
      fail<ValueError>("einsum: '{}' does not match shape {}", term, a.shape());
    all_labels += labels;
    const Labelled& input =
        inputs.emplace_back(without_repeats({as(a, available(a, dtype.scalar_type())), labels}));
    for (const char label : input.labels) {
      std::int64_t& extent = extents.try_emplace(label, 1).first->second;
      if (extent != 1 && input.extent(label) != 1 && input.extent(label) != extent) {
        fail<ValueError>("einsum: in '{}', one axis has both extent {} and {}", subscripts, extent,
                         input.extent(label));
      }
      if (extent == 1) extent = input.extent(label);
    }
  }

  std::string implicit = "...";
  std::size_t ellipsis_axes = 0;
  for (const auto& [label, extent] : extents) {
    if (!is_letter(label)) ++ellipsis_axes;
    if (is_letter(label) && std::ranges::count(all_labels, label) == 1) implicit += label;
  }
  const std::string output = parse(
      subscripts, arrow != std::string::npos ? text.substr(arrow + 2) : implicit, ellipsis_axes);
  if (ellipsis_axes > 0 && std::ranges::all_of(output, is_letter)) {
    fail<ValueError>("einsum: in '{}', the result needs the terms' ellipsis", subscripts);
  }
  for (const char label : output) {
    if (extents.contains(label) && std::ranges::count(output, label) == 1) continue;
    fail<ValueError>("einsum: in '{}', the result's '{}' is repeated or is in no term", subscripts,
                     label);
  }

  // As in NumPy, one operand that needs no sum gives a view.
  if (inputs.size() == 1 && inputs[0].labels.size() == output.size())
    return inputs[0].arranged(output);
  while (inputs.size() > 1) {
    const auto [i, j] = cheapest_pair(inputs, output, extents);
    inputs[i] = multiplied(inputs[i], inputs[j], labels_beside(inputs, i, j, output), extents);
    inputs.erase(inputs.begin() + static_cast<std::ptrdiff_t>(j));
  }
  return summed_except(inputs[0], output).arranged(output).copy();
}

} // namespace claret
