# The library `opalray`. src/render adds the renderer to it.
add_library(opalray STATIC automatic.c colormap.c common.c derived.c filter.c grid.c matrix.c
            memory.c pieces.c ramp.c sample.c statistics.c survey.c team.c transfer.c volume.c)
target_include_directories(opalray
  PUBLIC "${PROJECT_SOURCE_DIR}/include"
  PRIVATE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}")
target_link_libraries(opalray PRIVATE OpenMP::OpenMP_C Threads::Threads m)
