// Checks each statement against what ir.h says of its kind, and then the model as a whole.
#include <string.h>

#include "ir/validate.h"
#include "ir/validate/validator.h"

static bool has_shape(const Validator *validator, IrIndices indices, QiecShape shape) {
    return qiec_shape_equal(ir_indices_shape(validator->arena, indices), shape);
}

static void declare(Validator *validator, const IrVariable *variable) {
    uint32_t id = variable->id;
    if (expect(validator, id < validator->model->variable_count && validator->declared[id] == NULL,
               "a variable has an id of its own, and is defined once")) {
        validator->declared[id] = variable;
        validator->visible[id] = true;
    }
}

static void check_support(Validator *validator, IrSupport support, QiecElement element) {
    expect(validator, support.kind != SUPPORT_CLASSES, "classes come as a count");
    if (support.lower != NULL) {
        validate_element(validator, support.lower, element);
    }
    if (support.upper != NULL) {
        validate_element(validator, support.upper, element);
    }
}

// Whether the indices cover the variable's axes, but for `gap` of them at `position`.
static bool covers(const Validator *validator, const IrStatement *statement, size_t position,
                   size_t gap) {
    QiecShape shape = statement->variable->shape;
    return shape.rank == statement->indices.count + gap && position <= statement->indices.count &&
           has_shape(validator, statement->indices,
                     qiec_shape_join(validator->arena, qiec_shape_slice(shape, 0, position),
                                     qiec_shape_slice(shape, position + gap, shape.rank)));
}

static void check_stack(Validator *validator, const IrStatement *stack) {
    QiecShape shape = stack->variable->shape;
    size_t listed = shape.rank > stack->indices.count ? shape.rank - stack->indices.count : 0;
    if (!expect(validator, listed > 0 && covers(validator, stack, stack->position, listed),
                "a stack's indices cover the axes that it does not list")) {
        return;
    }
    size_t count = 1;
    for (size_t i = 0; i < listed; i++) {
        count *= (size_t)shape.items[stack->position + i]->size;
    }
    expect(validator, count == stack->values.count, "a stack has a value for each listed position");
    for (size_t i = 0; i < stack->values.count; i++) {
        validate_element(validator, stack->values.items[i], stack->variable->element);
    }
}

static void check_transform(Validator *validator, const IrStatement *transform) {
    Primitive primitive = transform->primitive;
    size_t rank = primitive == PRIMITIVE_CHOLESKY ? 2 : 1;
    expect(validator, covers(validator, transform, transform->indices.count, rank),
           "a transform's indices cover its leading axes");
    for (size_t i = 0; i < transform->values.count; i++) {
        bool is_epsilon = i > 0 && primitive_info(primitive)->form == FORM_ROWWISE;
        bool is_matrix = i == 0 && primitive == PRIMITIVE_SOLVE_LOWER;
        validate_array(validator, transform->values.items[i], is_epsilon ? 0 : rank + is_matrix,
                       transform->variable->element);
    }
}

static void check_scatter(Validator *validator, const IrStatement *scatter) {
    IrIndices indices = scatter->indices;
    QiecShape shape = scatter->variable->shape;
    IrIndices rest = ir_indices_slice(indices, 1, indices.count);
    expect(validator,
           shape.rank > 0 && has_shape(validator, rest, qiec_shape_slice(shape, 1, shape.rank)),
           "a scatter's later indices cover its later axes");
    validate_element(validator, scatter->value, scatter->variable->element);
    validate_set_bound(validator, rest, false);
    validate_element(validator, scatter->key, ELEMENT_INT);
    validate_set_bound(validator, rest, true);
}

static void check_block(Validator *validator, const IrBlock *block);

static void check_keep(Validator *validator, const IrStatement *keep) {
    const IrIndex *visit = validator->visit;
    validate_element(validator, keep->value, keep->variable->element);
    expect(validator,
           visit != NULL && ir_whole_read(keep->value, keep->indices) != NULL &&
               covers(validator, keep, 0, 1) &&
               qiec_axis_same_extent(keep->variable->shape.items[0], visit->axis),
           "a scan keeps the whole of a variable, at each visit");
}

static void end_body(Validator *validator, const IrStatement *fold) {
    VECTOR_EACH (inner, &fold->body) {
        expect(validator, fold->is_scan || inner->label == NULL,
               "a fold's body only defines variables");
        if (inner->variable != NULL) {
            validator->visible[inner->variable->id] = inner->kind == IR_KEEP;
        }
        VECTOR_EACH (innermost, &inner->body) {
            if (innermost->kind == IR_KEEP) {
                validator->visible[innermost->variable->id] = false;
            }
        }
    }
}

