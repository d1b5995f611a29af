// Draws a latent from native families, for a target that can neither define a distribution nor
// declare a variable by its support. The draws cover the support, and give the latent with a
// Jacobian of 1, so taking their density out again leaves just the source's.
#include <math.h>

#include "ir/laws/law.h"
#include "ir/laws/missing.h"
#include "ir/pass.h"

typedef struct {
    IrBuilder *builder;
    Arena *arena;
    const IrProfile *profile;
    const IrRanges *ranges;
    const IrStatement *site;
    IrIndices event; // one for each axis of a draw
    IrStandIn result;
} Standing;

// By part: what a variable that holds it is called, after the site.
static const char *const PART_NAMES[] = {
    [PART_ABOVE_LOWER] = "excess",   [PART_BELOW_UPPER] = "shortfall",
    [PART_ALL_BUT_LAST] = "leading", [PART_BELOW_DIAGONAL] = "below",
    [PART_DIAGONAL] = "diagonal",
};

static const IrExpression *native(const Standing *standing, const char *name,
                                  IrExpressions arguments) {
    return ir_law(standing->arena, family_find(name), arguments);
}

static const IrExpression *number(const Standing *standing, double value) {
    return ir_real(standing->arena, value);
}

// A law that the target may lack. Only its family and arguments are to be judged.
static bool can_draw(const Standing *standing, const IrExpression *law) {
    IrStatement trial = *standing->site;
    trial.law = law;
    return ir_has_site(standing->profile, &trial, standing->ranges);
}

static const IrVariable *declare_part(const Standing *standing, IrPart part, IrIndices indices) {
    const IrVariable *whole = standing->site->variable;
    if (part == PART_WHOLE) {
        return whole;
    }
    IrName name = {text_format(standing->arena, "%s_%s", whole->name, PART_NAMES[part]),
                   .origin = ORIGIN_LATENT};
    return ir_declare(standing->builder, name, whole->element,
                      ir_indices_shape(standing->arena, indices), true);
}

// Draws a part of the site at each position of its plate and of `inner`, and gives one such draw.
static const IrExpression *draw(Standing *standing, IrPart part, IrIndices inner,
                                const IrExpression *law) {
    IrBuilder *builder = standing->builder;
    Arena *arena = standing->arena;
    IrStatement sample = *standing->site;
    sample.indices = ir_indices_join(arena, sample.indices, inner);
    sample.variable = declare_part(standing, part, sample.indices);
    sample.stands_in_for = sample.law->family;
    sample.part = part;
    if (part != PART_WHOLE) {
        sample.label = text_format(arena, "%s@%s", sample.label, PART_NAMES[part]);
    }
    ir_bind(builder, sample.indices);
    const IrExpression *point = ir_view(builder, sample.variable, sample.indices);
    sample.law = ir_reusable(builder, "law", law);
    sample.support = ir_law_support(builder, sample.law, point);
    ir_emit(builder, sample);
    const IrExpression *density =
        ir_law_formula(builder, sample.law, law->family->log_density, point);
    ir_unbind(builder, sample.indices);
    density = ir_reduce_over(arena, PRIMITIVE_SUM, inner, density);
    const IrExpression *earlier = standing->result.log_density;
    standing->result.log_density =
        earlier == NULL ? density : IR_APPLY_TO(arena, ADD, earlier, density);
    return point;
}

// The entry is over the plate and the event.
static void define_whole(const Standing *standing, const IrExpression *entry) {
    const IrStatement *site = standing->site;
    ir_emit(standing->builder, (IrStatement){.kind = IR_DEFINE,
                                             .variable = site->variable,
                                             .indices = ir_indices_join(
                                                 standing->arena, site->indices, standing->event),
                                             .value = entry});
}

// Draws the distance from the one bound.
static void draw_beyond(Standing *standing, IrSupport support, const IrExpression *law) {
    Arena *arena = standing->arena;
    double lower;
    if (support.lower == NULL) {
        const IrExpression *shortfall = draw(standing, PART_BELOW_UPPER, standing->event, law);
        define_whole(standing, IR_APPLY_TO(arena, SUBTRACT, support.upper, shortfall));
    } else if (ir_is_constant(support.lower, &lower) && lower == 0) {
        draw(standing, PART_WHOLE, standing->event, law);
    } else {
        const IrExpression *excess = draw(standing, PART_ABOVE_LOWER, standing->event, law);
        define_whole(standing, IR_APPLY_TO(arena, ADD, support.lower, excess));
    }
}

