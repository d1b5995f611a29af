// forms: log_sum_exp, log_mix, whole columns, matrix, whole rows
data {
  int form;
  int Row;
  vector[Row] y;
}
transformed data {
  matrix[Row, 3] powers = append_col(append_col(ones_vector(Row), y), square(y));
}
parameters {
  simplex[3] share;
  vector[3] centre;
  vector<lower=0>[3] spread;
}
model {
  share ~ dirichlet(rep_vector(2, 3));
  centre ~ normal(0, 5);
  spread ~ lognormal(0, 0.5);
  vector[3] log_share = log(share);
  if (form == 0) {
    for (n in 1:Row) {
      vector[3] terms = log_share;
      for (k in 1:3) {
        terms[k] += normal_lupdf(y[n] | centre[k], spread[k]);
      }
      target += log_sum_exp(terms);
    }
  } else if (form == 1) {
    array[Row] vector[3] terms;
    for (n in 1:Row) {
      for (k in 1:3) {
        terms[n, k] = normal_lupdf(y[n] | centre[k], spread[k]);
      }
    }
    target += log_mix(share, terms);
  } else if (form == 2) {
    vector[3] height = log_share - log(spread);
    vector[3] curve = 0.5 * inv_square(spread);
    vector[Row] total = height[1] - curve[1] * square(y - centre[1]);
    for (k in 2:3) {
      total = log_sum_exp(total, height[k] - curve[k] * square(y - centre[k]));
    }
    target += total;
  } else if (form == 3) {
    vector[3] height = log_share - log(spread);
    vector[3] curve = 0.5 * inv_square(spread);
    matrix[Row, 3] terms;
    for (k in 1:3) {
      terms[:, k] = height[k] - curve[k] * square(y - centre[k]);
    }
    for (n in 1:Row) {
      target += log_sum_exp(terms[n]);
    }
  } else {
    vector[3] height = log_share - log(spread);
    vector[3] curve = 0.5 * inv_square(spread);
    for (n in 1:Row) {
      target += log_sum_exp(height - curve .* square(y[n] - centre));
    }
  }
}
