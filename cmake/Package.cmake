# `cpack` makes one Debian package of everything that is installed.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME opalray)
set(CPACK_PACKAGE_VENDOR "Opalray maintainers")
set(CPACK_PACKAGE_CONTACT "Opalray maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "volume renderer that draws inside an OpenGL frame")
set(CPACK_PACKAGE_DESCRIPTION
    "The viewer, the shared libraries and their development files. Volumes are
drawn by CUDA where the build and the driver allow, and by the CPU otherwise.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libgl1) # which Dear ImGui opens at run time
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ffmpeg, openmpi-bin")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

file(CONFIGURE OUTPUT debian/triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${PROJECT_BINARY_DIR}/debian/triggers")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

include(CPack)
