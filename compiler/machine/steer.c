// A draw from a vague prior, passed through `exp`, gives numbers on which no two programs agree to
// many digits. So a latent takes a central value of its support if the prior finds that about as
// likely as its own draw, and the draw otherwise.
#include "machine/steer.h"

#include <math.h>

#include "machine/state.h"

// A draw closer than the exp of this to an end of its support is not in the interior.
static const double LEAST_LOG_ROOM = -18;

enum { MOST_REJECTIONS = 50 };

typedef struct {
    Steering steering; // first, so that the hooks can find the rest
    Style style;
    Random *random;
} Pilot;

static Want want_of_law(Law *law, size_t position) {
    SupportKind kind = law->family->support.kind;
    if (kind == SUPPORT_SIMPLEX) {
        return (Want){{0, INFINITY}, PATTERN_SIMPLEX};
    }
    if (kind == SUPPORT_POSITIVE_DEFINITE) {
        return (Want){WANT_ANY.range, PATTERN_POSITIVE_DEFINITE};
    }
    return (Want){law_support(law, position),
                  kind == SUPPORT_CORRELATION_FACTOR ? PATTERN_TRIANGULAR : PATTERN_ANY};
}

// The log density on the scale on which the support is unbounded, where a vague prior is flat.
// Minus infinity for a point that is outside `wanted`, or all but on an end of the support.
static bool judge(Law *law, size_t position, Interval wanted, Tensor point, double *merit) {
    if (!law_log_density(law, position, point, merit)) {
        return false;
    }
    Interval ends = want_of_law(law, position).range;
    for (size_t i = 0; i < point.count; i++) {
        double number = point.entries[i].real;
        double room = (isfinite(ends.lower) ? log(number - ends.lower) : 0) +
                      (isfinite(ends.upper) ? log(ends.upper - number) : 0);
        bool fits = room > LEAST_LOG_ROOM && number >= wanted.lower && number <= wanted.upper;
        *merit = fits ? *merit + room : -INFINITY;
    }
    return true;
}

static bool choose_point(const Pilot *pilot, Law *law, size_t position, Interval wanted,
                         Tensor central, Tensor point) {
    if (!law_draw(law, position, pilot->random, point)) {
        return false;
    }
    Want want = want_of_law(law, position);
    want.range = interval_narrow(want.range, wanted);
    if (point.element != ELEMENT_REAL) {
        double number = tensor_number(point, 0);
        if (point.count == 1 && (number < want.range.lower || number > want.range.upper)) {
            want_fill(pilot->random, want, pilot->style.spread, point);
        }
        return true;
    }
    want_fill(pilot->random, want, pilot->style.spread, central);
    Interval range = want.pattern == PATTERN_ANY ? want.range : (Interval){-INFINITY, INFINITY};
    double drawn_merit;
    double central_merit;
    if (!judge(law, position, range, point, &drawn_merit) ||
        !judge(law, position, range, central, &central_merit)) {
        return false;
    }
    if (central_merit + pilot->style.trust * (double)point.count >= drawn_merit) {
        tensor_put(point, 0, central);
    }
    return true;
}

static bool choose_latent(Steering *steering, const char *label, Law *law, Tensor value) {
    const Pilot *pilot = (const Pilot *)steering;
    const Want *want = pilot->style.wants != NULL ? map_get(pilot->style.wants, label) : NULL;
    Interval wanted = want != NULL ? want->range : (Interval){-INFINITY, INFINITY};
    Tensor central = tensor_make(law->evaluator->arena, value.element, law->event);
    for (size_t i = 0; i < law->count; i++) {
        if (!choose_point(pilot, law, i, wanted, central,
                          tensor_block(value, law->event.rank, i))) {
            return false;
        }
    }
    if (want != NULL && want->pattern == PATTERN_INCREASING && value.element == ELEMENT_REAL) {
        tensor_sort_rows(value);
    }
    return true;
}

// An option that is a draft will be moved to suit the draw, and so sets no limit to it.
static double fixed_end(Tensor option, size_t row, double absent) {
    return option.is_draft ? absent : observation_option(option, row, absent);
}

static void move_end(Tensor option, size_t row, double end, double (*widest)(double, double)) {
    if (option.is_draft) {
        bool shared = option.shape.rank == 0;
        double *entry = &option.entries[shared ? 0 : row].real;
        *entry = shared && row > 0 ? widest(*entry, end) : end;
    }
}

// Draws a row of a scalar law that is censored or truncated, such that it has some probability.
static bool redraw_cut_row(const Pilot *pilot, Observation *seen, size_t row, Tensor point) {
    Law *law = &seen->law;
    double status = observation_option(seen->censor, row, CENSOR_NONE);
    Interval support = law_support(law, row);
    Interval kept = {fixed_end(seen->truncate_lower, row, -INFINITY),
                     fixed_end(seen->truncate_upper, row, INFINITY)};
    if (status == CENSOR_INTERVAL) {
        kept.upper = fmin(kept.upper, fixed_end(seen->censor_upper, row, INFINITY));
    }
    kept = interval_narrow(support, kept);
    // A count that is known only to be exceeded cannot be the last.
    kept.upper -= status >= CENSOR_RIGHT && point.element == ELEMENT_INT;
    double value = NAN;
    for (int tries = 0; !(value >= kept.lower && value <= kept.upper); tries++) {
        if (tries == MOST_REJECTIONS) {
            want_fill(pilot->random, (Want){.range = kept}, pilot->style.spread, point);
            value = tensor_number(point, 0);
            break;
        }
        if (!law_draw(law, row, pilot->random, point)) {
            return false;
        }
        value = tensor_number(point, 0);
    }
    double below = random_between(pilot->random, fmax(support.lower, value - 1), value);
    move_end(seen->truncate_lower, row, below, fmin);
    move_end(seen->censor_upper, row, value + random_between(pilot->random, 1, 2), fmax);
    move_end(seen->truncate_upper, row, value + random_between(pilot->random, 1.5, 3), fmax);
    return true;
}

static bool redraw(Steering *steering, Observation *seen, size_t position) {
    const Pilot *pilot = (const Pilot *)steering;
    if (!seen->value.is_draft) {
        return true;
    }
    Tensor point = tensor_block(seen->value, seen->law.event.rank, position);
    return observation_is_cut(seen) ? redraw_cut_row(pilot, seen, position, point)
                                    : law_draw(&seen->law, position, pilot->random, point);
}

static const Run *fly(Arena *arena, const Inputs *inputs, Pilot pilot, Diagnostics *diagnostics) {
    RunOptions options = {.seed = random_bits(pilot.random)};
    return machine_run_steered(arena, inputs, options, &pilot.steering, diagnostics);
}

const Run *steer_latents(Arena *arena, const Inputs *inputs, Style style, Random *random,
                         Diagnostics *diagnostics) {
    return fly(arena, inputs, (Pilot){{choose_latent, NULL}, style, random}, diagnostics);
}

const Run *steer_observations(Arena *arena, const Inputs *inputs, Style style, Random *random,
                              Diagnostics *diagnostics) {
    return fly(arena, inputs, (Pilot){{choose_latent, redraw}, style, random}, diagnostics);
}
