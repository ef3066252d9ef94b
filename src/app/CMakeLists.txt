# The program. Everything but main() is a library too, for the tests.
pkg_check_modules(APP REQUIRED IMPORTED_TARGET glfw3 cglm stb jansson)
find_package(GLEW REQUIRED)
find_file(OPALRAY_FONT DejaVuSansMono.ttf REQUIRED NO_CMAKE_FIND_ROOT_PATH
  PATHS /usr/share/fonts /usr/local/share/fonts
  PATH_SUFFIXES truetype/dejavu dejavu-sans-mono-fonts dejavu TTF
  DOC "The font of the on-screen display (Debian: fonts-dejavu-core)")

add_library(opalray-app STATIC camera.c canvas.c commands.c demo.c display.c doctor.c files.c
            geometry.c help.c info.c input.c keys.c keys_scene.c labels.c launch.c loader.c normals.c
            options.c overlay.c peeler.c placement.c render.c report.c scene.c scene_volume.c
            settings.c shader.c stage.c startup.c sun.c text.c window.c)
target_include_directories(opalray-app PUBLIC "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(opalray-app
  PUBLIC opalray-gl opalray-io PkgConfig::APP GLEW::GLEW OpenGL::OpenGL OpenGL::EGL m)
opalray_embed_shaders(opalray-app mesh.vert mesh.frag text.vert text.frag)
opalray_embed(opalray-app demo_mesh data/electrodes.ply)
opalray_embed(opalray-app overlay_font "${OPALRAY_FONT}")

add_executable(opalray-program main.c)
target_link_libraries(opalray-program PRIVATE opalray-app opalray-bench)
set_target_properties(opalray-program PROPERTIES
  OUTPUT_NAME opalray RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

if(OPALRAY_SANITIZE)
  add_library(keep-loaded OBJECT "${PROJECT_SOURCE_DIR}/cmake/keep_loaded.c")
  target_link_libraries(opalray-app INTERFACE $<TARGET_OBJECTS:keep-loaded>)
  add_dependencies(opalray-app keep-loaded)
endif()
