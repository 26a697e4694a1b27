# A user's project. It takes meshlane from a folder, from a repository, or from an installed tree.
cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)

if(SOURCE)
    add_subdirectory("${SOURCE}" meshlane)
elseif(REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(meshlane GIT_REPOSITORY "${REPOSITORY}" GIT_TAG "${COMMIT}")
    FetchContent_MakeAvailable(meshlane)
else()
    find_package(meshlane REQUIRED)
endif()

enable_testing()
add_executable(from_c main.c)
target_link_libraries(from_c PRIVATE meshlane::meshlane)
add_test(from_c from_c)

add_executable(from_cpp main.cpp)
target_compile_features(from_cpp PRIVATE cxx_std_17)
# A package manager installs one library, as meshlane::meshlane.
if(CMAKE_TOOLCHAIN_FILE)
    target_link_libraries(from_cpp PRIVATE meshlane::meshlane)
else()
    target_link_libraries(from_cpp PRIVATE meshlane::shared)
endif()
add_test(from_cpp from_cpp)
