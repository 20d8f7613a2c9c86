#include "commands.hpp"

#include <CLI/CLI.hpp>

#include <iostream>

int main(int argc, char** argv) {
  try {
    CLI::App app("Claret: NumPy for any OpenCL device", "claret");
    app.set_version_flag("--version", CLARET_VERSION);
    app.add_subcommand("devices", "List the OpenCL devices, best first, and mark the default")
        ->callback(cli::list_devices);
    CLI11_PARSE(app, argc, argv);
    if (app.get_subcommands().empty()) std::cout << app.help();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "claret: " << error.what() << '\n';
    return 1;
  }
}
