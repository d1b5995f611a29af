// The statements that give a variable its value.
#include "renderers/stan/printer.h"

static const char *const TRANSFORMS[PRIMITIVE_COUNT] = {
    [PRIMITIVE_SOFTMAX] = "softmax($1)",
    [PRIMITIVE_LOG_SOFTMAX] = "log_softmax($1)",
    [PRIMITIVE_CUMSUM] = "cumulative_sum($1)",
    [PRIMITIVE_SORT] = "sort_asc($1)",
    [PRIMITIVE_CONCAT] = "append_row($1, $2)",
    // The language reads only the lower triangle, where Stan insists on symmetry.
    [PRIMITIVE_CHOLESKY] = "cholesky_decompose(symmetrize_from_lower_tri($1))",
    [PRIMITIVE_SOLVE_LOWER] = "mdivide_left_tri_low($1, $2)",
};

bool stan_has_transform(Primitive primitive) {
    return TRANSFORMS[primitive] != NULL;
}

void stan_write_whole(Printer *printer, const IrVariable *variable, bool declares, Code value) {
    const char *start = declares ? stan_declaration(printer, variable, SUPPORT_INTERVAL, "")
                                 : stan_storage(printer, variable)->name;
    writer_line(printer->writer, "%s = %s;", start, value.text);
}

// `{a, b}`, `[a, b]'` or `[[a, b], [c, d]]`, for the variable's axes from `axis` on.
static Code literal_of(Printer *printer, const IrVariable *variable, size_t axis,
                       const Code **entries) {
    size_t rank = variable->shape.rank, dense_rank = stan_storage(printer, variable)->dense_rank;
    if (axis == rank) {
        return *(*entries)++;
    }
    size_t count = (size_t)variable->shape.items[axis]->size;
    Code *items = ARENA_ARRAY(printer->arena, Code, count);
    for (size_t i = 0; i < count; i++) {
        items[i] = literal_of(printer, variable, axis + 1, entries);
    }
    const char *pattern = axis < rank - dense_rank ? "{$1}" : dense_rank == 1 ? "[$1]'" : "[$1]";
    return CODE_FILL(printer->arena, pattern, code_atom(code_list(printer->arena, items, count)));
}

static Code literal(Printer *printer, const IrStatement *stack) {
    Code *entries = ARENA_ARRAY(printer->arena, Code, stack->values.count);
    for (size_t i = 0; i < stack->values.count; i++) {
        entries[i] = stan_term(printer, stack->values.items[i], NULL).code;
    }
    const Code *next = entries;
    return literal_of(printer, stack->variable, 0, &next);
}

// Where the item of that number goes, with the listed axes counted row by row.
static const IrExpression *place_of_item(Arena *arena, const IrStatement *stack, size_t item) {
    QiecShape shape = stack->variable->shape;
    size_t listed = shape.rank - stack->indices.count;
    const IrExpression **subscripts = ARENA_ARRAY(arena, const IrExpression *, shape.rank);
    for (size_t axis = shape.rank; axis-- > 0;) {
        if (axis >= stack->position && axis < stack->position + listed) {
            size_t size = (size_t)shape.items[axis]->size;
            subscripts[axis] = ir_integer(arena, (int64_t)(item % size) + 1);
            item /= size;
        } else {
            size_t at = axis < stack->position ? axis : axis - listed;
            subscripts[axis] = ir_position(arena, stack->indices.items[at]);
        }
    }
    return ir_read(arena, stack->variable, (IrExpressions){subscripts, shape.rank});
}

static void write_stack(Printer *printer, const IrStatement *stack, bool declares) {
    if (stack->indices.count == 0) {
        stan_write_whole(printer, stack->variable, declares, literal(printer, stack));
        return;
    }
    if (declares) {
        stan_declare(printer, stack->variable);
    }
    for (size_t i = 0; i < stack->values.count; i++) {
        stan_assign(printer, (Assignment){.place = place_of_item(printer->arena, stack, i),
                                          .value = stack->values.items[i],
                                          .indices = stack->indices});
    }
}

static Code transformed(Printer *printer, const IrStatement *transform);

static Code operand_of(Printer *printer, const IrExpression *operand) {
    const IrVariable *read = ir_whole_read(ir_array_body(operand), ir_array_indices(operand));
    if (read == NULL || !stan_storage(printer, read)->is_inlined) {
        return stan_whole(printer, operand, NULL).code;
    }
    const IrStatement *definition = slicer_definition(&printer->slicer, read);
    return definition->kind == IR_STACK ? literal(printer, definition)
                                        : transformed(printer, definition);
}

static Code transformed(Printer *printer, const IrStatement *transform) {
    const char *pattern = transform->variable->element == ELEMENT_REAL
                              ? TRANSFORMS[transform->primitive]
                              : "append_array($1, $2)";
    Code result = operand_of(printer, transform->values.items[0]);
    if (transform->values.count == 1) {
        return CODE_FILL(printer->arena, pattern, result);
    }
    for (size_t i = 1; i < transform->values.count; i++) {
        Code next = operand_of(printer, transform->values.items[i]);
        result = CODE_FILL(printer->arena, pattern, result, next);
    }
    return result;
}

