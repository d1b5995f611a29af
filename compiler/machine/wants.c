#include "machine/wants.h"

#include <math.h>
#include <stdlib.h>

#include "base/limits.h"

static const Want ANY = {.range = {-INFINITY, INFINITY}};

// One call of a computation. Its terms are visited last to first, so every use of a variable is
// met before the value that it is bound to.
typedef struct {
    Arena *arena;
    Environment environment;
    Want *slots;
    Map *sites;
    size_t depth; // of calls
} Search;

static void want_value(Search *search, const QiecValue *value, Want want);

static Want between(double lower, double upper) {
    return (Want){.range = {lower, upper}};
}

Interval interval_narrow(Interval first, Interval second) {
    Interval common = {fmax(first.lower, second.lower), fmin(first.upper, second.upper)};
    return common.lower <= common.upper ? common : first;
}

static void add_want(Want *known, Want more) {
    known->range = interval_narrow(known->range, more.range);
    known->pattern = more.pattern > known->pattern ? more.pattern : known->pattern;
}

static bool read_literal(const QiecValue *value, double *number) {
    if (value->kind != VALUE_LITERAL || !qiec_element_is_number(value->type->element)) {
        return false;
    }
    *number =
        value->type->element == ELEMENT_INT ? (double)value->literal.integer : value->literal.real;
    return true;
}

// The range of x for which x * factor + shift is in the range.
static Want before_scaling(Interval range, double factor, double shift) {
    double first = (range.lower - shift) / factor;
    double second = (range.upper - shift) / factor;
    return factor == 0 ? ANY : between(fmin(first, second), fmax(first, second));
}

static Want want_of_arithmetic(const QiecValue *value, size_t position, Interval range) {
    Primitive primitive = value->primitive;
    bool adds = primitive == PRIMITIVE_ADD || primitive == PRIMITIVE_SUBTRACT;
    double sign = primitive == PRIMITIVE_SUBTRACT ? -1 : 1;
    double other;
    if (primitive == PRIMITIVE_DIVIDE && position == 1) {
        return between(range.upper <= 1 ? 1 : 0, INFINITY);
    }
    if (read_literal(value->operands.items[1 - position], &other)) {
        if (adds) {
            return position == 0 ? before_scaling(range, 1, sign * other)
                                 : before_scaling(range, sign, other);
        }
        return before_scaling(range, primitive == PRIMITIVE_DIVIDE ? 1 / other : other, 0);
    }
    if (range.lower < 0) {
        return ANY;
    }
    if (primitive == PRIMITIVE_SUBTRACT && position == 0) {
        return between(range.lower + 1, range.upper + 1);
    }
    if (primitive == PRIMITIVE_SUBTRACT || (!adds && range.upper < INFINITY)) {
        return between(0, fmin(range.upper, 1));
    }
    return between(0, adds ? range.upper / 2 : INFINITY);
}

