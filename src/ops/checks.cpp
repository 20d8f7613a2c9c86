#include "ops/checks.hpp"

#include "execute/faults.hpp"
#include "ops/logged.hpp"

#include <claret/reduction.hpp>

namespace claret::ops {
namespace {

Value check_of(const Call& call, Value is_bad, Failure failure) {
  return call.apply(Op::check, call.cast(std::move(is_bad), Type::Int32),
                    call.constant(static_cast<int>(failure), Type::Int32));
}

} // namespace

Value refusing(const Call& call, Value value, Value is_bad, Failure failure, int lanes) {
  // The lane that pads a vector of three may hold anything.
  if (const int padded = DType(Type::Bool, lanes).padded_lanes(); padded > lanes) {
    is_bad = call.apply(Op::logical_and, std::move(is_bad),
                        call.apply_with(Op::less, lanes, 1, call.iota(padded)));
  }
  return call.despite(std::move(value), check_of(call, std::move(is_bad), failure));
}

Array refusing(const Array& a, const Array& is_bad, Failure failure) {
  if (is_logging())
    return logged<Array, const Array&, const Array&, Failure>("check", refusing, a, is_bad,
                                                              failure);
  Call call("check", a);
  const int lanes = a.dtype().lanes();
  return call.result(
      refusing(call, call.capture(a), call.capture(is_bad, Type::Bool, lanes), failure, lanes),
      lanes);
}

void raise_faults_behind(const Array& a) {
  if (is_logging()) return logged("check", raise_faults_behind, a);
  const Call call("check", a);
  execute::check_now(call.engine(), state(a).storage->value);
}

void refuse_now(const Array& is_bad, Failure failure) {
  if (is_logging()) return logged("check", refuse_now, is_bad, failure);
  Call call("check", is_bad);
  execute::check_now(call.engine(), check_of(call, call.capture(any(is_bad)), failure).node);
}

} // namespace claret::ops
