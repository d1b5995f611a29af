#include "qvrbuild/texts.h"

#include <string.h>

#include "base/buffer.h"

void texts_add_all(Arena *arena, Texts *texts, const char *const *more) {
    for (; *more != NULL; more++) {
        VECTOR_PUSH(arena, texts, *more);
    }
}

Texts texts_of_lines(Arena *arena, const char *text) {
    Texts lines = {0};
    while (*(text += strspn(text, "\n")) != '\0') {
        size_t size = strcspn(text, "\n");
        VECTOR_PUSH(arena, &lines, text_copy(arena, text, size));
        text += size;
    }
    return lines;
}

const char *texts_joined(Arena *arena, Texts texts, const char *gap) {
    Buffer out = {.arena = arena};
    VECTOR_EACH (text, &texts) {
        buffer_add(&out, text == texts.items ? "" : gap);
        buffer_add(&out, *text);
    }
    return buffer_text(&out);
}
