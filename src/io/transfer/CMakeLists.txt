# Transfer functions from other programs.
target_sources(opalray-io PRIVATE
  ciede2000.c color_space.c curve.c fit.c loose_json.c
  clut.c color_image.c paraview.c presets.c slicer_vp.c strip_image.c vp_json.c vp_json_write.c)
