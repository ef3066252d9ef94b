opalray_backend_test(session test-host test-samples)
opalray_backend_test(picking test-host test-samples)
opalray_test(captions test-samples opalray-session)