static Want want_of_operand(const QiecValue *value, size_t position, Want want) {
    // An empty entry is none, as no domain is a single point.
    static const Want DOMAINS[PRIMITIVE_COUNT] = {
        [PRIMITIVE_QUOTIENT] = {{1, INFINITY}},
        [PRIMITIVE_REMAINDER] = {{1, INFINITY}},
        [PRIMITIVE_LOG] = {{0, INFINITY}},
        [PRIMITIVE_LOG1P] = {{-1, INFINITY}},
        [PRIMITIVE_LOG2] = {{0, INFINITY}},
        [PRIMITIVE_LOG10] = {{0, INFINITY}},
        [PRIMITIVE_SQRT] = {{0, INFINITY}},
        [PRIMITIVE_RSQRT] = {{0, INFINITY}},
        [PRIMITIVE_RECIPROCAL] = {{0, INFINITY}},
        [PRIMITIVE_ASIN] = {{-1, 1}},
        [PRIMITIVE_ACOS] = {{-1, 1}},
        [PRIMITIVE_ACOSH] = {{1, INFINITY}},
        [PRIMITIVE_ATANH] = {{-1, 1}},
        [PRIMITIVE_ERFINV] = {{-1, 1}},
        [PRIMITIVE_LGAMMA] = {{0, INFINITY}},
        [PRIMITIVE_DIGAMMA] = {{0, INFINITY}},
        [PRIMITIVE_LOG1MEXP] = {{-INFINITY, 0}},
        [PRIMITIVE_LOG_PROBABILITY] = {{0, 1}},
        [PRIMITIVE_POSITIVE_PARAMETER] = {{0, INFINITY}},
        [PRIMITIVE_OBSERVATION_WEIGHT] = {{0, INFINITY}},
        [PRIMITIVE_OBSERVATION_STATUS] = {{-1, 2}},
        [PRIMITIVE_NORMALIZE] = {{0, INFINITY}},
        [PRIMITIVE_CHOLESKY] = {{-INFINITY, INFINITY}, PATTERN_POSITIVE_DEFINITE},
    };
    Primitive primitive = value->primitive;
    const char *spelling = primitive_info(primitive)->spelling;
    if (DOMAINS[primitive].range.lower < DOMAINS[primitive].range.upper) {
        return DOMAINS[primitive];
    }
    if (primitive == PRIMITIVE_NEGATE) {
        return before_scaling(want.range, -1, 0);
    }
    if (text_among(spelling, "+ - * /")) {
        return want_of_arithmetic(value, position, want.range);
    }
    if (primitive == PRIMITIVE_INTERVAL_UPPER) {
        return position == 0 ? between(-INFINITY, 1) : between(1, INFINITY);
    }
    if (primitive == PRIMITIVE_POW) {
        return position == 0 ? between(0, INFINITY) : ANY;
    }
    if (primitive == PRIMITIVE_CUMSUM && want.pattern == PATTERN_INCREASING) {
        return between(0, INFINITY);
    }
    if (text_among(spelling, "sum prod cumsum matmul")) {
        return want.range.lower >= 0 ? between(0, INFINITY) : ANY;
    }
    bool keeps_range = text_among(spelling, "real int select min max mean sort concat slice");
    return keeps_range ? (Want){.range = want.range} : ANY;
}

static void lengthen(Search *search, const QiecAxis *axis, size_t needed) {
    size_t *extent = environment_open_extent(&search->environment, axis);
    if (extent != NULL && needed > *extent) {
        *extent = needed;
    }
}

static void want_index(Search *search, const QiecValue *index, const QiecAxis *axis) {
    if (index->kind == VALUE_LITERAL) {
        lengthen(search, axis, (size_t)index->literal.integer + 1);
    } else if (index->type->classes != NULL) {
        lengthen(search, axis, environment_extent(&search->environment, index->type->classes));
    }
    size_t extent = environment_extent(&search->environment, axis);
    want_value(search, index, between(0, (double)extent - 1));
}

// Where the items must increase, each gets a stretch of its own.
static Want want_of_item(Want want, size_t position, size_t count) {
    double start = (double)position - (double)count / 2;
    return want.pattern == PATTERN_INCREASING ? between(start, start + 1)
                                              : (Want){.range = want.range};
}

static Want want_of_constraint(Constraint constraint) {
    switch (constraint) {
    case CONSTRAINT_POSITIVE:
    case CONSTRAINT_NONNEGATIVE:
        return between(0, INFINITY);
    case CONSTRAINT_PROBABILITY:
    case CONSTRAINT_OPEN_UNIT:
    case CONSTRAINT_BELOW_ONE:
    case CONSTRAINT_ABOVE_ZERO:
        return between(0, 1);
    case CONSTRAINT_COUNT:
        return between(1, INFINITY);
    case CONSTRAINT_WEIGHTS:
        return (Want){{0, INFINITY}, PATTERN_SIMPLEX};
    case CONSTRAINT_INCREASING:
        return (Want){ANY.range, PATTERN_INCREASING};
    case CONSTRAINT_POSITIVE_DEFINITE:
        return (Want){ANY.range, PATTERN_POSITIVE_DEFINITE};
    case CONSTRAINT_LOWER_TRIANGULAR:
        return (Want){ANY.range, PATTERN_TRIANGULAR};
    case CONSTRAINT_FINITE:
    case CONSTRAINT_LOGITS:
        break;
    }
    return ANY;
}

