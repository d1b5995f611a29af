// The names of modules and of their outputs.
#include "qvrbuild/project/project.h"

#include <ctype.h>
#include <string.h>

#include "qvrbuild/cli/display.h"

const char *module_name_of(Arena *arena, const char *path) {
    bool is_plain = path_is_inside(path);
    const char *name = is_plain ? path : "";
    Texts parts = is_plain ? (Texts){0} : path_split(arena, path);
    VECTOR_EACH (part, &parts) {
        name = text_equal(*part, "..") ? "" : path_join(arena, name, *part);
    }
    size_t size = strlen(name);
    return text_ends_with(name, ".qvr") ? text_copy(arena, name, size - strlen(".qvr")) : name;
}

// Accents are dropped, whether they are composed or follow their letter, so that a file system's
// choice between the two changes nothing.
static void add_identifier_character(Buffer *out, uint32_t code) {
    static const char LATIN_LETTERS[] = "AAAAAAACEEEEIIIIDNOOOOO_OUUUUYTs"
                                        "aaaaaaaceeeeiiiidnooooo_ouuuuyty";
    if (code < 0x80) {
        buffer_add_character(out, (char)(isalnum((int)code) ? code : '_'));
    } else if (code >= 0xC0 && code <= 0xFF) {
        buffer_add_character(out, LATIN_LETTERS[code - 0xC0]);
    } else if (code < 0x300 || code > 0x36F) {
        buffer_format(out, "u%04x", code);
    }
}

static bool is_identifier(const char *text) {
    const char *end = text;
    while (isalnum((unsigned char)*end) || *end == '_') {
        end++;
    }
    return isalpha((unsigned char)*text) && *end == '\0';
}

static const char *identifier_for(Arena *arena, const char *stem) {
    if (is_identifier(stem)) {
        return stem;
    }
    Buffer out = {.arena = arena};
    for (Bytes rest = bytes_of(stem); rest.size > 0;) {
        Character character = character_first(rest);
        add_identifier_character(&out, character.code);
        rest = (Bytes){rest.data + character.size, rest.size - character.size};
    }
    const char *identifier = buffer_text(&out);
    return isalpha((unsigned char)identifier[0]) ? identifier
                                                 : text_format(arena, "model_%s", identifier);
}

// The list of outputs has one on each line.
static const char *on_one_line(char *name) {
    for (char *end = name; (end = strpbrk(end, "\r\n")) != NULL;) {
        *end = '_';
    }
    return name;
}

const char *output_name(Arena *arena, const Target *target, const char *module_name) {
    const char *stem = path_name(module_name);
    const char *folder = text_copy(arena, module_name, (size_t)(stem - module_name));
    stem = target->stem_is_identifier ? identifier_for(arena, stem) : stem;
    bool reserved = target->reserved_stems != NULL && text_among(stem, target->reserved_stems);
    return on_one_line(text_format(arena, "%s/%s%s%s.%s", target->name, folder, stem,
                                   reserved ? "_model" : "", target->extension));
}

bool is_output_folder(const char *name) {
    return target_find(name) != NULL || text_equal(name, SCHEMA_FOLDER);
}

const char *schema_name(Arena *arena, const char *module_name) {
    return on_one_line(text_format(arena, SCHEMA_FOLDER "/%s.json", module_name));
}
