// Assignments and additions to the target. Each sweeps as many of its indices as Stan has a form
// for, and loops over the rest.
#include "renderers/stan/printer.h"

#include "renderers/common/choice.h"

enum { MOST_SWEEPS = 3 };

// The sets of indices to try sweeping, best first.
typedef struct {
    IrIndices items[MOST_SWEEPS];
    size_t count;
} Sweeps;

static int64_t length_of(const IrIndex *index) {
    return index->axis->size > 0 ? index->axis->size : INT64_MAX;
}

// Both of two indices, then the longer, then the shorter. Either may be NULL.
static Sweeps sweeps_among(Arena *arena, const IrIndex *first, const IrIndex *second) {
    if (first == NULL || second == NULL) {
        const IrIndex *only = first != NULL ? first : second;
        return (Sweeps){{ir_indices_of(arena, only)}, only != NULL};
    }
    IrIndices one = ir_indices_of(arena, first), other = ir_indices_of(arena, second);
    bool first_longer = length_of(first) > length_of(second);
    return (Sweeps){{ir_indices_join(arena, one, other), first_longer ? one : other,
                     first_longer ? other : one},
                    MOST_SWEEPS};
}

void stan_open_loop(Printer *printer, const char *index, const QiecAxis *axis) {
    writer_open(printer->writer, "for (%s in 1:%s) {", index,
                code_within(printer->arena, stan_extent(printer, axis), BINDS_ATOM));
}

// Opens a loop for each of the indices that is not swept, and says how many there are.
static size_t open_other_loops(Printer *printer, IrIndices indices, IrIndices swept) {
    for (size_t i = 0; i < indices.count; i++) {
        const IrIndex *index = indices.items[i];
        if (ir_indices_find(swept, index) == swept.count) {
            stan_open_loop(printer, printer->model->index_names[index->id], index->axis);
        }
    }
    return indices.count - swept.count;
}

void stan_open_loops(Printer *printer, IrIndices indices) {
    open_other_loops(printer, indices, (IrIndices){0});
}

void stan_close_loops(Printer *printer, size_t count) {
    for (size_t i = 0; i < count; i++) {
        writer_close(printer->writer, "}");
    }
}

void stan_introduce(Printer *printer, Span span, const char *doc) {
    printer->span = span;
    writer_origin(printer->writer, span);
    if (doc != NULL || printer->follows_doc) {
        writer_blank(printer->writer);
    }
    writer_comment(printer->writer, doc);
    printer->follows_doc = doc != NULL;
}

void stan_declare(Printer *printer, const IrVariable *variable) {
    writer_line(printer->writer, "%s;", stan_declaration(printer, variable, SUPPORT_INTERVAL, ""));
}

// A choice among three or more reads better as `if` statements than on one line.
static bool is_chain(const IrExpression *value) {
    return expression_is_choice(value) && (expression_is_choice(value->operands.items[1]) ||
                                           expression_is_choice(value->operands.items[2]));
}

static void write_scalar(Printer *printer, const char *start, const IrExpression *value,
                         Outside outside);

static void write_chain(Printer *printer, const char *start, const IrExpression *value,
                        Outside outside) {
    const Sweep attempt = {0};
    Term test = stan_term(printer, value->operands.items[0], NULL);
    for (const char *opening = "if"; !term_failed(test); opening = "} else if") {
        writer_open(printer->writer, "%s (%s) {", opening, test.code.text);
        write_scalar(printer, start, value->operands.items[1], outside);
        writer_close(printer->writer, NULL);
        value = value->operands.items[2];
        test = expression_is_choice(value) ? stan_term(printer, value->operands.items[0], &attempt)
                                           : TERM_FAILED;
    }
    writer_open(printer->writer, "} else {");
    write_scalar(printer, start, value, outside);
    writer_close(printer->writer, "}");
}

