# The program. Everything but main() is a library too, for the tests.
pkg_check_modules(APP REQUIRED IMPORTED_TARGET glfw3 cglm stb jansson)
pkg_check_modules(IMGUI REQUIRED IMPORTED_TARGET imgui)
find_package(GLEW REQUIRED)
find_package(ZLIB REQUIRED)
set(font_folders NO_CMAKE_FIND_ROOT_PATH PATHS /usr/share/fonts /usr/local/share/fonts
  PATH_SUFFIXES truetype/dejavu dejavu-sans-mono-fonts dejavu-sans-fonts dejavu TTF)
find_file(OPALRAY_FONT DejaVuSansMono.ttf REQUIRED ${font_folders}
  DOC "The font of the on-screen display (Debian: fonts-dejavu-core)")
find_file(OPALRAY_PANEL_FONT DejaVuSans.ttf REQUIRED ${font_folders}
  DOC "The font of the panel (Debian: fonts-dejavu-core)")

set(viewer annotator.c chooser.c curve.c edit_looks.c edit_shapes.c export_job.c handle_drag.c
  handles.c history.c input.c keys.c keys_scene.c launch.c opener.c overlay.c panes.c playback.c
  pointer.c probe.c recovery.c saving.c slice_picture.c slices.c survey.c text.c timings.c window.c)
set(panel cut.c dialog.c export.c fields.c function.c items.c layout.c look.c mesh.c panel.c
  question.c speed.c view.c)
list(TRANSFORM viewer PREPEND viewer/)
list(TRANSFORM panel PREPEND panel/)

add_library(opalray-app STATIC
  option_values.c options.c settings.c help.c manual.c scene_read.c scene_write.c snapshot.c
  cluster/cluster.c commands.c doctor.c info.c render.c paths.c report.c
  channel_style.c demo.c files.c labels.c loader.c normals.c placement.c scene.c scene_mesh.c
  scene_volume.c startup.c
  camera.c canvas.c display.c geometry.c peeler.c shader.c stage.c sun.c
  annotations.c drawing.c export.c interrupt.c movie.c
  ffmpeg.c frame_names.c inputs.c output.c reel.c
  ${viewer} ${panel} ui/context.cpp ui/paint.cpp ui/widgets.cpp)
target_include_directories(opalray-app PUBLIC "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(opalray-app
  PUBLIC opalray-gl opalray-io opalray-base PkgConfig::APP GLEW::GLEW OpenGL::OpenGL OpenGL::EGL m
  PRIVATE ZLIB::ZLIB PkgConfig::IMGUI OpenMP::OpenMP_C ${CMAKE_DL_LIBS})
opalray_embed_shaders(opalray-app mesh.vert mesh.frag text.vert text.frag sheet.vert sheet.frag)
opalray_embed(opalray-app demo_mesh data/electrodes.ply)
opalray_embed(opalray-app overlay_font "${OPALRAY_FONT}")
opalray_embed(opalray-app panel_font "${OPALRAY_PANEL_FONT}")

option(OPALRAY_MPI "Draw across ranks under mpirun, if Open MPI's headers are found" ON)
if(OPALRAY_MPI)
  pkg_check_modules(OPEN_MPI ompi-c)
endif()
if(OPALRAY_MPI AND OPEN_MPI_FOUND)
  target_sources(opalray-app PRIVATE cluster/open_mpi.c)
  target_include_directories(opalray-app SYSTEM PRIVATE ${OPEN_MPI_INCLUDE_DIRS})
else()
  target_sources(opalray-app PRIVATE cluster/absent.c)
endif()

add_executable(opalray-program main.c)
target_link_libraries(opalray-program PRIVATE opalray-app opalray-bench)
set_target_properties(opalray-program PROPERTIES
  OUTPUT_NAME opalray RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# The program writes its own manual page and completion, from its table of options.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(TARGET opalray-program POST_BUILD
    COMMAND opalray-program --manual > opalray.1
    COMMAND opalray-program --completion > opalray.bash
    BYPRODUCTS "${PROJECT_BINARY_DIR}/opalray.1" "${PROJECT_BINARY_DIR}/opalray.bash"
    WORKING_DIRECTORY "${PROJECT_BINARY_DIR}")
endif()

if(OPALRAY_SANITIZE)
  add_library(keep-loaded OBJECT "${PROJECT_SOURCE_DIR}/cmake/keep_loaded.c")
  target_link_libraries(opalray-app INTERFACE $<TARGET_OBJECTS:keep-loaded>)
  add_dependencies(opalray-app keep-loaded)
endif()
