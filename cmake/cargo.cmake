# The target meshlane_cargo, which leaves its files in the folder `built`. `features` lists all that the build has.
string(REGEX REPLACE "[; ]+" "," requested "${MESHLANE_FEATURES}")
set(selection --locked --package meshlane --no-default-features "--features=${requested}")
execute_process(COMMAND "${MESHLANE_CARGO}" tree ${selection} --quiet --depth 0 --edges normal --format {f}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE features OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "," ";" features "${features}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Cargo.toml)

set(triple "${MESHLANE_RUST_TARGET}")
if(NOT triple AND MINGW AND CMAKE_SIZEOF_VOID_P EQUAL 8 AND NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(ARM|arm|aarch)64")
    # Rust's own default on Windows is MSVC.
    set(triple x86_64-pc-windows-gnu)
elseif(NOT triple AND CMAKE_CROSSCOMPILING)
    message(FATAL_ERROR "Set MESHLANE_RUST_TARGET to Rust's name for the target: see `rustc --print target-list`")
endif()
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

if(MESHLANE_INSTALL AND cli IN_LIST features)
    set(arguments build --lib --bin meshlane)
    install(PROGRAMS "${built}/meshlane${CMAKE_EXECUTABLE_SUFFIX}" TYPE BIN)
else()
    # With no rlib to make, rustc drops all that C cannot call.
    set(arguments rustc --lib --crate-type staticlib)
    if(shared_name)
        list(APPEND arguments --crate-type cdylib)
    endif()
endif()
if(NOT features)
    # Whoever asks for the core wants it small.
    list(APPEND arguments --config profile.release.lto=true)
endif()

set(environment)
if(triple)
    list(APPEND arguments --target ${triple})
endif()
if(CMAKE_CROSSCOMPILING AND NOT MSVC)
    # The C compiler builds the FBX reader and links.
    list(APPEND environment "TARGET_CC=${CMAKE_C_COMPILER}" "TARGET_AR=${CMAKE_AR}")
    list(APPEND arguments --config "target.${triple}.linker='${CMAKE_C_COMPILER}'")
endif()
if(MSVC AND CMAKE_MSVC_RUNTIME_LIBRARY AND NOT CMAKE_MSVC_RUNTIME_LIBRARY MATCHES DLL)
    list(APPEND arguments --config "build.rustflags=['-Ctarget-feature=+crt-static']")
elseif(APPLE)
    list(APPEND arguments --config "build.rustflags=['-Clink-arg=-Wl,-install_name,${soname}']")
endif()

add_custom_target(meshlane_cargo ALL
    COMMAND "${CMAKE_COMMAND}" -E env ${environment}
        "${MESHLANE_CARGO}" ${arguments} ${selection} --release "--target-dir=${MESHLANE_CARGO_TARGET_DIR}"
    BYPRODUCTS ${products} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" USES_TERMINAL VERBATIM)
