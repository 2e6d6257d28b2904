add_library(pixweld-aerial-set STATIC workloads/aerial_set.cpp workloads/image_files.cpp)
target_link_libraries(pixweld-aerial-set PRIVATE TIFF::TIFF JPEG::JPEG ZLIB::ZLIB)
pixweld_unite_by_folder(pixweld-aerial-set "${CMAKE_CURRENT_SOURCE_DIR}")

add_executable(pixweld-aerials workloads/aerials_main.cpp)
target_link_libraries(pixweld-aerials PRIVATE pixweld-aerial-set fmt::fmt)

add_executable(pixweld-bench main.cpp measure.cpp process.cpp
  workloads/reference.cpp workloads/filters.cpp workloads/conversions.cpp
  cpu/opencv.cpp cpu/cpu_rows.cpp
  files/comparison.cpp files/file_work.cpp files/file_rows.cpp)
target_link_libraries(pixweld-bench PRIVATE pixweld pixweld-aerial-set fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json)
add_dependencies(pixweld-bench pixweld-cli)

# The script is embedded in the program, so that the program works wherever it is copied.
file(READ files/opencv_files.py script)
file(CONFIGURE OUTPUT opencv_files_script.hpp @ONLY
  CONTENT "#pragma once\nconstexpr const char* opencv_files_script = R\"python(@script@)python\";\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS files/opencv_files.py)
target_include_directories(pixweld-bench PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

# OpenCV's CMake package is installed only with all of its modules, so look for the two that are needed.
find_path(OPENCV_INCLUDE_DIR opencv2/imgproc.hpp PATH_SUFFIXES opencv4 opencv5)
find_library(OPENCV_CORE opencv_core)
find_library(OPENCV_IMGPROC opencv_imgproc)
if(OPENCV_INCLUDE_DIR AND OPENCV_CORE AND OPENCV_IMGPROC)
  set_source_files_properties(cpu/opencv.cpp PROPERTIES COMPILE_DEFINITIONS PIXWELD_BENCH_OPENCV)
  target_include_directories(pixweld-bench SYSTEM PRIVATE "${OPENCV_INCLUDE_DIR}")
  target_link_libraries(pixweld-bench PRIVATE "${OPENCV_IMGPROC}" "${OPENCV_CORE}")
else()
  message(STATUS "pixweld: OpenCV (core and imgproc) was not found, so the CPU rows of pixweld-bench have no peer")
endif()

# The libvips peer is a separate program, so that pixweld-bench neither loads libvips nor needs it.
pkg_check_modules(vips QUIET IMPORTED_TARGET vips-cpp)
if(vips_FOUND)
  add_executable(pixweld-vips-peer files/vips_peer.cpp)
  target_link_libraries(pixweld-vips-peer PRIVATE PkgConfig::vips Threads::Threads)
  add_dependencies(pixweld-bench pixweld-vips-peer)
else()
  message(STATUS "pixweld: libvips was not found, so file/compressed and file/huge of pixweld-bench have no peer")
endif()

if(CMAKE_CUDA_COMPILER_LOADED)
  target_sources(pixweld-bench PRIVATE gpu/rows.cpp gpu/frames.cpp gpu/npp.cpp gpu/npp_peers.cpp gpu/floors.cu
    gpu/library.cu gpu/timing.cpp gpu/sweep.cpp gpu/sweep_cases.cpp gpu/all_kernels.cpp)
  target_compile_definitions(pixweld-bench PRIVATE PIXWELD_BENCH_GPU)
  target_link_libraries(pixweld-bench PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
endif()

pixweld_unite_by_folder(pixweld-bench "${CMAKE_CURRENT_SOURCE_DIR}")
