#include "migrate/source/release.h"

enum { PATCHES = RELEASE(1, 0) };

// Takes a number below PATCHES from the front of `*text`.
static bool read_part(const char **text, uint32_t *part) {
    const char *start = *text;
    for (*part = 0; is_digit(**text) && *part < PATCHES; ++*text) {
        *part = 10 * *part + (uint32_t)(**text - '0');
    }
    return *text != start && *part < PATCHES;
}

Release release_read(const char *text) {
    text += text[0] == 'v';
    if (!text_starts_with(text, "0.")) {
        return RELEASE_UNKNOWN;
    }
    text += 2;
    uint32_t minor = 0;
    uint32_t patch = 0;
    bool is_read = read_part(&text, &minor);
    if (is_read && text[0] == '.') {
        text++;
        is_read = read_part(&text, &patch);
    }
    return is_read && text[0] == '\0' && minor > 0 ? RELEASE(minor, patch) : RELEASE_UNKNOWN;
}

const char *release_text(Arena *arena, Release release) {
    return release % PATCHES == 0
               ? text_format(arena, "0.%u", release / PATCHES)
               : text_format(arena, "0.%u.%u", release / PATCHES, release % PATCHES);
}
