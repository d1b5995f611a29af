find_package(Threads REQUIRED)
qvr_library(qvr_tool qvrbuild qvr_elab qvr_machine qvr_renderers qvr_migrate qvr_cache
            PkgConfig::YAML Threads::Threads)
# For the type of a folder's entries, which saves a stat of each.
target_compile_definitions(qvr_tool PRIVATE _DEFAULT_SOURCE)

file(GLOB starter_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} starter/*)
qvr_embed(qvr_tool ${starter_files} cli/completion.sh)
# SARIF describes each code in the words of the manual.
qvr_embed(qvr_tool ../docs/diagnostics.md)

# The build identity enters the cache's keys, so that no build trusts what another compiled.
file(GLOB_RECURSE identity_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/compiler/*
     ${PROJECT_SOURCE_DIR}/renderers/* ${PROJECT_SOURCE_DIR}/migrate/*
     ${PROJECT_SOURCE_DIR}/cache/* ${PROJECT_SOURCE_DIR}/qvrbuild/*)
list(FILTER identity_sources INCLUDE REGEX "\\.(c|h|def|py|jl|js|wppl|scm|church|cpp|sh)$")
set(identity ${CMAKE_CURRENT_BINARY_DIR}/identity)
file(GENERATE OUTPUT ${identity}.list CONTENT "${identity_sources}")
add_custom_command(
    OUTPUT ${identity}.c
    COMMAND ${CMAKE_COMMAND} -DLIST=${identity}.list -DOUTPUT=${identity}.c
            -DVERSION=${PROJECT_VERSION} -DTOOLCHAIN=${CMAKE_C_COMPILER_ID}${CMAKE_C_COMPILER_VERSION}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/identity.cmake
    DEPENDS ${identity_sources} ${identity}.list identity.cmake
    COMMENT "Hashing the sources for the build identity"
    VERBATIM)
target_sources(qvr_tool PRIVATE ${identity}.c)

add_executable(qvrbuild main.c)
target_link_libraries(qvrbuild PRIVATE qvr_tool)
include(packaging/install.cmake)
