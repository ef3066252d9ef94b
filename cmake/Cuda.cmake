# Finds the CUDA Toolkit, if there is a usable one, and sets OPALRAY_HAVE_CUDA.

set(OPALRAY_CUDA AUTO CACHE STRING "Build the CUDA back end: AUTO, ON or OFF")
set(OPALRAY_HAVE_CUDA OFF)

if(OPALRAY_CUDA)
  find_package(CUDAToolkit 12 QUIET)
  if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE AND NOT CMAKE_CUDA_COMPILER)
    # Looks again each time, so that a toolkit installed later is picked up.
    unset(CMAKE_CUDA_COMPILER CACHE)
    set(callers_compiler "$ENV{CUDACXX}")
    set(ENV{CUDACXX} "${CUDAToolkit_NVCC_EXECUTABLE}")
    include(CheckLanguage)
    check_language(CUDA)
    set(ENV{CUDACXX} "${callers_compiler}")
  endif()
  if(CUDAToolkit_FOUND AND CMAKE_CUDA_COMPILER)
    set(OPALRAY_HAVE_CUDA ON)
  elseif(NOT OPALRAY_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "OPALRAY_CUDA is ON, but no working CUDA Toolkit 12 or newer was found. "
                        "Put nvcc on the PATH or set CUDAToolkit_ROOT.")
  endif()
endif()

if(NOT OPALRAY_HAVE_CUDA)
  message(STATUS "Opalray: building without CUDA; volumes will be drawn by the CPU")
  add_compile_definitions(OPR_HAVE_CUDA=0)
  return()
endif()

# Machine code for Turing, Ampere, Ada and Hopper, and for Blackwell if the toolkit knows it. The
# driver compiles Hopper's PTX for any other newer GPU.
set(architectures 75-real 80-real 86-real 89-real 90)
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  list(APPEND architectures 100-real 120-real)
endif()
if(DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(architectures "${CMAKE_CUDA_ARCHITECTURES}")
elseif(DEFINED ENV{CUDAARCHS})
  set(architectures "$ENV{CUDAARCHS}")
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "CUDA architectures")
  enable_language(CUDA)
else()
  # The cached CMAKE_CUDA_ARCHITECTURES belongs to the parent.
  set(OPALRAY_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "CUDA architectures of Opalray")
  enable_language(CUDA)
  set(CMAKE_CUDA_ARCHITECTURES "${OPALRAY_CUDA_ARCHITECTURES}")
endif()
message(STATUS "Opalray: building with CUDA ${CUDAToolkit_VERSION}")

set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
set(CMAKE_CUDA_SEPARABLE_COMPILATION OFF)
add_compile_definitions(OPR_HAVE_CUDA=1)

# Uncompressed, the kernels of each architecture would add 10 MB to the library.
set(cuda_flags --use_fast_math -lineinfo --threads=0 -Xfatbin=-compress-all
               -Xcompiler=-Wall,-Wextra,-Wshadow)
if(OPALRAY_WERROR)
  list(APPEND cuda_flags -Werror=all-warnings -Xcompiler=-Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
