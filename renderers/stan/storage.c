// How each variable is named and typed. Reals are vectors and matrices, so that they have
// arithmetic. One whose rows are handed to a law is an array of vectors, as Stan's laws take them.
#include "renderers/stan/printer.h"

#include <inttypes.h>

Storage *stan_storage(const Printer *printer, const IrVariable *variable) {
    return &printer->storage.items[variable->id];
}

static size_t usual_dense_rank(const IrVariable *variable) {
    size_t rank = variable->element == ELEMENT_REAL ? variable->shape.rank : 0;
    return rank < 2 ? rank : 2;
}

static void hold_as_rows(Printer *printer, const IrVariable *variable) {
    if (usual_dense_rank(variable) == 2) {
        stan_storage(printer, variable)->dense_rank = 1;
    }
}

static void hold_as_usual(Printer *printer, const IrVariable *variable) {
    stan_storage(printer, variable)->dense_rank = usual_dense_rank(variable);
}

bool stan_is_held_as_usual(const Printer *printer, const IrVariable *variable) {
    return stan_storage(printer, variable)->dense_rank == usual_dense_rank(variable);
}

static bool find_rows(const IrExpression *expression, void *printer) {
    bool is_call = expression->kind == IR_LAW || expression->kind == IR_MEASURE;
    for (size_t i = 0; is_call && i < expression->operands.count; i++) {
        IrIndices own = ir_array_indices(expression->operands.items[i]);
        const IrExpression *body = ir_array_body(expression->operands.items[i]);
        if (own.count == 1 && body->kind == IR_READ && body->operands.count > 1 &&
            ir_is_position(body->operands.items[body->operands.count - 1], own.items[0])) {
            hold_as_rows(printer, body->variable);
        }
    }
    return true;
}

// NULL for a support that bounds describe.
static const char *constrained_type(SupportKind kind) {
    return kind == SUPPORT_SIMPLEX              ? "simplex"
           : kind == SUPPORT_CORRELATION_FACTOR ? "cholesky_factor_corr"
           : kind == SUPPORT_POSITIVE_DEFINITE  ? "cov_matrix"
                                                : NULL;
}

// A variable that is declared or assigned whole must have the type that this asks for.
static void hold_as_drawn(Printer *printer, const IrVariable *variable, SupportKind kind,
                          size_t event_rank) {
    if (kind == SUPPORT_SIMPLEX || event_rank == 1) {
        hold_as_rows(printer, variable);
    } else if (constrained_type(kind) != NULL || event_rank == 2) {
        hold_as_usual(printer, variable);
    }
}

static bool copies_rows(const Printer *printer, const IrStatement *statement) {
    IrIndices indices = statement->indices;
    const IrVariable *source = statement->kind == IR_DEFINE && indices.count > 1
                                   ? ir_row_read(statement->value, indices.items[indices.count - 1])
                                   : NULL;
    return source != NULL && source->shape.rank > 1 &&
           stan_storage(printer, source)->dense_rank == 1;
}

static void plan_block(Printer *printer, const IrBlock *block) {
    VECTOR_EACH (statement, block) {
        const IrVariable *variable = statement->variable;
        if (statement->kind == IR_SAMPLE || statement->kind == IR_DRAW) {
            hold_as_drawn(printer, variable, statement->support.kind,
                          variable->shape.rank - statement->indices.count);
        } else if (copies_rows(printer, statement)) {
            hold_as_rows(printer, variable);
        } else if (statement->kind == IR_TRANSFORM && statement->primitive == PRIMITIVE_CHOLESKY) {
            hold_as_usual(printer, variable);
        } else if (statement->kind == IR_FOLD) {
            plan_block(printer, &statement->body);
            hold_as_usual(printer, variable);
            hold_as_usual(printer, statement->next);
        } else if (statement->kind == IR_CALL) {
            hold_as_usual(printer, variable);
            if (variable->shape.rank == statement->indices.count + 1) {
                hold_as_rows(printer, variable);
            }
        } else if (statement->kind == IR_BRANCH) {
            plan_block(printer, &statement->body);
        }
    }
}

