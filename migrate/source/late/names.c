// Names that became keywords.
#include "migrate/source/late/changes.h"
#include "migrate/source/late/rewrite.h"
#include "migrate/source/late/sides.h"
#include "migrate/source/late/survey.h"

typedef struct {
    Module *module;
    const char *words;
    Map renamed;
} Renaming;

static void rename_token(Renaming *renaming, uint32_t index) {
    Module *module = renaming->module;
    const Lexeme *token = late_token(module, index);
    const char *name = map_get(&renaming->renamed, token->text);
    if (name == NULL) {
        name = late_fresh_name(module, text_format(module->arena, "%s_", token->text));
        map_put(module->arena, &renaming->renamed, token->text, name);
        diagnose_warning(module->crossing->diagnostics, token->span, "name-changed",
                         "`%s` is reserved from Quivers %s, and becomes `%s`; so must any data, "
                         "site or weight of that name",
                         token->text, release_text(module->arena, module->crossing->release), name);
    }
    edits_replace(module->crossing->edits, token->span, "%s", name);
}

static bool is_reserved(const Renaming *renaming, const Lexeme *token) {
    return token->kind == TOKEN_NAME && text_among(token->text, renaming->words);
}

// A draw has no keywords, so there a name that nothing binds may stay: an object or a morphism
// given to a template, or, once values have the keywords, anything.
static bool can_stay(Module *module, const Node *name) {
    late_survey(module);
    const Value *value = name->value;
    return value != NULL && value->is_in_draw && value->variable->is_free &&
           (module->crossing->release > RELEASE(19, 0) ||
            late_declaration_of(module, name) != NULL || late_side(module, NULL, name).count > 0);
}

static void rename_variables(Renaming *renaming) {
    Module *module = renaming->module;
    LATE_EACH (name, module->variables) {
        if (text_among(name->text, renaming->words) && !can_stay(module, name)) {
            rename_token(renaming, name->first);
        }
    }
    LATE_EACH (step, module->statements) {
        Nodes maps = late_names_in(module, late_option(step, "via"));
        LATE_EACH (map, maps) {
            if (is_reserved(renaming, late_token(module, map->first))) {
                rename_token(renaming, map->first);
            }
        }
    }
}

static bool declares_reserved(const Renaming *renaming, const Statement *deduction) {
    LATE_EACH (line, deduction->body) {
        LATE_EACH (atom, line->names) {
            if (line->form == FORM_ATOMS && text_among(atom->text, renaming->words)) {
                return true;
            }
        }
    }
    return false;
}

// Every name below the header is a symbol, and so is the goal.
static void rename_symbols(Renaming *renaming, const Statement *deduction) {
    Module *module = renaming->module;
    const Node *start = late_option(deduction, "start");
    if (start != NULL && is_reserved(renaming, late_token(module, start->first))) {
        rename_token(renaming, start->first);
    }
    for (uint32_t at = deduction->end; at < deduction->block_end; at++) {
        if (is_reserved(renaming, late_token(module, at))) {
            rename_token(renaming, at);
        }
    }
    LATE_EACH (line, deduction->body) {
        if (line->form == FORM_LEXICON && line->body.count == 0) {
            diagnose_error(module->crossing->findings, late_span_of(module, line),
                           "atom-in-lexicon-file",
                           "an atom of `%s` is renamed, but not in this file; rename it there too",
                           deduction->name->text);
        }
    }
}

static void rename_atoms(Renaming *renaming) {
    LATE_EACH (statement, renaming->module->statements) {
        if (statement->form == FORM_DEDUCTION && declares_reserved(renaming, statement)) {
            rename_symbols(renaming, statement);
        }
    }
}

void late_rename_logic_words(Crossing *crossing) {
    Renaming renaming = {.module = late_read(crossing), .words = "true false unit not"};
    rename_variables(&renaming);
    rename_atoms(&renaming);
}

void late_rename_term_tags(Crossing *crossing) {
    rename_atoms(&(Renaming){.module = late_read(crossing), .words = "atom var"});
}

// From 0.19 a value read these as keywords, but a step could still bind one for a draw to read.
void late_rename_bound_keywords(Crossing *crossing) {
    rename_variables(
        &(Renaming){.module = late_read(crossing), .words = "true false unit not factor"});
}
