# The library `opalray-io`.
