// There are two searches. The first passes through an operation only what its operand must meet;
// the second also guesses. A guess never overrules a need.
#include "machine/wants.h"

#include <math.h>
#include <stdlib.h>

#include "base/limits.h"

// One call of a computation. Its terms are visited last to first, so every use of a variable is
// met before the value that it is bound to.
typedef struct Search Search;
struct Search {
    const Search *caller;
    const QiecComputation *computation;
    size_t *calls_left; // to follow, in all
    Arena *arena;
    Environment environment;
    Want *slots;
    Map *sites;
    size_t depth; // of calls
    bool guessing;
};

// Calls that branch can reach a computation by exponentially many ways.
enum { MOST_CALLS = 100 * 1000 };

static void want_value(Search *search, const QiecValue *value, Want want);

// A guess that would leave one value or none is dropped.
static void add_want(Want *known, Want more, bool is_guess) {
    Interval common = interval_narrow(known->range, more.range);
    known->range = is_guess && common.lower == common.upper ? known->range : common;
    known->pattern = more.pattern > known->pattern ? more.pattern : known->pattern;
}

static void lengthen(Search *search, const QiecAxis *axis, size_t needed) {
    size_t *extent = environment_open_extent(&search->environment, axis);
    if (extent != NULL && needed > *extent) {
        *extent = needed;
    }
}

static void shorten(Search *search, const QiecAxis *axis, size_t allowed) {
    size_t *extent = environment_open_extent(&search->environment, axis);
    if (extent != NULL && allowed > 0 && allowed < *extent) {
        *extent = allowed;
    }
}

static void want_index(Search *search, const QiecValue *index, const QiecAxis *axis) {
    if (index->kind == VALUE_LITERAL) {
        lengthen(search, axis, (size_t)index->literal.integer + 1);
    } else if (index->type->classes != NULL) {
        lengthen(search, axis, environment_extent(&search->environment, index->type->classes));
        shorten(search, index->type->classes, (size_t)axis->size);
    }
    size_t extent = environment_extent(&search->environment, axis);
    want_value(search, index, want_between(0, (double)extent - 1));
}

// Where the items must increase, each gets a stretch of its own.
static Want want_of_item(Want want, size_t position, size_t count) {
    double start = (double)position - (double)count / 2;
    return want.pattern == PATTERN_INCREASING ? want_between(start, start + 1)
                                              : (Want){.range = want.range};
}

static Want want_of_constraint(Constraint constraint) {
    switch (constraint) {
    case CONSTRAINT_POSITIVE:
    case CONSTRAINT_NONNEGATIVE:
        return want_between(0, INFINITY);
    case CONSTRAINT_PROBABILITY:
    case CONSTRAINT_OPEN_UNIT:
    case CONSTRAINT_BELOW_ONE:
    case CONSTRAINT_ABOVE_ZERO:
        return want_between(0, 1);
    case CONSTRAINT_COUNT:
        return want_between(1, INFINITY);
    case CONSTRAINT_WEIGHTS:
        return (Want){{0, INFINITY}, PATTERN_SIMPLEX};
    case CONSTRAINT_INCREASING:
        return (Want){WANT_ANY.range, PATTERN_INCREASING};
    case CONSTRAINT_POSITIVE_DEFINITE:
        return (Want){WANT_ANY.range, PATTERN_POSITIVE_DEFINITE};
    case CONSTRAINT_LOWER_TRIANGULAR:
        return (Want){WANT_ANY.range, PATTERN_TRIANGULAR};
    case CONSTRAINT_FINITE:
    case CONSTRAINT_LOGITS:
        break;
    }
    return WANT_ANY;
}

static double last_extent(const Search *search, const QiecValue *value) {
    QiecShape shape = value->type->shape;
    return (double)environment_extent(&search->environment, shape.items[shape.rank - 1]);
}

// A bound that is a number, or a parameter that is given a literal; else `otherwise`.
static double known_bound(const Family *family, QiecValues arguments, const char *bound,
                          double otherwise) {
    for (size_t i = 0; i < arguments.count; i++) {
        if (text_equal(family->parameters[i].name, bound)) {
            want_read_literal(arguments.items[i], &otherwise);
            return otherwise;
        }
    }
    if (bound == NULL) {
        return otherwise;
    }
    char *end;
    double number = strtod(bound, &end);
    return *end == '\0' ? number : otherwise;
}

