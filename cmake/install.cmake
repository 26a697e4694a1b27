# The installed tree. Every path in it is relative, so it can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS ${libraries} EXPORT meshlane)
install(DIRECTORY "${PROJECT_BINARY_DIR}/include/" TYPE INCLUDE)
install(FILES LICENSE-APACHE LICENSE-MIT TYPE DOC)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/meshlane")
install(EXPORT meshlane NAMESPACE meshlane:: FILE meshlane-targets.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(meshlane-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/meshlane-config.cmake "${PROJECT_BINARY_DIR}/meshlane-config-version.cmake"
    DESTINATION "${package_folder}")

file(RELATIVE_PATH to_headers "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN system_libraries " " system_flags)
configure_file(cmake/meshlane.pc.in meshlane.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/meshlane.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
