// The beta function and the incomplete gamma and beta functions, all as logs. For large arguments
// the leading terms of Stirling's formula are cancelled by algebra, so that no digits go with them.
#include <float.h>
#include <math.h>
#include <stdbool.h>

#include "machine/special.h"

// From here on, stirling_rest is good to the last digit.
static const double LARGE = 15;

// Near the mean, series and fractions take some sqrt(shape) terms. Past this they give NaN.
enum { MOST_TERMS = 20 * 1000 * 1000 };

// lgamma(x) less (x - 1/2) log x - x + log sqrt(2 pi).
static double stirling_rest(double x) {
    double w = 1 / (x * x);
    return (1. / 12 - w * (1. / 360 - w * (1. / 1260 - w * (1. / 1680 - w * (1. / 1188))))) / x;
}

// count log(count / mean) + mean - count, whose terms nearly cancel when the two are close.
static double deviance(double count, double mean) {
    double ratio = (count - mean) / (count + mean);
    if (fabs(ratio) > 0.2) {
        double quotient = count / mean;
        return count * (isnormal(quotient) ? log(quotient) : log(count) - log(mean)) + mean - count;
    }
    // log(count / mean) is twice the inverse hyperbolic tangent of the ratio.
    double power = ratio;
    double series = 0;
    for (int odd = 3; odd < 28; odd += 2) {
        power *= ratio * ratio;
        series += power / odd;
    }
    return (count - mean) * ratio + 2 * count * series;
}

double special_log_beta(double a, double b) {
    double small = a < b ? a : b;
    double big = a < b ? b : a;
    double total = a + b;
    if (!(small > 0)) {
        return small == 0 ? INFINITY : NAN;
    }
    if (big < LARGE) {
        return lgamma(a) + lgamma(b) - lgamma(total);
    }
    double shared = stirling_rest(big) - stirling_rest(total) - (big - 0.5) * log1p(small / big);
    if (small < LARGE) {
        return shared + lgamma(small) + small - small * log(total);
    }
    return shared + stirling_rest(small) + small * log(small / total) + 0.5 * log(2 * M_PI / small);
}

double special_log_choose(double n, double k) {
    return k == 0 || k == n ? 0 : -log1p(n) - special_log_beta(n - k + 1, k + 1);
}

// The value so far of 1 / (b0 + a1 / (b1 + a2 / (b2 + ...))), by Lentz's method.
typedef struct {
    double value, upper, lower;
} Fraction;

static Fraction fraction_start(double first) {
    return (Fraction){.value = 1 / first, .upper = INFINITY, .lower = 1 / first};
}

static double away_from_zero(double x) {
    return fabs(x) < 1e-300 ? 1e-300 : x;
}

// Whether the fraction has settled.
static bool fraction_extend(Fraction *fraction, double numerator, double denominator) {
    fraction->lower = 1 / away_from_zero(denominator + numerator * fraction->lower);
    fraction->upper = away_from_zero(denominator + numerator / fraction->upper);
    double change = fraction->lower * fraction->upper;
    fraction->value *= change;
    return !(fabs(change - 1) > DBL_EPSILON);
}

// log(x^a exp(-x) / Gamma(a))
static double gamma_kernel(double a, double x) {
    if (a < LARGE) {
        return a * log(x) - x - lgamma(a);
    }
    return 0.5 * log(a / (2 * M_PI)) - deviance(a, x) - stirling_rest(a);
}

// For a small shape P is close to 1, and each term here is of the size of 1 - P.
static double log_gamma_p_of_small_shape(double a, double x) {
    double power = 1;
    double series = 0;
    for (int n = 1; n < 30; n++) {
        power *= -x / n;
        series += power / (a + n);
    }
    // Forming 1 + a would round the shape; the derivative makes up for that.
    double next = 1 + a;
    double log_factorial = lgamma(next) + (a - (next - 1)) * special_digamma(next);
    return a * log(x) - log_factorial + log1p(a * series);
}

// For x < a + 1.
static double log_gamma_p_by_series(double a, double x) {
    if (a < 1) {
        return log_gamma_p_of_small_shape(a, x);
    }
    double term = 1;
    double series = 1;
    for (int n = 1; n < MOST_TERMS; n++) {
        term *= x / (a + n);
        series += term;
        // The terms that are left sum to less than a geometric series of this ratio.
        if (term < DBL_EPSILON * series * (1 - x / (a + n + 1))) {
            return gamma_kernel(a, x) + log(series / a);
        }
    }
    return NAN;
}

// For x >= a + 1.
static double log_gamma_q_by_fraction(double a, double x) {
    Fraction fraction = fraction_start(x - a + 1);
    for (int n = 1; n < MOST_TERMS; n++) {
        if (fraction_extend(&fraction, n * (a - n), x - a + 1 + 2. * n)) {
            return gamma_kernel(a, x) + log(fraction.value);
        }
    }
    return NAN;
}

static double log_incomplete_gamma(double a, double x, bool upper) {
    if (!(a > 0 && a < INFINITY && x >= 0)) {
        return NAN;
    }
    if (x == 0 || x == INFINITY) {
        return upper == (x == 0) ? 0 : -INFINITY;
    }
    bool beyond = x >= a + 1;
    double tail = beyond ? log_gamma_q_by_fraction(a, x) : log_gamma_p_by_series(a, x);
    return upper == beyond ? tail : special_log1mexp(tail);
}

double special_log_gamma_p(double a, double x) {
    return log_incomplete_gamma(a, x, false);
}

double special_log_gamma_q(double a, double x) {
    return log_incomplete_gamma(a, x, true);
}

// log(x^a (1 - x)^b / B(a, b))
static double beta_kernel(double a, double b, double x) {
    if (a < LARGE || b < LARGE) {
        return a * log(x) + b * log1p(-x) - special_log_beta(a, b);
    }
    double total = a + b;
    return 0.5 * log(a / total * b / (2 * M_PI)) - deviance(a, total * x) -
           deviance(b, total * (1 - x)) + stirling_rest(total) - stirling_rest(a) -
           stirling_rest(b);
}

// The log of I(a, b, x) over its kernel, for x below the mean or near it. This is DiDonato and
// Morris's form of the fraction, in which an x close to 1 enters through y = 1 - x.
static double log_beta_fraction(double a, double b, double x, double y) {
    double gap = a * y - b * x + 1;
    Fraction fraction = fraction_start(a * gap / (a + 1));
    for (int m = 1; m < MOST_TERMS; m++) {
        double base = a + (2. * m - 1);
        double step = m * (b - m) * x / base;
        if (fraction_extend(&fraction, step * (a + (m - 1)) / base * (a + b + (m - 1)) * x,
                            m + step + (a + m) * (gap + m * (1 + y)) / (base + 2))) {
            return log(fraction.value);
        }
    }
    return NAN;
}

double special_log_beta_inc(double a, double b, double x) {
    if (!(a >= 0 && b >= 0 && a + b > 0 && a + b < INFINITY && x >= 0 && x <= 1)) {
        return NAN;
    }
    // A shape of zero puts all the mass at one end.
    if (a == 0 || b == 0) {
        return a == 0 ? 0 : -INFINITY;
    }
    if (x == 0 || x == 1) {
        return log(x);
    }
    double kernel = beta_kernel(a, b, x);
    if (x < (a + 1) / (a + b + 2)) {
        return kernel + log_beta_fraction(a, b, x, 1 - x);
    }
    return special_log1mexp(kernel + log_beta_fraction(b, a, 1 - x, x));
}
