// Where things stand in JSON text that is known to be valid. Jansson keeps no positions.
#pragma once

#include "base/span.h"

// The offset of the first `{` at or after `from` that is outside any string.
size_t place_next_object(Bytes text, size_t from);
// The offset of a member of the object, or of an item of the array, that starts at `container`.
// Past the last, that of its closing bracket.
size_t place_of_part(Bytes text, size_t container, size_t position);
// The offset of the value of the member at `member`.
size_t place_of_value(Bytes text, size_t member);
// What a diagnostic marks of the member or item at `start`: all but what it has in brackets.
Span place_span(Bytes text, size_t start);
