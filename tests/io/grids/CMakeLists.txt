add_library(grids-fixture STATIC sample.c)
target_link_libraries(grids-fixture PUBLIC io-fixture)

foreach(name dat mrc npy vtk)
  opalray_test(${name} grids-fixture)
endforeach()
opalray_test(vti grids-fixture "${LZ4_LIBRARY}" "${LZMA_LIBRARY}")
target_include_directories(test_vti SYSTEM PRIVATE "${LZ4_INCLUDE_DIR}" "${LZMA_INCLUDE_DIR}")