// A bound that is a number, or a parameter that is given a literal; else `otherwise`.
static double known_bound(const Family *family, QiecValues arguments, const char *bound,
                          double otherwise) {
    for (size_t i = 0; i < arguments.count; i++) {
        if (text_equal(family->parameters[i].name, bound)) {
            read_literal(arguments.items[i], &otherwise);
            return otherwise;
        }
    }
    return bound != NULL ? strtod(bound, NULL) : otherwise;
}

static void want_arguments(Search *search, const Family *family, QiecValues arguments) {
    const Support *support = &family->support;
    for (size_t i = 0; i < arguments.count; i++) {
        const FamilyParameter *parameter = &family->parameters[i];
        Want want = want_of_constraint(parameter->constraint);
        // Two ends are kept in order by keeping them to either side of a point.
        if (family->condition != NULL && text_equal(parameter->name, support->lower)) {
            want.range.upper = known_bound(family, arguments, support->upper, 1);
        } else if (family->condition != NULL && text_equal(parameter->name, support->upper)) {
            want.range.lower = known_bound(family, arguments, support->lower, 1);
        }
        want_value(search, arguments.items[i], want);
    }
}

static Want want_of_support(const Family *family, QiecValues arguments) {
    const Support *support = &family->support;
    switch (support->kind) {
    case SUPPORT_SIMPLEX:
        return want_of_constraint(CONSTRAINT_WEIGHTS);
    case SUPPORT_CORRELATION_FACTOR:
        return want_of_constraint(CONSTRAINT_LOWER_TRIANGULAR);
    case SUPPORT_CLASSES:
        return between(0, INFINITY);
    case SUPPORT_INTERVAL:
    case SUPPORT_COUNT:
    case SUPPORT_BOOLEAN:
    case SUPPORT_COMPOSITION:
        break;
    }
    return between(known_bound(family, arguments, support->lower, -INFINITY),
                   known_bound(family, arguments, support->upper, INFINITY));
}

static Want want_of_part(Search *search, const QiecValue *value, size_t position, Want want) {
    const QiecValue *first = value->operands.items[0];
    switch (value->kind) {
    case VALUE_PRIMITIVE:
        return value->primitive == PRIMITIVE_LOG_PROB && first->kind == VALUE_DISTRIBUTION
                   ? want_of_support(first->family, first->operands)
                   : want_of_operand(value, position, want);
    case VALUE_LIST:
        return want_of_item(want, position, value->operands.count);
    case VALUE_LET:
        return position == 0 ? search->slots[value->variable->slot] : want;
    case VALUE_FOLD:
        return position == 0 ? search->slots[value->fold.item->slot] : want;
    case VALUE_FACTOR:
    case VALUE_SUBSCRIPT:
        return value->type->shape.rank > 0 ? want : (Want){.range = want.range};
    case VALUE_LITERAL:
    case VALUE_VARIABLE:
    case VALUE_EXTENT:
    case VALUE_TUPLE:
    case VALUE_PROJECT:
    case VALUE_DISTRIBUTION:
        break;
    }
    return ANY;
}

static void want_value(Search *search, const QiecValue *value, Want want) {
    if (value == NULL) {
        return;
    }
    if (value->kind == VALUE_VARIABLE) {
        add_want(&search->slots[value->variable->slot], want);
    } else if (value->kind == VALUE_DISTRIBUTION) {
        want_arguments(search, value->family, value->operands);
        return;
    }
    const QiecValue *const *operands = value->operands.items;
    for (size_t i = value->operands.count; i-- > 0;) {
        if (value->kind == VALUE_SUBSCRIPT && i > 0) {
            want_index(search, operands[i], operands[0]->type->shape.items[i - 1]);
        } else {
            want_value(search, operands[i], want_of_part(search, value, i, want));
        }
    }
}

static void want_observation(Search *search, const QiecObserve *observe, const QiecAxis *group) {
    const QiecObserveOptions *options = &observe->options;
    Want support = want_of_support(observe->draw.family, observe->draw.arguments);
    want_arguments(search, observe->draw.family, observe->draw.arguments);
    want_value(search, observe->value, support);
    Interval ends = support.range;
    double middle = isfinite(ends.lower) ? fmin(ends.lower + 1, (ends.lower + ends.upper) / 2) : 0;
    want_value(search, options->truncate_lower, between(ends.lower, middle));
    want_value(search, options->truncate_upper, between(middle, ends.upper));
    want_value(search, options->censor_upper, between(middle, ends.upper));
    want_value(search, options->censor, between(-1, options->censor_upper != NULL ? 2 : 1));
    want_value(search, options->weights, between(0, INFINITY));
    for (size_t i = 0; group != NULL && i < observe->via.count; i++) {
        want_index(search, observe->via.items[i],
                   observe->via.count == 1 ? group : group->factors.items[i]);
    }
}

