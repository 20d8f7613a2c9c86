// Why a value is put in memory rather than fused into its reader.
#pragma once

#include <cstdint>
#include <string_view>

namespace claret::plan {

enum class Reason : std::uint8_t {
  Asked,
  Consumed,
  Assigned,
  Reinterpreted,
  Reshaped,
  Gathered,
  SeveralMaps,
  Broadcast,
  OtherRows,
  FewRows,
  Parts,
  KernelLimit,
  GraphLimit,
  Unchecked,
  PartlyRead,
  Overwritten,
  Scattered,
  PartlyWritten,
  Unfused,
  State,
};

constexpr std::string_view describe(Reason reason) {
  switch (reason) {
    case Reason::Asked: return "it was asked for";
    case Reason::Consumed:
      return "it is the input of a kernel that cannot compute it, such as an FFT's or your own";
    case Reason::Assigned: return "it is written to a part of an array";
    case Reason::Reinterpreted: return "it is viewed as another dtype";
    case Reason::Reshaped:
      return "it is read through a view that its operands' strides cannot follow";
    case Reason::Gathered: return "items are picked from it by index";
    case Reason::SeveralMaps: return "it is costly, and read through several views";
    case Reason::Broadcast: return "it is costly, and broadcast";
    case Reason::OtherRows: return "it is a reduction whose rows are not those of its reader";
    case Reason::FewRows: return "it is a reduction with too few rows to fill the device";
    case Reason::Parts:
      return "its rows are too few to fill the device, so they are reduced in parts";
    case Reason::KernelLimit:
      return "its reader would be too long, or have too many arguments or reductions";
    case Reason::GraphLimit: return "the pending graph has reached a limit";
    case Reason::Unchecked: return "it is needed again, and its indices are checked on their own";
    case Reason::PartlyRead: return "all of it must be checked, although only a part is read";
    case Reason::Scattered: return "it is read across written parts that are not rectangles";
    case Reason::PartlyWritten: return "a part of it is about to be written in place";
    case Reason::Unfused: return "it has kernels of its own, and its reader cannot join them";
    case Reason::State: return "it is the state of a loop, or is needed a second time";
    default: return "its input is about to be written";
  }
}

} // namespace claret::plan