// Keeps `cumsum(concat([a], b))` one expression, as it is in the source.
static void inline_operands(Printer *printer, const IrStatement *transform) {
    for (size_t i = 0; i < transform->values.count; i++) {
        const IrExpression *operand = transform->values.items[i];
        const IrVariable *read = ir_whole_read(ir_array_body(operand), ir_array_indices(operand));
        if (read == NULL || read->origin != ORIGIN_TEMPORARY || read->shape.rank != 1) {
            continue;
        }
        const IrStatement *definition = slicer_definition(&printer->slicer, read);
        Storage *storage = stan_storage(printer, read);
        storage->is_inlined = definition != NULL && storage->read_count == 1 &&
                              !storage->is_output && read->varies == transform->variable->varies &&
                              (definition->kind == IR_STACK || definition->kind == IR_TRANSFORM);
    }
}

bool stan_appends_rows(const Printer *printer, const IrStatement *statement) {
    const IrVariable *shifted = ir_shifted_variable(statement);
    size_t rank = statement->indices.count;
    return shifted != NULL && stan_storage(printer, shifted)->dense_rank == rank &&
           stan_storage(printer, statement->variable)->dense_rank == rank;
}

static void drop_subscript(Printer *printer, const IrStatement *shift) {
    const IrExpression *previous = shift->value->operands.items[2]->operands.items[0];
    if (previous->kind == IR_READ) {
        Storage *storage = stan_storage(printer, previous->variable);
        storage->is_inlined = --storage->read_count == 0;
    }
}

void stan_plan_inlining(Printer *printer) {
    const size_t *reads = ir_count_reads(printer->arena, printer->model, &printer->model->body);
    for (size_t id = 0; id < printer->model->variable_count; id++) {
        printer->storage.items[id].read_count = reads[id];
    }
    VECTOR_EACH (statement, &printer->model->body) {
        if (statement->kind == IR_TRANSFORM && statement->indices.count == 0) {
            inline_operands(printer, statement);
        } else if (stan_appends_rows(printer, statement)) {
            drop_subscript(printer, statement);
        }
    }
}

static void hold_block_as_usual(Printer *printer, const IrBlock *block) {
    VECTOR_EACH (statement, block) {
        if (statement->kind == IR_SAMPLE || statement_defines(statement)) {
            hold_as_usual(printer, statement->variable);
        }
        hold_block_as_usual(printer, &statement->body);
    }
}

void stan_plan_storage(Printer *printer) {
    const IrModel *model = printer->model;
    for (size_t id = 0; id < model->variable_count; id++) {
        VECTOR_PUSH(printer->arena, &printer->storage,
                    (Storage){.name = model->variable_names[id]});
    }
    names_take_model(printer->arena, &printer->names, model);
    VECTOR_EACH (input, &model->inputs) {
        hold_as_usual(printer, input->variable);
    }
    hold_block_as_usual(printer, &model->body);
    VECTOR_EACH (statement, &model->body) {
        ir_walk_statement(statement, find_rows, printer);
    }
    VECTOR_EACH (input, &model->inputs) {
        hold_as_drawn(printer, input->variable, input->support.kind, 0);
        if (model->is_function) {
            hold_as_usual(printer, input->variable);
        }
    }
    plan_block(printer, &model->body);
    if (model->is_function) {
        hold_as_usual(printer, model->results.items[0].variable);
    }
}

const char *stan_fresh_name(Printer *printer, const char *stem) {
    return names_fresh(printer->arena, &printer->names, stem);
}

