#include "qvrbuild/cli/display.h"

#include <string.h>

enum { REPLACEMENT = 0xFFFD, WINDOW = 120, WINDOW_BEFORE = 60 };

static bool is_continuation(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

Character character_first(Bytes text) {
    static const uint32_t LEAST_CODE[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const Character invalid = {REPLACEMENT, 1};
    uint32_t lead = (unsigned char)text.data[0];
    if (lead < 0x80) {
        return (Character){lead, 1};
    }
    size_t size = 2 + (size_t)(lead >= 0xE0) + (size_t)(lead >= 0xF0);
    if (lead < 0xC0 || lead > 0xF4 || size > text.size) {
        return invalid;
    }
    uint32_t code = lead & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if (!is_continuation(text.data[i])) {
            return invalid;
        }
        code = code << 6 | (text.data[i] & 0x3F);
    }
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < LEAST_CODE[size] || code > 0x10FFFF || is_surrogate ? invalid
                                                                      : (Character){code, size};
}

// Control characters, line separators and the overrides of writing direction.
static bool is_harmful(uint32_t code) {
    return (code < 0x20 && code != '\t') || (code >= 0x7F && code <= 0x9F) ||
           (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

static Character character_at(Bytes text, size_t offset) {
    return character_first((Bytes){text.data + offset, text.size - offset});
}

static void add_harmless(Buffer *out, Bytes text) {
    size_t added = 0;
    for (size_t at = 0; at < text.size;) {
        if (text.data[at] >= ' ' && text.data[at] <= '~') {
            at++;
            continue;
        }
        Character character = character_at(text, at);
        if (character.code == REPLACEMENT || is_harmful(character.code)) {
            buffer_add_bytes(out, text.data + added, at - added);
            buffer_add(out, REPLACEMENT_TEXT);
            added = at + character.size;
        }
        at += character.size;
    }
    if (added < text.size) {
        buffer_add_bytes(out, text.data + added, text.size - added);
    }
}

const char *display_text(Arena *arena, const char *text) {
    Buffer out = {.arena = arena};
    add_harmless(&out, bytes_of(text));
    return buffer_text(&out);
}

const char *display_without(Arena *arena, const char *text, const char *mark) {
    Buffer out = {.arena = arena};
    for (const char *found = strstr(text, mark); found != NULL; found = strstr(text, mark)) {
        buffer_add_bytes(&out, text, (size_t)(found - text));
        buffer_add(&out, REPLACEMENT_TEXT);
        text = found + 1;
    }
    buffer_add(&out, text);
    return buffer_text(&out);
}

const char *display_for_github(Arena *arena, const char *lines) {
    Buffer out = {.arena = arena};
    bool may_be_blank = true; // the line so far; the runner trims Unicode's spaces too
    for (const char *at = display_without(arena, lines, "##["); *at != '\0'; at++) {
        if (may_be_blank && text_starts_with(at, "::")) {
            buffer_add(&out, REPLACEMENT_TEXT);
        } else {
            buffer_add_character(&out, *at);
        }
        may_be_blank =
            *at == '\n' || (may_be_blank && (*at == ' ' || *at == '\t' || (*at & 0x80) != 0));
    }
    return buffer_text(&out);
}

// Moves an offset back to the start of the character that it is in.
static size_t character_start(Bytes text, size_t offset) {
    for (int i = 0; i < 3 && offset > 0 && offset < text.size; i++) {
        offset -= is_continuation(text.data[offset]);
    }
    return offset;
}

void display_excerpt(Buffer *out, Position position, size_t size) {
    Bytes line = position.text;
    size_t start = 0;
    size_t end = line.size;
    if (line.size > WINDOW) {
        start = position.offset > WINDOW_BEFORE ? position.offset - WINDOW_BEFORE : 0;
        start = character_start(line, start);
        end = start + WINDOW < line.size ? character_start(line, start + WINDOW) : line.size;
    }
    size_t margin = out->size;
    buffer_format(out, "%5zu ", position.line);
    margin = out->size - margin;
    buffer_add(out, start > 0 ? "| ..." : "| ");
    add_harmless(out, (Bytes){line.data + start, end - start});
    buffer_add(out, end < line.size ? "...\n" : "\n");

    // Tabs are copied, so that the caret lines up however wide they are shown.
    buffer_add_repeated(out, ' ', margin);
    buffer_add(out, start > 0 ? "|    " : "| ");
    size_t at = start;
    for (; at < position.offset; at += character_at(line, at).size) {
        buffer_add_character(out, line.data[at] == '\t' ? '\t' : ' ');
    }
    buffer_add_character(out, '^');
    size_t underlined = 0;
    while (at < end && (at += character_at(line, at).size) < end && at < position.offset + size) {
        underlined++;
    }
    buffer_add_repeated(out, '~', underlined);
    buffer_add_character(out, '\n');
}
