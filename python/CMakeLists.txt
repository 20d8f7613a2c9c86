find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3 CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/claret)
file(MAKE_DIRECTORY ${package})

nanobind_add_module(_core NB_SUPPRESS_WARNINGS
  src/array.cpp
  src/creation.cpp
  src/decompositions.cpp
  src/derivatives.cpp
  src/dlpack.cpp
  src/dtypes.cpp
  src/errors.cpp
  src/fft.cpp
  src/files.cpp
  src/host.cpp
  src/images.cpp
  src/indexing.cpp
  src/interpolate.cpp
  src/joining.cpp
  src/kernels.cpp
  src/linalg.cpp
  src/manipulation.cpp
  src/messages.cpp
  src/module.cpp
  src/ndimage.cpp
  src/numeric.cpp
  src/opencl.cpp
  src/optimize.cpp
  src/parts.cpp
  src/profiles.cpp
  src/random.cpp
  src/reductions.cpp
  src/runtime.cpp
  src/series.cpp
  src/signal.cpp
  src/snippets.cpp
  src/sorting.cpp
  src/sparse.cpp
  src/special.cpp
  src/statistics.cpp
  src/ufuncs.cpp
  src/watching.cpp
)
# The library is linked in, so that a wheel has one binary.
target_link_libraries(_core PRIVATE claret_objects)
target_compile_definitions(_core PRIVATE CLARET_VERSION="${PROJECT_VERSION}")
gnu_compile_options(nanobind-static PRIVATE -w)
set_target_properties(_core PROPERTIES UNITY_BUILD ${CLARET_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 12)

# nanobind optimises for size, which does not suit the files that every op passes through.
add_library(bindings_hot OBJECT
  src/compile.cpp src/conversions.cpp src/guards.cpp src/operators.cpp src/sources.cpp src/subclasses.cpp
  src/subscripts.cpp)
target_link_libraries(bindings_hot PRIVATE claret_settings nanobind-static)
set_target_properties(bindings_hot PROPERTIES
  UNITY_BUILD ${CLARET_UNITY_BUILD} POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_link_libraries(_core PRIVATE bindings_hot)

# `python -m claret` runs the command's own code.
add_library(bindings_check OBJECT ../cli/check.cpp ../cli/devices.cpp ../cli/families.cpp ../cli/warm.cpp)
target_link_libraries(bindings_check PRIVATE claret_settings nlohmann_json::nlohmann_json)
target_include_directories(bindings_check INTERFACE ../cli)
target_compile_definitions(bindings_check PRIVATE CLARET_VERSION="${PROJECT_VERSION}")
set_target_properties(bindings_check PROPERTIES
  UNITY_BUILD ${CLARET_UNITY_BUILD} POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_link_libraries(_core PRIVATE bindings_check)

if(CLARET_BUNDLE)
  # auditwheel copies in what the module is linked to, with its dependencies.
  find_library(LIBZIP_LIBRARY zip REQUIRED)
  target_link_libraries(_core PRIVATE -Wl,--push-state,--no-as-needed ${LIBZIP_LIBRARY} -Wl,--pop-state)
  # The loader is not linked, since the system's own must come first where there is one.
  file(REAL_PATH ${OpenCL_LIBRARY} loader)
  install(FILES ${loader} RENAME libOpenCL.so.1 DESTINATION claret COMPONENT python)
endif()
if(NOT APPLE AND NOT WIN32)
  # Calls of the library's public functions then go straight to them.
  target_link_options(_core PRIVATE LINKER:-Bsymbolic-functions)
endif()

# Stubs are made from the module alone, before the package renames its classes.
set(bare ${CMAKE_CURRENT_BINARY_DIR}/bare)
file(CONFIGURE OUTPUT ${bare}/claret/__init__.py CONTENT "")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<1:${bare}/claret>)
nanobind_add_stub(claret_stubs
  MODULE claret._core RECURSIVE INCLUDE_PRIVATE
  PYTHON_PATH ${bare}
  OUTPUT_PATH ${package}
  OUTPUT ${package}/_core/__init__.pyi
  DEPENDS _core)

if(SKBUILD)
  install(TARGETS _core DESTINATION claret COMPONENT python)
  install(DIRECTORY ${package}/_core DESTINATION claret COMPONENT python)
else()
  # The build tree holds an importable package: the stubs, and links to the module and the sources.
  file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/claret claret/*)
  list(REMOVE_ITEM entries __pycache__)
  foreach(entry IN LISTS entries)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/claret/${entry} ${package}/${entry} SYMBOLIC)
  endforeach()
  add_custom_command(TARGET _core POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink
    $<TARGET_FILE:_core> ${package}/$<TARGET_FILE_NAME:_core>)
endif()
