find_package(X11 REQUIRED)
find_package(ZLIB REQUIRED)

opalray_backend_test(commands test-host)
opalray_backend_test(features test-host)
opalray_backend_test(exports test-host)
opalray_backend_test(scenes test-host)
opalray_embed(test_scenes scene_version_1 tests/app/scenes/version-1.json)

add_library(test-desktop STATIC desktop.c hands.c)
target_link_libraries(test-desktop PUBLIC test-host X11::X11)
opalray_backend_test(window test-host test-desktop ZLIB::ZLIB)
opalray_backend_test(panel test-host test-desktop)
opalray_backend_test(jobs test-host test-desktop)

add_library(test-large STATIC large.c)
target_link_libraries(test-large PUBLIC test-host)
opalray_backend_test(budgets test-host test-desktop test-large)
opalray_backend_test(ranks test-host test-large)
