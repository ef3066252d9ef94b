# The Python package is the install component `python`: its sources, cffi's digest of the public
# headers, the shared libraries and the program.
find_package(Python REQUIRED COMPONENTS Interpreter)

file(GLOB headers "${PROJECT_SOURCE_DIR}/include/opalray/*.h")
add_custom_command(OUTPUT _abi.py
  COMMAND Python::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/digest_headers.py"
          "${PROJECT_SOURCE_DIR}/include/opalray" _abi.py
  DEPENDS digest_headers.py ${headers})
add_custom_target(opalray-python ALL DEPENDS _abi.py)
add_dependencies(opalray-python opalray-session-shared opalray-program)

set(only_here COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY opalray DESTINATION . ${only_here} PATTERN __pycache__ EXCLUDE)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/_abi.py" DESTINATION opalray ${only_here})
install(TARGETS opalray-program DESTINATION opalray/bin ${only_here})
if(SKBUILD) # for the libraries that it loads on demand
  set_target_properties(opalray-program PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
endif()

# A wheel holds no links, so each library goes in once, under its soname.
foreach(library opalray opalray-io opalray-gl opalray-session)
  install(PROGRAMS $<TARGET_FILE:${library}-shared> RENAME lib${library}.so.${OPALRAY_ABI}
          DESTINATION opalray/lib ${only_here})
endforeach()

file(GLOB dictionary /usr/share/libdcmtk*/dicom.dic /usr/share/libdcmtk*/private.dic)
install(FILES ${dictionary} DESTINATION opalray/share ${only_here})
install(FILES /usr/share/doc/fonts-dejavu-core/copyright RENAME DejaVu-copyright OPTIONAL
        DESTINATION opalray/share ${only_here})
install(FILES /usr/share/doc/libimgui-dev/copyright RENAME ImGui-copyright OPTIONAL
        DESTINATION opalray/share ${only_here})

# See load_opengl() in _paths.py.
foreach(soname libGLdispatch.so.0 libOpenGL.so.0 libEGL.so.1)
  cmake_path(REPLACE_FILENAME OPENGL_egl_LIBRARY ${soname} OUTPUT_VARIABLE link)
  file(REAL_PATH "${link}" file)
  install(FILES "${file}" RENAME ${soname} DESTINATION opalray/glvnd ${only_here})
endforeach()
install(FILES /usr/share/doc/libglvnd0/copyright OPTIONAL DESTINATION opalray/glvnd ${only_here})
