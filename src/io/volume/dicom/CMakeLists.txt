# DICOM. Recognition needs no library, so a build without them can still say what to install.
target_sources(opalray-io PRIVATE find.c identity.c)

set(found FALSE)
set(libraries "")
if(OPALRAY_DICOM AND CMAKE_CXX_COMPILER_LOADED)
  # DCMTK's CMake package fails unless its programs are installed too. Plain paths also serve
  # targets in other directories, which imported targets would not.
  pkg_check_modules(OPENJPEG QUIET libopenjp2)
  pkg_check_modules(CHARLS QUIET charls)
  find_path(DCMTK_INCLUDE_DIR dcmtk/dcmdata/dcfilefo.h)
  if(OPENJPEG_FOUND AND CHARLS_FOUND AND DCMTK_INCLUDE_DIR)
    set(found TRUE)
  endif()
  foreach(name dcmjpeg dcmdata oflog ofstd)
    find_library(DCMTK_${name}_LIBRARY ${name})
    list(APPEND libraries "${DCMTK_${name}_LIBRARY}")
    if(NOT DCMTK_${name}_LIBRARY)
      set(found FALSE)
    endif()
  endforeach()
endif()

if(found)
  target_sources(opalray-io PRIVATE
    decode.c describe.c facts.c frames.c jpeg.c jpeg2000.c keys.c locate.c mosaic.c rle.c segments.c
    series.c stack.c tags.c toolkit.cpp values.c volume.c)
  target_include_directories(opalray-io SYSTEM PRIVATE
    "${DCMTK_INCLUDE_DIR}" ${OPENJPEG_INCLUDE_DIRS} ${CHARLS_INCLUDE_DIRS})
  target_link_libraries(opalray-io PRIVATE ${libraries} ${OPENJPEG_LINK_LIBRARIES}
    ${CHARLS_LINK_LIBRARIES})
  target_compile_definitions(opalray-io PRIVATE OPR_DICOM_MISSING=NULL)
else()
  message(STATUS "Opalray: no DICOM; it needs OPALRAY_DICOM, g++, DCMTK, OpenJPEG and CharLS")
  target_sources(opalray-io PRIVATE absent.c)
  target_compile_definitions(opalray-io PRIVATE
    "OPR_DICOM_MISSING=\"g++ libdcmtk-dev libopenjp2-7-dev libcharls-dev\"")
endif()
set_target_properties(opalray-io PROPERTIES OPALRAY_HAVE_DICOM ${found})
