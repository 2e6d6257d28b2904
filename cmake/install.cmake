# Defines the shared library, the rules for `cmake --install`, and the Debian package.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# pixweld's own programs link the static library, which starts faster and gives the tests its internal symbols.
add_library(pixweld-shared SHARED $<TARGET_OBJECTS:pixweld>)
set(exports "${PROJECT_SOURCE_DIR}/cmake/exports.map")
set_target_properties(pixweld-shared PROPERTIES
  OUTPUT_NAME pixweld EXPORT_NAME pixweld LINKER_LANGUAGE CXX LINK_DEPENDS "${exports}"
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
target_link_libraries(pixweld-shared PRIVATE ${pixweld_dependencies})
# The thread pool sleeps in the library's code until the process ends, so it must never be unloaded.
target_link_options(pixweld-shared PRIVATE "LINKER:--version-script=${exports}" LINKER:-z,nodelete)
target_include_directories(pixweld-shared INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(pixweld-shared INTERFACE cxx_std_20)

install(TARGETS pixweld-shared EXPORT pixweld)
install(TARGETS ${pixweld_programs})
install(DIRECTORY include/pixweld TYPE INCLUDE)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC PATTERN generator EXCLUDE)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/pixweld")
install(EXPORT pixweld FILE pixweld-config.cmake NAMESPACE pixweld:: DESTINATION "${package_folder}")
write_basic_package_version_file(pixweld-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/pixweld-config-version.cmake" DESTINATION "${package_folder}")

# The paths in pixweld.pc are relative, since the prefix may be chosen as late as `cmake --install --prefix`.
file(RELATIVE_PATH libdir_in_prefix "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH includedir_in_prefix "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
file(RELATIVE_PATH pkgconfig_to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
string(REGEX REPLACE "/$" "" pkgconfig_to_prefix "${pkgconfig_to_prefix}")
configure_file(cmake/pixweld.pc.in pixweld.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/pixweld.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The pixweld developers")
  set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The command, the library for C and C++, and the headers for CUDA kernels.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # dpkg-shlibdeps cannot see libgeotiff, which is loaded at run time.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libgeotiff5 (>= 1.6)")
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  include(CPack)
endif()
