// Gives survival data one formula for all rows: the log hazard if the row is an event, less the
// cumulative hazard. That needs each row to be an event or right-censored, at a positive and finite
// time, so the data choose between it and the general terms:
//
//     score y = select(y_is_regular, event[n] * log_hazard - cumulative_hazard, general terms)
#include <math.h>

#include "ir/fuse/fuse.h"
#include "ir/laws/law.h"

// The log `z` of the cumulative hazard is `k * (t + log(rate))` or `k * (t - log(scale))`, where
// `t` is the log of the time, and `k` is the family's second parameter or else 1.
typedef struct {
    const char *family;
    bool takes_scale; // first, and else a rate
    // `e` is 1 for an event. Each product stands alone, for a target to sum.
    const char *formula;
} Hazard;

static const Hazard HAZARDS[] = {
    {"Exponential", false, "e * z - e * t - exp(z)"},
    {"Weibull", true, "log(k) * e + e * z - e * t - exp(z)"},
};

// The statuses of `cens`, in the order that lowering tests for them, and the measure of each.
static const int64_t STATUSES[] = {0, 1, -1};
static const IrMeasure MEASURES[] = {MEASURE_LOG_DENSITY, MEASURE_LOG_CCDF, MEASURE_LOG_CDF};

enum { STATUS_COUNT = COUNT_OF(STATUSES) };

typedef struct {
    const Hazard *hazard;
    const IrExpression *law, *status, *time;
    const IrExpression *tests[STATUS_COUNT], *points[STATUS_COUNT];
} Censoring;

typedef struct {
    IrPass pass;
    const IrProfile *profile;
    IrFacts facts;
} Fusing;

// Whether it is `select(status == code, measure(law, select(status == code, time, _)), _)`, or for
// the last status just the measure, with the same law, status and time as the branches before.
static bool read_branch(const IrExpression *branch, size_t at, Censoring *found) {
    bool is_last = at + 1 == STATUS_COUNT;
    if (!is_last && !ir_applies(branch, PRIMITIVE_SELECT)) {
        return false;
    }
    const IrExpression *measure = is_last ? branch : branch->operands.items[1];
    if (measure->kind != IR_MEASURE || measure->measure != MEASURES[at] ||
        !ir_applies(measure->operands.items[1], PRIMITIVE_SELECT)) {
        return false;
    }
    const IrExpression *law = measure->operands.items[0], *point = measure->operands.items[1];
    const IrExpression *test = point->operands.items[0];
    double code;
    if (!ir_applies(test, PRIMITIVE_EQUAL) || !ir_is_constant(test->operands.items[1], &code) ||
        code != (double)STATUSES[at] || (!is_last && !ir_equal(test, branch->operands.items[0]))) {
        return false;
    }
    if (at == 0) {
        *found = (Censoring){
            .law = law, .status = test->operands.items[0], .time = point->operands.items[1]};
    }
    found->tests[at] = test;
    found->points[at] = point;
    return ir_equal(law, found->law) && ir_equal(test->operands.items[0], found->status) &&
           ir_equal(point->operands.items[1], found->time) &&
           (is_last || read_branch(branch->operands.items[2], at + 1, found));
}

static bool read_censoring(const IrStatement *statement, const IrProfile *profile,
                           Censoring *found) {
    bool is_site = statement->kind == IR_NOTE && statement->note.kind == NOTE_OBSERVATION &&
                   statement->note.depth == 0 && profile->predicts_from_sites;
    if ((statement->kind != IR_SCORE && !is_site) || statement->indices.count == 0 ||
        !read_branch(statement->value, 0, found) || found->status->element != ELEMENT_INT ||
        ir_varies(found->status) || ir_varies(found->time) || !ir_varies(found->law)) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(HAZARDS); i++) {
        if (family_is(found->law->family, HAZARDS[i].family, NULL)) {
            found->hazard = &HAZARDS[i];
        }
    }
    return found->hazard != NULL;
}

