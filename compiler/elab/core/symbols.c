#include "base/suggestion.h"
#include "elab/core/core.h"

static const struct {
    SyntaxKind kind;
    const char *noun, *unknown;
} SPACES[SPACE_COUNT] = {
    [SPACE_SORT] = {SYNTAX_INDEX, "sort", "unknown-sort"},
    [SPACE_FAMILY] = {SYNTAX_FAMILY, "type", "unknown-type"},
    [SPACE_CONSTRUCTOR] = {SYNTAX_OPERATION, "constructor", "unknown-constructor"},
    [SPACE_EFFECT] = {SYNTAX_EFFECT, "effect", "unknown-effect"},
    [SPACE_INSTANCE] = {SYNTAX_INSTANCE, "instance", "unknown-instance"},
    [SPACE_HANDLER] = {SYNTAX_HANDLER, "handler", "unknown-handler"},
    [SPACE_COMPUTATION] = {SYNTAX_COMPUTATION, "computation", "call-target"},
};

static const char BUILT_IN_TYPES[] = "Unit Bool Int Real LogWeight String Tensor Sampleable Site";

Symbol *core_lookup(const Declarations *declarations, Space space, const char *name) {
    return map_get(&declarations->core->symbols[space], name);
}

Symbol *core_add_symbol(Declarations *declarations, const Syntax *name, Symbol symbol) {
    Arena *arena = declarations->arena;
    Core *core = declarations->core;
    Symbol *added = arena_copy(arena, &symbol, 1, sizeof symbol);
    if (core_lookup(declarations, symbol.space, name->text) != NULL ||
        (symbol.space == SPACE_FAMILY && text_among(name->text, BUILT_IN_TYPES))) {
        declarations_refuse_repeat(declarations, name, SPACES[symbol.space].noun);
        return added;
    }
    map_put(arena, &core->symbols[symbol.space], name->text, added);
    VECTOR_PUSH(arena, &core->names[symbol.space], name->text);
    VECTOR_PUSH(arena, &core->in_order, added);
    return added;
}

bool core_enter(Declarations *declarations, const Syntax *syntax) {
    size_t space = 0;
    while (space < SPACE_COUNT && SPACES[space].kind != syntax->kind) {
        space++;
    }
    if (space == SPACE_COUNT) {
        return false;
    }
    Symbol *symbol =
        core_add_symbol(declarations, syntax->slots[0], (Symbol){space, .syntax = syntax});
    size_t position = 0;
    SYNTAX_EACH (constructor, space == SPACE_FAMILY ? syntax->family.constructors : NULL) {
        if (constructor->kind == SYNTAX_OPERATION) {
            core_add_symbol(
                declarations, constructor->operation.name,
                (Symbol){SPACE_CONSTRUCTOR, constructor, symbol, .position = position++});
        }
    }
    return true;
}

static void add_known(Declarations *declarations, Space space, const char *name,
                      const void *meaning) {
    if (core_lookup(declarations, space, name) == NULL) {
        core_add_symbol(
            declarations, &(Syntax){.text = name},
            (Symbol){space, .is_read = true, .has_operations = true, .meaning = (void *)meaning});
    }
}

void core_enter_module(Declarations *declarations, const QiecModule *module) {
    VECTOR_EACH (sort, &module->sorts) {
        add_known(declarations, SPACE_SORT, (*sort)->name, *sort);
    }
    VECTOR_EACH (data, &module->families) {
        add_known(declarations, SPACE_FAMILY, (*data)->name, *data);
    }
    VECTOR_EACH (effect, &module->effects) {
        if (!(*effect)->is_prelude) {
            add_known(declarations, SPACE_EFFECT, (*effect)->name, *effect);
        }
    }
}

static void *read_header(Declarations *declarations, const Symbol *symbol) {
    switch (symbol->space) {
    case SPACE_SORT:
        return core_read_sort(declarations, symbol);
    case SPACE_FAMILY:
        return core_read_family(declarations, symbol);
    case SPACE_CONSTRUCTOR:
        return core_read_constructor(declarations, symbol);
    case SPACE_EFFECT:
        return core_read_effect(declarations, symbol);
    case SPACE_INSTANCE:
        return core_read_instance(declarations, symbol);
    case SPACE_HANDLER:
        return core_read_handler(declarations, symbol);
    case SPACE_COMPUTATION:
        return core_read_computation(declarations, symbol);
    }
    return NULL;
}

// A header needs only headers of earlier spaces, so this recursion is shallow.
void *core_meaning(Declarations *declarations, Symbol *symbol) {
    if (!symbol->is_read) {
        symbol->is_read = true;
        symbol->meaning = read_header(declarations, symbol);
    }
    return symbol->meaning;
}

void *core_find(Declarations *declarations, Space space, const Syntax *name) {
    Symbol *symbol = core_lookup(declarations, space, name->text);
    if (symbol != NULL) {
        return core_meaning(declarations, symbol);
    }
    if (!declarations_is_excused(declarations, name->text)) {
        Suggestion suggestion = {.typed = name->text};
        suggestion_offer_last(&suggestion, declarations->core->names[space].items,
                              declarations->core->names[space].count);
        suggestion_offer_words(declarations->arena, &suggestion,
                               space == SPACE_FAMILY ? BUILT_IN_TYPES : "");
        diagnose_error(declarations->diagnostics, name->span, SPACES[space].unknown,
                       "there is no %s `%s`%s", SPACES[space].noun, name->text,
                       suggestion_hint(declarations->arena, &suggestion));
    }
    return NULL;
}

static void finish_symbol(Declarations *declarations, Symbol *symbol) {
    Arena *arena = declarations->arena;
    QiecModule *module = declarations->module;
    void *meaning = core_meaning(declarations, symbol);
    if (meaning == NULL) {
        return;
    }
    switch (symbol->space) {
    case SPACE_SORT:
        VECTOR_PUSH(arena, &module->sorts, meaning);
        break;
    case SPACE_FAMILY:
        VECTOR_PUSH(arena, &module->families, meaning);
        break;
    case SPACE_CONSTRUCTOR:
        VECTOR_PUSH(arena, &((QiecData *)symbol->family->meaning)->constructors, meaning);
        break;
    case SPACE_EFFECT:
        core_operations(declarations, symbol);
        VECTOR_PUSH(arena, &module->effects, meaning);
        break;
    case SPACE_INSTANCE:
        VECTOR_PUSH(arena, &module->instances, meaning);
        break;
    case SPACE_HANDLER:
        core_read_clauses(declarations, symbol);
        VECTOR_PUSH(arena, &module->handlers, meaning);
        break;
    case SPACE_COMPUTATION:
        core_read_body(declarations, symbol);
        VECTOR_PUSH(arena, &module->computations, meaning);
        break;
    }
}

void core_finish(Declarations *declarations) {
    // What is read may bring in more of the prelude, at the end of the list.
    for (size_t i = 0; i < declarations->core->in_order.count; i++) {
        finish_symbol(declarations, declarations->core->in_order.items[i]);
    }
}
