# pip builds this through pyproject.toml at the root.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(NOT SKBUILD)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(nanobind CONFIG REQUIRED)

# nanobind's own sources are compiled here too.
add_compile_options(-Wno-shadow)
file(GLOB_RECURSE native_sources CONFIGURE_DEPENDS native/*.cpp)
set(stable_abi "")
if(SKBUILD_SABI_COMPONENT)
  set(stable_abi STABLE_ABI)
endif()
nanobind_add_module(_native ${stable_abi} NB_SUPPRESS_WARNINGS ${native_sources})
pixweld_unite_by_folder(_native "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(_native PRIVATE -Wshadow)
target_include_directories(_native PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(_native PRIVATE pixweld fmt::fmt)
# Another module of the process may use the shared library, of another version.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)

if(SKBUILD)
  install(TARGETS _native DESTINATION pixweld)
  # The executables themselves: a launcher in Python would take longer to start than most batches take.
  install(PROGRAMS $<TARGET_FILE:pixweld-cli> DESTINATION "${SKBUILD_SCRIPTS_DIR}")
  if(TARGET pixweld-preview)
    install(PROGRAMS $<TARGET_FILE:pixweld-preview> DESTINATION "${SKBUILD_SCRIPTS_DIR}")
  endif()
endif()
