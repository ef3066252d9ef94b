# The program. Everything but main() is a library too, for the benchmark.
add_library(opalray-cli STATIC bench.c command_line.c convert.c demo.c doctor.c help.c info.c
  interrupt.c launch.c manual.c outputs.c render.c run_options.c startup.c terminal.c)
opalray_add_sources(opalray-cli cluster cluster.c)
target_link_libraries(opalray-cli PUBLIC opalray-viewer PRIVATE ${CMAKE_DL_LIBS})
opalray_embed(opalray-cli demo_mesh data/electrodes.ply)

option(OPALRAY_MPI "Draw across ranks under mpirun, if Open MPI's headers are found" ON)
if(OPALRAY_MPI)
  pkg_check_modules(OPEN_MPI ompi-c)
endif()
if(OPALRAY_MPI AND OPEN_MPI_FOUND)
  target_sources(opalray-cli PRIVATE cluster/open_mpi.c)
  target_include_directories(opalray-cli SYSTEM PRIVATE ${OPEN_MPI_INCLUDE_DIRS})
else()
  target_sources(opalray-cli PRIVATE cluster/absent.c)
endif()

add_executable(opalray-program main.c)
target_link_libraries(opalray-program PRIVATE opalray-cli)
set_target_properties(opalray-program PROPERTIES
  OUTPUT_NAME opalray RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# The program writes its own manual page and completion, from its table of options.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(TARGET opalray-program POST_BUILD
    COMMAND opalray-program --manual > opalray.1
    COMMAND opalray-program --completion > opalray.bash
    BYPRODUCTS "${PROJECT_BINARY_DIR}/opalray.1" "${PROJECT_BINARY_DIR}/opalray.bash"
    WORKING_DIRECTORY "${PROJECT_BINARY_DIR}")
endif()
