# Builds on its own against an installed Opalray:
#
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
#   cmake --build build-examples
cmake_minimum_required(VERSION 3.22)
project(OpalrayExamples LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

if(NOT TARGET opalray::opalray)
  find_package(opalray 0.1 REQUIRED)
endif()
find_package(OpenGL REQUIRED COMPONENTS OpenGL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CGLM REQUIRED IMPORTED_TARGET cglm)
pkg_check_modules(GLFW REQUIRED IMPORTED_TARGET glfw3)

add_executable(render_png render_png.c)
target_link_libraries(render_png PRIVATE opalray::io PkgConfig::CGLM m)

if(TARGET opalray::session)
  add_executable(render_scene render_scene.c)
  target_link_libraries(render_scene PRIVATE opalray::session)
endif()

add_library(example-window STATIC window.c)
target_link_libraries(example-window
  PUBLIC opalray::gl opalray::io PkgConfig::CGLM PkgConfig::GLFW OpenGL::OpenGL m)

add_executable(minimal minimal.c)
target_link_libraries(minimal PRIVATE example-window)

pkg_check_modules(SDL2 QUIET IMPORTED_TARGET sdl2)
if(SDL2_FOUND)
  add_executable(sdl sdl.c)
  target_link_libraries(sdl
    PRIVATE opalray::gl opalray::io PkgConfig::CGLM PkgConfig::SDL2 OpenGL::OpenGL m)
endif()

# Only the simulation's own kernel needs a toolkit. Inside Opalray's build, that has looked already.
set(with_cuda ${OPALRAY_HAVE_CUDA})
if(PROJECT_IS_TOP_LEVEL)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    enable_language(CUDA)
    find_package(CUDAToolkit REQUIRED)
    set(with_cuda ON)
  endif()
endif()

add_executable(deferred deferred/main.c deferred/flame.c deferred/host_renderer.c)
target_link_libraries(deferred PRIVATE example-window)
if(with_cuda)
  target_sources(deferred PRIVATE deferred/flame_cuda.cu)
  target_compile_definitions(deferred PRIVATE FLAME_CUDA)
  target_link_libraries(deferred PRIVATE CUDA::cudart_static)
endif()
