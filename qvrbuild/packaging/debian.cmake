# Run by CPack on the staged files: puts some where Debian looks for them.

if(NOT CPACK_GENERATOR STREQUAL "DEB")
    return()
endif()
set(share "${CPACK_TEMPORARY_INSTALL_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share")
file(RENAME "${share}/doc/qvrbuild/LICENSE" "${share}/doc/qvrbuild/copyright")
# The README links to it.
file(CREATE_LINK copyright "${share}/doc/qvrbuild/LICENSE" SYMBOLIC)
if(EXISTS "${share}/man/man1/qvrbuild.1")
    file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
    execute_process(COMMAND gzip -9n "${share}/man/man1/qvrbuild.1" COMMAND_ERROR_IS_FATAL ANY)
endif()
