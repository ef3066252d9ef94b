pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Tests may mix number types freely and need not use cmocka's `state` argument.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C>:-Wno-conversion;-Wno-sign-conversion;-Wno-unused-parameter>")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

add_library(test-support STATIC support/check.c support/fixtures.c support/picture.c
            support/scratch.c)
target_include_directories(test-support
  PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}")
target_link_libraries(test-support PUBLIC opalray opalray-base PkgConfig::CMOCKA m)

add_library(test-host STATIC support/host.c support/program.c)
target_link_libraries(test-host PUBLIC test-support opalray-viewer)
if(OPALRAY_HAVE_CUDA)
  target_link_libraries(test-host PUBLIC CUDA::cudart_static)
endif()

# opalray_test_program(NAME LIBRARY...) builds test_NAME from test_NAME.c.
function(opalray_test_program name)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE test-support ${ARGN})
endfunction()

# opalray_test_run(NAME COMMAND...) registers a run. Exit status 77 means skipped. Runs share
# the cores, so their idle threads must not spin.
function(opalray_test_run name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300
    ENVIRONMENT "OPALRAY_PROGRAM=$<TARGET_FILE:opalray-program>")
endfunction()

# opalray_test(NAME LIBRARY...) does both.
function(opalray_test name)
  opalray_test_program(${name} ${ARGN})
  opalray_test_run(${name} test_${name})
endfunction()

# opalray_backend_test(NAME LIBRARY...) builds one and runs it on each back end. Each run gets an X
# server of its own, so that no test touches the desktop.
find_program(XVFB_RUN xvfb-run)
function(opalray_backend_test name)
  opalray_test_program(${name} ${ARGN})
  set(launcher env -u DISPLAY)
  if(XVFB_RUN AND test-host IN_LIST ARGN)
    set(launcher "${XVFB_RUN}" -a -s "-screen 0 1280x1024x24 -noreset")
  endif()
  foreach(backend cpu cuda)
    opalray_test_run(${name}-${backend} ${launcher} $<TARGET_FILE:test_${name}> ${backend})
  endforeach()
endfunction()

foreach(folder core io render gl document session app files)
  add_subdirectory(${folder})
endforeach()
if(TARGET opalray-python)
  add_subdirectory(python)
endif()
add_subdirectory(install)
add_subdirectory(fuzz)
