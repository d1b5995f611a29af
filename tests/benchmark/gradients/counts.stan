// forms: neg_binomial_2_log, neg_binomial_2_log_glm, offset as a column
data {
  int form;
  int Row;
  matrix[Row, 5] x;
  vector[Row] exposure;
  array[Row] int y;
}
transformed data {
  vector[Row] log_exposure = log(exposure);
  matrix[Row, 6] wider = append_col(x, log_exposure);
}
parameters {
  real level;
  vector[5] slope;
  real<lower=0> dispersion;
}
model {
  level ~ normal(0, 2);
  slope ~ std_normal();
  dispersion ~ gamma(2, 0.2);
  if (form == 0) {
    y ~ neg_binomial_2_log(level + log_exposure + x * slope, dispersion);
  } else if (form == 1) {
    y ~ neg_binomial_2_log_glm(x, level + log_exposure, slope, dispersion);
  } else {
    y ~ neg_binomial_2_log_glm(wider, level, append_row(slope, 1), dispersion);
  }
}
