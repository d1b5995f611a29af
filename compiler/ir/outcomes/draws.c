// Draws an observation: first a class for each group of the blocks around it, from the outermost
// in, and then each row from its law at those classes.
#include <inttypes.h>

#include "ir/laws/law.h"
#include "ir/laws/missing.h"
#include "ir/outcomes/unit.h"
#include "qiec/combinator.h"

static bool is_native(const Drawer *drawer, const Family *family) {
    const IrProfile *profile = drawer->profile;
    return drawer->is_sampler ? profile->has_family(family, MEASURE_LOG_DENSITY)
                              : profile->has_draw != NULL && profile->has_draw(family);
}

// A recipe writes samples, and numbers their labels from 1 each time.
static void adopt_noise(const Drawer *drawer, IrStatement *noise) {
    IrBuilder *builder = drawer->builder;
    IrVariable *variable = (IrVariable *)noise->variable;
    if (drawer->is_sampler) {
        variable->origin = ORIGIN_LATENT;
        noise->label = text_format(builder->arena, "%s@%" PRIu32, variable->name, variable->id);
    } else {
        if (variable->origin == ORIGIN_LATENT) {
            variable->origin = ORIGIN_TEMPORARY;
            variable->name = text_format(builder->arena, "%s_%s", builder->subject, variable->name);
        }
        noise->kind = IR_DRAW;
        noise->label = NULL;
    }
    noise->address = noise->label;
}

static const IrVariable *draw_natively(const Drawer *drawer, IrName name, IrIndices indices,
                                       QiecShape event, const IrExpression *law) {
    IrBuilder *builder = drawer->builder;
    Arena *arena = builder->arena;
    const IrVariable *variable =
        ir_declare(builder, name, law->element,
                   qiec_shape_join(arena, ir_indices_shape(arena, indices), event), true);
    ir_bind(builder, indices);
    IrSupport support = ir_law_support(builder, law, ir_view(builder, variable, indices));
    ir_unbind(builder, indices);
    IrStatement noise = {.kind = IR_SAMPLE,
                         .variable = variable,
                         .indices = indices,
                         .support = support,
                         .batch_rank = indices.count,
                         .law = law};
    adopt_noise(drawer, &noise);
    ir_emit(builder, noise);
    return variable;
}

// variable[indices, event...] is drawn from the law, natively or by its recipe.
static const IrVariable *draw_from(const Drawer *drawer, IrName name, IrIndices indices,
                                   QiecShape event, const IrExpression *law) {
    IrBuilder *builder = drawer->builder;
    if (is_native(drawer, law->family)) {
        return draw_natively(drawer, name, indices, event, law);
    }
    size_t first = builder->block->count;
    ir_bind(builder, indices);
    const IrExpression *draw =
        ir_write_draw(builder, ir_reusable(builder, "law", law), event, indices);
    ir_unbind(builder, indices);
    for (size_t i = first; i < builder->block->count; i++) {
        if (builder->block->items[i].kind == IR_SAMPLE) {
            adopt_noise(drawer, &builder->block->items[i]);
        }
    }
    return ir_define(builder, name,
                     ir_indices_join(builder->arena, indices, ir_array_indices(draw)),
                     ir_array_body(draw));
}

const IrExpression *draw_class(const Drawer *drawer, const char *role, IrIndices indices,
                               const IrIndex *class, const IrExpression *share) {
    Arena *arena = drawer->builder->arena;
    const IrExpression *law = ir_law(arena, family_find("Categorical"),
                                     IR_LIST(ir_array(arena, ir_indices_of(arena, class), share)));
    return ir_read_at(
        arena, draw_natively(drawer, ir_temporary(role), indices, (QiecShape){0}, law), indices);
}

// A truncation is what the combinators make of it. NULL if they make nothing.
static const Family *truncated_family(Arena *arena, Map *known, const IrStatement *note) {
    const Family *base = note->law->family;
    const char *fault = NULL;
    const Composition row = {.kind = COMPOSITION_ROW, .row = base};
    const Composition *tree =
        base->composed != NULL ? base->composed->tree : composition_make(arena, row, &fault);
    const Composition wrappers[] = {{.kind = COMPOSITION_RESTRICT,
                                     .low = note->support.lower != NULL ? END_CLOSED : END_NONE,
                                     .high = note->support.upper != NULL ? END_CLOSED : END_NONE},
                                    {.kind = COMPOSITION_NORMALIZE}};
    for (size_t i = 0; tree != NULL && i < COUNT_OF(wrappers); i++) {
        tree = composition_wrap(arena, wrappers[i], tree, &fault);
    }
    if (tree == NULL || tree->kind == COMPOSITION_ROW) {
        return tree != NULL ? tree->row : NULL;
    }
    Buffer repeats = {.arena = arena};
    buffer_add_repeated(&repeats, '0', tree->parameter_count);
    Composed composed = {tree, note->law->element, .repeats = buffer_text(&repeats)};
    const char *key = composed_key(arena, composed);
    if (map_get(known, key) == NULL) {
        map_put(arena, known, key, composed_family(arena, composed, &fault));
    }
    return map_get(known, key);
}