// Whether the formula holds for every row.
static const IrExpression *is_regular(IrBuilder *builder, const Censoring *censoring,
                                      IrIndices rows) {
    Arena *arena = builder->arena;
    const IrExpression *time = censoring->time;
    const IrExpression *is_inside =
        IR_APPLY_TO(arena, AND, IR_APPLY_TO(arena, GREATER, time, ir_real(arena, 0)),
                    IR_APPLY_TO(arena, LESS, time, ir_real(arena, INFINITY)));
    const IrExpression *is_usual = IR_APPLY_TO(arena, OR, censoring->tests[0], censoring->tests[1]);
    const IrExpression *fits =
        ir_convert(arena, IR_APPLY_TO(arena, AND, is_usual, is_inside), ELEMENT_INT);
    const IrExpression *least = ir_reduce_over(arena, PRIMITIVE_LEAST, rows, fits);
    return ir_hoist(builder, "is_regular", IR_APPLY_TO(arena, EQUAL, least, ir_integer(arena, 1)));
}

// Where both arms are traced, the idle one is given constants, which cuts it out of the gradient.
static const IrExpression *in_arm(const Fusing *fusing, const IrExpression *test, bool holds,
                                  const IrExpression *value) {
    Arena *arena = fusing->pass.builder->arena;
    if (fusing->profile->choice_style != CHOICES_FOLDED || !ir_varies(value)) {
        return value;
    }
    const IrExpression *idle = ir_real(arena, 1);
    return IR_APPLY_TO(arena, SELECT, test, holds ? value : idle, holds ? idle : value);
}

static const IrExpression *shape_of(Arena *arena, const Censoring *censoring) {
    IrExpressions parameters = censoring->law->operands;
    return parameters.count > 1 ? parameters.items[1] : ir_real(arena, 1);
}

// The terms of the log of the first parameter, if the target gains by a design matrix and nothing
// else in the density reads that parameter. Otherwise there are none.
static IrTerms linear_terms(const Fusing *fusing, const Censoring *censoring, IrIndices rows) {
    Arena *arena = fusing->pass.builder->arena;
    if (fusing->profile->regression == NULL || fusing->profile->choice_style != CHOICES_BRANCH ||
        rows.count != 1 || ir_reads_index(shape_of(arena, censoring), rows.items[0])) {
        return (IrTerms){0};
    }
    const IrExpression *first =
        ir_unfold(arena, &fusing->facts, censoring->law->operands.items[0], STATUS_COUNT);
    return ir_applies(first, PRIMITIVE_EXP) && ir_reads_index(first, rows.items[0])
               ? ir_terms_of(arena, &fusing->facts, first->operands.items[0])
               : (IrTerms){0};
}

// `terms` add up to the log of the first parameter. With an index in `rows`, they are gathered.
static const IrExpression *by_hazard(const Fusing *fusing, const Censoring *censoring,
                                     const IrExpression *test, IrTerms terms, IrIndices rows) {
    IrBuilder *builder = fusing->pass.builder;
    Arena *arena = builder->arena;
    const IrExpression *event =
        ir_hoist(builder, "is_event", ir_convert(arena, censoring->tests[0], ELEMENT_REAL));
    const IrExpression *time = IR_APPLY_TO(arena, SELECT, test, censoring->time, ir_real(arena, 1));
    const IrExpression *log_time = ir_hoist(builder, "log", IR_APPLY_TO(arena, LOG, time));
    IrTerms all = {0};
    VECTOR_PUSH(arena, &all, (IrTerm){.value = log_time});
    VECTOR_EACH (term, &terms) {
        bool is_negative = term->is_negative != censoring->hazard->takes_scale;
        VECTOR_PUSH(arena, &all, (IrTerm){term->value, is_negative});
    }
    const IrExpression *shape =
        ir_reusable(builder, "shape", in_arm(fusing, test, true, shape_of(arena, censoring)));
    const IrExpression *z = rows.count == 1
                                ? ir_scaled_regression(builder, rows, all, shape)
                                : IR_APPLY_TO(arena, MULTIPLY, shape, ir_add_up(arena, all));
    IrExpressions arguments = IR_LIST(event, log_time, z, shape);
    const Formula *formula = formula_of_text(arena, censoring->hazard->formula, "etzk",
                                             ir_argument_types(arena, arguments));
    return ir_instantiate(builder, formula, arguments, (IrIndices){0});
}