// A sampler starts from the stand-in's draws, so they follow the source's `loc` and `scale`.
static const IrExpression *hint(const Standing *standing, const char *name, double otherwise) {
    const IrExpression *law = standing->site->law;
    for (size_t i = 0; i < law->operands.count; i++) {
        const FamilyParameter *parameter = &law->family->parameters[i];
        if (text_equal(parameter->name, name) && text_equal(parameter->axes, law->family->event)) {
            return ir_entry(standing->arena, law->operands.items[i],
                            ir_positions(standing->arena, standing->event));
        }
    }
    return number(standing, otherwise);
}

static const IrExpression *half_line_law(const Standing *standing, const IrExpression *scale,
                                         const IrExpression *rate) {
    if (!standing->profile->scores_are_bounded) {
        return native(standing, "Exponential", IR_LIST(rate));
    }
    const IrExpression *law = native(standing, "HalfCauchy", IR_LIST(scale));
    return can_draw(standing, law) ? law
                                   : native(standing, "HalfCauchy", IR_LIST(number(standing, 1)));
}

// Laplace's tails are the heavier, and taking its density out again loses fewer digits.
static void draw_real(Standing *standing) {
    const Support *declared = &standing->site->law->family->support;
    IrSupport support = standing->site->support;
    if (ir_bound_may_be_infinite(declared->lower) || ir_bound_may_be_infinite(declared->upper)) {
        support.lower = ir_bound_may_be_infinite(declared->lower) ? NULL : support.lower;
        support.upper = ir_bound_may_be_infinite(declared->upper) ? NULL : support.upper;
        standing->result.inside = NULL;
    }
    const IrExpression *scale = hint(standing, "scale", 1);
    if (support.lower != NULL && support.upper != NULL) {
        draw(standing, PART_WHOLE, standing->event,
             native(standing, "Uniform", IR_LIST(support.lower, support.upper)));
    } else if (support.lower != NULL || support.upper != NULL) {
        const IrExpression *rate = IR_APPLY_TO(standing->arena, DIVIDE, number(standing, 1), scale);
        draw_beyond(standing, support, half_line_law(standing, scale, rate));
    } else {
        IrExpressions arguments = IR_LIST(hint(standing, "loc", 0), scale);
        const IrExpression *law = native(
            standing, standing->profile->scores_are_bounded ? "Cauchy" : "Laplace", arguments);
        draw(standing, PART_WHOLE, standing->event,
             can_draw(standing, law) ? law : native(standing, "Normal", arguments));
    }
}

static const IrExpression *equal_entries(const Standing *standing, const QiecAxis *axis,
                                         const IrExpression *entry) {
    const IrIndex *index = ir_new_index(standing->builder, axis, NULL);
    return ir_array(standing->arena, ir_indices_of(standing->arena, index), entry);
}

// A count with this mean seldom passes the room that it has.
static const IrExpression *modest_count(const Standing *standing, const IrExpression *room,
                                        double shares) {
    Arena *arena = standing->arena;
    const IrExpression *rate = IR_APPLY_TO(
        arena, DIVIDE,
        ir_convert(arena, ir_plus(arena, IR_APPLY_TO(arena, MAX, room, ir_integer(arena, 0)), 1),
                   ELEMENT_REAL),
        number(standing, 8 * shares));
    if (standing->profile->scores_are_bounded) {
        const IrExpression *one = number(standing, 1);
        return native(standing, "Geometric",
                      IR_LIST(IR_APPLY_TO(arena, DIVIDE, one, IR_APPLY_TO(arena, ADD, one, rate))));
    }
    return native(standing, "Poisson",
                  IR_LIST(IR_APPLY_TO(arena, MAX, rate, number(standing, 0.01))));
}

