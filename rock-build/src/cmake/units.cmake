# Regroups the sources of a finished CMake target into units that #include many files each.
# CMake's own unity builds can neither order their units nor give them different flags.

# Moves the target's sources that match `pattern` into one unit.
function(rock_unit target name pattern host_only undefine)
  get_target_property(sources ${target} SOURCES)
  get_target_property(folder ${target} SOURCE_DIR)
  list(REMOVE_DUPLICATES sources)
  set(members ${sources})
  list(FILTER members INCLUDE REGEX "${pattern}")
  if(NOT members)
    message(FATAL_ERROR "unit ${name} matches none of the files that ${target} has left")
  endif()
  list(REMOVE_ITEM sources ${members})
  set_property(TARGET ${target} PROPERTY SOURCES ${sources})

  set(unit "${CMAKE_BINARY_DIR}/units/${name}.cpp")
  set(text "")
  foreach(member IN LISTS members)
    cmake_path(ABSOLUTE_PATH member BASE_DIRECTORY "${folder}")
    get_property(definitions SOURCE "${member}" TARGET_DIRECTORY ${target} PROPERTY COMPILE_DEFINITIONS)
    if(text AND NOT "${definitions}" STREQUAL "${shared}")
      message(FATAL_ERROR "unit ${name} mixes files that have different definitions: ${member}")
    endif()
    set(shared "${definitions}")
    string(APPEND text "#include \"${member}\"\n")
    foreach(macro IN LISTS undefine)
      string(APPEND text "#undef ${macro}\n")
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT "${unit}" CONTENT "@text@" @ONLY)

  set_property(SOURCE "${unit}" TARGET_DIRECTORY ${target} PROPERTY COMPILE_DEFINITIONS ${shared})
  # Clang names a HIP file's private symbols by a hash of its path, and in a host-only compile by
  # nothing, so two of those would clash. The unit's name serves in both cases, on any machine.
  set(options -cuid=${target}/${name} -Xclang=-cuid=${target}/${name})
  if(host_only)
    list(APPEND options --offload-host-only)
  endif()
  set_property(SOURCE "${unit}" TARGET_DIRECTORY ${target} PROPERTY COMPILE_OPTIONS ${options})
  set_property(TARGET ${target} APPEND PROPERTY ROCK_UNITS "${unit}")
endfunction()

# Puts the units before the files that are left. Ninja starts them in this order.
function(rock_finish_units target)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  get_property(units TARGET ${target} PROPERTY ROCK_UNITS)
  set_property(TARGET ${target} PROPERTY SOURCES ${units} ${sources})
  # Device code that a host-only unit lacks is an undefined symbol; make that fail the link.
  set_property(TARGET ${target} APPEND PROPERTY LINK_OPTIONS LINKER:--no-undefined)
endfunction()
