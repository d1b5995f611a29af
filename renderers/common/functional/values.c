// Expressions, and the nested lists that definitions give.
#include "renderers/common/functional/functional.h"

#include "renderers/common/choice.h"

FunctionalPrinter functional_printer(Arena *arena, const IrModel *model,
                                     const FunctionalSpellings *spellings, const char *comment) {
    return (FunctionalPrinter){
        .scalar = {.arena = arena, .model = model, .spellings = &spellings->scalar},
        .spellings = spellings,
        .ranges = ir_ranges_find(arena, model),
        .writer = {.out = ARENA_MAKE(arena, Buffer, .arena = arena),
                   .indent = 2,
                   .comment = comment},
    };
}

Code functional_print(FunctionalPrinter *printer, const IrExpression *expression) {
    return scalar_print(&printer->scalar, choice_without_repeats(&printer->ranges, expression));
}

Code *functional_print_each(FunctionalPrinter *printer, IrExpressions expressions) {
    Code *codes = ARENA_ARRAY(printer->scalar.arena, Code, expressions.count);
    for (size_t i = 0; i < expressions.count; i++) {
        codes[i] = functional_print(printer, expressions.items[i]);
    }
    return codes;
}

Code functional_items(FunctionalPrinter *printer, const Code *items, size_t count) {
    Buffer out = {.arena = printer->scalar.arena};
    for (size_t i = 0; i < count; i++) {
        buffer_add(&out, i > 0 ? printer->spellings->separator : "");
        buffer_add(&out, items[i].text);
    }
    return code_atom(buffer_text(&out));
}

Code functional_list(FunctionalPrinter *printer, const Code *items, size_t count) {
    if (count == 0) {
        return code_atom(printer->spellings->empty_list);
    }
    return CODE_FILL(printer->scalar.arena, printer->spellings->list,
                     functional_items(printer, items, count));
}

Code functional_item(FunctionalPrinter *printer, Code list, const IrExpression *read, size_t axis) {
    const IrExpression *subscript = read->operands.items[axis];
    bool fits = !read->unproven || ir_range_fits(ir_range(&printer->ranges, subscript),
                                                 read->variable->shape.items[axis]);
    return CODE_FILL(printer->scalar.arena,
                     fits ? printer->spellings->item : printer->spellings->checked_item, list,
                     scalar_print(&printer->scalar, subscript));
}

void functional_enter(FunctionalPrinter *printer, IrIndices indices, bool draws) {
    for (size_t i = 0; printer->spellings->enter_loop != NULL && i < indices.count; i++) {
        printer->spellings->enter_loop(printer, indices.items[i], draws);
    }
}

Code functional_leave(FunctionalPrinter *printer, IrIndices indices, Code body) {
    for (size_t i = indices.count; i-- > 0;) {
        body = printer->spellings->leave_loop(printer, indices.items[i], body);
    }
    return body;
}

// If the read takes each item of one list in turn, a read of that list. Otherwise NULL.
static const IrExpression *list_read(Arena *arena, const IrExpression *read, const IrIndex *index) {
    if (read->kind != IR_READ || read->operands.count == 0) {
        return NULL;
    }
    size_t last = read->operands.count - 1;
    if (!ir_is_position(read->operands.items[last], index) ||
        !qiec_axis_same_extent(read->variable->shape.items[last], index->axis)) {
        return NULL;
    }
    IrExpression *list = arena_copy(arena, read, 1, sizeof *read);
    list->operands.count = last;
    return ir_reads_index(list, index) ? NULL : list;
}

static Code tabulate(FunctionalPrinter *printer, IrIndices indices, const IrExpression *body) {
    while (indices.count > 0) {
        const IrExpression *list =
            list_read(printer->scalar.arena, body, indices.items[indices.count - 1]);
        if (list == NULL) {
            break;
        }
        body = list;
        indices.count--;
    }
    functional_enter(printer, indices, false);
    return functional_leave(printer, indices, scalar_print(&printer->scalar, body));
}

static Code tabulate_simplified(FunctionalPrinter *printer, IrIndices indices,
                                const IrExpression *body) {
    return tabulate(printer, indices, choice_without_repeats(&printer->ranges, body));
}

