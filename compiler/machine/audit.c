// A partial evaluation of a program. A value is *known* if the data alone gives it. A variable that
// is not has no entries in its slot. A subscript gives a view, so the address of an entry tells
// which input it is from, through any lets, calls and scans.
#include "machine/audit.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/limits.h"
#include "machine/json.h"
#include "machine/state.h"

enum { MOST_CALLS = 100 * 1000 };

typedef struct {
    const Inputs *inputs;
    Severity outside_support;
    Blame *blame;
    Evaluator evaluator;
    bool *is_blamed; // for each input
    // Faults in values that are no input. One ends the loops around it, which would repeat it.
    size_t other_faults;
    bool has_error;
    size_t depth, calls;
} Audit;

// The first of `count` entries or blocks of a tensor that are not what a step wants.
typedef struct {
    const QiecValue *source;
    Tensor tensor;
    size_t own_rank; // of a block
    size_t position, count;
    const char *wanted;
    size_t classes; // if it is to be below this, for the hint about counting from 1
} Fault;

static void note_fault(Fault *fault, size_t position) {
    fault->position = fault->count++ == 0 ? position : fault->position;
}

// The input that holds the entry, or SIZE_MAX.
static size_t find_input(const Inputs *inputs, const Entry *entry) {
    for (size_t i = 0; i < inputs->entry->parameters.count; i++) {
        Tensor value = inputs->values[i];
        if ((uintptr_t)entry - (uintptr_t)value.entries < value.count * sizeof *entry) {
            return i;
        }
    }
    return SIZE_MAX;
}

static const char *fault_text(Audit *audit, Fault fault, const char *name, Tensor whole) {
    Arena *arena = audit->evaluator.arena;
    Tensor block = tensor_block(fault.tensor, fault.own_rank, fault.position);
    const char *hint = fault.classes > 0 ? blame_base_hint(whole, fault.classes) : "";
    size_t others = fault.count - 1;
    return text_format(audit->evaluator.diagnostics->arena, "%s must be %s, but is %s%s%s", name,
                       fault.wanted, tensor_brief_text(arena, block),
                       others == 0 ? ""
                                   : text_format(arena, " (%zu more %s wrong too)", others,
                                                 others == 1 ? "is" : "are"),
                       hint);
}

// Gives whether there was none.
static bool report_fault(Audit *audit, Fault fault, Diagnostic diagnostic) {
    if (fault.count == 0) {
        return true;
    }
    Evaluator *evaluator = &audit->evaluator;
    Tensor block = tensor_block(fault.tensor, fault.own_rank, fault.position);
    size_t input = find_input(audit->inputs, block.entries);
    Tensor whole = input != SIZE_MAX ? audit->inputs->values[input] : fault.tensor;
    Extents leading = extents_slice(whole.shape, 0, whole.shape.rank - fault.own_rank);
    size_t position = (size_t)(block.entries - whole.entries) / block.count;
    diagnostic.span = fault.source->span;
    audit->has_error |= diagnostic.severity == SEVERITY_ERROR;
    if (input == SIZE_MAX) {
        audit->other_faults++;
        fault.classes = 0;
        diagnostic.message = fault_text(
            audit, fault, evaluator_entry_name(evaluator, fault.source, leading, position), whole);
        diagnostics_add(evaluator->diagnostics, diagnostic);
    } else if (!audit->is_blamed[input]) {
        audit->is_blamed[input] = true;
        const char *member = audit->inputs->entry->parameters.items[input].variable->name;
        const char *place = extents_position_text(evaluator->arena, leading, position);
        diagnostic.message =
            fault_text(audit, fault, text_format(evaluator->arena, "`%s%s`", member, place), whole);
        blame_report(audit->blame, member, extents_indices(evaluator->arena, leading, position),
                     diagnostic, evaluator->diagnostics);
    }
    return false;
}

static bool report_failure(Audit *audit, Fault fault) {
    return report_fault(audit, fault, (Diagnostic){SEVERITY_ERROR, .code = "qiec-run-evaluation"});
}

static bool is_known(Tensor tensor) {
    return tensor.entries != NULL && !tensor.is_draft;
}

static Tensor *slot_of(const Audit *audit, const QiecVariable *variable) {
    return &audit->evaluator.environment->slots[variable->slot];
}

