#include "base/archive/place.h"

#include <string.h>

static bool is_one_of(Bytes text, size_t at, const char *characters) {
    return at < text.size && strchr(characters, text.data[at]) != NULL;
}

static size_t skip_blanks(Bytes text, size_t at) {
    while (is_one_of(text, at, " \t\r\n")) {
        at++;
    }
    return at;
}

// Past one string, number, word or mark.
static size_t skip_token(Bytes text, size_t at) {
    if (is_one_of(text, at, "\"")) {
        for (at++; text.data[at] != '"'; at++) {
            at += text.data[at] == '\\';
        }
        return at + 1;
    }
    size_t end = at;
    while (end < text.size && !is_one_of(text, end, "{}[],: \t\r\n")) {
        end++;
    }
    return end > at ? end : at + 1;
}

size_t place_next_object(Bytes text, size_t from) {
    while (text.data[from] != '{') {
        from = text.data[from] == '"' ? skip_token(text, from) : from + 1;
    }
    return from;
}

size_t place_of_part(Bytes text, size_t container, size_t position) {
    size_t at = container + 1;
    for (size_t depth = 0; position > 0; at = skip_token(text, at)) {
        if (depth == 0 && is_one_of(text, at, "}]")) {
            break;
        }
        depth += is_one_of(text, at, "{[");
        depth -= is_one_of(text, at, "}]");
        position -= depth == 0 && text.data[at] == ',';
    }
    return skip_blanks(text, at);
}

size_t place_of_value(Bytes text, size_t member) {
    return skip_blanks(text, skip_blanks(text, skip_token(text, member)) + 1);
}

Span place_span(Bytes text, size_t start) {
    size_t end = skip_token(text, start);
    if (is_one_of(text, skip_blanks(text, end), ":")) {
        end = skip_token(text, place_of_value(text, start));
    }
    return (Span){(uint32_t)start, (uint32_t)end};
}
