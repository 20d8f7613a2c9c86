find_package(CLI11 REQUIRED)

add_library(cli_objects OBJECT cache.cpp check.cpp devices.cpp families.cpp main.cpp run.cpp values.cpp
  warm.cpp)
target_link_libraries(cli_objects PUBLIC claret::claret CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Darwin>:iconv>)
target_include_directories(cli_objects PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(cli_objects PRIVATE CLARET_VERSION="${PROJECT_VERSION}")
# It only parses arguments and prints, so a quick build matters more than its own speed.
gnu_compile_options(cli_objects PRIVATE $<$<CONFIG:Release>:-O1>)

# One is for the build tree and one is installed, for the reason that cmake/Install.cmake gives.
foreach(target claret_cli claret_cli_installed)
  add_executable(${target})
  target_link_libraries(${target} PRIVATE cli_objects claret_os)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME claret)
endforeach()
set_target_properties(claret_cli_installed PROPERTIES RUNTIME_OUTPUT_DIRECTORY installed)
