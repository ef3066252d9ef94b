# What the libraries and the program share. Each gets its own copy, and exports none of it.
add_library(opalray-base STATIC destination.c draft.c matrix.c memory.c)
target_include_directories(opalray-base
  PRIVATE "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(opalray-base PRIVATE Threads::Threads m)
