// Zip archives, through libzip. In a build without it, each call fails with a message that says so.
#pragma once

#include "core/files.hpp"

#include <claret/io.hpp>

#include <memory>

struct zip;

namespace claret::io {

enum class Compression : std::uint8_t { Stored, Deflated };

/// The bytes of an archive that holds these members.
std::string make_zip(const NamedBytes& members, Compression compression);

/// An open archive. It is not thread-safe.
class ZipReader {
public:
  /// A member's bytes. They must be read while the archive is open.
  class Member : public core::Input {
  public:
    using Input::Input;
    /// Refuses a member that has more bytes, or whose checksum is wrong.
    void expect_end();
  };

  explicit ZipReader(const std::filesystem::path& path);
  explicit ZipReader(std::istream& stream);

  /// All entries in their order, folders included.
  const std::vector<std::string>& names() const { return names_; }
  std::unique_ptr<Member> open(std::size_t index) const;

private:
  void list_names(const core::Input& source);

  /// What its errors start with.
  std::string context_;
  std::shared_ptr<zip> archive_;
  std::vector<std::string> names_;
};

} // namespace claret::io
