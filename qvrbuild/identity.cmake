# Writes the C file that defines BUILD_IDENTITY: a hash of the toolchain's name and of every file
# that the program is built from.

file(READ ${LIST} sources)
set(digests ${TOOLCHAIN})
foreach(source ${sources})
    file(SHA256 ${source} digest)
    string(APPEND digests ${digest})
endforeach()
string(SHA256 identity "${digests}")
string(SUBSTRING ${identity} 0 16 identity)
file(WRITE ${OUTPUT} "const char BUILD_VERSION[] = \"${VERSION}\";\n"
                     "const char BUILD_IDENTITY[] = \"${identity}\";\n")
