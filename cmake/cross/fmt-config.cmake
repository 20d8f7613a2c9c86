# fmt as headers alone, since the host's library does not serve another target.
add_library(fmt::fmt INTERFACE IMPORTED)
set_target_properties(fmt::fmt PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES $ENV{CLARET_CROSS_PREFIX}/include
  INTERFACE_COMPILE_DEFINITIONS FMT_HEADER_ONLY)
