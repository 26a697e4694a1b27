# On ELF both libraries are made from one object, in which every symbol but meshlane's is hidden.
set(object "${PROJECT_BINARY_DIR}/meshlane.o")
add_custom_command(OUTPUT "${object}"
    COMMAND "${CMAKE_COMMAND}" -E env "LD=${CMAKE_LINKER}" "OBJCOPY=${CMAKE_OBJCOPY}" "READELF=${CMAKE_READELF}"
        "${PROJECT_SOURCE_DIR}/scripts/isolate.sh" "${built}/${archive_name}" "${object}"
    DEPENDS meshlane_cargo "${built}/${archive_name}" scripts/isolate.sh VERBATIM)
add_library(meshlane STATIC "${object}")
add_library(meshlane_shared SHARED "${object}")
# Both need the object, and must not make it at once.
add_dependencies(meshlane_shared meshlane)
add_library(meshlane::meshlane ALIAS meshlane)
add_library(meshlane::shared ALIAS meshlane_shared)

set_target_properties(meshlane meshlane_shared PROPERTIES OUTPUT_NAME meshlane LINKER_LANGUAGE C
    INTERFACE_INCLUDE_DIRECTORIES "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>")
set_target_properties(meshlane_shared PROPERTIES
    EXPORT_NAME shared VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set(system_libraries -lpthread -ldl -lm)
target_link_libraries(meshlane INTERFACE ${system_libraries})
target_link_libraries(meshlane_shared PRIVATE ${system_libraries})
# A thread pool can outlive the last call, so dlclose must not unmap the library.
target_link_options(meshlane_shared PRIVATE LINKER:--gc-sections,-z,defs,-z,nodelete,-z,noexecstack)

if(MESHLANE_INSTALL)
    set(installed meshlane meshlane_shared)
    if(MESHLANE_LINKAGE STREQUAL static)
        set(installed meshlane)
    elseif(MESHLANE_LINKAGE STREQUAL shared)
        set(installed meshlane_shared)
        set_target_properties(meshlane_shared PROPERTIES EXPORT_NAME meshlane)
    endif()
    install(TARGETS ${installed} EXPORT meshlane INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
    install(EXPORT meshlane NAMESPACE meshlane:: FILE meshlane-targets.cmake DESTINATION "${MESHLANE_INSTALL_CMAKEDIR}")
endif()