static const IrExpression *law_of(Arena *arena, const Step *observation) {
    const IrStatement *note = &observation->note;
    if (observation->truncated == NULL) {
        return note->law;
    }
    IrExpressionList operands = {0};
    VECTOR_EACH (operand, &note->law->operands) {
        VECTOR_PUSH(arena, &operands, *operand);
    }
    if (note->support.lower != NULL) {
        VECTOR_PUSH(arena, &operands, note->support.lower);
    }
    if (note->support.upper != NULL) {
        VECTOR_PUSH(arena, &operands, note->support.upper);
    }
    return ir_law(arena, observation->truncated, ir_listed(operands));
}

static QiecShape event_of(Arena *arena, const Step *observation) {
    return ir_indices_shape(arena, ir_array_indices(observation->note.values.items[0]));
}

// The first family that a draw from the law needs and the target lacks, or NULL.
static const Family *missing_noise(const Drawer *drawer, const Step *observation,
                                   const IrExpression *law) {
    IrBuilder *builder = drawer->builder;
    IrBlock trial = {0};
    IrOuterBlock outer = ir_enter_body(builder, &trial);
    draw_from(drawer, ir_temporary("trial"), observation->note.indices,
              event_of(builder->arena, observation), law);
    ir_leave_body(builder, outer);
    VECTOR_EACH (statement, &trial) {
        if (statement->kind == IR_DRAW && !is_native(drawer, statement->law->family)) {
            return statement->law->family;
        }
    }
    return NULL;
}

const char *draw_obstacle(const Drawer *drawer, Map *truncations, Step *observation) {
    Arena *arena = drawer->builder->arena;
    const IrStatement *note = &observation->note;
    step_enter(drawer->builder, observation);
    bool has_bounds = note->support.lower != NULL || note->support.upper != NULL;
    observation->truncated = has_bounds ? truncated_family(arena, truncations, note) : NULL;
    const IrExpression *law = law_of(arena, observation);
    if ((has_bounds && observation->truncated == NULL) || law->family->draw == NULL) {
        return text_format(arena, "the law of `%s` has no sampler", observation->note.label);
    }
    const Family *missing = drawer->is_sampler ? NULL : missing_noise(drawer, observation, law);
    return missing == NULL
               ? NULL
               : text_format(arena, "%s cannot draw from %s", drawer->profile->name, missing->name);
}

static const IrExpression *at_drawn_classes(Arena *arena, const Step *step,
                                            const IrExpression *expression) {
    for (const Step *block = step->block; block != NULL; block = block->block) {
        expression = ir_substitute(arena, expression, ir_indices_of(arena, step_class(block)),
                                   IR_LIST(step_gather(arena, step, block, block->drawn)));
    }
    return expression;
}

static void draw_classes(const Drawer *drawer, Step *block, size_t count) {
    if (block == NULL || block->drawn != NULL) {
        return;
    }
    if (unit_is_scan(block->unit)) {
        sequence_draw_classes(drawer, block->unit);
        return;
    }
    IrBuilder *builder = drawer->builder;
    Arena *arena = builder->arena;
    draw_classes(drawer, block->block, count);
    step_enter(builder, block);
    const IrIndex *class = step_class(block);
    IrIndices plate = step_plate(arena, block);
    const IrExpression *weight = block_weight(builder, block, count);
    bool is_prior = weight == block->note.value && ir_applies(weight, PRIMITIVE_LOG);
    const IrExpression *share =
        at_drawn_classes(arena, block, is_prior ? weight->operands.items[0] : weight);
    if (!is_prior) {
        share = outcome_shares_at(builder, plate, class, share);
    }
    block->drawn = draw_class(drawer, "drawn", plate, class, share);
}

const IrVariable *draw_observation(const Drawer *drawer, IrName name, const Step *observation,
                                   size_t count) {
    IrBuilder *builder = drawer->builder;
    Arena *arena = builder->arena;
    draw_classes(drawer, observation->block, count);
    step_enter(builder, observation);
    const IrExpression *law = at_drawn_classes(arena, observation, law_of(arena, observation));
    IrIndices plate = step_plate(arena, observation);
    const IrExpression *point = observation->note.values.items[0];
    IrIndices all = ir_indices_join(arena, plate, ir_array_indices(point));
    bool is_in_order = ir_whole_read(ir_array_body(point), all) != NULL;
    const IrVariable *drawn = draw_from(drawer, is_in_order ? name : ir_temporary("visits"), plate,
                                        event_of(arena, observation), law);
    // Mirrored twice, the visits are in the order of the data.
    return is_in_order ? drawn
                       : ir_define(builder, name, all,
                                   ir_read(arena, drawn, ir_array_body(point)->operands));
}
