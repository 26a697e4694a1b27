# The target meshlane_cargo, which leaves its files in the folder `built`. `features` lists all that the build has.
string(REGEX REPLACE "[; ]+" "," requested "${MESHLANE_FEATURES}")
set(selection --locked --package meshlane --no-default-features "--features=${requested}")
execute_process(COMMAND "${MESHLANE_CARGO}" tree ${selection} --quiet --depth 0 --edges normal --format {f}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE features OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "," ";" features "${features}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Cargo.toml)

include("${CMAKE_CURRENT_LIST_DIR}/target.cmake")
cmake_path(SET built NORMALIZE "${MESHLANE_CARGO_TARGET_DIR}/${triple}/release")

set(archive_name "${CMAKE_STATIC_LIBRARY_PREFIX}meshlane${CMAKE_STATIC_LIBRARY_SUFFIX}")
if(WIN32)
    set(shared_name meshlane.dll)
    set(import_name libmeshlane.dll.a)
    if(NOT MINGW)
        set(import_name meshlane.dll.lib)
    endif()
elseif(APPLE)
    set(shared_name libmeshlane.dylib)
    set(soname "@rpath/${shared_name}")
endif()
set(products ${archive_name} ${shared_name} ${import_name})
list(TRANSFORM products PREPEND "${built}/")

set(options ${selection} --release "--target-dir=${MESHLANE_CARGO_TARGET_DIR}")
if(NOT features)
    # Whoever asks for the core wants it small.
    list(APPEND options --config profile.release.lto=true)
endif()
if(triple)
    list(APPEND options --target ${triple})
endif()

set(environment)
if(CMAKE_CROSSCOMPILING AND NOT MSVC)
    # The C compiler builds the FBX reader and links.
    list(APPEND environment "TARGET_CC=${CMAKE_C_COMPILER}" "TARGET_AR=${CMAKE_AR}")
    list(APPEND options --config "target.${triple}.linker='${CMAKE_C_COMPILER}'")
endif()
if(CMAKE_OSX_DEPLOYMENT_TARGET)
    list(APPEND environment "MACOSX_DEPLOYMENT_TARGET=${CMAKE_OSX_DEPLOYMENT_TARGET}")
endif()
# Cargo takes rustflags from one place alone, which is the user's. So ours go straight to the library's own rustc.
set(library_flags)
if(MSVC AND CMAKE_MSVC_RUNTIME_LIBRARY AND NOT CMAKE_MSVC_RUNTIME_LIBRARY MATCHES DLL)
    set(library_flags -- -Ctarget-feature=+crt-static)
    list(APPEND environment "CFLAGS=$ENV{CFLAGS} -MT")
elseif(APPLE)
    set(library_flags -- "-Clink-arg=-Wl,-install_name,${soname}")
endif()

set(cargo COMMAND "${CMAKE_COMMAND}" -E env ${environment} "${MESHLANE_CARGO}")
set(commands)
if(MESHLANE_INSTALL AND cli IN_LIST features)
    list(APPEND commands ${cargo} build --lib --bin meshlane ${options})
    install(PROGRAMS "${built}/meshlane${CMAKE_EXECUTABLE_SUFFIX}" TYPE BIN)
endif()
if(library_flags OR NOT commands)
    # With no rlib to make, rustc drops all that C cannot call.
    set(types --crate-type staticlib)
    if(shared_name)
        list(APPEND types --crate-type cdylib)
    endif()
    list(APPEND commands ${cargo} rustc --lib ${types} ${options} ${library_flags})
endif()

add_custom_target(meshlane_cargo ALL ${commands}
    BYPRODUCTS ${products} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" USES_TERMINAL VERBATIM)
