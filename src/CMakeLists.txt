# Joins OpenCL C files of a folder into one string literal, NAME.cl.inc, for a source to include.
function(embed name folder)
  set(literal "")
  foreach(stem IN LISTS ARGN)
    file(READ ${folder}/${stem}.cl text)
    string(APPEND literal "R\"cl(${text}\n)cl\"\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${stem}.cl)
  endforeach()
  file(CONFIGURE OUTPUT generated/${name}.cl.inc CONTENT "@literal@" @ONLY)
endfunction()

embed(helpers codegen/cl memory integer real exponential trigonometry special complex complex_functions)
foreach(name compact count scan scatter search sort)
  embed(${name} algorithms/cl common ${name})
endforeach()

# Tests link these objects directly, to reach the layers that the library hides.
add_library(claret_objects OBJECT
  core/environment.cpp
  core/error.cpp
  core/files.cpp
  core/layout.cpp
  core/op.cpp
  core/overlap.cpp
  core/scalar.cpp
  core/shape.cpp
  core/shared_library.cpp
  core/snippet.cpp
  core/text.cpp
  core/tokens.cpp
  core/types.cpp
  runtime/backlog.cpp
  runtime/blocking.cpp
  runtime/cl.cpp
  runtime/compiler.cpp
  runtime/device.cpp
  runtime/disk_cache.cpp
  runtime/event.cpp
  runtime/pool.cpp
  runtime/process.cpp
  runtime/quirks.cpp
  runtime/recording.cpp
  runtime/signature.cpp
  runtime/stream.cpp
  runtime/timeline.cpp
  runtime/transfer.cpp
  runtime/wait.cpp
  codegen/accumulator.cpp
  codegen/complex_api.cpp
  codegen/coordinates.cpp
  codegen/expressions.cpp
  codegen/fixed.cpp
  codegen/generator.cpp
  codegen/library.cpp
  codegen/passes.cpp
  codegen/scope.cpp
  codegen/signature.cpp
  codegen/snippets.cpp
  codegen/spec.cpp
  graph/node.cpp
  eval/bounds.cpp
  eval/engine.cpp
  eval/explain.cpp
  eval/faults.cpp
  eval/fusion.cpp
  eval/launcher.cpp
  eval/lowering.cpp
  eval/memory.cpp
  eval/planner.cpp
  eval/scheduler.cpp
  eval/split.cpp
  eval/spread.cpp
  eval/traits.cpp
  eval/transfer.cpp
  eval/trial.cpp
  eval/write.cpp
  algorithms/blas.cpp
  algorithms/fft.cpp
  algorithms/fixed.cpp
  algorithms/scan.cpp
  algorithms/scatter.cpp
  algorithms/search.cpp
  algorithms/sort.cpp
  ops/assignment.cpp
  ops/axes.cpp
  ops/call.cpp
  ops/compose.cpp
  ops/counting.cpp
  ops/creation.cpp
  ops/declarations.cpp
  ops/einsum.cpp
  ops/elementwise.cpp
  ops/evaluation.cpp
  ops/fft.cpp
  ops/floats.cpp
  ops/functions.cpp
  ops/grids.cpp
  ops/indexing.cpp
  ops/inspection.cpp
  ops/joining.cpp
  ops/moments.cpp
  ops/picks.cpp
  ops/products.cpp
  ops/quantiles.cpp
  ops/random.cpp
  ops/reduction.cpp
  ops/repetition.cpp
  ops/scans.cpp
  ops/selection.cpp
  ops/sets.cpp
  ops/signals.cpp
  ops/sorting.cpp
  ops/state.cpp
  ops/transfer.cpp
  ops/ufunc.cpp
  ops/views.cpp
  io/npy.cpp
  io/npy_header.cpp
  io/npz.cpp
  io/number_format.cpp
  io/print.cpp
  host/arguments.cpp
  host/launch.cpp
  host/opencl.cpp
  host/profile.cpp
  host/program.cpp
  host/queue.cpp
  host/source.cpp
)

find_path(VKFFT_INCLUDE_DIR vkFFT.h DOC "The folder of VkFFT's header")
if(VKFFT_INCLUDE_DIR AND CLARET_WITH_VKFFT)
  target_sources(claret_objects PRIVATE algorithms/fft_plan.cpp)
  # It only writes kernels, so optimising it would gain nothing for the minutes that takes.
  set_source_files_properties(algorithms/fft_plan.cpp PROPERTIES
    COMPILE_OPTIONS "-O0;-w" SKIP_PRECOMPILE_HEADERS ON)
  target_include_directories(claret_objects SYSTEM PRIVATE ${VKFFT_INCLUDE_DIR})
else()
  message(STATUS "Building without VkFFT, so without Fourier transforms")
  target_sources(claret_objects PRIVATE algorithms/fft_plan_missing.cpp)
endif()

target_include_directories(claret_objects
  PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_compile_features(claret_objects PUBLIC cxx_std_20)
target_compile_definitions(claret_objects PUBLIC CL_TARGET_OPENCL_VERSION=120)
target_compile_options(claret_objects PRIVATE -Wno-overlength-strings)
target_precompile_headers(claret_objects PRIVATE
  <algorithm> <cmath> <complex> <filesystem> <functional> <map> <memory> <mutex> <optional> <span>
  <string> <variant> <vector> <fmt/format.h>)
# A wheel must not depend on the version of fmt that it was built beside.
target_link_libraries(claret_objects PUBLIC
  OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS}
  $<IF:$<BOOL:${SKBUILD}>,fmt::fmt-header-only,fmt::fmt>)
set_target_properties(claret_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)

# Shared, so that its copy of Khronos' inline classes cannot clash with a program's, which may be
# configured differently.
add_library(claret SHARED)
target_link_libraries(claret PRIVATE claret_objects)
target_include_directories(claret PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(claret PUBLIC cxx_std_20)
set_target_properties(claret PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(NOT APPLE)
  target_link_options(claret PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(claret PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
add_library(claret::claret ALIAS claret)

# For programs that include <claret/opencl.hpp>.
add_library(claret_opencl INTERFACE)
target_link_libraries(claret_opencl INTERFACE claret OpenCL::OpenCL)
set_target_properties(claret_opencl PROPERTIES EXPORT_NAME opencl)
add_library(claret::opencl ALIAS claret_opencl)
