add_subdirectory(cpp)
add_subdirectory(fuzz)

# Checks of the build's products, as a user meets them.
set(script ${CMAKE_CURRENT_SOURCE_DIR}/products.sh)
add_test(NAME misuse_does_not_compile
  COMMAND ${script} misuse ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR}/include)
add_test(NAME exports
  COMMAND ${script} exports $<TARGET_FILE:claret> ${PROJECT_SOURCE_DIR}/include)
foreach(form installed package)
  add_test(NAME consumer.${form}
    COMMAND ${script} ${form} ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})
  set_tests_properties(consumer.${form} PROPERTIES RESOURCE_LOCK install_manifest)
endforeach()
if(CLARET_BUILD_TOOLS)
  add_test(NAME command_line COMMAND ${script} devices $<TARGET_FILE:claret_cli>)
  add_test(NAME runpaths COMMAND ${script} runpaths
    $<TARGET_FILE:claret> $<TARGET_FILE:claret_cli> $<TARGET_FILE:claret_cli_installed>)
endif()
if(CLARET_BUILD_EXAMPLES)
  add_test(NAME examples COMMAND ${script} examples ${PROJECT_BINARY_DIR}/examples)
endif()

if(CLARET_BUILD_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  file(GLOB_RECURSE suites CONFIGURE_DEPENDS python/test_*.py)
  foreach(suite IN LISTS suites)
    cmake_path(GET suite STEM name)
    string(REPLACE test_ python. name ${name})
    add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -m pytest -p no:cacheprovider ${suite})
    set_tests_properties(${name} PROPERTIES
      LABELS python
      ENVIRONMENT_MODIFICATION PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/python)
  endforeach()
endif()

# `./dev test quick` runs these, which between them touch every layer.
foreach(name command_line python.arrays python.compiled python.regressions python.kernels)
  if(TEST ${name})
    set_property(TEST ${name} APPEND PROPERTY LABELS quick)
  endif()
endforeach()

# A plain `./dev test` leaves these to `./dev check long`, since they build the most kernels.
foreach(name algorithms bench dask decompositions distributions ecosystem everyday examples fourier
    interpolation interpreter linalg measurements mpi ndimage numpy_modules products pyopencl repeat_until
    signal sparse special spectra stencils transforms vocabulary)
  if(TEST python.${name})
    set_property(TEST python.${name} APPEND PROPERTY LABELS long)
  endif()
endforeach()

# CI runs the long suites interpreted, but these are about built kernels and passes.
foreach(name products stencils)
  if(TEST python.${name})
    set_property(TEST python.${name} APPEND PROPERTY ENVIRONMENT CLARET_BUILDS=wait)
  endif()
endforeach()
