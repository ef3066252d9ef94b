cmake_minimum_required(VERSION 3.22)

file(STRINGS include/opalray/base.h version_line REGEX "^#define OPR_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(Opalray VERSION ${version} LANGUAGES C)

option(OPALRAY_OPENGL "Build what needs OpenGL; without it, only opalray and opalray-io" ON)
include(CMakeDependentOption)
cmake_dependent_option(OPALRAY_SESSION "Build the library for documents and sessions"
                       ${PROJECT_IS_TOP_LEVEL} OPALRAY_OPENGL OFF)
cmake_dependent_option(OPALRAY_PROGRAM "Build the program"
                       ${PROJECT_IS_TOP_LEVEL} OPALRAY_OPENGL OFF)
cmake_dependent_option(OPALRAY_TESTS "Build the tests, and with them the program"
                       ${PROJECT_IS_TOP_LEVEL} OPALRAY_OPENGL OFF)
cmake_dependent_option(OPALRAY_EXAMPLES "Build the examples"
                       ${PROJECT_IS_TOP_LEVEL} OPALRAY_OPENGL OFF)
cmake_dependent_option(OPALRAY_PYTHON "Build the Python package; needs cffi" OFF
                       "OPALRAY_SESSION;OPALRAY_PROGRAM" OFF)
option(OPALRAY_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(OPALRAY_DICOM "Read DICOM, if DCMTK, OpenJPEG and a C++ compiler are installed" ON)
option(OPALRAY_WERROR "Treat compiler warnings as errors" OFF)
option(OPALRAY_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(OPALRAY_FUZZ "Build the fuzzer; needs Clang and OPALRAY_SANITIZE" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# Only the wrappers around Dear ImGui and DCMTK are C++. A language must be enabled above all that
# links it.
if(OPALRAY_PROGRAM OR OPALRAY_TESTS)
  enable_language(CXX)
elseif(OPALRAY_DICOM)
  include(CheckLanguage)
  check_language(CXX)
  if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
  else()
    unset(CMAKE_CXX_COMPILER CACHE) # so that the next run looks again
  endif()
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
if(OPALRAY_OPENGL)
  find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
endif()

include(cmake/Compiler.cmake)
include(cmake/Cuda.cmake)
include(cmake/Embed.cmake)
include(cmake/Shared.cmake)

add_subdirectory(src/base)
add_subdirectory(src/core)
add_subdirectory(src/render)
add_subdirectory(src/io)

if(OPALRAY_OPENGL)
  add_subdirectory(src/gl)
endif()

if(OPALRAY_SESSION OR OPALRAY_PROGRAM OR OPALRAY_TESTS)
  add_subdirectory(src/document)
  add_subdirectory(src/session)
endif()

if(OPALRAY_PROGRAM OR OPALRAY_TESTS)
  add_subdirectory(src/viewer)
  add_subdirectory(src/cli)
  add_subdirectory(bench)
endif()

if(OPALRAY_PYTHON)
  add_subdirectory(python)
endif()

if(OPALRAY_EXAMPLES)
  add_subdirectory(examples)
endif()

if(OPALRAY_INSTALL)
  include(cmake/Install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Package.cmake)
  endif()
endif()

if(OPALRAY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
