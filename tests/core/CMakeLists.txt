opalray_test(volume Threads::Threads)
opalray_test(ramp)
opalray_test(transfer opalray-io)
opalray_test(facts)
