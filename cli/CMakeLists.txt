find_package(CLI11 REQUIRED)

add_executable(claret_cli cache.cpp check.cpp devices.cpp families.cpp main.cpp run.cpp values.cpp)
target_link_libraries(claret_cli PRIVATE claret::claret claret_os CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Darwin>:iconv>)
target_include_directories(claret_cli PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(claret_cli PROPERTIES OUTPUT_NAME claret)
target_compile_definitions(claret_cli PRIVATE CLARET_VERSION="${PROJECT_VERSION}")
# It only parses arguments and prints, so a quick build matters more than its own speed.
gnu_compile_options(claret_cli PRIVATE $<$<CONFIG:Release>:-O1>)
