# The kernel helpers are joined into a string literal, which codegen/library.cpp includes.
set(helpers "")
foreach(name memory integer real trigonometry complex complex_functions)
  file(READ codegen/cl/${name}.cl text)
  string(APPEND helpers "R\"cl(${text}\n)cl\"\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS codegen/cl/${name}.cl)
endforeach()
file(CONFIGURE OUTPUT generated/helpers.cl.inc CONTENT "@helpers@" @ONLY)

# Tests link these objects directly, to reach the layers that the library hides.
add_library(claret_objects OBJECT
  core/files.cpp
  core/layout.cpp
  core/op.cpp
  core/overlap.cpp
  core/scalar.cpp
  core/shape.cpp
  core/types.cpp
  runtime/blocking.cpp
  runtime/cl.cpp
  runtime/compiler.cpp
  runtime/device.cpp
  runtime/disk_cache.cpp
  runtime/event.cpp
  runtime/pool.cpp
  runtime/process.cpp
  runtime/signature.cpp
  runtime/stream.cpp
  runtime/transfer.cpp
  runtime/wait.cpp
  codegen/accumulator.cpp
  codegen/expressions.cpp
  codegen/generator.cpp
  codegen/library.cpp
  codegen/passes.cpp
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
  eval/traits.cpp
  eval/transfer.cpp
  eval/write.cpp
  ops/assignment.cpp
  ops/call.cpp
  ops/creation.cpp
  ops/elementwise.cpp
  ops/evaluation.cpp
  ops/joining.cpp
  ops/products.cpp
  ops/random.cpp
  ops/reduction.cpp
  ops/state.cpp
  ops/take.cpp
  ops/transfer.cpp
  ops/ufunc.cpp
  ops/views.cpp
  io/npy.cpp
  io/npy_header.cpp
  io/number_format.cpp
  io/print.cpp
  host/arguments.cpp
  host/launch.cpp
  host/opencl.cpp
  host/program.cpp
  host/queue.cpp
)
target_include_directories(claret_objects
  PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_compile_features(claret_objects PUBLIC cxx_std_20)
target_compile_definitions(claret_objects PUBLIC CL_TARGET_OPENCL_VERSION=120)
target_compile_options(claret_objects PRIVATE -Wno-overlength-strings)
# A wheel must not depend on the version of fmt that it was built beside.
target_link_libraries(claret_objects PUBLIC
  OpenCL::OpenCL Threads::Threads $<IF:$<BOOL:${SKBUILD}>,fmt::fmt-header-only,fmt::fmt>)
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
add_library(claret::claret ALIAS claret)

# For programs that include <claret/opencl.hpp>.
add_library(claret_opencl INTERFACE)
target_link_libraries(claret_opencl INTERFACE claret OpenCL::OpenCL)
set_target_properties(claret_opencl PROPERTIES EXPORT_NAME opencl)
add_library(claret::opencl ALIAS claret_opencl)
