# A project of its own, built against an installed Claret, or one that it fetches from CLARET_GIT.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(CLARET_GIT)
  include(FetchContent)
  FetchContent_Declare(claret GIT_REPOSITORY ${CLARET_GIT} GIT_TAG ${CLARET_COMMIT})
  FetchContent_MakeAvailable(claret)
else()
  find_package(claret REQUIRED)
endif()

add_executable(readme readme.cpp) # products.sh cuts it out of the README
target_link_libraries(readme PRIVATE claret::claret)
target_compile_options(readme PRIVATE -Wall -Wextra -Werror)
