# An overlay port, which builds the checkout that holds it. Rust must be installed.
get_filename_component(SOURCE_PATH "${CURRENT_PORT_DIR}/../../.." ABSOLUTE)
# Cargo always optimizes, so one library serves both configurations.
set(VCPKG_BUILD_TYPE release)
set(VCPKG_POLICY_MISMATCHED_NUMBER_OF_BINARIES enabled)

list(REMOVE_ITEM FEATURES core)
list(JOIN FEATURES , features)
string(REPLACE dynamic shared linkage "${VCPKG_LIBRARY_LINKAGE}")
vcpkg_cmake_configure(SOURCE_PATH "${SOURCE_PATH}" OPTIONS
    "-DMESHLANE_FEATURES=${features}" "-DMESHLANE_LINKAGE=${linkage}" "-DMESHLANE_INSTALL_CMAKEDIR=share/${PORT}")
vcpkg_cmake_install()

file(REMOVE_RECURSE "${CURRENT_PACKAGES_DIR}/share/doc")
vcpkg_install_copyright(FILE_LIST "${SOURCE_PATH}/LICENSE-MIT" "${SOURCE_PATH}/LICENSE-APACHE")
