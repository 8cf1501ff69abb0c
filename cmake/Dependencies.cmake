# Finds what spvmorph is built on. `scripts/quickstart` installs all of it on Debian and Ubuntu.
# To use another SPIRV-Tools, put its prefix in CMAKE_PREFIX_PATH.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET libprotobuf-c)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.30)
pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng>=1.6.22)
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw)

function(require variable package)
  if(NOT ${variable})
    message(FATAL_ERROR "${variable} was not found. On Debian and Ubuntu, install ${package}.")
  endif()
endfunction()

find_program(PROTOC protoc-c)
require(PROTOC protobuf-c-compiler)
find_path(SPIRV_HEADERS_INCLUDE spirv/unified1/spirv.core.grammar.json)
require(SPIRV_HEADERS_INCLUDE spirv-headers)
find_path(SPIRV_TOOLS_INCLUDE spirv-tools/libspirv.h)
find_library(SPIRV_TOOLS_LIBRARY SPIRV-Tools)
require(SPIRV_TOOLS_LIBRARY "spirv-tools (and spirv-tools-dev, where that exists)")
require(SPIRV_TOOLS_INCLUDE "spirv-tools (and spirv-tools-dev, where that exists)")

# Only the headers are needed to build: the Vulkan loader is opened at run time.
find_path(VULKAN_HEADERS_INCLUDE vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK}/include)
require(VULKAN_HEADERS_INCLUDE libvulkan-dev)
file(STRINGS ${VULKAN_HEADERS_INCLUDE}/vulkan/vulkan_core.h vulkan_1_3 REGEX "define VK_VERSION_1_3")
if(NOT vulkan_1_3)
  message(FATAL_ERROR "The Vulkan headers in ${VULKAN_HEADERS_INCLUDE} are older than 1.3. "
                      "Set VULKAN_HEADERS_INCLUDE to a folder with newer ones.")
endif()
include_directories(SYSTEM ${VULKAN_HEADERS_INCLUDE})

# Optional: with wgpu-native, the naga target works where there is no naga command.
set(SPVMORPH_WGPU "$ENV{SPVMORPH_WGPU}" CACHE PATH "The prefix of wgpu-native and its headers")
find_path(WGPU_INCLUDE wgpu.h HINTS ${SPVMORPH_WGPU}/include PATH_SUFFIXES webgpu)
find_library(WGPU_LIBRARY wgpu_native HINTS ${SPVMORPH_WGPU}/lib)
if(SPVMORPH_WGPU)
  if(NOT WGPU_INCLUDE OR NOT WGPU_LIBRARY)
    message(FATAL_ERROR "SPVMORPH_WGPU: ${SPVMORPH_WGPU} lacks wgpu.h or libwgpu_native.")
  endif()
endif()

# Optional: the validator allocates all the time. Sanitizers bring an allocator of their own.
add_library(allocator INTERFACE)
find_library(MIMALLOC_LIBRARY mimalloc)
find_path(MIMALLOC_INCLUDE mimalloc.h)
if(SPVMORPH_MIMALLOC AND MIMALLOC_LIBRARY AND MIMALLOC_INCLUDE AND NOT SPVMORPH_SANITIZE
   AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize=")
  target_link_libraries(allocator INTERFACE ${MIMALLOC_LIBRARY})
  target_include_directories(allocator SYSTEM INTERFACE ${MIMALLOC_INCLUDE})
  target_compile_definitions(allocator INTERFACE SPVMORPH_MIMALLOC)
endif()

add_library(spirv_tools INTERFACE)
target_include_directories(spirv_tools SYSTEM INTERFACE
  ${SPIRV_TOOLS_INCLUDE} ${SPIRV_HEADERS_INCLUDE})
target_link_libraries(spirv_tools INTERFACE
  ${SPIRV_TOOLS_LIBRARY} ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})

# What differs between releases of SPIRV-Tools.
file(READ ${SPIRV_TOOLS_INCLUDE}/spirv-tools/libspirv.h libspirv_header)
if(libspirv_header MATCHES "\nconst uint32_t kDefaultMaxIdBound")
  target_compile_definitions(spirv_tools INTERFACE SPVMORPH_HEADER_DEFINES_ID_BOUND)
endif()
if(libspirv_header MATCHES "SetAllowOffsetTextureOperand"
   AND libspirv_header MATCHES "SetAllowVulkan32BitBitwise")
  target_compile_definitions(spirv_tools INTERFACE SPVMORPH_HAS_NEWER_RELAXATIONS)
endif()
