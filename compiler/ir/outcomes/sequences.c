// The classes of a marginal scan: a path that is drawn, and their probabilities at each visit.
#include "ir/outcomes/unit.h"

// Scans around this one have become leading indices, so a state has an entry for each of them.
typedef struct {
    IrBuilder *builder;
    Step *start, *block;
    IrIndices outer, visits; // the second ends with this scan's own
    const IrIndex *time, *before, *after;
} Sequence;

static Sequence sequence_of(IrBuilder *builder, const Unit *unit) {
    Step *start = unit->steps.items[0];
    Step *block = unit->steps.items[1];
    IrIndices visits = step_visits(start);
    step_enter(builder, start);
    return (Sequence){builder,
                      start,
                      block,
                      ir_indices_slice(visits, 0, visits.count - 1),
                      visits,
                      visits.items[visits.count - 1],
                      step_class(start),
                      step_class(block)};
}

static IrIndices then(Arena *arena, IrIndices indices, const IrIndex *last) {
    return ir_indices_join(arena, indices, ir_indices_of(arena, last));
}

typedef struct {
    IrStatement fold;
    IrOuterBlock outer;
} Loop;

// Gives a read of the state at the indices.
static const IrExpression *open_loop(const Sequence *sequence, Loop *loop, const char *role,
                                     IrIndices indices, const IrExpression *first) {
    IrBuilder *builder = sequence->builder;
    IrVariable *state = ir_define(builder, ir_temporary(role), indices, first);
    state->varies = true;
    loop->fold = (IrStatement){.kind = IR_FOLD,
                               .variable = state,
                               .indices = ir_indices_of(builder->arena, sequence->time),
                               .is_scan = true};
    loop->outer = ir_enter_body(builder, &loop->fold.body);
    return ir_read_at(builder->arena, state, indices);
}

// Gives a read of what the variable holds at a visit.
static const IrExpression *keep(const Sequence *sequence, const char *role,
                                const IrVariable *variable, IrIndices indices) {
    IrBuilder *builder = sequence->builder;
    Arena *arena = builder->arena;
    IrIndices all = ir_indices_join(arena, ir_indices_of(arena, sequence->time), indices);
    const IrVariable *kept = ir_declare(builder, ir_temporary(role), variable->element,
                                        ir_indices_shape(arena, all), true);
    ir_emit(builder, (IrStatement){.kind = IR_KEEP,
                                   .variable = kept,
                                   .indices = indices,
                                   .value = ir_read_at(arena, variable, indices)});
    return ir_read_at(arena, kept, all);
}

static void close_loop(const Sequence *sequence, Loop *loop) {
    ir_leave_body(sequence->builder, loop->outer);
    ir_emit(sequence->builder, loop->fold);
}

// A move out of every class is drawn for every visit, so that the loop only has to follow them.
void sequence_draw_classes(const Drawer *drawer, const Unit *unit) {
    IrBuilder *builder = drawer->builder;
    Arena *arena = builder->arena;
    Sequence sequence = sequence_of(builder, unit);
    const IrExpression *first = draw_class(
        drawer, "first", sequence.outer, sequence.before,
        outcome_shares_at(builder, sequence.outer, sequence.before, sequence.start->note.value));
    IrIndices from = then(arena, sequence.visits, sequence.before);
    const IrExpression *move =
        draw_class(drawer, "moves", from, sequence.after,
                   outcome_shares_at(builder, from, sequence.after, sequence.block->note.value));
    Loop loop;
    const IrExpression *state = open_loop(&sequence, &loop, "class", sequence.outer, first);
    loop.fold.next = ir_define(
        builder, ir_temporary("moved"), sequence.outer,
        ir_substitute(arena, move, ir_indices_of(arena, sequence.before), IR_LIST(state)));
    sequence.start->drawn = keep(&sequence, "before", loop.fold.variable, sequence.outer);
    sequence.block->drawn = keep(&sequence, "drawn", loop.fold.next, sequence.outer);
    close_loop(&sequence, &loop);
}

static const IrExpression *mirrored(const Sequence *sequence, const IrExpression *expression) {
    const IrBuilder *builder = sequence->builder;
    return ir_reversed(builder->arena, builder->model, expression, sequence->time);
}

// The log weight of a class with the observations up to its visit.
static const IrExpression *forward(const Sequence *sequence, const IrExpression *weight) {
    Arena *arena = sequence->builder->arena;
    IrIndices after = then(arena, sequence->outer, sequence->after);
    Loop loop;
    const IrExpression *state =
        open_loop(sequence, &loop, "filtered", then(arena, sequence->outer, sequence->before),
                  sequence->start->note.value);
    loop.fold.next = ir_define(sequence->builder, ir_temporary("ahead"), after,
                               ir_reduce(arena, PRIMITIVE_LOGSUMEXP, sequence->before,
                                         IR_APPLY_TO(arena, ADD, state, weight)));
    const IrExpression *kept = keep(sequence, "past", loop.fold.next, after);
    close_loop(sequence, &loop);
    return kept;
}

// The log density of the observations after a visit, given its class. Turn n is about the mirror.
static const IrExpression *backward(const Sequence *sequence, const IrExpression *weight) {
    Arena *arena = sequence->builder->arena;
    IrIndices after = then(arena, sequence->outer, sequence->after);
    Loop loop;
    const IrExpression *state = open_loop(sequence, &loop, "backward", after, ir_real(arena, 0));
    loop.fold.next = ir_define(
        sequence->builder, ir_temporary("behind"), then(arena, sequence->outer, sequence->before),
        ir_reduce(arena, PRIMITIVE_LOGSUMEXP, sequence->after,
                  IR_APPLY_TO(arena, ADD, state, mirrored(sequence, weight))));
    const IrExpression *kept = keep(sequence, "future", loop.fold.variable, after);
    close_loop(sequence, &loop);
    return kept;
}

const IrVariable *sequence_shares(IrBuilder *builder, IrName name, const Unit *unit) {
    Arena *arena = builder->arena;
    Sequence sequence = sequence_of(builder, unit);
    const IrExpression *weight = block_weight(builder, sequence.block, unit->observations.count);
    weight = ir_reusable_at(builder, "log_weight", sequence.block->note.indices, weight);
    const IrExpression *past = forward(&sequence, weight);
    const IrExpression *future = backward(&sequence, weight);
    bool is_reversed = sequence.start->note.is_reversed;
    return outcome_shares(builder, name, sequence.visits, sequence.after,
                          IR_APPLY_TO(arena, ADD, is_reversed ? mirrored(&sequence, past) : past,
                                      is_reversed ? future : mirrored(&sequence, future)));
}
