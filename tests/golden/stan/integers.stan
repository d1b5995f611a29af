// The program `integers`, compiled from QVR by qvrbuild.
functions {
  // Unlike round, it takes a tie to the even neighbour.
  real round_to_even(real x) {
    return abs(x - trunc(x)) == 0.5 ? 2 * round(x / 2) : round(x);
  }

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
  real nearest = round_to_even(a);
  target += (1.0 * quotient + cells) * ratio - area * -(a - nearest);
}
generated quantities {
  real a_value = a;
}
