heddle_explore_flags()
foreach(list IN ITEMS common gnu clang link)
  list(JOIN heddle_${list}_flags " " ${list}_flags)
endforeach()

# Writes both wrappers into `folder`. They find the other folders relative to themselves.
function(generate_wrappers folder bin_dir library_dir include_dir)
  file(RELATIVE_PATH to_libraries ${bin_dir} ${library_dir})
  file(RELATIVE_PATH to_headers ${bin_dir} ${include_dir})
  foreach(wrapper IN ITEMS c++ cc)
    configure_file(heddle-compiler.in ${folder}/heddle-${wrapper} @ONLY)
  endforeach()
endfunction()

get_target_property(runtime_dir heddle-explore-runtime BINARY_DIR)
set_target_properties(heddle-explore-runtime PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<1:${runtime_dir}>)
generate_wrappers(${PROJECT_BINARY_DIR}/bin
                  ${PROJECT_BINARY_DIR}/bin ${runtime_dir} ${PROJECT_SOURCE_DIR}/include)
configure_file(heddle-explore.specs ${runtime_dir} COPYONLY)
configure_file(heddle-audit ${PROJECT_BINARY_DIR}/bin COPYONLY)

if(HEDDLE_INSTALL)
  generate_wrappers(${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_INSTALL_FULL_BINDIR}
                    ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/heddle-c++ ${CMAKE_CURRENT_BINARY_DIR}/heddle-cc TYPE BIN)
  install(PROGRAMS heddle-audit TYPE BIN)
  install(FILES heddle-explore.specs TYPE LIB)
endif()