static void want_site(Search *search, const QiecTerm *term) {
    Want *want = map_get(search->sites, term->variable->name);
    if (want == NULL) {
        want = arena_copy(search->arena, &ANY, 1, sizeof ANY);
        map_put(search->arena, search->sites, term->variable->name, want);
    }
    add_want(want, search->slots[term->variable->slot]);
    want_arguments(search, term->sample->family, term->sample->arguments);
}

static Search open_search(const Search *caller, const QiecComputation *computation,
                          const size_t *extents) {
    Search search = {.arena = caller->arena,
                     .environment = environment_open(caller->arena, computation, extents),
                     .slots = ARENA_ARRAY(caller->arena, Want, computation->slot_count),
                     .sites = caller->sites,
                     .depth = caller->depth + 1};
    for (size_t i = 0; i < computation->slot_count; i++) {
        search.slots[i] = ANY;
    }
    VECTOR_EACH (parameter, &computation->parameters) {
        const QiecAxis *classes = parameter->variable->type->classes;
        Interval *range = &search.slots[parameter->variable->slot].range;
        range->lower = parameter->nonnegative || classes != NULL ? 0 : -INFINITY;
        if (classes != NULL) {
            range->upper = (double)environment_extent(&search.environment, classes) - 1;
        }
    }
    return search;
}

static void want_body(Search *search, const QiecBody *body, const QiecAxis *group);

static void want_call(Search *search, const QiecTerm *term) {
    if (search->depth > LIMIT_NESTING) {
        return;
    }
    const QiecCall *call = term->call;
    const QiecComputation *callee = call->callee;
    Extents extents = environment_shape(&search->environment, search->arena, call->extents);
    Search inner = open_search(search, callee, extents.extents);
    if (callee->results.count == 1) {
        add_want(&inner.slots[callee->results.items[0].variable->slot],
                 search->slots[term->variable->slot]);
    }
    want_body(&inner, &callee->body, NULL);
    for (size_t i = 0; i < extents.rank; i++) {
        lengthen(search, call->extents.items[i], extents.extents[i]);
    }
    for (size_t i = 0; i < call->arguments.count; i++) {
        want_value(search, call->arguments.items[i],
                   inner.slots[callee->parameters.items[i].variable->slot]);
    }
}

static void want_body(Search *search, const QiecBody *body, const QiecAxis *group) {
    for (size_t i = body->count; i-- > 0;) {
        const QiecTerm *term = &body->items[i];
        switch (term->kind) {
        case TERM_LET:
        case TERM_SCORE:
            want_value(search, term->value, search->slots[term->variable->slot]);
            break;
        case TERM_SAMPLE:
            want_site(search, term);
            break;
        case TERM_OBSERVE:
            want_observation(search, term->observe, group);
            break;
        case TERM_MARGINALIZE:
            want_body(search, &term->marginalize->body, term->marginalize->group);
            want_arguments(search, term->marginalize->prior.family,
                           term->marginalize->prior.arguments);
            if (group != NULL && term->marginalize->outer_groups != NULL) {
                want_index(search, term->marginalize->outer_groups, group);
            }
            break;
        case TERM_CALL:
            want_call(search, term);
            break;
        }
    }
}

Wants wants_find(Arena *arena, const QiecComputation *entry, size_t *extents) {
    Wants wants = {0};
    Search search = open_search(&(Search){.arena = arena, .sites = &wants.sites}, entry, extents);
    want_body(&search, &entry->body, NULL);
    Want *parameters = ARENA_ARRAY(arena, Want, entry->parameters.count);
    for (size_t i = 0; i < entry->parameters.count; i++) {
        parameters[i] = search.slots[entry->parameters.items[i].variable->slot];
    }
    wants.parameters = parameters;
    return wants;
}
