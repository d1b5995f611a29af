// The families that the runtime has, and the sites for which its own law keeps our density.
#include <math.h>

#include "renderers/common/graph/printer.h"
#include "renderers/common/native.h"

static IrRange argument_range(const IrStatement *site, const IrRanges *ranges, size_t position) {
    return ir_range(ranges, site->law->operands.items[position]);
}

static bool is_modern(const GraphDialect *dialect, const IrStatement *site,
                      const IrRanges *ranges) {
    (void)site, (void)ranges;
    return !dialect->is_classic;
}

// Classic `I(,)` has no normaliser, and does nothing to an observed node. It is truncation only
// where that normaliser is a constant.
static bool can_truncate(const GraphDialect *dialect, const IrStatement *site,
                         const IrRanges *ranges) {
    (void)ranges;
    return !dialect->is_classic || (site->kind == IR_SAMPLE && !ir_varies(site->law));
}

// The classic `dt` needs a degree of freedom.
static bool has_degrees(const GraphDialect *dialect, const IrStatement *site,
                        const IrRanges *ranges) {
    return !dialect->is_classic || ir_range_is_above(argument_range(site, ranges, 0), 1, false);
}

static bool can_truncate_with_degrees(const GraphDialect *dialect, const IrStatement *site,
                                      const IrRanges *ranges) {
    return can_truncate(dialect, site, ranges) && has_degrees(dialect, site, ranges);
}

// The mass between two bounds is a plain difference, which has few digits if it is small.
static bool keeps_its_mass(const GraphDialect *dialect, const IrStatement *site,
                           const IrRanges *ranges) {
    enum { MEAN, SCALE, LOW, HIGH, COUNT };
    double values[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        if (!ir_is_constant(site->law->operands.items[i], &values[i])) {
            return false;
        }
    }
    double unit = sqrt(2) * values[SCALE];
    double twice_the_mass =
        erf((values[HIGH] - values[MEAN]) / unit) - erf((values[LOW] - values[MEAN]) / unit);
    return twice_the_mass > 1e-4 && can_truncate(dialect, site, ranges);
}

// The runtime takes the chance of failure as 1 - p, which has few digits if p is close to 1.
static bool has_mild_logits(const GraphDialect *dialect, const IrStatement *site,
                            const IrRanges *ranges) {
    (void)dialect;
    IrRange range = argument_range(site, ranges, site->law->operands.count - 1);
    return range.low >= -700 && range.high <= 12;
}

static bool has_large_chance(const GraphDialect *dialect, const IrStatement *site,
                             const IrRanges *ranges) {
    (void)dialect;
    return argument_range(site, ranges, 1).low >= 1e-4;
}

// An observed class needs a copy that counts from 1, which only a `data` block can make.
static bool can_count_from_one(const GraphDialect *dialect, const IrStatement *site,
                               const IrRanges *ranges) {
    (void)ranges;
    return site->kind == IR_SAMPLE || !dialect->is_classic;
}

// `ddirch` scores a point that does not sum to 1.
static bool is_latent(const GraphDialect *dialect, const IrStatement *site,
                      const IrRanges *ranges) {
    (void)dialect, (void)ranges;
    return site->kind == IR_SAMPLE;
}

// There is no sampler for latent counts with a fixed sum, and the classic total is a constant.
static bool has_fixed_total(const GraphDialect *dialect, const IrStatement *site,
                            const IrRanges *ranges) {
    (void)dialect, (void)ranges;
    return site->kind == IR_OBSERVE && !ir_varies(site->law->operands.items[0]);
}

