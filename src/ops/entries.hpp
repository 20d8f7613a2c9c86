// The entries of a log (ops/logger.hpp) that no other header declares. transform/ knows an entry by
// its function, and calls these to say what becomes of it.
#pragma once

#include "ops/call.hpp"
#include "primitives/primitives.hpp"

#include <claret/function.hpp>
#include <claret/sorting.hpp>

namespace claret::ops {

// Where a `name` is taken, errors are reported against that public function.

/// With no value, the items are unspecified.
Array filled_array(const char* name, const Shape& shape, std::optional<Operand> value,
                   std::optional<DType> wanted, const CreateOptions& options);
Array copy_of(const Array& a, Order order);
Array cast_of(const Array& a, DType dtype);
Array apply_to_list(const char* name, Op op, std::vector<Operand> operands,
                    std::optional<DType> dtype, Casting casting);
std::vector<Array> apply_function(const Function& function, std::vector<Operand> inputs);

void assign_as(const char* name, const Array& target, Operand source);
void apply_list_into(const char* name, const Array& target, Op op, std::vector<Operand> operands,
                     const std::optional<Array>& where, std::optional<DType> dtype,
                     Casting casting);
void copy_where(const Array& target, Operand source, Casting casting,
                const std::optional<Array>& where);

enum class Along : std::uint8_t { OldAxis, NewAxis };

Array join(const char* name, const std::vector<Array>& arrays, Int axis, Along kind);
/// `border`, which is all of a new array, with `a` at the region.
Array framed(const Array& border, const core::Layout& region, const Array& a);
/// Each axis is shifted by an amount from 0 up to its extent.
Array rolled(const Array& a, const Dims& shifts);

enum class ReductionForm : std::uint8_t { Total, Mean, Position };

Array reduce_in_form(const char* name, ReductionForm form, const core::Combiner& combine, Array a,
                     const Axes& axes, bool keeps_axes, std::optional<DType> dtype,
                     const std::optional<Scalar>& initial, const std::optional<Array>& where);
Array count_in_bins(const Array& a, const std::optional<Array>& weights, Int minlength);

/// The real items sorted along an axis, or their order.
Array radix_sort(const Array& a, std::size_t axis, bool descending, bool order);
/// Both arrays have one dtype, and some items.
Array places_among(const Array& items, const Array& wanted, Side side);

/// result[k] = sum of longer[k + j - lead] * shorter[j], for `count` values of k.
Array slide(const Array& longer, const Array& shorter, std::int64_t lead, std::int64_t count);
/// The same along one axis, for each window that lies within the array.
Array filtered_along(const Array& padded, const Array& weights, std::size_t axis, bool skips_zeros);
/// Along the last axis, y[i] = x[i] - factors[0] y[i - 1] - factors[1] y[i - 2] and so on.
Array recurred(const Array& x, const Array& factors);
Array transformed_by_primitive(Array a, const primitives::Transform& transform);

/// It takes the singular values up to the limit, which has one for each matrix, to be zero. That
/// is a share of the largest if it `is_relative`.
Array pseudo_inverse(const Array& a, const Operand& limit, bool is_relative);
/// The solution, the singular values and the rank. The cutoff is a share of the largest of those.
std::vector<Array> solve_least_squares(Array a, Array b, double cutoff);

/// A copy for a backward pass. It keeps the items alive, but unlike an array that the program
/// holds, it changes nothing about how loops are cut.
Array retained(const Array& a);
/// An ordinary array again.
Array recalled(const Array& a);

[[noreturn]] void refuse_first_example();

/// Says that a step of a loop has ended, and has left these arrays as its state.
void end_step(const std::vector<Array>& state);

/// a * b, but 0 wherever a is, even if b is not finite.
Array weigh(Operand a, Operand b);

} // namespace claret::ops
