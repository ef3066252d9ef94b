# opalray_embed(TARGET NAME FILE) compiles FILE into TARGET as
#
#   extern const char NAME[];       // the bytes, then a NUL
#   extern const size_t NAME_size;  // without the NUL
#
# so that the program runs from any folder. Run as a script, this file writes that source.

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ "${FILE}" hex HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
  file(WRITE "${OUTPUT}"
       "#include <stddef.h>\n"
       "const char ${NAME}[] = {${bytes}0};\n"
       "const size_t ${NAME}_size = sizeof ${NAME} - 1;\n")
  return()
endif()

function(opalray_embed target name file)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.c")
  cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DNAME=${name}" "-DFILE=${file}" "-DOUTPUT=${output}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS "${file}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
endfunction()

# Embeds files of shaders/: quad.vert becomes opr_shader_quad_vert.
function(opalray_embed_shaders target)
  foreach(file IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "opr_shader_${file}" name)
    opalray_embed(${target} ${name} "shaders/${file}")
  endforeach()
endfunction()

# opalray_find_font(VARIABLE FILE PURPOSE) finds one of the DejaVu fonts.
function(opalray_find_font variable file purpose)
  find_file(${variable} ${file} REQUIRED NO_CMAKE_FIND_ROOT_PATH
    PATHS /usr/share/fonts /usr/local/share/fonts
    PATH_SUFFIXES truetype/dejavu dejavu-sans-mono-fonts dejavu-sans-fonts dejavu TTF
    DOC "The font of ${purpose} (Debian: fonts-dejavu-core)")
endfunction()