// `start` is all that comes before the value: `x[n] =` or `target +=`.
static void write_scalar(Printer *printer, const char *start, const IrExpression *value,
                         Outside outside) {
    if (is_chain(value)) {
        write_chain(printer, start, value, outside);
        return;
    }
    Term term = value->kind == IR_MEASURE ? stan_density(printer, value, outside, NULL)
                                          : stan_term(printer, value, NULL);
    writer_line(printer->writer, "%s %s;", start, term.code.text);
}

// The index that alone subscripts the place's axis so far from the end, if it is among these.
static const IrIndex *index_from_end(const IrExpression *place, size_t distance,
                                     IrIndices indices) {
    if (distance > place->operands.count) {
        return NULL;
    }
    const IrExpression *subscript = place->operands.items[place->operands.count - distance];
    bool found =
        subscript->kind == IR_INDEX && ir_indices_find(indices, subscript->index) < indices.count;
    return found ? subscript->index : NULL;
}

// What a line starts with to assign to the place: its declaration, if the line can make it.
static const char *start_assignment(Printer *printer, const Assignment *assignment, IrIndices swept,
                                    bool at_once) {
    const IrVariable *variable = assignment->place->variable;
    if (assignment->declares && at_once && swept.count == variable->shape.rank) {
        return text_format(printer->arena,
                           "%s =", stan_declaration(printer, variable, SUPPORT_INTERVAL, ""));
    }
    if (assignment->declares) {
        stan_declare(printer, variable);
    }
    open_other_loops(printer, assignment->indices, swept);
    Term place = stan_term(printer, assignment->place, stan_sweep(printer, swept, NULL));
    return text_format(printer->arena, "%s %s", place.code.text, assignment->adds ? "+=" : "=");
}

static bool try_assignment(Printer *printer, const Assignment *assignment, IrIndices swept) {
    const Sweep *sweep = stan_sweep(printer, swept, NULL);
    Term place = stan_term(printer, assignment->place, sweep);
    // A column of an array of vectors can be read through to_vector, but not assigned to.
    if (term_failed(place) || text_starts_with(place.code.text, "to_vector(") ||
        (assignment->adds && place.is_array)) {
        return false;
    }
    Term value = stan_conform(printer, stan_term(printer, assignment->value, sweep), place);
    if (term_failed(value)) {
        return false;
    }
    const char *start = start_assignment(printer, assignment, swept, true);
    writer_line(printer->writer, "%s %s;", start, value.code.text);
    stan_close_loops(printer, assignment->indices.count - swept.count);
    return true;
}

void stan_assign(Printer *printer, Assignment assignment) {
    assignment.value = choice_without_repeats(&printer->ranges, assignment.value);
    IrIndices indices = assignment.indices;
    Sweeps sweeps = sweeps_among(printer->arena, index_from_end(assignment.place, 2, indices),
                                 index_from_end(assignment.place, 1, indices));
    for (size_t i = 0; i < sweeps.count; i++) {
        if (try_assignment(printer, &assignment, sweeps.items[i])) {
            return;
        }
    }
    const char *start =
        start_assignment(printer, &assignment, (IrIndices){0}, !is_chain(assignment.value));
    write_scalar(printer, start, assignment.value, OUTSIDE_MATTERS);
    stan_close_loops(printer, indices.count);
}

Term stan_hold(Printer *printer, const char *stem, const IrExpression *value) {
    Arena *arena = printer->arena;
    IrIndices indices = ir_array_indices(value);
    const IrExpression *body = ir_array_body(value);
    const IrVariable *variable =
        stan_new_variable(printer, stem, body->element, ir_indices_shape(arena, indices));
    const IrExpression *place = ir_read_at(arena, variable, indices);
    stan_assign(printer, (Assignment){place, body, indices, .declares = true});
    return stan_read(printer, place, stan_sweep(printer, indices, NULL));
}

