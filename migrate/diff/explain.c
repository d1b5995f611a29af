// What was edited in one declaration, and whether a fingerprint would see it.
#include "migrate/diff/declarations.h"
#include "migrate/diff/wording.h"
#include "migrate/schema/fingerprint/deduction.h"

static bool is_in(const SourceEdit *edit, Syntax *const *slot) {
    return edit->slot < SYNTAX_SLOT_COUNT && &edit->step->slots[edit->slot] == slot;
}

// QIEC keeps only the types of structural declarations, nothing of withheld ones, and not the prior
// of a tensor that is learned.
static bool is_unseen(const Declaration *declaration, const SourceEdit *edit) {
    const Syntax *syntax = declaration->syntax;
    if (syntax->kind == SYNTAX_MORPHISM && declaration->entry != NULL && edit->step == syntax) {
        return is_in(edit, &syntax->morphism.distribution) ||
               (edit->key != NULL && text_among(edit->key, "scale init"));
    }
    return declaration->is_withheld || syntax->kind >= SYNTAX_RELATION ||
           (syntax->kind >= SYNTAX_INTERPRET && syntax->kind <= SYNTAX_LOSS);
}

static const char *family_name(const Syntax *law) {
    return law == NULL ? NULL : law->kind == SYNTAX_CALL ? law->call.name->text : law->text;
}

static bool reshapes(const SourceEdit *edit) {
    const Syntax *step = edit->step;
    if (step->kind != SYNTAX_MORPHISM) {
        return step->kind == SYNTAX_OBJECT;
    }
    if (edit->key != NULL) {
        return text_among(edit->key, "role param_source hidden_dim n_layers rank replicate bins");
    }
    return !text_equal(family_name(edit->old), family_name(edit->new)) ||
           !is_in(edit, &step->morphism.distribution);
}

// Lexicon files, which are in no syntax tree

static void find_deduction(const QiecTerm *term, void *found) {
    if (term->kind == TERM_DERIVE) {
        *(const QiecDeduction **)found = term->derive->deduction;
    }
}

static const QiecDeduction *deduction_of(const Declaration *declaration) {
    const QiecDeduction *deduction = NULL;
    const Entry *entry = declaration->entry;
    if (declaration->syntax->kind == SYNTAX_DEDUCTION && entry != NULL &&
        entry->computation != NULL) {
        qiec_walk_terms(&entry->computation->body, find_deduction, &deduction);
    }
    return deduction;
}

// The line lies in the first entry that ends after its start.
static bool is_from_file(const Syntax *syntax, const QiecLexiconLine *line) {
    const Syntax *entries = syntax->deduction.entries;
    size_t low = 0;
    for (size_t high = syntax_count(entries); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (entries->items[middle]->span.end <= line->span.start) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < syntax_count(entries) && entries->items[low]->span.start <= line->span.start &&
           entries->items[low]->kind == SYNTAX_ENTRY;
}

typedef struct {
    const char *word, *key;
    Span span;
} Row;

typedef struct {
    VECTOR(Row) list;
    Map keys;
} Rows;

static Rows rows_of(Arena *arena, const Declaration *declaration, const QiecDeduction *deduction) {
    Rows rows = {0};
    VECTOR_EACH (line, &deduction->lexicon) {
        if (is_from_file(declaration->syntax, line)) {
            Digest meaning = digest_join(
                digest_pattern(deduction, line->categories.items[0]),
                qiec_has_forms(deduction) ? digest_pattern(deduction, line->form) : (Digest){0});
            const char *word = line->words.items[0];
            const char *key = text_format(arena, "%s %s", digest_text(arena, meaning), word);
            map_put(arena, &rows.keys, key, key);
            VECTOR_PUSH(arena, &rows.list, (Row){word, key, line->span});
        }
    }
    return rows;
}

// How many the other lacks, and the first of them.
static size_t count_lone(const Rows *own, const Rows *other, const Row **first) {
    size_t count = 0;
    VECTOR_EACH (row, &own->list) {
        if (map_get(&other->keys, row->key) == NULL && count++ == 0) {
            *first = row;
        }
    }
    return count;
}

static void explain_files(Arena *arena, Declaration *declaration) {
    const QiecDeduction *old = deduction_of(declaration->match);
    const QiecDeduction *new = deduction_of(declaration);
    if (old == NULL || new == NULL || declaration->entry->verdict != VERDICT_CHANGED) {
        return;
    }
    Rows before = rows_of(arena, declaration->match, old);
    Rows after = rows_of(arena, declaration, new);
    const Row *lost = NULL;
    const Row *gained = NULL;
    size_t lost_count = count_lone(&before, &after, &lost);
    size_t gained_count = count_lone(&after, &before, &gained);
    const Row *first = gained != NULL ? gained : lost;
    if (first == NULL) {
        return;
    }
    Change change = {"lexicon-changed",
                     IMPACT_REFIT,
                     .message =
                         text_format(arena, "the lexicon's files gained %zu row%s and lost %zu",
                                     gained_count, text_plural(gained_count), lost_count),
                     lost != NULL ? lost->word : NULL,
                     gained != NULL ? gained->word : NULL,
                     first->span,
                     .is_in_old = gained == NULL};
    VECTOR_PUSH(arena, &declaration->explanations, (Explanation){.change = change});
}

void explain_declaration(Comparison *comparison, Declaration *declaration) {
    Arena *arena = comparison->arena;
    const Syntax *old = declaration->match->syntax;
    explain_files(arena, declaration);
    if (digest_equal(digest_as_written(old), digest_as_written(declaration->syntax))) {
        return;
    }
    Arena scratch = {0};
    SourceEdits edits = edits_between(&scratch, digest_tree_of(&scratch, old, &comparison->aliases),
                                      digest_tree_of(&scratch, declaration->syntax, &(Map){0}));
    Wording wording = {arena, comparison->before.syntax->source, comparison->after.syntax->source,
                       declaration->syntax, declaration->name};
    VECTOR_EACH (edit, &edits) {
        bool is_of_header = edit->step == declaration->syntax;
        VECTOR_PUSH(arena, &declaration->explanations,
                    (Explanation){wording_of_edit(&wording, edit), is_unseen(declaration, edit),
                                  .reshapes = reshapes(edit), is_of_header,
                                  .is_vague = is_of_header && edit->slot == EDIT_STEP &&
                                              edit->step->kind != SYNTAX_RULE &&
                                              edit->step->kind != SYNTAX_SCHEMA});
    }
    arena_free(&scratch);
}