static void write_transform(Printer *printer, const IrStatement *transform, bool declares) {
    const IrVariable *variable = transform->variable;
    if (transform->indices.count == 0) {
        stan_write_whole(printer, variable, declares, transformed(printer, transform));
        return;
    }
    if (declares) {
        stan_declare(printer, variable);
    }
    stan_open_loops(printer, transform->indices);
    const IrExpression *rest = stan_rest_of(printer, variable, transform->indices);
    Term place = stan_term(printer, ir_array_body(rest), stan_sweep(printer, rest->indices, NULL));
    Code value = transformed(printer, transform);
    writer_line(printer->writer, "%s = %s%s;", place.code.text, value.text,
                place.rows == NULL ? "'" : "");
    stan_close_loops(printer, transform->indices.count);
}

static void write_scatter(Printer *printer, const IrStatement *scatter, bool declares) {
    Arena *arena = printer->arena;
    const IrVariable *variable = scatter->variable;
    Code zeros = code_atom(variable->element == ELEMENT_REAL ? "0.0" : "0");
    size_t axis = variable->shape.rank, dense_rank = stan_storage(printer, variable)->dense_rank;
    if (dense_rank == 2) {
        axis -= 2;
        zeros =
            CODE_CALL(arena, "rep_matrix", zeros, stan_extent(printer, variable->shape.items[axis]),
                      stan_extent(printer, variable->shape.items[axis + 1]));
    }
    for (bool is_vector = dense_rank == 1; axis-- > 0; is_vector = false) {
        zeros = CODE_CALL(arena, is_vector ? "rep_vector" : "rep_array", zeros,
                          stan_extent(printer, variable->shape.items[axis]));
    }
    stan_write_whole(printer, variable, declares, zeros);

    IrIndices first = ir_indices_slice(scatter->indices, 0, 1);
    IrIndices others = ir_indices_slice(scatter->indices, 1, scatter->indices.count);
    const IrExpression *place = ir_substitute(arena, ir_read_at(arena, variable, scatter->indices),
                                              first, IR_LIST(scatter->key));
    stan_open_loops(printer, first);
    stan_assign(printer, (Assignment){place, scatter->value, others, .adds = true});
    stan_close_loops(printer, 1);
}

// `append_row(first, x[1:(N - 1)])`
static void write_shift(Printer *printer, const IrStatement *shift, bool declares) {
    Arena *arena = printer->arena;
    IrIndices row = ir_indices_slice(shift->indices, 1, shift->indices.count);
    Term first = stan_whole(printer, ir_array(arena, row, shift->value->operands.items[1]), NULL);
    if (row.count > 0) {
        first = stan_orient(printer, first, NULL, row.items[0]);
    }
    const IrExpression *length = ir_extent(arena, printer->model, shift->indices.items[0]->axis);
    stan_write_whole(printer, shift->variable, declares,
                     CODE_FILL(arena, "append_row($1, $2[1:%3])", first.code,
                               code_atom(stan_storage(printer, ir_shifted_variable(shift))->name),
                               stan_term(printer, ir_plus(arena, length, -1), NULL).code));
}

static void write_keep(Printer *printer, const IrStatement *fold, const IrStatement *keep) {
    IrIndices indices = ir_indices_join(printer->arena, fold->indices, keep->indices);
    stan_assign(printer, (Assignment){.place = ir_read_at(printer->arena, keep->variable, indices),
                                      .value = keep->value,
                                      .indices = keep->indices});
}

static void write_fold(Printer *printer, const IrStatement *fold) {
    VECTOR_EACH (statement, &fold->body) {
        bool is_declared =
            printer->outputs_are_declared && stan_storage(printer, statement->variable)->is_output;
        if (statement->kind == IR_KEEP && !is_declared) {
            stan_declare(printer, statement->variable);
        }
    }
    stan_open_loops(printer, fold->indices);
    printer->sums_paths = fold->sums_out;
    VECTOR_EACH (statement, &fold->body) {
        if (statement->kind == IR_KEEP) {
            write_keep(printer, fold, statement);
        } else {
            stan_write_definition(printer, statement, true);
        }
    }
    printer->sums_paths = false;
    stan_write_whole(printer, fold->variable, false,
                     code_atom(stan_storage(printer, fold->next)->name));
    stan_close_loops(printer, 1);
}

void stan_write_definition(Printer *printer, const IrStatement *statement, bool declares) {
    const IrVariable *variable = statement->variable;
    if (stan_storage(printer, variable)->is_inlined) {
        return;
    }
    const char *doc = statement->doc != NULL ? statement->doc : variable->doc;
    stan_introduce(printer, statement->span, declares && statement->kind != IR_FOLD ? doc : NULL);
    switch (statement->kind) {
    case IR_DEFINE:
        if (stan_appends_rows(printer, statement)) {
            write_shift(printer, statement, declares);
            break;
        }
        stan_assign(printer,
                    (Assignment){ir_read_at(printer->arena, variable, statement->indices),
                                 statement->value, statement->indices, .declares = declares});
        break;
    case IR_STACK:
        write_stack(printer, statement, declares);
        break;
    case IR_TRANSFORM:
        write_transform(printer, statement, declares);
        break;
    case IR_SCATTER:
        write_scatter(printer, statement, declares);
        break;
    case IR_FOLD:
        write_fold(printer, statement);
        break;
    case IR_CALL:
        stan_write_call(printer, statement, declares);
        break;
    case IR_DRAW:
        stan_write_draw(printer, statement, declares);
        break;
    case IR_KEEP:
    case IR_BRANCH:
    case IR_SAMPLE:
    case IR_OBSERVE:
    case IR_SCORE:
    case IR_NOTE:
        break;
    }
}
