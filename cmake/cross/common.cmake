# What the toolchains beside this file share. scripts/platforms.sh fills the prefix with the headers
# that serve every target, so that the host's own /usr/include stays out of the build.
set(CMAKE_FIND_ROOT_PATH $ENV{CLARET_CROSS_PREFIX})
set(CMAKE_SYSTEM_PREFIX_PATH /)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
