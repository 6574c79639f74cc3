# The headers and the two package descriptions. Each finds its files relative to itself, so an
# installed tree may be moved. Targets are installed where they are defined.

include(CMakePackageConfigHelpers)

install(DIRECTORY include/heddle TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

install(EXPORT heddle-targets NAMESPACE heddle:: DESTINATION ${HEDDLE_INSTALL_CMAKEDIR})
write_basic_package_version_file(heddle-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES scripts/cmake/heddle-config.cmake ${PROJECT_BINARY_DIR}/heddle-config-version.cmake
        DESTINATION ${HEDDLE_INSTALL_CMAKEDIR})
if(HEDDLE_EXPLORER)
  install(FILES scripts/cmake/heddle-explore.cmake DESTINATION ${HEDDLE_INSTALL_CMAKEDIR} OPTIONAL)
endif()

file(RELATIVE_PATH pkgconfig_to_headers
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(scripts/cmake/heddle.pc.in heddle.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/heddle.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
