# The manual, the manual page, bash completion, and the Debian package that `cpack` builds.

set(manual_page ${PROJECT_BINARY_DIR}/spvmorph.1.gz)
add_custom_command(
  OUTPUT ${manual_page}
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/packaging/manual_page.py
          $<TARGET_FILE:spvmorph> ${manual_page}
  DEPENDS spvmorph packaging/manual_page.py
  VERBATIM)
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_target(manual_page ALL DEPENDS ${manual_page})
  install(FILES ${manual_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
install(FILES packaging/completion.sh RENAME spvmorph
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
# This leaves out spvmorph-naga, which needs a library that Debian does not have.
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};spvmorph;Unspecified;/")
set(CPACK_PACKAGE_CONTACT "The spvmorph project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "structure-aware fuzzer for the consumers of SPIR-V")
set(CPACK_PACKAGE_DESCRIPTION
  "spvmorph changes a valid module in small steps that keep its meaning, tests
optimizers, translators and drivers on the result, and minimizes what fails.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# So that a campaign always has a target.
set(CPACK_DEBIAN_PACKAGE_DEPENDS spirv-tools)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "spirv-cross, glslang-tools, libvulkan1")
# For linking with libspvmorph.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libprotobuf-c-dev, libjansson-dev, libxxhash-dev, libdw-dev")
include(CPack)
