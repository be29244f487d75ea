# tela_embed(SYMBOL FOLDER PATTERNS... [DROP SUFFIX]) makes SYMBOL.c in the current binary folder. It
# holds the text files that match under FOLDER, as the array of core/embedded.h, named by their paths
# less SUFFIX. The build writes it again when one is changed, added or removed.
function(tela_embed symbol folder)
  cmake_parse_arguments(PARSE_ARGV 2 embed "" "DROP" "")
  list(TRANSFORM embed_UNPARSED_ARGUMENTS PREPEND ${folder}/ OUTPUT_VARIABLE patterns)
  file(GLOB paths CONFIGURE_DEPENDS ${patterns})
  add_custom_command(OUTPUT ${symbol}.c
    COMMAND ${CMAKE_COMMAND} -Dsymbol=${symbol} "-Dfolder=${folder}" "-Dpaths=${paths}"
            -Ddrop=${embed_DROP} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${paths} ${CMAKE_CURRENT_FUNCTION_LIST_FILE} VERBATIM)
endfunction()

if(NOT CMAKE_SCRIPT_MODE_FILE)
  return()
endif()

set(names "")
foreach(path IN LISTS paths)
  file(RELATIVE_PATH name ${folder} ${path})
  if(drop)
    string(REPLACE ${drop} "" name ${name})
  endif()
  list(APPEND names ${name})
endforeach()
list(SORT names)

set(rows "")
foreach(name IN LISTS names)
  file(READ ${folder}/${name}${drop} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1, " bytes "${bytes}")
  string(APPEND rows "    {\"${name}\", (const char *)(const unsigned char[]){${bytes}0}},\n")
endforeach()
file(WRITE ${symbol}.c
  "#include \"core/embedded.h\"\n\nconst tela_embedded ${symbol}[] = {\n${rows}    {0}};\n")
