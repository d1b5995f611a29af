// forms: ordered_logistic, ordered_logistic_glm
data {
  int form;
  int Row;
  matrix[Row, 5] x;
  array[Row] int y;
}
transformed data {
  array[Row] int rank;
  for (n in 1:Row) {
    rank[n] = y[n] + 1;
  }
}
parameters {
  vector[5] slope;
  real first;
  vector<lower=0>[3] gap;
}
model {
  vector[4] cutpoints = cumulative_sum(append_row(first, gap));
  slope ~ std_normal();
  first ~ normal(-1.5, 1.5);
  gap ~ gamma(2, 2);
  if (form == 0) {
    rank ~ ordered_logistic(x * slope, cutpoints);
  } else {
    rank ~ ordered_logistic_glm(x, slope, cutpoints);
  }
}
