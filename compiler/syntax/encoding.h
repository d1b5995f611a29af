// The check that source is text that the lexer can read.
#pragma once

#include "base/diagnostic.h"

// Whether it is UTF-8 without NULs, whose lines end in LF or CR LF. If not, reports the cause.
bool encoding_check(Bytes source, Diagnostics *diagnostics);

// The name of the wide encoding that the first bytes betray, or NULL.
const char *encoding_wide(Bytes source);

// The size of the character that `text` starts with, or 0 if it is not valid UTF-8.
size_t encoding_decode(Bytes text, uint32_t *character);
bool encoding_is_valid(Bytes text);
