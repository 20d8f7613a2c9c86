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

embed(helpers codegen/cl memory integer real product exponential trigonometry series special bessel
  incomplete samplers complex complex_functions)
embed(interpreter bytecode interpreter)
embed(recurrence primitives common dense/items recurrence/recurrence)
embed(cpu_product primitives common matmul/cpu_product)
embed(stockham primitives common fft/stockham)
foreach(name compact components correlate count filter nearest scan search segments tally)
  embed(${name} primitives common ${name}/${name})
endforeach()
foreach(name scalar_core tensor_cores)
  embed(${name} primitives common matmul/strips matmul/${name} matmul/matmul)
endforeach()
foreach(name scatter atomic_scatter)
  embed(${name} primitives common scatter/entries scatter/${name})
endforeach()
foreach(name sort select)
  embed(${name} primitives common sort/keys ${name}/${name})
endforeach()
embed(elimination primitives common dense/items dense/leading dense/elimination)
embed(panel primitives common dense/items dense/leading dense/sums dense/panel)
embed(hermitian primitives common dense/items dense/sums dense/hermitian)
foreach(name blocks reflection tridiagonal)
  embed(${name} primitives common dense/items dense/${name})
endforeach()
foreach(name small_spectra small_systems)
  embed(${name} primitives common dense/items dense/teams dense/${name})
endforeach()

# The shared library, the Python module and the tests of hidden layers all link the same objects.
add_library(claret_objects INTERFACE)
add_library(claret_settings INTERFACE)
target_link_libraries(claret_objects INTERFACE claret_settings)

# Compiles some sources as one unit. Most of a file's compile time goes to the templates that it
# shares with its neighbours, and a unit instantiates those once. GCC saves a further twentieth by
# collecting no garbage below a gigabyte.
function(add_unit name)
  set(target claret_${name})
  add_library(${target} OBJECT ${ARGN})
  target_link_libraries(${target} PRIVATE claret_settings nlohmann_json::nlohmann_json)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
  gnu_compile_options(${target} PRIVATE
    -Wno-overlength-strings $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>
    $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576>)
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${CLARET_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_sources(claret_objects INTERFACE $<TARGET_OBJECTS:${target}>)
endfunction()

# Each folder is a unit. Those of the primitives hold a small file or two each, so they share one.
set(system_folder os/posix)
if(WIN32)
  set(system_folder os/windows)
endif()
file(GLOB op_folders RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ops/*/*.cpp)
list(TRANSFORM op_folders REPLACE "/[^/]*$" "")
list(REMOVE_DUPLICATES op_folders)
foreach(folder core ${system_folder} runtime graph codegen bytecode plan stages execute ops
    ${op_folders} transform transform/compile transform/levels transform/loops transform/optimize transform/rules
    interop io)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  string(REGEX REPLACE "^os/.*" os name ${folder})
  string(REPLACE / _ name ${name})
  add_unit(${name} ${sources})
endforeach()
file(GLOB_RECURSE sources CONFIGURE_DEPENDS primitives/*.cpp)
list(FILTER sources EXCLUDE REGEX /fft_plan)
add_unit(primitives ${sources})

find_path(VKFFT_INCLUDE_DIR vkFFT.h DOC "The folder of VkFFT's header")
if(VKFFT_INCLUDE_DIR AND CLARET_WITH_VKFFT)
  add_unit(fft primitives/fft/fft_plan.cpp)
  # It only writes kernels, so optimising it would gain nothing for the minutes that takes.
  gnu_compile_options(claret_fft PRIVATE -O0 -w)
  target_include_directories(claret_fft SYSTEM PRIVATE ${VKFFT_INCLUDE_DIR})
else()
  message(STATUS "Building without VkFFT, so without Fourier transforms on GPUs")
  add_unit(fft primitives/fft/fft_plan_missing.cpp)
endif()

# OpenBLAS and libzip are loaded at first use. The build needs only the header of libzip.
if(CLARET_WITH_CBLAS)
  target_compile_definitions(claret_settings INTERFACE CLARET_WITH_CBLAS)
endif()
find_path(LIBZIP_INCLUDE_DIR zip.h DOC "The folder of libzip's header")
if(LIBZIP_INCLUDE_DIR AND CLARET_WITH_LIBZIP)
  target_include_directories(claret_settings SYSTEM INTERFACE ${LIBZIP_INCLUDE_DIR})
  target_compile_definitions(claret_settings INTERFACE CLARET_WITH_LIBZIP)
else()
  message(STATUS "Building without libzip, so without .npz files")
endif()

target_include_directories(claret_settings SYSTEM INTERFACE ${CLARET_OPENCL_HEADERS})
target_include_directories(claret_settings INTERFACE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_features(claret_settings INTERFACE cxx_std_20)
target_compile_definitions(claret_settings INTERFACE CL_TARGET_OPENCL_VERSION=120 CLARET_BUILDING)
# A wheel must not depend on the version of fmt that it was built beside.
target_link_libraries(claret_settings INTERFACE
  Threads::Threads ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Darwin>:iconv>
  $<IF:$<BOOL:${SKBUILD}>,fmt::fmt-header-only,fmt::fmt>)

# Shared, so that its copy of Khronos' inline classes cannot clash with a program's, which may be
# configured differently.
add_library(claret SHARED)
target_link_libraries(claret PRIVATE claret_objects)
target_include_directories(claret PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(claret PUBLIC cxx_std_20)
set_target_properties(claret PROPERTIES
  LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(NOT APPLE AND NOT WIN32)
  target_link_options(claret PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(claret PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
add_library(claret::claret ALIAS claret)

# For programs that include <claret/opencl.hpp>.
add_library(claret_opencl INTERFACE)
target_link_libraries(claret_opencl INTERFACE claret OpenCL::OpenCL)
set_target_properties(claret_opencl PROPERTIES EXPORT_NAME opencl)
add_library(claret::opencl ALIAS claret_opencl)
