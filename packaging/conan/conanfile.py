"""Builds the checkout that holds this file. Rust must be installed."""

import re
from pathlib import Path

from conan import ConanFile
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout
from conan.tools.files import copy, rmdir


class Meshlane(ConanFile):
    name = "meshlane"
    description = "A data-oriented SIMD geometry kernel with a C ABI and a Vulkan renderer"
    license = "MIT OR Apache-2.0"
    package_type = "library"
    languages = "C"
    settings = "os", "arch", "compiler", "build_type"
    # `features` lists cargo's, separated by commas. With none, this is the core.
    options = {"shared": [True, False], "features": [None, "ANY"]}  # noqa: RUF012
    default_options = {"shared": False, "features": None}  # noqa: RUF012

    def set_version(self):
        manifest = Path(self.recipe_folder, "../../Cargo.toml").read_text()
        self.version = re.search(r'^version = "(.*)"', manifest, re.MULTILINE)[1]

    def export_sources(self):
        made = (".git", "target", "*/target", "node_modules", "*/node_modules", "build", "packaging")
        copy(self, "*", Path(self.recipe_folder).parents[1], self.export_sources_folder, excludes=made)

    def package_id(self):
        # Cargo always optimizes.
        del self.info.settings.build_type

    def layout(self):
        cmake_layout(self)

    def generate(self):
        toolchain = CMakeToolchain(self)
        toolchain.cache_variables["MESHLANE_FEATURES"] = str(self.options.features or "")
        toolchain.cache_variables["MESHLANE_LINKAGE"] = "shared" if self.options.shared else "static"
        toolchain.cache_variables["CMAKE_INSTALL_DOCDIR"] = "licenses"
        toolchain.generate()

    def build(self):
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self):
        CMake(self).install()
        rmdir(self, Path(self.package_folder, "lib/cmake"))

    def package_info(self):
        has_import_library = self.options.shared and self.settings.compiler == "msvc"
        self.cpp_info.libs = ["meshlane.dll" if has_import_library else "meshlane"]
        if self.options.shared:
            self.cpp_info.defines = ["MESHLANE_SHARED"]
            return
        # CMake has worked out what these features link on this system.
        flags = Path(self.package_folder, "lib/pkgconfig/meshlane.pc").read_text().partition("Libs.private:")[2]
        self.cpp_info.system_libs = re.findall(r" -l(\S+)", flags)
        self.cpp_info.frameworks = re.findall(r" -framework (\S+)", flags)
