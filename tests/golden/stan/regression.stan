// The program `regression`, compiled from QVR by qvrbuild.
//
// Heights by `town`.
data {
  // The people measured.
  int<lower=1> Person;

  matrix[Person, 3] x;
  vector[Person] height;
  array[Person] int<lower=0, upper=3> town;
}
transformed data {
  array[Person] int town_index;
  for (p in 1:Person) {
    town_index[p] = town[p] + 1;
  }
}
parameters {
  // How much towns differ.
  real<lower=0.0> spread;

  vector[4] by_town;
  vector[3] slope;
  vector<lower=0.0>[4] noise;
}
model {
  target += normal_lpdf(spread | 0.0, 1.0) + log(2.0);
  target += normal_lpdf(by_town | 0.0, spread);
  target += student_t_lpdf(slope | 3.0, 0.0, 1.0);
  target += cauchy_lpdf(noise | 0.0, 2.0) + 4 * log(2.0);
  vector[Person] scale = noise[town_index];
  target += normal_id_glm_lpdf(height | x, by_town[town_index], slope, scale);
}
generated quantities {
  vector[3] slope_value = slope;
}
