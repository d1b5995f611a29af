// Name maps. No two variables have one name in the target, and no two sites.
#include "ir/expression.h"
#include "migrate/schema/schema.h"

static void add_change(json_t *changes, const char *kind, const char *source, const char *target) {
    if (target != NULL && !text_equal(source, target)) {
        json_array_append_new(
            changes, json_pack("{ss ss ss}", "kind", kind, "source", source, "target", target));
    }
}

static void add_variable(json_t *changes, const char *const *names, const IrVariable *variable) {
    static const char *const KINDS[ORIGIN_TEMPORARY + 1] = {[ORIGIN_EXTENT] = "extent",
                                                            [ORIGIN_INPUT] = "input",
                                                            [ORIGIN_LATENT] = "latent",
                                                            [ORIGIN_LET] = "let"};
    if (KINDS[variable->origin] != NULL) {
        add_change(changes, KINDS[variable->origin], variable->name, names[variable->id]);
    }
}

json_t *schema_changed_names(Arena *arena, const IrModel *prepared, const char *const *names) {
    json_t *changes = json_array();
    VECTOR_EACH (extent, &prepared->extents) {
        add_variable(changes, names, extent->variable);
    }
    VECTOR_EACH (input, &prepared->inputs) {
        add_variable(changes, names, input->variable);
    }
    // Several statements may fill in one variable.
    bool *is_seen = ARENA_ARRAY(arena, bool, prepared->variable_count);
    IrStatements all = ir_all_statements(arena, &prepared->body);
    VECTOR_EACH (each, &all) {
        const IrStatement *statement = *each;
        const IrVariable *variable = statement->variable;
        if (variable != NULL && !is_seen[variable->id]) {
            is_seen[variable->id] = true;
            add_variable(changes, names, variable);
        }
        if (statement->respelled_from != NULL) {
            add_change(changes, "site", statement->respelled_from, statement->label);
        }
    }
    return changes;
}
