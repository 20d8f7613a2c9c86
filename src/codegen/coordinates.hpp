// Where a work-item is: its row, its step along the columns, and the places of its accesses.
//
// One axis, of the rows or the columns, is cut into chunks that fill a vector. `lane` holds each
// lane's coordinate on that axis, and `live` whether that is in range. `whole` says that all are,
// and that they are neighbours from `first` on.
#pragma once

#include "codegen/library.hpp"
#include "codegen/writer.hpp"

namespace claret::codegen {

class Coordinates {
public:
  Coordinates(Writer& out, Library& library, const KernelSpec& spec)
      : out_(out), library_(library), spec_(spec), schedule_(spec.schedule),
        index_(library.index_type()) {}

  /// Finds a GPU work-item's row, or opens a CPU work-item's loop over rows or bands. `work_item`
  /// is the expression for its number.
  void open_rows(std::string_view work_item);
  void close_rows();
  /// Opens a loop over the rows of the band, which `w` numbers.
  void open_band();

  /// Finds the columns that the variable `step` stands for.
  void locate_step();

  /// Finds the coordinates of the row-major position `at`, in a function that has one lane.
  void locate_item();

  /// Opens a block that runs if some lane is inside a box. There the other lanes take the
  /// coordinate of one that is, so that all loads are in range. Returns the mask of the lanes that
  /// are inside, unless all are.
  std::optional<std::string> open_box(Id box);
  void close_box();

  /// The variables that stand for `lane` and `whole` inside the boxes that are open.
  std::string lane() const { return "lane" + suffixes_.back(); }
  std::string whole() const { return "whole" + suffixes_.back(); }

  /// The place of an access, with `along` as the coordinate on the vector axis.
  std::string place(Id id, std::string_view along) const;

private:
  void open_counted_rows();
  void locate_row();
  /// From the row's coordinates, finds its lanes and its steps, from `begin` to `end`.
  void enter_row();
  void join_team();
  void locate_in_tile(const Tile& tile);
  std::string count_of(std::size_t axis) const;
  void split(std::string flat, char letter, std::size_t first, std::size_t last);
  void place_lanes();

  Writer& out_;
  Library& library_;
  const KernelSpec& spec_;
  const Schedule& schedule_;
  std::string index_;
  /// What ends those two names in the kernel, and in each box that is open.
  std::vector<std::string> suffixes_{""};
};

} // namespace claret::codegen
