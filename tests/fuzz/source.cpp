// Users' OpenCL C: encodings, tokens, includes, declarations, and the program made of a snippet.

#include "interop/source.hpp"

#include "codegen/scope.hpp"
#include "codegen/snippets.hpp"
#include "core/text.hpp"
#include "core/tokens.hpp"
#include "fuzzing.hpp"
#include "ops/function/declarations.hpp"
#include "runtime/quirks.hpp"

void fuzz(const std::string& bytes) {
  using namespace claret;
  const std::string text = core::compilable_source(bytes);
  const bool is_utf8 = core::valid_utf8(bytes) == bytes;
  require(!is_utf8 || bytes.ends_with(text));

  // Real files are none of the fuzzer's business.
  if (bytes.find('/') == std::string::npos) accepts([&] { interop::BuildOptions{bytes}; });
  for (const core::Include& include : core::find_includes(text)) {
    if (include.file != core::complex_header && include.file.find('/') != std::string::npos) return;
  }
  std::string source;
  accepts([&] { source = interop::read_source(as_file(bytes), interop::BuildOptions("")); });
  core::drop_complex_include(source);

  const std::string first = bytes.substr(0, bytes.find('@'));
  const std::string second = bytes.substr(std::min(first.size() + 1, bytes.size()));
  runtime::corrected_log(first, second);
  runtime::with_spare_parameters(bytes);
  accepts([&] { ops::parse_declarations("f", first, second); });
  const Type type = bytes.size() % 2 == 0 ? Type::Float32 : Type::Complex64;
  const core::SnippetPtr snippet({.name = "f",
                                  .inputs = {{"a", type}},
                                  .outputs = {{"b", type}},
                                  .letters = {{"T", type}},
                                  .preamble = first,
                                  .body = second});
  codegen::validation_program(*snippet, {});
  codegen::Library library({}, {});
  for (const char* suffix : {"_1", "_2"}) codegen::isolated(library, first, suffix);
}
