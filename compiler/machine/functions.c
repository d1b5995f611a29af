#include "machine/functions.h"

#include <math.h>

#include "machine/special.h"

static double negate(double x) {
    return -x;
}

static double same(double x) {
    return x;
}

static double reciprocal(double x) {
    return 1 / x;
}

static double reciprocal_root(double x) {
    return 1 / sqrt(x);
}

static double square(double x) {
    return x * x;
}

static double sign(double x) {
    return isnan(x) ? x : (double)((x > 0) - (x < 0));
}

static double log_sigmoid(double x) {
    return -special_softplus(-x);
}

static double softsign(double x) {
    return x / (1 + fabs(x));
}

static double relu(double x) {
    return x < 0 ? 0 : x;
}

static double relu6(double x) {
    return x > 6 ? 6 : relu(x);
}

static double elu(double x) {
    return x < 0 ? expm1(x) : x;
}

static double selu(double x) {
    return 1.0507009873554805 * (x < 0 ? 1.6732632423543772 * expm1(x) : x);
}

static double gelu(double x) {
    return x * exp(special_log_ndtr(x));
}

static double silu(double x) {
    return x * special_sigmoid(x);
}

static double mish(double x) {
    return x * tanh(special_softplus(x));
}

static double log_probability(double x) {
    return x <= 1 ? log(x) : NAN;
}

static double positive_parameter(double x) {
    return x > 0 && isfinite(x) ? x : NAN;
}

static double observation_weight(double x) {
    return x >= 0 && isfinite(x) ? x : NAN;
}

static double add(double x, double y) {
    return x + y;
}

static double subtract(double x, double y) {
    return x - y;
}

static double multiply(double x, double y) {
    return x * y;
}

static double divide(double x, double y) {
    return x / y;
}

static double least(double x, double y) {
    return x < y || isnan(x) ? x : y;
}

static double greatest(double x, double y) {
    return x > y || isnan(x) ? x : y;
}

static double scale_weight(double x, double y) {
    return x == 0 ? 0 : x * y;
}

static double xlogy(double x, double y) {
    return scale_weight(x, log(y));
}

static double xlog1py(double x, double y) {
    return scale_weight(x, log1p(y));
}

static double interval_upper(double x, double y) {
    return y > x && isfinite(y) ? y : NAN;
}