static void draw_count(Standing *standing) {
    Arena *arena = standing->arena;
    IrSupport support = standing->site->support;
    double lower;
    double upper;
    if (support.lower == NULL || support.upper == NULL) {
        // A long tail keeps the correction small.
        const IrExpression *law = native(standing, "Geometric", IR_LIST(number(standing, 0.05)));
        draw_beyond(standing, support,
                    can_draw(standing, law)
                        ? law
                        : native(standing, "Poisson", IR_LIST(number(standing, 1))));
    } else if (ir_is_constant(support.lower, &lower) && ir_is_constant(support.upper, &upper) &&
               lower <= upper && upper - lower < 1000) {
        int64_t count = (int64_t)(upper - lower) + 1;
        const IrExpression *shares = equal_entries(standing, qiec_axis_unnamed(arena, count),
                                                   number(standing, 1 / (double)count));
        draw_beyond(standing, support, native(standing, "Categorical", IR_LIST(shares)));
    } else {
        const IrExpression *room = IR_APPLY_TO(arena, SUBTRACT, support.upper, support.lower);
        const IrExpression *law =
            native(standing, "Binomial", IR_LIST(room, number(standing, 0.5)));
        if (!can_draw(standing, law) || standing->profile->scores_are_bounded) {
            law = modest_count(standing, room, 1);
            standing->result.inside = NULL;
        }
        draw_beyond(standing, support, law);
    }
}

// Reads a part that has one axis beyond the plate, at a position that is clamped onto that axis.
static const IrExpression *clamped_entry(const Standing *standing, const IrExpression *drawn,
                                         const IrIndex *inner, const IrExpression *position) {
    Arena *arena = standing->arena;
    position = IR_APPLY_TO(arena, MIN, IR_APPLY_TO(arena, MAX, position, ir_integer(arena, 0)),
                           ir_integer(arena, inner->axis->size - 1));
    return ir_substitute(arena, drawn, ir_indices_of(arena, inner), IR_LIST(position));
}

static const IrIndex *new_index(const Standing *standing, int64_t size) {
    return ir_new_index(standing->builder, qiec_axis_unnamed(standing->arena, size), NULL);
}

// The last count is what the others leave of the total.
static void draw_composition(Standing *standing, int64_t size) {
    Arena *arena = standing->arena;
    const IrExpression *total = standing->site->support.upper;
    const IrIndex *inner = new_index(standing, size - 1);
    const IrExpression *leading = draw(standing, PART_ALL_BUT_LAST, ir_indices_of(arena, inner),
                                       modest_count(standing, total, (double)size));
    const IrExpression *position = ir_position(arena, standing->event.items[0]);
    define_whole(standing,
                 IR_APPLY_TO(arena, SELECT,
                             IR_APPLY_TO(arena, LESS, position, ir_integer(arena, size - 1)),
                             clamped_entry(standing, leading, inner, position),
                             IR_APPLY_TO(arena, SUBTRACT, total,
                                         ir_reduce(arena, PRIMITIVE_SUM, inner, leading))));
    standing->result.inside = NULL;
}

typedef struct {
    const IrExpression *drawn;
    const IrIndex *inner;
} Triangle;

static Triangle draw_triangle(Standing *standing, int64_t side, const char *family, double scale) {
    const IrIndex *inner = new_index(standing, side * (side - 1) / 2);
    const IrExpression *law =
        native(standing, family, IR_LIST(number(standing, 0), number(standing, scale)));
    return (Triangle){
        draw(standing, PART_BELOW_DIAGONAL, ir_indices_of(standing->arena, inner), law), inner};
}

// The entry of a row and an earlier column; elsewhere, zero.
static const IrExpression *triangle_entry(const Standing *standing, Triangle triangle,
                                          const IrExpression *row, const IrExpression *column) {
    Arena *arena = standing->arena;
    const IrExpression *before_row =
        IR_APPLY_TO(arena, QUOTIENT, IR_APPLY_TO(arena, MULTIPLY, row, ir_plus(arena, row, -1)),
                    ir_integer(arena, 2));
    const IrExpression *entry = clamped_entry(standing, triangle.drawn, triangle.inner,
                                              IR_APPLY_TO(arena, ADD, before_row, column));
    return IR_APPLY_TO(arena, SELECT, IR_APPLY_TO(arena, LESS, column, row), entry,
                       number(standing, 0));
}