static bool audit_value(Audit *audit, const QiecValue *value);

static Tensor compute(Audit *audit, const QiecValue *value) {
    Tensor result;
    if (evaluate(&audit->evaluator, value, &result)) {
        return result;
    }
    audit->other_faults++;
    audit->has_error = true;
    return (Tensor){0};
}

// Audits the value, which may be NULL, and gives it if it is known.
static Tensor value_of(Audit *audit, const QiecValue *value) {
    return value != NULL && audit_value(audit, value) ? compute(audit, value) : (Tensor){0};
}

// Gives whether the index is known, and on the axis.
static bool audit_index(Audit *audit, const QiecValue *index, const QiecAxis *axis) {
    size_t extent = environment_extent(audit->evaluator.environment, axis);
    Fault fault = {index, value_of(audit, index), .classes = extent};
    for (size_t i = 0; i < fault.tensor.count; i++) {
        if ((uint64_t)fault.tensor.entries[i].integer >= extent) {
            note_fault(&fault, i);
        }
    }
    if (fault.count > 0) {
        Arena *arena = audit->evaluator.arena;
        fault.wanted = text_format(
            arena, "from 0 to %" PRId64 "%s", (int64_t)extent - 1,
            axis->name != NULL ? text_format(arena, ", as a position on `%s`", axis->name) : "");
    }
    return report_failure(audit, fault) && is_known(fault.tensor);
}

static bool audit_subscript(Audit *audit, const QiecValue *value) {
    const QiecValue *base = value->operands.items[0];
    bool known = audit_value(audit, base);
    for (size_t i = 1; i < value->operands.count; i++) {
        known &= audit_index(audit, value->operands.items[i], base->type->shape.items[i - 1]);
    }
    return known;
}

static bool audit_factor(Audit *audit, const QiecValue *value) {
    Evaluator *evaluator = &audit->evaluator;
    Extents shape = environment_shape(evaluator->environment, evaluator->arena, value->type->shape);
    if (extents_count(shape) > LIMIT_TENSOR_ENTRIES) {
        return false;
    }
    bool known = shape.extents[0] > 0;
    size_t faults_before = audit->other_faults;
    ArenaMark mark = arena_mark(evaluator->arena);
    for (size_t i = 0; i < shape.extents[0] && audit->other_faults == faults_before; i++) {
        *slot_of(audit, value->variable) = tensor_of_integer(evaluator->arena, (int64_t)i);
        known &= audit_value(audit, value->operands.items[0]);
        arena_rewind(evaluator->arena, mark);
    }
    return known;
}

// The known operands of a value that is not known are computed here, since nothing else will.
static bool audit_operands(Audit *audit, QiecValues operands) {
    Arena *arena = audit->evaluator.arena;
    ArenaMark mark = arena_mark(arena);
    bool *known = ARENA_ARRAY(arena, bool, operands.count);
    bool all_known = true;
    for (size_t i = 0; i < operands.count; i++) {
        known[i] = audit_value(audit, operands.items[i]);
        all_known &= known[i];
    }
    for (size_t i = 0; !all_known && i < operands.count; i++) {
        if (known[i]) {
            compute(audit, operands.items[i]);
        }
    }
    arena_rewind(arena, mark);
    return all_known;
}

// Gives whether it is known.
static bool audit_value(Audit *audit, const QiecValue *value) {
    if (value->kind == VALUE_VARIABLE) {
        return is_known(*slot_of(audit, value->variable));
    }
    if (value->kind == VALUE_LET) {
        Tensor bound = value_of(audit, value->operands.items[0]);
        *slot_of(audit, value->variable) = bound;
        return audit_value(audit, value->operands.items[1]) && is_known(bound);
    }
    // A fold's state and item are never known, and so neither is the fold.
    if (value->kind == VALUE_FOLD) {
        audit_operands(audit, (QiecValues){value->operands.items, 2});
        return false;
    }
    return value->kind == VALUE_SUBSCRIPT ? audit_subscript(audit, value)
           : value->kind == VALUE_FACTOR  ? audit_factor(audit, value)
                                          : audit_operands(audit, value->operands);
}

