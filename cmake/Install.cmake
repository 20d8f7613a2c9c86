include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/claret)

install(TARGETS claret claret_opencl EXPORT claret-targets)
install(DIRECTORY include/claret TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT claret-targets NAMESPACE claret:: DESTINATION ${package_dir})

write_basic_package_version_file(claret-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/claret-config.cmake ${PROJECT_BINARY_DIR}/claret-config-version.cmake
  DESTINATION ${package_dir})

if(CLARET_BUILD_TOOLS)
  file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(claret_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${lib_from_bin}")
  install(TARGETS claret_cli)
endif()
