// Traces each edit to the entries and exports whose meaning it may have changed.
#include "migrate/diff/declarations.h"
#include "migrate/diff/wording.h"

// For each entry, of the edits in other declarations than its own.
enum { MOST_TRACED = 20 };

typedef struct {
    Comparison *comparison;
    Arena *arena;
    Declarations old, new;
} Tracer;

// Marks what the entries and exports reach, and what reaches an edit that no fingerprint sees.
static void spread_marks(const Tracer *tracer) {
    DeclarationList reached = {0};
    DeclarationList tainted = {0};
    VECTOR_EACH (each, &tracer->new.list) {
        Declaration *declaration = *each;
        VECTOR_EACH (explanation, &declaration->explanations) {
            declaration->is_tainted |= explanation->is_unseen;
        }
        declaration->is_reached =
            declaration->entry != NULL || declaration->syntax->kind == SYNTAX_EXPORT;
        if (declaration->is_tainted) {
            VECTOR_PUSH(tracer->arena, &tainted, declaration);
        }
        if (declaration->is_reached) {
            VECTOR_PUSH(tracer->arena, &reached, declaration);
        }
    }
    for (size_t i = 0; i < reached.count; i++) {
        const Declaration *user = reached.items[i];
        VECTOR_EACH (used, &user->uses) {
            if (!(*used)->is_reached) {
                (*used)->is_reached = true;
                VECTOR_PUSH(tracer->arena, &reached, *used);
            }
        }
    }
    for (size_t i = 0; i < tainted.count; i++) {
        const Declaration *used = tainted.items[i];
        VECTOR_EACH (user, &used->users) {
            if (!(*user)->is_tainted) {
                (*user)->is_tainted = true;
                VECTOR_PUSH(tracer->arena, &tainted, *user);
            }
        }
    }
}

// "in the handler `gentle`, which `spring` reaches through `settle`, ..."
static const char *with_route(Arena *arena, const char *entry, const Declaration *place,
                              const Explanation *explanation) {
    const char *what = explanation->change.message;
    if (place->through == NULL || place->name == NULL) {
        return what;
    }
    const char *through = place->through != place && place->through->name != NULL
                              ? text_format(arena, " through `%s`", place->through->name)
                              : "";
    if (explanation->is_of_header) {
        return text_format(arena, "%s, and `%s` reaches it%s", what, entry, through);
    }
    return text_format(arena, "in the %s `%s`, which `%s` reaches%s, %s",
                       wording_noun(place->syntax), place->name, entry, through, what);
}

typedef enum {
    TRACE_UNSEEN, // the entry's fingerprint is the same
    TRACE_ALL,
    TRACE_EXPORT, // there is no fingerprint, nor any contract
} TraceMode;

// Gives how many edits it found, of which it reports only so many.
static size_t trace(Tracer *tracer, const char *entry, Declaration *start, TraceMode mode) {
    Arena scratch = {0};
    DeclarationList reached = declarations_reach(&scratch, &tracer->new, start);
    size_t count = 0;
    size_t traced = 0;
    VECTOR_EACH (each, &reached) {
        Declaration *place = *each;
        VECTOR_EACH (explanation, &place->explanations) {
            bool tells = mode == TRACE_EXPORT || (mode == TRACE_ALL && !explanation->is_vague);
            if (!tells && !explanation->is_unseen) {
                continue;
            }
            count++;
            bool breaks = mode == TRACE_EXPORT && explanation->reshapes;
            if (place != start && traced++ >= MOST_TRACED && !breaks) {
                continue;
            }
            Change change = explanation->change;
            change.entry = entry;
            change.rule = breaks ? "weight-reshaped" : change.rule;
            change.impact = breaks ? IMPACT_BREAKING : IMPACT_REFIT;
            change_add(tracer->comparison, change, breaks ? "stored weights may not fit" : NULL,
                       "%s", with_route(&scratch, entry, place, explanation));
            explanation->is_reported = true;
        }
    }
    if (traced > MOST_TRACED) {
        change_add(tracer->comparison,
                   (Change){"density-changed", IMPACT_REFIT, entry, .span = start->span}, NULL,
                   "`%s` reaches %zu more edits", entry, traced - MOST_TRACED);
    }
    arena_free(&scratch);
    return count;
}

static void trace_entry(Tracer *tracer, const Entry *entry) {
    Arena *arena = tracer->arena;
    Declaration *owner = declarations_find_owner(arena, &tracer->new, entry);
    bool is_changed = entry->verdict == VERDICT_CHANGED;
    size_t count = 0;
    if (owner != NULL && entry->match != NULL && (is_changed || owner->is_tainted)) {
        count = trace(tracer, entry->name, owner, is_changed ? TRACE_ALL : TRACE_UNSEEN);
    }
    if (is_changed && count == 0 && !entry->is_broken) {
        bool is_program = entry->tensor == NULL && entry->computation->kind == COMPUTATION_PROGRAM;
        change_add(tracer->comparison,
                   (Change){"density-changed", IMPACT_REFIT, entry->name,
                            .old_value = digest_text(arena, entry->old_fingerprint),
                            digest_text(arena, entry->fingerprint), .span = entry->span},
                   NULL, "the %s of `%s` is not shown to be the same",
                   is_program ? "density or result" : "result", entry->name);
    }
}

