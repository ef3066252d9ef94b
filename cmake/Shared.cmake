# Each library comes in two forms, made of the same object files. The static one is for the program
# and the tests, which reach inside it. The shared one is what every other project gets.

# The number in the sonames. Structs only grow and functions are only added, so it stays put from
# release to release; raise it only when a program that is already linked would break.
set(OPALRAY_ABI 0)

# opalray_add_shared(STATIC NAME [PART...]) adds STATIC-shared, known outside as opalray::NAME.
# PARTs are other static libraries that go into it. Call it once all have their link libraries.
function(opalray_add_shared static name)
  set(shared ${static}-shared)
  set(exports "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map")

  add_library(${shared} SHARED $<TARGET_OBJECTS:${static}>)
  add_library(opalray::${name} ALIAS ${shared})
  add_dependencies(${shared} ${static})
  target_include_directories(${shared} INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")

  get_target_property(libraries ${static} LINK_LIBRARIES)
  foreach(part IN LISTS ARGN)
    target_sources(${shared} PRIVATE $<TARGET_OBJECTS:${part}>)
    get_target_property(more ${part} LINK_LIBRARIES)
    list(REMOVE_ITEM libraries ${part})
    list(APPEND libraries ${more})
  endforeach()
  foreach(ours opalray opalray-io opalray-gl)
    if(ours IN_LIST libraries)
      list(REMOVE_ITEM libraries ${ours})
      target_link_libraries(${shared} PUBLIC ${ours}-shared)
    endif()
  endforeach()
  target_link_libraries(${shared} PRIVATE ${libraries})
  # Sleeping threads would outlive a dlclose().
  target_link_options(${shared} PRIVATE LINKER:-z,nodelete
    "LINKER:--version-script=${exports}" LINKER:--no-undefined LINKER:--as-needed)

  set_target_properties(${shared} PROPERTIES
    OUTPUT_NAME ${static}
    EXPORT_NAME ${name}
    VERSION ${OPALRAY_ABI}.${PROJECT_VERSION}
    SOVERSION ${OPALRAY_ABI}
    LINK_DEPENDS "${exports}"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
    INSTALL_RPATH "$ORIGIN")

  # Otherwise CMake pads the build's run path with empty entries, which mean the working folder.
  if(OPALRAY_INSTALL)
    set_target_properties(${shared} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
  endif()
endfunction()
