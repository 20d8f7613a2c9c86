add_subdirectory(cpp)

# Checks of the build's products, as a user meets them.
set(script ${CMAKE_CURRENT_SOURCE_DIR}/products.sh)
add_test(NAME misuse_does_not_compile
  COMMAND ${script} misuse ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR}/include)
add_test(NAME installed_package
  COMMAND ${script} package ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})
if(CLARET_BUILD_TOOLS)
  add_test(NAME command_line COMMAND ${script} devices $<TARGET_FILE:claret_cli>)
endif()
if(CLARET_BUILD_EXAMPLES)
  add_test(NAME examples COMMAND ${script} examples ${PROJECT_BINARY_DIR}/examples)
endif()
