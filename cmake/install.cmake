# The installed tree, apart from the libraries. Every path in it is relative, so it can be moved.
include(CMakePackageConfigHelpers)

install(DIRECTORY "${PROJECT_BINARY_DIR}/include/" TYPE INCLUDE)
install(FILES LICENSE-APACHE LICENSE-MIT TYPE DOC)

write_basic_package_version_file(meshlane-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/meshlane-config.cmake "${PROJECT_BINARY_DIR}/meshlane-config-version.cmake"
    DESTINATION "${MESHLANE_INSTALL_CMAKEDIR}")

file(RELATIVE_PATH to_headers "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM system_libraries PREPEND -l REGEX "^[^-]")
list(JOIN system_libraries " " system_flags)
configure_file(cmake/meshlane.pc.in meshlane.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/meshlane.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
