// Where discharging stops: at an obstacle, or at a limit.
#include "base/limits.h"

#include "ir/discharge/discharger.h"

void work_refuse(Discharger *work, const char *feature, const char *format, ...) {
    if (work->halt != HALT_NONE) {
        return;
    }
    Diagnostics *diagnostics = work->builder.diagnostics;
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_format_list(diagnostics->arena, format, arguments);
    va_end(arguments);
    discharge_refuse(diagnostics, &work->path.at.activation->chain, work->span, feature, message);
    work->halt = HALT_REFUSED;
}

// Whether a limit that has been passed is still to be reported. Recursion that could be a function
// becomes one, and recursion that the data decides would have passed any limit.
static bool is_to_report(Discharger *work, const Activation *activation) {
    if (work->halt == HALT_NONE && work->trial != NULL) {
        work->halt = HALT_TRIAL;
    } else if (activation->recursing != NULL &&
               (work->path.guard != NULL || activation->blind_depth > LIMIT_UNDECIDED_CALLS)) {
        work_refuse(
            work, "recursion",
            "the recursion of `%s` does not unroll within the limits, and only a computation "
            "without effects, over numbers, can become a function; count its depth down from a "
            "small literal",
            activation->recursing);
    }
    bool is_first = work->halt == HALT_NONE;
    work->halt = is_first ? HALT_REFUSED : work->halt;
    return is_first;
}

static const QiecComputation *entry_of(const Discharger *work) {
    return work->graph->nodes.items[0]->computation;
}

bool work_spend(Discharger *work, size_t steps) {
    work->spent += steps;
    if (work->spent > work->allowance && is_to_report(work, work->path.at.activation)) {
        diagnose_error(work->builder.diagnostics, entry_of(work)->span, "call-size-limit",
                       "with its calls inlined, `%s` has more than the %d steps and operations "
                       "allowed; draw over a plate instead of repeating a call",
                       entry_of(work)->name, LIMIT_INLINED_SIZE);
    }
    return work->halt == HALT_NONE;
}

void work_check_depth(Discharger *work, const Activation *activation) {
    if ((activation->depth > LIMIT_CALL_DEPTH || activation->blind_depth > LIMIT_UNDECIDED_CALLS) &&
        is_to_report(work, activation)) {
        diagnose_error(work->builder.diagnostics, entry_of(work)->span, "call-depth-limit",
                       "calls may lie at most %d deep inside one another, but those of `%s` lie "
                       "deeper",
                       LIMIT_CALL_DEPTH, entry_of(work)->name);
    }
}

void work_check_nesting(Discharger *work, const Region *region) {
    if (region->nesting > LIMIT_NESTING && is_to_report(work, work->path.at.activation)) {
        diagnose_error(work->builder.diagnostics, work->span, "call-depth-limit",
                       "blocks may lie at most %d deep inside one another, but with the calls of "
                       "`%s` inlined this one lies deeper",
                       LIMIT_NESTING, entry_of(work)->name);
    }
}

// Recursion can double a static at each call, so these count the parts only while there is room.
static bool statics_fit(QiecStatics statics, size_t *room);

static bool take(size_t *room, size_t count) {
    bool fits = count <= *room;
    *room -= fits ? count : 0;
    return fits;
}

static bool shape_fits(QiecShape shape, size_t *room) {
    bool fits = take(room, shape.rank);
    for (size_t i = 0; fits && i < shape.rank; i++) {
        fits = shape_fits(shape.items[i]->addends, room);
    }
    return fits;
}

static bool type_fits(const QiecType *type, size_t *room) {
    bool fits = take(room, type->part_count) && shape_fits(type->shape, room) &&
                statics_fit(type->statics, room);
    for (size_t i = 0; fits && i < type->part_count; i++) {
        fits = type_fits(type->parts[i], room);
    }
    return fits;
}

static bool statics_fit(QiecStatics statics, size_t *room) {
    bool fits = take(room, statics.count);
    for (size_t i = 0; fits && i < statics.count; i++) {
        const QiecStatic *term = statics.items[i];
        fits = term->sort.kind == SORT_TYPE    ? type_fits(term->type, room)
               : term->sort.kind == SORT_NAT   ? shape_fits(term->axis->addends, room)
               : term->sort.kind == SORT_SHAPE ? shape_fits(term->shape, room)
                                               : statics_fit(term->arguments, room);
    }
    return fits;
}

void work_check_statics(Discharger *work, QiecStatics statics) {
    if (!statics_fit(statics, &(size_t){LIMIT_STATIC_SIZE}) &&
        is_to_report(work, work->path.at.activation)) {
        diagnose_error(work->builder.diagnostics, work->span, "call-size-limit",
                       "with the calls of `%s` inlined, these static arguments have more than the "
                       "%d parts allowed",
                       entry_of(work)->name, LIMIT_STATIC_SIZE);
    }
}
