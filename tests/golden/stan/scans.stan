// The program `scans`, compiled from QVR by qvrbuild.
functions {
  // Unlike log_sum_exp, it has a gradient when every term is minus infinity.
  real log_sum_of_ways(vector x) {
    for (term in x) {
      if (term != negative_infinity()) {
        return log_sum_exp(x);
      }
    }
    return negative_infinity();
  }

  // Sums over every path of classes. All is in logs, `start` is for the class before the first
  // step, and `emission` has a row for each step.
  real forward_algorithm(vector start, matrix transition, matrix emission) {
    int K = rows(start);
    matrix[K, K] Gamma = exp(transition);
    // hmm_marginal works in probabilities, so it loses a path that falls far behind. That is
    // harmless only if any class can follow any other. It also wants rows that sum to 1.
    if (min(transition) > -100 && max(abs(Gamma * ones_vector(K) - 1)) < 1e-9
        && !is_inf(max(start))) {
      real total = log_sum_exp(start);
      matrix[K, rows(emission)] log_omega = emission';
      for (t in 1:rows(emission)) {
        real top = max(log_omega[:, t]);
        if (top < -300 || top > 300) {
          if (is_inf(top)) {
            return top;
          }
          log_omega[:, t] -= top;
          total += top;
        }
      }
      return total + hmm_marginal(log_omega, Gamma, Gamma' * softmax(start));
    }
    vector[K] forward = start;
    for (t in 1:rows(emission)) {
      vector[K] before = forward;
      for (k in 1:K) {
        forward[k] = log_sum_of_ways(before + transition[:, k]) + emission[t, k];
      }
    }
    return log_sum_exp(forward);
  }
}
data {
  int<lower=1> pushes_extent;
  int<lower=1> signals_extent;
  matrix[pushes_extent, 1] pushes;
  array[signals_extent] int<lower=0, upper=2> signals;
  matrix[pushes_extent, 1] gauge;
}
transformed data {
  array[pushes_extent] int smoothed_index;
  for (p in 1:pushes_extent) {
    smoothed_index[p] = pushes_extent - p + 1;
  }
  vector[2] start = [1.0, 0.0]';
  array[signals_extent] int signals_index;
  for (t in 1:signals_extent) {
    signals_index[t] = signals[t] + 1;
  }
}
parameters {
  real<lower=-1.0, upper=1.0> pull;
  matrix[pushes_extent, 1] level;
  array[2] simplex[2] moves;
  array[2] simplex[3] shows;
}
model {
  target += uniform_lpdf(pull | -1.0, 1.0);
  matrix[pushes_extent, 1] before_all = append_row(rep_vector(0.0, 1)', level[1:(pushes_extent - 1)]);
  matrix[pushes_extent, 1] expected = pull * before_all + pushes;
  target += normal_lpdf(to_vector(level) | to_vector(expected), 0.5);
  target += normal_lpdf(to_vector(gauge) | to_vector(level), 0.2);
  target += dirichlet_lpdf(moves | rep_vector(2.0, 2));
  target += dirichlet_lpdf(shows | rep_vector(2.0, 3));
  matrix[2, 3] signal_log_probs;
  for (regime in 1:2) {
    signal_log_probs[regime] = log(shows[regime])';
  }
  matrix[2, 2] regimes_transition;
  for (i in 1:2) {
    regimes_transition[i] = log(moves[i])';
  }
  matrix[signals_extent, 2] regimes_emission = signal_log_probs[:, signals_index]';
  vector[2] regimes_forward = log(start);
  target += forward_algorithm(regimes_forward, regimes_transition, regimes_emission);
}
generated quantities {
  matrix[pushes_extent, 1] smoothed_value;
  {
    matrix[pushes_extent, 1] smoothed_chain_1 = level;
    vector[1] before = rep_vector(0.0, 1);
    matrix[pushes_extent, 1] smoothed_visits;
    for (t in 1:pushes_extent) {
      int after_index = pushes_extent - t + 1;
      vector[1] after = tanh(pull * before + smoothed_chain_1[after_index]');
      smoothed_visits[t] = after';
      before = after;
    }
    smoothed_value = smoothed_visits[smoothed_index];
  }
}
