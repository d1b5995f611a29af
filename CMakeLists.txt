cmake_minimum_required(VERSION 3.22)
project(qvrbuild VERSION 0.1.0 LANGUAGES C)

option(QVRBUILD_TESTS "Build the tests, which need cmocka" OFF)
option(QVRBUILD_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(QVRBUILD_FUZZ "Instrument the sanitizers' build for libFuzzer, which needs Clang" OFF)
option(QVRBUILD_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_definitions(_XOPEN_SOURCE=700)
# Contraction into fused multiply-adds would make log joints differ between processors.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wvla -Wstrict-prototypes
                    -Wmissing-prototypes -ffp-contract=off)
# Unlike GCC, Clang asks for every field of an inner initializer where the outer one has designators.
add_compile_options($<$<C_COMPILER_ID:Clang,AppleClang>:-Wno-missing-field-initializers>)
if(QVRBUILD_WERROR)
    add_compile_options(-Werror)
endif()
if(QVRBUILD_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g -O1)
    add_link_options(-fsanitize=address,undefined)
endif()
if(QVRBUILD_FUZZ)
    # Only edges are counted, since tracing comparisons too would halve the speed of the tests.
    set(FUZZ_COVERAGE inline-8bit-counters,pc-table)
    add_compile_options(-fsanitize-coverage=${FUZZ_COVERAGE} -gline-tables-only)
    # Every start would relocate the table of edges.
    string(APPEND CMAKE_EXE_LINKER_FLAGS " -no-pie")
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(LIBMD REQUIRED IMPORTED_TARGET libmd)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(LZ4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
# libcsv has no pkg-config file.
find_library(LIBCSV csv REQUIRED)

include_directories(${PROJECT_SOURCE_DIR}/compiler ${PROJECT_SOURCE_DIR})

# One library per source folder. The arguments after the folder are what it may use.
function(qvr_library name folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
    list(FILTER sources EXCLUDE REGEX "/main\\.c$")
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

qvr_library(qvr_base compiler/base PkgConfig::XXHASH PkgConfig::JANSSON ${LIBCSV} m)
qvr_library(qvr_syntax compiler/syntax qvr_base)
qvr_library(qvr_qiec compiler/qiec qvr_base)
qvr_library(qvr_elab compiler/elab qvr_syntax qvr_qiec)
qvr_library(qvr_machine compiler/machine qvr_qiec)
qvr_library(qvr_ir compiler/ir qvr_qiec)
qvr_library(qvr_migrate migrate qvr_elab qvr_ir PkgConfig::LIBMD)
qvr_library(qvr_cache cache qvr_base PkgConfig::SQLITE PkgConfig::LZ4)
add_subdirectory(renderers)
add_subdirectory(qvrbuild)

if(QVRBUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