// A density function does not check its parameters once a chain runs. So only those are listed
// that give NaN for a bad one.
// clang-format off
static const GraphNative NATIVES[] = {
    {"Normal", .law = "dnorm($1, $2)", "logdensity.norm($3, $1, $2)", {AS_IT_IS, AS_PRECISION}},
    {"HalfNormal", .law = "dnorm(0, $1)", "log(2) + logdensity.norm($2, 0, $1)", {AS_PRECISION},
     "(0,)", can_truncate},
    {"Cauchy", .law = "dt($1, $2, 1)", "logdensity.t($3, $1, $2, 1)", {AS_IT_IS, AS_PRECISION}},
    {"HalfCauchy", .law = "dt(0, $1, 1)", "log(2) + logdensity.t($2, 0, $1, 1)", {AS_PRECISION},
     "(0,)", can_truncate},
    {"StudentT", .law = "dt($2, $3, $1)", "logdensity.t($4, $2, $3, $1)",
     {AS_IT_IS, AS_IT_IS, AS_PRECISION}, .serves = has_degrees},
    {"HalfStudentT", .law = "dt(0, $2, $1)", "log(2) + logdensity.t($3, 0, $2, $1)",
     {AS_IT_IS, AS_PRECISION}, "(0,)", can_truncate_with_degrees},
    {"TruncatedNormal", .law = "dnorm($1, $2)", NULL, {AS_IT_IS, AS_PRECISION},
     "($3, $4)", keeps_its_mass},
    {"Laplace", .law = "ddexp($1, $2)", "logdensity.dexp($3, $1, $2)", {AS_IT_IS, AS_RECIPROCAL}},
    {"Logistic", .law = "dlogis($1, $2)", "logdensity.logis($3, $1, $2)",
     {AS_IT_IS, AS_RECIPROCAL}},
    {"LogNormal", .law = "dlnorm($1, $2)", "logdensity.lnorm($3, $1, $2)",
     {AS_IT_IS, AS_PRECISION}},
    {"Exponential", .law = "dexp($1)", "logdensity.exp($2, $1)"},
    {"Gamma", .law = "dgamma($1, $2)", "logdensity.gamma($3, $1, $2)"},
    {"Chi2", .law = "dchisqr($1)", "logdensity.chisqr($2, $1)"},
    // `dweib` takes scale ^ -concentration, which leaves the range of a double at plausible values.
    {"Weibull", .law = "dggamma(1, $1, $2)", NULL, {AS_RECIPROCAL}},
    {"Pareto", .law = "dpar($2, $1)"},
    {"FisherSnedecor", .law = "df($1, $2)", .serves = is_modern},
    {"Uniform", .law = "dunif($1, $2)"},
    {"Beta", .law = "dbeta($1, $2)", "logdensity.beta($3, $1, $2)"},
    {"Bernoulli", "probs", "dbern($1)", "logdensity.bin($2, $1, 1)", {AS_IT_IS}, NULL, NULL},
    {"Bernoulli", "logits", "dbern($1)", NULL, {AS_PROBABILITY}, NULL, has_mild_logits},
    {"Binomial", "probs", .law = "dbin($2, $1)", "logdensity.bin($3, $2, $1)"},
    {"Binomial", "logits", "dbin($2, $1)", NULL, {AS_IT_IS, AS_PROBABILITY}, NULL, has_mild_logits},
    {"Poisson", .law = "dpois($1)", "logdensity.pois($2, $1)"},
    {"Geometric", "probs", .law = "dnegbin($1, 1)", "logdensity.negbin($2, $1, 1)"},
    {"NegativeBinomial", "probs", "dnegbin($2, $1)", NULL, {AS_IT_IS, AS_COMPLEMENT}, NULL,
     has_large_chance},
    {"Categorical", "probs", "dcat($1)", NULL, {AS_SHARES}, NULL, can_count_from_one},
    {"Dirichlet", .law = "ddirch($1)", .serves = is_latent},
    {"Multinomial", "probs", "dmulti($2, $1)", NULL, {AS_IT_IS, AS_SHARES}, NULL, has_fixed_total},
    {"MultivariateNormal", "precision_matrix", .law = "dmnorm($1, $2)"},
    {"MultivariateNormal", "covariance_matrix", .law = "dmnorm($1, $2)", NULL,
     {AS_IT_IS, AS_INVERSE}},
};
// clang-format on

const GraphNative *graph_native(const Family *family) {
    return NATIVE_ROW(family, NATIVES);
}

bool graph_has_density(const Family *family, IrMeasure measure) {
    const GraphNative *native = measure == MEASURE_LOG_DENSITY ? graph_native(family) : NULL;
    return native != NULL && native->density != NULL;
}

// The other exceptions are about densities. A truncation is left to the recipe, which is exact.
bool graph_has_draw(const GraphDialect *dialect, const Family *family) {
    const GraphNative *native = graph_native(family);
    bool differs = dialect->is_classic && text_among(family->name, "StudentT FisherSnedecor");
    return native != NULL && native->bounds == NULL && !differs;
}

bool graph_has_site(const GraphDialect *dialect, const IrStatement *site, const IrRanges *ranges) {
    const GraphNative *native = graph_native(site->law->family);
    return native != NULL && (native->serves == NULL || native->serves(dialect, site, ranges));
}
