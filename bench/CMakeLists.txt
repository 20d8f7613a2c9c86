find_package(CLI11 REQUIRED)

add_executable(bench main.cpp rows.cpp)
target_link_libraries(bench PRIVATE claret::claret CLI11::CLI11 fmt::fmt)
