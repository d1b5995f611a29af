// The program `outputs`, compiled from QVR by qvrbuild.
data {
  vector[3] y;
  vector[3] x;
}
transformed data {
  vector[3] doubled_data = 2.0 * x;
  matrix[3, 1] y_design;
  y_design[:, 1] = doubled_data;
}
parameters {
  real a;
}
model {
  target += normal_lpdf(a | 0.0, 1.0);
  real scale = exp(a);
  vector[1] y_slopes = [scale]';
  target += normal_id_glm_lpdf(y | y_design, 0.0, y_slopes, scale);
}
generated quantities {
  real scale = exp(a);
  vector[3] centre_value = scale * doubled_data;
  int is_large_value = scale > 2.0;
  vector[3] doubled = doubled_data;
  real a_value = a;
}
