#include "renderers/target.h"

static const Target *const TARGETS[] = {&NUMPYRO_TARGET, &STAN_TARGET};

const Target *target_at(size_t index) {
    return index < COUNT_OF(TARGETS) ? TARGETS[index] : NULL;
}

const Target *target_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        if (text_equal(TARGETS[i]->name, name)) {
            return TARGETS[i];
        }
    }
    return NULL;
}

bool target_is_pending(const char *name) {
    return text_among(name, PENDING_TARGETS);
}

Rendering target_render(Arena *arena, const Target *target, const IrModel *model,
                        Diagnostics *diagnostics) {
    size_t errors_before = diagnostics->error_count;
    const IrModel *prepared = ir_prepare(arena, model, &target->profile, diagnostics);
    if (prepared == NULL) {
        return (Rendering){0};
    }
    Buffer out = {.arena = arena};
    target->render(&out, prepared, diagnostics);
    if (diagnostics->error_count > errors_before) {
        return (Rendering){0};
    }
    return (Rendering){prepared, buffer_bytes(&out)};
}
