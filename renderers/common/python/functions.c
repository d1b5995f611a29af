// The model's functions, and calls of them. A function yields each call that it makes to the
// prelude's `_run`, which sends back the result; so recursion is not held to Python's depth.
#include "renderers/common/python/renderer.h"

// What varies is a tensor already.
static Code passed(PythonRenderer *renderer, const IrExpression *value, Code code) {
    const char *pattern = renderer->dialect->passed;
    bool may_be_plain = value->kind != IR_ARRAY && !ir_varies(value);
    return pattern != NULL && may_be_plain ? CODE_FILL(renderer->arena, pattern, code) : code;
}

// `f, a, b`. The call's indices are the counters of loops.
static Code callee_and_arguments(PythonRenderer *renderer, const IrStatement *call) {
    IrFunction callee = renderer->model->functions.items[call->callee];
    Code *items = ARENA_ARRAY(renderer->arena, Code, call->values.count + 1);
    items[0] = code_atom(callee.name);
    for (size_t i = 0; i < call->values.count; i++) {
        const IrExpression *value = call->values.items[i];
        items[i + 1] =
            i < callee.model->extents.count
                ? array_print(&renderer->printer, value).code
                : passed(renderer, value, python_aligned(renderer, value, (IrIndices){0}));
    }
    return code_atom(code_list(renderer->arena, items, call->values.count + 1));
}

static Code call_from_model(PythonRenderer *renderer, const IrStatement *call) {
    Arena *arena = renderer->arena;
    ArrayPrinter *printer = &renderer->printer;
    IrIndices indices = call->indices;
    for (size_t i = 0; i < indices.count; i++) {
        printer->order[indices.items[i]->id] = 0;
    }
    QiecShape shape = call->variable->shape;
    Code code = CODE_FILL(arena, renderer->dialect->call, callee_and_arguments(renderer, call),
                          code_atom(python_type(call->variable->element)),
                          array_shape(printer, qiec_shape_slice(shape, indices.count, shape.rank)));
    for (size_t i = indices.count; i-- > 0;) {
        const IrIndex *index = indices.items[i];
        Code results = CODE_FILL(arena, "[$1 for $2 in range($3)]", code,
                                 code_atom(renderer->model->index_names[index->id]),
                                 array_extent(printer, index->axis));
        code = CODE_FILL(arena, printer->spellings->stack, results, code_atom("0"));
    }
    return code;
}

Code python_call(PythonRenderer *renderer, const IrStatement *call) {
    if (!renderer->model->is_function) {
        return call_from_model(renderer, call);
    }
    return CODE_FILL(renderer->arena, call->values.count == 0 ? "yield ($1,)" : "yield $1",
                     callee_and_arguments(renderer, call));
}

void python_write_returning(PythonRenderer *renderer, IrBlock block) {
    Writer *writer = renderer->writer;
    IrBlock leading = ir_block_leading(&block);
    const IrStatement *last = ir_block_last(&block);
    python_write_block(renderer, &leading);
    writer_origin(writer, last->span);
    if (last->kind == IR_CALL) {
        writer_line(writer, "return (%s)", python_call(renderer, last).text);
    } else if (last->kind == IR_DEFINE) {
        array_bind(&renderer->printer, last->indices);
        Code result = array_definition(&renderer->printer, last);
        writer_line(
            writer, "return %s",
            (last->indices.count > 0 ? result : passed(renderer, last->value, result)).text);
    } else {
        Code test = python_aligned(renderer, last->value, (IrIndices){0});
        writer_open(writer,
                    "if %s:", CODE_FILL(renderer->arena, renderer->dialect->condition, test).text);
        python_write_returning(renderer, ir_branch_arm(last, true));
        writer_close(writer, NULL);
        python_write_returning(renderer, ir_branch_arm(last, false));
    }
}