// What meets a parameter's constraint, and the conditions that tie it to an extent or a sum.
static Want want_of_parameter(const Search *search, const Family *family, QiecValues arguments,
                              size_t position) {
    const FamilyParameter *parameter = &family->parameters[position];
    Want want = want_of_constraint(parameter->constraint);
    if (family->condition == NULL) {
        return want;
    }
    if (text_equal(parameter->name, "df") && family->support.kind == SUPPORT_POSITIVE_DEFINITE) {
        want.range.lower = last_extent(search, arguments.items[position + 1]);
    } else if (text_equal(parameter->name, "reference")) {
        want = want_between(0, last_extent(search, arguments.items[position - 1]));
    } else if (text_equal(parameter->name, "breaks")) {
        want.pattern = PATTERN_UNIT_BREAKS;
    } else if (text_equal(parameter->name, "controls")) {
        want.pattern = PATTERN_UNIT_MEAN;
    }
    return want;
}

static void want_arguments(Search *search, const Family *family, QiecValues arguments) {
    const Support *support = &family->support;
    for (size_t i = 0; i < arguments.count; i++) {
        const FamilyParameter *parameter = &family->parameters[i];
        Want want = want_of_parameter(search, family, arguments, i);
        // Two ends are kept in order by keeping them to either side of a point.
        bool ordered = search->guessing && family->condition != NULL;
        if (ordered && text_equal(parameter->name, support->lower)) {
            want.range.upper = known_bound(family, arguments, support->upper, 1);
        } else if (ordered && text_equal(parameter->name, support->upper)) {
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
    case SUPPORT_POSITIVE_DEFINITE:
        return want_of_constraint(CONSTRAINT_POSITIVE_DEFINITE);
    case SUPPORT_CORRELATION_FACTOR:
        return want_of_constraint(CONSTRAINT_LOWER_TRIANGULAR);
    case SUPPORT_CLASSES:
        return want_between(0, INFINITY);
    case SUPPORT_INTERVAL:
    case SUPPORT_COUNT:
    case SUPPORT_BOOLEAN:
    case SUPPORT_COMPOSITION:
        break;
    }
    return want_between(known_bound(family, arguments, support->lower, -INFINITY),
                        known_bound(family, arguments, support->upper, INFINITY));
}

static Want want_of_part(Search *search, const QiecValue *value, size_t position, Want want) {
    const QiecValue *first = value->operands.items[0];
    switch (value->kind) {
    case VALUE_PRIMITIVE:
        return value->primitive == PRIMITIVE_LOG_PROB && first->kind == VALUE_DISTRIBUTION
                   ? want_of_support(first->family, first->operands)
                   : want_of_operand(value, position, want, search->guessing);
    case VALUE_LIST:
        return search->guessing ? want_of_item(want, position, value->operands.count)
                                : (Want){.range = want.range};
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
    case VALUE_CONSTRUCT:
        break;
    }
    return WANT_ANY;
}

static void want_value(Search *search, const QiecValue *value, Want want) {
    if (value == NULL) {
        return;
    }
    if (value->kind == VALUE_VARIABLE) {
        add_want(&search->slots[value->variable->slot], want, search->guessing);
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
    if (search->guessing) {
        want_value(search, options->truncate_lower, want_between(ends.lower, middle));
        want_value(search, options->truncate_upper, want_between(middle, ends.upper));
        want_value(search, options->censor_upper, want_between(middle, ends.upper));
    }
    want_value(search, options->censor, want_between(-1, options->censor_upper != NULL ? 2 : 1));
    want_value(search, options->weights, want_between(0, INFINITY));
    for (size_t i = 0; group != NULL && i < observe->via.count; i++) {
        want_index(search, observe->via.items[i], qiec_via_axis(observe, group, i));
    }
}

static void want_site(Search *search, const QiecTerm *term) {
    Want *want = map_get(search->sites, term->variable->name);
    if (want == NULL) {
        want = arena_copy(search->arena, &WANT_ANY, 1, sizeof *want);
        map_put(search->arena, search->sites, term->variable->name, want);
    }
    add_want(want, search->slots[term->variable->slot], search->guessing);
    want_arguments(search, term->sample->family, term->sample->arguments);
}

static Search open_search(const Search *caller, const QiecComputation *computation,
                          const size_t *extents) {
    Search search = {.caller = caller,
                     .computation = computation,
                     .calls_left = caller->calls_left,
                     .arena = caller->arena,
                     .environment = environment_open(caller->arena, computation, extents),
                     .slots = ARENA_ARRAY(caller->arena, Want, computation->slot_count),
                     .sites = caller->sites,
                     .guessing = caller->guessing,
                     .depth = caller->depth + 1};
    for (size_t i = 0; i < computation->slot_count; i++) {
        search.slots[i] = WANT_ANY;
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

static bool follows(const Search *search, const QiecComputation *callee) {
    bool has_only_extents = callee->binders.count == callee->extents.count;
    bool is_new = true;
    for (const Search *open = search; open != NULL; open = open->caller) {
        is_new = is_new && open->computation != callee;
    }
    return is_new && has_only_extents && search->depth <= LIMIT_NESTING && *search->calls_left > 0;
}

static void want_each(Search *search, QiecValues values) {
    for (size_t i = 0; i < values.count; i++) {
        want_value(search, values.items[i], WANT_ANY);
    }
}

static void want_call(Search *search, const QiecTerm *term) {
    const QiecCall *call = term->call;
    const QiecComputation *callee = call->callee;
    if (!follows(search, callee)) {
        want_each(search, call->arguments);
        return;
    }
    --*search->calls_left;
    size_t *extents = ARENA_ARRAY(search->arena, size_t, call->statics.count);
    for (size_t i = 0; i < call->statics.count; i++) {
        extents[i] = environment_extent(&search->environment, call->statics.items[i]->axis);
    }
    const size_t *given = arena_copy(search->arena, extents, call->statics.count, sizeof *extents);
    Search inner = open_search(search, callee, extents);
    if (callee->results.count == 1) {
        add_want(&inner.slots[callee->results.items[0].variable->slot],
                 search->slots[term->variable->slot], search->guessing);
    }
    want_body(&inner, &callee->body, NULL);
    for (size_t i = 0; i < call->statics.count; i++) {
        (extents[i] < given[i] ? shorten : lengthen)(search, call->statics.items[i]->axis,
                                                     extents[i]);
    }
    for (size_t i = 0; i < call->arguments.count; i++) {
        want_value(search, call->arguments.items[i],
                   inner.slots[callee->parameters.items[i].variable->slot]);
    }
}

// What handlers and branches do to a result is not followed, but what their blocks need is. An arm
// may not be taken, so what it wants is only a guess.
static void want_blocks(Search *search, const QiecTerm *term) {
    if (!search->guessing && (term->kind == TERM_IF || term->kind == TERM_CASE)) {
        return;
    }
    const QiecBlock *block;
    for (size_t i = 0; (block = qiec_term_block(term, i)) != NULL; i++) {
        if (term->kind == TERM_IF || term->kind == TERM_WITH) {
            add_want(&search->slots[block->result->slot], search->slots[term->variable->slot],
                     search->guessing);
        }
        want_body(search, &block->body, NULL);
    }
}

// What one visit wants of its state, it wants of the first state and of the visit before.
static void want_scan(Search *search, const QiecTerm *term) {
    const QiecScan *scan = term->scan;
    Want *state = &search->slots[scan->state->slot];
    Want *next = &search->slots[scan->block.result->slot];
    add_want(next, (Want){.range = search->slots[term->variable->slot].range}, search->guessing);
    add_want(next, *state, search->guessing);
    want_body(search, &scan->block.body, NULL);
    want_value(search, scan->first,
               scan->is_marginal ? want_of_constraint(CONSTRAINT_WEIGHTS) : *state);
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
        case TERM_PERFORM:
            want_each(search, term->request->arguments);
            break;
        case TERM_IF:
        case TERM_CASE:
        case TERM_HANDLE:
        case TERM_WITH:
            want_blocks(search, term);
            break;
        case TERM_SCAN:
            want_scan(search, term);
            break;
        case TERM_RESUME:
        case TERM_DERIVE:
            break;
        }
    }
}

Wants wants_find(Arena *arena, const QiecComputation *entry, size_t *extents) {
    Wants wants = {0};
    size_t calls_left = MOST_CALLS;
    const Search outside = {.calls_left = &calls_left, .arena = arena, .sites = &wants.sites};
    Search search = open_search(&outside, entry, extents);
    want_body(&search, &entry->body, NULL);
    // The variables keep their needs, which guesses can now only narrow.
    search.guessing = true;
    calls_left = MOST_CALLS;
    want_body(&search, &entry->body, NULL);
    Want *parameters = ARENA_ARRAY(arena, Want, entry->parameters.count);
    for (size_t i = 0; i < entry->parameters.count; i++) {
        parameters[i] = search.slots[entry->parameters.items[i].variable->slot];
    }
    wants.parameters = parameters;
    return wants;
}
