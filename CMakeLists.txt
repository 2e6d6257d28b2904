cmake_minimum_required(VERSION 3.25)
project(pixweld VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Image processing with the same bytes out on a GPU and on the CPU")

option(PIXWELD_CUDA "Build the CUDA backend, if the toolkit is found" ON)
option(PIXWELD_TESTS "Build the tests" OFF)
option(PIXWELD_BENCH "Build pixweld-bench and pixweld-aerials" ${PROJECT_IS_TOP_LEVEL})
option(PIXWELD_INSTALL "Build the shared library, and what installs and packages it" ${PROJECT_IS_TOP_LEVEL})
option(PIXWELD_PYTHON "Build the Python module, as pip does" OFF)
option(PIXWELD_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
set(PIXWELD_BUILT "" CACHE PATH "For pip: a build folder whose engine the Python module takes as it is")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# A multiplication and an addition that the compiler fused on its own would differ from the GPU's.
set(pixweld_flags -ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Werror=switch
                  -Wno-missing-field-initializers)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${pixweld_flags}>")
if(PIXWELD_SANITIZE)
  set(pixweld_sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  # These test every use of a pointer, which is a third of the time to compile. ASan finds most of what they
  # would. Emulated kernels keep them, since a GPU faults on a misaligned address.
  set(pixweld_pointer_checks null,vptr,alignment,object-size,pointer-overflow)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:${pixweld_sanitizers};-fno-sanitize=${pixweld_pointer_checks};-D_GLIBCXX_ASSERTIONS>")
  add_link_options(${pixweld_sanitizers})
  # The checks' data needs over a million relocations, which would be most of the time of a short run.
  if(PROJECT_IS_TOP_LEVEL AND NOT PIXWELD_INSTALL AND NOT PIXWELD_PYTHON)
    set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
    add_compile_options($<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,MODULE_LIBRARY>>:-fno-pie>)
    string(APPEND CMAKE_EXE_LINKER_FLAGS " -no-pie")
  endif()
endif()

include(cmake/unity.cmake)

find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(JPEG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(lzma REQUIRED IMPORTED_TARGET liblzma)
pkg_check_modules(lcms REQUIRED IMPORTED_TARGET lcms2)
pkg_check_modules(pugixml REQUIRED IMPORTED_TARGET pugixml)
if(PIXWELD_BUILT)
  include("${PIXWELD_BUILT}/pixweld-built.cmake")
  add_subdirectory(bindings/python)
  return()
endif()
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)
# Headers only: libgeotiff and PROJ are opened at run time, once a coordinate system must be translated.
find_path(GEOTIFF_INCLUDE_DIR geo_normalize.h PATH_SUFFIXES geotiff libgeotiff REQUIRED)
find_path(PROJ_INCLUDE_DIR proj.h REQUIRED)
if(PIXWELD_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(CUDAToolkit_FOUND)
  find_path(NVRTC_INCLUDE_DIR nvrtc.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
endif()
if(CUDAToolkit_FOUND AND NVRTC_INCLUDE_DIR)
  set(pixweld_has_cuda ON)
  message(STATUS "pixweld: building for the CPU and for GPUs, with CUDA ${CUDAToolkit_VERSION}")
else()
  set(pixweld_has_cuda OFF)
  set(reason "no CUDA toolkit (12 or later, with NVRTC) was found")
  if(NOT PIXWELD_CUDA)
    set(reason "PIXWELD_CUDA is off")
  endif()
  message(STATUS "pixweld: building for the CPU only, as ${reason}")
endif()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
if(pixweld_has_cuda)
  list(FILTER library_sources EXCLUDE REGEX "/src/gpu/absent\\.cpp$")
  file(GLOB_RECURSE kernel_headers CONFIGURE_DEPENDS include/pixweld/device/*)
  list(FILTER kernel_headers EXCLUDE REGEX "/pixweld/device/(library|values)")
  add_custom_command(
    OUTPUT kernel_headers.cpp
    COMMAND "${CMAKE_COMMAND}" "-DINCLUDE=${PROJECT_SOURCE_DIR}/include" -DOUTPUT=kernel_headers.cpp
            -P "${PROJECT_SOURCE_DIR}/cmake/embed_headers.cmake"
    DEPENDS ${kernel_headers} cmake/embed_headers.cmake)
  list(APPEND library_sources "${PROJECT_BINARY_DIR}/kernel_headers.cpp")
else()
  list(FILTER library_sources EXCLUDE REGEX "/src/gpu/(backend\\.cpp|driver/|jit/|launch/|transfer/)")
endif()

add_library(pixweld STATIC ${library_sources})
add_library(pixweld::pixweld ALIAS pixweld)
pixweld_unite_by_folder(pixweld "${PROJECT_SOURCE_DIR}/src")
target_compile_features(pixweld PUBLIC cxx_std_20)
target_include_directories(pixweld PUBLIC include PRIVATE src)
target_include_directories(pixweld SYSTEM PRIVATE "${HIGHWAY_INCLUDE_DIR}" "${GEOTIFF_INCLUDE_DIR}"
                                                  "${PROJ_INCLUDE_DIR}")
set(pixweld_dependencies fmt::fmt TIFF::TIFF JPEG::JPEG ZLIB::ZLIB PkgConfig::deflate PkgConfig::isal
                         PkgConfig::zstd PkgConfig::lzma PkgConfig::lcms PkgConfig::pugixml
                         nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(pixweld PRIVATE ${pixweld_dependencies})
set_source_files_properties(src/runtime/devices.cpp PROPERTIES COMPILE_DEFINITIONS "PIXWELD_VERSION=\"${PROJECT_VERSION}\"")
# The shared arithmetic loops over a pixel's channels, and at -O2 GCC leaves even three of them a loop.
set_source_files_properties(src/cpu/simd/routines.cpp PROPERTIES COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-fpeel-loops>")
if(PIXWELD_SANITIZE)
  # Inlined without being optimised, its networks take half of the time to compile.
  set_source_files_properties(src/cpu/simd/routines.cpp PROPERTIES COMPILE_DEFINITIONS PIXWELD_DEVICE=inline)
endif()
# Reading these again for every file would be a third of the build.
set(pixweld_common_headers <algorithm> <chrono> <filesystem> <functional> <map> <mutex> <optional> <span> <thread>
                           <variant> <fmt/format.h>)
target_precompile_headers(pixweld PRIVATE ${pixweld_common_headers})
set_source_files_properties(src/cpu/simd/routines.cpp src/cpu/simd/node_routines.cpp PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
# libgeotiff's headers define macros with common names.
set_source_files_properties(src/files/metadata/maps/crs.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(pixweld_has_cuda)
  # Headers only: the driver and NVRTC are opened at run time.
  target_include_directories(pixweld SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
  if(NVTX_INCLUDE_DIR)
    set_source_files_properties(src/core/trace.cpp PROPERTIES COMPILE_DEFINITIONS PIXWELD_HAS_NVTX)
  endif()
endif()

find_package(CLI11 2.1 REQUIRED)
add_subdirectory(cli)
export(TARGETS pixweld ${pixweld_programs} FILE pixweld-built.cmake)

# pixweld itself needs no nvcc, which does not accept every host compiler.
if(pixweld_has_cuda AND (PIXWELD_BENCH OR PIXWELD_TESTS) AND NOT PIXWELD_SANITIZE)
  if(NOT DEFINED CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    set(ENV{CUDACXX} "${CUDAToolkit_NVCC_EXECUTABLE}")
  endif()
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    set(CMAKE_CUDA_STANDARD 20)
    set(CMAKE_CUDA_EXTENSIONS OFF)
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
      set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90)
    endif()
    enable_language(CUDA)
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20) # CMake knows it from 3.25.2 on.
  else()
    message(STATUS "pixweld: nvcc does not work here, so there are no GPU rows in pixweld-bench")
  endif()
endif()

if(PIXWELD_INSTALL)
  include(cmake/install.cmake)
endif()
if(PIXWELD_PYTHON)
  add_subdirectory(bindings/python)
endif()
if(PIXWELD_BENCH)
  add_subdirectory(bench)
endif()
if(PIXWELD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
