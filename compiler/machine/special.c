// Functions of the exponential, the error function's kin, and digamma. See also special_gamma.c.
#include "machine/special.h"

#include <math.h>

double special_sigmoid(double x) {
    return x < 0 ? exp(x) / (1 + exp(x)) : 1 / (1 + exp(-x));
}

double special_softplus(double x) {
    return x > 0 ? x + log1p(exp(-x)) : log1p(exp(x));
}

double special_log1mexp(double x) {
    return x > -M_LN2 ? log(-expm1(x)) : log1p(-exp(x));
}

double special_log_add_exp(double x, double y) {
    if (x == y) {
        return x + M_LN2;
    }
    return x > y ? x + log1p(exp(y - x)) : y + log1p(exp(x - y));
}

double special_log_diff_exp(double x, double y) {
    return y == -INFINITY ? x : x + special_log1mexp(y - x);
}

double special_log_ndtr(double x) {
    if (x > 0) {
        return log1p(-0.5 * erfc(x * M_SQRT1_2));
    }
    if (!(x < -30)) {
        return log(0.5 * erfc(-x * M_SQRT1_2));
    }
    // erfc is about to underflow. The Mills ratio is (1 - 1/x^2 + 3/x^4 - 15/x^6 + ...) / -x.
    double term = 1;
    double series = 0;
    for (int odd = 1; odd < 16; odd += 2) {
        term *= -odd / (x * x);
        series += term;
    }
    return -0.5 * x * x - log(-x) - 0.5 * log(2 * M_PI) + log1p(series);
}

double special_erfinv(double x) {
    double size = fabs(x);
    if (!(size < 1)) {
        return size == 1 ? copysign(INFINITY, x) : NAN;
    }
    // erf(y)^2 is close to 1 - exp(-y^2) times a slow factor. Halley's method does the rest.
    double root = size < 0.5 ? size : 0.93 * sqrt(-log1p(-size) - log1p(size));
    for (int round = 0; round < 8; round++) {
        double excess = size < 0.5 ? erf(root) - size : (1 - size) - erfc(root);
        double step = excess / (M_2_SQRTPI * exp(-root * root));
        root -= step / (1 + root * step);
    }
    return copysign(root, x);
}

double special_digamma(double x) {
    if (x == 0) {
        return copysign(INFINITY, -x);
    }
    if (x < 0) {
        double fraction = x - round(x);
        return fraction == 0 ? NAN : special_digamma(1 - x) - M_PI / tan(M_PI * fraction);
    }
    double shift = 0;
    while (x < 15) {
        shift -= 1 / x;
        x += 1;
    }
    // The coefficients are the Bernoulli numbers B(2k) / 2k.
    double w = 1 / (x * x);
    double series =
        w * (1. / 12 - w * (1. / 120 - w * (1. / 252 - w * (1. / 240 - w * (1. / 132)))));
    return shift + log(x) - 0.5 / x - series;
}