// A choice that is the same for all terms is made once, so that its arms can be swept.
static bool add_by_choice(Printer *printer, IrIndices indices, const IrExpression *value,
                          Outside outside) {
    if (indices.count == 0 || !expression_is_choice(value) ||
        ir_whole_read(value->operands.items[0], (IrIndices){0}) == NULL) {
        return false;
    }
    writer_open(printer->writer, "if (%s) {",
                stan_term(printer, value->operands.items[0], NULL).code.text);
    stan_add_to_target(printer, indices, value->operands.items[1], outside);
    writer_close(printer->writer, NULL);
    writer_open(printer->writer, "} else {");
    stan_add_to_target(printer, indices, value->operands.items[2], outside);
    writer_close(printer->writer, "}");
    return true;
}

// With a vector of all rows for each class, if the terms can be swept.
static bool add_mixture(Printer *printer, IrIndices row, const IrExpression *value) {
    if (row.count != 1 || value->kind != IR_REDUCE || value->primitive != PRIMITIVE_LOGSUMEXP) {
        return false;
    }
    Term terms = stan_term(printer, value->operands.items[0], stan_sweep(printer, row, NULL));
    terms = stan_orient(printer, terms, row.items[0], NULL);
    if (term_failed(terms)) {
        return false;
    }
    Arena *arena = printer->arena;
    const IrVariable *held =
        stan_new_variable(printer, "by_class", ELEMENT_REAL,
                          ir_indices_shape(arena, ir_indices_join(arena, value->indices, row)));
    stan_storage(printer, held)->dense_rank = 1;
    stan_declare(printer, held);
    stan_open_loops(printer, value->indices);
    writer_line(printer->writer, "%s[%s] = %s;", held->name,
                printer->model->index_names[value->indices.items[0]->id], terms.code.text);
    stan_close_loops(printer, 1);
    writer_line(printer->writer, "target += sum_of_mixtures(%s);", held->name);
    return true;
}

void stan_add_to_target(Printer *printer, IrIndices indices, const IrExpression *value,
                        Outside outside) {
    Arena *arena = printer->arena;
    value = choice_without_repeats(&printer->ranges, value);
    if (add_by_choice(printer, indices, value, outside) || add_mixture(printer, indices, value)) {
        return;
    }
    while (value->kind == IR_REDUCE && value->primitive == PRIMITIVE_SUM) {
        indices = ir_indices_join(arena, indices, value->indices);
        value = value->operands.items[0];
    }
    size_t count = indices.count;
    Sweeps sweeps = sweeps_among(arena, count > 1 ? indices.items[count - 2] : NULL,
                                 count > 0 ? indices.items[count - 1] : NULL);
    for (size_t i = 0; i < sweeps.count; i++) {
        Term total = stan_total(printer, sweeps.items[i], value, outside);
        if (!term_failed(total)) {
            size_t loops = open_other_loops(printer, indices, sweeps.items[i]);
            writer_line(printer->writer, "target += %s;", total.code.text);
            stan_close_loops(printer, loops);
            return;
        }
    }
    stan_open_loops(printer, indices);
    write_scalar(printer, "target +=", value, outside);
    stan_close_loops(printer, count);
}

void stan_write_density(Printer *printer, const IrStatement *statement) {
    bool is_sample = statement->kind == IR_SAMPLE;
    // A latent's doc comment stands at its declaration.
    stan_introduce(printer, statement->span, is_sample ? NULL : statement->doc);
    const IrExpression *value = statement->value;
    if (statement->law != NULL) {
        const IrExpression *point =
            is_sample ? stan_rest_of(printer, statement->variable, statement->indices) : value;
        value = ir_measure(printer->arena, MEASURE_LOG_DENSITY, statement->law, point);
    }
    if (value != NULL &&
        (statement->kind != IR_OBSERVE || !stan_write_regression(printer, statement, value))) {
        stan_add_to_target(printer, statement->indices, value,
                           is_sample ? OUTSIDE_IMPOSSIBLE : OUTSIDE_REJECTS);
    }
}
