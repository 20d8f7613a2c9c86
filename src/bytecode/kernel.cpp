#include "bytecode/kernel.hpp"

#include "bytecode/machine.hpp"

#include <fmt/ranges.h>

namespace claret::bytecode {
namespace {

constexpr std::string_view interpreter_source =
#include "interpreter.cl.inc"
    ;

/// For each type of item in memory, a chunk of them that need not be aligned, and a conversion.
void define_vectors(codegen::Writer& out, codegen::Library& library, int lanes) {
  for (const Type type : {Type::UInt8, Type::UInt16, Type::UInt32, Type::Int32, Type::Int64}) {
    const auto spell = [&](const char* text) { return library.expand(text, {type, lanes}); };
    out.line("typedef struct __attribute__((packed)) {{ {} items; }} {}_chunk;", spell("T"),
             spell("S"));
    out.line("#define to_{} {}", spell("S"), spell("convert_T"));
  }
  out.line("{}", library.expand("typedef T Wide;", {Type::Int64, lanes}));
  out.line("{}", library.expand("typedef T Narrow;", {Type::Int32, lanes}));
  out.line("{}", library.expand("#define LANE_NUMBERS EACH(#LANE)", {Type::Int64, lanes}));
  out.line("{}",
           library.expand("typedef X Places;\n#define to_index convert_X", {Type::Int64, lanes}));
  out.line("{}", library.expand("#define AT_PLACES(Item) EACH(ITEMS(Item)[places.LANE])",
                                {Type::Int64, lanes}));
}

void define_table(codegen::Writer& out, std::size_t size) {
  std::vector<std::string> parameters;
  std::vector<std::string> entries;
  for (std::size_t k = 0; k < size; ++k) {
    parameters.push_back(fmt::format("global uchar* m{}", k));
    entries.push_back(fmt::format("table[{0}] = m{0};", k));
  }
  out.line("#define BUFFERS {}", fmt::join(parameters, ", "));
  out.line("#define FILL_TABLE {}", fmt::join(entries, " "));
}

} // namespace

std::string generate(const InterpreterSpec& spec, std::int64_t group_size) {
  const Machine machine(spec.target, spec.gpu_schedule);
  codegen::Library library(spec.target, {.wide = spec.wide});
  library.share_code();
  codegen::Writer out;
  out.line("typedef {} Index;", library.index_type());
  define_vectors(out, library, machine.lanes);
  define_table(out, spec.buffers);
  const std::pair<const char*, std::int64_t> constants[] = {
      {"GROUP", group_size},       {"LANES", machine.lanes}, {"DEPTH", machine.depth},
      {"CELLS", machine.cells},    {"MAX_RANK", max_rank},   {"LENGTH_BITS", length_bits},
      {"TABLE_SIZE", spec.buffers}};
  for (const auto& [name, value] : constants) out.line("#define {} {}", name, value);
#define CLARET_CONTROL(name) #name ", "
  out.line("enum {{ {} }};", CLARET_CONTROLS(CLARET_CONTROL));
#undef CLARET_CONTROL

  const Cases cases = write_operations(library, machine.lanes, spec.repertoire);
  std::string source(interpreter_source);
  for (const auto& [marker, text] :
       {std::pair{"FREQUENT_OPERATIONS", &cases.frequent}, {"OTHER_OPERATIONS", &cases.others}})
    source.replace(source.find(marker), std::string_view(marker).size(), text->text());
  return library.program(out.text() + source);
}

} // namespace claret::bytecode
