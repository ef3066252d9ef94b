foreach(name rays placement values agreement targets)
  opalray_backend_test(${name})
endforeach()
