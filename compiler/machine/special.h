// The special functions that the C library lacks. They keep their relative accuracy in the tails,
// and give NaN outside their domain.
#pragma once

double special_sigmoid(double x);
double special_softplus(double x);
// log(1 - exp(x))
double special_log1mexp(double x);
// log(exp(x) + exp(y)), and log(exp(x) - exp(y)).
double special_log_add_exp(double x, double y);
double special_log_diff_exp(double x, double y);

// The log of the standard normal distribution function.
double special_log_ndtr(double x);
double special_erfinv(double x);
double special_digamma(double x);

double special_log_beta(double a, double b);
double special_log_choose(double n, double k);
// Logs of the regularised incomplete functions P(a, x), Q(a, x) and I(a, b, x).
double special_log_gamma_p(double a, double x);
double special_log_gamma_q(double a, double x);
double special_log_beta_inc(double a, double b, double x);