Code functional_array(ScalarPrinter *printer, const IrExpression *array) {
    return tabulate((FunctionalPrinter *)printer, array->indices, array->operands.items[0]);
}

Code functional_reduce(ScalarPrinter *printer, const IrExpression *reduction) {
    const IrExpression *term = reduction->operands.items[0];
    if (reduction->primitive == PRIMITIVE_SUM && ir_applies(term, PRIMITIVE_MULTIPLY)) {
        const IrIndex *index = reduction->indices.items[0];
        const IrExpression *left = list_read(printer->arena, term->operands.items[0], index);
        const IrExpression *right = list_read(printer->arena, term->operands.items[1], index);
        if (left != NULL && right != NULL) {
            return code_fill(printer->arena, ((FunctionalPrinter *)printer)->spellings->dot,
                             scalar_print_each(printer, IR_LIST(left, right)));
        }
    }
    return CODE_FILL(printer->arena, printer->spellings->operations[reduction->primitive].pattern,
                     functional_array(printer, reduction));
}

static Code stacked(FunctionalPrinter *printer, const IrStatement *stack) {
    IrIndices outer = ir_indices_slice(stack->indices, 0, stack->position);
    IrIndices inner = ir_indices_slice(stack->indices, stack->position, stack->indices.count);
    functional_enter(printer, outer, false);
    size_t count = stack->values.count;
    Code *items = ARENA_ARRAY(printer->scalar.arena, Code, count);
    for (size_t i = 0; i < count; i++) {
        items[i] = tabulate_simplified(printer, inner, stack->values.items[i]);
    }
    QiecShape shape = stack->variable->shape;
    for (size_t axis = shape.rank - inner.count; axis-- > outer.count;) {
        size_t width = (size_t)shape.items[axis]->size;
        count /= width;
        for (size_t i = 0; i < count; i++) {
            items[i] = functional_list(printer, items + i * width, width);
        }
    }
    return functional_leave(printer, outer, items[0]);
}

static Code transformed_row(FunctionalPrinter *printer, const IrStatement *transform) {
    const FunctionalSpellings *spellings = printer->spellings;
    Arena *arena = printer->scalar.arena;
    const Code *values = functional_print_each(printer, transform->values);
    if (transform->primitive == PRIMITIVE_CONCAT) {
        return CODE_FILL(arena, spellings->scalar.operations[PRIMITIVE_CONCAT].pattern,
                         functional_items(printer, values, transform->values.count));
    }
    return code_fill(arena, spellings->scalar.operations[transform->primitive].pattern, values);
}

static Code scattered(FunctionalPrinter *printer, const IrStatement *scatter) {
    Code groups = scalar_extent(&printer->scalar, scatter->variable->shape.items[0]);
    Code keys =
        tabulate_simplified(printer, ir_indices_slice(scatter->indices, 0, 1), scatter->key);
    Code values = tabulate_simplified(printer, scatter->indices, scatter->value);
    return CODE_FILL(printer->scalar.arena, printer->spellings->scatter, groups, keys, values);
}

static Code called(FunctionalPrinter *printer, const IrStatement *call) {
    Code name = code_atom(printer->scalar.model->functions.items[call->callee].name);
    Code *values = functional_print_each(printer, call->values);
    return CODE_FILL(printer->scalar.arena,
                     call->values.count > 0 ? printer->spellings->call
                                            : printer->spellings->bare_call,
                     name, functional_items(printer, values, call->values.count));
}

Code functional_value(FunctionalPrinter *printer, const IrStatement *statement) {
    if (statement->kind == IR_DEFINE) {
        return tabulate_simplified(printer, statement->indices, statement->value);
    }
    if (statement->kind == IR_STACK) {
        return stacked(printer, statement);
    }
    if (statement->kind == IR_SCATTER) {
        return scattered(printer, statement);
    }
    bool draws = statement->kind == IR_SAMPLE || statement->kind == IR_DRAW;
    functional_enter(printer, statement->indices, draws);
    Code row = draws                        ? printer->spellings->draw(printer, statement)
               : statement->kind == IR_CALL ? called(printer, statement)
                                            : transformed_row(printer, statement);
    return functional_leave(printer, statement->indices, row);
}
