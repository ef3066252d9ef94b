# The document, which needs no OpenGL. It is installed as part of the library `opalray-session`.
pkg_check_modules(DOCUMENT REQUIRED IMPORTED_TARGET GLOBAL cglm jansson)
find_package(ZLIB REQUIRED)

add_library(opalray-document STATIC api.c arrays.c camera.c channel_style.c document.c edit.c framing.c
  history.c inputs.c instances.c json.c label_layers.c label_list.c labels.c layout.c lending.c lists.c
  measure.c measure_report.c mesh.c mesh_axis.c mesh_export.c movie.c normals.c option_lists.c
  option_parse.c option_value.c options.c outline.c output.c overlay.c paths.c placement.c pose.c
  property.c readout.c save.c scene_format.c scene_migrate.c scene_read.c scene_write.c scissors.c
  settings.c shared.c slice_window.c slicing.c source.c texts.c volume.c world.c)
target_include_directories(opalray-document PUBLIC "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(opalray-document
  PUBLIC opalray-io opalray-base PkgConfig::DOCUMENT m PRIVATE ZLIB::ZLIB)
