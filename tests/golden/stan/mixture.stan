// The program `mixture`, compiled from QVR by qvrbuild.
functions {
  // The sum over the rows of log_sum_exp over the classes, given a vector for each class.
  real sum_of_mixtures(array[] vector terms) {
    // Probabilities are faster than logs, if none overflows and no row's total underflows.
    real top = negative_infinity();
    for (term in terms) {
      top = fmax(top, max(term));
    }
    if (top < 600) {
      vector[rows(terms[1])] chance = exp(terms[1]);
      for (k in 2:size(terms)) {
        chance += exp(terms[k]);
      }
      if (min(chance) > 1e-260) {
        return sum(log(chance));
      }
    }
    real total = 0;
    for (n in 1:rows(terms[1])) {
      total += log_sum_exp(terms[:, n]);
    }
    return total;
  }
}
data {
  array[100] int<lower=0, upper=9> group;
  array[100] int<lower=0> count;
  array[100] int<lower=0, upper=4> word;
}
transformed data {
  array[100] int word_index;
  for (r in 1:100) {
    word_index[r] = word[r] + 1;
  }
  array[100] int group_index;
  for (r in 1:100) {
    group_index[r] = group[r] + 1;
  }
}
parameters {
  simplex[3] share;
  vector<lower=0.0>[3] rate;
  array[3] simplex[5] words;
}
model {
  target += dirichlet_lpdf(share | rep_vector(2.0, 3));
  target += gamma_lpdf(rate | 2.0, 1.0);
  target += dirichlet_lpdf(words | rep_vector(0.5, 5));
  vector[3] kind_log_prior = log(share);
  for (r in 1:100) {
    vector[3] terms;
    for (kind in 1:3) {
      terms[kind] = kind_log_prior[kind] + poisson_lpmf(count[r] | rate[kind]);
    }
    target += log_sum_exp(terms);
  }
  matrix[10, 3] word_by_group = rep_matrix(0.0, 10, 3);
  for (r in 1:100) {
    word_by_group[group_index[r]] += log(to_vector(words[:, word_index[r]]))';
  }
  array[3] vector[10] by_class;
  for (topic in 1:3) {
    by_class[topic] = kind_log_prior[topic] + word_by_group[:, topic];
  }
  target += sum_of_mixtures(by_class);
}
generated quantities {
  vector[3] share_value = share;
}
