// The families whose density in PyMC is the source's, also in the tails and with no flags set.
// The others become classes of the output's own; docs/targets/pymc.md says why, where PyMC has one.
#include "renderers/pymc/renderer.h"

extern const char EMBEDDED_PYMC_PRELUDE_PY[];

// Each pattern is one call of a class's `dist`, which a site turns into a call of the class.
static const PythonFamily FAMILIES[] = {
    {"Normal", .plain = "pm.Normal.dist(mu=$1, sigma=$2)"},
    {"Laplace", .plain = "pm.Laplace.dist(mu=$1, b=$2)"},
    {"Gumbel", .plain = "pm.Gumbel.dist(mu=$1, beta=$2)"},

    {"HalfNormal", .plain = "pm.HalfNormal.dist(sigma=$1)"},
    {"Exponential", .plain = "pm.Exponential.dist(lam=$1)"},
    {"Gamma", .plain = "pm.Gamma.dist(alpha=$1, beta=$2)"},
    {"Chi2", .plain = "pm.ChiSquared.dist(nu=$1)"},
    {"InverseGamma", .plain = "pm.InverseGamma.dist(alpha=$1, beta=$2)"},
    {"InverseGaussian", .plain = "pm.Wald.dist(mu=$1, lam=$2)"},
    {"LogNormal", .plain = "pm.LogNormal.dist(mu=$1, sigma=$2)"},
    {"Pareto", .plain = "pm.Pareto.dist(alpha=$2, m=$1)"},

    {"Uniform", .plain = "pm.Uniform.dist(lower=$1, upper=$2)"},
    {"Beta", .plain = "pm.Beta.dist(alpha=$1, beta=$2)"},

    {"Bernoulli", "probs", .plain = "pm.Bernoulli.dist(p=$1)",
     .exact = "pm.Bernoulli.dist(p=_chance($1))"},
    {"Categorical", "probs", .plain = "pm.Categorical.dist(p=$1)",
     .exact = "pm.Categorical.dist(p=_shares($1))", .knows_upper_bound = true},
    {"Binomial", "probs", .plain = "pm.Binomial.dist(n=$1, p=$2)",
     .exact = "pm.Binomial.dist(n=$1, p=_chance($2))", .knows_upper_bound = true},
    {"BetaBinomial", .plain = "pm.BetaBinomial.dist(n=$1, alpha=$2, beta=$3)",
     .knows_upper_bound = true},
    {"Poisson", .plain = "pm.Poisson.dist(mu=$1)", .exact = "pm.Poisson.dist(mu=_held($1))"},

    {"MultivariateNormal", "covariance_matrix", .plain = "pm.MvNormal.dist(mu=$1, cov=$2)"},
    {"Dirichlet", .plain = "pm.Dirichlet.dist(a=$1)"},
    {"Multinomial", "probs", .plain = "pm.Multinomial.dist(n=$1, p=$2)",
     .exact = "pm.Multinomial.dist(n=$1, p=_shares($2))"},
    // PyMC lacks it, but the catalogue's samplers take it as given.
    {"LKJCholesky", .plain = "_LKJCholesky.dist($1, side=$2)"},
};

static const char *const ROW_TESTS[] = {
    [SUPPORT_SIMPLEX] = "_is_simplex($1)",
    [SUPPORT_CORRELATION_FACTOR] = "_is_correlation_factor($1)",
    [SUPPORT_POSITIVE_DEFINITE] = "_is_positive_definite($1)",
    [SUPPORT_COMPOSITION] = "_is_composition($1, $2)",
};

const PythonDialect PYMC_DIALECT = {
    .prelude = EMBEDDED_PYMC_PRELUDE_PY,
    .spellings = &PYMC_SPELLINGS,
    .function_name = "build_model",
    .decorator = "@_in_doubles",
    .all_inputs_optional = true,
    .scan = "_scan",
    .call = "_run($1)",
    .passed = "_settled($1)",
    .condition = "_settled($1).data",
    .families = FAMILIES,
    .family_count = COUNT_OF(FAMILIES),
    .density = "pm.logp($1, $2)",
    .guarded_density = "_logp($1, $2, $3)",
    .row_tests = ROW_TESTS,
    .open_body = pymc_open_body,
    .close_body = pymc_close_body,
    .write_sample = pymc_write_sample,
    .write_observation = pymc_write_observation,
    .write_score = pymc_write_score,
    .noise = pymc_noise,
};
