// The public forms of differentiation. They check their arguments, fill in zeros, and give complex
// cotangents the conjugate that JAX has.

#include "transform/levels/forward.hpp"
#include "transform/levels/reverse.hpp"

namespace claret::deriving {
namespace {

using namespace transform;

bool is_complex(const Array& a) {
  return a.dtype().kind() == Kind::Complex;
}

void require_inexact(const char* name, const Arrays& primals) {
  for (const Array& primal : primals) {
    if (is_inexact(primal) && primal.dtype().lanes() == 1) continue;
    core::fail<TypeError>("{}: takes derivatives by floats or complex numbers, not by {}; cast it "
                          "with astype()",
                          name, primal.dtype());
  }
}

/// The shapes, dtypes and queues of some arrays.
class Forms {
public:
  explicit Forms(const Arrays& arrays) {
    for (const Array& a : arrays) forms_.push_back({a.shape(), a.dtype(), a.queue()});
  }

  /// Casts the changes of the first few to their dtypes. Those of integers are dropped.
  Arrays admit(const char* name, const char* what, Arrays changes) const {
    if (changes.size() > forms_.size())
      core::fail<ValueError>("{}: needs {} {}s, not {}", name, forms_.size(), what, changes.size());
    for (std::size_t k = 0; k < changes.size(); ++k) {
      const auto& [shape, dtype, queue] = forms_[k];
      if (changes[k].shape() != shape) {
        core::fail<ValueError>("{}: an array of shape {} needs a {} of that shape, not {}", name,
                               shape, what, changes[k].shape());
      }
      if (changes[k].dtype().kind() > std::max(dtype.kind(), Kind::Real))
        core::fail<TypeError>("{}: {} items cannot have a complex {}", name, dtype, what);
      changes[k] = dtype.kind() >= Kind::Real ? ops::as(changes[k], dtype) : Array();
    }
    return changes;
  }

  /// With zeros for those that are unbound.
  Arrays filled(Arrays changes) const {
    for (std::size_t k = 0; k < changes.size(); ++k) {
      if (!is_bound(changes[k]))
        changes[k] = zeros(forms_[k].shape, forms_[k].dtype, forms_[k].queue);
    }
    return changes;
  }

private:
  struct Form {
    Shape shape;
    DType dtype;
    Queue queue;
  };

  std::vector<Form> forms_;
};

Linearization linearize(const char* name, const ArrayMap& function, const Arrays& primals) {
  require_inexact(name, primals);
  return {name, function, primals, Flags(primals.size(), true)};
}

std::int64_t items_in(const Arrays& arrays) {
  std::int64_t count = 0;
  for (const Array& array : arrays) count += array.size();
  return count;
}

/// Applies a linear function to each unit vector of the space that these arrays span together. The
/// result for arrays i and j is at [i][j], and has the axes of the first before those of the
/// second.
std::vector<Arrays> blocks_of(const ArrayMap& function, const Arrays& like) {
  const std::int64_t count = items_in(like);
  Arrays basis;
  std::int64_t first = 0;
  for (const Array& own : like) {
    basis.push_back(
        eye(count, {.columns = own.size(), .k = -first, .dtype = own.dtype(), .queue = own.queue()})
            .reshape(core::joined(count, own.shape())));
    first += own.size();
  }
  const Arrays images = vmap(function, basis, {});
  std::vector<Arrays> blocks;
  first = 0;
  for (const Array& own : like) {
    blocks.emplace_back();
    for (const Array& image : images) {
      blocks.back().push_back(
          image(slice(first, first + own.size()))
              .reshape(
                  core::joined(own.shape(), core::part(image.shape(), 1, ops::rank_of(image)))));
    }
    first += own.size();
  }
  return blocks;
}

/// The array with its first `count` axes behind the others.
Array with_axes_rotated(const Array& a, std::size_t count) {
  Dims axes = ops::axes_of(a, Axes::all());
  std::rotate(axes.begin(), axes.begin() + count, axes.end());
  return a.transpose(axes).copy();
}

} // namespace

std::pair<Arrays, Arrays> jvp(const ArrayMap& function, const Arrays& primals,
                              const Arrays& tangents) {
  require_inexact("jvp", primals);
  if (tangents.size() != primals.size())
    core::fail<ValueError>("jvp: needs {} tangents, not {}", primals.size(), tangents.size());
  auto [results, pushed] =
      push_forward("jvp", function, primals, Forms(primals).admit("jvp", "tangent", tangents));
  return {results, Forms(results).filled(std::move(pushed))};
}

std::pair<Arrays, ArrayMap> vjp(const ArrayMap& function, const Arrays& primals) {
  const auto linearization = std::make_shared<Linearization>(linearize("vjp", function, primals));
  linearization->freeze();
  Arrays results = linearization->take_results();
  auto pull = [linearization, inputs = Forms(primals),
               outputs = Forms(results)](const Arrays& given) {
    return inputs.filled(
        conjugates(linearization->pull(conjugates(outputs.admit("vjp", "cotangent", given)))));
  };
  return {std::move(results), std::move(pull)};
}

std::pair<Arrays, Arrays> value_and_grad(const ArrayMap& function, const Arrays& primals,
                                         bool is_holomorphic) {
  Linearization linearization = linearize("grad", function, primals);
  Arrays results = linearization.take_results();
  if (results.empty()) throw TypeError("grad: the function must return a number");
  const Array& value = results[0];
  if (value.ndim() > 0) {
    core::fail<TypeError>("grad: the function must return one number, not shape {}; sum it, or use "
                          "jacobian()",
                          value.shape());
  }
  if (!is_inexact(value) || (is_complex(value) && !is_holomorphic)) {
    core::fail<TypeError>("grad: the function must return a real float, not {}{}", value.dtype(),
                          is_complex(value) ? ", unless it is holomorphic" : "");
  }
  Arrays gradients = std::move(linearization).pull({ones_like(value)});
  return {std::move(results), Forms(primals).filled(conjugates(std::move(gradients)))};
}

std::pair<Arrays, Arrays> jacobian(const ArrayMap& function, const Arrays& primals,
                                   const std::function<std::size_t()>& count, bool is_holomorphic) {
  const std::pair<Arrays, ArrayMap> both = vjp(function, primals);
  const Arrays outputs(both.first.begin(),
                       both.first.begin() + Int(count ? count() : both.first.size()).value);
  require_inexact("jacobian", outputs);
  const bool has_rows = is_holomorphic || std::ranges::none_of(outputs, is_complex);
  const bool has_columns = is_holomorphic || std::ranges::none_of(primals, is_complex);
  if (!has_rows && !has_columns)
    throw TypeError(
        "jacobian: a complex function of complex numbers has none unless it is holomorphic");
  Arrays blocks;
  if (outputs.empty() || primals.empty()) return {both.first, blocks};
  if (has_rows && (!has_columns || items_in(outputs) <= items_in(primals))) {
    for (const Arrays& row : blocks_of(both.second, outputs))
      blocks.insert(blocks.end(), row.begin(), row.end());
    return {both.first, blocks};
  }
  // The transpose of the backward pass goes forward, without another call of the function.
  const std::vector<Arrays> columns =
      blocks_of(vjp(both.second, Forms(outputs).filled(Arrays(outputs.size()))).second, primals);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    for (std::size_t j = 0; j < primals.size(); ++j)
      blocks.push_back(with_axes_rotated(columns[j][i], ops::rank_of(primals[j])));
  }
  return {both.first, blocks};
}

} // namespace claret::deriving
