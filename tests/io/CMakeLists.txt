# Readers and writers.
find_package(ZLIB REQUIRED)
find_package(BZip2 REQUIRED)
add_library(io-fixture STATIC fixture.c)
target_link_libraries(io-fixture PUBLIC test-support opalray-io ZLIB::ZLIB BZip2::BZip2)

foreach(name kernel mesh metaimage nrrd progress raw slicer_vp write)
  opalray_test(${name} io-fixture)
endforeach()
opalray_test(nifti io-fixture "${NIFTI_LIBRARY}")
target_include_directories(test_nifti SYSTEM PRIVATE "${NIFTI_INCLUDE_DIR}")
opalray_test(open io-fixture Threads::Threads)
opalray_test(png io-fixture PkgConfig::STB)
opalray_test(tiff io-fixture PkgConfig::LIBTIFF)
opalray_test(corpus opalray-io PkgConfig::JANSSON)

foreach(folder dicom gltf grids transfer zarr)
  add_subdirectory(${folder})
endforeach()
