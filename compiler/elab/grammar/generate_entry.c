// Generated text, and the entries that evaluate a deduction by the chart.
#include <string.h>

#include "elab/generated.h"
#include "elab/grammar/draft.h"

// `@` is left alone in a string, since a word of a lexicon may have one.
void generate_line(Buffer *text, const QiecDeduction *deduction, size_t indent, const char *format,
                   ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *line = text_format_list(text->arena, format, arguments);
    va_end(arguments);
    buffer_add_repeated(text, ' ', indent);
    bool in_string = false;
    for (const char *at = line; *at != '\0'; at++) {
        if (*at == '@' && !in_string) {
            buffer_add(text, deduction->name);
            buffer_add(text, "__");
            continue;
        }
        in_string ^= *at == '"';
        if (*at == '\\') {
            buffer_add_character(text, *at++);
        }
        buffer_add_character(text, *at);
    }
    buffer_add_character(text, '\n');
}

bool generate_declarations(Declarations *declarations, const QiecDeduction *deduction,
                           const char *doc, const Buffer *text, const char *public_suffixes) {
    size_t errors_before = declarations->diagnostics->error_count;
    size_t first = declarations->core->in_order.count;
    core_generate(declarations, deduction->span, buffer_text(text));
    for (size_t i = first; i < declarations->core->in_order.count; i++) {
        Symbol *symbol = declarations->core->in_order.items[i];
        if (declarations->diagnostics->error_count > errors_before) {
            // Some name was taken, and the rest would be read against the wrong declaration.
            symbol->is_read = true;
            continue;
        }
        QiecComputation *computation =
            symbol->space == SPACE_COMPUTATION ? core_meaning(declarations, symbol) : NULL;
        if (computation != NULL &&
            text_among(computation->name + strlen(deduction->name) + 2, public_suffixes)) {
            computation->kind = COMPUTATION_DEFINED;
            computation->doc = doc;
        }
    }
    return declarations->diagnostics->error_count == errors_before;
}

void *generate_meaning(Declarations *declarations, const QiecDeduction *deduction, Space space,
                       const char *suffix) {
    const char *name = text_format(declarations->arena, "%s__%s", deduction->name, suffix);
    return core_meaning(declarations, core_lookup(declarations, space, name));
}

const char *generate_carrier(const QiecDeduction *deduction) {
    return qiec_element_name(qiec_semiring_carrier(deduction->semiring));
}

const char *generate_inputs(Arena *arena, const QiecDeduction *deduction) {
    return deduction->has_lexicon
               ? "tokens : Tensor[String]([n])"
               : text_format(arena, "axioms : Tensor[@Item]([n]), weights : Tensor[%s]([n])",
                             generate_carrier(deduction));
}

// No source can spell the term, so it replaces the body that the header came with.
static void derive_in(Declarations *declarations, QiecComputation *entry,
                      const QiecDeduction *deduction) {
    Arena *arena = declarations->arena;
    QiecBuilder builder = {arena, declarations->diagnostics, entry->slot_count};
    size_t count = entry->parameters.count;
    const QiecValue **values = ARENA_ARRAY(arena, const QiecValue *, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = qiec_reference(&builder, entry->span, entry->parameters.items[i].variable);
    }
    QiecDerive *derive = ARENA_MAKE(arena, QiecDerive, deduction, .input = values[0]);
    if (deduction->has_lexicon) {
        derive->given = (QiecValues){values + 1, count - 1};
    } else {
        derive->weights = values[1];
    }
    QiecVariable *total = generated_variable(&builder, entry->span, "total", entry->result_type);
    const QiecInstance *params = entry->row.listed.count > 0 ? entry->row.listed.items[0] : NULL;
    VECTOR_PUSH(arena, &entry->body,
                (QiecTerm){TERM_DERIVE, entry->span, total, params, .derive = derive});
    VECTOR_PUSH(arena, &entry->results, (QiecResult){.variable = total});
    entry->slot_count = builder.slot_count;
}

static const QiecComputation *generate_entry(Declarations *declarations,
                                             const QiecDeduction *deduction, EntryForm form,
                                             const char *doc) {
    static const char *const SUFFIXES[ENTRY_FORM_COUNT] = {"run", "corpus_run", "weighted_run",
                                                           "weighted_corpus_run"};
    Arena *arena = declarations->arena;
    Buffer inputs = {.arena = arena};
    buffer_add(&inputs, form & ENTRY_CORPUS ? "sentences : Tensor[String]([m, n])"
                                            : generate_inputs(arena, deduction));
    for (size_t i = 0; form & ENTRY_WEIGHTED && i < deduction->groups.count; i++) {
        buffer_format(&inputs, ", group%zu : Tensor[Real]([%zu])", i,
                      deduction->groups.items[i].productions.count);
    }
    bool reads = !(form & ENTRY_WEIGHTED) && qiec_deduction_is_learned(deduction);
    Buffer text = {.arena = arena};
    generate_line(&text, deduction, 0, "define @%s[%sn : Nat](%s) : %s !{%s} =\n return unit",
                  SUFFIXES[form], form & ENTRY_CORPUS ? "m : Nat, " : "", buffer_text(&inputs),
                  generate_carrier(deduction), reads ? "params" : "");
    if (!generate_declarations(declarations, deduction, doc, &text, "run")) {
        return NULL;
    }
    QiecComputation *entry =
        generate_meaning(declarations, deduction, SPACE_COMPUTATION, SUFFIXES[form]);
    if (entry != NULL) {
        derive_in(declarations, entry, deduction);
    }
    return entry;
}

const QiecComputation *grammar_entry(Declarations *declarations, Grammar *grammar, EntryForm form) {
    if (grammar->entries[form] == NULL) {
        grammar->entries[form] = generate_entry(declarations, grammar->deduction, form, NULL);
    }
    return grammar->entries[form];
}

static bool leaves_effect(Declarations *declarations, const char *name) {
    const Symbol *symbol = core_lookup(declarations, SPACE_EFFECT, name);
    if (symbol != NULL) {
        diagnose_error(declarations->diagnostics, symbol->syntax->effect.name->span,
                       "reserved-effect",
                       "`%s` is reserved in a module with a deduction or a parser; give this "
                       "effect another name",
                       name);
    }
    return symbol == NULL;
}

bool draft_publish(Draft *draft) {
    Declarations *declarations = draft->declarations;
    const QiecDeduction *deduction = draft->deduction;
    if (!leaves_effect(declarations, "Search") || !leaves_effect(declarations, "Settle") ||
        (qiec_deduction_is_learned(deduction) &&
         core_standard_instance(declarations, "params", "Param") == NULL)) {
        return false;
    }
    const QiecComputation *entry = generate_entry(declarations, deduction, ENTRY_PLAIN, draft->doc);
    if (entry == NULL || !generate_search(declarations, deduction)) {
        return false;
    }
    map_put(draft->arena, &grammars_of(declarations)->by_name, deduction->name,
            ARENA_MAKE(draft->arena, Grammar, deduction, {[ENTRY_PLAIN] = entry}));
    return true;
}
