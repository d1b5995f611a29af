# qvrbuild_add_project(<name> [SOURCE_DIR <dir>] [OUTPUT_DIR <dir>] [EXCLUDE_FROM_ALL]
#                      [OUTPUTS <file>...] [DEPENDS <file or target>...] [OPTIONS <option>...])
#
# The target runs `qvrbuild all` on every build. That judges by contents and rewrites only what
# differs, so modules come and go without CMake running again.

cmake_policy(VERSION 3.22)

# Adds an argument to a script, as text whatever it holds.
function(_qvrbuild_append_argument variable text)
    string(REGEX REPLACE "[\\\"$]" "\\\\\\0" text "${text}")
    set(${variable} "${${variable}} \"${text}\"" PARENT_SCOPE)
endfunction()

function(qvrbuild_add_project name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "EXCLUDE_FROM_ALL" "SOURCE_DIR;OUTPUT_DIR"
                          "OUTPUTS;DEPENDS;OPTIONS")
    if(DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "qvrbuild_add_project: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
    endif()
    if(NOT DEFINED arg_OUTPUT_DIR)
        set(arg_OUTPUT_DIR "${name}-out")
    endif()
    cmake_path(APPEND CMAKE_CURRENT_SOURCE_DIR "${arg_SOURCE_DIR}" OUTPUT_VARIABLE source)
    cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIR BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE
               OUTPUT_VARIABLE out)
    # qvrbuild itself would go on to the folders above.
    if(NOT EXISTS "${source}/project.yaml")
        message(FATAL_ERROR "qvrbuild_add_project: there is no project.yaml in ${source}")
    endif()

    # Paths travel in a script, since no quoting gets every character through Make and its shell.
    get_target_property(program qvrbuild::qvrbuild IMPORTED_LOCATION)
    set(script [[
if("$ENV{QVRBUILD_CACHE_DIR}" STREQUAL "")
    set(ENV{QVRBUILD_CACHE_DIR}]])
    _qvrbuild_append_argument(script "${CMAKE_BINARY_DIR}/.qvr-cache")
    string(APPEND script ")\nendif()\n")
    # The Ninja that drives this build need not be on PATH.
    if(CMAKE_GENERATOR MATCHES "^Ninja")
        string(APPEND script "if(NOT DEFINED ENV{QVRBUILD_NINJA})\n    set(ENV{QVRBUILD_NINJA}")
        _qvrbuild_append_argument(script "${CMAKE_MAKE_PROGRAM}")
        string(APPEND script ")\nendif()\n")
    endif()
    string(APPEND script "execute_process(COMMAND")
    foreach(argument "${program}" all "--directory=${source}" "--out=${out}" ${arg_OPTIONS})
        _qvrbuild_append_argument(script "${argument}")
    endforeach()
    string(APPEND script " RESULT_VARIABLE status)\n"
           "if(NOT status EQUAL 0)\n    message(FATAL_ERROR \"qvrbuild failed\")\nendif()\n")
    file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}-qvrbuild.cmake" "${script}")

    set(outputs "")
    foreach(output IN LISTS arg_OUTPUTS)
        cmake_path(ABSOLUTE_PATH output BASE_DIRECTORY "${out}" NORMALIZE)
        list(APPEND outputs "${output}")
    endforeach()
    set(by_default ALL)
    if(arg_EXCLUDE_FROM_ALL)
        set(by_default "")
    endif()
    add_custom_target(
        ${name} ${by_default}
        COMMAND "${CMAKE_COMMAND}" -P "CMakeFiles/${name}-qvrbuild.cmake"
        BYPRODUCTS ${outputs}
        DEPENDS ${arg_DEPENDS}
        COMMENT "Building the QVR project ${name}"
        VERBATIM)
    set(${name}_OUTPUT_DIR "${out}" PARENT_SCOPE)
endfunction()
