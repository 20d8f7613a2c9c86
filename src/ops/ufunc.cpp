#include "core/error.hpp"
#include "ops/assignment.hpp"
#include "ops/elementwise.hpp"

#include <claret/ufunc.hpp>

namespace claret {

using core::Op;

Ufunc::Ufunc(std::string_view name) {
  while (row_ < core::public_ops && this->name() != name) ++row_;
  if (row_ == core::public_ops) core::fail<ValueError>("Ufunc: none is named '{}'", name);
}

std::string_view Ufunc::name() const {
  return core::info(Op(row_)).name;
}
std::string_view Ufunc::description() const {
  return core::info(Op(row_)).description;
}
std::size_t Ufunc::nin() const {
  return core::info(Op(row_)).arity;
}

Array Ufunc::operator()(std::span<Operand> operands, const UfuncOptions& options) const {
  const char* const function = core::info(Op(row_)).name;
  if (operands.size() != nin()) {
    core::fail<TypeError>("{}: takes {} operands, but got {}", function, nin(), operands.size());
  }
  ops::Call call = options.out ? ops::Call(function, *options.out) : ops::Call(function, operands);
  ops::Computed result = ops::compute(call, Op(row_), operands, options.dtype, options.casting);
  if (!options.out) return call.result(std::move(result.value), result.lanes);
  ops::deliver(call, *options.out, std::move(result), options.casting, options.where);
  return *options.out;
}

std::vector<Ufunc> ufuncs() {
  std::vector<Ufunc> all;
  for (std::size_t row = 0; row < core::public_ops; ++row) {
    all.emplace_back(core::info(Op(row)).name);
  }
  return all;
}

} // namespace claret
