# What vulkan_test runs: shaders, and a layer that makes any driver misbehave.

set(vulkan_folder ${CMAKE_CURRENT_BINARY_DIR}/vulkan)
file(GLOB vulkan_shaders CONFIGURE_DEPENDS vulkan/*.comp)
file(MAKE_DIRECTORY ${vulkan_folder})
foreach(source ${vulkan_shaders})
  get_filename_component(name ${source} NAME_WE)
  add_custom_command(OUTPUT ${vulkan_folder}/${name}.spv
    COMMAND ${SPVMORPH_GLSLANG} --quiet --target-env vulkan1.2 ${source}
            -o ${vulkan_folder}/${name}.spv
    DEPENDS ${source} VERBATIM)
  target_sources(vulkan_test PRIVATE ${vulkan_folder}/${name}.spv)
endforeach()
add_dependencies(vulkan_resources_test vulkan_test)
target_compile_definitions(vulkan_resources_test PRIVATE VULKAN_FOLDER="${vulkan_folder}")

file(GLOB pipeline_shaders CONFIGURE_DEPENDS vulkan/stages/* vulkan/drawn/*)
foreach(source ${pipeline_shaders})
  get_filename_component(name ${source} NAME)
  add_custom_command(OUTPUT ${vulkan_folder}/${name}.spv
    COMMAND ${SPVMORPH_GLSLANG} --quiet --target-env vulkan1.2 ${source}
            -o ${vulkan_folder}/${name}.spv
    DEPENDS ${source} VERBATIM)
  target_sources(pipelines_test PRIVATE ${vulkan_folder}/${name}.spv)
endforeach()
target_compile_definitions(pipelines_test PRIVATE VULKAN_FOLDER="${vulkan_folder}")

add_library(faulty_layer MODULE vulkan/faulty_layer.c)
target_link_libraries(faulty_layer PRIVATE spvmorph_warnings)
target_include_directories(faulty_layer SYSTEM PRIVATE ${SPIRV_HEADERS_INCLUDE})
file(GENERATE OUTPUT ${vulkan_folder}/faulty_layer.json
     INPUT ${CMAKE_CURRENT_SOURCE_DIR}/vulkan/faulty_layer.json)
add_dependencies(vulkan_test faulty_layer)
target_compile_definitions(vulkan_test PRIVATE VULKAN_FOLDER="${vulkan_folder}")
add_dependencies(postmortem_test faulty_layer)
target_compile_definitions(postmortem_test PRIVATE VULKAN_FOLDER="${vulkan_folder}")
add_dependencies(target_test faulty_layer)
target_compile_definitions(target_test PRIVATE VULKAN_FOLDER="${vulkan_folder}")

add_executable(vulkan_runner ${PROJECT_SOURCE_DIR}/examples/vulkan_runner.c)
target_link_libraries(vulkan_runner PRIVATE PkgConfig::JANSSON vulkan)

include(${CMAKE_CURRENT_SOURCE_DIR}/floats.cmake)
