find_package(GTest REQUIRED)

# Tests that run kernels: each suite is run with the CPU schedules and with the GPU's.
set(scheduled
  arrays assignment bridge compile complex derivatives errors families functions fusion integers kernels limits
  random reals reductions science states structs tutorial vocabulary)
# Those that do not depend on the schedule.
set(unscheduled devices files host_memory huge images printing scalars watchdog)
# Those of the layers that the library hides.
set(internal host kernel layout plan quirks traits)
# These need a shell, fork, or the permissions and limits of POSIX.
if(UNIX AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND unscheduled processes)
  list(APPEND internal cache)
endif()

add_library(test_support OBJECT support.cpp)
target_link_libraries(test_support PUBLIC claret::opencl GTest::gtest)
target_precompile_headers(test_support PRIVATE support.hpp)
# Quick to build, and rounding as NumPy does.
gnu_compile_options(test_support PUBLIC -O1 -ffp-contract=off)
target_compile_definitions(test_support PUBLIC
  KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/kernels" CHILD="$<TARGET_FILE:child>")

list(TRANSFORM scheduled APPEND _test.cpp OUTPUT_VARIABLE scheduled_sources)
list(TRANSFORM unscheduled APPEND _test.cpp OUTPUT_VARIABLE unscheduled_sources)
add_executable(api_tests ${scheduled_sources} ${unscheduled_sources})
target_link_libraries(api_tests PRIVATE test_support ${CMAKE_DL_LIBS})
target_precompile_headers(api_tests REUSE_FROM test_support)

# What the tests of exit, fork and the disk cache start as another process.
add_executable(child child.cpp)
target_link_libraries(child PRIVATE claret::claret)
add_dependencies(api_tests child)
add_test(NAME exit_with_work_pending COMMAND child exit)
set_tests_properties(exit_with_work_pending PROPERTIES ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)

foreach(suite IN LISTS scheduled)
  foreach(schedule cpu gpu)
    add_test(NAME ${suite}.${schedule} COMMAND api_tests --gtest_filter=${suite}*)
    set_tests_properties(${suite}.${schedule} PROPERTIES
      LABELS ${schedule}_schedule
      ENVIRONMENT_MODIFICATION CLARET_TRAITS=string_append:,schedule=${schedule})
  endforeach()
endforeach()
foreach(suite IN LISTS unscheduled)
  add_test(NAME ${suite} COMMAND api_tests --gtest_filter=${suite}*)
endforeach()

# These count no launches, so the interpreter can take them too.
foreach(schedule cpu gpu)
  add_test(NAME interpreted.${schedule}
    COMMAND api_tests --gtest_filter=arrays*:assignment*:complex*:families*:integers*:random*:reals*:reductions*)
  set_tests_properties(interpreted.${schedule} PROPERTIES
    LABELS ${schedule}_schedule
    ENVIRONMENT CLARET_BUILDS=never
    ENVIRONMENT_MODIFICATION CLARET_TRAITS=string_append:,schedule=${schedule})
endforeach()

# With so low a bound, each work-group of each kernel is a launch of its own.
add_test(NAME families.sliced COMMAND api_tests --gtest_filter=families*)
set_tests_properties(families.sliced PROPERTIES LABELS long ENVIRONMENT CLARET_BUILDS=wait
  ENVIRONMENT_MODIFICATION CLARET_TRAITS=string_append:,schedule=gpu,max_launch_work=1)

if(MPI_CXX_FOUND)
  add_executable(ranks ranks.cpp)
  target_link_libraries(ranks PRIVATE claret::claret MPI::MPI_CXX)
endif()

# Apart, so that ThreadSanitizer has little to build.
add_executable(thread_tests threads_test.cpp)
target_link_libraries(thread_tests PRIVATE test_support)
target_precompile_headers(thread_tests REUSE_FROM test_support)
add_test(NAME threads COMMAND thread_tests)

if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT CMAKE_CROSSCOMPILING)
  # These stand between the library and the OpenCL loader, so they have a program of their own.
  add_executable(fault_tests faults/faults_test.cpp faults/shim.cpp faults/strict_test.cpp)
  target_link_libraries(fault_tests PRIVATE test_support ${CMAKE_DL_LIBS})
  target_include_directories(fault_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  set_target_properties(fault_tests PROPERTIES ENABLE_EXPORTS ON)
  add_test(NAME faults COMMAND fault_tests --gtest_filter=-strict*)
  add_test(NAME strict_driver COMMAND fault_tests --gtest_filter=strict*)
  add_test(NAME faults.interpreted COMMAND fault_tests
    --gtest_filter=*/SplitReduction:*/Loop:*/CheckedWrite:*/ScanAndSort:*/TiledProduct:*/SmallSteps)
  # Each of their many queues needs the same kernels, so they gain from the disk cache.
  set_tests_properties(faults faults.interpreted PROPERTIES
    COST 60 ENVIRONMENT CLARET_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/kernel_cache)
  set_property(TEST faults.interpreted APPEND PROPERTY ENVIRONMENT CLARET_BUILDS=never)
  # A kernel from the disk cache would get past a refusal to build it.
  set_tests_properties(strict_driver PROPERTIES LABELS quick ENVIRONMENT CLARET_CACHE_DIR=)
endif()

# For scripts/check.sh.
add_executable(planted planted.cpp)
target_link_libraries(planted PRIVATE claret::opencl Threads::Threads)
add_executable(soak soak.cpp)
target_link_libraries(soak PRIVATE claret::claret Threads::Threads)

list(TRANSFORM internal REPLACE .+ internal/\\0_test.cpp)
add_executable(internal_tests ${internal})
target_link_libraries(internal_tests PRIVATE claret_objects GTest::gtest_main)
add_test(NAME internal COMMAND internal_tests)

get_property(all DIRECTORY PROPERTY TESTS)
set_property(TEST ${all} APPEND PROPERTY LABELS cpp)
set_property(TEST internal exit_with_work_pending files printing fusion.cpu families.gpu compile.cpu APPEND PROPERTY LABELS quick)
