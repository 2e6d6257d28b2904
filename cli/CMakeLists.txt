file(GLOB embedded_files CONFIGURE_DEPENDS page/* report/*.css)
set(embedder "${PROJECT_SOURCE_DIR}/cmake/embed_files.cmake")
add_custom_command(
  OUTPUT embedded_files.cpp
  COMMAND "${CMAKE_COMMAND}" "-DFILES=${embedded_files}" -DOUTPUT=embedded_files.cpp -P "${embedder}"
  DEPENDS ${embedded_files} "${embedder}"
  VERBATIM)

# The code that both programs use. main.cpp explains why there are two.
file(GLOB common_sources CONFIGURE_DEPENDS *.cpp display/*.cpp report/*.cpp)
list(REMOVE_ITEM common_sources "${CMAKE_CURRENT_SOURCE_DIR}/main.cpp")
add_library(pixweld-commands STATIC ${common_sources} embedded_files.cpp)
pixweld_unite_by_folder(pixweld-commands "${CMAKE_CURRENT_SOURCE_DIR}")
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(pixweld-commands PUBLIC . ../src)
target_link_libraries(pixweld-commands PUBLIC pixweld fmt::fmt nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)

add_executable(pixweld-cli main.cpp)
set_target_properties(pixweld-cli PROPERTIES OUTPUT_NAME pixweld)
target_link_libraries(pixweld-cli PRIVATE pixweld-commands)
set(pixweld_programs pixweld-cli)

pkg_check_modules(httplib QUIET IMPORTED_TARGET cpp-httplib>=0.11)
if(httplib_FOUND AND httplib_VERSION VERSION_LESS 0.19)
  file(GLOB_RECURSE preview_sources CONFIGURE_DEPENDS preview/*.cpp)
  add_executable(pixweld-preview ${preview_sources})
  pixweld_unite_by_folder(pixweld-preview "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(pixweld-preview PRIVATE pixweld-commands PkgConfig::httplib Threads::Threads)
  list(APPEND pixweld_programs pixweld-preview)
else()
  message(STATUS "pixweld: cpp-httplib (0.11 to 0.18) was not found, so there is no `pixweld preview`")
endif()
target_compile_definitions(pixweld-cli PRIVATE PIXWELD_HAS_PREVIEW=$<TARGET_EXISTS:pixweld-preview>)

# The targets to install and export. They must be installed into the same folder.
set(pixweld_programs ${pixweld_programs} PARENT_SCOPE)
