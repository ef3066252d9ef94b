# The renderer's half of the library `opalray`.
set(kernels "${PROJECT_SOURCE_DIR}/kernels")
target_sources(opalray PRIVATE blocks.c carry.c cpu.c filter_plan.c frame.c holdings.c lighting.c
               parts.c transforms.c plan.c renderer.c request.c slots.c table.c
               "${kernels}/cpu/bricks.c" "${kernels}/cpu/convolve.c" "${kernels}/cpu/march.c"
               "${kernels}/cpu/patch_portable.c" "${kernels}/cpu/prepare.c")

# Loops with square roots and comparisons become vector code only if those have no side effects.
# Vectors are passed to inline functions alone, so their calling convention does not matter.
set(vector_options -fno-math-errno -fno-trapping-math -Wno-psabi
    $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
set_source_files_properties("${kernels}/cpu/convolve.c" "${kernels}/cpu/prepare.c"
  TARGET_DIRECTORY opalray PROPERTIES COMPILE_OPTIONS "${vector_options}")

set(marcher_options ${vector_options})
if(OPALRAY_SANITIZE)
  # These check every pointer and every inlined local, and nearly double the marcher's time to build
  # and to run. Addresses, array bounds and arithmetic are still checked.
  list(APPEND marcher_options -fno-sanitize=null,alignment,pointer-overflow,object-size
       -fno-sanitize-address-use-after-scope)
endif()
set_source_files_properties("${kernels}/cpu/patch_portable.c" TARGET_DIRECTORY opalray
  PROPERTIES COMPILE_OPTIONS "${marcher_options}")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
  target_sources(opalray PRIVATE "${kernels}/cpu/patch_avx2.c")
  set_source_files_properties("${kernels}/cpu/patch_avx2.c" TARGET_DIRECTORY opalray
    PROPERTIES COMPILE_OPTIONS "${marcher_options};-mavx2;-mfma;-ffp-contract=fast")
endif()

if(OPALRAY_HAVE_CUDA)
  target_sources(opalray PRIVATE cuda.c cuda_march.c cuda_select.c cuda_staging.c cuda_volume.c
                 "${kernels}/cuda/convolve.cu" "${kernels}/cuda/light.cu"
                 "${kernels}/cuda/march.cu" "${kernels}/cuda/mixture.cu" "${kernels}/cuda/prepare.cu")
  set_source_files_properties("${kernels}/cuda/convolve.cu" TARGET_DIRECTORY opalray
    PROPERTIES COMPILE_OPTIONS --ftz=false)
  target_link_libraries(opalray PRIVATE CUDA::cudart_static)
else()
  target_sources(opalray PRIVATE cuda_absent.c)
endif()

opalray_add_shared(opalray opalray)
