# Language level, warnings and sanitizers, shared by every target.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
else()
  # A parent that names no build type should still get a fast marcher.
  add_compile_options("$<$<CONFIG:>:-O3>")
endif()

add_compile_definitions(_GNU_SOURCE)

# For `omp simd` loops. It needs no OpenMP library.
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fopenmp-simd>")

set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla
    -Wcast-qual -Wwrite-strings)
if(OPALRAY_WERROR)
  list(APPEND warnings -Werror)
endif()
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:${warnings}>"
  "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
  "$<$<COMPILE_LANGUAGE:CXX>:-Wmissing-declarations;-Wnon-virtual-dtor;-Woverloaded-virtual>")

if(OPALRAY_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  # With more optimization or debugging information, the marcher takes minutes to compile.
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${sanitizers};-fno-omit-frame-pointer;-g1;-O1>")
  add_link_options(${sanitizers})
endif()

# opalray_add_sources(TARGET FOLDER FILE...) adds files that lie in one folder.
function(opalray_add_sources target folder)
  list(TRANSFORM ARGN PREPEND "${folder}/")
  target_sources(${target} PRIVATE ${ARGN})
endfunction()

# opalray_find_soname(VARIABLE NAME LIBRARY...) gives what dlopen() calls the library of that name.
# For a wheel that is an empty library that links to it, which makes auditwheel pack it.
function(opalray_find_soname variable name)
  list(FILTER ARGN INCLUDE REGEX "lib${name}[^/]*$")
  list(GET ARGN 0 library)
  if(SKBUILD)
    set(anchor opalray-with-${name})
    file(CONFIGURE OUTPUT ${anchor}.c CONTENT "typedef int nothing;\n")
    add_library(${anchor} MODULE "${CMAKE_CURRENT_BINARY_DIR}/${anchor}.c")
    target_link_libraries(${anchor} PRIVATE -Wl,--no-as-needed "${library}")
    add_dependencies(opalray-io ${anchor})
    install(TARGETS ${anchor} DESTINATION opalray/lib COMPONENT python)
    set(${variable} lib${anchor}.so PARENT_SCOPE)
    return()
  endif()
  execute_process(COMMAND "${CMAKE_OBJDUMP}" -p "${library}" OUTPUT_VARIABLE headers ERROR_QUIET)
  if(headers MATCHES "SONAME +([^\n]+)")
    set(${variable} "${CMAKE_MATCH_1}" PARENT_SCOPE)
  endif()
endfunction()
