# Builds each seed to NAME.spv, with NAME.facts beside it where there is one, and gives the parent
# the list of those files as SPVMORPH_CORPUS_FILES.

function(find_corpus_tool variable program package)
  find_program(${variable} ${program})
  if(NOT ${variable})
    message(FATAL_ERROR
      "The seed corpus needs ${program}, which was not found. Install the Debian package "
      "${package}, or set ${variable} to the program's path.")
  endif()
endfunction()

find_corpus_tool(SPVMORPH_GLSLANG glslangValidator glslang-tools)
find_corpus_tool(SPVMORPH_SPIRV_OPT spirv-opt spirv-tools)
find_corpus_tool(SPVMORPH_SPIRV_AS spirv-as spirv-tools)

set(corpus_files "")

# add_seed(SOURCE VERSION [OPTIMIZE] [FLAGS FLAG..])
#
# SOURCE is GLSL or, under hlsl/, HLSL, with the stage as its extension, or else assembly (.spvasm).
# VERSION is the SPIR-V version. OPTIMIZE runs spirv-opt -O. FLAGS go to glslang.
function(add_seed source version)
  cmake_parse_arguments(PARSE_ARGV 2 seed "OPTIMIZE" "" "FLAGS")
  if(seed_UNPARSED_ARGUMENTS OR NOT version MATCHES "^1\\.[0-6]$")
    message(FATAL_ERROR "${source}: expected add_seed(SOURCE 1.0..1.6 [OPTIMIZE] [FLAGS FLAG..])")
  endif()

  set(source "${CMAKE_CURRENT_SOURCE_DIR}/${source}")
  get_filename_component(folder "${source}" DIRECTORY)
  get_filename_component(file "${source}" NAME)
  get_filename_component(name "${source}" NAME_WE)
  set(module "${CMAKE_CURRENT_BINARY_DIR}/${name}.spv")
  if(module IN_LIST corpus_files)
    message(FATAL_ERROR "${source}: there is already a seed named ${name}")
  endif()

  if(file MATCHES "\\.spvasm$")
    # Facts name instructions by their numeric ids.
    set(compile "${SPVMORPH_SPIRV_AS}" --preserve-numeric-ids --target-env spv${version})
  else()
    if(version VERSION_EQUAL 1.0)
      set(vulkan 1.0)
    elseif(version VERSION_LESS 1.5)
      set(vulkan 1.1)
    elseif(version VERSION_EQUAL 1.5)
      set(vulkan 1.2)
    else()
      set(vulkan 1.3)
    endif()
    set(compile "${SPVMORPH_GLSLANG}" --quiet --target-env vulkan${vulkan} --target-env spirv${version})
    if(folder MATCHES "/hlsl$")
      list(APPEND compile -D -e main)
    endif()
    list(APPEND compile ${seed_FLAGS})
  endif()

  # The module gets its name last, so that a failed step leaves nothing that looks up to date.
  set(partial "${module}.partial")
  set(optimize "")
  if(seed_OPTIMIZE)
    set(optimize COMMAND "${SPVMORPH_SPIRV_OPT}" -O "${partial}" -o "${partial}")
  endif()

  # Debug information records the source's name as given, so it has to be relative.
  add_custom_command(OUTPUT "${module}"
    COMMAND ${compile} "${file}" -o "${partial}"
    ${optimize}
    COMMAND "${CMAKE_COMMAND}" -E rename "${partial}" "${module}"
    WORKING_DIRECTORY "${folder}"
    DEPENDS "${source}" "${CMAKE_CURRENT_LIST_FILE}"
    COMMENT "Building seed ${name}"
    VERBATIM)
  list(APPEND corpus_files "${module}")

  if(EXISTS "${folder}/${name}.facts")
    set(facts "${CMAKE_CURRENT_BINARY_DIR}/${name}.facts")
    configure_file("${folder}/${name}.facts" "${facts}" COPYONLY)
    list(APPEND corpus_files "${facts}")
  endif()

  set(corpus_files "${corpus_files}" PARENT_SCOPE)
endfunction()

