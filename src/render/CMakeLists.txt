# The renderer's half of the library `opalray`.
set(kernels "${PROJECT_SOURCE_DIR}/kernels")
target_sources(opalray PRIVATE cpu.c filter_plan.c frame.c renderer.c request.c table.c
               "${kernels}/cpu/convolve.c" "${kernels}/cpu/kernels.c")

# Without contraction a sample has the same bits wherever it falls in a batch.
set_source_files_properties("${kernels}/cpu/kernels.c" TARGET_DIRECTORY opalray
  PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-ffp-contract=off")

if(OPALRAY_HAVE_CUDA)
  target_sources(opalray PRIVATE cuda.c cuda_select.c cuda_staging.c cuda_volume.c
                 "${kernels}/cuda/convolve.cu"
                 "${kernels}/cuda/march.cu" "${kernels}/cuda/prepare.cu")
  set_source_files_properties("${kernels}/cuda/convolve.cu" TARGET_DIRECTORY opalray
    PROPERTIES COMPILE_OPTIONS --ftz=false)
  target_link_libraries(opalray PRIVATE CUDA::cudart_static)
else()
  target_sources(opalray PRIVATE cuda_absent.c)
endif()

opalray_add_shared(opalray opalray)
