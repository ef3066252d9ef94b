# OME-Zarr. Without its libraries a store is still recognised, and then refused.
option(OPALRAY_ZARR "Read and write OME-Zarr, if Blosc and Zstandard are found" ON)
if(OPALRAY_ZARR)
  pkg_check_modules(ZARR blosc libzstd)
endif()

target_sources(opalray-io PRIVATE sniff.c store.c)
if(OPALRAY_ZARR AND ZARR_FOUND)
  target_sources(opalray-io PRIVATE array.c chunks.c codecs.c facts.c image.c levels.c node.c open.c
    shards.c write/draft.c write/encode.c write/metadata.c write/plan.c write/reduce.c write/save.c
    write/source.c write/survey.c)
  # Paths, because an imported target would not be visible outside this folder.
  target_include_directories(opalray-io SYSTEM PRIVATE ${ZARR_INCLUDE_DIRS})
  target_link_libraries(opalray-io PRIVATE ${ZARR_LINK_LIBRARIES})
  target_compile_definitions(opalray-io PRIVATE OPR_ZARR_MISSING=NULL)
else()
  target_sources(opalray-io PRIVATE absent.c)
  target_compile_definitions(opalray-io PRIVATE
    "OPR_ZARR_MISSING=\"libblosc-dev libzstd-dev\"")
endif()
