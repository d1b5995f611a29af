// The entries whose contracts a schema holds.
#include "base/limits.h"
#include "ir/lower.h"
#include "migrate/schema/contract.h"
#include "migrate/schema/parts.h"

static json_t *describe(SchemaSubject subject, const QiecComputation *entry) {
    Arena scratch = {0};
    const IrModel *model = entry == subject.entry ? subject.model
                                                  : ir_lower(&scratch, entry, (LowerOptions){0},
                                                             &(Diagnostics){.arena = &scratch});
    json_t *contract = contract_to_json(&scratch, subject.module, entry, model);
    arena_free(&scratch);
    return contract;
}

// Each contract costs all that its entry reaches, so a long chain of computations would cost its
// square.
static bool describes_every_computation(const QiecModule *module) {
    size_t count = 0;
    VECTOR_EACH (computation, &module->computations) {
        count += (*computation)->kind == COMPUTATION_DEFINED;
    }
    return count <= LIMIT_SCHEMA_COMPUTATIONS;
}

json_t *schema_list_contracts(Arena *arena, SchemaSubject subject) {
    const Outline *outline = subject.outline;
    Map exported = {0};
    for (size_t i = 0; outline != NULL && i < outline->exports.count; i++) {
        const Syntax *value = outline->exports.items[i];
        if (value->kind == SYNTAX_NAME) {
            map_put(arena, &exported, value->text, value);
        }
    }
    bool wants_all = describes_every_computation(subject.module);
    json_t *entries = json_object();
    VECTOR_EACH (each, &subject.module->computations) {
        const QiecComputation *entry = *each;
        if (entry == subject.entry || entry->kind == COMPUTATION_PROGRAM ||
            (entry->kind == COMPUTATION_DEFINED &&
             (wants_all || map_get(&exported, entry->name) != NULL))) {
            json_object_set_new(entries, entry->name, describe(subject, entry));
        }
    }
    return entries;
}
