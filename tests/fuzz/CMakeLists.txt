# Without libFuzzer the harnesses are only compiled, which keeps them in step with the code.
add_library(qvr_fuzz_harness OBJECT harness.c)
add_library(qvr_fuzz_mutator OBJECT mutator.c)
target_link_libraries(qvr_fuzz_harness PUBLIC qvr_tool)
target_link_libraries(qvr_fuzz_mutator PUBLIC qvr_tool)
# For memmem.
target_compile_definitions(qvr_fuzz_harness PRIVATE _GNU_SOURCE)
# The paths of the mutator are no news.
if(QVRBUILD_FUZZ)
    target_compile_options(qvr_fuzz_mutator PRIVATE -fno-sanitize-coverage=${FUZZ_COVERAGE})
endif()

add_executable(write_records write_records.c small_project.c)
target_link_libraries(write_records PRIVATE qvr_tool)

add_custom_target(fuzzers)
add_dependencies(fuzzers qvrbuild write_records)

file(GLOB harnesses CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${harnesses})
    get_filename_component(name ${source} NAME_WE)
    if(QVRBUILD_FUZZ)
        add_executable(${name} ${source})
        target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    else()
        add_library(${name} OBJECT ${source})
    endif()
    target_link_libraries(${name} PRIVATE qvr_fuzz_harness)
    if(NOT name STREQUAL fuzz_records)
        target_link_libraries(${name} PRIVATE qvr_fuzz_mutator)
    endif()
    add_dependencies(fuzzers ${name})
endforeach()
target_sources(fuzz_records PRIVATE in_build.c recency.c small_project.c)
