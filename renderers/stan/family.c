#include "renderers/stan/family.h"

#include "renderers/common/native.h"

// Some that Stan has are left to the catalogue: its categorical_logit refuses minus infinity, its
// multinomial takes the total from the point, and its ordered_probit loses the tails. So are most
// tails: Stan often takes one as the log of 1 less the other, which is minus infinity too soon.
static const StanFamily FAMILIES[] = {
    {"Normal", .call = "normal_lpdf($1 | $2, $3)"},
    {"Cauchy", .call = "cauchy_lpdf($1 | $2, $3)", .general_call = "far_cauchy_lpdf($1 | $2, $3)",
     .overflows = true},
    {"Laplace", .call = "double_exponential_lpdf($1 | $2, $3)"},
    {"Logistic", .call = "logistic_lpdf($1 | $2, $3)"},
    {"Gumbel", .call = "gumbel_lpdf($1 | $2, $3)"},
    {"StudentT", .call = "student_t_lpdf($1 | $2, $3, $4)"},

    {"HalfNormal", .call = "normal_lpdf($1 | 0.0, $2)", .is_folded = true, .scores_outside = true},
    {"HalfCauchy", .call = "cauchy_lpdf($1 | 0.0, $2)",
     .general_call = "far_cauchy_lpdf($1 | 0.0, $2)", .overflows = true, .is_folded = true,
     .scores_outside = true},
    {"HalfStudentT", .call = "student_t_lpdf($1 | $2, 0.0, $3)", .is_folded = true,
     .scores_outside = true},
    {"Exponential", .call = "exponential_lpdf($1 | $2)",
     .lower_tail = "log1m_exp(exponential_lccdf($1 | $2))",
     .upper_tail = "exponential_lccdf($1 | $2)"},
    {"Gamma", .call = "gamma_lpdf($1 | $2, $3)"},
    {"Chi2", .call = "chi_square_lpdf($1 | $2)"},
    {"InverseGamma", .call = "inv_gamma_lpdf($1 | $2, $3)"},
    {"LogNormal", .call = "lognormal_lpdf($1 | $2, $3)",
     .lower_tail = "normal_lcdf(log($1) | $2, $3)",
     .upper_tail = "normal_lcdf(-log($1) | -%2, $3)"},
    {"Weibull", .call = "weibull_lpdf($1 | $3, $2)",
     .lower_tail = "log1m_exp(weibull_lccdf($1 | $3, $2))",
     .upper_tail = "weibull_lccdf($1 | $3, $2)"},
    {"Frechet", .call = "frechet_lpdf($1 | $3, $2)"},
    {"Pareto", .call = "pareto_lpdf($1 | $2, $3)"},
    {"Uniform", .call = "uniform_lpdf($1 | $2, $3)", .scores_outside = true},
    {"Beta", .call = "beta_lpdf($1 | $2, $3)"},

    {"Bernoulli", "probs", .call = "bernoulli_lpmf($1 | $2)", .edge_test = "%2 == 1 - %1",
     .edge_value = "negative_infinity()"},
    {"Bernoulli", "logits", .call = "bernoulli_logit_lpmf($1 | $2)"},
    {"Binomial", "probs", .call = "binomial_lpmf($1 | $2, $3)",
     .edge_test = "(%3 == 0 && %1 > 0) || (%3 == 1 && %1 < %2)",
     .edge_value = "negative_infinity()"},
    {"Binomial", "logits", .call = "binomial_logit_lpmf($1 | $2, $3)"},
    {"BetaBinomial", .call = "beta_binomial_lpmf($1 | $2, $3, $4)"},
    {"Poisson", .call = "poisson_lpmf($1 | $2)", .edge_test = "%2 == 0 && %1 == 0",
     .edge_value = "0.0"},
    {"NegativeBinomial", "probs", .call = "neg_binomial_lpmf($1 | $2, inv($3) - 1.0)",
     .general_call = "successes_lpmf($1 | $2, %3 / (1.0 - %3))"},
    {"NegativeBinomial", "logits", .call = "neg_binomial_lpmf($1 | $2, exp(-%3))",
     .general_call = "successes_lpmf($1 | $2, exp($3))"},
    {"Categorical", "probs", .call = "categorical_lpmf($1 | $2)",
     .general_call = "log(%2[$1] / sum($2))", .edge_test = "%2[$1] == 0",
     .edge_value = "negative_infinity()"},
    {"OrderedLogistic", .call = "ordered_logistic_lpmf($1 | $2, $3)"},

    {"MultivariateNormal", "covariance_matrix", .call = "multi_normal_lpdf($1 | $2, $3)"},
    {"MultivariateNormal", "precision_matrix", .call = "multi_normal_prec_lpdf($1 | $2, $3)"},
    {"MultivariateNormal", "scale_tril", .call = "multi_normal_cholesky_lpdf($1 | $2, $3)"},
    {"MultivariateStudentT", "covariance_matrix", .call = "multi_student_t_lpdf($1 | $2, $3, $4)"},
    {"MultivariateStudentT", "scale_tril",
     .call = "multi_student_t_cholesky_lpdf($1 | $2, $3, $4)"},
    {"Wishart", "covariance_matrix", .call = "wishart_lpdf($1 | $2, $3)"},
    {"Wishart", "precision_matrix", .call = "wishart_lpdf($1 | $2, inverse_spd($3))"},
    {"Wishart", "scale_tril",
     .call = "wishart_lpdf($1 | $2, multiply_lower_tri_self_transpose($3))"},
    {"InverseWishart", .call = "inv_wishart_lpdf($1 | $2, chol2inv($3))"},
    {"LKJCorrelationFactor", .call = "lkj_corr_cholesky_lpdf($1 | $2)", .scores_outside = true},
    {"Dirichlet", .call = "dirichlet_lpdf($1 | $2)"},
    {"LKJCholesky", .call = "lkj_corr_cholesky_lpdf($1 | $2)", .scores_outside = true},
};

const StanFamily *stan_family(const Family *family) {
    return NATIVE_ROW(family, FAMILIES);
}