static void check_fold(Validator *validator, const IrStatement *fold, const IrStatement *before) {
    const IrVariable *state = fold->variable;
    expect(validator, before != NULL && before->variable == state && fold->indices.count == 1,
           "a fold has one index, and follows the definition of its state");
    const IrIndex *outer = validator->visit;
    validator->visit = fold->is_scan && fold->indices.count == 1 ? fold->indices.items[0] : NULL;
    check_block(validator, &fold->body);
    validator->visit = outer;
    if (validator->problem != NULL) {
        return;
    }
    end_body(validator, fold);
    bool defines_next = false;
    VECTOR_EACH (inner, &fold->body) {
        defines_next = defines_next || (inner->variable == fold->next && inner->kind != IR_KEEP);
    }
    expect(validator,
           defines_next && fold->next != NULL && fold->next->element == state->element &&
               qiec_shape_equal(fold->next->shape, state->shape) &&
               (state->varies || !fold->next->varies),
           "a fold's body defines a next state like the first");
}

static void check_call(Validator *validator, const IrStatement *call) {
    IrFunctions functions = validator->model->functions;
    const IrModel *callee =
        call->callee < functions.count ? functions.items[call->callee].model : NULL;
    if (callee == NULL || callee->results.count != 1 ||
        call->values.count != ir_function_arity(callee)) {
        expect(validator, false, "a call has a value for each parameter of some function");
        return;
    }
    for (size_t i = 0; i < call->values.count; i++) {
        const IrVariable *parameter = ir_function_parameter(callee, i);
        const IrExpression *value = call->values.items[i];
        validate_array(validator, value, parameter->shape.rank, parameter->element);
        expect(validator, has_shape(validator, ir_array_indices(value), parameter->shape),
               "a value has its parameter's shape");
    }
    const IrVariable *result = callee->results.items[0].variable;
    QiecShape leading = ir_indices_shape(validator->arena, call->indices);
    expect(validator,
           call->variable->element == result->element &&
               qiec_shape_equal(call->variable->shape,
                                qiec_shape_join(validator->arena, leading, result->shape)),
           "a call's variable holds a result for each position");
}

static bool gives_result(const IrBlock *block, const IrVariable *like) {
    if (block->count == 0) {
        return false;
    }
    const IrStatement *last = ir_block_last(block);
    return (last->kind == IR_DEFINE || last->kind == IR_CALL || last->kind == IR_BRANCH) &&
           last->variable->element == like->element &&
           qiec_shape_equal(last->variable->shape, like->shape);
}

static void check_branch(Validator *validator, const IrStatement *branch) {
    validate_element(validator, branch->value, ELEMENT_BOOL);
    if (!expect(validator, branch->indices.count == 0 && branch->position <= branch->body.count,
                "a branch has two arms and no index")) {
        return;
    }
    for (int holds = 1; holds >= 0; holds--) {
        IrBlock arm = ir_branch_arm(branch, holds);
        check_block(validator, &arm);
        if (validator->problem != NULL ||
            !expect(validator, gives_result(&arm, branch->variable), "an arm ends in a result")) {
            return;
        }
        VECTOR_EACH (inner, &arm) {
            validator->visible[inner->variable->id] = false;
        }
    }
}

// Its operands are whole variables, of any rank.
static void check_path(Validator *validator, const IrStatement *site) {
    const IrModel *density = site->defined->density;
    IrExpressions operands = site->law->operands;
    expect(validator, site->indices.count == 0 && operands.count + 1 == density->inputs.count,
           "a path has no plate, and an operand for each parameter");
    for (size_t i = 0; validator->problem == NULL && i < operands.count; i++) {
        const IrVariable *parameter = density->inputs.items[i].variable;
        validate_array(validator, operands.items[i], parameter->shape.rank, parameter->element);
    }
    if (site->kind == IR_OBSERVE) {
        validate_array(validator, site->value, site->defined->event.rank, site->law->element);
    }
}

static void check_note(Validator *validator, const IrStatement *note) {
    if (note->note.kind == NOTE_COLLECTED) {
        return;
    }
    validate_element(validator, note->value, ELEMENT_REAL);
    if (note->key != NULL) {
        validate_element(validator, note->key, ELEMENT_INT);
    }
    if (note->note.kind == NOTE_OBSERVATION &&
        expect(validator, note->values.count == 1, "a note says what is seen")) {
        validate_point(validator, note->law, MEASURE_LOG_DENSITY, note->values.items[0]);
        check_support(validator, note->support, ELEMENT_REAL);
    }
}

static void check_sample(Validator *validator, const IrStatement *sample) {
    const IrVariable *latent = sample->variable;
    size_t event = latent->shape.rank - sample->indices.count;
    bool is_site = latent->origin == ORIGIN_LATENT && sample->address != NULL;
    expect(validator, latent->varies && is_site == (sample->kind == IR_SAMPLE),
           "a sample defines a latent, and has an address");
    if (sample->law != NULL && validate_law(validator, sample->law)) {
        event = strlen(sample->law->family->event);
        expect(validator, sample->law->element == latent->element,
               "a latent has its law's element");
    }
    expect(validator, covers(validator, sample, sample->indices.count, event),
           "a sample's indices cover its plate");
    check_support(validator, sample->support, latent->element);
}

