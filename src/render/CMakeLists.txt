# The renderer's half of the library `opalray`.
set(cpu "${PROJECT_SOURCE_DIR}/kernels/device/cpu")
set(cuda "${PROJECT_SOURCE_DIR}/kernels/device/cuda")
target_sources(opalray PRIVATE cache_entry.c camera.c downscale.c draw.c eviction.c grid_needs.c
               instances.c kernel_instance.c lamps.c launch_params.c light_volume.c matrices.c
               patch.c pick.c pilot.c prepare.c reach.c renderer.c request.c simple.c stand_in.c
               stepping.c table_data.c transforms.c voxel_cache.c)
opalray_add_sources(opalray backend cpu.c cpu_paging.c filter_plan.c)
opalray_add_sources(opalray distributed share.c slab.c)
opalray_add_sources(opalray outofcore brick.c brick_cache.c detail.c inbox.c launches.c loading.c
                    page_table.c paged_grid.c plan.c pool.c saved_rays.c stages.c)
opalray_add_sources(opalray "${cpu}" bricks.c convolve.c downscale.c march.c patch_portable.c
                    patch_simple.c prepare.c walk.c)

# Loops with square roots and comparisons become vector code only if those have no side effects.
# Vectors are passed to inline functions alone, so their calling convention does not matter.
set(vector_options -fno-math-errno -fno-trapping-math -Wno-psabi
    $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
set_source_files_properties(pilot.c "${cpu}/convolve.c" "${cpu}/downscale.c" "${cpu}/patch_portable.c"
  "${cpu}/patch_simple.c" "${cpu}/prepare.c" "${cpu}/walk.c"
  TARGET_DIRECTORY opalray PROPERTIES COMPILE_OPTIONS "${vector_options}")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
  target_sources(opalray PRIVATE "${cpu}/patch_avx2.c")
  set_source_files_properties("${cpu}/patch_avx2.c" TARGET_DIRECTORY opalray
    PROPERTIES COMPILE_OPTIONS "${vector_options};-mavx2;-mfma;-ffp-contract=fast")
endif()

if(OPALRAY_HAVE_CUDA)
  foreach(name cuda cuda_channels cuda_gather cuda_march cuda_paging cuda_select cuda_staging
          cuda_upload cuda_volume)
    target_sources(opalray PRIVATE backend/${name}.c)
  endforeach()
  foreach(name channels convolve downscale light march multi paged paging pair prepare simple special)
    target_sources(opalray PRIVATE "${cuda}/${name}.cu")
  endforeach()
  set_source_files_properties("${cuda}/convolve.cu" TARGET_DIRECTORY opalray
    PROPERTIES COMPILE_OPTIONS --ftz=false)
  target_link_libraries(opalray PRIVATE CUDA::cudart_static)
else()
  target_sources(opalray PRIVATE backend/cuda_absent.c)
endif()

opalray_add_shared(opalray opalray)
