# The library `opalray-io`.
find_package(ZLIB REQUIRED)
find_package(BZip2 REQUIRED)

# The tests link some of these too; a parent project should not see them.
set(scope "")
if(OPALRAY_TESTS)
  set(scope GLOBAL)
endif()
pkg_check_modules(STB REQUIRED IMPORTED_TARGET ${scope} stb)
pkg_check_modules(LIBPNG REQUIRED IMPORTED_TARGET ${scope} libpng)
pkg_check_modules(LIBJPEG REQUIRED IMPORTED_TARGET ${scope} libjpeg)
pkg_check_modules(LIBZIP REQUIRED libzip)
pkg_check_modules(LIBTIFF REQUIRED IMPORTED_TARGET ${scope} libtiff-4)
pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET ${scope} libisal)
pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET ${scope} expat)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET ${scope} jansson)

# Neither has a pkg-config file, and Debian's CMake package for NIfTI points at a missing library.
find_path(TEEM_INCLUDE_DIR teem/nrrd.h REQUIRED)
find_library(TEEM_LIBRARY teem REQUIRED)
find_path(NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti REQUIRED)
find_library(NIFTI_LIBRARY nifti2 REQUIRED)

add_library(opalray-io STATIC foreign.c formats.c)
opalray_add_sources(opalray-io common archive.c input.c library.c stream.c support.c tasks.c text.c
  write.c xml_tree.c)
opalray_add_sources(opalray-io volume adapt.c array.c axes.c choice.c correct.c facts.c header.c
  label_table.c ome.c open.c payload.c payload_files.c rectilinear.c
  dat.c metaimage.c mgh.c mrc.c nifti.c npy.c nrrd.c nrrd_keys.c picture_slices.c raw.c)
opalray_add_sources(opalray-io volume/series fields.c grid.c list.c pattern.c pvd.c volumes.c)
opalray_add_sources(opalray-io volume/tiff file.c imagej.c imagej_facts.c ome.c read.c shaped.c
  stack.c tags.c tiff.c xml.c)
opalray_add_sources(opalray-io mesh freesurfer.c gifti.c mesh.c obj.c ply.c stl.c transform.c
  triangulate.c)
opalray_add_sources(opalray-io image bmp_read.c jpeg_read.c kernel.c picture.c png_read.c png_write.c)
target_include_directories(opalray-io PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_include_directories(opalray-io SYSTEM PRIVATE "${TEEM_INCLUDE_DIR}" "${NIFTI_INCLUDE_DIR}")
target_link_libraries(opalray-io
  PUBLIC opalray
  PRIVATE opalray-base "${TEEM_LIBRARY}" "${NIFTI_LIBRARY}" PkgConfig::STB PkgConfig::LIBPNG
          PkgConfig::LIBTIFF PkgConfig::EXPAT PkgConfig::ISAL PkgConfig::JANSSON ZLIB::ZLIB
          PkgConfig::LIBJPEG ${CMAKE_DL_LIBS} BZip2::BZip2 Threads::Threads m)

opalray_find_soname(zip_soname zip ${LIBZIP_LINK_LIBRARIES})
target_include_directories(opalray-io SYSTEM PRIVATE ${LIBZIP_INCLUDE_DIRS})
target_compile_definitions(opalray-io PRIVATE "OPR_ZIP_SONAME=\"${zip_soname}\"")

foreach(folder mesh/gltf transfer volume/arrays volume/dicom volume/vtk volume/zarr)
  add_subdirectory(${folder})
endforeach()

foreach(preset ct-bone ct-angio ct-soft ct-lung ct-skin x-ray mri mri-glass fire)
  string(MAKE_C_IDENTIFIER "opr_preset_${preset}" name)
  opalray_embed(opalray-io ${name} "data/presets/${preset}.vp")
endforeach()

opalray_add_shared(opalray-io io)
