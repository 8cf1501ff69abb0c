# Tools with planted faults. Most are built as a distribution would: stripped, without sanitizers.

function(add_faulty_tool name source)
  add_executable(${name} targets/${source})
  target_compile_options(${name} PRIVATE -fno-sanitize=all -O1 ${ARGN})
  target_link_options(${name} PRIVATE -fno-sanitize=all ${ARGN})
  target_include_directories(${name} SYSTEM PRIVATE
    $<TARGET_PROPERTY:spvmorph_ir,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(${name} PRIVATE spvmorph_warnings Threads::Threads)
endfunction()

add_faulty_tool(planted_target planted.c)
add_faulty_tool(unruly_tool unruly.c)
target_link_options(planted_target PRIVATE -s)
target_link_options(unruly_tool PRIVATE -s)
add_faulty_tool(unruly_debug_tool unruly.c -g)

include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_LINK_OPTIONS -fsanitize=address)
check_c_source_compiles("int main(void) { return 0; }" SPVMORPH_HAS_ASAN)
unset(CMAKE_REQUIRED_LINK_OPTIONS)
if(SPVMORPH_HAS_ASAN)
  add_faulty_tool(planted_target_asan planted.c -fsanitize=address -g)
endif()

add_dependencies(process_test unruly_tool unruly_debug_tool)
target_compile_definitions(process_test PRIVATE UNRULY_TOOL="$<TARGET_FILE:unruly_tool>"
  UNRULY_DEBUG_TOOL="$<TARGET_FILE:unruly_debug_tool>")

add_faulty_tool(rebuilt_tool rebuilt.c -g)
target_link_options(rebuilt_tool PRIVATE -Wl,--build-id=0xab12345678abcdef)
add_faulty_tool(rebuilt_edited_tool rebuilt.c -g -DEDITED)
add_dependencies(symbols_test rebuilt_tool rebuilt_edited_tool)
target_compile_definitions(symbols_test PRIVATE OBJCOPY="${CMAKE_OBJCOPY}"
  FIRST_BUILD="$<TARGET_FILE:rebuilt_tool>" NEXT_BUILD="$<TARGET_FILE:rebuilt_edited_tool>")