// The exponential is taken here, so that the other arm does not pay for it.
static const IrExpression *in_general(const Fusing *fusing, const Censoring *censoring,
                                      const IrExpression *test, const IrExpression *log_first) {
    IrBuilder *builder = fusing->pass.builder;
    Arena *arena = builder->arena;
    IrExpressions parameters = censoring->law->operands;
    const IrExpression *items[] = {
        log_first != NULL ? IR_APPLY_TO(arena, EXP, in_arm(fusing, test, false, log_first))
                          : in_arm(fusing, test, false, parameters.items[0]),
        in_arm(fusing, test, false, parameters.items[parameters.count - 1])};
    const IrExpression *law =
        ir_law(arena, censoring->law->family, (IrExpressions){items, parameters.count});
    if (fusing->profile->choice_style == CHOICES_FOLDED) {
        law = ir_reusable(builder, "law", law);
    }
    const IrExpression *terms = NULL;
    for (size_t i = STATUS_COUNT; i-- > 0;) {
        const IrExpression *measure = ir_measure(arena, MEASURES[i], law, censoring->points[i]);
        terms = terms == NULL ? measure
                              : IR_APPLY_TO(arena, SELECT, censoring->tests[i], measure, terms);
    }
    return terms;
}

static const IrExpression *fused(const Fusing *fusing, const Censoring *censoring, IrIndices rows) {
    IrBuilder *builder = fusing->pass.builder;
    Arena *arena = builder->arena;
    const IrExpression *test = is_regular(builder, censoring, rows);
    const IrExpression *first = censoring->law->operands.items[0];
    IrTerms terms = linear_terms(fusing, censoring, rows);
    bool is_linear = terms.count > 0;
    const IrExpression *log_first =
        is_linear ? ir_add_up(arena, terms)
                  : ir_under_link(arena, &fusing->facts, PRIMITIVE_EXP, first);
    if (!is_linear) {
        const IrExpression *whole =
            log_first != NULL ? in_arm(fusing, test, true, log_first)
                              : IR_APPLY_TO(arena, LOG, in_arm(fusing, test, true, first));
        VECTOR_PUSH(arena, &terms, (IrTerm){.value = whole});
    }
    ir_bind(builder, rows);
    const IrExpression *regular =
        by_hazard(fusing, censoring, test, terms, is_linear ? rows : (IrIndices){0});
    const IrExpression *general = in_general(fusing, censoring, test, log_first);
    ir_unbind(builder, rows);
    return IR_APPLY_TO(arena, SELECT, test, regular, general);
}

static void replace(IrPass *pass, IrStatement *statement) {
    Fusing *fusing = (Fusing *)pass;
    Censoring censoring;
    ir_split_link(pass->builder, &fusing->facts, "log", statement);
    if (ir_is_outside_loops(pass->builder) &&
        read_censoring(statement, fusing->profile, &censoring)) {
        statement->value = fused(fusing, &censoring, statement->indices);
    }
    ir_emit(pass->builder, *statement);
}

bool ir_fuse_hazards(IrBuilder *builder, const IrProfile *profile) {
    Fusing fusing = {.pass = {.builder = builder, .replace = replace}, .profile = profile};
    bool found = false;
    VECTOR_EACH (statement, &builder->model->body) {
        Censoring censoring;
        if (read_censoring(statement, profile, &censoring)) {
            fusing.facts = found ? fusing.facts : ir_facts_find(builder);
            if (linear_terms(&fusing, &censoring, statement->indices).count == 0) {
                ir_want_link(&fusing.facts, PRIMITIVE_EXP, censoring.law->operands.items[0]);
            }
            found = true;
        }
    }
    if (found) {
        ir_pass_run(&fusing.pass);
    }
    return found;
}
