// The functions that a program may need and Stan lacks. Only those that it calls are written.
#include "renderers/stan/printer.h"

#include <string.h>

static const struct {
    const char *name;
    const char *text;
} HELPERS[] = {
    {"far_cauchy_lpdf", "// Unlike cauchy_lpdf, it does not overflow far out in a tail.\n"
                        "real far_cauchy_lpdf(real y, real mu, real sigma) {\n"
                        "  return -log(pi() * sigma) - 2 * log(hypot(1, (y - mu) / sigma));\n"
                        "}\n"},
    {"round_to_even", "// Unlike round, it takes a tie to the even neighbour.\n"
                      "real round_to_even(real x) {\n"
                      "  return abs(x - trunc(x)) == 0.5 ? 2 * round(x / 2) : round(x);\n"
                      "}\n"},
    {"successes_lpmf",
     "// Successes before r failures, given the odds of success. Unlike neg_binomial, it takes\n"
     "// an r or odds of zero.\n"
     "real successes_lpmf(int y, real r, real odds) {\n"
     "  if (r == 0 || odds == 0) {\n"
     "    return y == 0 ? -r * log1p(odds) : negative_infinity();\n"
     "  }\n"
     "  return neg_binomial_lpmf(y | r, inv(odds));\n"
     "}\n"},
    {"log_gamma_tail",
     "// The log of gamma_q if `above`, and else of gamma_p, by the trapezoid rule. Stan's own\n"
     "// underflow in the tails, and lose their gradients sooner.\n"
     "real log_gamma_tail(real a, real x, int above) {\n"
     "  if (x == 0 || is_inf(x)) {\n"
     "    return (x == 0) == above ? 0.0 : negative_infinity();\n"
     "  }\n"
     "  int beyond = x >= a + 1;\n"
     "  vector[48] t = linspaced_vector(48, -3.4, 4.12);\n"
     "  vector[48] s = exp(t - exp(-t)) / (beyond ? x - a + sqrt(a) : a + 1 - x + sqrt(x));\n"
     "  vector[48] h = beyond ? (a - 1) * log1p(s) - x * s : -(a + 1) * s - x * expm1(-s);\n"
     "  real area = 0.16 * dot_product(s .* (1 + exp(-t)), exp(h));\n"
     "  real near = a * log(x) - x - lgamma(a) + log(beyond ? area : (1 + x * area) / a);\n"
     "  return beyond == above ? near : log1m_exp(near);\n"
     "}\n"},
    {"log_inc_beta",
     "// The log of inc_beta, which underflows in the tails, by the trapezoid rule.\n"
     "real log_inc_beta(real p, real q, real x) {\n"
     "  if (p == 0 || q == 0 || x == 0 || x == 1) {\n"
     "    return p == 0 || (q != 0 && x == 1) ? 0.0 : negative_infinity();\n"
     "  }\n"
     "  int beyond = x * (p + q + 2) > p + 1;\n"
     "  real a = beyond ? q : p;\n"
     "  real b = beyond ? p : q;\n"
     "  real odds = beyond ? (1 - x) / x : x / (1 - x);\n"
     "  real slope = a + 1 - (b - 1) * odds + sqrt(b * odds * (1 + odds));\n"
     "  vector[48] t = linspaced_vector(48, -3.4, 4.12);\n"
     "  vector[48] s = exp(t - exp(-t)) / slope;\n"
     "  vector[48] h = (b - 1) * log1p(-odds * expm1(-s)) - (a + 1) * s;\n"
     "  real area = 0.16 * dot_product(s .* (1 + exp(-t)), exp(h));\n"
     "  real near = p * log(x) + q * log1m(x) - lbeta(a, b) + log1p((a + b) * odds * area);\n"
     "  return beyond ? log1m_exp(near - log(a)) : near - log(a);\n"
     "}\n"},
    {"log_sum_of_ways",
     "// Unlike log_sum_exp, it has a gradient when every term is minus infinity.\n"
     "real log_sum_of_ways(vector x) {\n"
     "  for (term in x) {\n"
     "    if (term != negative_infinity()) {\n"
     "      return log_sum_exp(x);\n"
     "    }\n"
     "  }\n"
     "  return negative_infinity();\n"
     "}\n"},
    {"sum_of_mixtures",
     "// The sum over the rows of log_sum_exp over the classes, given a vector for each class.\n"
     "real sum_of_mixtures(array[] vector terms) {\n"
     "  // Probabilities are faster than logs, if none overflows and no row's total underflows.\n"
     "  real top = negative_infinity();\n"
     "  for (term in terms) {\n"
     "    top = fmax(top, max(term));\n"
     "  }\n"
     "  if (top < 600) {\n"
     "    vector[rows(terms[1])] chance = exp(terms[1]);\n"
     "    for (k in 2:size(terms)) {\n"
     "      chance += exp(terms[k]);\n"
     "    }\n"
     "    if (min(chance) > 1e-260) {\n"
     "      return sum(log(chance));\n"
     "    }\n"
     "  }\n"
     "  real total = 0;\n"
     "  for (n in 1:rows(terms[1])) {\n"
     "    total += log_sum_exp(terms[:, n]);\n"
     "  }\n"
     "  return total;\n"
     "}\n"},
    {"forward_algorithm",
     "// Sums over every path of classes. All is in logs, `start` is for the class before the "
     "first\n"
     "// step, and `emission` has a row for each step.\n"
     "real forward_algorithm(vector start, matrix transition, matrix emission) {\n"
     "  int K = rows(start);\n"
     "  matrix[K, K] Gamma = exp(transition);\n"
     "  // hmm_marginal works in probabilities, so it loses a path that falls far behind. That is\n"
     "  // harmless only if any class can follow any other. It also wants rows that sum to 1.\n"
     "  if (min(transition) > -100 && max(abs(Gamma * ones_vector(K) - 1)) < 1e-9\n"
     "      && !is_inf(max(start))) {\n"
     "    real total = log_sum_exp(start);\n"
     "    matrix[K, rows(emission)] log_omega = emission';\n"
     "    for (t in 1:rows(emission)) {\n"
     "      real top = max(log_omega[:, t]);\n"
     "      if (top < -300 || top > 300) {\n"
     "        if (is_inf(top)) {\n"
     "          return top;\n"
     "        }\n"
     "        log_omega[:, t] -= top;\n"
     "        total += top;\n"
     "      }\n"
     "    }\n"
     "    return total + hmm_marginal(log_omega, Gamma, Gamma' * softmax(start));\n"
     "  }\n"
     "  vector[K] forward = start;\n"
     "  for (t in 1:rows(emission)) {\n"
     "    vector[K] before = forward;\n"
     "    for (k in 1:K) {\n"
     "      forward[k] = log_sum_of_ways(before + transition[:, k]) + emission[t, k];\n"
     "    }\n"
     "  }\n"
     "  return log_sum_exp(forward);\n"
     "}\n"},
    {"is_simplex", "int is_simplex(vector x) {\n"
                   "  return min(x) > 0 && abs(sum(x) - 1) <= 1e-6;\n"
                   "}\n"},
    {"is_correlation_factor",
     "int is_correlation_factor(matrix x) {\n"
     "  for (i in 2:rows(x)) {\n"
     "    if (max(abs(x[1:(i - 1), i])) != 0) {\n"
     "      return 0;\n"
     "    }\n"
     "  }\n"
     "  return min(diagonal(x)) > 0 && max(abs(sqrt(rows_dot_self(x)) - 1)) <= 1e-6;\n"
     "}\n"},
    {"is_positive_definite",
     "// By the pivots of an elimination, since cholesky_decompose would reject.\n"
     "int is_positive_definite(matrix x) {\n"
     "  matrix[rows(x), rows(x)] sizes = rep_matrix(abs(diagonal(x)), rows(x));\n"
     "  matrix[rows(x), rows(x)] rest = x;\n"
     "  for (k in 1:rows(x)) {\n"
     "    if (!(rest[k, k] > 0)) {\n"
     "      return 0;\n"
     "    }\n"
     "    rest = rest - col(rest, k) * rest[k] / rest[k, k];\n"
     "  }\n"
     "  return max(abs(x - x') - 1e-6 * (sizes + sizes')) <= 0;\n"
     "}\n"},
    {"checked_sum", "// Unlike +, it does not wrap around.\n"
                    "int checked_sum(int a, int b) {\n"
                    "  if (abs(1.0 * a + b) > 2147483647.0) {\n"
                    "    reject(\"checked_sum: \", a, \" + \", b, \" does not fit an int\");\n"
                    "  }\n"
                    "  return a + b;\n"
                    "}\n"},
    {"checked_product",
     "// Unlike *, it does not wrap around.\n"
     "int checked_product(int a, int b) {\n"
     "  if (abs(1.0 * a * b) > 2147483647.0) {\n"
     "    reject(\"checked_product: \", a, \" * \", b, \" does not fit an int\");\n"
     "  }\n"
     "  return a * b;\n"
     "}\n"},
    {"truncate_to_int",
     "// Rounds toward zero. Unlike to_int, it takes a value that depends on parameters.\n"
     "int truncate_to_int(real x) {\n"
     "  if (!(abs(x) < 2147483648.0)) {\n"
     "    reject(\"truncate_to_int: \", x, \" does not fit an int\");\n"
     "  }\n"
     "  int whole = 0;\n"
     "  int bit = 1073741824;\n"
     "  while (bit > 0) {\n"
     "    if (whole + bit <= abs(x)) {\n"
     "      whole += bit;\n"
     "    }\n"
     "    bit = bit %/% 2;\n"
     "  }\n"
     "  return x < 0 ? -whole : whole;\n"
     "}\n"},
};

