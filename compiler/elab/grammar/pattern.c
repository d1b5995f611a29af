// Patterns and forms. Reading them settles the arity of each symbol, and which of its fields hold
// positions.
#include <stdlib.h>

#include "base/limits.h"
#include "base/suggestion.h"
#include "elab/grammar/reader.h"

typedef struct Bound {
    const char *name;
    size_t number;
    const struct Bound *outer;
} Bound;

// The reading of one whole pattern or form.
typedef struct {
    Reader *reader;
    Draft *draft;
    RuleVariables *variables; // NULL in a lexicon
    bool is_form;
    const Bound *bound;
    size_t binder_count;
    size_t size;
} Walk;

// A symbol with its arguments, however it is written.
typedef struct {
    const char *text;
    Span span;
    Syntax *const *arguments;
    size_t count;
} Application;

static bool read_part(Walk *walk, const Syntax *syntax, Slot *slot, size_t *pattern);

static bool count_node(Walk *walk, Span span) {
    if (++walk->size > LIMIT_PATTERN_SIZE) {
        diagnose_error(walk->draft->diagnostics, span, "pattern-limit",
                       "a pattern or form may have at most %d symbols and variables",
                       LIMIT_PATTERN_SIZE);
    }
    return walk->size <= LIMIT_PATTERN_SIZE;
}

static bool is_atom(const Walk *walk, const char *text) {
    const ItemSymbol *symbol = map_get(&walk->draft->symbols_by_text, text);
    return symbol != NULL && symbol->is_atom;
}

// A form that no span carries adds nothing to the deduction.
static bool is_dropped(const Walk *walk) {
    return walk->is_form && !walk->reader->has_forms;
}

static ItemSymbol *use_symbol(const Walk *walk, Application use, Slot *slot) {
    Draft *draft = walk->draft;
    ItemSymbol *symbol = draft_symbol(draft, use.text);
    if (!draft_settle_arity(draft, symbol, use.count)) {
        diagnose_error(draft->diagnostics, use.span, "item-arity",
                       "`%s` has %zu argument%s %s, but %zu here", use.text, symbol->arity,
                       text_plural(symbol->arity),
                       symbol == draft->span    ? "beside a lexicon"
                       : symbol == draft->bound ? "beside `binders`"
                                                : "elsewhere",
                       use.count);
        return NULL;
    }
    if (!slot_settle(slot, HOLDS_ITEM)) {
        diagnose_error(draft->diagnostics, use.span, "item-position",
                       "this field holds a position, so it cannot hold `%s`", use.text);
        return NULL;
    }
    return symbol;
}

static RuleVariable *add_variable(const Walk *walk, const char *name) {
    Arena *arena = walk->draft->arena;
    RuleVariable *variable =
        ARENA_MAKE(arena, RuleVariable, name, .number = walk->variables->list.count);
    VECTOR_PUSH(arena, &walk->variables->list, variable);
    return variable;
}

static bool place_variable(const Walk *walk, RuleVariable *variable, Span span, Slot *slot,
                           size_t *pattern) {
    if (!slot_join(&variable->slot, slot)) {
        bool is_position = slot_holds(slot) == HOLDS_POSITION;
        diagnose_error(walk->draft->diagnostics, span, "item-position",
                       "`%s` is %s here, but %s before", variable->name,
                       is_position ? "a position" : "a term",
                       is_position ? "a term" : "a position");
        return false;
    }
    *pattern = draft_leaf(walk->draft, PATTERN_VARIABLE, variable->number);
    return true;
}

static const char *atom_hint(const Walk *walk, const char *text) {
    const Reader *reader = walk->reader;
    Suggestion suggestion = {.typed = text};
    for (size_t i = 0; i < reader->atoms.count && i < SUGGESTION_WINDOW; i++) {
        suggestion_offer(&suggestion, reader->atoms.items[i]->text);
    }
    return suggestion_hint(walk->draft->arena, &suggestion);
}

