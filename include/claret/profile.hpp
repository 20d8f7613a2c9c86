// Seeing where the time goes.
#pragma once

#include <claret/detail.hpp>
#include <claret/export.hpp>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

namespace claret {

/// The totals for one kernel, one kind of transfer, one program's builds, or one function that
/// ran on the host in the device's place.
struct ProfileEntry {
  /// What an entry counts.
  enum class Kind : std::uint8_t { Kernel, Transfer, Build, Host };

  Kind kind = Kind::Kernel;
  std::string device{};
  std::string name{};
  /// The ops that a kernel fuses, or where a build came from.
  std::string ops{};
  /// Why a generated kernel's result was stored when it first ran, as explain() puts it.
  std::string reason{};
  std::size_t calls = 0;
  /// The time on the device or, for a build or a function of the host's, on the host.
  std::chrono::nanoseconds time{};
  /// The bytes of the items read and written. Each array that your own kernel takes counts once.
  std::size_t bytes = 0;
  /// Whether `time` is known. It is not for the commands of an adopted queue that was made without
  /// `CL_QUEUE_PROFILING_ENABLE`.
  bool is_timed = true;
};

/// Records what all queues launch, transfer and build, from its construction until stop().
/// Pending arrays launch nothing: evaluate them before that. Threads may share it.
///
/// entries(), table() and write_trace() wait for the commands that it has recorded so far.
class CLARET_API Profile {
public:
  /// Starts timing.
  Profile();
  Profile(const Profile&) = delete;
  Profile& operator=(const Profile&) = delete;
  ~Profile();

  /// Ends the timing. What has been timed can still be read.
  void stop();

  /// Returns the totals of each kind in turn, with the longest time first.
  std::vector<ProfileEntry> entries() const;
  /// Returns the entries as a table of text.
  std::string table() const;
  /// Writes a timeline in Chrome's JSON trace format, which Perfetto opens.
  void write_trace(const std::filesystem::path& path) const;

private:
  std::shared_ptr<detail::ProfileState> state_;
};

/// Prints table().
CLARET_API std::ostream& operator<<(std::ostream& out, const Profile& profile);

} // namespace claret
