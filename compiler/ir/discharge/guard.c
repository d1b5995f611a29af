// Operands in an arm that may not be taken.
//
// A `select` drops the value of that arm, but not a failure in it, nor the NaN that zero times an
// infinite slope puts into a gradient. So each operand of a function that is not linear is itself
// chosen: the source's where the guard holds, and elsewhere a constant within the domain.
#include <math.h>
#include <string.h>

#include "ir/discharge/discharger.h"
#include "qiec/formula.h"

static const QiecValue *number(Discharger *work, QiecElement element, double real) {
    return element == ELEMENT_INT ? qiec_integer(&work->builder, work->span, (int64_t)real)
                                  : qiec_real(&work->builder, work->span, real);
}

static double number_of(const QiecValue *literal) {
    return literal->type->element == ELEMENT_INT ? (double)literal->literal.integer
                                                 : literal->literal.real;
}

#define APPLY(work, constant, ...)                                                                 \
    qiec_apply(&(work)->builder, (work)->span, PRIMITIVE_##constant, QIEC_VALUES(__VA_ARGS__))

const QiecValue *guard_value(Discharger *work, const QiecValue *value, const QiecValue *harmless) {
    if (work->path.guard == NULL || value == NULL || value->type->element == ELEMENT_BOOL ||
        (value->kind == VALUE_LITERAL && harmless->kind == VALUE_LITERAL &&
         number_of(value) == number_of(harmless))) {
        return value;
    }
    if (value->type->element == ELEMENT_LOG_WEIGHT) {
        return APPLY(work, WEIGHT, guard_value(work, APPLY(work, WEIGHT_VALUE, value), harmless));
    }
    return APPLY(work, SELECT, work->path.guard->holds, value, harmless);
}

const QiecValue *guard_index(Discharger *work, const QiecValue *index, const QiecAxis *axis) {
    bool is_within =
        index->kind == VALUE_LITERAL &&
        (index->literal.integer == 0 || (uint64_t)index->literal.integer < (uint64_t)axis->size);
    return is_within ? index : guard_value(work, index, number(work, ELEMENT_INT, 0));
}

// Harmless tensors

typedef enum {
    FILL_SAME,     // the entry throughout
    FILL_IDENTITY, // over the last two axes
    FILL_RAMP,     // from 0 to 1 along the last
    FILL_FIRST,    // 1 and then zeros along the last, as Ints
} Fill;

static const QiecValue *filled(Discharger *work, QiecShape shape, Fill fill,
                               const QiecValue *entry) {
    QiecBuilder *builder = &work->builder;
    const QiecValue **at = ARENA_ARRAY(&work->scratch, const QiecValue *, shape.rank);
    for (size_t i = 0; i < shape.rank; i++) {
        QiecVariable *index = qiec_index_variable(builder, work->span, "k", shape.items[i]);
        index->generated = true;
        at[i] = qiec_reference(builder, work->span, index);
    }
    size_t last = shape.rank - 1;
    if (fill == FILL_IDENTITY) {
        entry = APPLY(work, REAL_OF_BOOL, APPLY(work, EQUAL, at[last - 1], at[last]));
    } else if (fill == FILL_FIRST) {
        entry =
            APPLY(work, INT_OF_BOOL, APPLY(work, EQUAL, at[last], number(work, ELEMENT_INT, 0)));
    } else if (fill == FILL_RAMP) {
        const QiecValue *one = number(work, ELEMENT_INT, 1);
        const QiecValue *extent = qiec_extent(builder, work->span, shape.items[last]);
        entry = APPLY(work, DIVIDE, APPLY(work, REAL, at[last]),
                      APPLY(work, REAL, APPLY(work, MAX, APPLY(work, SUBTRACT, extent, one), one)));
    }
    for (size_t i = shape.rank; i-- > 0;) {
        entry = qiec_factor(builder, work->span, at[i]->variable, entry);
    }
    return entry;
}

const QiecValue *guard_fill(Discharger *work, QiecShape shape, const QiecValue *entry) {
    return filled(work, shape, FILL_SAME, entry);
}

// Primitives

typedef enum {
    DOMAIN_ALL,    // it cannot fail, but its slope may be infinite
    DOMAIN_LINEAR, // piecewise; or its result is no number
    DOMAIN_POSITIVE,
    DOMAIN_NONZERO,
    DOMAIN_OTHER,
} Domain;

static Domain domain_of(Primitive primitive, size_t position) {
    static const Domain DOMAINS[PRIMITIVE_COUNT][2] = {
#define BOTH(domain) {domain, domain}
        [PRIMITIVE_ADD] = BOTH(DOMAIN_LINEAR),
        [PRIMITIVE_SUBTRACT] = BOTH(DOMAIN_LINEAR),
        [PRIMITIVE_NEGATE] = BOTH(DOMAIN_LINEAR),
        [PRIMITIVE_REAL] = BOTH(DOMAIN_LINEAR),
        [PRIMITIVE_WEIGHT] = BOTH(DOMAIN_LINEAR),
        [PRIMITIVE_WEIGHT_VALUE] = BOTH(DOMAIN_LINEAR),
        [PRIMITIVE_SELECT] = BOTH(DOMAIN_LINEAR),
        [PRIMITIVE_SUM] = BOTH(DOMAIN_LINEAR),
        [PRIMITIVE_MEAN] = BOTH(DOMAIN_LINEAR),
        [PRIMITIVE_CUMSUM] = BOTH(DOMAIN_LINEAR),
        [PRIMITIVE_CONCAT] = BOTH(DOMAIN_LINEAR),
        [PRIMITIVE_SLICE] = BOTH(DOMAIN_LINEAR),
        [PRIMITIVE_DIVIDE] = {DOMAIN_ALL, DOMAIN_NONZERO},
        [PRIMITIVE_QUOTIENT] = {DOMAIN_LINEAR, DOMAIN_NONZERO},
        [PRIMITIVE_REMAINDER] = {DOMAIN_LINEAR, DOMAIN_NONZERO},
        [PRIMITIVE_RECIPROCAL] = {DOMAIN_NONZERO},
        [PRIMITIVE_POW] = {DOMAIN_POSITIVE, DOMAIN_ALL},
        [PRIMITIVE_LOG] = {DOMAIN_POSITIVE},
        [PRIMITIVE_LOG1P] = {DOMAIN_POSITIVE},
        [PRIMITIVE_LOG2] = {DOMAIN_POSITIVE},
        [PRIMITIVE_LOG10] = {DOMAIN_POSITIVE},
        [PRIMITIVE_SQRT] = {DOMAIN_POSITIVE},
        [PRIMITIVE_RSQRT] = {DOMAIN_POSITIVE},
        [PRIMITIVE_LGAMMA] = {DOMAIN_POSITIVE},
        [PRIMITIVE_DIGAMMA] = {DOMAIN_POSITIVE},
        [PRIMITIVE_POSITIVE_PARAMETER] = {DOMAIN_POSITIVE},
        [PRIMITIVE_OBSERVATION_WEIGHT] = {DOMAIN_POSITIVE},
        [PRIMITIVE_LAYER_NORM] = {DOMAIN_ALL, DOMAIN_POSITIVE},
        [PRIMITIVE_RMS_NORM] = {DOMAIN_ALL, DOMAIN_POSITIVE},
        [PRIMITIVE_INT] = {DOMAIN_OTHER},
        [PRIMITIVE_SIN] = {DOMAIN_OTHER},
        [PRIMITIVE_COS] = {DOMAIN_OTHER},
        [PRIMITIVE_TAN] = {DOMAIN_OTHER},
        [PRIMITIVE_ASIN] = {DOMAIN_OTHER},
        [PRIMITIVE_ACOS] = {DOMAIN_OTHER},
        [PRIMITIVE_ACOSH] = {DOMAIN_OTHER},
        [PRIMITIVE_ATANH] = {DOMAIN_OTHER},
        [PRIMITIVE_ERFINV] = {DOMAIN_OTHER},
        [PRIMITIVE_LOG1MEXP] = {DOMAIN_OTHER},
        [PRIMITIVE_LOG_PROBABILITY] = {DOMAIN_OTHER},
        [PRIMITIVE_OBSERVATION_STATUS] = {DOMAIN_OTHER},
        [PRIMITIVE_INTERVAL_UPPER] = BOTH(DOMAIN_OTHER),
        [PRIMITIVE_NORMALIZE] = {DOMAIN_OTHER},
        [PRIMITIVE_CHOLESKY] = {DOMAIN_OTHER},
#undef BOTH
    };
    bool compares = primitive >= PRIMITIVE_LESS && primitive <= PRIMITIVE_JOIN;
    return compares ? DOMAIN_LINEAR : DOMAINS[primitive][position > 0];
}

static const QiecValue *harmless_operand(Discharger *work, Primitive primitive, size_t position,
                                         const QiecType *type) {
    if (primitive == PRIMITIVE_CHOLESKY) {
        return filled(work, type->shape, FILL_IDENTITY, NULL);
    }
    if (type->element == ELEMENT_INT) {
        return number(work, ELEMENT_INT, 1);
    }
    if (primitive == PRIMITIVE_ACOSH || (primitive == PRIMITIVE_INTERVAL_UPPER && position == 1)) {
        return number(work, ELEMENT_REAL, 2);
    }
    return number(work, ELEMENT_REAL, primitive == PRIMITIVE_LOG1MEXP ? -1 : 0.5);
}

static bool is_cut_off(const Discharger *work, const Known *known) {
    return known_is_constant(known) ||
           (known->kind == KNOWN_OPAQUE && known->cut_off_by == work->path.guard);
}

static bool is_harmless(const Discharger *work, const Known *operand, Domain domain) {
    if (domain == DOMAIN_ALL) {
        return is_cut_off(work, operand);
    }
    double given = known_is_constant(operand) ? number_of(operand->code) : 0;
    return (domain == DOMAIN_POSITIVE && given > 0) || (domain == DOMAIN_NONZERO && given != 0);
}

static bool is_real_factor(const Known *known) {
    return known_is_constant(known) && known->type->element == ELEMENT_REAL &&
           isnormal(known->code->literal.real);
}

static bool only_scales(Primitive primitive, Knowns operands) {
    return (primitive == PRIMITIVE_MULTIPLY && is_real_factor(operands.items[0])) ||
           ((primitive == PRIMITIVE_MULTIPLY || primitive == PRIMITIVE_DIVIDE) &&
            is_real_factor(operands.items[1]));
}

bool guard_operands(Discharger *work, Primitive primitive, Knowns operands, QiecValues codes) {
    const QiecValue **guarded = (const QiecValue **)codes.items;
    bool scales = only_scales(primitive, operands);
    bool are_cut_off = true;
    for (size_t i = 0; i < operands.count; i++) {
        const Known *operand = operands.items[i];
        Domain domain = domain_of(primitive, i);
        if (scales || domain == DOMAIN_LINEAR || operand->type->element == ELEMENT_BOOL) {
            are_cut_off = are_cut_off && is_cut_off(work, operand);
        } else if (!is_harmless(work, operand, domain)) {
            guarded[i] =
                guard_value(work, guarded[i], harmless_operand(work, primitive, i, operand->type));
        }
    }
    return are_cut_off;
}

// Laws

// Together these meet the condition of every family that has one.
static const QiecValue *harmless_argument(Discharger *work, const QiecDraw *draw, size_t position,
                                          QiecShape shape) {
    const FamilyParameter *parameter = &draw->family->parameters[position];
    switch (parameter->constraint) {
    case CONSTRAINT_FINITE:
        return number(work, ELEMENT_REAL, text_starts_with(parameter->name, "high") ? 2 : 0);
    case CONSTRAINT_LOGITS:
        return number(work, ELEMENT_REAL, 0);
    case CONSTRAINT_POSITIVE:
        if (text_starts_with(parameter->name, "df") && draw->event.rank >= 2) {
            const QiecAxis *side = draw->event.items[draw->event.rank - 1];
            return APPLY(work, REAL, qiec_extent(&work->builder, work->span, side));
        }
        return number(work, ELEMENT_REAL, 1);
    case CONSTRAINT_COUNT:
        return number(work, ELEMENT_INT, 1);
    case CONSTRAINT_INCREASING:
        return filled(work, shape, FILL_RAMP, NULL);
    case CONSTRAINT_POSITIVE_DEFINITE:
    case CONSTRAINT_LOWER_TRIANGULAR:
        return filled(work, shape, FILL_IDENTITY, NULL);
    case CONSTRAINT_NONNEGATIVE: // a delay, which must be shorter than the point
        return number(work, ELEMENT_REAL, 0.25);
    case CONSTRAINT_PROBABILITY:
    case CONSTRAINT_OPEN_UNIT:
    case CONSTRAINT_BELOW_ONE:
    case CONSTRAINT_ABOVE_ZERO:
    case CONSTRAINT_WEIGHTS:
        break;
    }
    return number(work, ELEMENT_REAL, 0.5);
}

static QiecShape own_axes(const QiecDraw *draw, size_t position) {
    QiecShape shape = draw->arguments.items[position]->type->shape;
    return qiec_shape_slice(shape, shape.rank - strlen(draw->family->parameters[position].axes),
                            shape.rank);
}

// A point that keeps clear of the bounds that the harmless arguments give, and of a pole at zero.
static const QiecValue *between_bounds(Discharger *work, const QiecDraw *draw) {
    Arena *arena = work->builder.arena;
    const Family *family = draw->family;
    Support support = family->support;
    size_t count = draw->arguments.count;
    const QiecType **types = ARENA_ARRAY(arena, const QiecType *, count + 1);
    const Known **arguments = ARENA_ARRAY(&work->scratch, const Known *, count + 1);
    for (size_t i = 0; i <= count; i++) {
        QiecShape shape = i < count ? own_axes(draw, i) : draw->event;
        const QiecValue *value = i < count ? harmless_argument(work, draw, i, shape)
                                           : number(work, family_element(family), 0);
        arguments[i] =
            known_code(work, value->type->shape.rank > 0 ? value : guard_fill(work, shape, value));
        types[i] = arguments[i]->type;
    }
    const char *text = text_format(
        arena,
        "least_ = (%s) + 0.0; most_ = (%s) + 0.0; margin_ = min(most_ - least_, 2) / 2;"
        "%s(min(max(least_ + margin_, 0.5), most_ - margin_))",
        support.lower != NULL ? support.lower : "-inf",
        support.upper != NULL ? support.upper : "inf", support.kind == SUPPORT_COUNT ? "int" : "");
    const Formula *formula = formula_of_family(arena, family, text, types);

    Path path = work->path;
    work->path.guard = NULL;
    work->path.at =
        (Cursor){scope_activate(work, family->name, (uint32_t)formula->slot_count), .slots = NULL};
    for (size_t i = 0; i <= count; i++) {
        scope_write(work, formula->parameters[i], arguments[i]);
    }
    const QiecValue *point = known_evaluate(work, formula->body)->code;
    work->path = path;
    return point;
}

static const QiecValue *inner_point(Discharger *work, const QiecDraw *draw, QiecShape shape) {
    switch (draw->family->support.kind) {
    case SUPPORT_INTERVAL:
    case SUPPORT_COUNT:
        return between_bounds(work, draw);
    case SUPPORT_SIMPLEX: {
        const QiecValue *extent =
            qiec_extent(&work->builder, work->span, shape.items[shape.rank - 1]);
        return APPLY(work, RECIPROCAL, APPLY(work, REAL, extent));
    }
    case SUPPORT_CORRELATION_FACTOR:
    case SUPPORT_POSITIVE_DEFINITE:
        return filled(work, shape, FILL_IDENTITY, NULL);
    case SUPPORT_COMPOSITION:
        return filled(work, shape, FILL_FIRST, NULL);
    case SUPPORT_BOOLEAN:
    case SUPPORT_CLASSES:
        break;
    }
    return number(work, ELEMENT_INT, 0);
}

static bool is_numeral(const char *bound) {
    return bound == NULL || bound[strspn(bound, "0123456789")] == '\0';
}

// Whether any allowed arguments will do, each without regard to the others.
static bool has_free_arguments(const Family *family) {
    return family->condition == NULL && is_numeral(family->support.lower) &&
           is_numeral(family->support.upper);
}

const QiecValue *guard_draw(Discharger *work, QiecDraw *draw) {
    const Family *family = draw->family;
    const QiecValue *point =
        inner_point(work, draw, qiec_shape_join(work->builder.arena, draw->plate, draw->event));
    const QiecValue **arguments =
        ARENA_ARRAY(work->builder.arena, const QiecValue *, draw->arguments.count);
    for (size_t i = 0; i < draw->arguments.count; i++) {
        const QiecValue *given = draw->arguments.items[i];
        bool is_allowed =
            given->kind == VALUE_LITERAL && has_free_arguments(family) &&
            constraint_admits(family->parameters[i].constraint, &(double){number_of(given)}, 1);
        arguments[i] =
            is_allowed
                ? given
                : guard_value(work, given, harmless_argument(work, draw, i, given->type->shape));
    }
    draw->arguments.items = arguments;
    return point;
}

static const QiecValue *beside(Discharger *work, const QiecValue *point, double distance) {
    const Known *real = known_code(work, qiec_as_real(&work->builder, point));
    return KNOWN_APPLY(work, ADD, real, known_code(work, number(work, ELEMENT_REAL, distance)))
        ->code;
}

void guard_observe(Discharger *work, QiecObserve *observe) {
    QiecObserveOptions *options = &observe->options;
    const QiecValue *point = guard_draw(work, &observe->draw);
    observe->value = guard_value(work, observe->value, point);
    options->weights = guard_value(work, options->weights, number(work, ELEMENT_REAL, 1));
    options->censor = guard_value(work, options->censor, number(work, ELEMENT_INT, 0));
    // Only a scalar law has the others.
    if (observe->draw.event.rank == 0) {
        const QiecValue *above = beside(work, point, 1);
        options->truncate_lower =
            guard_value(work, options->truncate_lower, beside(work, point, -1));
        options->truncate_upper = guard_value(work, options->truncate_upper, above);
        options->censor_upper = guard_value(work, options->censor_upper, above);
    }
}
