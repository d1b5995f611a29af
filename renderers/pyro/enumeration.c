// Pyro's NUTS sums over discrete latents without being asked, by giving each a dimension in front
// of its own. Code that reduces, transposes or slices such a value would then score another model.
// So the sum is allowed only if all that follows from them is computed entry by entry, in the
// plates that they were drawn in. A plate of draws around the model does the same to every latent.
#include "renderers/pyro/pyro.h"

typedef struct {
    bool *is_enumerated; // by variable id: a discrete latent, or defined from one
    IrIndices indices;   // of the statement
    bool found;
} Search;

static bool note_enumerated(const IrExpression *expression, void *context) {
    Search *search = context;
    search->found |= expression->kind == IR_READ && search->is_enumerated[expression->variable->id];
    return !search->found;
}

static bool reads_enumerated(Search search, const IrExpression *expression) {
    search.found = false;
    ir_walk(expression, note_enumerated, &search);
    return search.found;
}

static bool keeps_plates(const IrExpression *read, IrIndices indices) {
    QiecShape shape = read->variable->shape;
    if (shape.rank == 0) {
        return indices.count <= 1;
    }
    bool same = ir_whole_read(read, indices) != NULL;
    for (size_t i = 0; same && i < shape.rank; i++) {
        same = qiec_axis_same_object(shape.items[i], indices.items[i]->axis);
    }
    return same;
}

static bool is_entrywise(Search search, const IrExpression *expression) {
    bool is_read = expression->kind == IR_READ;
    if (is_read && search.is_enumerated[expression->variable->id]) {
        return keeps_plates(expression, search.indices);
    }
    if (expression->indices.count > 0 || (is_read && expression->operands.count > 1)) {
        return !reads_enumerated(search, expression);
    }
    for (size_t i = 0; i < expression->operands.count; i++) {
        if (!is_entrywise(search, expression->operands.items[i])) {
            return false;
        }
    }
    return true;
}

// One that does not read every index is repeated to fill its variable's shape, and no larger one.
static bool reads_every_index(const IrStatement *definition) {
    for (size_t i = 0; i < definition->indices.count; i++) {
        if (!ir_reads_index(definition->value, definition->indices.items[i])) {
            return false;
        }
    }
    return true;
}

static bool block_takes_more(Arena *arena, const IrBlock *block, bool *is_enumerated,
                             bool all_latents);

// Its density is handed whole variables.
static bool joint_takes_more(Arena *arena, Search search, const IrStatement *site) {
    const IrModel *density = site->defined->density;
    bool *is_enumerated = ARENA_ARRAY(arena, bool, density->variable_count);
    for (size_t i = 0; i < site->law->operands.count; i++) {
        is_enumerated[density->inputs.items[i].variable->id] =
            reads_enumerated(search, site->law->operands.items[i]);
    }
    return block_takes_more(arena, &density->body, is_enumerated, false);
}

static bool takes_more_dimensions(Arena *arena, Search search, const IrStatement *statement) {
    if (python_is_joint(statement)) {
        return joint_takes_more(arena, search, statement);
    }
    bool is_all_batch = statement->batch_rank == statement->indices.count;
    switch (statement->kind) {
    case IR_DEFINE:
        return reads_every_index(statement) && is_entrywise(search, statement->value);
    case IR_SCORE:
        return is_entrywise(search, statement->value);
    case IR_SAMPLE:
        return is_all_batch && is_entrywise(search, statement->law);
    case IR_OBSERVE:
        return is_all_batch && is_entrywise(search, statement->law) &&
               !reads_enumerated(search, statement->value);
    case IR_STACK:
    case IR_TRANSFORM:
    case IR_SCATTER:
    case IR_FOLD:
    case IR_KEEP:
    case IR_CALL:
    case IR_BRANCH:
    case IR_DRAW:
    case IR_NOTE:
        break;
    }
    return false;
}

static bool block_takes_more(Arena *arena, const IrBlock *block, bool *is_enumerated,
                             bool all_latents) {
    VECTOR_EACH (statement, block) {
        Search search = {.is_enumerated = is_enumerated, .indices = statement->indices};
        ir_walk_statement(statement, note_enumerated, &search);
        if (search.found && !takes_more_dimensions(arena, search, statement)) {
            return false;
        }
        const IrVariable *variable = statement->variable;
        bool is_new = statement->kind == IR_SAMPLE;
        // The draws would go in front of its event, which later code takes for a plate.
        if (is_new && all_latents && variable->shape.rank > statement->batch_rank) {
            return false;
        }
        if (variable != NULL) {
            is_enumerated[variable->id] =
                is_new ? all_latents || variable->element != ELEMENT_REAL : search.found;
        }
    }
    return true;
}

bool pyro_can_enumerate(Arena *arena, const IrModel *model) {
    return block_takes_more(arena, &model->body, ARENA_ARRAY(arena, bool, model->variable_count),
                            false);
}

void pyro_open_body(PythonRenderer *renderer) {
    const IrModel *model = renderer->model;
    bool *has_draws = ARENA_ARRAY(renderer->arena, bool, model->variable_count);
    if (!block_takes_more(renderer->arena, &model->body, has_draws, true)) {
        writer_line(renderer->writer, "_one_draw_at_a_time()");
    }
}
