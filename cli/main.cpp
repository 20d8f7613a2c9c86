#include "commands.hpp"

#include <CLI/CLI.hpp>

#include <iostream>

namespace {

constexpr const char* run_help = R"(Arguments go by the names of the kernel's parameters:
  a=input.npy           an array from a file
  a=float32:4x6         an array of zeros; float32:4x6:1.5 fills it, and float32:4x6:arange counts
  n=7  x=2.5  z=1+2j    numbers
  v=1,2,3,4             a vector, such as a float4
  tile=256              items of local memory; also tile=float32:16x16
  in=photo.npy          an image; in=normalized:photo.npy reads its integers as floats
  s=linear,clamp        a sampler; the other words are nearest, none, clamp_to_edge, repeat,
                        mirrored_repeat and normalized

Each array or image that is not const is printed afterwards, unless it is saved.

Examples:
  claret run scale.cl
  claret run scale.cl --global 6 items=float32:6:arange factor=2.5
  claret run image.cl blur --global 512x512 --local 16x16 -D RADIUS=3 \
      in=photo.npy out=float32:512x512 --save out=blurred.npy --repeat 20)";

void add_run(CLI::App& app, cli::RunRequest& request) {
  CLI::App& run =
      *app.add_subcommand("run", "Run a kernel of an OpenCL C file, or list its kernels");
  const auto list = [&](const char* names, std::vector<std::string>& values, const char* type,
                        const char* help) {
    run.add_option(names, values, help)->type_name(type)->allow_extra_args(false);
  };
  run.add_option("file", request.file, "The OpenCL C source")->required()->type_name("FILE");
  run.add_option("arguments", request.arguments,
                 "The kernel's name, if the file has several; then its arguments")
      ->type_name("NAME=VALUE");
  run.add_option("-k,--kernel", request.kernel, "The kernel's name")->type_name("NAME");
  auto* const global =
      run.add_option("-g,--global", request.global, "Work-items, such as 24 or 4x6")
          ->type_name("SIZE");
  run.add_option("-l,--local", request.local, "Work-items in each group")
      ->type_name("SIZE")
      ->needs(global);
  run.add_option("--offset", request.offset, "Added to each global id")
      ->type_name("SIZE")
      ->needs(global);
  run.add_flag("--task", request.task, "Run a single work-item")->excludes(global);
  list("-D", request.defines, "NAME[=VALUE]", "Define a macro");
  list("-I", request.folders, "FOLDER", "Search a folder for #include");
  list("-o,--save", request.saves, "NAME=FILE", "Save an array as a .npy file");
  run.add_option("-r,--repeat", request.repeat,
                 "Run it N more times from the same arguments, and give the median device time")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000).description(""));
  run.add_flag("-q,--quiet", request.quiet, "Print no arrays and no warnings");
  run.footer(run_help)->callback([&] { cli::run(request); });
}

} // namespace

int main(int argc, char** argv) try {
  CLI::App app("Claret: NumPy for any OpenCL device", "claret");
  app.set_version_flag("--version", CLARET_VERSION);
  app.require_subcommand(0, 1);
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    return std::string("claret: ") + error.what() + "; see --help\n";
  });

  cli::RunRequest request;
  add_run(app, request);

  bool as_json = false;
  app.add_subcommand("devices", "List the OpenCL devices, best first, and mark the default")
      ->callback([&] { cli::list_devices(as_json); })
      ->add_flag("--json", as_json, "As a JSON list");

  std::vector<std::string> families;
  app.add_subcommand("check", "Check each family of kernel against the host, and time a few")
      ->callback([&] { cli::check(families); })
      ->add_option("families", families, "Only these")
      ->check(CLI::IsMember(cli::family_names()));

  app.add_subcommand("warm", "Build the kernels that all programs share")->callback(cli::warm);

  std::string action = "show";
  app.add_subcommand("cache", "Show or clear the built kernels that are kept on disk")
      ->callback([&] { action == "clear" ? cli::clear_cache() : cli::show_cache(); })
      ->add_option("action", action, "show is the default")
      ->check(CLI::IsMember({"show", "clear"}));

  CLI11_PARSE(app, argc, argv);
  if (app.get_subcommands().empty()) std::cout << app.help();
  if (!std::cout.flush() || std::fflush(stdout) != 0)
    throw std::runtime_error("cannot write the output");
} catch (const std::exception& error) {
  std::cerr << "claret: " << error.what() << '\n';
  return 1;
}
