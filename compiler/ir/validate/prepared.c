// Checks the promises of prepare.h that can be read off a model. That subscripts count from the
// right base shows only in what the model computes.
#include <string.h>

#include "ir/pass.h"
#include "ir/validate.h"

typedef struct {
    Arena *arena;
    const IrModel *model;
    const IrProfile *profile;
    Map names;     // those of variables, and of the indices bound around the place at hand
    IrScope scope; // without the indices of folds
    bool *read;    // by variable id
    size_t loops;  // around the place at hand
    const char *place;
    const char *problem;
} Validator;

static void expect(Validator *validator, bool holds, const char *promise) {
    if (!holds && validator->problem == NULL) {
        validator->problem =
            text_format(validator->arena, "at `%s`: %s", validator->place, promise);
    }
}

static void claim(Validator *validator, const char *name) {
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    expect(validator, name != NULL, "everything has a name");
    if (name != NULL) {
        expect(validator,
               name[strspn(name, PLAIN)] == '\0' && !validator->profile->is_reserved(name),
               "names are legal");
        expect(validator, map_get(&validator->names, name) == NULL, "names are distinct");
        map_put(validator->arena, &validator->names, name, name);
    }
}

static void claim_defined(Validator *validator, const IrBlock *block) {
    VECTOR_EACH (statement, block) {
        if (statement->variable != NULL && statement->kind != IR_FOLD) {
            claim(validator, validator->model->variable_names[statement->variable->id]);
        }
        claim_defined(validator, &statement->body);
    }
}

static void enter(Validator *validator, IrIndices indices) {
    for (size_t i = 0; i < indices.count; i++) {
        claim(validator, validator->model->index_names[indices.items[i]->id]);
        VECTOR_PUSH(validator->arena, &validator->scope, indices.items[i]);
    }
}

static void leave(Validator *validator, IrIndices indices) {
    for (size_t i = 0; validator->problem == NULL && i < indices.count; i++) {
        map_put(validator->arena, &validator->names,
                validator->model->index_names[indices.items[i]->id], NULL);
    }
    validator->scope.count -= indices.count;
}

static void check_subscript(Validator *validator, const IrExpression *subscript) {
    int64_t offset;
    expect(validator,
           validator->model->index_base == 0 || subscript->kind == IR_CONSTANT ||
               subscript->kind == IR_READ || ir_split_offset(subscript, &offset)->kind == IR_INDEX,
           "subscripts from 1 are simple");
}

static void check_node(Validator *validator, const IrExpression *expression) {
    const IrProfile *profile = validator->profile;
    if (expression->kind == IR_APPLY || expression->kind == IR_REDUCE) {
        expect(validator, profile->has_primitive(expression->primitive), "primitives are native");
    }
    if (expression->kind == IR_MEASURE) {
        expect(validator,
               profile->has_family(expression->operands.items[0]->family, expression->measure),
               "measures are native");
    }
    for (size_t i = 0; expression->kind == IR_REDUCE && i < validator->scope.count; i++) {
        expect(validator, ir_reads_index(expression, validator->scope.items[i]),
               "a reduction reads every index around it");
    }
    if (expression->kind == IR_READ) {
        validator->read[expression->variable->id] = true;
        for (size_t i = 0; i < expression->operands.count; i++) {
            check_subscript(validator, expression->operands.items[i]);
        }
    }
}

static void check_expression(Validator *validator, const IrExpression *expression, size_t depth) {
    expect(validator, depth <= IR_MOST_HEIGHT, "no expression is too deep");
    check_node(validator, expression);
    enter(validator, expression->indices);
    for (size_t i = 0; i < expression->operands.count; i++) {
        check_expression(validator, expression->operands.items[i], depth + 1);
    }
    leave(validator, expression->indices);
}

static bool check_outermost(const IrExpression *expression, void *validator) {
    check_expression(validator, expression, 1);
    return false;
}

static void check_statement(Validator *validator, const IrStatement *statement) {
    const IrProfile *profile = validator->profile;
    expect(validator, statement->kind != IR_NOTE, "no note is left");
    if (statement->kind == IR_DRAW) {
        expect(validator, profile->has_draw(statement->law->family), "draws are native");
    } else {
        expect(validator,
               statement->law == NULL || statement->defined != NULL || profile->has_site != NULL ||
                   profile->has_family(statement->law->family, MEASURE_LOG_DENSITY),
               "laws are native");
    }
    expect(validator,
           statement->kind != IR_TRANSFORM || profile->has_primitive(statement->primitive),
           "transforms are native");
    expect(validator,
           statement->kind != IR_SAMPLE || profile->discrete_latents ||
               statement->variable->element == ELEMENT_REAL,
           "latents are real");
    if (statement->key != NULL) {
        check_subscript(validator, statement->key);
    }
    ir_walk_statement(statement, check_outermost, validator);
}

// Backwards, so that every use of a variable is seen before its definition.
static void check_block(Validator *validator, const IrBlock *block) {
    for (size_t i = block->count; i > 0; i--) {
        const IrStatement *statement = &block->items[i - 1];
        validator->place = statement->label != NULL ? statement->label : statement->variable->name;
        if (statement->is_scan) {
            validator->read[statement->variable->id] = true;
        }
        expect(validator, statement->label != NULL || validator->read[statement->variable->id],
               "what is defined is needed");
        expect(validator,
               validator->loops == 0 || statement->label == NULL ||
                   (statement->kind == IR_SAMPLE && validator->profile->draws_in_loops),
               "a loop adds nothing to the log joint but the draws that the target makes there");
        enter(validator, statement->indices);
        if (statement->kind == IR_FOLD) {
            validator->read[statement->next->id] = true;
            validator->scope.count--;
            validator->loops++;
            check_block(validator, &statement->body);
            validator->loops--;
            validator->scope.count++;
        } else if (statement->kind == IR_BRANCH) {
            IrBlock first = ir_branch_arm(statement, true);
            validator->read[ir_block_result(&first)->id] = true;
            validator->read[ir_block_result(&statement->body)->id] = true;
            check_block(validator, &statement->body);
            check_expression(validator, statement->value, 1);
        } else {
            check_statement(validator, statement);
        }
        leave(validator, statement->indices);
    }
}

const char *ir_validate_prepared(Arena *arena, const IrModel *model, const IrProfile *profile) {
    Validator validator = {.arena = arena,
                           .model = model,
                           .profile = profile,
                           .read = ARENA_ARRAY(arena, bool, model->variable_count),
                           .place = model->name};
    expect(&validator, model->index_base == profile->index_base, "the base is the profile's");
    VECTOR_EACH (extent, &model->extents) {
        claim(&validator, model->variable_names[extent->variable->id]);
    }
    VECTOR_EACH (input, &model->inputs) {
        claim(&validator, model->variable_names[input->variable->id]);
    }
    VECTOR_EACH (function, &model->functions) {
        claim(&validator, function->name);
    }
    claim_defined(&validator, &model->body);
    VECTOR_EACH (result, &model->results) {
        validator.read[result->variable->id] = true;
    }
    VECTOR_EACH (saved, &model->saved) {
        validator.read[(*saved)->id] = true;
    }
    check_block(&validator, &model->body);
    size_t function_count = model->is_function ? 0 : model->functions.count;
    for (size_t i = 0; validator.problem == NULL && i < function_count; i++) {
        validator.problem = ir_validate_prepared(arena, model->functions.items[i].model, profile);
    }
    return validator.problem;
}
