# A project that fetches Opalray, and checks that nothing but the libraries came with it.
cmake_minimum_required(VERSION 3.22)
project(Parent LANGUAGES C)

set(settings CMAKE_BUILD_TYPE CMAKE_C_FLAGS CMAKE_C_STANDARD CMAKE_C_VISIBILITY_PRESET
    CMAKE_POSITION_INDEPENDENT_CODE CMAKE_INSTALL_LIBDIR BUILD_SHARED_LIBS)
foreach(name IN LISTS settings)
  set(before_${name} "${${name}}")
endforeach()

include(FetchContent)
FetchContent_Declare(opalray GIT_REPOSITORY "${REPOSITORY}" GIT_TAG main)
FetchContent_MakeAvailable(opalray)

foreach(name IN LISTS settings)
  if(NOT "${${name}}" STREQUAL "${before_${name}}")
    message(SEND_ERROR "${name} was changed")
  endif()
endforeach()
foreach(name opalray-program opalray-bench opalray-session test-support minimal PkgConfig::STB)
  if(TARGET ${name})
    message(SEND_ERROR "the target ${name} came along")
  endif()
endforeach()

add_executable(consumer ../consumer.c flags.c)
target_link_libraries(consumer PRIVATE opalray::opalray opalray::gl opalray::io)
