// forms: bernoulli_logit, bernoulli_logit_glm
data {
  int form;
  int Row;
  matrix[Row, 5] x;
  array[Row] int y;
}
parameters {
  real level;
  vector[5] slope;
}
model {
  level ~ normal(0, 2);
  slope ~ std_normal();
  if (form == 0) {
    y ~ bernoulli_logit(level + x * slope);
  } else {
    y ~ bernoulli_logit_glm(x, level, slope);
  }
}
