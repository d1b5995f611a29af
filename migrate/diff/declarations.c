#include "migrate/diff/declarations.h"

#include <string.h>

#include "migrate/diff/digest_tree.h"
#include "migrate/diff/matching.h"

// Programs, morphisms, computations and the like can take one another's place.
static SyntaxKind space_of(SyntaxKind kind) {
    switch (kind) {
    case SYNTAX_MORPHISM:
    case SYNTAX_CONTRACTION:
    case SYNTAX_DEFINE:
    case SYNTAX_DEDUCTION:
    case SYNTAX_ENCODER:
    case SYNTAX_DECODER:
    case SYNTAX_LOSS:
    case SYNTAX_COMPUTATION:
        return SYNTAX_PROGRAM;
    default:
        return kind;
    }
}

static const char *key_of(Arena *arena, const Syntax *syntax, const char *name) {
    if (syntax->kind == SYNTAX_COMPOSITION) {
        name = "";
    } else if (name == NULL) {
        name = digest_text(arena, digest_as_written(syntax));
    }
    return text_format(arena, "%d %s", (int)space_of(syntax->kind), name);
}

static void list_under(Arena *arena, Map *lists, const char *key, Declaration *declaration) {
    DeclarationList *list = map_get(lists, key);
    list = list != NULL ? list : ARENA_NEW(arena, DeclarationList);
    VECTOR_PUSH(arena, list, declaration);
    map_put(arena, lists, key, list);
}

static void add_named(Arena *arena, Declarations *declarations, const Syntax *syntax,
                      const Syntax *name) {
    Declaration *declaration =
        ARENA_MAKE(arena, Declaration, name->kind == SYNTAX_NAME ? name->text : NULL, syntax,
                   .span = name->span);
    VECTOR_PUSH(arena, &declarations->list, declaration);
    list_under(arena, &declarations->by_key, key_of(arena, syntax, declaration->name), declaration);
    if (syntax->kind != SYNTAX_EXPORT) {
        list_under(arena, &declarations->by_name, name->text, declaration);
    }
}

static void add_all(Arena *arena, Declarations *declarations, const Syntax *list) {
    SYNTAX_EACH (syntax, list) {
        const Syntax *names = syntax->slots[0];
        if (names->kind != SYNTAX_LIST) {
            add_named(arena, declarations, syntax, names);
        }
        SYNTAX_EACH (name, names->kind == SYNTAX_LIST ? names : NULL) {
            add_named(arena, declarations, syntax, name);
        }
        add_all(arena, declarations, syntax->kind == SYNTAX_DEFINE ? syntax->define.where : NULL);
    }
}

// `D__run` stands for `D`, and the replica `f_1` for `f`. NULL if nothing has the name.
static const DeclarationList *find_named(Arena *arena, const Declarations *declarations,
                                         const char *name) {
    const DeclarationList *found = map_get(&declarations->by_name, name);
    for (const char *end = found == NULL ? strrchr(name, '_') : NULL; end != NULL && end > name;) {
        bool is_generated = end[-1] == '_';
        if (is_generated || is_digit(end[1])) {
            ArenaMark mark = arena_mark(arena);
            found = map_get(&declarations->by_name,
                            text_copy(arena, name, (size_t)(end - name) - is_generated));
            arena_rewind(arena, mark);
            return found;
        }
        do {
            end--;
        } while (end > name && *end != '_');
    }
    return found;
}

static void add_uses(Arena *arena, Declarations *declarations, Declaration *user,
                     const DeclarationList *found) {
    for (size_t i = 0; found != NULL && i < found->count; i++) {
        Declaration *used = found->items[i];
        if (used != user && used->search != declarations->search_count) {
            used->search = declarations->search_count;
            VECTOR_PUSH(arena, &user->uses, used);
            VECTOR_PUSH(arena, &used->users, user);
        }
    }
}

static void find_uses(Arena *arena, Declarations *declarations, Declaration *user,
                      const Syntax *node) {
    if (node == NULL) {
        return;
    }
    if (node->kind == SYNTAX_NAME) {
        add_uses(arena, declarations, user, find_named(arena, declarations, node->text));
        return;
    }
    // The names that a line declares use none of one another, and a keyword names nothing.
    bool skips_first =
        (node == user->syntax && node->kind != SYNTAX_EXPORT) || node->kind == SYNTAX_PAIR;
    for (size_t i = skips_first; i < syntax_child_count(node); i++) {
        find_uses(arena, declarations, user, syntax_child(node, i));
    }
}

Declaration *declarations_find_owner(Arena *arena, const Declarations *declarations,
                                     const Entry *entry) {
    const DeclarationList *found = find_named(arena, declarations, entry->name);
    for (size_t i = 0; found != NULL && i < found->count; i++) {
        if (space_of(found->items[i]->syntax->kind) == SYNTAX_PROGRAM) {
            return found->items[i];
        }
    }
    // The tensor `export` is an expression.
    VECTOR_EACH (each, &declarations->list) {
        Span span = (*each)->syntax->span;
        if (span.start <= entry->span.start && entry->span.start < span.end) {
            return *each;
        }
    }
    return NULL;
}

