// The symbols and patterns of a draft, and what their fields hold.
#include "elab/grammar/draft.h"

Grammars *grammars_of(Declarations *declarations) {
    if (declarations->grammars == NULL) {
        declarations->grammars = ARENA_NEW(declarations->arena, Grammars);
    }
    return declarations->grammars;
}

Grammar *grammar_find(const Declarations *declarations, const char *name) {
    const Grammars *grammars = declarations->grammars;
    return grammars != NULL ? map_get(&grammars->by_name, name) : NULL;
}

Draft draft_open(Declarations *declarations, const Syntax *name, const char *doc) {
    Arena *arena = declarations->arena;
    return (Draft){declarations, arena, declarations->diagnostics,
                   ARENA_MAKE(arena, QiecDeduction, .name = name->text, .span = name->span),
                   .doc = doc};
}

static void excuse_generated(const Draft *draft, const char *suffix) {
    declarations_excuse(draft->declarations,
                        text_format(draft->arena, "%s__%s", draft->deduction->name, suffix));
}

void draft_excuse(const Draft *draft) {
    static const char *const GENERATED[] = {"Item",   "run",    "eq",     "show",
                                            "goal",   "depth",  "derive", "enumerate",
                                            "choice", "weight", "search", "collect"};
    declarations_excuse(draft->declarations, draft->deduction->name);
    declarations_excuse(draft->declarations, "params");
    for (size_t i = 0; i < COUNT_OF(GENERATED); i++) {
        excuse_generated(draft, GENERATED[i]);
    }
    VECTOR_EACH (symbol, &draft->symbols) {
        excuse_generated(draft, (*symbol)->text);
    }
}

ItemSymbol *draft_symbol(Draft *draft, const char *text) {
    ItemSymbol *symbol = map_get(&draft->symbols_by_text, text);
    if (symbol == NULL) {
        symbol = ARENA_MAKE(draft->arena, ItemSymbol, text, .position = draft->symbols.count);
        map_put(draft->arena, &draft->symbols_by_text, text, symbol);
        VECTOR_PUSH(draft->arena, &draft->symbols, symbol);
    }
    return symbol;
}

bool draft_settle_arity(const Draft *draft, ItemSymbol *symbol, size_t arity) {
    if (!symbol->is_used) {
        symbol->is_used = true;
        symbol->arity = arity;
        symbol->slots = ARENA_ARRAY(draft->arena, Slot, arity);
    }
    return symbol->arity == arity;
}

ItemSymbol *draft_new_symbol(Draft *draft, const char *text, size_t arity) {
    while (map_get(&draft->symbols_by_text, text) != NULL) {
        text = text_format(draft->arena, "%s_", text);
    }
    ItemSymbol *symbol = draft_symbol(draft, text);
    draft_settle_arity(draft, symbol, arity);
    return symbol;
}

void draft_set_span(Draft *draft, ItemSymbol *symbol) {
    draft->span = symbol;
    for (size_t i = 0; i < symbol->arity; i++) {
        symbol->slots[i].holds = i < 2 ? HOLDS_POSITION : HOLDS_ITEM;
    }
}

size_t draft_leaf(const Draft *draft, QiecPatternKind kind, size_t number) {
    VECTOR_PUSH(draft->arena, &draft->deduction->patterns, (QiecPattern){kind, .number = number});
    return draft->deduction->patterns.count - 1;
}

size_t draft_item(const Draft *draft, ItemSymbol *symbol, const size_t *arguments) {
    if (symbol->has_pattern) {
        return symbol->pattern;
    }
    size_t pattern = draft_leaf(draft, PATTERN_ITEM, symbol->position);
    if (symbol->arity > 0) {
        draft->deduction->patterns.items[pattern].arguments =
            (QiecNumbers){arena_copy(draft->arena, arguments, symbol->arity, sizeof *arguments),
                          symbol->arity, symbol->arity};
    }
    symbol->has_pattern = symbol->arity == 0;
    symbol->pattern = pattern;
    return pattern;
}

// It halves the path on the way.
static Slot *last_joined(Slot *slot) {
    while (slot->joined != NULL) {
        slot->joined = slot->joined->joined != NULL ? slot->joined->joined : slot->joined;
        slot = slot->joined;
    }
    return slot;
}

Holding slot_holds(Slot *slot) {
    return last_joined(slot)->holds;
}

bool slot_settle(Slot *slot, Holding holding) {
    slot = last_joined(slot);
    slot->holds = slot->holds == HOLDS_UNKNOWN ? holding : slot->holds;
    return holding == HOLDS_UNKNOWN || slot->holds == holding;
}

bool slot_join(Slot *slot, Slot *other) {
    slot = last_joined(slot);
    other = last_joined(other);
    bool fits = slot_settle(other, slot->holds);
    if (fits && slot != other) {
        slot->joined = other;
    }
    return fits;
}
