// The places of the parts of valid JSON. Jansson keeps neither them nor the text of a number.
#pragma once

#include "base/span.h"

typedef VECTOR(Span) Spans;

// The whole value, without a byte-order mark or the space around it.
Span json_text_whole(Bytes text);
// The items of an array; of an object, each key and then its value.
Spans json_text_parts(Arena *arena, Bytes text, Span container);
// How many arrays its first entry lies in.
size_t json_text_depth(Bytes text, Span value);

static inline bool json_text_is_array(Bytes text, Span value) {
    return text.data[value.start] == '[';
}

static inline Bytes json_text_of(Bytes text, Span span) {
    return (Bytes){text.data + span.start, span.end - span.start};
}
