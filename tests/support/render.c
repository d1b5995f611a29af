#include "tests/support/render.h"

#include "ir/lower.h"
#include "tests/support/compile.h"
#include "tests/support/test.h"

Rendering test_try_render(const Target *target, const char *source, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    const QiecComputation *entry = test_compile(arena, source)->default_entry;
    const IrModel *model = ir_lower(arena, entry, (LowerOptions){0}, diagnostics);
    assert_non_null(model);
    return target_render(arena, target, model, diagnostics);
}

Rendering test_render(Arena *arena, const Target *target, const char *source) {
    Diagnostics diagnostics = {.arena = arena};
    Rendering rendering = test_try_render(target, source, &diagnostics);
    if (rendering.model == NULL) {
        fail_msg("%s refuses this:\n%s\n%s", target->name, source,
                 test_diagnostics_text(source, &diagnostics));
    }
    return rendering;
}
