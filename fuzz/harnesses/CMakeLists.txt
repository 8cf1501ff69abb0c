# The ready harnesses. Only the code under test gives coverage, so their own sources give none.

set(SPVMORPH_FUZZ_SPIRV_TOOLS "" CACHE PATH
    "A build or install tree of an instrumented SPIRV-Tools to fuzz")
set(SPVMORPH_FUZZ_SPIRV_CROSS "" CACHE PATH
    "A build or install tree of an instrumented SPIRV-Cross to fuzz")
set(CMAKE_CXX_STANDARD 17)

# The built-in seeds as sequences with no steps, which unlike modules carry their facts.
set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
set(seed_corpus ${CMAKE_CURRENT_BINARY_DIR}/seed_corpus.zip)
set(modules ${SPVMORPH_CORPUS_FILES})
list(FILTER modules INCLUDE REGEX "\\.spv$")
# Debian 12's spirv-opt or SPIRV-Cross fails on these as they are, which would end a run at its start.
set(failing_seeds byte_quantize material_library mobile_decal order_book recent_history stock_take
                  textured_surface tree_lookup virtual_texture window_search)
foreach(module ${modules})
  get_filename_component(seed ${module} NAME_WE)
  if(seed IN_LIST failing_seeds)
    continue()
  endif()
  list(APPEND sequences ${seed}.transformations)
  list(APPEND write_sequences
    COMMAND spvmorph fuzz builtin:${seed} --steps 0 --seed 0 --quiet -o ${seed}.spv)
endforeach()
file(MAKE_DIRECTORY ${seeds})
add_custom_command(OUTPUT ${seed_corpus}
  ${write_sequences}
  COMMAND ${CMAKE_COMMAND} -E tar cf ${seed_corpus} --format=zip ${sequences}
  WORKING_DIRECTORY ${seeds}
  DEPENDS spvmorph
  COMMENT "Packing the fuzzers' seed corpus"
  VERBATIM)
add_custom_target(seed_corpus DEPENDS ${seed_corpus})

function(add_harness name source consumer)
  add_fuzzer(${name} SOURCES ${source} LIBRARIES spvmorph_library ${consumer})
  target_compile_options(${name} PRIVATE -Wall -Wextra -fno-sanitize=fuzzer-no-link
                                         $<$<BOOL:${SPVMORPH_WERROR}>:-Werror>)
  add_dependencies(${name} seed_corpus)
  set(program ${PROJECT_BINARY_DIR}/fuzzers/${name})
  add_custom_command(TARGET ${name} POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E copy ${seed_corpus} ${program}_seed_corpus.zip
    VERBATIM)
  configure_file(harness.options ${program}.options COPYONLY)
endfunction()

# find_consumer(TARGET OPTION HEADER LIBRARY..) makes TARGET from the tree that OPTION names, and
# fails if it cannot. If OPTION is empty, it makes it from the system's files, if they are there.
function(find_consumer target option header)
  set(tree "${${option}}")
  set(where "")
  if(tree)
    if(EXISTS ${tree}/CMakeCache.txt)
      load_cache(${tree} READ_WITH_PREFIX tree_ CMAKE_HOME_DIRECTORY)
    endif()
    set(where PATHS ${tree} ${tree_CMAKE_HOME_DIRECTORY} NO_DEFAULT_PATH)
  endif()
  find_path(found ${header} ${where} PATH_SUFFIXES include include/spirv_cross spirv_cross)
  set(folder ${found})
  set(missing ${header})
  foreach(library ${ARGN})
    if(found)
      unset(found CACHE)
      find_library(found ${library} ${where}
                   PATH_SUFFIXES lib lib64 lib/${CMAKE_LIBRARY_ARCHITECTURE} source source/opt)
      list(APPEND libraries ${found})
      set(missing lib${library})
    endif()
  endforeach()
  if(found)
    add_library(${target} INTERFACE IMPORTED GLOBAL)
    target_include_directories(${target} SYSTEM INTERFACE ${folder})
    target_link_libraries(${target} INTERFACE ${libraries})
  elseif(tree)
    message(SEND_ERROR "${option}: there is no ${missing} in ${tree}.")
  else()
    message(STATUS "Leaving out the fuzzers that need ${missing}, which was not found")
  endif()
  unset(found CACHE)
endfunction()

find_consumer(fuzzed_spirv_tools SPVMORPH_FUZZ_SPIRV_TOOLS spirv-tools/optimizer.hpp
              SPIRV-Tools-opt SPIRV-Tools)
if(TARGET fuzzed_spirv_tools)
  add_harness(spirv_opt_fuzzer spirv_opt.cpp fuzzed_spirv_tools)
  add_harness(spirv_val_fuzzer spirv_val.c fuzzed_spirv_tools)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/benchmarks/libfuzzer benchmark)
endif()

find_consumer(fuzzed_spirv_cross SPVMORPH_FUZZ_SPIRV_CROSS spirv_cross_c.h spirv-cross-c-shared)
if(TARGET fuzzed_spirv_cross)
  add_harness(spirv_cross_fuzzer spirv_cross.c fuzzed_spirv_cross)
endif()