static void check_meaning(Validator *validator, const IrStatement *statement,
                          const IrStatement *before) {
    if (statement->defined != NULL && statement->defined->is_path) {
        check_path(validator, statement);
        return;
    }
    switch (statement->kind) {
    case IR_DEFINE:
        expect(validator, covers(validator, statement, 0, 0), "a definition covers its variable");
        validate_element(validator, statement->value, statement->variable->element);
        break;
    case IR_STACK:
        check_stack(validator, statement);
        break;
    case IR_TRANSFORM:
        check_transform(validator, statement);
        break;
    case IR_SCATTER:
        check_scatter(validator, statement);
        break;
    case IR_FOLD:
        check_fold(validator, statement, before);
        break;
    case IR_KEEP:
        check_keep(validator, statement);
        break;
    case IR_CALL:
        check_call(validator, statement);
        break;
    case IR_BRANCH:
        check_branch(validator, statement);
        break;
    case IR_SAMPLE:
    case IR_DRAW:
        check_sample(validator, statement);
        break;
    case IR_NOTE:
        check_note(validator, statement);
        break;
    case IR_OBSERVE:
        validate_point(validator, statement->law, MEASURE_LOG_DENSITY, statement->value);
        break;
    case IR_SCORE:
        validate_element(validator, statement->value, ELEMENT_REAL);
        break;
    }
}

static void check_statement(Validator *validator, const IrStatement *statement,
                            const IrStatement *before) {
    const char *label = statement->label;
    bool is_note = statement->kind == IR_NOTE;
    bool adds = statement->kind == IR_OBSERVE || statement->kind == IR_SCORE || is_note;
    if (!expect(validator,
                (label != NULL) == (adds || statement->kind == IR_SAMPLE) &&
                    (statement->variable == NULL) == adds,
                "a statement has the label and the variable of its kind")) {
        return;
    }
    validator->place = label != NULL ? label : statement->variable->name;
    if (label != NULL && !is_note) {
        expect(validator, map_get(&validator->labels, label) == NULL, "labels are distinct");
        map_put(validator->arena, &validator->labels, label, statement);
    }
    expect(validator, statement->batch_rank <= statement->indices.count, "the batch is indexed");
    validate_set_bound(validator, statement->indices, true);
    check_meaning(validator, statement, before);
    validate_set_bound(validator, statement->indices, false);
    if (!adds && statement->kind != IR_FOLD) {
        expect(validator, statement->variable->varies || !ir_statement_varies(statement),
               "what reads a latent varies");
        declare(validator, statement->variable);
    }
    if (statement->kind == IR_KEEP && validator->problem == NULL) {
        validator->visible[statement->variable->id] = false;
    }
}

static void check_block(Validator *validator, const IrBlock *block) {
    for (size_t i = 0; validator->problem == NULL && i < block->count; i++) {
        const IrStatement *statement = &block->items[i];
        bool in_function = validator->model->is_function;
        expect(validator, !in_function || statement->label == NULL, "a function only defines");
        expect(validator, statement->kind != IR_BRANCH || (in_function && i + 1 == block->count),
               "a branch ends a function or an arm");
        if (validator->problem == NULL) {
            check_statement(validator, statement, i > 0 ? statement - 1 : NULL);
        }
    }
}

const char *ir_validate(Arena *arena, const IrModel *model) {
    Validator validator = {.arena = arena,
                           .model = model,
                           .declared =
                               ARENA_ARRAY(arena, const IrVariable *, model->variable_count),
                           .visible = ARENA_ARRAY(arena, bool, model->variable_count),
                           .bound = ARENA_ARRAY(arena, bool, model->index_count),
                           .place = model->name};
    VECTOR_EACH (extent, &model->extents) {
        declare(&validator, extent->variable);
    }
    // Before any input is declared, so that its bounds can read only extents.
    VECTOR_EACH (input, &model->inputs) {
        check_support(&validator, input->support, input->variable->element);
    }
    VECTOR_EACH (input, &model->inputs) {
        declare(&validator, input->variable);
    }
    check_block(&validator, &model->body);
    validator.place = "return";
    VECTOR_EACH (result, &model->results) {
        expect(&validator, is_visible(&validator, result->variable), "a result is defined");
    }
    VECTOR_EACH (saved, &model->saved) {
        expect(&validator, is_visible(&validator, *saved), "a saved let is defined");
    }
    if (model->is_function) {
        const IrVariable *result =
            model->results.count == 1 ? model->results.items[0].variable : NULL;
        expect(&validator,
               result != NULL && gives_result(&model->body, result) &&
                   ir_block_result(&model->body) == result,
               "a function ends in its result");
        return validator.problem;
    }
    for (size_t i = 0; validator.problem == NULL && i < model->functions.count; i++) {
        validator.problem = ir_validate(arena, model->functions.items[i].model);
    }
    return validator.problem;
}
