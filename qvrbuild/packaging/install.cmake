# What `cmake --install` and CPack deliver.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(made ${CMAKE_CURRENT_BINARY_DIR}/packaging)
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/qvrbuild)

install(TARGETS qvrbuild)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples TYPE DOC)

# The program writes these from its own tables, each time that it is linked.
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    message(STATUS "The manual page and completions are left out: qvrbuild cannot run here")
else()
    add_custom_command(
        TARGET qvrbuild POST_BUILD
        COMMAND qvrbuild manual > packaging/qvrbuild.1
        COMMAND qvrbuild completion bash > packaging/qvrbuild
        COMMAND qvrbuild completion zsh > packaging/_qvrbuild
        BYPRODUCTS ${made}/qvrbuild.1 ${made}/qvrbuild ${made}/_qvrbuild
        VERBATIM)
    install(FILES ${made}/qvrbuild.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES ${made}/qvrbuild DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
    install(FILES ${made}/_qvrbuild DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
endif()

configure_package_config_file(
    ${CMAKE_CURRENT_LIST_DIR}/qvrbuildConfig.cmake.in ${made}/qvrbuildConfig.cmake
    INSTALL_DESTINATION ${package_folder} PATH_VARS CMAKE_INSTALL_BINDIR)
write_basic_package_version_file(${made}/qvrbuildConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES ${made}/qvrbuildConfig.cmake ${made}/qvrbuildConfigVersion.cmake
              ${CMAKE_CURRENT_LIST_DIR}/qvrbuildAddProject.cmake
        DESTINATION ${package_folder})

set(CPACK_GENERATOR TGZ)
find_program(QVRBUILD_SHLIBDEPS dpkg-shlibdeps)
if(QVRBUILD_SHLIBDEPS)
    list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME qvrbuild-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The qvrbuild developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "compiler and build tool for QVR models")
set(CPACK_PACKAGE_DESCRIPTION
    "It turns models in the probabilistic language QVR into programs for Stan,
NumPyro and other targets, with the same density as the source or a clear
refusal.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                                GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian.cmake)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "/\\.[a-z]+[-_]cache/" "/__pycache__/" "/qvr-out/"
                              "^${PROJECT_SOURCE_DIR}/build[^/]*/")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
# The libraries and their versions are read from the binary.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS ninja-build)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS git)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, guile-3.0 | chezscheme, jags, python3")
include(CPack)
