add_library(transfer-fixture STATIC look.c)
target_link_libraries(transfer-fixture PUBLIC io-fixture)

foreach(name clut paraview vp_json)
  opalray_test(${name} transfer-fixture)
endforeach()
opalray_test(color_image transfer-fixture PkgConfig::STB)
