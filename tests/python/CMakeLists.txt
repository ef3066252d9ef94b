# The Python package, installed from this build as a wheel would install it.
set(site "${CMAKE_CURRENT_BINARY_DIR}/site")
add_test(NAME python-install COMMAND sh -c "rm -rf \"$2\" && \"$0\" --install \"$1\" --component python --prefix \"$2\""
         "${CMAKE_COMMAND}" "${PROJECT_BINARY_DIR}" "${site}")
set_tests_properties(python-install PROPERTIES FIXTURES_SETUP python)

find_package(Python REQUIRED COMPONENTS Interpreter)
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script ${scripts})
  get_filename_component(name "${script}" NAME_WE)
  string(REPLACE test_ python- name "${name}")
  opalray_test_run(${name} env "PYTHONPATH=${site}" "${XVFB_RUN}" -a
                   "${Python_EXECUTABLE}" -B -m pytest -q -rs -p no:cacheprovider "${script}")
  set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED python)
endforeach()
set_tests_properties(python-devices PROPERTIES SKIP_RETURN_CODE 5) # pytest collected nothing
set_tests_properties(python-wheel PROPERTIES TIMEOUT 900)
