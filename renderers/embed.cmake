# Embeds files in the binary. Included, this defines qvr_embed; run as a script, it does the work.

set(QVR_PROBING ${CMAKE_CURRENT_LIST_DIR}/common/python/probing.py)
set(QVR_JULIA_PROBING ${CMAKE_CURRENT_LIST_DIR}/common/julia/probing.jl)

if(CMAKE_SCRIPT_MODE_FILE)
    file(READ ${INPUT} text)
    # A probe runs as one file, so what Python's probes share takes the place of its import.
    if(text MATCHES "from renderers.common.python.probing import [^\n]*\n")
        file(READ ${QVR_PROBING} probing)
        string(REPLACE "${CMAKE_MATCH_0}" "${probing}" text "${text}")
    endif()
    # Likewise for Julia's.
    file(READ ${QVR_JULIA_PROBING} probing)
    string(REPLACE "include(\"../common/julia/probing.jl\")\n" "${probing}" text "${text}")
    string(HEX "${text}" digits)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${digits}")
    file(WRITE ${OUTPUT} "const char ${SYMBOL}[] = {${characters}0};\n")
    return()
endif()

# Adds each file, named from the current folder, to a library as a C string. The text of
# `stan/probe.cpp` is declared as `extern const char EMBEDDED_STAN_PROBE_CPP[];`.
function(qvr_embed library)
    foreach(file ${ARGN})
        string(REPLACE "../" "" name ${file})
        string(MAKE_C_IDENTIFIER "EMBEDDED_${name}" symbol)
        string(TOUPPER ${symbol} symbol)
        set(input ${CMAKE_CURRENT_SOURCE_DIR}/${file})
        set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.c)
        add_custom_command(
            OUTPUT ${output}
            COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${output} -DSYMBOL=${symbol}
                    -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
            DEPENDS ${input} ${QVR_PROBING} ${QVR_JULIA_PROBING}
                    ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
            COMMENT "Embedding ${file}"
            VERBATIM)
        target_sources(${library} PRIVATE ${output})
    endforeach()
endfunction()
