// Instantiates the op table's spellings and the helpers in cl/ for a type and a vector width.
//
// Both are OpenCL C with placeholders. For float32 with 4 lanes, or complex64 where it differs:
//
//   T  float4, cfloat4  the value          I  int4    signed, as wide as R: what comparisons give
//   R  float4           its real part      U  uint4   unsigned, where T's arithmetic can wrap
//   S  float            one lane of R      B  uchar4  bytes
//   M  float, float2    an item in memory  W  double4 and L long4, for extra precision
//   N  4                the lanes          X  uint4   indices, and Y int4 their comparisons
//   H  float2           half of T's lanes  K  ushort4 the bits of float16s
//   D  float8           twice T's lanes
//
//   name_T(...)      calls the helper `name` for that type, which is then defined; also _R, _S, _I
//   to_T(x)          wraps an integer to T; convert_T, as_T and vloadN are OpenCL's own
//   EACH(x.LANE)     repeats for each lane, with commas between; EVERY does so without
//   #LANE            the lane's number, within those
//   BITS             the size of M
//   EPSILON, SMALLEST, LARGEST   the limits of S
//   0.5              a decimal literal has the precision of S; hexadecimal ones stay as written
//
// In cl/, a helper follows a line of conditions such as "//@ real vector cpu". Of the helpers with
// one name, the first whose conditions hold is used. Only those that a kernel calls are emitted.
// Where none holds for a maths function such as exp_T, builtins.hpp supplies the driver's.
#pragma once

#include "codegen/spec.hpp"

#include <set>
#include <span>
#include <string>
#include <string_view>

namespace claret::codegen {

/// The type of a variable in a kernel.
struct ValueType {
  Type type;
  int lanes = 1;
};

class Library {
public:
  Library(const Target& target, const Schedule& schedule) : target_(target), schedule_(schedule) {}

  /// Fills in the placeholders of `text`, and the operands for a, b and c.
  std::string expand(std::string_view text, ValueType of,
                     std::span<const std::string> operands = {});

  /// From now on, each costly op and each of the driver's maths functions is compiled once, rather
  /// than at every call. A compiler's time grows faster than the length of a function.
  void share_code() { shares_code_ = true; }
  bool shares_code() const { return shares_code_; }

  const Target& target() const { return target_; }

  /// It is unsigned: negative strides wrap, and the sums come out right.
  std::string index_type() { return expand("X", {Type::Bool}); }

  /// Takes a name at file scope. False if it is taken already.
  bool claim(std::string_view name) { return defined_.emplace(name).second; }
  void define(std::string_view text) { definitions_ += text; }
  const std::string& definitions() const { return definitions_; }

  /// A whole program: the types and functions that the expansions so far need, and then `body`.
  std::string program(const std::string& body) const;

private:
  std::string expand_name(std::string_view name, ValueType of);
  std::string type_name(ValueType of);
  ValueType placeholder(char letter, ValueType of) const;
  std::string require(std::string_view helper, ValueType of);
  bool holds(std::string_view condition, ValueType of) const;

  Target target_;
  Schedule schedule_;
  bool shares_code_ = false;
  std::set<std::string> defined_;
  std::string definitions_;
};

} // namespace claret::codegen
