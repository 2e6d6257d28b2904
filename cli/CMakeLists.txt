file(GLOB embedded_files CONFIGURE_DEPENDS page/* sheet/*.css)
set(embedded_targets "")

# Distributions link cpp-httplib with OpenSSL, and loading that would double the time that every command takes
# to start. So it is behind a module, which the program carries inside itself and loads for `preview` alone.
pkg_check_modules(httplib QUIET IMPORTED_TARGET cpp-httplib>=0.11)
if(httplib_FOUND AND httplib_VERSION VERSION_LESS 0.19)
  add_library(pixweld-http MODULE http/module.cpp)
  target_include_directories(pixweld-http PRIVATE ../src)
  target_link_libraries(pixweld-http PRIVATE PkgConfig::httplib Threads::Threads)
  target_link_options(pixweld-http PRIVATE $<$<CONFIG:Release>:-s>)
  list(APPEND embedded_files $<TARGET_FILE:pixweld-http>)
  set(embedded_targets pixweld-http)
  set(pixweld_httplib "${httplib_LIBDIR}/libcpp-httplib.so" PARENT_SCOPE)
else()
  message(STATUS "pixweld: cpp-httplib (0.11 to 0.18) was not found, so there is no `pixweld preview`")
endif()

set(embedder "${PROJECT_SOURCE_DIR}/cmake/embed_files.cmake")
add_custom_command(
  OUTPUT embedded_files.cpp
  COMMAND "${CMAKE_COMMAND}" "-DFILES=${embedded_files}" -DOUTPUT=embedded_files.cpp -P "${embedder}"
  DEPENDS ${embedded_files} ${embedded_targets} "${embedder}"
  VERBATIM)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/cli/http/")
add_executable(pixweld-cli ${cli_sources} embedded_files.cpp)
pixweld_unite_by_folder(pixweld-cli "${CMAKE_CURRENT_SOURCE_DIR}")
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(pixweld-cli PROPERTIES OUTPUT_NAME pixweld)
target_include_directories(pixweld-cli PRIVATE . ../src)
target_link_libraries(pixweld-cli PRIVATE pixweld fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json)
