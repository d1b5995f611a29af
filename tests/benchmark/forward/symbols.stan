// symbols.qvr, written directly.
data {
  int<lower=1> T;
  array[T] int<lower=1, upper=20> symbol;
}
parameters {
  simplex[8] start;
  array[8] simplex[8] moves;
  array[8] simplex[20] shows;
}
model {
  target += dirichlet_lpdf(start | rep_vector(2, 8));
  target += dirichlet_lpdf(moves | rep_vector(2, 8));
  target += dirichlet_lpdf(shows | rep_vector(2, 20));
  matrix[8, 8] Gamma;
  matrix[8, 20] log_shows;
  for (k in 1:8) {
    Gamma[k] = moves[k]';
    log_shows[k] = log(shows[k])';
  }
  target += hmm_marginal(log_shows[:, symbol], Gamma, Gamma' * start);
}
