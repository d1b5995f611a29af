// `define f[binders](parameters) : type !row = body`
#include "elab/core/author.h"

QiecComputation *core_read_computation(Declarations *declarations, const Symbol *symbol) {
    Arena *arena = declarations->arena;
    const Syntax *syntax = symbol->syntax;
    const Syntax *name = syntax->computation.name;
    QiecComputation *computation = ARENA_MAKE(
        arena, QiecComputation, symbol->is_generated ? COMPUTATION_HELPER : COMPUTATION_DEFINED,
        name->text, syntax->doc, .span = name->span);
    Author *author = author_open(declarations, symbol, (QiecTelescope){0}, 0);
    QiecVariables parameters = {0};
    if (!scope_read_binders(&author->scope, syntax->computation.binders, &computation->binders) ||
        !author_read_parameters(author, syntax->computation.parameters, &parameters) ||
        (computation->result_type = scope_read_type(&author->scope, syntax->computation.type)) ==
            NULL ||
        !scope_read_row(&author->scope, syntax->computation.row, &computation->row)) {
        return NULL;
    }
    VECTOR_EACH (binder, &computation->binders) {
        if (binder->sort.kind == SORT_NAT) {
            VECTOR_PUSH(arena, &computation->extents,
                        (QiecExtent){.axis = qiec_static_variable(arena, *binder)->axis});
        }
    }
    VECTOR_EACH (parameter, &parameters) {
        VECTOR_PUSH(arena, &computation->parameters,
                    (QiecParameter){*parameter, ROLE_VALUE, .in_header = true});
    }
    computation->slot_count = author->builder.slot_count;
    return computation;
}

void core_read_body(Declarations *declarations, const Symbol *symbol) {
    QiecComputation *computation = symbol->meaning;
    // The compiler may have given one of its own a body that no source can spell.
    if (computation->results.count > 0) {
        return;
    }
    Author *author =
        author_open(declarations, symbol, computation->binders, computation->slot_count);
    VECTOR_EACH (parameter, &computation->parameters) {
        author_recall(author, parameter->variable);
    }
    QiecBlock block =
        author_block(author, symbol->syntax->computation.body, computation->result_type);
    computation->body = block.body;
    computation->slot_count = author->builder.slot_count;
    VECTOR_PUSH(declarations->arena, &computation->results, (QiecResult){.variable = block.result});
}
