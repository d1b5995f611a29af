// Every sampler here is exact, and takes at most logarithmic time in its parameters.
#include "machine/random.h"

#include <math.h>

#include "machine/special.h"

// Counts below this are drawn one event at a time.
static const double FEW = 16;

// Steele, Lea and Flood's SplitMix64.
uint64_t random_bits(Random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

double random_uniform(Random *random) {
    return ((double)(random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

double random_between(Random *random, double low, double high) {
    return low + (high - low) * random_uniform(random);
}

static double draw_normal(Random *random) {
    double radius = sqrt(-2 * log(random_uniform(random)));
    return radius * cos(2 * M_PI * random_uniform(random));
}

// Inverts the distribution function by bisection, in the lower tail, where its log has digits.
static double draw_truncated_normal(Random *random, double low, double high) {
    if (low + high > 0) {
        return -draw_truncated_normal(random, -high, -low);
    }
    double share = random_uniform(random);
    double goal = special_log_add_exp(log1p(-share) + special_log_ndtr(low),
                                      log(share) + special_log_ndtr(high));
    low = fmax(low, fmin(high, 0) - 40);
    high = fmin(high, 40);
    for (int round = 0; round < 64; round++) {
        double middle = low + (high - low) / 2;
        *(special_log_ndtr(middle) < goal ? &low : &high) = middle;
    }
    return low;
}

// Marsaglia and Tsang's method.
static double draw_log_gamma(Random *random, double shape) {
    if (shape < 1) {
        double shrinkage = log(random_uniform(random)) / shape;
        return shrinkage + draw_log_gamma(random, shape + 1);
    }
    double base = shape - 1. / 3;
    for (;;) {
        double normal = draw_normal(random);
        double step = normal / (3 * sqrt(base));
        double log_cube = 3 * log1p(step);
        double log_chance = normal * normal / 2 + base * (log_cube - expm1(log_cube));
        if (step > -1 && !(log(random_uniform(random)) > log_chance)) {
            return log(base) + log_cube;
        }
    }
}

static double draw_log_odds_of_beta(Random *random, double a, double b) {
    double first = draw_log_gamma(random, a);
    return first - draw_log_gamma(random, b);
}

// Counts the uniform draws below `chance`. Their median is a beta draw, and settles half of them.
static double draw_binomial(Random *random, double count, double chance) {
    double successes = 0;
    while (count > FEW && chance > 0 && chance < 1) {
        double rank = ceil(count / 2);
        double median = special_sigmoid(draw_log_odds_of_beta(random, rank, count - rank + 1));
        if (median < chance) {
            successes += rank;
            count -= rank;
            chance = (chance - median) / (1 - median);
        } else {
            count = rank - 1;
            chance /= median;
        }
    }
    if (!(chance > 0 && chance < 1)) {
        return successes + (chance >= 1 ? count : 0);
    }
    for (int trial = 0; trial < count; trial++) {
        successes += random_uniform(random) < chance;
    }
    return successes;
}

// Counts the arrivals before time `rate`. That of any given arrival is a gamma draw.
static double draw_poisson(Random *random, double rate) {
    if (!(rate < 0x1p62)) {
        return rate;
    }
    double arrivals = 0;
    while (rate > FEW) {
        double rank = floor(0.875 * rate);
        double time = exp(draw_log_gamma(random, rank));
        if (time >= rate) {
            return arrivals + draw_binomial(random, rank - 1, rate / time);
        }
        arrivals += rank;
        rate -= time;
    }
    while ((rate += log(random_uniform(random))) > 0) {
        arrivals += 1;
    }
    return arrivals;
}

// Each class in turn takes the place of the choice so far, with its share of the weight so far.
static int64_t draw_categorical(Random *random, Tensor weights) {
    double total = 0;
    int64_t chosen = 0;
    for (size_t i = 0; i < weights.count; i++) {
        total += weights.entries[i].real;
        if (random_uniform(random) < weights.entries[i].real / total) {
            chosen = (int64_t)i;
        }
    }
    return chosen;
}

static void draw_multinomial(Random *random, double count, Tensor weights, Tensor result) {
    double total = 0;
    for (size_t i = 0; i < weights.count; i++) {
        total += weights.entries[i].real;
        result.entries[i].real = weights.entries[i].real / total;
    }
    for (size_t i = weights.count; i-- > 0;) {
        result.entries[i].real = draw_binomial(random, count, result.entries[i].real);
        count -= result.entries[i].real;
    }
}

// The onion method: left of the diagonal, a row has a uniform direction and a beta squared length.
static void draw_correlation_factor(Random *random, double concentration, Tensor result) {
    size_t side = result.shape.extents[0];
    result.entries[0].real = 1;
    for (size_t row = 1; row < side; row++) {
        Entry *entries = result.entries + row * side;
        double squares = 0;
        for (size_t column = 0; column < row; column++) {
            entries[column].real = draw_normal(random);
            squares += entries[column].real * entries[column].real;
        }
        double log_odds = draw_log_odds_of_beta(random, (double)row / 2,
                                                concentration + (double)(side - 1 - row) / 2);
        for (size_t column = 0; column < row; column++) {
            entries[column].real *= sqrt(special_sigmoid(log_odds) / squares);
        }
        entries[row].real = sqrt(special_sigmoid(-log_odds));
    }
}

void random_noise(Random *random, Noise noise, const Tensor *operands, Tensor result) {
    for (size_t i = 0; i < result.count; i++) {
        double *drawn = &result.entries[i].real;
        switch (noise) {
        case NOISE_UNIFORM:
            *drawn = random_uniform(random);
            break;
        case NOISE_NORMAL:
            *drawn = tensor_number(operands[0], i) + draw_normal(random);
            break;
        case NOISE_TRUNCATED_NORMAL:
            *drawn = draw_truncated_normal(random, tensor_number(operands[0], i),
                                           tensor_number(operands[1], i));
            break;
        case NOISE_LOG_GAMMA:
            *drawn = draw_log_gamma(random, tensor_number(operands[0], i));
            break;
        case NOISE_POISSON:
            *drawn = draw_poisson(random, tensor_number(operands[0], i));
            break;
        case NOISE_BINOMIAL:
            *drawn =
                draw_binomial(random, tensor_number(operands[0], i), tensor_number(operands[1], i));
            break;
        case NOISE_CATEGORICAL:
            result.entries[0].integer = draw_categorical(random, operands[0]);
            return;
        case NOISE_MULTINOMIAL:
            draw_multinomial(random, tensor_number(operands[0], 0), operands[1], result);
            return;
        case NOISE_CORRELATION_FACTOR:
            draw_correlation_factor(random, tensor_number(operands[0], 0), result);
            return;
        }
    }
}
