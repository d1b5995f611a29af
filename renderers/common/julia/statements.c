// Definitions, and the blocks that hold them. Sites are left to the target.
#include "renderers/common/julia/renderer.h"

// A closure boxes a variable that is assigned twice, and then computes with it slowly. `let` gives
// the closure a copy that is assigned once.
static const char *take_copies(JuliaRenderer *renderer) {
    Code *copies = ARENA_ARRAY(renderer->arena, Code, renderer->captured.count);
    for (size_t i = 0; i < renderer->captured.count; i++) {
        const IrVariable *variable = renderer->captured.items[i];
        copies[i] =
            CODE_FILL(renderer->arena, "$1 = $1", scalar_variable(&renderer->printer, variable));
        renderer->variables[variable->id].is_captured = false;
    }
    const char *list = code_list(renderer->arena, copies, renderer->captured.count);
    renderer->captured.count = 0;
    return list;
}

Code julia_unboxed(JuliaRenderer *renderer, Code value) {
    return renderer->captured.count == 0 ? value
                                         : CODE_FILL(renderer->arena, "(let $1; $2 end)",
                                                     code_atom(take_copies(renderer)), value);
}

void julia_write_value(JuliaRenderer *renderer, const char *start, Code value) {
    Writer *writer = renderer->writer;
    if (renderer->captured.count == 0) {
        writer_line(writer, "%s %s", start, value.text);
        return;
    }
    writer_open(writer, "%s let %s", start, take_copies(renderer));
    writer_line(writer, "%s", value.text);
    writer_close(writer, "end");
}

// One array, from the block that was printed for each position of the indices.
static Code leave_rows(JuliaRenderer *renderer, IrIndices indices, Code block) {
    Code blocks = julia_leave_array(renderer, indices, block);
    return indices.count == 0 ? blocks : CODE_CALL(renderer->arena, "qvr_rows", blocks);
}

static Code *print_values(JuliaRenderer *renderer, IrExpressions values) {
    Code *codes = ARENA_ARRAY(renderer->arena, Code, values.count);
    for (size_t i = 0; i < values.count; i++) {
        codes[i] = julia_print(renderer, values.items[i]);
    }
    return codes;
}

// The listed axes have been made the last, and belong after the first `position` indices.
static Code move_listed_axes(Arena *arena, const IrStatement *stack, Code array) {
    size_t rank = stack->variable->shape.rank;
    size_t listed = rank - stack->indices.count;
    Code *order = ARENA_ARRAY(arena, Code, rank);
    for (size_t i = 0; i < rank; i++) {
        size_t source = i < stack->position            ? i
                        : i < stack->position + listed ? i - stack->position + stack->indices.count
                                                       : i - listed;
        order[i] = code_integer(arena, (int64_t)source + 1);
    }
    return CODE_CALL(arena, "permutedims", array, code_tuple(arena, order, rank));
}

static Code print_stack(JuliaRenderer *renderer, const IrStatement *stack) {
    Arena *arena = renderer->arena;
    QiecShape shape = stack->variable->shape;
    QiecShape listed = qiec_shape_slice(shape, stack->position,
                                        stack->position + shape.rank - stack->indices.count);
    julia_enter(renderer, stack->indices);
    Code list =
        code_atom(code_list(arena, print_values(renderer, stack->values), stack->values.count));
    Code block = listed.rank == 1 ? CODE_FILL(arena, "[$1]", list)
                                  : CODE_FILL(arena, "qvr_reshape([$1], $2)", list,
                                              code_atom(julia_extents(renderer, listed)));
    Code array = leave_rows(renderer, stack->indices, block);
    return stack->position < stack->indices.count ? move_listed_axes(arena, stack, array) : array;
}

static Code print_transform(JuliaRenderer *renderer, const IrStatement *transform) {
    julia_enter(renderer, transform->indices);
    Code *operands = print_values(renderer, transform->values);
    if (transform->primitive == PRIMITIVE_CONCAT) {
        operands[0] = code_atom(code_list(renderer->arena, operands, transform->values.count));
    }
    const char *pattern = JULIA_OPERATIONS[transform->primitive].pattern;
    return leave_rows(renderer, transform->indices, code_fill(renderer->arena, pattern, operands));
}

static Code print_scatter(JuliaRenderer *renderer, const IrStatement *scatter) {
    Arena *arena = renderer->arena;
    Code count = scalar_extent(&renderer->printer, scatter->variable->shape.items[0]);
    IrIndices rows = ir_indices_slice(scatter->indices, 0, 1);
    Code groups = julia_print(renderer, ir_array(arena, rows, scatter->key));
    return CODE_CALL(arena, "qvr_scatter", count, groups,
                     julia_array(renderer, scatter->indices, scatter->value));
}

// The statement's variable, from the scalar or block that was printed for each position.
static Code leave_statement(JuliaRenderer *renderer, const IrStatement *statement, Code each) {
    return statement->variable->shape.rank > statement->indices.count
               ? leave_rows(renderer, statement->indices, each)
               : julia_leave_array(renderer, statement->indices, each);
}

