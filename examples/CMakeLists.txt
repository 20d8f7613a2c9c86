foreach(name demo filter heat kernel kmeans mandelbrot monte_carlo reference regression tour
    tutorial waves)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE claret::claret)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()
# This one calls OpenCL itself, so it needs a loader to link to.
if(OpenCL_FOUND)
  target_link_libraries(example_reference PRIVATE claret::opencl)
else()
  set_target_properties(example_reference PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
target_compile_definitions(example_tutorial PRIVATE EXAMPLES="${CMAKE_CURRENT_SOURCE_DIR}")
