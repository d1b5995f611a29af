// A scan becomes a loop over its visits, with the steps of its cell inside. A marginal one is the
// forward algorithm in log space:
//
//     next[j] = logsumexp(i: forward[i] + transition[i, j]) + emission[j]
#include <math.h>

#include "ir/lower/bounds.h"
#include "ir/lower/lowering.h"

typedef struct {
    Lowerer *lowerer;
    const QiecTerm *term;
    const IrExpression *first; // an IR_ARRAY, if the state has axes
    IrVariable *state;
    IrStatement fold;
    // What was at hand outside.
    IrOuterBlock outer;
    bool was_in_scan;
    size_t learned;
} Loop;

static void return_to_step(const Loop *loop) {
    loop->lowerer->builder->span = loop->term->span;
    loop->lowerer->builder->subject = loop->term->variable->name;
}

// The state counts as varying until the body shows that it is not.
static void open_loop(Loop *loop, IrName name) {
    Lowerer *lowerer = loop->lowerer;
    IrBuilder *builder = lowerer->builder;
    Arena *arena = builder->arena;
    const QiecScan *scan = loop->term->scan;
    const IrIndex *visit = ir_new_index(builder, scan->time, "t");
    const IrExpression *position = ir_position(arena, visit);
    lowerer->slots[scan->position->slot].view =
        scan->is_reversed ? ir_mirror(arena, builder->model, scan->time, position) : position;
    loop->state = ir_declare(builder, name, loop->first->element,
                             ir_indices_shape(arena, ir_array_indices(loop->first)), true);
    loop->fold = (IrStatement){.kind = IR_FOLD,
                               .variable = loop->state,
                               .indices = ir_indices_of(arena, visit),
                               .is_scan = true,
                               .is_reversed = scan->is_reversed,
                               .sums_out = scan->is_marginal};
    lower_ranges(lowerer);
    loop->outer = ir_enter_body(builder, &loop->fold.body);
    loop->was_in_scan = lowerer->in_scan;
    loop->learned = lowerer->learned;
    lowerer->in_scan = true;
    lowerer->learned = 0;
}

typedef struct {
    const IrVariable *state;
    bool is_found;
} Variation;

static bool seek_variation(const IrExpression *expression, void *context) {
    Variation *variation = context;
    variation->is_found |= expression->kind == IR_READ && expression->variable->varies &&
                           expression->variable->id < variation->state->id;
    return !variation->is_found;
}

// What cannot leave a loop that varies is computed when that is, and so is all that reads it.
static bool waits_for_loop(const IrStatement *statement) {
    return ir_is_pinned_to_loop(statement) || ir_statement_varies(statement) ||
           statement->variable->varies;
}

static void settle_variation(const Loop *loop) {
    Variation variation = {loop->state, ir_varies(loop->first)};
    ir_walk_statement(&loop->fold, seek_variation, &variation);
    IrStatements all = ir_all_statements(loop->lowerer->builder->arena, &loop->fold.body);
    VECTOR_EACH (statement, &all) {
        variation.is_found |= (*statement)->kind == IR_SAMPLE;
    }
    loop->state->varies = variation.is_found;
    VECTOR_EACH (statement, &all) {
        if ((*statement)->variable != NULL) {
            ((IrVariable *)(*statement)->variable)->varies =
                variation.is_found && waits_for_loop(*statement);
        }
    }
}

static void close_loop(Loop *loop) {
    Lowerer *lowerer = loop->lowerer;
    IrBuilder *builder = lowerer->builder;
    ir_leave_body(builder, loop->outer);
    lowerer->in_scan = loop->was_in_scan;
    lowerer->learned = loop->learned;
    settle_variation(loop);
    ir_emit(builder, (IrStatement){.kind = IR_DEFINE,
                                   .doc = loop->state->doc,
                                   .variable = loop->state,
                                   .indices = ir_array_indices(loop->first),
                                   .value = ir_array_body(loop->first)});
    ir_emit(builder, loop->fold);
}

// Plain scans

static const IrVariable *define_next(const Loop *loop, const IrExpression *view) {
    IrIndices indices = ir_array_indices(view);
    const IrVariable *whole = ir_whole_read(ir_array_body(view), indices);
    VECTOR_EACH (statement, &loop->fold.body) {
        if (whole != NULL && statement->variable == whole) {
            return whole;
        }
    }
    return ir_define(loop->lowerer->builder, ir_temporary("next"), indices, ir_array_body(view));
}

static const IrVariable *keep_states(const Loop *loop, IrName name) {
    IrBuilder *builder = loop->lowerer->builder;
    Arena *arena = builder->arena;
    const IrVariable *next = loop->fold.next;
    const IrVariable *states =
        ir_declare(builder, name, next->element, loop->term->variable->type->shape, next->varies);
    IrIndices indices = ir_new_indices(builder, next->shape);
    ir_emit(builder, (IrStatement){.kind = IR_KEEP,
                                   .variable = states,
                                   .indices = indices,
                                   .value = ir_read_at(arena, next, indices)});
    return states;
}

static const IrExpression *mirrored(IrBuilder *builder, const IrExpression *view) {
    Arena *arena = builder->arena;
    return ir_array(
        arena, view->indices,
        ir_reversed(arena, builder->model, ir_array_body(view), view->indices.items[0]));
}

