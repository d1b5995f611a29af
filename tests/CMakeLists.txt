pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

qvr_library(qvr_test_support tests/support qvr_tool PkgConfig::CMOCKA)

# Each file in unit/ is one cmocka program.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
foreach(source ${unit_tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE qvr_test_support)
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

add_executable(stopwatch benchmark/stopwatch.c)
target_link_libraries(stopwatch PRIVATE qvr_tool)

add_executable(tabulate numeric/tabulate.c)
target_link_libraries(tabulate PRIVATE qvr_tool)

add_library(faults MODULE e2e/faults.c)
set_target_properties(faults PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY
                                                  ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
# It is preloaded into children too, which lack the runtimes that Clang links into each program.
if(QVRBUILD_FUZZ)
    target_compile_options(faults PRIVATE -fno-sanitize=all -fno-sanitize-coverage=${FUZZ_COVERAGE})
    target_link_options(faults PRIVATE -fno-sanitize=all)
endif()

add_subdirectory(fuzz)
