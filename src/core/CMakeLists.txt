# The library `opalray`. src/render adds the renderer to it.
add_library(opalray STATIC automatic.c background.c chunk_cache.c colormap.c common.c content.c
            create.c defaults.c derived.c facts.c filter.c grid.c grid_cache.c label_colors.c labels.c
            lattice.c levels.c minmax.c missing.c overview.c parts.c percentiles.c ramp.c sample.c
            scan.c statistics.c strides.c tally.c team.c threads.c transects.c transfer.c update.c
            volume.c)
target_include_directories(opalray
  PUBLIC "${PROJECT_SOURCE_DIR}/include"
  PRIVATE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}")
target_link_libraries(opalray PRIVATE opalray-base Threads::Threads m)
