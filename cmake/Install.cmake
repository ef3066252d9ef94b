# What `cmake --install` delivers. No installed file names the prefix, so the tree can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(DIRECTORY include/opalray TYPE INCLUDE REGEX "/(gl|document|session)\\.h$" EXCLUDE)

# A file name in lower case answers to find_package(opalray) and find_package(Opalray) alike.
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/opalray")
install(EXPORT opalray NAMESPACE opalray:: FILE opalray-targets.cmake
        DESTINATION "${package_folder}")
file(CONFIGURE OUTPUT opalray-config.cmake @ONLY
     CONTENT "include(\"\${CMAKE_CURRENT_LIST_DIR}/opalray-targets.cmake\")\n")
write_basic_package_version_file(opalray-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/opalray-config.cmake"
              "${PROJECT_BINARY_DIR}/opalray-config-version.cmake" DESTINATION "${package_folder}")

# opalray_install_library(NAME REQUIRES DESCRIPTION [HEADER...]) does nothing if that is not built.
function(opalray_install_library name requires description)
  if(NOT TARGET ${name}-shared)
    return()
  endif()
  install(TARGETS ${name}-shared EXPORT opalray INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  list(TRANSFORM ARGN PREPEND include/opalray/)
  install(FILES ${ARGN} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/opalray")

  set(prefix "${CMAKE_INSTALL_PREFIX}")
  cmake_path(RELATIVE_PATH prefix BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig"
             OUTPUT_VARIABLE pc_to_prefix)
  file(RELATIVE_PATH prefix_to_lib "${prefix}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  file(RELATIVE_PATH prefix_to_include "${prefix}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  configure_file(cmake/opalray.pc.in ${name}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

opalray_install_library(opalray "" "Volume rendering on CUDA or the CPU")
opalray_install_library(opalray-gl opalray "Volume rendering inside an OpenGL frame" gl.h)
opalray_install_library(opalray-io opalray "Readers and writers for Opalray")
opalray_install_library(opalray-session opalray-io "Scene files, and pictures and movies of them"
                        document.h session.h)

if(TARGET opalray-program)
  install(TARGETS opalray-program opalray-bench)
  install(FILES "${PROJECT_BINARY_DIR}/opalray.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" OPTIONAL)
  install(FILES "${PROJECT_BINARY_DIR}/opalray.bash" RENAME opalray OPTIONAL
          DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/bash-completion/completions")

  # The licences of Dear ImGui and DejaVu, which are embedded, ask for their notices to go with
  # every copy.
  install(FILES /usr/share/doc/libimgui-dev/copyright RENAME ImGui-copyright OPTIONAL
          DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/opalray")
endif()

if(TARGET opalray-session)
  find_file(OPALRAY_FONT_NOTICE copyright PATHS /usr/share/doc/fonts-dejavu-core NO_DEFAULT_PATH
            DOC "The licence notice of the embedded font")
  if(OPALRAY_FONT_NOTICE)
    install(FILES "${OPALRAY_FONT_NOTICE}" RENAME DejaVu-copyright
            DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/opalray")
  else()
    message(STATUS "Opalray: set OPALRAY_FONT_NOTICE to DejaVu's licence before passing on copies")
  endif()
endif()
