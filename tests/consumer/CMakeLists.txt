# A project of its own, built against an installed Claret.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(claret REQUIRED)
add_executable(headline headline.cpp)
target_link_libraries(headline PRIVATE claret::claret)
target_compile_options(headline PRIVATE -Wall -Wextra -Werror)
