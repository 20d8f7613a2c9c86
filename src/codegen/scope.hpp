// Lets several users' snippets share one program, though each was written as if it were alone.
#pragma once

#include "codegen/library.hpp"

namespace claret::codegen {

/// The source, with `suffix` added to those of its file-scope names that the library has given
/// away, and with its macros undefined at the end. The library gives it the names.
std::string isolated(Library& library, std::string_view source, std::string_view suffix);

} // namespace claret::codegen
