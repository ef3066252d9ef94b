# The benchmark, which `opalray bench` starts from its own folder. Unlike the program it looks
# inside the libraries, to time one stage.
add_executable(opalray-bench bench.c measure.c measure_depth.c measure_features.c
               measure_program.c measure_updates.c print.c processes.c scenes.c suites.c)
target_include_directories(opalray-bench PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(opalray-bench PRIVATE opalray-cli)
set_target_properties(opalray-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_dependencies(opalray-program opalray-bench)

if(OPALRAY_HAVE_CUDA)
  target_sources(opalray-bench PRIVATE measure_cuda.c measure_filters.c probes.cu textbook.cu)
  target_link_libraries(opalray-bench PRIVATE CUDA::cudart_static)
endif()

add_executable(enlarge enlarge.c)
target_link_libraries(enlarge PRIVATE opalray-io)

if(OPALRAY_HAVE_CUDA)
  add_executable(fly fly.c)
  target_include_directories(fly PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(fly PRIVATE opalray-io PkgConfig::DOCUMENT CUDA::cudart_static m)
endif()
