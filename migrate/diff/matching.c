#include "migrate/diff/matching.h"

#include "base/map.h"

typedef struct {
    size_t old_count, new_count;
    void *new;
} Tally;

static Tally *tally_of(Arena *arena, Map *tallies, Digest signature) {
    const char *key = digest_text(arena, signature);
    if (map_get(tallies, key) == NULL) {
        map_put(arena, tallies, key, ARENA_NEW(arena, Tally));
    }
    return map_get(tallies, key);
}

Matches match_uniquely(Arena *arena, Candidates old, Candidates new) {
    Map tallies = {0};
    VECTOR_EACH (candidate, &old) {
        tally_of(arena, &tallies, candidate->signature)->old_count++;
    }
    VECTOR_EACH (candidate, &new) {
        Tally *tally = tally_of(arena, &tallies, candidate->signature);
        tally->new_count++;
        tally->new = candidate->item;
    }
    Matches matches = {0};
    VECTOR_EACH (candidate, &old) {
        const Tally *tally = tally_of(arena, &tallies, candidate->signature);
        if (tally->old_count == 1 && tally->new_count == 1) {
            VECTOR_PUSH(arena, &matches, (Match){candidate->item, tally->new});
        }
    }
    return matches;
}
