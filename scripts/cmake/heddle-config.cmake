include(CMakeFindDependencyMacro)
find_dependency(Threads)

include("${CMAKE_CURRENT_LIST_DIR}/heddle-targets.cmake")
# Present only where the explorer was built.
include("${CMAKE_CURRENT_LIST_DIR}/heddle-explore.cmake" OPTIONAL)
include("${CMAKE_CURRENT_LIST_DIR}/heddle-check-backend.cmake")
