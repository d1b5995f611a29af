// examples/whale_dives.qvr, written directly. `form` chooses how the emissions are computed.
data {
  int form;
  int<lower=1> T;
  vector[T] log_depth;
}
transformed data {
  vector[3] start = rep_vector(1.0 / 3, 3);
  row_vector[T] y = log_depth';
}
parameters {
  array[3] simplex[3] switching;
  vector<lower=0>[3] deepening;
  real<lower=0> spread;
}
model {
  target += dirichlet_lpdf(switching | rep_vector(1, 3));
  target += lognormal_lpdf(deepening | 0.5, 0.3);
  target += lognormal_lpdf(spread | -1, 0.5);
  vector[3] typical = cumulative_sum(deepening);
  matrix[3, 3] Gamma;
  matrix[3, T] log_omega;
  for (k in 1:3) {
    Gamma[k] = switching[k]';
  }
  if (form == 0) {
    for (t in 1:T) {
      for (k in 1:3) {
        log_omega[k, t] = normal_lpdf(y[t] | typical[k], spread);
      }
    }
  } else {
    for (k in 1:3) {
      log_omega[k] = square(y - typical[k]) * (-0.5 / square(spread)) - log(sqrt(2 * pi()) * spread);
    }
  }
  target += hmm_marginal(log_omega, Gamma, Gamma' * start);
}
