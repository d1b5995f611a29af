// The catalogue's families as WebPPL distributions. More of them are drawn from than are trusted
// to score data: WebPPL's log-gamma has ten digits, and few of its densities know their support.
#include <float.h>
#include <math.h>

#include "renderers/common/native.h"
#include "renderers/common/support.h"
#include "renderers/webppl/renderer.h"

typedef enum {
    SCORES_DRAWS,   // only what it has drawn
    SCORES_SUPPORT, // any value from the lower end of its support on
    SCORES_ALL,
} Scoring;

// What `law` needs of one of its arguments.
typedef struct {
    size_t argument;
    double least, most;
    const char *otherwise; // the law to use where that is not shown
} Need;

// The patterns take the family's arguments in order.
typedef struct {
    const char *name, *keywords; // see native.h
    const char *law;
    const char *draw; // where that is more than a `sample` from a law
    Scoring scoring;
    bool takes_log_of_zero; // where a value is impossible
    Need need;
} NativeFamily;

static const NativeFamily FAMILIES[] = {
    {"Normal", .law = "Gaussian({mu: $1, sigma: $2})", .scoring = SCORES_ALL,
     .need = {1, 1e-100, 1e100, "qvr_gaussian($1, $2)"}},
    {"Cauchy", .law = "Cauchy({location: $1, scale: $2})", .scoring = SCORES_ALL},
    {"Laplace", .law = "Laplace({location: $1, scale: $2})", .scoring = SCORES_ALL},
    {"HalfNormal", .law = "qvr_half(Gaussian({mu: 0, sigma: $1}))",
     .need = {0, 1e-100, 1e100, "qvr_half(qvr_gaussian(0, $1))"}},
    {"HalfCauchy", .law = "qvr_half(qvr_centred_cauchy($1))"},
    {"Exponential", .law = "Exponential({a: $1})", .scoring = SCORES_ALL},
    {"LogNormal", .law = "LogNormal({mu: $1, sigma: $2})", .scoring = SCORES_SUPPORT},
    {"Gamma", .law = "Gamma({shape: $1, scale: 1 / %2})"},
    {"Chi2", .law = "Gamma({shape: %1 / 2, scale: 2})"},
    {"Uniform", .law = "Uniform({a: $1, b: $2})"},
    {"Beta", .law = "Beta({a: $1, b: $2})"},
    {"LogitNormal", .law = "LogitNormal({mu: $1, sigma: $2, a: 0, b: 1})"},

    {"Bernoulli", "probs", .law = "Bernoulli({p: $1})", .scoring = SCORES_ALL,
     .takes_log_of_zero = true},
    {"Bernoulli", "logits", .draw = "qvr_draw_class([0, $1]) === 1"},
    {"Categorical", "probs", .law = "Discrete({ps: $1})", .scoring = SCORES_ALL,
     .takes_log_of_zero = true},
    {"Categorical", "logits", .draw = "qvr_draw_class($1)"},
    {"Binomial", "probs", .law = "Binomial({n: $1, p: $2})",
     .need = {0, 1, INFINITY, "qvr_binomial($1, $2)"}},
    {"Poisson", .law = "Poisson({mu: $1})", .scoring = SCORES_SUPPORT,
     .need = {0, DBL_MIN, INFINITY, "qvr_poisson($1)"}},

    {"Dirichlet", .draw = "T.toScalars(sample(Dirichlet({alpha: Vector($1)})))"},
    {"MultivariateNormal", "scale_tril", .draw = "qvr_draw_normals($1, $2)"},
    {"MultivariateNormal", "covariance_matrix", .draw = "qvr_draw_normals($1, qvr_cholesky($2))"},
};

static const NativeFamily *native_family(const Family *family) {
    return NATIVE_ROW(family, FAMILIES);
}

bool webppl_has_family(const Family *family, IrMeasure measure) {
    const NativeFamily *native = native_family(family);
    return measure == MEASURE_LOG_DENSITY && native != NULL && native->scoring != SCORES_DRAWS;
}

bool webppl_has_site(const IrStatement *site, const IrRanges *ranges) {
    (void)ranges;
    return site->kind == IR_SAMPLE ? native_family(site->law->family) != NULL
                                   : webppl_has_family(site->law->family, MEASURE_LOG_DENSITY);
}

bool webppl_has_draw(const Family *family) {
    const NativeFamily *native = native_family(family);
    return native != NULL && native->law != NULL;
}

static Code law_code(FunctionalPrinter *printer, const IrExpression *law) {
    const NativeFamily *native = native_family(law->family);
    const char *pattern = native->law;
    Need need = native->need;
    if (need.otherwise != NULL) {
        IrRange range = ir_range(&printer->ranges, law->operands.items[need.argument]);
        pattern = range.low >= need.least && range.high <= need.most ? pattern : need.otherwise;
    }
    return code_fill(printer->scalar.arena, pattern, functional_print_each(printer, law->operands));
}

// The end that the point may lie beyond, if the law would not notice.
static SupportEnd unguarded_end(FunctionalPrinter *printer, const IrExpression *measure) {
    if (native_family(measure->operands.items[0]->family)->scoring == SCORES_ALL) {
        return (SupportEnd){0};
    }
    ScalarPrinter *scalar = &printer->scalar;
    return support_unproven_ends(scalar->arena, scalar->model, &printer->ranges, measure).lower;
}

Code webppl_measure(ScalarPrinter *printer, const IrExpression *measure) {
    Arena *arena = printer->arena;
    Code point = scalar_print(printer, measure->operands.items[1]);
    Code law = law_code((FunctionalPrinter *)printer, measure->operands.items[0]);
    const char *pattern = native_family(measure->operands.items[0]->family)->takes_log_of_zero
                              ? "qvr_score($1, $2)"
                              : "$1.score($2)";
    Code score = CODE_FILL(arena, pattern, law, point);
    SupportEnd end = unguarded_end((FunctionalPrinter *)printer, measure);
    if (end.bound == NULL) {
        return score;
    }
    Code outside = code_infix(arena, point, end.open ? "<=" : "<", BINDS_COMPARISON,
                              scalar_print(printer, end.bound));
    return CODE_FILL(arena, "$1 ? -Infinity : $2", outside, score);
}

Code webppl_draw(FunctionalPrinter *printer, const IrStatement *site) {
    Arena *arena = printer->scalar.arena;
    // A law's own method makes no choice that inference would see.
    if (site->kind == IR_DRAW) {
        return CODE_FILL(arena, "$1.sample()", law_code(printer, site->law));
    }
    const char *draw = native_family(site->law->family)->draw;
    return draw != NULL
               ? code_fill(arena, draw, functional_print_each(printer, site->law->operands))
               : CODE_CALL(arena, "sample", law_code(printer, site->law));
}

static Code weight_of_row(FunctionalPrinter *printer, const IrStatement *statement) {
    Arena *arena = printer->scalar.arena;
    const IrExpression *value = statement->value;
    if (statement->kind == IR_OBSERVE) {
        value = ir_measure(arena, MEASURE_LOG_DENSITY, statement->law, value);
    }
    if (value->kind == IR_MEASURE && unguarded_end(printer, value).bound == NULL) {
        return CODE_CALL(arena, "observe", law_code(printer, value->operands.items[0]),
                         functional_print(printer, value->operands.items[1]));
    }
    return CODE_CALL(arena, "factor", functional_print(printer, value));
}

Code webppl_weigh(FunctionalPrinter *printer, const IrStatement *statement) {
    Code rows = functional_leave(printer, statement->indices, weight_of_row(printer, statement));
    return CODE_FILL(printer->scalar.arena, "$1;", rows);
}
