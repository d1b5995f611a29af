// The families that are Pyro's own, or need only a more exact density; and the rest of the dialect.
#include "renderers/pyro/pyro.h"

extern const char EMBEDDED_PYRO_PRELUDE_PY[];

// A plain number takes the type of a law's first tensor, so counts are passed as reals.
static const PythonFamily FAMILIES[] = {
    {"Normal", .plain = "dist.Normal($1, $2)", .exact = "_Normal($1, $2)", .is_fragile = true},
    {"Cauchy", .plain = "_Cauchy($1, $2)"},
    {"Laplace", .plain = "dist.Laplace($1, $2)"},
    {"Logistic", .plain = "dist.Logistic($1, $2)"},
    {"Gumbel", .plain = "dist.Gumbel($1, $2)"},
    {"StudentT", .plain = "_StudentT($1, $2, $3)"},

    {"HalfNormal", .plain = "dist.HalfNormal($1)", .exact = "_HalfNormal($1)", .is_fragile = true},
    {"HalfCauchy", .plain = "_HalfCauchy($1)"},
    {"Exponential", .plain = "dist.Exponential($1)"},
    {"Gamma", .plain = "dist.Gamma($1, $2)"},
    {"Chi2", .plain = "dist.Chi2($1)"},
    {"InverseGamma", .plain = "dist.InverseGamma($1, $2)"},
    {"LogNormal", .plain = "dist.LogNormal($1, $2)", .exact = "_LogNormal($1, $2)",
     .is_fragile = true},
    {"Weibull", .plain = "_Weibull($1, $2)"},
    {"Pareto", .plain = "dist.Pareto($1, $2)"},
    {"FisherSnedecor", .plain = "dist.FisherSnedecor($1, $2)"},

    {"Uniform", .plain = "dist.Uniform($1, $2)"},
    {"Beta", .plain = "dist.Beta($1, $2)"},

    {"Bernoulli", "probs", .plain = "dist.Bernoulli($1)", .exact = "_Bernoulli($1)",
     .is_fragile = true},
    {"Bernoulli", "logits", .plain = "dist.Bernoulli(logits=$1)"},
    {"Categorical", "probs", .plain = "dist.Categorical(logits=_log($1))"},
    {"Categorical", "logits", .plain = "dist.Categorical(logits=$1)"},
    {"Binomial", "probs", .plain = "dist.Binomial(_real($1), $2)",
     .exact = "_Binomial(_real($1), $2)", .is_fragile = true},
    {"Binomial", "logits", .plain = "dist.Binomial(_real($1), logits=$2)"},
    {"BetaBinomial", .plain = "dist.BetaBinomial($2, $3, _real($1))"},
    {"Poisson", .plain = "dist.Poisson($1)", .exact = "_Poisson($1)"},

    {"MultivariateNormal", "covariance_matrix", .plain = "dist.MultivariateNormal($1, $2)"},
    {"MultivariateNormal", "precision_matrix",
     .plain = "dist.MultivariateNormal($1, precision_matrix=$2)"},
    {"MultivariateNormal", "scale_tril", .plain = "dist.MultivariateNormal($1, scale_tril=$2)"},
    {"LowRankMVN", .plain = "dist.LowRankMultivariateNormal($1, $2, $3)"},
    {"Dirichlet", .plain = "dist.Dirichlet($1)"},
    {"Multinomial", "probs", .plain = "_Multinomial($1, _log($2))"},
    {"Multinomial", "logits", .plain = "_Multinomial($1, $2)"},
    {"LKJCholesky", .plain = "_LKJCholesky($2, $1)"},
    {"LKJCorrelationFactor", .plain = "_LKJCholesky($2, $1)"},
};

static const char *const ROW_TESTS[] = {
    [SUPPORT_SIMPLEX] = "_is_simplex($1)",
    [SUPPORT_CORRELATION_FACTOR] = "constraints.corr_cholesky.check($1)",
    [SUPPORT_POSITIVE_DEFINITE] = "constraints.positive_definite.check($1)",
    [SUPPORT_COMPOSITION] = "_is_composition($1, $2)",
};

const PythonDialect PYRO_DIALECT = {
    .prelude = EMBEDDED_PYRO_PRELUDE_PY,
    .spellings = &PYRO_SPELLINGS,
    .function_name = "model",
    .call = "_run($1)",
    .condition = "$1",
    .families = FAMILIES,
    .family_count = COUNT_OF(FAMILIES),
    .positive = "_positive($1)",
    .bool_point = "_real($1)",
    .density = "$1.log_prob($2)",
    .guarded_density = "_log_prob($1, $2, $3)",
    .row_tests = ROW_TESTS,
    .open_body = pyro_open_body,
    .enter = plated_enter,
    .write_sample = plated_write_sample,
    .write_observation = plated_write_observation,
    .write_score = plated_write_score,
    .keep = plated_keep,
    .noise = plated_noise,
};
