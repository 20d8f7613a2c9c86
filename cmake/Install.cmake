include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/claret)

# To make room for a RUNPATH that it will rewrite, CMake pads the build tree's with empty entries,
# which stand for the working folder. So what is installed is linked with its final RUNPATH.
set(final_runpath BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)

set_target_properties(claret PROPERTIES ${final_runpath})
install(TARGETS claret claret_opencl EXPORT claret-targets)
install(DIRECTORY include/claret TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT claret-targets NAMESPACE claret:: DESTINATION ${package_dir})

write_basic_package_version_file(claret-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/claret-config.cmake ${PROJECT_BINARY_DIR}/claret-config-version.cmake
  DESTINATION ${package_dir})

if(CLARET_BUILD_TOOLS)
  file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(claret_cli_installed PROPERTIES ${final_runpath}
    INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${lib_from_bin}")
  install(TARGETS claret_cli_installed)
endif()

file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
foreach(file claret.pc claret-opencl.pc)
  configure_file(cmake/${file}.in ${file} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_CONTACT "The Claret authors")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, libopenblas0, libzip-dev")
  include(CPack)
endif()
