#include "qvrbuild/ninja/syntax.h"

#include <string.h>

#include "base/limits.h"
#include "qvrbuild/texts.h"

static const char PLAIN_TO_A_SHELL[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/=";

void ninja_blame(NinjaFile *file, Place place) {
    file->place = place;
    file->has_refused = false;
}

static void refuse(NinjaFile *file, const char *text, const char *cause) {
    if (!file->has_refused) {
        report_error(file->report, STATUS_USAGE, file->place, "ninja-inexpressible",
                     "cannot write `%s` for Ninja: %s; change it, or build with `qvrbuild all`",
                     text, cause);
    }
    file->has_refused = true;
}

const char *ninja_name_of(const NinjaFile *file, const char *path) {
    Arena *arena = file->scratch;
    const char *name = path_resolve_folders(arena, path);
    name = file->base == NULL ? name : path_relative(arena, name, file->base);
    return name[0] == '\0' ? "." : name;
}

void ninja_add_text(NinjaFile *file, const char *text) {
    if (strpbrk(text, "\r\n") != NULL) {
        refuse(file, text, "a manifest cannot hold a line break");
    }
    for (const char *rest = text; *rest != '\0';) {
        size_t size = strcspn(rest, "$ :|");
        buffer_add_bytes(&file->text, rest, size);
        rest += size;
        if (*rest == '|') {
            buffer_add(&file->text, "${bar}");
        } else if (*rest != '\0') {
            buffer_format(&file->text, "$%c", *rest);
        }
        rest += *rest != '\0';
    }
}

void ninja_add_word(NinjaFile *file, const char *word) {
    buffer_add_character(&file->text, ' ');
    // Before a command's name, a bare word with an equals sign would set a variable.
    if (word[0] != '\0' && word[strspn(word, PLAIN_TO_A_SHELL)] == '\0' &&
        (word[0] == '-' || strchr(word, '=') == NULL)) {
        buffer_add(&file->text, word);
        return;
    }
    Buffer quoted = {.arena = file->scratch};
    for (const char *at = word; *at != '\0'; at++) {
        if (*at == '\'') {
            buffer_add(&quoted, "'\\'");
        }
        buffer_add_character(&quoted, *at);
    }
    buffer_add_character(&file->text, '\'');
    ninja_add_text(file, buffer_text(&quoted));
    buffer_add_character(&file->text, '\'');
}

void ninja_add_option(NinjaFile *file, const char *name, const char *value) {
    if (value != NULL) {
        ninja_add_word(file, text_format(file->scratch, "--%s=%s", name, value));
    }
}

void ninja_add_list(NinjaFile *file, const char *name, Texts values) {
    ninja_add_option(file, name,
                     values.count > 0 ? texts_joined(file->scratch, values, ",") : NULL);
}

void ninja_add_input(NinjaFile *file, const char *name) {
    buffer_add_character(&file->text, ' ');
    ninja_add_text(file, name);
    size_t parts = name[0] != '/';
    for (const char *at = name; *at != '\0'; at++) {
        parts += *at == '/';
    }
    if (parts > LIMIT_NINJA_PATH_PARTS) {
        refuse(file, name,
               text_format(file->scratch, "Ninja 1.11 takes paths of at most %d parts",
                           LIMIT_NINJA_PATH_PARTS));
    }
}

void ninja_add_output(NinjaFile *file, const char *name) {
    ninja_add_input(file, name);
    if (strchr(name, '\t') != NULL) {
        refuse(file, name, "Ninja's log cannot hold a tab, so it would build this on every run");
    }
}