static bool read_variable(const Walk *walk, const Syntax *name, Slot *slot, size_t *pattern) {
    RuleVariable *variable = map_get(&walk->variables->by_name, name->text);
    if (variable == NULL && walk->variables->is_closed) {
        diagnose_error(walk->draft->diagnostics, name->span, "unbound-conclusion",
                       "`%s` is not in `atoms`, so it is a variable, but no premise binds it%s",
                       name->text, atom_hint(walk, name->text));
        return false;
    }
    if (variable == NULL) {
        variable = add_variable(walk, name->text);
        map_put(walk->draft->arena, &walk->variables->by_name, name->text, variable);
    }
    return place_variable(walk, variable, name->span, slot, pattern);
}

static bool add_form_variable(Walk *walk, Span span, Slot *slot, size_t *pattern) {
    if (walk->variables == NULL || walk->variables->is_closed) {
        diagnose_error(walk->draft->diagnostics, span, "unbound-conclusion",
                       "spans carry forms in this deduction, so this one needs a fourth argument");
        return false;
    }
    const char *name = text_format(walk->draft->arena, "_form%zu", ++walk->reader->added_forms);
    return count_node(walk, span) &&
           place_variable(walk, add_variable(walk, name), span, slot, pattern);
}

// The symbol is NULL in a form that is dropped.
static bool read_arguments(Walk *walk, Application use, const ItemSymbol *symbol, size_t *fields) {
    bool is_read = true;
    for (size_t i = 0; is_read && i < use.count; i++) {
        is_read = read_part(walk, use.arguments[i], symbol != NULL ? &symbol->slots[i] : &(Slot){0},
                            &fields[i]);
    }
    return is_read;
}

static bool read_bound(Walk *walk, const Bound *bound, Span span, Slot *slot, size_t *pattern) {
    ItemSymbol *symbol = use_symbol(walk, (Application){"bound", span, .count = 1}, slot);
    if (symbol == NULL || !count_node(walk, span)) {
        return false;
    }
    size_t number = draft_leaf(walk->draft, PATTERN_INTEGER, bound->number);
    *pattern = draft_item(walk->draft, symbol, &number);
    return true;
}

static bool read_binding(Walk *walk, Application use, const ItemSymbol *symbol, size_t *fields) {
    const Syntax *name = use.arguments[0];
    if (name->kind != SYNTAX_NAME) {
        diagnose_error(walk->draft->diagnostics, name->span, "pattern-form",
                       "`%s` is a binder, so its first argument must be a name", use.text);
        return false;
    }
    const Bound bound = {name->text, ++walk->binder_count, walk->bound};
    walk->bound = &bound;
    bool is_read = read_arguments(walk, use, symbol, fields);
    walk->bound = bound.outer;
    return is_read;
}

static bool read_application(Walk *walk, Application use, Slot *slot, size_t *pattern) {
    const Reader *reader = walk->reader;
    bool lacks_form = reader->has_forms && use.count == 3 && text_equal(use.text, "span");
    size_t *fields = ARENA_ARRAY(walk->draft->arena, size_t, use.count + lacks_form);
    if (is_dropped(walk)) {
        return read_arguments(walk, use, NULL, fields);
    }
    ItemSymbol *symbol =
        use_symbol(walk, (Application){use.text, use.span, .count = use.count + lacks_form}, slot);
    bool binds = walk->is_form && use.count > 0 && map_get(&reader->binders, use.text) != NULL;
    if (symbol == NULL || !(binds ? read_binding : read_arguments)(walk, use, symbol, fields) ||
        (lacks_form && !add_form_variable(walk, use.span, &symbol->slots[3], &fields[3]))) {
        return false;
    }
    *pattern = draft_item(walk->draft, symbol, fields);
    return true;
}

static const Bound *find_bound(const Walk *walk, const char *name) {
    const Bound *bound = walk->bound;
    while (bound != NULL && !text_equal(bound->name, name)) {
        bound = bound->outer;
    }
    return bound;
}

static bool read_name(Walk *walk, const Syntax *name, Slot *slot, size_t *pattern) {
    const Bound *bound = find_bound(walk, name->text);
    if (bound != NULL) {
        return read_bound(walk, bound, name->span, slot, pattern);
    }
    if (is_atom(walk, name->text)) {
        return read_application(walk, (Application){name->text, .span = name->span}, slot, pattern);
    }
    if (walk->variables != NULL) {
        return read_variable(walk, name, slot, pattern);
    }
    diagnose_error(walk->draft->diagnostics, name->span, "unknown-atom",
                   "`%s` is not in `atoms`%s%s", name->text,
                   walk->is_form && walk->reader->binders.count > 0 ? ", and no binder binds it"
                                                                    : "",
                   atom_hint(walk, name->text));
    return false;
}

