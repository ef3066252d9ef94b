foreach(name modes contexts faults matrix embedding state filtering footprint layers frames textures)
  opalray_backend_test(${name} test-host)
endforeach()
target_sources(test_state PRIVATE hostile.c)

# These watch the GPU's free memory, which any other test would change.
set_tests_properties(modes-cuda embedding-cuda PROPERTIES RUN_SERIAL ON)

# Mesa can play an old driver, which takes the paths without compute shaders and indexed state.
opalray_test_run(matrix-gl33 env MESA_GL_VERSION_OVERRIDE=3.3COMPAT $<TARGET_FILE:test_matrix> cpu)
opalray_test_run(layers-gl33 env MESA_GL_VERSION_OVERRIDE=3.3COMPAT $<TARGET_FILE:test_layers> cpu)
opalray_test_run(frames-gl33 env MESA_GL_VERSION_OVERRIDE=3.3COMPAT $<TARGET_FILE:test_frames> cpu)

target_sources(test_faults PRIVATE mocks.c)
foreach(name glGetString glCopyTexSubImage2D glMapBufferRange cudaGraphicsGLRegisterBuffer
        cudaGraphicsMapResources cudaGLGetDevices cudaMemGetInfo cudaGetDeviceCount cudaSetDevice
        cudaDeviceGetAttribute cudaGetDeviceProperties cudaGetDeviceProperties_v2 cudaGetDevice
        cudaPointerGetAttributes cudaLaunchKernel cudaLaunchKernelExC eglGetProcAddress
        eglGetPlatformDisplay)
  target_link_options(test_faults PRIVATE "LINKER:--wrap=${name}")
endforeach()
