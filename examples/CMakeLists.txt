# A project of its own, which uses an installed libspvmorph. See docs/library.md.
cmake_minimum_required(VERSION 3.16)
project(spvmorph_examples LANGUAGES C)

find_package(spvmorph 0.1 REQUIRED)

add_executable(find_and_shrink find_and_shrink.c)
target_link_libraries(find_and_shrink PRIVATE spvmorph::spvmorph)

option(BUILD_FUZZER "Build the fuzzer too (needs clang)" OFF)
if(BUILD_FUZZER)
  add_executable(strip_fuzzer strip_fuzzer.c)
  target_compile_options(strip_fuzzer PRIVATE -fsanitize=fuzzer,address)
  target_link_options(strip_fuzzer PRIVATE -fsanitize=fuzzer,address)
  target_link_libraries(strip_fuzzer PRIVATE spvmorph::spvmorph)
endif()

# A runner does not use libspvmorph. See docs/runners.md.
option(BUILD_RUNNER "Build the runner too (needs Jansson and the Vulkan loader)" OFF)
if(BUILD_RUNNER)
  add_executable(vulkan_runner vulkan_runner.c)
  target_link_libraries(vulkan_runner PRIVATE jansson vulkan)
endif()
