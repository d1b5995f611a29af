// Each round gives the modules that are still single a key, and pairs those whose keys are equal.
#include <string.h>

#include "base/limits.h"
#include "cache/key.h"
#include "qvrbuild/comparison/pairs.h"
#include "qvrbuild/texts.h"

typedef struct Single Single;

struct Single {
    const ProjectModule *module; // NULL once it is paired
    const char *digest;          // of its text; NULL if it has none
    Single *next;                // with the same key
};

typedef VECTOR(Single) Singles;

typedef struct {
    Arena *arena;
    const Sides *sides;
    Singles old, new;
    Pairs pairs;
} Matcher;

typedef enum { BY_PATH, BY_TEXT_AND_FILE_NAME, BY_TEXT, BY_FILE_NAME } Round;

static void pair_by_name(Matcher *matcher) {
    const ProjectModules *old = &matcher->sides->old.project->modules;
    const ProjectModules *new = &matcher->sides->new.project->modules;
    for (size_t i = 0, j = 0; i < old->count || j < new->count;) {
        int order = i == old->count   ? 1
                    : j == new->count ? -1
                                      : strcmp(old->items[i].name, new->items[j].name);
        if (order == 0) {
            VECTOR_PUSH(matcher->arena, &matcher->pairs,
                        (Pair){&old->items[i++], &new->items[j++]});
        } else if (order < 0) {
            VECTOR_PUSH(matcher->arena, &matcher->old, (Single){.module = &old->items[i++]});
        } else {
            VECTOR_PUSH(matcher->arena, &matcher->new, (Single){.module = &new->items[j++]});
        }
    }
}

// With plain line ends; empty if it cannot be read.
static const char *text_of(Arena *arena, const Side *side, const ProjectModule *module) {
    Bytes text;
    int error = side->view.read(side->view.context, arena, module->path, LIMIT_SOURCE_BYTES, &text);
    return error == 0 ? with_plain_line_ends(arena, text).data : "";
}

static void take_digests(Arena *arena, const Side *side, Singles *singles) {
    VECTOR_EACH (single, singles) {
        Arena scratch = {0};
        const char *text = single->module != NULL ? text_of(&scratch, side, single->module) : "";
        single->digest = text[0] != '\0' ? cache_key_text(arena, cache_key(bytes_of(text))) : NULL;
        arena_free(&scratch);
    }
}

// More than half of the lines of each are in the other.
static bool are_alike(const Sides *sides, Pair pair) {
    Arena scratch = {0};
    Texts old = texts_of_lines(&scratch, text_of(&scratch, &sides->old, pair.old));
    Texts new = texts_of_lines(&scratch, text_of(&scratch, &sides->new, pair.new));
    texts_sort(&old);
    texts_sort(&new);
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < old.count && j < new.count;) {
        int order = strcmp(old.items[i], new.items[j]);
        shared += order == 0;
        i += order <= 0;
        j += order >= 0;
    }
    arena_free(&scratch);
    return 2 * shared > old.count && 2 * shared > new.count;
}

// NULL if it takes no part in the round.
static const char *key_of(Arena *arena, const Side *side, const Single *single, Round round) {
    if (single->module == NULL || (round != BY_PATH && single->digest == NULL)) {
        return NULL;
    }
    const char *path = single->module->path;
    switch (round) {
    case BY_PATH:
        return side_own_path(side, path);
    case BY_TEXT_AND_FILE_NAME:
        return path_join(arena, single->digest, path_name(path));
    case BY_TEXT:
        return single->digest;
    case BY_FILE_NAME:
        return path_name(path);
    }
    return NULL;
}

// By key: the first that has it.
static Map index_of(Arena *arena, const Side *side, Singles *singles, Round round) {
    Map index = {0};
    for (size_t i = singles->count; i-- > 0;) {
        const char *key = key_of(arena, side, &singles->items[i], round);
        if (key != NULL) {
            singles->items[i].next = map_get(&index, key);
            map_put(arena, &index, key, &singles->items[i]);
        }
    }
    return index;
}

static void play(Matcher *matcher, Round round) {
    Arena *arena = matcher->arena;
    const Sides *sides = matcher->sides;
    Map olds = index_of(arena, &sides->old, &matcher->old, round);
    Map news = index_of(arena, &sides->new, &matcher->new, round);
    VECTOR_EACH (after, &matcher->new) {
        const char *key = key_of(arena, &sides->new, after, round);
        Single *before = key != NULL ? map_get(&olds, key) : NULL;
        if (before == NULL) {
            continue;
        }
        Pair pair = {before->module, after->module};
        // A file that was edited as it moved is known only if no other has its name.
        bool is_sole = before->next == NULL && after->next == NULL && map_get(&news, key) == after;
        if (round != BY_FILE_NAME || (is_sole && are_alike(sides, pair))) {
            VECTOR_PUSH(arena, &matcher->pairs, pair);
            map_put(arena, &olds, key, before->next);
            before->module = after->module = NULL;
        }
    }
}

Pairs pairs_match(Arena *arena, const Sides *sides) {
    Matcher matcher = {.arena = arena, .sides = sides};
    pair_by_name(&matcher);
    if (matcher.old.count > 0 && matcher.new.count > 0) {
        play(&matcher, BY_PATH);
        take_digests(arena, &sides->old, &matcher.old);
        take_digests(arena, &sides->new, &matcher.new);
        play(&matcher, BY_TEXT_AND_FILE_NAME);
        play(&matcher, BY_TEXT);
        play(&matcher, BY_FILE_NAME);
    }
    VECTOR_EACH (old, &matcher.old) {
        if (old->module != NULL) {
            VECTOR_PUSH(arena, &matcher.pairs, (Pair){.old = old->module});
        }
    }
    VECTOR_EACH (new, &matcher.new) {
        if (new->module != NULL) {
            VECTOR_PUSH(arena, &matcher.pairs, (Pair){.new = new->module});
        }
    }
    return matcher.pairs;
}
