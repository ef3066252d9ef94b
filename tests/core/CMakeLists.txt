opalray_test(volume)
opalray_test(ramp)
opalray_test(transfer opalray-io)
