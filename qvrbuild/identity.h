// Which build this is. identity.cmake writes the definitions.
#pragma once

extern const char BUILD_VERSION[];
// Changes whenever any source file of the program does.
extern const char BUILD_IDENTITY[];
