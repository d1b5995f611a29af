#include "qvrbuild/dataset/absence.h"

#include <string.h>

#include "machine/simulate.h"

// Then every later step reads the replica, and no prediction depends on the data's value.
static bool is_replicated(const Absences *absences, const char *name) {
    const char *replica = text_format(absences->dataset->arena, "%s_rep", name);
    bool takes_placeholders = absences->target != NULL && absences->target->data.takes_placeholders;
    for (size_t i = 0; takes_placeholders && i < absences->output.model->generated.count; i++) {
        if (text_equal(absences->output.model->generated.items[i].variable->name, replica)) {
            return true;
        }
    }
    return false;
}

static Absence absence_of(const Absences *absences, size_t input) {
    const char *name = absences->dataset->entry->parameters.items[input].variable->name;
    InputUse use = absences->dataset->uses[input];
    if (absences->simulates) {
        return ABSENCE_SIMULATED;
    }
    if (!use.is_observed || json_object_get(absences->dataset->members, name) != NULL) {
        return ABSENCE_REFUSED;
    }
    if (absences->target == NULL ? absences->predicts
                                 : map_get(&absences->output.draws.optional, name) != NULL) {
        return ABSENCE_KEPT;
    }
    return absences->predicts && is_replicated(absences, name) ? ABSENCE_PLACEHOLDER
                                                               : ABSENCE_REFUSED;
}

static const char *advice_for(const Absences *absences, const char *name, InputUse use) {
    if (!absences->predicts && (absences->target == NULL || is_replicated(absences, name))) {
        return "to predict it, pass --predict";
    }
    return use.is_read ? "it cannot be left out for this target, since another step reads it"
                       : "this target's output cannot draw it if it is left out";
}

bool *absences_decide(Absences *absences) {
    const Dataset *dataset = absences->dataset;
    size_t count = dataset->entry->parameters.count;
    bool *may_omit = ARENA_ARRAY(dataset->arena, bool, count);
    absences->of_input = ARENA_ARRAY(dataset->arena, Absence, count);
    for (size_t i = 0; i < count; i++) {
        absences->of_input[i] = absence_of(absences, i);
        may_omit[i] = absences->of_input[i] != ABSENCE_REFUSED;
    }
    return may_omit;
}

void absences_explain(const Absences *absences, Diagnostics *diagnostics) {
    const QiecComputation *entry = absences->dataset->entry;
    for (size_t i = 0; i < entry->parameters.count; i++) {
        const QiecVariable *variable = entry->parameters.items[i].variable;
        InputUse use = absences->dataset->uses[i];
        VECTOR_EACH (error, &diagnostics->list) {
            if (use.is_observed && text_equal(error->code, "qiec-run-arity") &&
                error->span.start == variable->span.start && strchr(error->message, '?') == NULL) {
                error->message = text_format(absences->dataset->arena, "%s; %s", error->message,
                                             advice_for(absences, variable->name, use));
            }
        }
    }
}

const Inputs *absences_settle(const Absences *absences, const Inputs *inputs) {
    size_t count = inputs->entry->parameters.count;
    Tensor *values = arena_copy(absences->dataset->arena, inputs->values, count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        values[i].is_draft &= absences->of_input[i] == ABSENCE_KEPT;
    }
    Inputs *settled = arena_copy(absences->dataset->arena, inputs, 1, sizeof *inputs);
    settled->values = values;
    return settled;
}

bool absences_fill(const Absences *absences, const Inputs *inputs, const Report *report,
                   Diagnostics *diagnostics) {
    bool needs_placeholders = false;
    for (size_t i = 0; i < inputs->entry->parameters.count; i++) {
        const QiecVariable *variable = inputs->entry->parameters.items[i].variable;
        if (absences->of_input[i] == ABSENCE_PLACEHOLDER) {
            needs_placeholders = true;
            report_note(report,
                        "`%s` holds placeholders: use this data for `%s_rep` from `generate: "
                        "[predict]`, and never to fit",
                        variable->name, variable->name);
        } else if (absences->of_input[i] == ABSENCE_KEPT && !absences->predicts) {
            diagnose_warning(
                diagnostics, variable->span, "observation-left-out",
                "the data has no `%s`, so the model will draw it; pass --predict if that is meant",
                variable->name);
        }
    }
    return !needs_placeholders ||
           simulate_placeholders(absences->dataset->arena, inputs, diagnostics);
}
