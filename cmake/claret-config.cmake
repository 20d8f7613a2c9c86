# Defines claret::claret, and claret::opencl for programs that use the bridge header.
# Only the second needs OpenCL's own headers.
find_package(OpenCL QUIET)
include("${CMAKE_CURRENT_LIST_DIR}/claret-targets.cmake")
