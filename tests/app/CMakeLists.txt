find_package(X11 REQUIRED)
find_package(ZLIB REQUIRED)

opalray_backend_test(commands test-host)
opalray_backend_test(features test-host)
opalray_backend_test(window test-host X11::X11 ZLIB::ZLIB)
target_sources(test_window PRIVATE desktop.c)
