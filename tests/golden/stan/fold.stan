// The program `smoothing`, compiled from QVR by qvrbuild.
data {
  vector[50] inflow;
  vector[2] y;
}
transformed data {
  vector[2] last_values = [1.0, 0.0]';
  matrix[2, 2] y_values = [[1.0, 0.0], [0.5, 1.0]];
}
parameters {
  matrix[2, 2] mixing;
}
model {
  target += normal_lpdf(to_vector(mixing) | 0.0, 0.5);
  vector[2] last = last_values;
  for (s in 1:50) {
    vector[2] last_next = tanh(mixing * last + inflow[s]);
    last = last_next;
  }
  target += multi_normal_cholesky_lpdf(y | last, y_values);
}
generated quantities {
  matrix[2, 2] mixing_value = mixing;
}
