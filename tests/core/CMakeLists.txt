opalray_test(volume)
opalray_test(transfer opalray-io)
