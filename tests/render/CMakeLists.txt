foreach(name rays placement values agreement targets live filters sampling projections isosurfaces
        mixtures cuts shadows pairs)
  opalray_backend_test(${name})
endforeach()
target_sources(test_pairs PRIVATE reference/body.c reference/light.c reference/reference.c)
if(OPALRAY_HAVE_CUDA)
  target_link_libraries(test_live PRIVATE CUDA::cudart_static)
endif()
