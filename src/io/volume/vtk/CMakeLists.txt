# Plain paths, since an imported target would be visible in this folder only.
find_path(LZ4_INCLUDE_DIR lz4.h REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)
find_path(LZMA_INCLUDE_DIR lzma.h REQUIRED)
find_library(LZMA_LIBRARY lzma REQUIRED)

target_sources(opalray-io PRIVATE blocks.c cursor.c image.c legacy.c read.c surface.c text.c xml.c)
target_include_directories(opalray-io SYSTEM PRIVATE "${LZ4_INCLUDE_DIR}" "${LZMA_INCLUDE_DIR}")
target_link_libraries(opalray-io PRIVATE "${LZ4_LIBRARY}" "${LZMA_LIBRARY}")
