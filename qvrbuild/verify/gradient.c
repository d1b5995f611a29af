// A gradient must be finite. One in constrained space must also give the slope that the reference
// machine finds by differences, along a seeded direction.
#include <math.h>

#include "machine/random.h"
#include "qvrbuild/verify/answer.h"

// A step is about this share of an entry's size, or of its distance from a bound if that is less.
static const double STEP = 1e-5;
// What the log joint may be off by, and each entry of the gradient. Some runtimes differentiate
// their special functions by series that they cut short.
static const double ROUNDING = 1e-11, GRADIENT_TOLERANCE = 1e-4;
// The two one-sided differences part at a kink, a jump or a sharp bend. Any slope within this many
// times their gap is one that some convention would give.
static const double BEND_ALLOWANCE = 4;

static double room_at(const RunSite *site, size_t entry) {
    double value = site->value.entries[entry].real;
    return fmin(value - site->lower[entry], site->upper[entry] - value);
}

static bool is_free(const RunSite *site) {
    return site->family->support.kind == SUPPORT_INTERVAL;
}

// Elsewhere the true gradient need not exist.
static bool is_interior(const Run *point) {
    VECTOR_EACH (site, &point->sites) {
        for (size_t i = 0; is_free(site) && i < site->value.count; i++) {
            if (room_at(site, i) <= 0) {
                return false;
            }
        }
    }
    return isfinite(point->log_joint);
}

// From each address to a step for each entry, for the sites whose entries can move freely.
static Map choose_steps(Arena *arena, const Run *point, Random random) {
    Map steps = {0};
    VECTOR_EACH (site, &point->sites) {
        if (!is_free(site)) {
            continue;
        }
        double *step = ARENA_ARRAY(arena, double, site->value.count);
        for (size_t i = 0; i < site->value.count; i++) {
            double value = site->value.entries[i].real;
            double size = STEP * fmin(fmax(1, fabs(value)), room_at(site, i));
            size *= random_between(&random, 0.5, 1) * (random_uniform(&random) < 0.5 ? -1 : 1);
            step[i] = (value + size) - value; // as it will be once rounded
        }
        map_put(arena, &steps, site->address, step);
    }
    return steps;
}

// How much the log joint rises over `sign` steps. NaN if the machine cannot say.
static double rise(Arena *arena, Reference origin, const Map *steps, double sign) {
    Run moved = {0};
    VECTOR_EACH (site, &origin.points->sites) {
        const double *step = map_get(steps, site->address);
        Tensor value = tensor_copy(arena, site->value);
        for (size_t i = 0; step != NULL && i < value.count; i++) {
            value.entries[i].real += sign * step[i];
        }
        VECTOR_PUSH(arena, &moved.sites, (RunSite){.address = site->address, .value = value});
    }
    json_t *sites = run_sites_to_json(arena, &moved);
    const Run *run = machine_run(arena, origin.inputs, (RunOptions){.sites = sites},
                                 &(Diagnostics){.arena = arena});
    json_decref(sites);
    return run == NULL ? NAN : run->log_joint - origin.points->log_joint;
}

static const char *compare_slopes(Arena *arena, Trial *trial, const Map *gradient) {
    Map steps = choose_steps(arena, trial->origin.points, (Random){trial->seed});
    double found = 0;
    double size = 0;
    VECTOR_EACH (latent, &trial->latents) {
        // Moving a part moves the whole in a way that depends on the other latents.
        if (latent->part != PART_WHOLE) {
            return NULL;
        }
        const Numbers *entries = map_get(gradient, latent->name);
        for (size_t visit = 0; visit < latent->addresses.count; visit++) {
            const double *step = map_get(&steps, latent->addresses.items[visit]);
            size_t count = latent->count / latent->addresses.count;
            for (size_t i = 0; step != NULL && i < count; i++) {
                double change = entries->items[visit * count + i] * step[i];
                found += change;
                size += fabs(change);
            }
        }
    }
    double ahead = rise(arena, trial->origin, &steps, 1);
    double behind = -rise(arena, trial->origin, &steps, -1);
    if (steps.count == 0 || !isfinite(ahead - behind)) {
        return NULL;
    }
    double wanted = (ahead + behind) / 2;
    double tolerance = BEND_ALLOWANCE * fabs(ahead - behind) + GRADIENT_TOLERANCE * size +
                       ROUNDING * fmax(1, fabs(trial->origin.points->log_joint));
    if (fabs(found - wanted) > tolerance) {
        return text_format(arena,
                           "at point 1, wanted a gradient with the slope %.6g along a random "
                           "direction, found %.6g",
                           wanted / STEP, found / STEP);
    }
    trial->gradient = "equal";
    return NULL;
}

static const char *check_entries(Arena *arena, const Latent *latent, const Numbers *entries,
                                 ProbeGradient kind) {
    if (kind == GRADIENT_CONSTRAINED && entries->count != latent->count) {
        return text_format(arena, "wanted a gradient of %zu number%s for `%s`, found %zu",
                           latent->count, text_plural(latent->count), latent->name, entries->count);
    }
    VECTOR_EACH (entry, entries) {
        if (!isfinite(*entry)) {
            return text_format(arena, "at point 1, wanted a finite gradient for `%s`, found %g",
                               latent->name, *entry);
        }
    }
    return NULL;
}

const char *gradient_check(Arena *arena, Trial *trial, Scores scores) {
    ProbeGradient kind = trial->target->probe->gradient;
    if (kind == GRADIENT_NONE || !is_interior(trial->origin.points)) {
        return NULL;
    }
    Map gradient = answer_read(arena, scores.gradient);
    bool has_reals = false;
    VECTOR_EACH (latent, &trial->latents) {
        if (!latent->is_real) {
            continue;
        }
        const Numbers *entries = map_get(&gradient, latent->name);
        const char *fault = entries == NULL
                                ? text_format(arena, "the runtime gave no gradient for `%s`\n%s",
                                              latent->name, scores.log)
                                : check_entries(arena, latent, entries, kind);
        if (fault != NULL) {
            return fault;
        }
        has_reals = true;
    }
    trial->gradient = has_reals ? "finite" : NULL;
    return kind == GRADIENT_CONSTRAINED ? compare_slopes(arena, trial, &gradient) : NULL;
}
