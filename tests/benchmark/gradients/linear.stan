// forms: normal, normal_id_glm
data {
  int form;
  int Row;
  matrix[Row, 5] x;
  array[Row] int group;
  vector[Row] y;
}
transformed data {
  array[Row] int g;
  for (n in 1:Row) {
    g[n] = group[n] + 1;
  }
}
parameters {
  real centre;
  real<lower=0> spread;
  vector[100] level;
  vector[5] slope;
  real<lower=0> noise;
}
model {
  centre ~ normal(0, 2);
  spread ~ std_normal();
  level ~ normal(centre, spread);
  slope ~ std_normal();
  noise ~ exponential(1);
  if (form == 0) {
    y ~ normal(level[g] + x * slope, noise);
  } else {
    y ~ normal_id_glm(x, level[g], slope, noise);
  }
}
