# The C and C++ tests, against an installed meshlane. This is how they run outside Linux, where `make test` runs them.
cmake_minimum_required(VERSION 3.21)
project(meshlane_tests C CXX)
find_package(meshlane REQUIRED)
enable_testing()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
if(MSVC)
    add_compile_options(/W3 /utf-8)
    add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
    # A fused multiply-add would change the inputs of the hash.
    add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -ffp-contract=off)
endif()
if(UNIX)
    link_libraries(m pthread)
endif()

set(libraries meshlane)
if(TARGET meshlane::shared)
    list(APPEND libraries shared)
    if(WIN32)
        get_target_property(dll meshlane::shared IMPORTED_LOCATION)
        file(COPY "${dll}" DESTINATION .)
    endif()
endif()

file(GLOB sources *.c *.cpp)
# One reads /proc, and the other loads Vulkan with dlopen.
list(FILTER sources EXCLUDE REGEX "/(host_state|render_host)\\.c$")
foreach(source ${sources})
    cmake_path(GET source STEM name)
    foreach(library ${libraries})
        set(test ${name}-${library})
        add_executable(${test} "${source}")
        target_link_libraries(${test} PRIVATE meshlane::${library})
        set(folder "${PROJECT_BINARY_DIR}/work/${test}")
        file(MAKE_DIRECTORY "${folder}")
        add_test(NAME ${test} COMMAND ${test} WORKING_DIRECTORY "${folder}")
    endforeach()
endforeach()

# What this prints must be the same everywhere.
add_executable(hash verify/hash.c)
target_link_libraries(hash PRIVATE meshlane::meshlane)
# The expression keeps Visual Studio from adding a folder for each configuration.
get_directory_property(programs BUILDSYSTEM_TARGETS)
set_target_properties(${programs} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>")
