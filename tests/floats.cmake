# The soak of float-heavy variants, and its own seeds, each with variables and with phis.

set(floats_folder ${CMAKE_CURRENT_BINARY_DIR}/floats)
file(GLOB float_shaders CONFIGURE_DEPENDS floats/*.comp)
file(MAKE_DIRECTORY ${floats_folder})
add_executable(floats_property property/floats.c)
foreach(source ${float_shaders})
  get_filename_component(name ${source} NAME_WE)
  set(stem ${floats_folder}/${name})
  add_custom_command(OUTPUT ${stem}.spv ${stem}_ssa.spv
    COMMAND ${SPVMORPH_GLSLANG} --quiet --target-env vulkan1.2 ${source} -o ${stem}.spv
    COMMAND ${SPVMORPH_SPIRV_OPT} --ssa-rewrite --eliminate-dead-code-aggressive ${stem}.spv
            -o ${stem}_ssa.spv
    DEPENDS ${source} VERBATIM)
  target_sources(floats_property PRIVATE ${stem}.spv)
endforeach()
target_link_libraries(floats_property PRIVATE allocator test_support)
target_compile_definitions(floats_property PRIVATE FLOATS_FOLDER="${floats_folder}")
# Only the seeds, since about one variant in 200 meets a real bug of Debian's spirv-opt.
add_test(NAME floats_property COMMAND floats_property --own-seeds --variants 0)
