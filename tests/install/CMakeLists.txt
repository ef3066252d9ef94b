# Uses what is delivered as a stranger would, from a temporary folder. A sanitized library cannot be
# linked into a plain program, so that build leaves these out.
if(OPALRAY_SANITIZE OR NOT OPALRAY_INSTALL)
  return()
endif()

add_executable(mean_color mean_color.c)
target_link_libraries(mean_color PRIVATE PkgConfig::STB)

# The scripts compile their own copies; this one is for the warnings and the analysers.
add_library(install-consumer OBJECT consumer.c)
target_link_libraries(install-consumer PRIVATE opalray::opalray)

set(environment "CC=${CMAKE_C_COMPILER}" "LIBDIR=${CMAKE_INSTALL_LIBDIR}")
if(OPALRAY_HAVE_CUDA)
  list(APPEND environment "NVCC=${CMAKE_CUDA_COMPILER}")
endif()
foreach(name prefix headers examples deb fetch without_opengl)
  opalray_test_run(install-${name} env ${environment}
                   "${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh" "${PROJECT_BINARY_DIR}")
endforeach()
