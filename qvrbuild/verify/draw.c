// A forward draw must give every latent, in its shape. The reference machine then follows the draw
// from site to site, since a support can depend on the latents before it.
#include <math.h>

#include "machine/simulate.h"
#include "qvrbuild/part.h"
#include "qvrbuild/verify/answer.h"

// For rounding in a sum, or in a bound that was computed in another way.
static const double SLACK = 1e-6;
// A prior that gives a number this large in so few draws can overflow in the next.
static const double ASTRONOMICAL = 1e100;
enum { PRIOR_DRAWS = 40 };

// The entries of a latent that belong to one site of the machine.
typedef struct {
    const Latent *latent;
    size_t start, count;
} Stretch;

typedef VECTOR(Stretch) Parts;

typedef struct {
    Arena *arena;
    const Trial *trial;
    Map draw;
    Map parts;       // by address: the latents that hold that site
    size_t followed; // sites found in their supports
    const char *fault;
} Follower;

static bool is_near(double found, double wanted) {
    return fabs(found - wanted) <= SLACK * fmax(1, fabs(wanted));
}

static bool is_correlation_factor(const double *matrix, size_t side) {
    for (size_t row = 0; row < side; row++, matrix += side) {
        double squares = 0;
        double above = 0;
        for (size_t column = 0; column < side; column++) {
            *(column <= row ? &squares : &above) += matrix[column] * matrix[column];
        }
        if (matrix[row] < 0 || above > 0 || !is_near(squares, 1)) {
            return false;
        }
    }
    return true;
}

static bool is_semidefinite(Arena *arena, const double *matrix, size_t side) {
    double *widened = arena_copy(arena, matrix, side * side, sizeof *matrix);
    for (size_t row = 0; row < side; row++) {
        widened[row * side + row] *= 1 + SLACK;
        for (size_t column = 0; column < row; column++) {
            if (!is_near(matrix[row * side + column], matrix[column * side + row])) {
                return false;
            }
        }
    }
    return matrix_cholesky(widened, side);
}

static bool sums_to(const double *row, size_t count, double wanted) {
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += row[i] >= -SLACK ? row[i] : NAN;
    }
    return is_near(total, wanted);
}

// Whether an event that starts at this entry has the structure of its support.
static bool is_well_formed(Arena *arena, const RunSite *site, const double *entries, size_t start) {
    Extents shape = site->value.shape;
    size_t side = shape.rank == 0 ? 1 : shape.extents[shape.rank - 1];
    switch (site->family->support.kind) {
    case SUPPORT_SIMPLEX:
        return start % side != 0 || sums_to(entries + start, side, 1);
    case SUPPORT_COMPOSITION:
        return start % side != 0 || sums_to(entries + start, side, site->upper[start]);
    case SUPPORT_CORRELATION_FACTOR:
        return start % (side * side) != 0 || is_correlation_factor(entries + start, side);
    case SUPPORT_POSITIVE_DEFINITE:
        return start % (side * side) != 0 || is_semidefinite(arena, entries + start, side);
    case SUPPORT_INTERVAL:
    case SUPPORT_COUNT:
    case SUPPORT_BOOLEAN:
    case SUPPORT_CLASSES:
        break;
    }
    return true;
}

// A sampler can round onto an open end, so the ends count as inside.
static const char *find_stray(Arena *arena, const RunSite *site, const double *entries) {
    bool whole_numbers = site->value.element != ELEMENT_REAL;
    for (size_t i = 0; i < site->value.count; i++) {
        double nearest = fmin(fmax(entries[i], site->lower[i]), site->upper[i]);
        bool fits = whole_numbers ? entries[i] == floor(nearest) : is_near(entries[i], nearest);
        if (!fits || !is_well_formed(arena, site, entries, i)) {
            return text_format(arena, "the runtime drew `%s%s` as %.9g, outside the support of %s",
                               site->address, extents_position_text(arena, site->value.shape, i),
                               entries[i], site->family->name);
        }
    }
    return NULL;
}

static bool prior_can_overflow(Arena *arena, const Trial *trial) {
    bool can = false;
    for (uint64_t i = 0; i < PRIOR_DRAWS && !can; i++) {
        ArenaMark mark = arena_mark(arena);
        const Run *run = machine_run(arena, trial->origin.inputs, (RunOptions){.seed = i},
                                     &(Diagnostics){.arena = arena});
        can = run == NULL;
        for (size_t at = 0; !can && at < run->sites.count; at++) {
            Tensor value = run->sites.items[at].value;
            for (size_t entry = 0; entry < value.count; entry++) {
                can = can || fabs(tensor_number(value, entry)) > ASTRONOMICAL;
            }
        }
        arena_rewind(arena, mark);
    }
    return can;
}

static bool follow(void *context, const RunSite *site, double *entries) {
    Follower *follower = context;
    bool stands_in = false;
    bool finite = true;
    const Parts *parts = map_get(&follower->parts, site->address);
    VECTOR_EACH (stretch, parts) {
        const Numbers *drawn = map_get(&follower->draw, stretch->latent->name);
        for (size_t i = 0; i < stretch->count; i++) {
            finite = finite && isfinite(drawn->items[stretch->start + i]);
        }
        part_put(site, stretch->latent->part, drawn->items + stretch->start, entries);
        stands_in = stands_in || stretch->latent->stands_in;
    }
    const char *stray = find_stray(follower->arena, site, entries);
    bool excused = finite ? stands_in : prior_can_overflow(follower->arena, follower->trial);
    follower->fault = excused ? NULL : stray;
    follower->followed += stray == NULL;
    return stray == NULL;
}

static Map parts_by_address(Arena *arena, const Trial *trial) {
    Map by_address = {0};
    VECTOR_EACH (latent, &trial->latents) {
        for (size_t visit = 0; visit < latent->addresses.count; visit++) {
            size_t count = latent->count / latent->addresses.count;
            Parts *parts = map_get(&by_address, latent->addresses.items[visit]);
            parts = parts != NULL ? parts : ARENA_NEW(arena, Parts);
            VECTOR_PUSH(arena, parts, (Stretch){latent, visit * count, count});
            map_put(arena, &by_address, latent->addresses.items[visit], parts);
        }
    }
    return by_address;
}

const char *draw_check(Arena *arena, Trial *trial, Scores scores) {
    if (!trial->target->probe->draws || trial->latents.count == 0) {
        return NULL;
    }
    Follower follower = {.arena = arena,
                         .trial = trial,
                         .draw = answer_read(arena, scores.draw),
                         .parts = parts_by_address(arena, trial)};
    VECTOR_EACH (latent, &trial->latents) {
        const Numbers *drawn = map_get(&follower.draw, latent->name);
        if (drawn == NULL) {
            return text_format(arena, "the runtime did not draw `%s`\n%s", latent->name,
                               scores.log);
        }
        if (drawn->count != latent->count) {
            return text_format(arena, "wanted a draw of %zu number%s for `%s`, found %zu",
                               latent->count, text_plural(latent->count), latent->name,
                               drawn->count);
        }
    }
    simulate_replay(trial->origin.inputs, trial->origin.points, follow, &follower);
    if (follower.fault == NULL) {
        bool complete = follower.followed == trial->origin.points->sites.count;
        trial->draw = complete ? "in support" : "in shape";
    }
    return follower.fault;
}
