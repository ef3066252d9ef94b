# These link no OpenGL, which shows that the document needs none.
add_library(test-samples STATIC samples.c)
target_link_libraries(test-samples PUBLIC test-support opalray-document)
opalray_test(document test-samples)
opalray_test(history test-samples)
opalray_test(readout test-samples)
