// Respells the labels of a target whose users type them: `theta$z` is the site `theta__z`. One that
// the target reserves changes as a variable's name would.
#include <string.h>

#include "ir/pass.h"

static bool is_reserved(const IrProfile *profile, const char *label) {
    return profile->is_reserved_label != NULL && profile->is_reserved_label(label);
}

static const char *respelled(Arena *arena, const IrProfile *profile, const Map *taken,
                             const char *label) {
    Buffer out = {.arena = arena};
    for (const char *at = label; *at != '\0'; at++) {
        buffer_add_bytes(&out, *at == '$' ? "__" : at, *at == '$' ? 2 : 1);
    }
    for (label = buffer_text(&out);; label = text_format(arena, "%s_", label)) {
        if (is_reserved(profile, label)) {
            label = ir_legal_name(arena, label, profile->is_reserved_label);
        }
        if (map_get(taken, label) == NULL) {
            return label;
        }
    }
}

// Labels that are fine as they are claim their spelling first.
void ir_respell_labels(IrBuilder *builder, const IrProfile *profile) {
    Map taken = {0};
    IrStatements unfit = {0};
    IrStatements all = ir_all_statements(builder->arena, &builder->model->body);
    VECTOR_EACH (each, &all) {
        IrStatement *statement = *each;
        const char *label = statement->label;
        if (label != NULL && (strchr(label, '$') != NULL || is_reserved(profile, label))) {
            VECTOR_PUSH(builder->arena, &unfit, statement);
        } else if (label != NULL) {
            map_put(builder->arena, &taken, label, statement);
        }
    }
    VECTOR_EACH (statement, &unfit) {
        (*statement)->respelled_from = (*statement)->label;
        (*statement)->label = respelled(builder->arena, profile, &taken, (*statement)->label);
        map_put(builder->arena, &taken, (*statement)->label, *statement);
    }
}