add_seed(glsl/audio_mix.comp 1.5)
add_seed(glsl/bitonic_sort.comp 1.0)
add_seed(glsl/bounds_reduction.comp 1.5 OPTIMIZE)
add_seed(glsl/bvh_query.comp 1.5 OPTIMIZE)
add_seed(glsl/byte_quantize.comp 1.3)
add_seed(glsl/edit_distance.comp 1.2 OPTIMIZE)
add_seed(glsl/game_of_life.comp 1.1 OPTIMIZE)
add_seed(glsl/image_blur.comp 1.0 OPTIMIZE)
add_seed(glsl/ledger_interest.comp 1.5)
add_seed(glsl/level_meter.comp 1.5)
add_seed(glsl/luma_histogram.comp 1.1)
add_seed(glsl/match_finder.comp 1.6 OPTIMIZE)
add_seed(glsl/matrix_multiply.comp 1.2 OPTIMIZE)
add_seed(glsl/particle_update.comp 1.4 FLAGS -g)
add_seed(glsl/point_splat.comp 1.3)
add_seed(glsl/prefix_scan.comp 1.3 OPTIMIZE)
add_seed(glsl/register_machine.comp 1.0)
add_seed(glsl/rolling_hash.comp 1.4 OPTIMIZE)
add_seed(glsl/route_cost.comp 1.3 FLAGS -gVS)
add_seed(glsl/sha256.comp 1.3)
add_seed(glsl/stream_compaction.comp 1.6)
add_seed(glsl/subgroup_summary.comp 1.3)
add_seed(glsl/terrain_generate.comp 1.4 OPTIMIZE)
add_seed(glsl/window_rank.comp 1.3)
# naga accepts these, and must find the atomics in their arrays and structs.
add_seed(glsl/cluster_totals.comp 1.3)
add_seed(glsl/occupancy_bits.comp 1.0 OPTIMIZE)
add_seed(glsl/tile_extremes.comp 1.4 OPTIMIZE)

add_seed(glsl/contact_shadow.frag 1.4)
add_seed(glsl/distance_field_text.frag 1.0)
add_seed(glsl/foliage_gbuffer.frag 1.6 OPTIMIZE)
add_seed(glsl/mobile_decal.frag 1.3)
add_seed(glsl/multi_material.frag 1.5 OPTIMIZE)
add_seed(glsl/pbr_lighting.frag 1.3)
add_seed(glsl/probe_denoise.frag 1.3)
add_seed(glsl/ray_march.frag 1.2 OPTIMIZE)
add_seed(glsl/shadow_filter.frag 1.1 OPTIMIZE FLAGS -g)
add_seed(glsl/sprite_blend.frag 1.0 OPTIMIZE)
add_seed(glsl/tiled_lights.frag 1.4 OPTIMIZE)
add_seed(glsl/tone_map.frag 1.0)
add_seed(glsl/virtual_texture.frag 1.0 FLAGS -gV)

add_seed(glsl/billboard.vert 1.3 OPTIMIZE)
add_seed(glsl/cascade_select.vert 1.3)
add_seed(glsl/morph_targets.vert 1.6)
add_seed(glsl/ocean_waves.vert 1.1 OPTIMIZE)
add_seed(glsl/skinning.vert 1.0 OPTIMIZE)
add_seed(glsl/voxel_unpack.vert 1.2)

add_seed(glsl/wireframe.geom 1.0 OPTIMIZE)
add_seed(glsl/terrain_detail.tesc 1.1)
add_seed(glsl/terrain_displace.tese 1.2 OPTIMIZE)
add_seed(glsl/meshlet_cull.task 1.6)
add_seed(glsl/grass_blade.mesh 1.4 OPTIMIZE)
add_seed(glsl/mirror_bounces.rgen 1.5)
add_seed(glsl/sphere_shell.rint 1.5)
add_seed(glsl/alpha_cutout.rahit 1.4)
add_seed(glsl/textured_surface.rchit 1.5)
add_seed(glsl/sky_gradient.rmiss 1.6)
add_seed(glsl/light_pick.rcall 1.4)

add_seed(hlsl/bindless_material.frag 1.3 FLAGS -fhlsl_functionality1)
add_seed(hlsl/debris_sort.comp 1.0 FLAGS -Od --auto-map-bindings)

add_seed(assembly/delta_encode.spvasm 1.1)
add_seed(assembly/gamma_library.spvasm 1.0)
add_seed(assembly/grid_walk.spvasm 1.0)
add_seed(assembly/height_survey.spvasm 1.3)
add_seed(assembly/horner_kernel.spvasm 1.2)
add_seed(assembly/linked_screens.spvasm 1.3)
add_seed(assembly/lowest_terms.spvasm 1.3)
add_seed(assembly/material_library.spvasm 1.3)
add_seed(assembly/ordered_blend.spvasm 1.3)
add_seed(assembly/ping_pong_crc.spvasm 1.5)
add_seed(assembly/pipe_resample.spvasm 1.2)
add_seed(assembly/recent_history.spvasm 1.6)
add_seed(assembly/shared_palette.spvasm 1.4)
add_seed(assembly/span_clip.spvasm 1.3)
add_seed(assembly/stock_take.spvasm 1.3)
add_seed(assembly/wide_checksum.spvasm 1.3)

# Physical and variable pointers.
add_seed(glsl/tree_lookup.comp 1.5)
add_seed(glsl/pulled_vertices.vert 1.5 OPTIMIZE)
add_seed(assembly/order_book.spvasm 1.5)
add_seed(assembly/window_search.spvasm 1.4)

add_custom_target(corpus ALL DEPENDS ${corpus_files})
set(SPVMORPH_CORPUS_FILES "${corpus_files}" PARENT_SCOPE)
