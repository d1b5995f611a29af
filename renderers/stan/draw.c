// Draws in `generated quantities`, by Stan's own samplers. Any other family comes as its recipe.
#include "renderers/stan/printer.h"

#include "renderers/common/native.h"

typedef struct {
    const char *name, *keywords; // see native.h
    // See code_fill. The parameters come in the catalogue's order, and then a draw's first extent.
    const char *call;
    // For a scalar that may be zero, or weights that may not sum to 1, if `call` refuses those.
    const char *general_call;
} Sampler;

static const Sampler SAMPLERS[] = {
    {"Normal", .call = "normal_rng($1, $2)"},
    {"Cauchy", .call = "cauchy_rng($1, $2)"},
    {"Laplace", .call = "double_exponential_rng($1, $2)"},
    {"Logistic", .call = "logistic_rng($1, $2)"},
    {"Gumbel", .call = "gumbel_rng($1, $2)"},
    {"StudentT", .call = "student_t_rng($1, $2, $3)"},

    {"HalfNormal", .call = "abs(normal_rng(0.0, $1))"},
    {"HalfCauchy", .call = "abs(cauchy_rng(0.0, $1))"},
    {"HalfStudentT", .call = "abs(student_t_rng($1, 0.0, $2))"},
    {"Exponential", .call = "exponential_rng($1)"},
    {"Gamma", .call = "gamma_rng($1, $2)"},
    {"Chi2", .call = "chi_square_rng($1)"},
    {"InverseGamma", .call = "inv_gamma_rng($1, $2)"},
    {"LogNormal", .call = "lognormal_rng($1, $2)"},
    {"Weibull", .call = "weibull_rng($2, $1)"},
    {"Frechet", .call = "frechet_rng($2, $1)"},
    {"Pareto", .call = "pareto_rng($1, $2)"},
    {"Uniform", .call = "uniform_rng($1, $2)"},
    {"Beta", .call = "beta_rng($1, $2)"},

    {"Bernoulli", "probs", .call = "bernoulli_rng($1)"},
    {"Bernoulli", "logits", .call = "bernoulli_rng(inv_logit($1))"},
    {"Binomial", "probs", .call = "binomial_rng($1, $2)"},
    {"Binomial", "logits", .call = "binomial_rng($1, inv_logit($2))"},
    {"BetaBinomial", .call = "beta_binomial_rng($1, $2, $3)"},
    {"Poisson", .call = "poisson_rng($1)", .general_call = "%1 == 0 ? 0 : poisson_rng($1)"},
    {"NegativeBinomial", "probs", .call = "neg_binomial_rng($1, inv($2) - 1.0)",
     .general_call = "%1 == 0 || %2 == 0 ? 0 : neg_binomial_rng($1, inv($2) - 1.0)"},
    {"Categorical", "probs", .call = "categorical_rng($1) - 1",
     .general_call = "categorical_rng(%1 / sum($1)) - 1"},
    {"OrderedLogistic", .call = "ordered_logistic_rng($1, $2) - 1"},
    {"Multinomial", "probs", .call = "multinomial_rng(%2 / sum($2), $1)"},

    {"MultivariateNormal", "covariance_matrix", .call = "multi_normal_rng($1, $2)"},
    {"MultivariateNormal", "precision_matrix", .call = "multi_normal_rng($1, inverse_spd($2))"},
    {"MultivariateNormal", "scale_tril", .call = "multi_normal_cholesky_rng($1, $2)"},
    {"Dirichlet", .call = "dirichlet_rng($1)"},
    {"LKJCholesky", .call = "lkj_corr_cholesky_rng($2, $1)"},
};

static const Sampler *sampler_of(const Family *family) {
    return NATIVE_ROW(family, SAMPLERS);
}

bool stan_has_draw(const Family *family) {
    return sampler_of(family) != NULL;
}

static Code call_sampler(Printer *printer, const IrStatement *draw) {
    IrExpressions parameters = draw->law->operands;
    Code *arguments = ARENA_ARRAY(printer->arena, Code, parameters.count + 1);
    for (size_t i = 0; i < parameters.count; i++) {
        arguments[i] = stan_whole(printer, parameters.items[i], NULL).code;
    }
    QiecShape shape = draw->variable->shape;
    if (shape.rank > draw->indices.count) {
        arguments[parameters.count] = stan_extent(printer, shape.items[draw->indices.count]);
    }
    const Sampler *row = sampler_of(draw->law->family);
    bool is_general = row->general_call != NULL && !stan_arguments_suit_call(printer, draw->law);
    return code_fill(printer->arena, is_general ? row->general_call : row->call, arguments);
}

void stan_write_draw(Printer *printer, const IrStatement *draw, bool declares) {
    if (draw->indices.count == 0) {
        stan_write_whole(printer, draw->variable, declares, call_sampler(printer, draw));
        return;
    }
    if (declares) {
        stan_declare(printer, draw->variable);
    }
    stan_open_loops(printer, draw->indices);
    const IrExpression *rest = stan_rest_of(printer, draw->variable, draw->indices);
    Term place =
        stan_term(printer, ir_array_body(rest), stan_sweep(printer, ir_array_indices(rest), NULL));
    Code value = call_sampler(printer, draw);
    writer_line(printer->writer, "%s = %s;", place.code.text, value.text);
    stan_close_loops(printer, draw->indices.count);
}
