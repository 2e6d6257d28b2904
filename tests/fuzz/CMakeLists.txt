# A project of its own, for scripts/fuzz: it needs clang, and only a small part of the library.
cmake_minimum_required(VERSION 3.25)
project(pixweld-fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
cmake_path(SET root NORMALIZE "${PROJECT_SOURCE_DIR}/../..")
find_package(fmt 9 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET lcms2 libdeflate libisal libjpeg liblzma libtiff-4 libzstd
                  pugixml zlib)

set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
add_compile_options(-O1 -gline-tables-only -ffunction-sections -D_GLIBCXX_ASSERTIONS ${sanitizers}
                    -fsanitize=fuzzer-no-link)
# The linker drops the code that no target calls, and with it the references to the sources that are left out.
add_link_options(${sanitizers} -fsanitize=fuzzer -fuse-ld=lld -Wl,--gc-sections -Wl,-z,start-stop-gc)

set(patterns codecs/* files/metadata/* core/* ir/* lower/* steps/* syntax/* runtime/kernel_file platform/*)
list(TRANSFORM patterns REPLACE ".+" "${root}src/\\0.cpp")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns} *.cpp)
list(FILTER sources EXCLUDE REGEX "/files/metadata/maps/(carried_sidecars|crs|sidecar_[a-z]*)\\.cpp$")
list(FILTER sources EXCLUDE REGEX "/(main|replay_test)\\.cpp$")
add_library(parsers STATIC ${sources})
target_include_directories(parsers PUBLIC "${root}include" "${root}src" "${root}tests")
target_link_libraries(parsers PUBLIC fmt::fmt PkgConfig::codecs)
include("${root}cmake/unity.cmake")
pixweld_unite_by_folder(parsers "${root}src")

file(GLOB targets CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/seeds" seeds/*)
foreach(target IN LISTS targets)
  add_executable(${target} main.cpp)
  target_compile_definitions(${target} PRIVATE FUZZ_TARGET=${target})
  target_link_libraries(${target} PRIVATE parsers)
endforeach()
