// The program `bounds`, compiled from QVR by qvrbuild.
functions {
  vector beyond_lower(vector width) {
    vector[3] running = cumulative_sum(width);
    return running;
  }
}
parameters {
  real low;
  vector<lower=0.0>[3] width;
  vector<lower=low, upper=low + width>[3] inside;
  vector<lower=beyond_lower(width)>[3] beyond;
}
model {
  target += normal_lpdf(low | 0.0, 1.0);
  target += exponential_lpdf(width | 1.0);
  vector[3] high = low + width;
  target += uniform_lpdf(inside | low, high);
  vector[3] running = cumulative_sum(width);
  target += pareto_lpdf(beyond | running, 2.0);
}
generated quantities {
  vector[3] inside_value = inside;
  vector[3] beyond_value = beyond;
}