// Reports those of the morphisms that `own` lists whose matches the last search did not come to.
static void report_lone_morphisms(const Tracer *tracer, const char *export, DeclarationList own,
                                  const Declarations *other, bool is_old) {
    VECTOR_EACH (each, &own) {
        const Declaration *morphism = *each;
        const Declaration *match = morphism->match;
        bool is_kept = match != NULL && text_equal(match->name, morphism->name) &&
                       (match->search == other->search_count || match->entry != NULL);
        if (morphism->syntax->kind == SYNTAX_MORPHISM && !is_kept) {
            Change change =
                change_of_lone(is_old ? "weight-removed" : "weight-added", IMPACT_BREAKING, export,
                               morphism->name, morphism->span, is_old);
            change_add(tracer->comparison, change, "stored weights will not fit",
                       "`%s` %s the morphism `%s`", export, is_old ? "no longer has" : "now has",
                       morphism->name);
        }
    }
}

// The source is all that there is to compare of a morphism that cannot be run.
static void trace_export(Tracer *tracer, Declaration *export) {
    const Entry *entry = export->entry;
    VECTOR_EACH (used, &export->uses) {
        entry = export->name != NULL && (*used)->entry != NULL ? (*used)->entry : entry;
    }
    if (export->match == NULL || (entry != NULL && entry->verdict != VERDICT_UNKNOWN)) {
        return;
    }
    const char *name = export_text(tracer->arena, &tracer->comparison->after, export);
    if (trace(tracer, name, export, TRACE_EXPORT) == 0) {
        return;
    }
    Arena scratch = {0};
    DeclarationList before = declarations_reach(&scratch, &tracer->old, export->match);
    DeclarationList after = declarations_reach(&scratch, &tracer->new, export);
    report_lone_morphisms(tracer, name, before, &tracer->new, true);
    report_lone_morphisms(tracer, name, after, &tracer->old, false);
    arena_free(&scratch);
}

// An edit that is reached, and changed no fingerprint, changed nothing.
static void report_untraced(const Tracer *tracer, const Declaration *declaration) {
    SyntaxKind kind = declaration->syntax->kind;
    VECTOR_EACH (explanation, &declaration->explanations) {
        Change change = explanation->change;
        if (explanation->is_reported) {
            continue;
        }
        if (explanation->is_unseen && kind != SYNTAX_SIGNATURE) {
            change.entry = declaration->name;
            change_add(tracer->comparison, change, NULL, "%s", change.message);
        } else if (change.old_value == NULL && (kind == SYNTAX_FAMILY || kind == SYNTAX_EFFECT)) {
            change.rule = "declaration-added";
            change.impact = IMPACT_COMPATIBLE;
            change_add(tracer->comparison, change, NULL, "in the %s `%s`, %s",
                       wording_noun(declaration->syntax), declaration->name, change.message);
        } else if (!declaration->is_reached) {
            change.rule = "unused-changed";
            change.impact = IMPACT_COMPATIBLE;
            const char *place =
                explanation->is_of_header
                    ? ""
                    : text_format(tracer->arena, "in the %s `%s`, ",
                                  wording_noun(declaration->syntax), declaration->name);
            change_add(tracer->comparison, change, NULL, "%s%s, but no entry reaches it", place,
                       change.message);
        }
    }
}

// A dump of QIEC has no declarations to set against the other version's.
static Declarations list_declarations(const Comparison *comparison, const Version *version,
                                      const Entries *entries) {
    bool has_source = comparison->before.syntax->declarations != NULL &&
                      comparison->after.syntax->declarations != NULL;
    return has_source ? declarations_of(comparison->arena, version, entries) : (Declarations){0};
}

void compare_declarations(Comparison *comparison) {
    Tracer tracer = {comparison, comparison->arena,
                     list_declarations(comparison, &comparison->before, &comparison->old_entries),
                     list_declarations(comparison, &comparison->after, &comparison->entries)};
    declarations_match(comparison, &tracer.old, &tracer.new);
    report_turnover(comparison, &tracer.old, &tracer.new);
    spread_marks(&tracer);
    VECTOR_EACH (entry, &comparison->entries.list) {
        trace_entry(&tracer, *entry);
    }
    VECTOR_EACH (declaration, &tracer.new.list) {
        if ((*declaration)->syntax->kind == SYNTAX_EXPORT) {
            trace_export(&tracer, *declaration);
        }
    }
    VECTOR_EACH (declaration, &tracer.new.list) {
        report_untraced(&tracer, *declaration);
    }
}
