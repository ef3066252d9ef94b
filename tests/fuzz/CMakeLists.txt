# Always compiled, so that it keeps up with the API; linked only where libFuzzer is asked for.
add_library(fuzz-target OBJECT fuzz_file.c)
target_link_libraries(fuzz-target PRIVATE opalray-io)

if(OPALRAY_FUZZ)
  target_compile_options(opalray-io PRIVATE -fsanitize=fuzzer-no-link)
  add_executable(fuzz_file $<TARGET_OBJECTS:fuzz-target>)
  target_link_libraries(fuzz_file PRIVATE opalray-io)
  target_link_options(fuzz_file PRIVATE -fsanitize=fuzzer)
endif()
