# The window.
pkg_check_modules(GLFW3 REQUIRED IMPORTED_TARGET glfw3)
pkg_check_modules(IMGUI REQUIRED IMPORTED_TARGET imgui)
opalray_find_font(OPALRAY_PANEL_FONT DejaVuSans.ttf "the panel")

add_library(opalray-viewer STATIC annotation_layer.c frames.c input.c keys.c loading_screen.c
  overlay.c text_box.c window.c)
opalray_add_sources(opalray-viewer files chooser.c export_job.c files.c listing.c opener.c
  recovery.c saving.c)
opalray_add_sources(opalray-viewer panel cut.c data.c dialog.c export.c fields.c function.c items.c
  labels.c measure.c mesh.c panel.c property.c question.c slices.c slicing.c speed.c view.c
  widget_list.c)
opalray_add_sources(opalray-viewer state editor.c feedback.c histogram_sample.c panes.c playback.c
  timings.c)
opalray_add_sources(opalray-viewer system display.c loader.c)
opalray_add_sources(opalray-viewer tools curve.c edit_marks.c edit_property.c edit_shapes.c
  edit_source.c handle_drag.c handles.c lasso.c pointer.c probe.c scene_keys.c slice_tools.c)
opalray_add_sources(opalray-viewer ui context.cpp paint.cpp text_box.cpp widgets.cpp)
target_link_libraries(opalray-viewer
  PUBLIC opalray-session PkgConfig::GLFW3
  PRIVATE PkgConfig::IMGUI Threads::Threads ${CMAKE_DL_LIBS})
opalray_embed_shaders(opalray-viewer overlay.vert overlay.frag)
opalray_embed(opalray-viewer panel_font "${OPALRAY_PANEL_FONT}")

if(OPALRAY_SANITIZE)
  add_library(leak-check OBJECT "${PROJECT_SOURCE_DIR}/cmake/leak_check.c")
  target_link_libraries(opalray-viewer INTERFACE $<TARGET_OBJECTS:leak-check>)
  add_dependencies(opalray-viewer leak-check)
endif()
