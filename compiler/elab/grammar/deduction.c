// `deduction D : A -> B [options]`: its options and names, and the order in which its parts are
// read. `A` and `B` mean nothing.
#include <math.h>
#include <stdlib.h>

#include "elab/grammar/reader.h"
#include "elab/structural/structural.h"

// Pragmas

static bool pragma_value_fits(const Syntax *pragma) {
    const Syntax *value = pragma->pair.value;
    if (text_equal(pragma->pair.name->text, "parent")) {
        return value != NULL;
    }
    return value == NULL || syntax_is_word(value, "true false");
}

bool pragmas_check(const Reader *reader, const Syntax *pragmas, const char *owner,
                   const char *keys) {
    Diagnostics *diagnostics = reader->draft.diagnostics;
    SYNTAX_EACH (pragma, pragmas) {
        const Syntax *key = pragma->pair.name;
        if (!text_among(key->text, keys)) {
            diagnose_error(diagnostics, key->span, "unknown-option",
                           "%s has no option `%s`; it takes: %s", owner, key->text, keys);
        } else if (options_find_pair(pragmas, key->text) != pragma) {
            diagnose_error(diagnostics, key->span, "repeated-option",
                           "the option `%s` is given twice", key->text);
        } else if (!pragma_value_fits(pragma)) {
            diagnose_error(diagnostics, pragma->span, "option-value", "`%s` takes %s", key->text,
                           pragma->pair.value == NULL ? "the name of a rule"
                                                      : "no value, or else `true` or `false`");
        } else {
            continue;
        }
        return false;
    }
    return true;
}

bool pragma_is_set(const Syntax *pragmas, const char *key) {
    const Syntax *pragma = options_find_pair(pragmas, key);
    return pragma != NULL &&
           (pragma->pair.value == NULL || text_equal(pragma->pair.value->text, "true"));
}

// Options

static const Syntax *option_of(const Reader *reader, const char *key) {
    return options_find(reader->syntax->deduction.options, key);
}

static void refuse_option(const Reader *reader, const char *key, const char *wanted) {
    diagnose_error(reader->draft.diagnostics, option_of(reader, key)->span, "option-value",
                   "`%s` takes %s", key, wanted);
}

// NULL if it is absent, or after an error. It is one of the space-separated `words`, if given any.
static const char *read_word(const Reader *reader, const char *key, const char *words) {
    const Syntax *value = option_of(reader, key);
    if (value == NULL ||
        (value->kind == SYNTAX_NAME && (words == NULL || text_among(value->text, words)))) {
        return value != NULL ? value->text : NULL;
    }
    refuse_option(reader, key,
                  words != NULL ? text_format(reader->draft.arena, "one of: %s", words) : "a name");
    return NULL;
}

// 0 if it is absent, or after an error.
static double read_amount(const Reader *reader, const char *key, bool is_whole) {
    const Syntax *value = option_of(reader, key);
    if (value == NULL) {
        return 0;
    }
    double amount = syntax_is_number(value) ? strtod(value->text, NULL) : -1;
    if (amount < 0 || (is_whole && amount != floor(amount))) {
        refuse_option(reader, key,
                      is_whole ? "a whole number that is not negative"
                               : "a number that is not negative");
        return 0;
    }
    return amount;
}

// These say where another engine finds its axioms and embeddings.
static void check_attachment(const Reader *reader, const char *key, const char *noun) {
    const Declarations *declarations = reader->draft.declarations;
    const char *name = read_word(reader, key, NULL);
    if (name != NULL && !declarations_is_excused(declarations, name) &&
        !(text_equal(noun, "signature") ? structures_have_signature(declarations, name)
                                        : text_equal(map_get(&declarations->nouns, name), noun))) {
        refuse_option(reader, key,
                      text_format(reader->draft.arena, "an earlier %s, and there is no such `%s`",
                                  noun, name));
    }
}

static void read_options(Reader *reader) {
    QiecDeduction *deduction = reader->draft.deduction;
    const char *semiring = read_word(reader, "semiring", "LogProb Viterbi Boolean Counting");
    while (semiring != NULL && !text_equal(qiec_semiring_name(deduction->semiring), semiring)) {
        deduction->semiring++;
    }
    deduction->has_start = read_word(reader, "start", NULL) != NULL;
    deduction->has_depth = option_of(reader, "depth") != NULL;
    // No item that fits in memory is deeper.
    deduction->depth = (size_t)fmin(read_amount(reader, "depth", true), UINT32_MAX);
    read_word(reader, "normalize", "none lhs");
    read_amount(reader, "max_iterations", true);
    if (read_amount(reader, "tolerance", false) > 0) {
        diagnose_warning(reader->draft.diagnostics, option_of(reader, "tolerance")->span,
                         "tolerance-ignored",
                         "a cycle is solved exactly, while Quivers stops within `tolerance` and "
                         "may give another value");
    }
    check_attachment(reader, "axioms", "morphism");
    check_attachment(reader, "signature", "signature");
    check_attachment(reader, "encoder", "encoder");
}