Declarations declarations_of(Arena *arena, const Version *version, const Entries *entries) {
    Declarations declarations = {0};
    add_all(arena, &declarations, version->syntax->declarations);
    const DeclarationList *compositions =
        map_get(&declarations.by_key, key_of(arena, &(Syntax){.kind = SYNTAX_COMPOSITION}, NULL));
    VECTOR_EACH (each, &declarations.list) {
        declarations.search_count++;
        find_uses(arena, &declarations, *each, (*each)->syntax);
    }
    VECTOR_EACH (entry, &entries->list) {
        Declaration *owner = declarations_find_owner(arena, &declarations, *entry);
        if (owner != NULL && owner->entry == NULL) {
            owner->entry = *entry;
            declarations.search_count++;
            add_uses(arena, &declarations, owner, (*entry)->tensor != NULL ? compositions : NULL);
        }
    }
    VECTOR_EACH (withheld, &version->module->withheld) {
        const DeclarationList *found = find_named(arena, &declarations, withheld->name);
        for (size_t i = 0; found != NULL && i < found->count; i++) {
            found->items[i]->is_withheld |= found->items[i]->syntax->kind != SYNTAX_OBJECT;
        }
    }
    return declarations;
}

// Matching

static void join(Declaration *old, Declaration *new) {
    old->match = new;
    new->match = old;
}

// Those that share a key are taken in order.
static void match_by_key(Comparison *comparison, Declarations *old, Declarations *new,
                         bool under_aliases) {
    VECTOR_EACH (each, &old->list) {
        Declaration *lost = *each;
        const char *name = lost->name;
        name = name != NULL && under_aliases ? comparison_new_name(comparison, name) : name;
        DeclarationList *rest =
            lost->match == NULL
                ? map_get(&new->by_key, key_of(comparison->arena, lost->syntax, name))
                : NULL;
        if (rest != NULL && rest->count > 0) {
            join(lost, rest->items[0]);
            *rest = (DeclarationList){rest->items + 1, rest->count - 1, 0};
        }
    }
}

static Candidates unmatched(Arena *arena, const Declarations *declarations, const Map *aliases) {
    Candidates candidates = {0};
    VECTOR_EACH (each, &declarations->list) {
        Declaration *declaration = *each;
        if (declaration->match == NULL && declaration->entry == NULL && declaration->name != NULL &&
            declaration->syntax->kind != SYNTAX_EXPORT) {
            Digest meant = digest_tree_of(arena, declaration->syntax, aliases)->meant;
            VECTOR_PUSH(arena, &candidates, (Candidate){meant, declaration});
        }
    }
    return candidates;
}

static bool is_lone_expression(const Declaration *declaration) {
    return declaration->match == NULL && declaration->name == NULL;
}

// An object is renamed if the axis of that name is, and only the other version has each name.
static void alias_axes(Comparison *comparison, const Declarations *old, const Declarations *new) {
    VECTOR_EACH (change, &comparison->changes) {
        if (change->rename == RENAME_AXIS && map_get(&new->by_name, change->old_value) == NULL &&
            map_get(&old->by_name, change->new_value) == NULL) {
            comparison_alias(comparison, change->old_value, change->new_value);
        }
    }
}

void declarations_match(Comparison *comparison, Declarations *old, Declarations *new) {
    Arena *arena = comparison->arena;
    alias_axes(comparison, old, new);
    match_by_key(comparison, old, new, false);
    match_by_key(comparison, old, new, true);
    Candidates lost = unmatched(arena, old, &comparison->aliases);
    Matches matches = match_uniquely(arena, lost, unmatched(arena, new, &(Map){0}));
    VECTOR_EACH (match, &matches) {
        Declaration *from = match->old;
        Declaration *to = match->new;
        join(from, to);
        comparison_alias(comparison, from->name, to->name);
    }
    size_t next = 0;
    VECTOR_EACH (each, &old->list) {
        while (is_lone_expression(*each) && next < new->list.count) {
            Declaration *other = new->list.items[next++];
            if (is_lone_expression(other)) {
                join(*each, other);
            }
        }
    }
}

DeclarationList declarations_reach(Arena *arena, Declarations *declarations, Declaration *start) {
    DeclarationList reached = {0};
    VECTOR_PUSH(arena, &reached, start);
    start->search = ++declarations->search_count;
    start->through = NULL;
    for (size_t i = 0; i < reached.count; i++) {
        const Declaration *user = reached.items[i];
        VECTOR_EACH (each, &user->uses) {
            Declaration *used = *each;
            bool is_settled =
                used->entry != NULL && used->entry->verdict == VERDICT_SAME && !used->is_tainted;
            if (used->search != start->search && !is_settled) {
                used->search = start->search;
                used->through = user == start ? used : user->through;
                VECTOR_PUSH(arena, &reached, used);
            }
        }
    }
    return reached;
}
