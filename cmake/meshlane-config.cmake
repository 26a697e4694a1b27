include("${CMAKE_CURRENT_LIST_DIR}/meshlane-targets.cmake")