// Gives the argument if it is known and meets its constraint.
static Tensor audit_argument(Audit *audit, const QiecDraw *draw, size_t index) {
    Arena *arena = audit->evaluator.arena;
    const FamilyParameter *parameter = &draw->family->parameters[index];
    const QiecValue *source = draw->arguments.items[index];
    Fault fault = {source, value_of(audit, source), .own_rank = strlen(parameter->axes)};
    if (fault.tensor.count == 0) {
        return (Tensor){0};
    }
    size_t size = tensor_block(fault.tensor, fault.own_rank, 0).count;
    ArenaMark mark = arena_mark(arena);
    for (size_t i = 0; i < fault.tensor.count / size; i++) {
        double *numbers = tensor_numbers(arena, tensor_block(fault.tensor, fault.own_rank, i));
        if (!constraint_admits(parameter->constraint, numbers, size)) {
            note_fault(&fault, i);
        }
        arena_rewind(arena, mark);
    }
    fault.wanted =
        text_format(arena, "%s, as the `%s` of %s", constraint_text(parameter->constraint),
                    parameter->name, draw->family->name);
    return report_failure(audit, fault) ? fault.tensor : (Tensor){0};
}

static bool is_in_word(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

static bool mentions(const char *formula, const char *name) {
    for (const char *at = formula; at != NULL && (at = strstr(at, name)) != NULL; at++) {
        if ((at == formula || !is_in_word(at[-1])) && !is_in_word(at[strlen(name)])) {
            return true;
        }
    }
    return false;
}

// Audits the arguments, and gives a law that is good only for its support. That lacks each end
// which depends on an argument that is not known.
static Law audit_draw(Audit *audit, const QiecDraw *draw) {
    Evaluator *evaluator = &audit->evaluator;
    Arena *arena = evaluator->arena;
    Family *family = arena_copy(arena, draw->family, 1, sizeof *family);
    Support *support = &family->support;
    Tensor *arguments = ARENA_ARRAY(arena, Tensor, draw->arguments.count);
    for (size_t i = 0; i < draw->arguments.count; i++) {
        arguments[i] = audit_argument(audit, draw, i);
        if (is_known(arguments[i])) {
            continue;
        }
        const FamilyParameter *parameter = &family->parameters[i];
        Meaning type =
            environment_type(evaluator->environment, arena, draw->arguments.items[i]->type);
        Extents own =
            extents_slice(type.shape, type.shape.rank - strlen(parameter->axes), type.shape.rank);
        // No end that is kept reads its entries.
        arguments[i] = (Tensor){type.element, .shape = own, .count = extents_count(own),
                                .entries = ARENA_NEW(arena, Entry)};
        support->lower = mentions(support->lower, parameter->name) ? NULL : support->lower;
        support->upper = mentions(support->upper, parameter->name) ? NULL : support->upper;
    }
    if (support->kind == SUPPORT_COMPOSITION && support->upper == NULL) {
        support->kind = SUPPORT_COUNT;
    }
    Extents plate = environment_shape(evaluator->environment, arena, draw->plate);
    return (Law){.family = family,
                 .span = draw->span,
                 .arguments = arguments,
                 .plate = plate,
                 .event = environment_shape(evaluator->environment, arena, draw->event),
                 .evaluator = evaluator,
                 .count = extents_count(plate),
                 .operands = ARENA_ARRAY(arena, Tensor, family->parameter_count + 1)};
}

static const char *range_text(Arena *arena, Interval ends, bool lower_open, bool upper_open) {
    const char *lower =
        text_format(arena, "%s %.15g", lower_open ? "above" : "at least", ends.lower);
    const char *upper =
        text_format(arena, "%s %.15g", upper_open ? "below" : "at most", ends.upper);
    if (isinf(ends.lower) || isinf(ends.upper)) {
        return isfinite(ends.lower) ? lower : isfinite(ends.upper) ? upper : "finite";
    }
    return lower_open || upper_open
               ? text_format(arena, "%s and %s", lower, upper)
               : text_format(arena, "from %.15g to %.15g", ends.lower, ends.upper);
}

static const char *support_text(Law *law, size_t position) {
    const Support *support = &law->family->support;
    Arena *arena = law->evaluator->arena;
    Interval ends = law_support(law, position);
    switch (support->kind) {
    case SUPPORT_SIMPLEX:
        return "positive numbers that sum to 1";
    case SUPPORT_POSITIVE_DEFINITE:
        return constraint_text(CONSTRAINT_POSITIVE_DEFINITE);
    case SUPPORT_CORRELATION_FACTOR:
        return "the Cholesky factor of a correlation matrix";
    case SUPPORT_COMPOSITION:
        return text_format(arena, "counts that sum to %.15g", ends.upper);
    case SUPPORT_INTERVAL:
    case SUPPORT_COUNT:
    case SUPPORT_BOOLEAN:
    case SUPPORT_CLASSES:
        break;
    }
    return range_text(arena, ends, support->lower_open, support->upper_open);
}

// Gives the option if it is known, and each of its entries is within the ends.
static Tensor audit_option(Audit *audit, const QiecValue *source, Interval ends,
                           const char *wanted) {
    Fault fault = {source, value_of(audit, source), .wanted = wanted};
    for (size_t i = 0; i < fault.tensor.count; i++) {
        double number = tensor_number(fault.tensor, i);
        if (!(number >= ends.lower && number <= ends.upper)) {
            note_fault(&fault, i);
        }
    }
    return report_failure(audit, fault) ? fault.tensor : (Tensor){0};
}

static Observation audit_options(Audit *audit, const QiecObserve *term) {
    const QiecObserveOptions *options = &term->options;
    const Interval any = {-INFINITY, INFINITY};
    bool has_end = options->censor_upper != NULL;
    Observation seen = {.term = term};
    seen.truncate_lower = audit_option(audit, options->truncate_lower, any, "a number, as a bound");
    seen.truncate_upper = audit_option(audit, options->truncate_upper, any, "a number, as a bound");
    seen.censor = audit_option(
        audit, options->censor, (Interval){CENSOR_LEFT, has_end ? CENSOR_INTERVAL : CENSOR_RIGHT},
        has_end ? "-1, 0, 1 or 2, as `cens`" : "-1, 0 or 1, as `cens` with no `cens_upper`");
    seen.weights = audit_option(audit, options->weights, (Interval){0, nextafter(INFINITY, 0)},
                                "finite and not negative, as a weight");
    return seen;
}

// A row that has no weight, or is censored, may have any value.
static bool has_density(const Observation *seen, size_t row) {
    const QiecObserveOptions *options = &seen->term->options;
    return observation_option(seen->weights, row, options->weights == NULL) != 0 &&
           observation_option(seen->censor, row, options->censor != NULL) == CENSOR_NONE;
}

static void audit_support(Audit *audit, Observation *seen) {
    Law *law = &seen->law;
    Arena *arena = audit->evaluator.arena;
    size_t per_row = observation_row_size(seen);
    Fault fault = {seen->term->value, seen->value, .own_rank = law->event.rank};
    for (size_t i = 0; i < law->count; i++) {
        Tensor point = tensor_block(seen->value, law->event.rank, i);
        Interval kept = observation_truncation(seen, i / per_row);
        double first = tensor_number(point, 0);
        if (has_density(seen, i / per_row) &&
            (first < kept.lower || first > kept.upper || !law_admits(law, i, point))) {
            note_fault(&fault, i);
        }
    }
    if (fault.count == 0) {
        return;
    }
    if (law_admits(law, fault.position,
                   tensor_block(seen->value, law->event.rank, fault.position))) {
        Interval kept = observation_truncation(seen, fault.position / per_row);
        fault.wanted =
            text_format(arena, "%s, where it is truncated", range_text(arena, kept, false, false));
    } else {
        fault.wanted = text_format(arena, "%s, as a value of %s", support_text(law, fault.position),
                                   law->family->name);
    }
    if (law->family->support.kind == SUPPORT_CLASSES) {
        fault.classes = (size_t)law_support(law, 0).upper + 1;
    }
    report_fault(audit, fault, (Diagnostic){audit->outside_support, .code = "outside-support"});
}

static void audit_observation(Audit *audit, const QiecObserve *term, const QiecAxis *group) {
    for (size_t i = 0; group != NULL && i < term->via.count; i++) {
        audit_index(audit, term->via.items[i], qiec_via_axis(term, group, i));
    }
    Observation seen = audit_options(audit, term);
    seen.law = audit_draw(audit, &term->draw);
    seen.value = value_of(audit, term->value);
    if (seen.value.count > 0) {
        audit_support(audit, &seen);
    }
}

static void audit_body(Audit *audit, const QiecBody *body, const QiecAxis *group);

static void audit_scan(Audit *audit, const QiecScan *scan) {
    Arena *arena = audit->evaluator.arena;
    size_t length = environment_extent(audit->evaluator.environment, scan->time);
    value_of(audit, scan->first);
    size_t faults_before = audit->other_faults;
    ArenaMark mark = arena_mark(arena);
    for (size_t i = 0;
         i < length && i < LIMIT_TENSOR_ENTRIES && audit->other_faults == faults_before; i++) {
        *slot_of(audit, scan->position) = tensor_of_integer(arena, (int64_t)i);
        audit_body(audit, &scan->block.body, NULL);
        arena_rewind(arena, mark);
    }
}

static void audit_call(Audit *audit, const QiecCall *call) {
    const QiecComputation *callee = call->callee;
    Arena *arena = audit->evaluator.arena;
    Environment *outer = audit->evaluator.environment;
    Environment inner = environment_of_call(arena, outer, call);
    for (size_t i = 0; i < call->arguments.count; i++) {
        inner.slots[callee->parameters.items[i].variable->slot] =
            value_of(audit, call->arguments.items[i]);
    }
    if (callee->kind == COMPUTATION_PROGRAM && audit->depth < LIMIT_NESTING &&
        audit->calls++ < MOST_CALLS) {
        audit->depth++;
        audit->evaluator.environment = &inner;
        audit_body(audit, &callee->body, NULL);
        audit->evaluator.environment = outer;
        audit->depth--;
    }
}

// Branches and handlers are not entered, since what is in them may never run.
static void audit_step(Audit *audit, const QiecTerm *term, const QiecAxis *group) {
    if (term->kind == TERM_SAMPLE) {
        audit_draw(audit, term->sample);
    } else if (term->kind == TERM_OBSERVE) {
        audit_observation(audit, term->observe, group);
    } else if (term->kind == TERM_SCORE) {
        value_of(audit, term->value);
    } else if (term->kind == TERM_SCAN) {
        audit_scan(audit, term->scan);
    } else if (term->kind == TERM_CALL) {
        audit_call(audit, term->call);
    } else if (term->kind == TERM_MARGINALIZE) {
        const QiecMarginalize *block = term->marginalize;
        audit_draw(audit, &block->prior);
        if (group != NULL && block->outer_groups != NULL) {
            audit_index(audit, block->outer_groups, group);
        }
        audit_body(audit, &block->body, block->group);
    }
}

static void audit_body(Audit *audit, const QiecBody *body, const QiecAxis *group) {
    Arena *arena = audit->evaluator.arena;
    VECTOR_EACH (term, body) {
        if (term->kind == TERM_LET) {
            bool has_room = arena_size(arena) / sizeof(Entry) < LIMIT_RUN_ENTRIES;
            *slot_of(audit, term->variable) = has_room ? value_of(audit, term->value) : (Tensor){0};
        } else {
            ArenaMark mark = arena_mark(arena);
            audit_step(audit, term, group);
            arena_rewind(arena, mark);
        }
    }
}

bool audit_inputs(const Inputs *inputs, Severity outside_support, Blame *blame,
                  Diagnostics *diagnostics) {
    const QiecComputation *entry = inputs->entry;
    if (entry->kind != COMPUTATION_PROGRAM) {
        return true;
    }
    Arena arena = {0};
    Arena heap = {0};
    Environment environment = environment_open(&arena, entry, inputs->extents);
    for (size_t i = 0; i < entry->parameters.count; i++) {
        environment.slots[entry->parameters.items[i].variable->slot] = inputs->values[i];
    }
    Audit audit = {inputs, outside_support, blame,
                   .evaluator = {&arena, &heap, diagnostics, .environment = &environment},
                   .is_blamed = ARENA_ARRAY(&arena, bool, entry->parameters.count)};
    audit_body(&audit, &entry->body, NULL);
    arena_free(&arena);
    arena_free(&heap);
    return !audit.has_error;
}
