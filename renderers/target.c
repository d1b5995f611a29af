#include "renderers/target.h"

#include "ir/route.h"

static const Target *const TARGETS[] = {
    &BUGS_TARGET, &CHURCH_TARGET, &EDWARD2_TARGET, &GEN_TARGET,    &JAGS_TARGET,   &NUMPYRO_TARGET,
    &PYMC_TARGET, &PYRO_TARGET,   &STAN_TARGET,    &TURING_TARGET, &WEBPPL_TARGET,
};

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

Rendering target_render(Arena *arena, const Target *target, const IrModel *model,
                        Diagnostics *diagnostics) {
    size_t errors_before = diagnostics->error_count;
    size_t count_before = diagnostics->list.count;
    const IrModel *prepared = ir_prepare(arena, model, &target->profile, diagnostics);
    Buffer out = {.arena = arena};
    Draws draws = prepared != NULL ? target->render(&out, prepared, diagnostics) : (Draws){0};
    if (prepared == NULL || diagnostics->error_count > errors_before) {
        ir_trace_refusals(model, diagnostics, count_before);
        return (Rendering){0};
    }
    LineOrigins origins = writer_take_origins(&out);
    return (Rendering){prepared, buffer_bytes(&out), origins, draws};
}

// A line that one writer has passed to another has two origins, and the later is the nearer.
Span rendering_origin(Rendering rendering, size_t line) {
    Span origin = rendering.model->span;
    VECTOR_EACH (known, &rendering.origins) {
        origin = known->line == line ? known->span : origin;
    }
    return origin;
}