// Names

static void read_names(Reader *reader, const Syntax *section) {
    Draft *draft = &reader->draft;
    SYNTAX_EACH (name, section->section.entries) {
        if (text_among(name->text, "atom var")) {
            diagnose_error(draft->diagnostics, name->span, "reserved-atom",
                           "`%s` is reserved in a deduction; choose another name", name->text);
        }
        if (text_equal(section->text, "atoms")) {
            draft_symbol(draft, name->text)->is_atom = true;
            VECTOR_PUSH(draft->arena, &reader->atoms, name);
        } else {
            map_put(draft->arena, &reader->binders, name->text, name);
        }
    }
}

static bool is_span_with_form(const Syntax *pattern) {
    return syntax_is_call_of(pattern, "span") && syntax_count(pattern->call.arguments) == 4;
}

// What every pattern depends on. False if a line did not parse, and so may have declared anything.
static bool survey(Reader *reader) {
    bool is_whole = true;
    SYNTAX_EACH (entry, reader->syntax->deduction.entries) {
        if (entry->kind == SYNTAX_ERROR) {
            is_whole = false;
        } else if (entry->kind == SYNTAX_RULE) {
            SYNTAX_EACH (premise, entry->rule.premises) {
                reader->has_forms |= is_span_with_form(premise);
            }
            reader->has_forms |= is_span_with_form(entry->rule.conclusion);
        } else if (text_equal(entry->text, "lexicon")) {
            reader->draft.deduction->has_lexicon = true;
        } else {
            read_names(reader, entry);
        }
    }
    reader->has_forms |= reader->binders.count > 0;
    return is_whole;
}

static void add_own_symbols(Reader *reader) {
    Draft *draft = &reader->draft;
    if (draft->deduction->has_lexicon) {
        ItemSymbol *span = draft_symbol(draft, "span");
        draft_settle_arity(draft, span, reader->has_forms ? 4 : 3);
        draft_set_span(draft, span);
    }
    if (reader->binders.count > 0) {
        ItemSymbol *bound = draft_symbol(draft, "bound");
        draft_settle_arity(draft, bound, 1);
        slot_settle(&bound->slots[0], HOLDS_POSITION);
        draft->bound = bound;
    }
}

static void find_named_symbols(Reader *reader) {
    Draft *draft = &reader->draft;
    const ItemSymbol *span = map_get(&draft->symbols_by_text, "span");
    if (span != NULL && span->arity >= 3 && slot_holds(&span->slots[2]) != HOLDS_POSITION) {
        draft->span = span;
    }
    const Syntax *start = draft->deduction->has_start ? option_of(reader, "start") : NULL;
    if (start != NULL && (draft->start = map_get(&draft->symbols_by_text, start->text)) == NULL) {
        diagnose_warning(draft->diagnostics, start->span, "unknown-start",
                         "`%s` has no symbol `%s`, so nothing is a goal", draft->deduction->name,
                         start->text);
    }
}

static bool read_deduction(Reader *reader) {
    Draft *draft = &reader->draft;
    size_t errors_before = draft->diagnostics->error_count;
    if (options_check(draft->declarations, reader->syntax->deduction.options, "deduction",
                      "semiring start depth normalize tolerance max_iterations axioms signature "
                      "encoder")) {
        read_options(reader);
    }
    if (!survey(reader)) {
        return false;
    }
    add_own_symbols(reader);
    read_rules(reader);
    read_lexicon(reader);
    if (draft->diagnostics->error_count > errors_before) {
        return false;
    }
    find_named_symbols(reader);
    const Syntax *normalize = option_of(reader, "normalize");
    return draft_generate_items(draft) &&
           (normalize == NULL || text_equal(normalize->text, "none") ||
            read_groups(reader, normalize));
}

void declare_deduction(Declarations *declarations, const Syntax *syntax) {
    if (!declarations_claim(declarations, syntax->deduction.name, "deduction")) {
        return;
    }
    Reader reader = {draft_open(declarations, syntax->deduction.name, syntax->doc),
                     .syntax = syntax};
    if (!read_deduction(&reader) || !draft_publish(&reader.draft)) {
        draft_excuse(&reader.draft);
    }
}
