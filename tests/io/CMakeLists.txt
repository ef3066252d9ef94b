# Readers and writers.
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
opalray_test(corpus opalray-io PkgConfig::JANSSON)