// Small entries seldom make a row longer than 1. Where they do, the score is minus infinity.
static void draw_correlation_factor(Standing *standing, int64_t side) {
    IrBuilder *builder = standing->builder;
    Arena *arena = standing->arena;
    Triangle triangle =
        draw_triangle(standing, side, "Normal", ceil(40 / sqrt((double)side)) / 100);
    const IrIndex *row_index = standing->event.items[0];
    const IrExpression *row = ir_position(arena, row_index);
    const IrExpression *column = ir_position(arena, standing->event.items[1]);
    const IrIndex *along = ir_new_index(builder, row_index->axis, NULL);
    const IrExpression *squared = IR_APPLY_TO(
        arena, SQUARE, triangle_entry(standing, triangle, row, ir_position(arena, along)));
    IrIndices rows =
        ir_indices_join(arena, standing->site->indices, ir_indices_of(arena, row_index));
    ir_bind(builder, rows);
    const IrExpression *room =
        ir_hoist(builder, "room",
                 IR_APPLY_TO(arena, SUBTRACT, number(standing, 1),
                             ir_reduce(arena, PRIMITIVE_SUM, along, squared)));
    ir_unbind(builder, rows);
    const IrExpression *fits = IR_APPLY_TO(arena, GREATER, room, number(standing, 0));
    const IrExpression *diagonal =
        IR_APPLY_TO(arena, SQRT, IR_APPLY_TO(arena, SELECT, fits, room, number(standing, 1)));
    define_whole(standing, IR_APPLY_TO(arena, SELECT, IR_APPLY_TO(arena, EQUAL, row, column),
                                       diagonal, triangle_entry(standing, triangle, row, column)));
    standing->result.inside = IR_APPLY_TO(
        arena, GREATER, ir_reduce(arena, PRIMITIVE_LEAST, row_index, room), number(standing, 0));
}

// A large diagonal makes most draws positive definite.
static void draw_positive_definite(Standing *standing, int64_t side) {
    Arena *arena = standing->arena;
    const IrExpression *row = ir_position(arena, standing->event.items[0]);
    const IrExpression *column = ir_position(arena, standing->event.items[1]);
    const IrExpression *beside = number(standing, 0);
    if (side > 1) {
        const char *family = standing->profile->scores_are_bounded ? "Cauchy" : "Normal";
        beside = triangle_entry(standing, draw_triangle(standing, side, family, 1),
                                IR_APPLY_TO(arena, MAX, row, column),
                                IR_APPLY_TO(arena, MIN, row, column));
    }
    const IrExpression *rate = number(standing, 0.1 / (double)side);
    const IrExpression *diagonal =
        draw(standing, PART_DIAGONAL, ir_indices_slice(standing->event, 0, 1),
             half_line_law(standing, number(standing, 10 * (double)side), rate));
    define_whole(standing, IR_APPLY_TO(arena, SELECT, IR_APPLY_TO(arena, EQUAL, row, column),
                                       diagonal, beside));
    standing->result.inside = NULL;
}

// The number of free entries must be a literal, since it is the extent of an axis.
static void draw_by_parts(Standing *standing, int64_t least, void (*how)(Standing *, int64_t)) {
    int64_t size = standing->event.items[0]->axis->size;
    if (size >= least && size <= INT32_MAX) {
        how(standing, size);
        return;
    }
    const IrStatement *site = standing->site;
    ir_refuse(standing->builder, "sample:stand-in",
              "%s lacks %s, and can stand in for it only on an axis of a fixed size from %d up; "
              "give the axis of `%s` such a size",
              standing->profile->name, site->law->family->name, (int)least, site->label);
    ir_emit(standing->builder, *site);
}

IrStandIn ir_stand_in(IrBuilder *builder, const IrProfile *profile, const IrRanges *ranges,
                      const IrStatement *site) {
    Arena *arena = builder->arena;
    QiecShape event = ir_trailing_shape(site);
    Standing standing = {builder,
                         arena,
                         profile,
                         ranges,
                         site,
                         ir_new_indices(builder, event),
                         {.inside = ir_boolean(arena, true)}};
    switch (site->support.kind) {
    case SUPPORT_INTERVAL:
        draw_real(&standing);
        break;
    case SUPPORT_COUNT:
    case SUPPORT_CLASSES:
        draw_count(&standing);
        break;
    case SUPPORT_BOOLEAN:
        draw(&standing, PART_WHOLE, standing.event,
             native(&standing, "Bernoulli", IR_LIST(number(&standing, 0.5))));
        break;
    case SUPPORT_SIMPLEX:
        draw(&standing, PART_WHOLE, (IrIndices){0},
             native(&standing, "Dirichlet",
                    IR_LIST(equal_entries(&standing, event.items[0], number(&standing, 1)))));
        break;
    case SUPPORT_COMPOSITION:
        draw_by_parts(&standing, 2, draw_composition);
        break;
    case SUPPORT_CORRELATION_FACTOR:
        draw_by_parts(&standing, 2, draw_correlation_factor);
        break;
    case SUPPORT_POSITIVE_DEFINITE:
        draw_by_parts(&standing, 1, draw_positive_definite);
        break;
    }
    return standing.result;
}
