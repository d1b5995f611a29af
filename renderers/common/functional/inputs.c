// The parameters of `model`: how an output checks them, and how a probe is given them. The checks
// matter to the density, since later code drops the guards that an input's bounds make needless.
#include <math.h>

#include "renderers/common/functional/functional.h"

// The first input that has the extent's axis, or NULL.
static const IrInput *source_of(const IrModel *model, const IrExtent *extent) {
    VECTOR_EACH (input, &model->inputs) {
        if (input->variable == extent->input) {
            return input;
        }
    }
    return NULL;
}

static bool is_parameter(const IrModel *model, const IrExtent *extent) {
    const IrInput *source = source_of(model, extent);
    return source == NULL || (source->shareable && extent->position == 0);
}

Code functional_parameters(FunctionalPrinter *printer) {
    ScalarPrinter *scalar = &printer->scalar;
    Codes names = {0};
    VECTOR_EACH (input, &scalar->model->inputs) {
        VECTOR_PUSH(scalar->arena, &names, scalar_variable(scalar, input->variable));
    }
    VECTOR_EACH (extent, &scalar->model->extents) {
        if (is_parameter(scalar->model, extent)) {
            VECTOR_PUSH(scalar->arena, &names, scalar_variable(scalar, extent->variable));
        }
    }
    return functional_items(printer, names.items, names.count);
}

// No name in the source holds a character that would need escaping.
static Code quoted(Arena *arena, const char *name) {
    return CODE_FILL(arena, "\"$1\"", code_atom(name));
}

static Code size_in_data(FunctionalPrinter *printer, const IrExtent *extent) {
    const FunctionalSpellings *spellings = printer->spellings;
    ScalarPrinter *scalar = &printer->scalar;
    const IrInput *source = source_of(scalar->model, extent);
    if (source != NULL) {
        Code array = scalar_variable(scalar, extent->input);
        size_t from_end = extent->input->shape.rank - extent->position;
        return extent->position == 0 && !source->shareable
                   ? CODE_FILL(scalar->arena, spellings->length, array)
                   : CODE_FILL(scalar->arena, spellings->size, array,
                               code_integer(scalar->arena, (int64_t)from_end));
    }
    Codes maps = {0};
    VECTOR_EACH (map, &extent->indexed_by) {
        VECTOR_PUSH(scalar->arena, &maps, scalar_variable(scalar, *map));
    }
    return maps.count == 0 ? code_atom(spellings->nothing)
                           : CODE_FILL(scalar->arena, spellings->reach,
                                       functional_list(printer, maps.items, maps.count));
}

static Code extent_value(FunctionalPrinter *printer, const IrExtent *extent) {
    ScalarPrinter *scalar = &printer->scalar;
    Code found = size_in_data(printer, extent);
    if (!is_parameter(scalar->model, extent)) {
        return found;
    }
    return CODE_FILL(scalar->arena, printer->spellings->extent,
                     quoted(scalar->arena, extent->variable->name),
                     scalar_variable(scalar, extent->variable), found);
}

static Code bound_value(FunctionalPrinter *printer, const IrExpression *bound) {
    return bound == NULL ? code_atom(printer->spellings->nothing)
                         : scalar_print(&printer->scalar, bound);
}

Code functional_input_check(FunctionalPrinter *printer, const IrInput *input) {
    ScalarPrinter *scalar = &printer->scalar;
    Arena *arena = scalar->arena;
    const IrVariable *variable = input->variable;
    const Code *extents = scalar_extents(scalar, variable->shape);
    Code shape = functional_list(printer, extents, variable->shape.rank);
    Code array = scalar_variable(scalar, variable);
    if (input->shareable) {
        array = CODE_FILL(arena, printer->spellings->per_row, array, shape);
    }
    Code arguments[] = {quoted(arena, variable->name),
                        array,
                        shape,
                        quoted(arena, qiec_element_name(variable->element)),
                        bound_value(printer, input->support.lower),
                        bound_value(printer, input->support.upper)};
    size_t count = COUNT_OF(arguments);
    if (printer->spellings->has_optional_parameters && input->support.upper == NULL) {
        count -= input->support.lower == NULL ? 2 : 1;
    }
    return functional_items(printer, arguments, count);
}

FunctionalBindings functional_inputs(FunctionalPrinter *printer) {
    Arena *arena = printer->scalar.arena;
    FunctionalBindings bindings = {0};
    VECTOR_EACH (extent, &printer->scalar.model->extents) {
        VECTOR_PUSH(arena, &bindings,
                    (FunctionalBinding){extent->variable, extent_value(printer, extent)});
    }
    VECTOR_EACH (input, &printer->scalar.model->inputs) {
        Code value =
            CODE_FILL(arena, printer->spellings->input, functional_input_check(printer, input));
        VECTOR_PUSH(arena, &bindings, (FunctionalBinding){input->variable, value});
    }
    return bindings;
}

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
    for (size_t i = 0; i < job->extents.count; i++) {
        if (is_parameter(job->model, &job->model->extents.items[i])) {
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
