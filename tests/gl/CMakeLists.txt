foreach(name modes contexts faults)
  opalray_backend_test(${name} test-host)
endforeach()

target_sources(test_faults PRIVATE mocks.c)
foreach(name glGetString glCopyTexSubImage2D glMapBufferRange cudaGraphicsGLRegisterBuffer
        cudaGraphicsMapResources cudaGLGetDevices cudaMemGetInfo cudaGetDeviceCount cudaSetDevice
        cudaDeviceGetAttribute cudaGetDeviceProperties cudaGetDeviceProperties_v2)
  target_link_options(test_faults PRIVATE "LINKER:--wrap=${name}")
endforeach()
