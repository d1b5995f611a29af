// Respells the labels of a target whose users type them: `theta$z` is the site `theta__z`.
#include <string.h>

#include "base/map.h"
#include "ir/pass.h"

static const char *respelled(Arena *arena, const Map *taken, const char *label) {
    Buffer out = {.arena = arena};
    for (const char *at = label; *at != '\0'; at++) {
        buffer_add_bytes(&out, *at == '$' ? "__" : at, *at == '$' ? 2 : 1);
    }
    while (map_get(taken, buffer_text(&out)) != NULL) {
        buffer_add_character(&out, '_');
    }
    return buffer_text(&out);
}

void ir_respell_labels(IrBuilder *builder) {
    Map taken = {0};
    for (int round = 0; round < 2; round++) {
        VECTOR_EACH (statement, &builder->model->body) {
            if (statement->label == NULL) {
                continue;
            }
            if (round == 1 && strchr(statement->label, '$') != NULL) {
                statement->label = respelled(builder->arena, &taken, statement->label);
            }
            map_put(builder->arena, &taken, statement->label, statement);
        }
    }
}
