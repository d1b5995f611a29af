// forms: split rows, log hazard, time as a column
data {
  int form;
  int Row;
  matrix[Row, 5] x;
  vector[Row] y;
  array[Row] int censored;
}
transformed data {
  int events = Row - sum(censored);
  array[Row] int order = sort_indices_asc(censored);
  matrix[events, 5] x_seen = x[order[:events]];
  vector[events] y_seen = y[order[:events]];
  matrix[Row - events, 5] x_censored = x[order[(events + 1):]];
  vector[Row - events] y_censored = y[order[(events + 1):]];
  vector[Row] log_y = log(y);
  matrix[Row, 6] wider = append_col(x, log_y);
  vector[Row] is_event = 1 - to_vector(censored);
}
parameters {
  real level;
  vector[5] slope;
  real<lower=0> shape;
}
model {
  level ~ normal(0, 2);
  slope ~ std_normal();
  shape ~ lognormal(0, 0.5);
  if (form == 0) {
    y_seen ~ weibull(shape, exp(level + x_seen * slope));
    target += weibull_lccdf(y_censored | shape, exp(level + x_censored * slope));
  } else if (form == 1) {
    vector[Row] log_hazard = shape * (log_y - level - x * slope);
    target += events * log(shape) + dot_product(is_event, log_hazard) - sum(exp(log_hazard));
  } else {
    vector[Row] log_hazard = wider * append_row(-shape * slope, shape) - shape * level;
    target += events * log(shape) + dot_product(is_event, log_hazard) - sum(exp(log_hazard));
  }
}
