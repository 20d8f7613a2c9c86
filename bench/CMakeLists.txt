if(OpenCL_FOUND)
  add_executable(overhead overhead.cpp)
  target_link_libraries(overhead PRIVATE claret::opencl fmt::fmt)
endif()
