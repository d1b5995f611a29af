// The program `integers`, compiled from QVR by qvrbuild.
functions {
  // Rounds toward zero. Unlike to_int, it takes a value that depends on parameters.
  int truncate_to_int(real x) {
    if (!(abs(x) < 2147483648.0)) {
      reject("truncate_to_int: ", x, " does not fit an int");
    }
    int whole = 0;
    int bit = 1073741824;
    while (bit > 0) {
      if (whole + bit <= abs(x)) {
        whole += bit;
      }
      bit = bit %/% 2;
    }
    return x < 0 ? -whole : whole;
  }
}
data {
  int n;
  int m;
  real cut;
}
transformed data {
  int quotient = (n * m) %/% 2 % 3;
  real ratio = 1.0 * n / m;
  real area = 1.0 * n * m;
}
parameters {
  real a;
}
model {
  target += normal_lpdf(a | 0.0, 1.0);
  int cells = truncate_to_int(cut) + truncate_to_int(a);
  real nearest_below = floor(a);
  real nearest_rest = a - nearest_below;
  int nearest_odd = nearest_below != 2.0 * floor(nearest_below / 2.0);
  real nearest = nearest_below + (nearest_rest > 0.5 || nearest_rest == 0.5 && nearest_odd);
  target += (1.0 * quotient + cells) * ratio - area * -(a - nearest);
}
generated quantities {
  real a_value = a;
}
