// Deductions as text. Items are shown as a run displays them, and variables by their numbers.
#include "qiec/printer.h"

static void print_pattern(const Printer *printer, const QiecDeduction *deduction, size_t position) {
    const QiecPattern *pattern = &deduction->patterns.items[position];
    if (pattern->kind != PATTERN_ITEM) {
        buffer_format(printer->out, pattern->kind == PATTERN_VARIABLE ? "?%zu" : "%zu",
                      pattern->number);
        return;
    }
    print_text(printer, deduction->symbols.items[pattern->constructor->position]);
    for (size_t i = 0; i < pattern->arguments.count; i++) {
        print_text(printer, i > 0 ? "," : "(");
        print_pattern(printer, deduction, pattern->arguments.items[i]);
    }
    print_text(printer, pattern->arguments.count > 0 ? ")" : "");
}

static void print_patterns(const Printer *printer, const QiecDeduction *deduction,
                           QiecNumbers patterns) {
    for (size_t i = 0; i < patterns.count; i++) {
        print_text(printer, i > 0 ? ", " : "");
        print_pattern(printer, deduction, patterns.items[i]);
    }
}

static void print_rule(const Printer *printer, const QiecDeduction *deduction,
                       const QiecRule *rule) {
    buffer_format(printer->out, "    rule %s : ", rule->name);
    print_patterns(printer, deduction, rule->premises);
    print_text(printer, " |- ");
    print_pattern(printer, deduction, rule->conclusion);
    print_text(printer, rule->is_learnable ? " learnable" : "");
    print_text(printer, rule->is_bounded ? " bounded" : "");
    if (rule->has_parent) {
        buffer_format(printer->out, " parent=%s", deduction->rules.items[rule->parent].name);
    }
    for (size_t i = 0; (rule->is_learnable || rule->has_parent) && i < rule->key.count; i++) {
        buffer_format(printer->out, "%s?%zu", i > 0 ? "|" : " key=", rule->key.items[i]);
    }
    print_text(printer, "\n");
}

static void print_lexicon(const Printer *printer, const QiecDeduction *deduction) {
    size_t number = 0;
    VECTOR_EACH (line, &deduction->lexicon) {
        buffer_format(printer->out, "    lex.%zu", number);
        for (size_t i = 0; i < line->words.count; i++) {
            print_text(printer, i > 0 ? ", " : " ");
            print_string(printer, line->words.items[i]);
        }
        print_text(printer, " : ");
        print_patterns(printer, deduction, line->categories);
        if (qiec_has_forms(deduction)) {
            print_text(printer, " = ");
            print_pattern(printer, deduction, line->form);
        }
        print_text(printer, line->is_learnable ? " learnable\n" : "\n");
        number += line->words.count * line->categories.count;
    }
}

static void print_group(const Printer *printer, const QiecDeduction *deduction,
                        const QiecProductionGroup *group) {
    buffer_format(printer->out, "    group %s :", group->label);
    VECTOR_EACH (production, &group->productions) {
        if (*production < deduction->rules.count) {
            buffer_format(printer->out, " %s", deduction->rules.items[*production].name);
        } else {
            buffer_format(printer->out, " lex.%zu", *production - deduction->rules.count);
        }
    }
    print_text(printer, "\n");
}

static void print_deduction(const Printer *printer, const QiecDeduction *deduction) {
    buffer_format(printer->out, "\ndeduction %s over %s semiring=%s", deduction->name,
                  deduction->item->name, qiec_semiring_name(deduction->semiring));
    if (deduction->has_start) {
        buffer_format(printer->out, " start=%s",
                      deduction->start != NULL
                          ? deduction->symbols.items[deduction->start->position]
                          : "(no symbol)");
    }
    if (deduction->has_depth) {
        buffer_format(printer->out, " depth=%zu", deduction->depth);
    }
    print_text(printer, "\n");
    VECTOR_EACH (rule, &deduction->rules) {
        print_rule(printer, deduction, rule);
    }
    print_lexicon(printer, deduction);
    VECTOR_EACH (group, &deduction->groups) {
        print_group(printer, deduction, group);
    }
}

typedef struct {
    Printer printer;
    Map printed; // by name
} Listing;

static void print_if_new(const QiecTerm *term, void *context) {
    Listing *listing = context;
    const QiecDeduction *deduction = term->kind == TERM_DERIVE ? term->derive->deduction : NULL;
    if (deduction != NULL && map_get(&listing->printed, deduction->name) != deduction) {
        map_put(listing->printer.arena, &listing->printed, deduction->name, deduction);
        print_deduction(&listing->printer, deduction);
    }
}

void print_deductions(Buffer *out, const QiecModule *module) {
    Listing listing = {.printer = {.out = out, .arena = out->arena}};
    VECTOR_EACH (computation, &module->computations) {
        qiec_walk_terms(&(*computation)->body, print_if_new, &listing);
    }
}

void print_derive(Printer *printer, const QiecTerm *term) {
    const QiecDerive *derive = term->derive;
    buffer_format(printer->out, "derive %s", derive->deduction->name);
    print_part(printer, "(", derive->input);
    print_part(printer, ", ", derive->weights);
    print_text(printer, ")");
    if (derive->given.count > 0) {
        print_list(printer, " given=[", derive->given, "]");
    }
    if (term->instance != NULL) {
        buffer_format(printer->out, " @%s", term->instance->name);
    }
}