bool stan_is_helper(const char *name) {
    for (size_t i = 0; i < COUNT_OF(HELPERS); i++) {
        if (text_equal(HELPERS[i].name, name)) {
            return true;
        }
    }
    return false;
}

// A comment has a line to itself, and may mention any name.
static bool calls(const char *text, const char *call) {
    const char *found = strstr(text, call);
    while (found != NULL) {
        const char *line = found;
        while (line > text && line[-1] != '\n') {
            line--;
        }
        if (!text_starts_with(writer_line_start(line), "//")) {
            return true;
        }
        found = strstr(found + strcspn(found, "\n"), call);
    }
    return false;
}

void stan_write_helpers(Writer *writer, const char *const *texts, size_t count) {
    bool is_called[COUNT_OF(HELPERS)] = {0};
    // A helper calls only those before it.
    for (size_t helper = COUNT_OF(HELPERS); helper-- > 0;) {
        const char *call = text_format(writer->out->arena, "%s(", HELPERS[helper].name);
        for (size_t i = 0; i < count; i++) {
            is_called[helper] |= calls(texts[i], call);
        }
        for (size_t later = helper + 1; later < COUNT_OF(HELPERS); later++) {
            is_called[helper] |= is_called[later] && calls(HELPERS[later].text, call);
        }
    }
    for (size_t helper = 0; helper < COUNT_OF(HELPERS); helper++) {
        if (is_called[helper]) {
            writer_blank(writer);
            writer_line(writer, "%s", HELPERS[helper].text);
        }
    }
}
