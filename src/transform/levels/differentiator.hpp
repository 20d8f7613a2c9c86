// What the two modes of differentiation share.
#pragma once

#include "transform/levels/level.hpp"

namespace claret::transform {

class Differentiator : public Level {
public:
  using Level::Level;

  bool is_active(const Array& array) const final;
  void note_read(const char* name, const Array& array, const char* problem) final;
  int derivative_order() const final { return Level::derivative_order() + 1; }

  /// Whether it has the tangents already, while its function runs.
  virtual bool is_forward() const { return false; }
  /// Makes a backward pass keep a checkpoint before the next entry.
  virtual void keep_checkpoint() {}

protected:
  /// Performs a request that gives no derivative, whatever its operands have.
  virtual Arrays perform_constant(ops::Request request) = 0;
  /// Performs any other, whose rule has `push` and `pull`.
  virtual Arrays differentiate(ops::Request request, const Flags& is_active, const Rule& rule) = 0;

  /// Whether a write leaves nothing in its storage that has a derivative.
  static bool ends_activity(const ops::Request& request, const Flags& is_active, const Rule& rule);

  /// For Level::run().
  static void assign_back(const Array& given, const Array& own) { Array(given).assign(own); }

private:
  Arrays transform(ops::Request request, const Flags& is_active) final;
};

/// An entry's rule for one level of differentiation, with `push` and `pull` if they can be had.
Rule derivative_rule(const ops::Operation& operation, std::uint64_t level);

} // namespace claret::transform
