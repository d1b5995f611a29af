#include "migrate/diff/diff.h"

const char *impact_name(Impact impact) {
    static const char *const NAMES[] = {"none", "compatible", "refit", "breaking"};
    return NAMES[impact];
}

// Until there are rules, nothing is shown to hold.
Changes diff_versions(Arena *arena, Version before, Version after) {
    Changes changes = {0};
    if (!bytes_equal(before.syntax->source, after.syntax->source)) {
        VECTOR_PUSH(arena, &changes,
                    (Change){"source-changed", IMPACT_BREAKING, .message = "the source changed"});
    }
    return changes;
}
