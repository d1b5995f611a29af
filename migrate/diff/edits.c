#include "migrate/diff/edits.h"

#include <assert.h>
#include <stdlib.h>

#include "syntax/dump.h"

enum { CALLEE_SLOT = 2, STATICS_SLOT, ARGUMENTS_SLOT };

typedef struct {
    Arena *arena;
    SourceEdits edits;
} Finder;

static void compare(Finder *finder, const DigestTree *old, const DigestTree *new, SourceEdit place);

static bool differ(const DigestTree *old, const DigestTree *new) {
    return old == NULL || new == NULL
               ? old != new
               : !digest_equal(old->written, new->written) && !digest_equal(old->meant, new->meant);
}

static void add_edit(Finder *finder, const DigestTree *old, const DigestTree *new,
                     SourceEdit place) {
    place.old = old != NULL ? old->syntax : NULL;
    place.new = new != NULL ? new->syntax : NULL;
    VECTOR_PUSH(finder->arena, &finder->edits, place);
}

static bool is_draw(const Syntax *node) {
    return node->kind >= SYNTAX_SAMPLE && node->kind <= SYNTAX_MARGINALIZE;
}

static size_t count_of(const DigestTree *list) {
    return list != NULL ? list->count : 0;
}

// Lists

// Tells the items of a list apart; NULL for one that it says nothing of.
typedef const char *KeyOf(Arena *arena, const DigestTree *item, size_t position);

static const char *key_by_meaning(Arena *arena, const DigestTree *item, size_t position) {
    (void)position;
    return digest_text(arena, item->meant);
}

static const char *key_by_name(Arena *arena, const DigestTree *item, size_t position) {
    (void)position;
    const Syntax *node = item->syntax;
    const DigestTree *name = node->kind == SYNTAX_WORD ? item->parts[0]->parts[0] : item->parts[0];
    bool is_named = node->kind <= SYNTAX_BIND || node->kind >= SYNTAX_ENTRY;
    bool is_site = node->kind == SYNTAX_SAMPLE || node->kind == SYNTAX_OBSERVE;
    const char *text =
        is_named && name != NULL ? digest_text(arena, is_site ? name->meant : name->written) : "";
    return text_format(arena, "%d %s %s", (int)node->kind, node->text != NULL ? node->text : "",
                       text);
}

// For a local that was both renamed and edited.
static const char *key_by_kind(Arena *arena, const DigestTree *item, size_t position) {
    (void)position;
    SyntaxKind kind = item->syntax->kind;
    return kind >= SYNTAX_MARGINALIZE && kind <= SYNTAX_BIND ? text_format(arena, "%d", (int)kind)
                                                             : NULL;
}

static const char *key_by_keyword(Arena *arena, const DigestTree *item, size_t position) {
    return item->syntax->kind == SYNTAX_PAIR ? item->syntax->pair.name->text
                                             : text_format(arena, "#%zu", position + 1);
}

typedef struct {
    VECTOR(size_t) positions;
    size_t taken;
} Queue;

typedef struct {
    const DigestTree *old, *new; // the lists
    const DigestTree **matches;  // for each new item
    bool *is_taken;              // for each old one
} Alignment;

static Alignment alignment_of(Arena *arena, const DigestTree *old, const DigestTree *new) {
    return (Alignment){old, new, ARENA_ARRAY(arena, const DigestTree *, count_of(new)),
                       ARENA_ARRAY(arena, bool, count_of(old))};
}

// Matches, in order, the items that are left and have one key.
static void align(Arena *arena, const Alignment *lists, KeyOf *key_of) {
    if (lists->old == NULL || lists->new == NULL) {
        return;
    }
    Map queues = {0};
    for (size_t i = 0; i < lists->old->count; i++) {
        const char *key = lists->is_taken[i] ? NULL : key_of(arena, lists->old->parts[i], i);
        if (key == NULL) {
            continue;
        }
        Queue *queue = map_get(&queues, key);
        queue = queue != NULL ? queue : ARENA_NEW(arena, Queue);
        VECTOR_PUSH(arena, &queue->positions, i);
        map_put(arena, &queues, key, queue);
    }
    for (size_t i = 0; i < lists->new->count; i++) {
        const char *key = lists->matches[i] != NULL ? NULL : key_of(arena, lists->new->parts[i], i);
        Queue *queue = key != NULL ? map_get(&queues, key) : NULL;
        if (queue != NULL && queue->taken < queue->positions.count) {
            size_t position = queue->positions.items[queue->taken++];
            lists->matches[i] = lists->old->parts[position];
            lists->is_taken[position] = true;
        }
    }
}

// A let that came or went shows in what reads it, and a site in the contract.
static void add_lone_step(Finder *finder, const DigestTree *old, const DigestTree *new,
                          SourceEdit place) {
    assert(old != NULL || new != NULL);
    place.step = (new != NULL ? new : old)->syntax;
    place.old_step = old != NULL ? old->syntax : NULL;
    place.slot = EDIT_STEP;
    if (place.step->kind != SYNTAX_LET && place.step->kind != SYNTAX_SAMPLE) {
        add_edit(finder, old, new, place);
    }
}

