# The library `opalray-session`. Its shared form holds the document too.
pkg_check_modules(TRUETYPE REQUIRED IMPORTED_TARGET stb)
find_package(ZLIB REQUIRED)
opalray_find_font(OPALRAY_FONT DejaVuSansMono.ttf "annotations and the on-screen display")

add_library(opalray-session STATIC annotations.c api.c bare.c canvas.c composition.c drawing.c errand.c
  export.c ffmpeg.c frame_names.c geometry.c handover.c
  headless.c legend.c legend_keys.c marks.c opengl.c
  page.c peeler.c pick.c request.c
  scene_renderer.c session.c shader.c shadow_map.c slice_layers.c
  slice_notes.c slice_picture.c slice_plane.c tiles.c video_writer.c)
target_link_libraries(opalray-session
  PUBLIC opalray-document opalray-gl PkgConfig::TRUETYPE OpenGL::OpenGL OpenGL::EGL)
opalray_embed_shaders(opalray-session mesh.vert mesh.frag plane.vert plane.frag)
opalray_embed(opalray-session opr_monospaced_font "${OPALRAY_FONT}")

opalray_add_shared(opalray-session session opalray-document)
