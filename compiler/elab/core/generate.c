// Declarations that the compiler writes. They are QVR text, and are checked as any other.
#include "elab/core/core.h"
#include "qiec/prelude.h"
#include "syntax/parser.h"

static void place(Syntax *syntax, Span span) {
    if (syntax == NULL) {
        return;
    }
    syntax->span = span;
    for (size_t i = 0; i < syntax_child_count(syntax); i++) {
        place(syntax_child(syntax, i), span);
    }
}

Syntax *core_parse_generated(Declarations *declarations, Span span, const char *text) {
    Diagnostics found = {.arena = declarations->arena};
    Syntax *list = syntax_parse(declarations->arena, bytes_of(text), &found).declarations;
    // The source's names are in the text, and one may be a word that the grammar reserves.
    VECTOR_EACH (diagnostic, &found.list) {
        diagnostic->span = span;
        diagnostic->message =
            text_format(declarations->arena, "in what this generates: %s", diagnostic->message);
        diagnostics_add(declarations->diagnostics, *diagnostic);
    }
    place(list, span);
    return list;
}

void core_generate(Declarations *declarations, Span span, const char *text) {
    const Syntax *list = core_parse_generated(declarations, span, text);
    Core *core = declarations->core;
    size_t first = core->in_order.count;
    SYNTAX_EACH (syntax, list) {
        if (!core_enter(declarations, syntax)) {
            declarations_excuse(declarations, syntax->text);
        }
    }
    for (size_t i = first; i < core->in_order.count; i++) {
        core->in_order.items[i]->is_generated = true;
    }
}

Symbol *core_prelude(Declarations *declarations, Space space, const char *name) {
    Core *core = declarations->core;
    Symbol *symbol = map_get(&core->prelude, name);
    const char *text = space == SPACE_EFFECT   ? qiec_prelude_effect(name)
                       : space == SPACE_FAMILY ? qiec_prelude_family(name)
                                               : NULL;
    if (symbol == NULL && text != NULL) {
        const Syntax *list = core_parse_generated(declarations, (Span){0}, text);
        symbol =
            ARENA_MAKE(declarations->arena, Symbol, space, list->items[0], .is_generated = true);
        map_put(declarations->arena, &core->prelude, name, symbol);
        VECTOR_PUSH(declarations->arena, &core->in_order, symbol);
    }
    return symbol != NULL && symbol->space == space ? symbol : NULL;
}

const QiecInstance *core_standard_instance(Declarations *declarations, const char *name,
                                           const char *effect) {
    Symbol *symbol = core_lookup(declarations, SPACE_INSTANCE, name);
    if (symbol == NULL) {
        QiecInstance *instance =
            ARENA_MAKE(declarations->arena, QiecInstance, .name = name,
                       .interface.effect = core_meaning(
                           declarations, core_prelude(declarations, SPACE_EFFECT, effect)));
        symbol = core_add_symbol(declarations, &(Syntax){.text = name},
                                 (Symbol){SPACE_INSTANCE, .is_read = true, .meaning = instance});
    }
    const QiecInstance *instance = core_meaning(declarations, symbol);
    if (instance != NULL && !qiec_instance_is(instance, effect)) {
        diagnose_error(declarations->diagnostics, instance->span, "reserved-instance",
                       "this module needs `%s` to be an instance of the prelude's `%s`; give this "
                       "one another name",
                       name, effect);
        return NULL;
    }
    return instance;
}
