// The program `conventions`, compiled from QVR by qvrbuild.
functions {
  // Successes before r failures, given the odds of success. Unlike neg_binomial, it takes
  // an r or odds of zero.
  real successes_lpmf(int y, real r, real odds) {
    if (r == 0 || odds == 0) {
      return y == 0 ? -r * log1p(odds) : negative_infinity();
    }
    return neg_binomial_lpmf(y | r, inv(odds));
  }
}
data {
  vector[6] time;
  array[6] int<lower=0> wait;
  array[6] int<lower=0> gated;
  array[6] int<lower=0, upper=2> level;
  array[6] int<lower=0, upper=2> rating;
  vector<lower=0.0, upper=1.0>[6] fraction;
  array[6] int<lower=-1, upper=1> censored;
  vector[6] exposure;
}
transformed data {
  array[6] int terms;
  for (r in 1:6) {
    terms[r] = (censored[r] == 0 || censored[r] == 1) && (time[r] > 0.0 && time[r] < positive_infinity());
  }
  int time_is_regular = min(terms) == 1;
  vector[6] time_is_event;
  for (r in 1:6) {
    time_is_event[r] = censored[r] == 0;
  }
  vector[6] time_log;
  for (r in 1:6) {
    time_log[r] = log(time_is_regular ? time[r] : 1.0);
  }
  vector[2] rating_values = [-1.0, 1.0]';
  array[6] int fraction_in_support;
  for (r in 1:6) {
    fraction_in_support[r] = fraction[r] > 0.0 && fraction[r] < 1.0;
  }
  vector[6] fraction_x;
  for (r in 1:6) {
    fraction_x[r] = fraction_in_support[r] ? fraction[r] : 0.5;
  }
  vector[6] fraction_rest_data = log(fraction_x);
  array[6] int level_class;
  for (r in 1:6) {
    level_class[r] = level[r] + 1;
  }
  array[6] int rating_class;
  for (r in 1:6) {
    rating_class[r] = rating[r] + 1;
  }
}
parameters {
  real<lower=0.0> a;
  real<lower=0.0, upper=1.0> p;
  simplex[3] share;
}
model {
  target += exponential_lpdf(a | 1.0);
  target += beta_lpdf(p | 2.0, 3.0);
  target += dirichlet_lpdf(share | rep_vector(1.0, 3));
  vector[6] time_z = 1.5 * (time_log - log(a));
  if (time_is_regular) {
    target += log(1.5) * sum(time_is_event) + dot_product(time_is_event, time_z) - dot_product(time_is_event, time_log) - sum(exp(time_z));
  } else {
    for (r in 1:6) {
      if (censored[r] == 0) {
        target += weibull_lpdf(time[r] | 1.5, a);
      } else if (censored[r] == 1) {
        target += time[r] <= 0.0 ? 0.0 : weibull_lccdf(time[r] | 1.5, a);
      } else {
        target += time[r] <= 0.0 ? negative_infinity() : log1m_exp(weibull_lccdf(time[r] | 1.5, a));
      }
    }
  }
  target += neg_binomial_lpmf(wait | a, inv(p) - 1.0);
  vector[6] odds = exposure * p;
  for (r in 1:6) {
    target += successes_lpmf(gated[r] | a, odds[r] / (1.0 - odds[r]));
  }
  target += categorical_lpmf(level_class | share);
  target += ordered_logistic_lpmf(rating_class | rep_vector(a, 6), rating_values);
  vector[6] fraction_rest = log1m_exp(a * fraction_rest_data);
  for (r in 1:6) {
    target += fraction_in_support[r] ? log(a * 2.0) + (a - 1.0) * log(fraction_x[r]) + fraction_rest[r] : negative_infinity();
  }
}
generated quantities {
  real a_value = a;
}
