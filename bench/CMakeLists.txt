add_library(pixweld-aerial-set STATIC aerial_set.cpp image_files.cpp)
target_link_libraries(pixweld-aerial-set PRIVATE TIFF::TIFF JPEG::JPEG ZLIB::ZLIB)
pixweld_unite_by_folder(pixweld-aerial-set "${CMAKE_CURRENT_SOURCE_DIR}")

add_executable(pixweld-aerials aerials_main.cpp)
target_link_libraries(pixweld-aerials PRIVATE pixweld-aerial-set fmt::fmt)

add_executable(pixweld-bench main.cpp measure.cpp process.cpp reference.cpp filters.cpp conversions.cpp
  opencv.cpp cpu_rows.cpp contest.cpp file_work.cpp file_rows.cpp)
target_link_libraries(pixweld-bench PRIVATE pixweld pixweld-aerial-set fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json)
add_dependencies(pixweld-bench pixweld-cli)

# The program carries the script, so that it works wherever it is copied.
file(READ opencv_files.py script)
file(CONFIGURE OUTPUT opencv_files_script.hpp @ONLY
  CONTENT "#pragma once\nconstexpr const char* opencv_files_script = R\"python(@script@)python\";\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS opencv_files.py)
target_include_directories(pixweld-bench PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

# OpenCV's own CMake package comes only with all of its modules.
find_path(OPENCV_INCLUDE_DIR opencv2/imgproc.hpp PATH_SUFFIXES opencv4 opencv5)
find_library(OPENCV_CORE opencv_core)
find_library(OPENCV_IMGPROC opencv_imgproc)
if(OPENCV_INCLUDE_DIR AND OPENCV_CORE AND OPENCV_IMGPROC)
  set_source_files_properties(opencv.cpp PROPERTIES COMPILE_DEFINITIONS PIXWELD_BENCH_OPENCV)
  target_include_directories(pixweld-bench SYSTEM PRIVATE "${OPENCV_INCLUDE_DIR}")
  target_link_libraries(pixweld-bench PRIVATE "${OPENCV_IMGPROC}" "${OPENCV_CORE}")
else()
  message(STATUS "pixweld: OpenCV (core and imgproc) was not found, so the CPU rows of pixweld-bench have no peer")
endif()

# A program of its own, so that pixweld-bench neither loads libvips nor needs it.
pkg_check_modules(vips QUIET IMPORTED_TARGET vips-cpp)
if(vips_FOUND)
  add_executable(pixweld-vips-peer vips_peer.cpp)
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
