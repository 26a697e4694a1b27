# Has cargo build meshlane, and makes the targets meshlane::meshlane (static) and meshlane::shared from the result.
cmake_minimum_required(VERSION 3.21)
file(STRINGS Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(meshlane VERSION ${version} LANGUAGES C)

set(MESHLANE_FEATURES default CACHE STRING "Cargo features, such as io,render. Empty gives the core alone.")
set(MESHLANE_RUST_TARGET "" CACHE STRING "Rust's name for the target, when cross-compiling")
set(MESHLANE_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
option(MESHLANE_INSTALL "Add meshlane's files to the installation" ${PROJECT_IS_TOP_LEVEL})
find_program(MESHLANE_CARGO cargo HINTS ENV CARGO_HOME "$ENV{HOME}/.cargo" PATH_SUFFIXES bin REQUIRED)
include(GNUInstallDirs)

# The header, saying which parts this build lacks.
set(implies_SHAPES "default|cli|io|shapes")
set(implies_PLANET "default|cli|io|planet")
set(implies_IO "default|cli|io")
set(implies_RENDER "default|cli|render|window|wayland")
string(REGEX REPLACE "[; ]+" "," features "${MESHLANE_FEATURES}")
file(READ include/meshlane/base.h header)
foreach(part SHAPES PLANET IO RENDER)
    if(NOT ",${features}," MATCHES ",(${implies_${part}}),")
        string(REPLACE "#define MESHLANE_HAS_${part} 1" "/* This build lacks MESHLANE_HAS_${part}. */" header "${header}")
    endif()
endforeach()
file(GENERATE OUTPUT include/meshlane/base.h CONTENT "${header}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/meshlane/base.h)
file(GLOB_RECURSE other_headers RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS include/*.h include/*.hpp)
list(REMOVE_ITEM other_headers include/meshlane/base.h)
foreach(name ${other_headers})
    configure_file(${name} ${name} COPYONLY)
endforeach()

cmake_path(SET built NORMALIZE "${MESHLANE_CARGO_TARGET_DIR}/${MESHLANE_RUST_TARGET}/release")
set(archive "${built}/${CMAKE_STATIC_LIBRARY_PREFIX}meshlane${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(cargo_arguments --lib --no-default-features "--features=${features}" "--target-dir=${MESHLANE_CARGO_TARGET_DIR}")
set(cargo_verb build)
if(features STREQUAL "")
    # Whoever asks for the core wants it small. Cargo optimizes across crates only when it makes no rlib.
    set(cargo_verb rustc --crate-type staticlib --config profile.release.lto=true)
endif()
if(MESHLANE_RUST_TARGET)
    list(APPEND cargo_arguments --target ${MESHLANE_RUST_TARGET})
endif()
if(MESHLANE_INSTALL AND ",${features}," MATCHES ",(default|cli),")
    list(APPEND cargo_arguments --bin meshlane)
    install(PROGRAMS "${built}/meshlane${CMAKE_EXECUTABLE_SUFFIX}" TYPE BIN)
endif()
add_custom_target(meshlane_cargo ALL
    COMMAND "${MESHLANE_CARGO}" ${cargo_verb} --release --locked ${cargo_arguments}
    BYPRODUCTS "${archive}" WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" USES_TERMINAL VERBATIM)

if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    set(object "${PROJECT_BINARY_DIR}/meshlane.o")
    add_custom_command(OUTPUT "${object}"
        COMMAND "${CMAKE_COMMAND}" -E env "LD=${CMAKE_LINKER}" "OBJCOPY=${CMAKE_OBJCOPY}" "READELF=${CMAKE_READELF}"
            "${PROJECT_SOURCE_DIR}/scripts/isolate.sh" "${archive}" "${object}"
        DEPENDS meshlane_cargo "${archive}" scripts/isolate.sh VERBATIM)
    add_library(meshlane STATIC "${object}")
    add_library(meshlane_shared SHARED "${object}")
    # Both need the object, and must not make it at once.
    add_dependencies(meshlane_shared meshlane)
    set(libraries meshlane meshlane_shared)
    set_target_properties(${libraries} PROPERTIES OUTPUT_NAME meshlane LINKER_LANGUAGE C)
    set_target_properties(meshlane_shared PROPERTIES
        EXPORT_NAME shared VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
    set(system_libraries -lpthread -ldl -lm)
    target_link_libraries(meshlane_shared PRIVATE ${system_libraries})
    # A thread pool can outlive the last call, so dlclose must not unmap the library.
    target_link_options(meshlane_shared PRIVATE LINKER:--gc-sections,-z,defs,-z,nodelete,-z,noexecstack)
    add_library(meshlane::shared ALIAS meshlane_shared)
else()
    # Only ELF has the tools to hide Rust's own symbols, so cargo's archive is linked as it is.
    set(libraries meshlane)
    add_library(meshlane INTERFACE)
    add_dependencies(meshlane meshlane_cargo)
    cmake_path(GET archive FILENAME archive_name)
    target_link_libraries(meshlane INTERFACE
        "$<BUILD_INTERFACE:${archive}>" "$<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/${archive_name}>")
    if(WIN32)
        set(system_libraries ntdll userenv ws2_32 dbghelp advapi32 bcrypt)
    endif()
    if(MESHLANE_INSTALL)
        install(FILES "${archive}" TYPE LIB)
    endif()
endif()
target_link_libraries(meshlane INTERFACE ${system_libraries})
add_library(meshlane::meshlane ALIAS meshlane)
foreach(library ${libraries})
    target_include_directories(${library} INTERFACE
        "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
endforeach()

if(MESHLANE_INSTALL)
    include(cmake/install.cmake)
endif()
