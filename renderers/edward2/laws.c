// The families whose density in TensorFlow Probability is the source's, also in the tails and at
// the edges of their parameters. The others become classes of the output's own.
#include "renderers/edward2/renderer.h"

extern const char EMBEDDED_EDWARD2_PRELUDE_PY[];

// Each pattern is one call of a class in `tfd`, which a site takes from `ed` instead. Arguments go
// by keyword, since many classes have another order, or take logits first. Counts are reals.
static const PythonFamily FAMILIES[] = {
    {"Normal", .plain = "tfd.Normal(loc=$1, scale=$2)"},
    // tfd.Cauchy and tfd.HalfCauchy overflow far out, where the density does not.
    {"Cauchy", .plain = "tfd.StudentT(df=1.0, loc=$1, scale=$2)"},
    {"Laplace", .plain = "tfd.Laplace(loc=$1, scale=$2)"},
    {"Logistic", .plain = "tfd.Logistic(loc=$1, scale=$2)"},
    {"Gumbel", .plain = "tfd.Gumbel(loc=$1, scale=$2)"},
    {"StudentT", .plain = "tfd.StudentT(df=$1, loc=$2, scale=$3)"},

    {"HalfNormal", .plain = "tfd.HalfNormal(scale=$1)"},
    {"HalfCauchy", .plain = "tfd.HalfStudentT(df=1.0, loc=0.0, scale=$1)"},
    {"HalfStudentT", .plain = "tfd.HalfStudentT(df=$1, loc=0.0, scale=$2)"},
    {"Exponential", .plain = "tfd.Exponential(rate=$1)"},
    {"Gamma", .plain = "tfd.Gamma(concentration=$1, rate=$2)"},
    {"Chi2", .plain = "tfd.Chi2(df=$1)"},
    {"InverseGamma", .plain = "tfd.InverseGamma(concentration=$1, scale=$2)"},
    {"InverseGaussian", .plain = "tfd.InverseGaussian(loc=$1, concentration=$2)"},
    {"LogNormal", .plain = "tfd.LogNormal(loc=$1, scale=$2)"},
    {"Weibull", .plain = "tfd.Weibull(concentration=$2, scale=$1)"},
    {"Pareto", .plain = "tfd.Pareto(concentration=$2, scale=$1)"},

    {"Uniform", .plain = "tfd.Uniform(low=$1, high=$2)"},
    {"Beta", .plain = "tfd.Beta(concentration1=$1, concentration0=$2)"},
    {"LogitNormal", .plain = "tfd.LogitNormal(loc=$1, scale=$2)"},

    {"Bernoulli", "probs", .plain = "tfd.Bernoulli(probs=$1)",
     .exact = "tfd.Bernoulli(probs=_held($1, 1.0))"},
    {"Bernoulli", "logits", .plain = "tfd.Bernoulli(logits=$1)"},
    {"Categorical", "probs", .plain = "tfd.Categorical(probs=$1)",
     .exact = "tfd.Categorical(probs=_held($1))"},
    {"Categorical", "logits", .plain = "tfd.Categorical(logits=$1)"},
    {"Binomial", "probs", .plain = "tfd.Binomial(total_count=_real($1), probs=$2)",
     .exact = "tfd.Binomial(total_count=_real($1), probs=_held($2, 1.0))"},
    {"Binomial", "logits", .plain = "tfd.Binomial(total_count=_real($1), logits=$2)"},
    {"Geometric", "probs", .plain = "tfd.Geometric(probs=$1)",
     .exact = "tfd.Geometric(probs=_held($1, 1.0))"},
    {"Poisson", .plain = "tfd.Poisson(rate=$1)", .exact = "tfd.Poisson(rate=_held($1))"},

    {"MultivariateNormal", "covariance_matrix",
     .plain = "tfd.MultivariateNormalTriL(loc=$1, scale_tril=tf.linalg.cholesky($2))"},
    {"MultivariateNormal", "scale_tril",
     .plain = "tfd.MultivariateNormalTriL(loc=$1, scale_tril=$2)"},
    {"Dirichlet", .plain = "tfd.Dirichlet(concentration=$1)"},
    {"Multinomial", "probs", .plain = "tfd.Multinomial(total_count=_real($1), probs=$2)",
     .exact = "tfd.Multinomial(total_count=_real($1), logits=_log($2))"},
    {"Multinomial", "logits", .plain = "tfd.Multinomial(total_count=_real($1), logits=$2)"},
    {"DirichletMultinomial",
     .plain = "tfd.DirichletMultinomial(total_count=_real($1), concentration=$2)"},
    {"LKJCholesky", .plain = "tfd.CholeskyLKJ(dimension=$2, concentration=$1)"},
};

static const char *const ROW_TESTS[] = {
    [SUPPORT_SIMPLEX] = "_is_simplex($1)",
    [SUPPORT_CORRELATION_FACTOR] = "_is_correlation_factor($1)",
    [SUPPORT_POSITIVE_DEFINITE] = "_is_positive_definite($1)",
    [SUPPORT_COMPOSITION] = "_is_composition($1, $2)",
};

const PythonDialect EDWARD2_DIALECT = {
    .prelude = EMBEDDED_EDWARD2_PRELUDE_PY,
    .spellings = &EDWARD2_SPELLINGS,
    .function_name = "model",
    .all_inputs_optional = true,
    .scan = "_scan",
    .call = "_run($1, dtype=$2, shape=$3)",
    .condition = "$1",
    .families = FAMILIES,
    .family_count = COUNT_OF(FAMILIES),
    .positive = "_positive($1)",
    .density = "_log_prob($1, $2)",
    .guarded_density = "_log_prob_inside($1, $2, $3)",
    .row_tests = ROW_TESTS,
    .close_body = edward2_close_body,
    .write_sample = edward2_write_sample,
    .write_observation = edward2_write_observation,
    .write_score = edward2_write_score,
    .noise_reads_counter = true,
    .noise = edward2_noise,
};