static Code print_noise(JuliaRenderer *renderer, const IrStatement *noise) {
    julia_enter(renderer, noise->indices);
    return leave_statement(renderer, noise, julia_noise(renderer, noise));
}

Code julia_call(JuliaRenderer *renderer, const IrStatement *call) {
    julia_enter(renderer, call->indices);
    Code each = code_call(renderer->arena, renderer->model->functions.items[call->callee].name,
                          print_values(renderer, call->values), call->values.count);
    return leave_statement(renderer, call, each);
}

void julia_assign(JuliaRenderer *renderer, const IrVariable *variable, Code value, bool is_final) {
    bool is_saved = is_final && renderer->variables[variable->id].is_saved;
    Code start = CODE_FILL(renderer->arena, "$1 $2", scalar_variable(&renderer->printer, variable),
                           code_atom(is_saved ? renderer->dialect->saving : "="));
    julia_write_value(renderer, start.text, value);
}

// `is_final` is false for the first state of a fold.
static void write_statement(JuliaRenderer *renderer, const IrStatement *statement, bool is_final) {
    const IrVariable *variable = statement->variable;
    switch (statement->kind) {
    case IR_DEFINE:
        julia_assign(renderer, variable,
                     julia_array(renderer, statement->indices, statement->value), is_final);
        break;
    case IR_STACK:
        julia_assign(renderer, variable, print_stack(renderer, statement), is_final);
        break;
    case IR_TRANSFORM:
        julia_assign(renderer, variable, print_transform(renderer, statement), is_final);
        break;
    case IR_SCATTER:
        julia_assign(renderer, variable, print_scatter(renderer, statement), is_final);
        break;
    case IR_FOLD:
        julia_write_fold(renderer, statement);
        break;
    case IR_KEEP:
        julia_write_keep(renderer, statement);
        break;
    case IR_CALL:
        julia_assign(renderer, variable, julia_call(renderer, statement), is_final);
        break;
    case IR_BRANCH: // it ends a block, and is written with its function
    case IR_NOTE:
        break;
    case IR_DRAW:
        julia_assign(renderer, variable, print_noise(renderer, statement), is_final);
        break;
    case IR_SAMPLE:
    case IR_OBSERVE:
    case IR_SCORE:
        if (renderer->is_sampler) {
            julia_assign(renderer, variable, print_noise(renderer, statement), is_final);
        } else {
            renderer->dialect->write_site(renderer, statement);
        }
        break;
    }
}

void julia_write_block(JuliaRenderer *renderer, const IrBlock *block) {
    for (size_t i = 0; i < block->count; i++) {
        const IrStatement *statement = &block->items[i];
        writer_origin(renderer->writer, statement->span);
        writer_comment(renderer->writer, statement->doc);
        write_statement(renderer, statement, !ir_starts_fold(block, i));
    }
}

static bool gives_more_than_generated(const IrStatement *statement, const bool *is_own) {
    bool gives = statement->label != NULL || is_own[statement->variable->id];
    VECTOR_EACH (inner, &statement->body) {
        gives = gives || gives_more_than_generated(inner, is_own);
    }
    return gives;
}

JuliaBody julia_split_body(const JuliaRenderer *renderer) {
    const IrModel *model = renderer->model;
    if (model->generated.count == 0) {
        return (JuliaBody){.density = model->body};
    }
    bool *is_own = ARENA_ARRAY(renderer->arena, bool, model->variable_count);
    VECTOR_EACH (result, &model->results) {
        is_own[result->variable->id] = true;
    }
    for (size_t i = 0; i < model->saved.count - model->generated.count; i++) {
        is_own[model->saved.items[i]->id] = true;
    }
    size_t start = model->body.count;
    while (start > 0 && !gives_more_than_generated(&model->body.items[start - 1], is_own)) {
        start--;
    }
    return (JuliaBody){{model->body.items, start, 0},
                       {model->body.items + start, model->body.count - start, 0}};
}

Code julia_results(JuliaRenderer *renderer) {
    size_t count = renderer->model->results.count;
    Code *results = ARENA_ARRAY(renderer->arena, Code, count);
    for (size_t i = 0; i < count; i++) {
        results[i] = julia_whole(renderer, renderer->model->results.items[i].variable);
    }
    return count == 0   ? code_atom("nothing")
           : count == 1 ? results[0]
                        : code_tuple(renderer->arena, results, count);
}

Code julia_weight(JuliaRenderer *renderer, const IrStatement *statement) {
    if (statement->kind == IR_SCORE) {
        const IrExpression *value = statement->value;
        if (statement->indices.count > 0 && ir_whole_read(value, statement->indices) != NULL) {
            return CODE_CALL(renderer->arena, "sum", julia_whole(renderer, value->variable));
        }
    }
    julia_enter(renderer, statement->indices);
    Code term = julia_print(renderer, statement->value);
    if (statement->kind == IR_OBSERVE) {
        Code law = julia_law(renderer, statement->law, statement->defined);
        term = renderer->dialect->density(renderer->arena, law, term);
    }
    return julia_leave_sum(renderer, statement->indices, term);
}
