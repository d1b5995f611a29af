// Data and points as nested lists, for the user and for a probe.
#include <math.h>

#include "renderers/common/functional/functional.h"

typedef struct {
    Buffer out;
    FunctionalNotation notation;
    bool has_items; // in the list that is open
} Description;

static Buffer *next_item(Description *description) {
    buffer_add(&description->out, description->has_items ? description->notation.separator : "");
    description->has_items = true;
    return &description->out;
}

static void open_list(Description *description) {
    buffer_add(next_item(description), description->notation.open);
    description->has_items = false;
}

static void close_list(Description *description) {
    buffer_add(&description->out, description->notation.close);
    description->has_items = true;
}

static void add_entry(Description *description, const ProbeValue *value, size_t at) {
    FunctionalNotation notation = description->notation;
    Buffer *out = next_item(description);
    double entry = value->entries[at];
    if (value->variable->element != ELEMENT_REAL) {
        buffer_format(out, "%.0f", entry);
    } else if (isfinite(entry)) {
        buffer_add_real(out, entry);
    } else {
        buffer_add(out, isnan(entry) ? notation.not_a_number
                        : entry > 0  ? notation.infinity
                                     : notation.minus_infinity);
    }
}

// Adds the block of the axes from `axis` on that starts at an entry, and gives the entry after it.
static size_t add_block(Description *description, const ProbeValue *value, size_t axis, size_t at) {
    if (axis == value->variable->shape.rank) {
        add_entry(description, value, at);
        return at + 1;
    }
    open_list(description);
    for (size_t i = 0; i < value->extents[axis]; i++) {
        at = add_block(description, value, axis + 1, at);
    }
    close_list(description);
    return at;
}

// A latent of a point, and how many of its entries have been listed.
typedef struct {
    const ProbeValue *value;
    size_t listed;
} Site;

// Adds the entries of the site's next visit, under `depth` scans.
static void add_visit(Description *description, Site *site, size_t depth) {
    size_t count = 1;
    for (size_t axis = depth; axis < site->value->rank; axis++) {
        count *= site->value->extents[axis];
    }
    open_list(description);
    buffer_format(next_item(description), "\"%s\"", site->value->name);
    for (size_t i = 0; i < count; i++) {
        add_entry(description, site->value, site->listed++);
    }
    close_list(description);
}

// Adds what one run of the block draws. Its sites start at `sites`, and it gives where they end.
static Site *add_draws(Description *description, const IrBlock *block, Site *sites, size_t depth) {
    VECTOR_EACH (statement, block) {
        if (statement->kind == IR_SAMPLE) {
            add_visit(description, sites++, depth);
        } else if (statement->is_scan) {
            Site *first = sites;
            sites = add_draws(description, &statement->body, first, depth + 1);
            for (size_t visit = 1; sites > first && visit < first->value->extents[depth]; visit++) {
                add_draws(description, &statement->body, first, depth + 1);
            }
        }
    }
    return sites;
}

static void add_point(Description *description, const IrModel *model, const ProbeValues *point) {
    Site *sites = ARENA_ARRAY(description->out.arena, Site, point->count);
    for (size_t i = 0; i < point->count; i++) {
        sites[i].value = &point->items[i];
    }
    open_list(description);
    add_draws(description, &model->body, sites, 0);
    close_list(description);
}

static void add_arguments(Description *description, const ProbeJob *job) {
    open_list(description);
    VECTOR_EACH (input, &job->inputs) {
        add_block(description, input, 0, 0);
    }
    ExtentIndex index = extent_index(description->out.arena, job->model);
    for (size_t i = 0; i < job->extents.count; i++) {
        if (functional_takes_extent(&index, &job->model->extents.items[i])) {
            add_entry(description, &job->extents.items[i], 0);
        }
    }
    close_list(description);
}

const char *functional_arguments(Arena *arena, const ProbeJob *job, FunctionalNotation notation) {
    Description description = {.out.arena = arena, .notation = notation};
    add_arguments(&description, job);
    return buffer_text(&description.out);
}

const char *functional_describe(Arena *arena, const ProbeJob *job, FunctionalNotation notation) {
    Description description = {.out.arena = arena, .notation = notation};
    open_list(&description);
    add_arguments(&description, job);
    for (size_t i = 0; i < job->point_count; i++) {
        add_point(&description, job->model, &job->points[i]);
    }
    close_list(&description);
    return buffer_text(&description.out);
}
