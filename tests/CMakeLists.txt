pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Tests may mix number types freely and need not use cmocka's `state` argument.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C>:-Wno-conversion;-Wno-sign-conversion;-Wno-unused-parameter>")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

add_library(test-support STATIC support/check.c support/scratch.c)
target_include_directories(test-support
  PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}")
target_link_libraries(test-support PUBLIC opalray PkgConfig::CMOCKA m)

# opalray_test_program(NAME LIBRARY...) builds test_NAME from test_NAME.c.
function(opalray_test_program name)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE test-support ${ARGN})
endfunction()

# opalray_test_run(NAME COMMAND...) registers a run. Exit status 77 means skipped.
function(opalray_test_run name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

# opalray_test(NAME LIBRARY...) does both.
function(opalray_test name)
  opalray_test_program(${name} ${ARGN})
  opalray_test_run(${name} test_${name})
endfunction()

add_subdirectory(io)
