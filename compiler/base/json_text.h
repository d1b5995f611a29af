// The places of the parts of valid JSON. Jansson keeps neither them nor the text of a number.
#pragma once

#include "base/span.h"

typedef VECTOR(Span) Spans;

// Whether any text starts as an object or an array does.
bool json_text_opens(Bytes text);

// The whole value, without a byte-order mark or the space around it.
Span json_text_whole(Bytes text);
// The items of an array; of an object, each key and then its value.
Spans json_text_parts(Arena *arena, Bytes text, Span container);
const char *json_text_string(Arena *arena, Bytes text, Span quoted);
// Where the indices lead from a member of the whole, as far as its arrays go; with none, its key.
Span json_text_find(Bytes text, const char *member, const size_t *indices, size_t count);
// One part of the container that starts at that offset, but only the bracket of one that has
// brackets. Past the last part, the container's closing bracket.
Span json_text_head(Bytes text, uint32_t container, size_t position);
// The offset of the first object that starts at `from` or later. There must be one.
uint32_t json_text_next_object(Bytes text, uint32_t from);
// How many arrays its first entry lies in.
size_t json_text_depth(Bytes text, Span value);

static inline bool json_text_is_array(Bytes text, Span value) {
    return text.data[value.start] == '[';
}