static void compare_steps(Finder *finder, const DigestTree *old, const DigestTree *new,
                          SourceEdit place) {
    Alignment lists = alignment_of(finder->arena, old, new);
    align(finder->arena, &lists, key_by_meaning);
    align(finder->arena, &lists, key_by_name);
    align(finder->arena, &lists, key_by_kind);
    for (size_t i = 0; i < count_of(new); i++) {
        if (lists.matches[i] != NULL) {
            compare(finder, lists.matches[i], new->parts[i], place);
        } else {
            add_lone_step(finder, NULL, new->parts[i], place);
        }
    }
    for (size_t i = 0; i < count_of(old); i++) {
        if (!lists.is_taken[i]) {
            add_lone_step(finder, old->parts[i], NULL, place);
        }
    }
}

// An option without a value stands for itself.
static const DigestTree *value_of(const DigestTree *item) {
    return item != NULL && item->syntax->kind == SYNTAX_PAIR && item->parts[1] != NULL
               ? item->parts[1]
               : item;
}

static bool is_number(const DigestTree *value) {
    return value != NULL && syntax_is_number(value->syntax);
}

// Here 2 is 2.0.
static bool values_differ(const DigestTree *old, const DigestTree *new) {
    return is_number(old) && is_number(new)
               ? strtod(old->syntax->text, NULL) != strtod(new->syntax->text, NULL)
               : differ(old, new);
}

static void compare_keywords(Finder *finder, const DigestTree *old, const DigestTree *new,
                             SourceEdit place) {
    Alignment lists = alignment_of(finder->arena, old, new);
    align(finder->arena, &lists, key_by_keyword);
    for (size_t i = 0; i < count_of(new); i++) {
        place.key = key_by_keyword(finder->arena, new->parts[i], i);
        if (values_differ(value_of(lists.matches[i]), value_of(new->parts[i]))) {
            add_edit(finder, value_of(lists.matches[i]), value_of(new->parts[i]), place);
        }
    }
    for (size_t i = 0; i < count_of(old); i++) {
        place.key = key_by_keyword(finder->arena, old->parts[i], i);
        if (!lists.is_taken[i]) {
            add_edit(finder, value_of(old->parts[i]), NULL, place);
        }
    }
}

// Whether it is absent, or a list of statements.
static bool holds_steps(const DigestTree *list) {
    return list == NULL ||
           (list->syntax->kind == SYNTAX_LIST &&
            (list->count == 0 || syntax_is_statement(list->parts[0]->syntax->kind)));
}

static bool holds_keywords(const Syntax *step, size_t slot) {
    return text_equal(syntax_slot_name(step->kind, slot), "options") ||
           (is_draw(step) && slot == ARGUMENTS_SLOT);
}

// Statements

// These are short, and read best as a whole.
static bool is_line(SyntaxKind kind) {
    return kind == SYNTAX_RULE || kind == SYNTAX_WORD || kind == SYNTAX_OPERATION ||
           kind == SYNTAX_BINDER || kind == SYNTAX_SCHEMA;
}

static void compare_slots(Finder *finder, const DigestTree *old, const DigestTree *new,
                          SourceEdit place) {
    bool is_other_law =
        is_draw(new->syntax) && (differ(old->parts[CALLEE_SLOT], new->parts[CALLEE_SLOT]) ||
                                 differ(old->parts[STATICS_SLOT], new->parts[STATICS_SLOT]));
    if (is_other_law) {
        place.slot = EDIT_LAW;
        add_edit(finder, old, new, place);
    }
    SyntaxKind kind = new->syntax->kind;
    bool has_local_name = kind >= SYNTAX_LET && kind <= SYNTAX_BIND;
    for (size_t slot = has_local_name ? 1 : 0; slot < SYNTAX_SLOT_COUNT; slot++) {
        const DigestTree *before = old->parts[slot];
        const DigestTree *after = new->parts[slot];
        if (!differ(before, after) ||
            (is_other_law && slot >= CALLEE_SLOT && slot <= ARGUMENTS_SLOT)) {
            continue;
        }
        place.slot = slot;
        if (holds_keywords(new->syntax, slot)) {
            compare_keywords(finder, before, after, place);
        } else if (holds_steps(before) && holds_steps(after)) {
            compare_steps(finder, before, after, place);
        } else {
            add_edit(finder, before, after, place);
        }
    }
}

static void compare(Finder *finder, const DigestTree *old, const DigestTree *new,
                    SourceEdit place) {
    if (!differ(old, new)) {
        return;
    }
    place.step = new->syntax;
    place.old_step = old->syntax;
    place.clause = new->syntax->kind == SYNTAX_CLAUSE ? new->syntax : place.clause;
    if (old->syntax->kind != new->syntax->kind || is_line(new->syntax->kind)) {
        place.slot = EDIT_STEP;
        add_edit(finder, old, new, place);
    } else {
        compare_slots(finder, old, new, place);
    }
}

SourceEdits edits_between(Arena *arena, const DigestTree *old, const DigestTree *new) {
    Finder finder = {.arena = arena};
    compare(&finder, old, new, (SourceEdit){0});
    if (finder.edits.count == 0 && differ(old, new)) {
        add_edit(&finder, old, new, (SourceEdit){new->syntax, old->syntax, .slot = EDIT_STEP});
    }
    return finder.edits;
}
