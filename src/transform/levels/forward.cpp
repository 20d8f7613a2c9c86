#include "transform/levels/forward.hpp"

#include "transform/levels/differentiator.hpp"

namespace claret::transform {
namespace {

class Forward final : public Differentiator {
public:
  using Differentiator::Differentiator;

  std::pair<Arrays, Arrays> run(const ArrayMap& function, Arrays primals, const Arrays& tangents) {
    for (std::size_t k = 0; k < primals.size(); ++k) {
      if (!is_bound(tangents[k])) continue;
      primals[k] = add_argument(primals[k], primals[k]);
      set_tangent(primals[k], tangents[k]);
    }
    Arrays results = Level::run(function, primals, assign_back);
    Arrays pushed;
    for (const Array& result : results)
      pushed.push_back(is_bound(result) && is_active(result) ? tangent_of(result).copy() : Array());
    return {std::move(results), std::move(pushed)};
  }

  bool is_forward() const override { return true; }

private:
  Array tangent_of(const Array& array) const {
    return ops::view_into(mark_of(array)->shadow, ops::state(array).layout, array.dtype());
  }

  /// For an array that is all of a new storage.
  void set_tangent(const Array& array, Array tangent) {
    if (!is_bound(tangent) || !is_inexact(array) || array.size() == 0) return;
    if (array.dtype().kind() == Kind::Real) tangent = real(tangent);
    if (array.is_contiguous()) {
      follow(array).shadow =
          broadcast_to(tangent.reshape(fitted(tangent.shape(), array)), array.shape())
              .astype(array.dtype());
    } else {
      follow(array).shadow = empty_like(ops::whole_storage_of(array));
      tangent_of(array).assign(std::move(tangent));
    }
  }

  /// A shape without the leading axes of extent 1 that an assignment would drop.
  static Shape fitted(const Shape& shape, const Array& array) {
    return core::part(shape, shape.size() - std::min(shape.size(), ops::rank_of(array)),
                      shape.size());
  }

  Arrays perform_constant(ops::Request request) override {
    return perform(*request.operation, std::move(request.operands));
  }

  Arrays differentiate(ops::Request request, const Flags& is_active, const Rule& rule) override {
    if (rule.gives_tangents) {
      for (Array& a : request.operands)
        a = Differentiator::is_active(a) ? tangent_of(a).copy() : no_change(a);
      return std::move(request.operands);
    }
    const Site site{*request.operation, request.operands,
                    perform(*request.operation, request.operands)};
    const bool writes = !request.targets.empty();
    if (writes && ends_activity(request, is_active, rule)) {
      unmark(site.operands[0]);
      return {};
    }
    if (!writes && std::ranges::none_of(site.results, is_inexact)) return site.results;
    if (writes && !is_active[0])
      follow(site.operands[0]).shadow = zeros_like(ops::whole_storage_of(site.operands[0]));
    Arrays tangents(site.operands.size());
    for (std::size_t k = 0; k < tangents.size(); ++k) {
      if (is_active[k] || (writes && k == 0)) tangents[k] = tangent_of(site.operands[k]);
    }
    Arrays pushed = rule.push(site, tangents);
    for (std::size_t k = 0; k < site.results.size(); ++k)
      set_tangent(site.results[k], std::move(pushed[k]));
    return site.results;
  }
};

} // namespace

std::pair<Arrays, Arrays> push_forward(const char* name, const ArrayMap& function, Arrays primals,
                                       const Arrays& tangents) {
  return Forward(name).run(function, std::move(primals), tangents);
}

} // namespace claret::transform
