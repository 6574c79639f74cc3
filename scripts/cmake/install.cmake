# The headers, the package descriptions and the kit. Each finds its files relative to itself, so an
# installed tree may be moved. Targets are installed where they are defined.

include(CMakePackageConfigHelpers)

install(DIRECTORY include/heddle TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

install(EXPORT heddle-targets NAMESPACE heddle:: DESTINATION ${HEDDLE_INSTALL_CMAKEDIR})
write_basic_package_version_file(heddle-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES scripts/cmake/heddle-config.cmake ${PROJECT_BINARY_DIR}/heddle-config-version.cmake
        DESTINATION ${HEDDLE_INSTALL_CMAKEDIR})
if(HEDDLE_EXPLORER)
  install(FILES scripts/cmake/heddle-explore.cmake DESTINATION ${HEDDLE_INSTALL_CMAKEDIR})
endif()

file(RELATIVE_PATH pkgconfig_to_headers
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
get_property(pkgconfig_flags TARGET heddle PROPERTY INTERFACE_COMPILE_OPTIONS)
if(HEDDLE_LIBCXX_ON_GLIBC)
  set(pkgconfig_libraries -lgcc_s)
endif()
configure_file(scripts/cmake/heddle.pc.in heddle.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/heddle.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The kit: the sources of the checks, which are linked with a user's queue.
set(kit_dir ${CMAKE_INSTALL_DATADIR}/heddle/kit)
install(FILES verify/tools/kit/project.cmake DESTINATION ${kit_dir} RENAME CMakeLists.txt)
install(FILES scripts/cmake/dependencies.cmake scripts/cmake/tool-settings.cmake
        DESTINATION ${kit_dir})
install(DIRECTORY bench stress DESTINATION ${kit_dir}
        REGEX "/bench/(compile|explore|scaling)$" EXCLUDE PATTERN tests EXCLUDE)
install(DIRECTORY src/files DESTINATION ${kit_dir}/src)
install(FILES verify/CMakeLists.txt DESTINATION ${kit_dir}/verify)
install(DIRECTORY verify/tools DESTINATION ${kit_dir}/verify
        PATTERN example EXCLUDE PATTERN project.cmake EXCLUDE)
install(DIRECTORY verify/tests/contract verify/tests/kit verify/tests/properties
        DESTINATION ${kit_dir}/verify/tests)
install(FILES verify/tests/test_names.hpp DESTINATION ${kit_dir}/verify/tests)
install(FILES verify/tests/races/freeze.hpp verify/tests/races/parcels.hpp
              verify/tests/races/together.hpp DESTINATION ${kit_dir}/verify/tests/races)
install(DIRECTORY verify/tools/kit/example DESTINATION ${CMAKE_INSTALL_DATADIR}/heddle)

# And the tools' objects, which do not depend on that queue. The kit can do without them.
if(HEDDLE_TOOLS AND NOT HEDDLE_SANITIZER AND NOT CMAKE_CONFIGURATION_TYPES)
  include(verify/tools/kit/prebuilt.cmake)
  set(objects_dir ${CMAKE_INSTALL_LIBDIR}/heddle-kit)
  foreach(target IN LISTS kit_prebuilt_targets)
    # Not a peer's, since the kit looks for the peers itself.
    install(FILES "$<FILTER:$<TARGET_OBJECTS:${target}>,EXCLUDE,/(asio|tbb)_[a-z]+\\.cpp\\.o$>"
            DESTINATION ${objects_dir}/${target} OPTIONAL)
  endforeach()
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  string(REGEX REPLACE "-f[a-z]+-prefix-map=[^ ]*" "" flags
         "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}")
  file(CONFIGURE OUTPUT built-with.cmake @ONLY CONTENT
       "set(built_with [[@kit_toolchain@]])\nset(built_with_flags [[@flags@]])\n")
  install(FILES ${PROJECT_BINARY_DIR}/built-with.cmake DESTINATION ${objects_dir})
endif()

file(RELATIVE_PATH package_to_bin ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/heddle ${CMAKE_INSTALL_FULL_BINDIR})
file(RELATIVE_PATH package_to_kit
     ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/heddle ${CMAKE_INSTALL_FULL_DATADIR}/heddle/kit)
configure_file(scripts/cmake/heddle-check-backend.cmake.in heddle-check-backend.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/heddle-check-backend.cmake
        DESTINATION ${HEDDLE_INSTALL_CMAKEDIR})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "The heddle project")
  set(CPACK_MONOLITHIC_INSTALL ON)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()