// In a rule it makes its field one of positions. In a lexicon it is otherwise a constant.
static bool read_integer(Walk *walk, const Syntax *syntax, Slot *slot, size_t *pattern) {
    Draft *draft = walk->draft;
    size_t number = strtoull(syntax->text, NULL, 10);
    if (walk->variables == NULL && slot_holds(slot) != HOLDS_POSITION) {
        Application use = {text_format(draft->arena, "%zu", number), .span = syntax->span};
        return read_application(walk, use, slot, pattern);
    }
    if (!slot_settle(slot, HOLDS_POSITION)) {
        diagnose_error(draft->diagnostics, syntax->span, "item-position",
                       "this field holds a term, so it cannot hold a position");
        return false;
    }
    *pattern = draft_leaf(draft, PATTERN_INTEGER, number);
    return true;
}

static Application flatten_product(Arena *arena, const Syntax *product) {
    size_t count = 2;
    for (const Syntax *rest = product; syntax_is_long_product(rest); rest = rest->binary.left) {
        count++;
    }
    Syntax **factors = ARENA_ARRAY(arena, Syntax *, count);
    const Syntax *rest = product;
    for (size_t i = count - 1; i > 0; i--, rest = rest->binary.left) {
        factors[i] = rest->binary.right;
        factors[0] = rest->binary.left;
    }
    return (Application){text_format(arena, "product%zu", count), product->span, factors, count};
}

static bool is_call(const Walk *walk, const Syntax *syntax) {
    return syntax->kind == SYNTAX_CALL && syntax->call.statics == NULL &&
           syntax_count(syntax->call.arguments) > 0 &&
           find_bound(walk, syntax->call.name->text) == NULL;
}

static bool read_part(Walk *walk, const Syntax *syntax, Slot *slot, size_t *pattern) {
    SyntaxKind kind = syntax->kind;
    if (!count_node(walk, syntax->span)) {
        return false;
    }
    // `true` and `unit` are keywords in a value, but may be atoms.
    if (kind == SYNTAX_NAME || kind == SYNTAX_BOOLEAN || kind == SYNTAX_UNIT) {
        return read_name(walk, syntax, slot, pattern);
    }
    if (kind == SYNTAX_INTEGER) {
        return read_integer(walk, syntax, slot, pattern);
    }
    Application use;
    if (is_call(walk, syntax)) {
        use = (Application){syntax->call.name->text, syntax->span, syntax->call.arguments->items,
                            syntax->call.arguments->count};
    } else if (!walk->is_form && syntax_is_product(syntax)) {
        use = flatten_product(walk->draft->arena, syntax);
    } else if (!walk->is_form && kind == SYNTAX_BINARY && !text_equal(syntax->text, "+")) {
        use = (Application){text_equal(syntax->text, "/") ? "fwd_slash" : "bwd_slash", syntax->span,
                            syntax->slots, 2};
    } else {
        diagnose_error(walk->draft->diagnostics, syntax->span, "pattern-form",
                       walk->is_form
                           ? "a form is an atom, a bound name, a whole number, or a constructor "
                             "applied to forms"
                           : "a pattern is a name, a constructor applied to patterns, or patterns "
                             "joined by `/`, `\\` or `*`");
        return false;
    }
    return read_application(walk, use, slot, pattern);
}

// A whole pattern is an item. Its slot may be joined to others, so it must last.
static bool read_whole(Walk walk, const Syntax *syntax, size_t *pattern) {
    return read_part(&walk, syntax, ARENA_MAKE(walk.draft->arena, Slot, .holds = HOLDS_ITEM),
                     pattern);
}

bool read_pattern(Reader *reader, const Syntax *syntax, RuleVariables *variables, size_t *pattern) {
    return read_whole((Walk){reader, &reader->draft, .variables = variables}, syntax, pattern);
}

bool read_form(Reader *reader, const Syntax *syntax, size_t *pattern) {
    return read_whole((Walk){reader, &reader->draft, .is_form = true}, syntax, pattern);
}
