// The subcommands of `claret`. Each reports failure by throwing.
#pragma once

#include <string>
#include <vector>

namespace cli {

void list_devices(bool as_json);

/// Checks these families of kernel against the host. With none named, it checks all and times a
/// few.
void check(const std::vector<std::string>& names);
std::vector<std::string> family_names();

/// Builds the kernels that all programs share.
void warm();

void show_cache();
void clear_cache();

/// The words of `claret run`, as they were given.
struct RunRequest {
  std::string file;
  std::string kernel;
  /// NAME=VALUE, and perhaps the kernel's name before them.
  std::vector<std::string> arguments;
  std::string global;
  std::string local;
  std::string offset;
  bool task = false;
  std::vector<std::string> defines;
  std::vector<std::string> folders;
  /// NAME=FILE.
  std::vector<std::string> saves;
  bool quiet = false;
  int repeat = 0;
};

void run(const RunRequest& request);

} // namespace cli
