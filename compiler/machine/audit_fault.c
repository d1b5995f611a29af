// Traces a fault back to the input that holds it, and words the diagnostic.
#include "machine/auditor.h"
#include "machine/json.h"

void fault_note(Fault *fault, size_t position) {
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

bool audit_report(Audit *audit, Fault fault, Diagnostic diagnostic) {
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

bool audit_report_failure(Audit *audit, Fault fault) {
    return audit_report(audit, fault, (Diagnostic){SEVERITY_ERROR, .code = "qiec-run-evaluation"});
}