static const RealFunction FUNCTIONS[PRIMITIVE_COUNT] = {
    [PRIMITIVE_ADD] = {.binary = add},
    [PRIMITIVE_SUBTRACT] = {.binary = subtract},
    [PRIMITIVE_MULTIPLY] = {.binary = multiply},
    [PRIMITIVE_DIVIDE] = {.binary = divide},
    [PRIMITIVE_NEGATE] = {.unary = negate},
    [PRIMITIVE_WEIGHT] = {.unary = same},
    [PRIMITIVE_WEIGHT_VALUE] = {.unary = same},
    [PRIMITIVE_SCALE_WEIGHT] = {.binary = scale_weight},
    [PRIMITIVE_ABS] = {.unary = fabs},
    [PRIMITIVE_MIN] = {.binary = least},
    [PRIMITIVE_MAX] = {.binary = greatest},
    [PRIMITIVE_POW] = {.binary = pow},
    [PRIMITIVE_EXP] = {.unary = exp},
    [PRIMITIVE_EXPM1] = {.unary = expm1},
    [PRIMITIVE_LOG] = {.unary = log},
    [PRIMITIVE_LOG1P] = {.unary = log1p},
    [PRIMITIVE_LOG2] = {.unary = log2},
    [PRIMITIVE_LOG10] = {.unary = log10},
    [PRIMITIVE_SQRT] = {.unary = sqrt},
    [PRIMITIVE_SQUARE] = {.unary = square},
    [PRIMITIVE_RECIPROCAL] = {.unary = reciprocal},
    [PRIMITIVE_SIGN] = {.unary = sign},
    [PRIMITIVE_SIN] = {.unary = sin},
    [PRIMITIVE_COS] = {.unary = cos},
    [PRIMITIVE_TAN] = {.unary = tan},
    [PRIMITIVE_ASIN] = {.unary = asin},
    [PRIMITIVE_ACOS] = {.unary = acos},
    [PRIMITIVE_ATAN] = {.unary = atan},
    [PRIMITIVE_SINH] = {.unary = sinh},
    [PRIMITIVE_COSH] = {.unary = cosh},
    [PRIMITIVE_TANH] = {.unary = tanh},
    [PRIMITIVE_ASINH] = {.unary = asinh},
    [PRIMITIVE_ACOSH] = {.unary = acosh},
    [PRIMITIVE_ATANH] = {.unary = atanh},
    [PRIMITIVE_ERF] = {.unary = erf},
    [PRIMITIVE_ERFC] = {.unary = erfc},
    [PRIMITIVE_LGAMMA] = {.unary = lgamma},
    [PRIMITIVE_FLOOR] = {.unary = floor},
    [PRIMITIVE_CEIL] = {.unary = ceil},
    [PRIMITIVE_TRUNC] = {.unary = trunc},
    [PRIMITIVE_SOFTSIGN] = {.unary = softsign},
    [PRIMITIVE_RELU] = {.unary = relu},
    [PRIMITIVE_RELU6] = {.unary = relu6},
    [PRIMITIVE_ELU] = {.unary = elu},
    [PRIMITIVE_SELU] = {.unary = selu},
    [PRIMITIVE_GELU] = {.unary = gelu},
    [PRIMITIVE_SILU] = {.unary = silu},
    [PRIMITIVE_MISH] = {.unary = mish},
    [PRIMITIVE_RSQRT] = {.unary = reciprocal_root},
    [PRIMITIVE_ROUND] = {.unary = nearbyint},
    [PRIMITIVE_LOGSIGMOID] = {.unary = log_sigmoid},
    [PRIMITIVE_ERFINV] = {.unary = special_erfinv},
    [PRIMITIVE_DIGAMMA] = {.unary = special_digamma},
    [PRIMITIVE_LOG1MEXP] = {.unary = special_log1mexp},
    [PRIMITIVE_LOG_NDTR] = {.unary = special_log_ndtr},
    [PRIMITIVE_SIGMOID] = {.unary = special_sigmoid},
    [PRIMITIVE_SOFTPLUS] = {.unary = special_softplus},
    [PRIMITIVE_XLOGY] = {.binary = xlogy},
    [PRIMITIVE_XLOG1PY] = {.binary = xlog1py},
    [PRIMITIVE_LOG_BETA] = {.binary = special_log_beta},
    [PRIMITIVE_LOG_CHOOSE] = {.binary = special_log_choose},
    [PRIMITIVE_LOG_DIFF_EXP] = {.binary = special_log_diff_exp},
    [PRIMITIVE_LOG_GAMMA_P] = {.binary = special_log_gamma_p},
    [PRIMITIVE_LOG_GAMMA_Q] = {.binary = special_log_gamma_q},
    [PRIMITIVE_LOG_BETA_INC] = {.ternary = special_log_beta_inc},
    [PRIMITIVE_LOG_PROBABILITY] = {.unary = log_probability, .guard = "a number between 0 and 1"},
    [PRIMITIVE_POSITIVE_PARAMETER] = {.unary = positive_parameter,
                                      .guard = "a positive and finite number"},
    [PRIMITIVE_OBSERVATION_WEIGHT] = {.unary = observation_weight,
                                      .guard = "a finite number that is not negative"},
    [PRIMITIVE_INTERVAL_UPPER] = {.binary = interval_upper,
                                  .guard = "a finite upper end above the lower one"},
};

const RealFunction *real_function(Primitive primitive) {
    return &FUNCTIONS[primitive];
}
