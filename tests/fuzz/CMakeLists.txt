# Always compiled, so that it keeps up with the API; linked only where libFuzzer is asked for.
add_library(fuzz-target OBJECT fuzz_readers.c)
target_link_libraries(fuzz-target PRIVATE opalray-document)

if(OPALRAY_FUZZ)
  target_compile_options(opalray-io PRIVATE -fsanitize=fuzzer-no-link)
  target_compile_options(opalray-document PRIVATE -fsanitize=fuzzer-no-link)
  add_executable(fuzz_readers $<TARGET_OBJECTS:fuzz-target>
    "${PROJECT_SOURCE_DIR}/cmake/leak_check.c")
  target_link_libraries(fuzz_readers PRIVATE opalray-document)
  target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
endif()
