// Judges what a probe answered. An offset that the renderer did not predict is as wrong as a
// spread.
#include "qvrbuild/verify/trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "qvrbuild/texts.h"
#include "qvrbuild/verify/answer.h"

// Relative or absolute, whichever is looser.
static const double TOLERANCE = 1e-8;
// The share of an offset that adding it up in the runtime may lose.
static const double OFFSET_ROUNDING = 1e-13;

void trial_close(Trial *trial, TrialStatus status, const char *reason) {
    trial->status = status;
    trial->reason = reason;
}

// Stops at the first line that is not a number.
static Numbers read_densities(Arena *arena, const char *text) {
    Numbers densities = {0};
    Texts lines = texts_of_lines(arena, text);
    VECTOR_EACH (line, &lines) {
        char *rest;
        double density = strtod(*line, &rest);
        if (*rest != '\0') {
            break;
        }
        VECTOR_PUSH(arena, &densities, density);
    }
    return densities;
}

// Some runtimes ignore a latent that the model lacks, and others make up one that is not supplied.
static const char *compare_sites(Arena *arena, const Trial *trial, Texts found) {
    Map unmatched = {0};
    VECTOR_EACH (latent, &trial->latents) {
        map_put(arena, &unmatched, latent->name, latent);
    }
    VECTOR_EACH (site, &found) {
        if (map_get(&unmatched, *site) == NULL) {
            return text_format(arena, "the output has a latent `%s` that the source lacks", *site);
        }
        map_put(arena, &unmatched, *site, NULL);
    }
    VECTOR_EACH (latent, &trial->latents) {
        if (map_get(&unmatched, latent->name) != NULL) {
            return text_format(arena, "the output lacks the latent `%s`", latent->name);
        }
    }
    return NULL;
}

// Equal infinities differ by just what they should.
static double difference_at(const Trial *trial, size_t point) {
    double found = trial->runtime.items[point];
    double wanted = trial->reference.items[point];
    return found == wanted && isinf(found) ? trial->predicted_offset : found - wanted;
}

static void measure(Trial *trial) {
    double least = INFINITY;
    double most = -INFINITY;
    double total = 0;
    for (size_t point = 0; point < trial->reference.count; point++) {
        double difference = difference_at(trial, point);
        least = fmin(least, difference);
        most = fmax(most, difference);
        total += difference;
    }
    if (isfinite(total)) {
        trial->spread = most - least;
        trial->offset = total / (double)trial->reference.count;
    }
}

static const char *compare_densities(Arena *arena, const Trial *trial) {
    for (size_t point = 0; point < trial->reference.count; point++) {
        double wanted = trial->reference.items[point];
        double offset = trial->predicted_offset;
        double error = difference_at(trial, point) - offset;
        if (!isfinite(error) ||
            fabs(error) > TOLERANCE * fmax(1, fabs(wanted)) + OFFSET_ROUNDING * fabs(offset)) {
            return text_format(arena, "at point %zu, wanted the log joint %.12g, found %.12g",
                               point + 1, wanted + offset, trial->runtime.items[point]);
        }
    }
    return NULL;
}

static const char *find_fault(Arena *arena, Trial *trial, Scores scores) {
    trial->runtime = read_densities(arena, scores.densities);
    if (trial->runtime.count != trial->reference.count) {
        return text_format(arena, "the runtime scored %zu of %zu points\n%s", trial->runtime.count,
                           trial->reference.count, scores.log);
    }
    measure(trial);
    const char *fault = compare_sites(arena, trial, texts_of_lines(arena, scores.sites));
    fault = fault != NULL ? fault : compare_densities(arena, trial);
    fault = fault != NULL ? fault : gradient_check(arena, trial, scores);
    return fault != NULL ? fault : draw_check(arena, trial, scores);
}

void trial_judge(Arena *arena, Trial *trial, Scores scores) {
    const char *fault = find_fault(arena, trial, scores);
    trial_close(trial, fault == NULL ? TRIAL_PASS : TRIAL_FAIL, fault);
}

const char *trial_status_name(TrialStatus status) {
    switch (status) {
    case TRIAL_PASS:
        return "pass";
    case TRIAL_PENDING:
    case TRIAL_FAIL:
        break;
    case TRIAL_REFUSED:
        return "refused";
    case TRIAL_SKIPPED:
        return "skipped";
    }
    return "fail";
}