const IrVariable *stan_new_variable(Printer *printer, const char *stem, QiecElement element,
                                    QiecShape shape) {
    const IrVariable *variable =
        ARENA_MAKE(printer->arena, IrVariable, .id = (uint32_t)printer->storage.count,
                   .name = stan_fresh_name(printer, stem), .origin = ORIGIN_TEMPORARY,
                   .element = element, .shape = shape);
    VECTOR_PUSH(printer->arena, &printer->storage,
                (Storage){.name = variable->name, .dense_rank = usual_dense_rank(variable)});
    return variable;
}

const IrExpression *stan_rest_of(Printer *printer, const IrVariable *variable, IrIndices leading) {
    Arena *arena = printer->arena;
    size_t count = variable->shape.rank - leading.count;
    const IrIndex **items = ARENA_ARRAY(arena, const IrIndex *, count);
    for (size_t i = 0; i < count; i++) {
        // These are only ever swept, so they need no name.
        items[i] = ARENA_MAKE(arena, IrIndex, .axis = variable->shape.items[leading.count + i]);
    }
    IrIndices rest = {items, count};
    return ir_array(arena, rest,
                    ir_read_at(arena, variable, ir_indices_join(arena, leading, rest)));
}

Code stan_extent(Printer *printer, const QiecAxis *axis) {
    if (axis->size > INT32_MAX) {
        stan_refuse(printer, "axis-size",
                    "Stan's sizes stop at %d, but this has an axis of %" PRId64
                    "; use a smaller object, or another target",
                    INT32_MAX, axis->size);
    }
    if (axis->size > 0) {
        return code_integer(printer->arena, axis->size);
    }
    return stan_term(printer, ir_extent(printer->arena, printer->model, axis), NULL).code;
}

static void add_sizes(Printer *printer, Buffer *out, QiecShape shape) {
    for (size_t i = 0; i < shape.rank; i++) {
        buffer_add(out, i == 0 ? "[" : ", ");
        buffer_add(out, stan_extent(printer, shape.items[i]).text);
    }
    buffer_add(out, shape.rank > 0 ? "]" : "");
}

static const char *element_type(const IrVariable *variable, size_t dense_rank) {
    static const char *const REAL_TYPES[] = {"real", "vector", "matrix"};
    return variable->element == ELEMENT_REAL ? REAL_TYPES[dense_rank] : "int";
}

const char *stan_declaration(Printer *printer, const IrVariable *variable, SupportKind kind,
                             const char *bounds) {
    Storage storage = *stan_storage(printer, variable);
    size_t rank = variable->shape.rank, array_rank = rank - storage.dense_rank;
    Buffer out = {.arena = printer->arena};
    if (array_rank > 0) {
        buffer_add(&out, "array");
        add_sizes(printer, &out, qiec_shape_slice(variable->shape, 0, array_rank));
        buffer_add_character(&out, ' ');
    }
    if (constrained_type(kind) != NULL) {
        buffer_add(&out, constrained_type(kind));
        add_sizes(printer, &out, qiec_shape_slice(variable->shape, rank - 1, rank));
    } else {
        buffer_add(&out, element_type(variable, storage.dense_rank));
        buffer_add(&out, bounds);
        add_sizes(printer, &out, qiec_shape_slice(variable->shape, array_rank, rank));
    }
    buffer_add_character(&out, ' ');
    buffer_add(&out, storage.name);
    return buffer_text(&out);
}

const char *stan_unsized_type(Printer *printer, const IrVariable *variable) {
    size_t dense_rank = stan_storage(printer, variable)->dense_rank;
    size_t array_rank = variable->shape.rank - dense_rank;
    Buffer out = {.arena = printer->arena};
    if (array_rank > 0) {
        buffer_add(&out, "array[");
        buffer_add_repeated(&out, ',', array_rank - 1);
        buffer_add(&out, "] ");
    }
    buffer_add(&out, element_type(variable, dense_rank));
    return buffer_text(&out);
}

Code stan_parameter(Printer *printer, const IrVariable *variable) {
    return code_atom(text_format(printer->arena, "%s %s", stan_unsized_type(printer, variable),
                                 stan_storage(printer, variable)->name));
}
