find_package(GTest REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX "/tests/((emulator|fingerprint|install|library|shim)/.*|fuzz/main\\.cpp)$")
if(NOT pixweld_has_cuda)
  # Of the GPU's tests, only those of its planner need no toolkit.
  list(FILTER test_sources EXCLUDE REGEX "/tests/gpu/")
  file(GLOB_RECURSE planner_tests CONFIGURE_DEPENDS gpu/plan/*.cpp)
  list(APPEND test_sources ${planner_tests})
endif()
add_executable(pixweld-tests ${test_sources})
pixweld_unite_by_folder(pixweld-tests "${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(pixweld-tests PRIVATE . ../src)
target_link_libraries(pixweld-tests PRIVATE pixweld fmt::fmt GTest::gmock GTest::gtest_main)
target_compile_definitions(pixweld-tests PRIVATE "PIXWELD_FUZZ_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}/fuzz\"")
# Tests are mostly glue, and take far longer to optimise than to run. The oracle's filters are the exception.
target_compile_options(pixweld-tests PRIVATE -O0)
set_source_files_properties(oracle/filters.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
target_precompile_headers(pixweld-tests PRIVATE ${pixweld_common_headers} <random> <gmock/gmock.h>)

# The programs that the Python tests run, and the emulator, which is added below. `scripts/test STAGE` builds this.
add_custom_target(pixweld-programs)
add_dependencies(pixweld-programs pixweld-cli)
if(TARGET pixweld-preview)
  add_dependencies(pixweld-programs pixweld-preview)
endif()

# Prints the hashes of outputs for scripts/fingerprint.
file(GLOB scenario_sources CONFIGURE_DEPENDS oracle/*.cpp support/test_image.cpp support/choices.cpp support/*scenario.cpp)
add_executable(pixweld-fingerprint EXCLUDE_FROM_ALL fingerprint/main.cpp ${scenario_sources})
target_include_directories(pixweld-fingerprint PRIVATE . ../src)
target_link_libraries(pixweld-fingerprint PRIVATE pixweld fmt::fmt GTest::gtest)
target_compile_options(pixweld-fingerprint PRIVATE -O0)

# The CPU's tests are split into shards, which ctest runs in parallel.
foreach(shard RANGE 3)
  add_test(NAME cpu-${shard} COMMAND pixweld-tests --gtest_filter=-Gpu*:Nvrtc*)
  set_tests_properties(cpu-${shard} PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard}")
  if(PIXWELD_SANITIZE)
    set_property(TEST cpu-${shard} APPEND PROPERTY ENVIRONMENT PIXWELD_TEST_EFFORT=0.3)
  endif()
endforeach()

if(NOT pixweld_has_cuda)
  add_test(NAME gpu COMMAND "${CMAKE_COMMAND}" -E echo "skipped: this build has no CUDA toolkit")
  set_tests_properties(gpu PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
  return()
endif()
target_include_directories(pixweld-tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

# The emulator is loaded in place of both the CUDA driver and NVRTC.
file(GLOB_RECURSE emulator_sources CONFIGURE_DEPENDS emulator/*.cpp)
add_library(pixweld-emulator MODULE ${emulator_sources})
pixweld_unite_by_folder(pixweld-emulator "${CMAKE_CURRENT_SOURCE_DIR}")
set_target_properties(pixweld-emulator PROPERTIES
  CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
target_include_directories(pixweld-emulator SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
list(JOIN pixweld_sanitizers " " sanitizer_flags)
target_compile_definitions(pixweld-emulator PRIVATE
  "EMULATOR_COMPILER=\"${CMAKE_CXX_COMPILER}\""
  "EMULATOR_WRAPPER=\"${CMAKE_CURRENT_SOURCE_DIR}/emulator/kernel.cpp.in\""
  "EMULATOR_FLAGS=\"-std=c++20 -shared -fPIC -fvisibility=hidden -ffp-contract=off -g1 ${sanitizer_flags}\"")
# The scheduler switches fibers at every barrier and shuffle, so it is optimised in every build.
set_source_files_properties(emulator/grid.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fcf-protection=none")
target_link_libraries(pixweld-emulator PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(pixweld-programs pixweld-emulator)

# The shim makes a real GPU report the limits of a smaller one, for scripts/gpu-check. It is linked with the real
# driver and NVRTC, which serve the calls that it does not define.
if(TARGET CUDA::cuda_driver AND TARGET CUDA::nvrtc AND NOT PIXWELD_SANITIZE)
  add_library(pixweld-shim MODULE EXCLUDE_FROM_ALL shim/shim.cpp)
  set_target_properties(pixweld-shim PROPERTIES
    CXX_VISIBILITY_PRESET default SKIP_BUILD_RPATH ON LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  target_link_options(pixweld-shim PRIVATE LINKER:--no-as-needed)
  target_link_libraries(pixweld-shim PRIVATE CUDA::cuda_driver CUDA::nvrtc ${CMAKE_DL_LIBS})
endif()

if(PIXWELD_SANITIZE)
  set(emulator "$<TARGET_FILE:pixweld-emulator>")
  # The long suites run in parallel. GpuEmulated counts the kernels that its process loads, so it runs alone.
  set(suites GpuFrames GpuEmulatedFrames GpuFilters GpuEngines GpuKernels GpuEmulated)
  list(JOIN suites ".*:" named)
  foreach(suite IN LISTS suites ITEMS others)
    set(filter "${suite}.*")
    if(suite STREQUAL others)
      set(filter "Gpu*-${named}.*")
    endif()
    add_test(NAME emulator-${suite} COMMAND pixweld-tests "--gtest_filter=${filter}")
    set_tests_properties(emulator-${suite} PROPERTIES ENVIRONMENT
      "PIXWELD_CUDA_DRIVER=${emulator};PIXWELD_NVRTC=${emulator};PIXWELD_REQUIRE_GPU=1;PIXWELD_CACHE_DIR=${PROJECT_BINARY_DIR}/cache")
  endforeach()
else()
  add_test(NAME cubins COMMAND pixweld-tests --gtest_filter=Nvrtc*)
endif()

add_subdirectory(library)
