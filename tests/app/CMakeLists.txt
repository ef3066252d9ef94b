find_package(X11 REQUIRED)

opalray_backend_test(commands test-host)
opalray_backend_test(window test-host X11::X11)
target_sources(test_window PRIVATE desktop.c)