// The last state is the step's value, unless that is all of them. Then a cell's own name will do.
static IrName state_name(const QiecScan *scan, IrName step) {
    IrName name = scan->keeps_all ? lower_name(scan->state) : step;
    return name.origin == ORIGIN_TEMPORARY ? ir_temporary("state") : name;
}

static bool lower_states(Loop *loop) {
    Lowerer *lowerer = loop->lowerer;
    IrBuilder *builder = lowerer->builder;
    const QiecScan *scan = loop->term->scan;
    IrName name = lower_name(loop->term->variable);
    loop->first = lower_rest(lowerer, scan->first, (IrIndices){0});
    open_loop(loop, state_name(scan, name));
    lowerer->slots[scan->state->slot].view = ir_view(builder, loop->state, (IrIndices){0});
    if (!lower_body(lowerer, &scan->block.body)) {
        return false;
    }
    return_to_step(loop);
    loop->fold.next = define_next(loop, lowerer->slots[scan->block.result->slot].view);
    const IrVariable *result =
        scan->keeps_all ? keep_states(loop, scan->is_reversed ? ir_temporary("visits") : name)
                        : loop->state;
    close_loop(loop);
    const IrExpression *view = ir_view(builder, result, (IrIndices){0});
    lowerer->slots[loop->term->variable->slot].view =
        scan->keeps_all && scan->is_reversed ? lower_keep(lowerer, mirrored(builder, view), name)
                                             : view;
    return true;
}

// Marginal scans

static const IrExpression *named_sum(IrBuilder *builder, const char *role, IrExpressionList terms) {
    if (terms.count == 0) {
        return ir_real(builder->arena, 0);
    }
    // Even a read is named, so that any gather is made for all visits at once.
    return ir_hoist(builder, role, ir_sum(builder->arena, ir_listed(terms)));
}

// What does not depend on the class before is added once, outside the reduction.
static const IrVariable *define_forward(const Loop *loop, const IrIndex *before, Classes classes) {
    IrBuilder *builder = loop->lowerer->builder;
    Arena *arena = builder->arena;
    IrExpressionList moves = {0};
    IrExpressionList emissions = {0};
    for (size_t i = 0; i < classes.terms.count; i++) {
        const IrExpression *term = classes.terms.items[i];
        IrExpressionList *list = i == 0 || ir_reads_index(term, before) ? &moves : &emissions;
        VECTOR_PUSH(arena, list, term);
    }
    IrIndices after = ir_indices_of(arena, classes.class);
    ir_bind(builder, after);
    const IrExpression *transition = named_sum(builder, "transition", moves);
    const IrExpression *emission = named_sum(builder, "emission", emissions);
    ir_unbind(builder, after);
    const IrExpression *way = IR_APPLY_TO(
        arena, ADD, ir_read_at(arena, loop->state, ir_indices_of(arena, before)), transition);
    return ir_define(
        builder, ir_temporary("next"), after,
        IR_APPLY_TO(arena, ADD, ir_reduce(arena, PRIMITIVE_LOGSUMEXP, before, way), emission));
}

static bool lower_paths(Loop *loop) {
    Lowerer *lowerer = loop->lowerer;
    IrBuilder *builder = lowerer->builder;
    Arena *arena = builder->arena;
    const QiecScan *scan = loop->term->scan;
    const IrExpression *start = lower_binding(lowerer, scan->first, ir_temporary("start")).view;
    ir_require_interval(builder, start, 0, INFINITY);
    loop->first =
        ir_array(arena, start->indices, lower_log_of_weight(lowerer, ir_array_body(start)));
    open_loop(loop, ir_temporary("forward"));

    const IrIndex *before = ir_new_index(builder, scan->state->type->classes, scan->state->name);
    lowerer->slots[scan->state->slot].view = ir_position(arena, before);
    ir_bind(builder, ir_indices_of(arena, before));
    VECTOR_PUSH(arena, &lowerer->binders, before);
    lower_note(lowerer, (IrStatement){.label = loop->term->variable->name,
                                      .value = ir_entry(arena, loop->first,
                                                        IR_LIST(ir_position(arena, before))),
                                      .is_reversed = scan->is_reversed,
                                      .note.kind = NOTE_START});
    QiecBody lets = {scan->block.body.items, scan->block.body.count - 1, 0};
    Classes classes;
    // As in any block, what the lets bind has an axis for the class only if it depends on it.
    lowerer->marginal = &(Marginal){0};
    bool is_lowered = lower_body(lowerer, &lets);
    lowerer->marginal = NULL;
    if (!is_lowered || !lower_classes(lowerer, qiec_scan_transition(scan), &classes)) {
        return false;
    }
    return_to_step(loop);
    loop->fold.next = define_forward(loop, before, classes);
    lower_emit_notes(lowerer);
    lowerer->binders.count--;
    ir_unbind(builder, ir_indices_of(arena, before));
    close_loop(loop);

    const IrExpression *last = ir_read_at(arena, loop->state, ir_indices_of(arena, classes.class));
    ir_emit(builder,
            (IrStatement){.kind = IR_SCORE,
                          .value = ir_reduce(arena, PRIMITIVE_LOGSUMEXP, classes.class, last),
                          .label = loop->term->variable->name,
                          .doc = loop->term->variable->doc,
                          .sums_out = true});
    return true;
}

bool lower_scan(Lowerer *lowerer, const QiecTerm *term) {
    Loop loop = {.lowerer = lowerer, .term = term};
    return (term->scan->is_marginal ? lower_paths : lower_states)(&loop);
}
