// The program `outputs`, compiled from QVR by qvrbuild.
data {
  vector[3] y;
  vector[3] x;
}
transformed data {
  vector[3] doubled_data = 2.0 * x;
}
parameters {
  real a;
}
model {
  target += normal_lpdf(a | 0.0, 1.0);
  real scale = exp(a);
  vector[3] centre = scale * doubled_data;
  target += normal_lpdf(y | centre, scale);
}
generated quantities {
  real scale = exp(a);
  vector[3] centre_value = scale * doubled_data;
  int is_large_value = scale > 2.0;
  vector[3] doubled = doubled_data;
  real a_value = a;
}
