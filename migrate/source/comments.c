#include "migrate/source/comments.h"

#include "base/map.h"
#include "migrate/source/scan.h"

// What a comment says. A hop may change how it opens and closes, and how it is indented.
static const char *words_of(Arena *arena, Bytes comment) {
    char *words = arena_allocate(arena, comment.size + 1, 1);
    size_t size = 0;
    for (size_t i = 0; i < comment.size; i++) {
        if (strchr(size == 0 ? "#!{ \t\r\n" : " \t\r\n", comment.data[i]) == NULL) {
            words[size++] = comment.data[i];
        }
    }
    while (size > 0 && (words[size - 1] == '#' || words[size - 1] == '}')) {
        words[--size] = '\0';
    }
    return words;
}

static size_t *count_of(Arena *arena, Map *counts, const char *key) {
    size_t *count = map_get(counts, key);
    if (count == NULL) {
        count = ARENA_NEW(arena, size_t);
        map_put(arena, counts, key, count);
    }
    return count;
}

void comments_confirm(Bytes source, Release from, Bytes result, Release to,
                      Diagnostics *diagnostics) {
    Arena *arena = &(Arena){0};
    Scan before = scan_source(arena, source, from);
    Scan after = scan_source(arena, result, to);
    Map kept = {0};
    VECTOR_EACH (span, &after.comments) {
        ++*count_of(arena, &kept, words_of(arena, scan_bytes(&after, *span)));
    }
    VECTOR_EACH (span, &before.comments) {
        size_t *left = count_of(arena, &kept, words_of(arena, scan_bytes(&before, *span)));
        if (*left == 0) {
            diagnose_error(diagnostics, *span, "migrate-comment-lost",
                           "migrating would lose this comment; move it to a line of its own, above "
                           "the declaration");
        } else {
            --*left;
        }
    }
    arena_free(arena);
}
