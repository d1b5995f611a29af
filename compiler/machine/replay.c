// Follows latents that were drawn elsewhere, and says for each what support it should have.
#include <math.h>

#include "machine/simulate.h"
#include "machine/state.h"

// Past this a double no longer tells neighbouring counts apart.
static const double MOST_COUNT = 0x1p53;

typedef struct {
    Steering steering; // first, so that the hooks can find the rest
    const Run *pattern;
    size_t reached;
    Supplier supply;
    void *context;
} Replay;

static bool choose(Steering *steering, const char *label, Law *law, Tensor value) {
    (void)label;
    Replay *replay = (Replay *)steering;
    Arena *arena = law->evaluator->arena;
    if (replay->reached == replay->pattern->sites.count) {
        return false;
    }
    RunSite site = {.address = replay->pattern->sites.items[replay->reached++].address,
                    .family = law->family,
                    .value = value};
    site_record_bounds(arena, law, &site);
    double *entries = ARENA_ARRAY(arena, double, value.count);
    bool supplied = replay->supply(replay->context, &site, entries);
    for (size_t i = 0; supplied && i < value.count; i++) {
        if (value.element == ELEMENT_REAL) {
            value.entries[i].real = entries[i];
        } else if ((supplied = fabs(entries[i]) <= MOST_COUNT)) {
            value.entries[i].integer = (int64_t)entries[i];
        }
    }
    return supplied;
}

static bool pass_over(Steering *steering, Observation *observation, size_t position) {
    (void)steering, (void)observation, (void)position;
    return true;
}

void simulate_replay(const Inputs *inputs, const Run *pattern, Supplier supply, void *context) {
    Arena arena = {0};
    Replay replay = {{choose, pass_over}, .pattern = pattern, .supply = supply, .context = context};
    machine_run_steered(&arena, inputs, (RunOptions){0}, &replay.steering,
                        &(Diagnostics){.arena = &arena});
    arena_free(&arena);
}
