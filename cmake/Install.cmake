# What `cmake --install` delivers. No installed file names the prefix, so the tree can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS opalray-shared opalray-gl-shared opalray-io-shared EXPORT opalray
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/opalray TYPE INCLUDE)

# A file name in lower case answers to find_package(opalray) and find_package(Opalray) alike.
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/opalray")
install(EXPORT opalray NAMESPACE opalray:: FILE opalray-targets.cmake
        DESTINATION "${package_folder}")
file(CONFIGURE OUTPUT opalray-config.cmake @ONLY
     CONTENT "include(\"\${CMAKE_CURRENT_LIST_DIR}/opalray-targets.cmake\")\n")
write_basic_package_version_file(opalray-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/opalray-config.cmake"
              "${PROJECT_BINARY_DIR}/opalray-config-version.cmake" DESTINATION "${package_folder}")

function(opalray_install_pkg_config name requires description)
  set(prefix "${CMAKE_INSTALL_PREFIX}")
  cmake_path(RELATIVE_PATH prefix BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig"
             OUTPUT_VARIABLE pc_to_prefix)
  file(RELATIVE_PATH prefix_to_lib "${prefix}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  file(RELATIVE_PATH prefix_to_include "${prefix}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  configure_file(cmake/opalray.pc.in ${name}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

opalray_install_pkg_config(opalray "" "Volume rendering on CUDA or the CPU")
opalray_install_pkg_config(opalray-gl opalray "Volume rendering inside an OpenGL frame")
opalray_install_pkg_config(opalray-io opalray "Readers and writers for Opalray")

if(TARGET opalray-program)
  install(TARGETS opalray-program)
  install(FILES "${PROJECT_BINARY_DIR}/opalray.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" OPTIONAL)
  install(FILES "${PROJECT_BINARY_DIR}/opalray.bash" RENAME opalray OPTIONAL
          DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/bash-completion/completions")

  # The program embeds DejaVu and Dear ImGui, whose licences ask for their notices to go with every
  # copy.
  install(FILES /usr/share/doc/libimgui-dev/copyright RENAME ImGui-copyright OPTIONAL
          DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/opalray")
  find_file(OPALRAY_FONT_NOTICE copyright PATHS /usr/share/doc/fonts-dejavu-core NO_DEFAULT_PATH
            DOC "The licence notice of the embedded font")
  if(OPALRAY_FONT_NOTICE)
    install(FILES "${OPALRAY_FONT_NOTICE}" RENAME DejaVu-copyright
            DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/opalray")
  else()
    message(STATUS "Opalray: set OPALRAY_FONT_NOTICE to DejaVu's licence before passing on copies")
  endif()
endif()
