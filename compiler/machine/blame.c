#include "machine/blame.h"

void blame_report(Blame *blame, const char *member, Extents indices, Diagnostic diagnostic,
                  Diagnostics *diagnostics) {
    if (blame != NULL) {
        blame->report(blame, member, indices, diagnostic, diagnostics);
    } else {
        diagnostics_add(diagnostics, diagnostic);
    }
}

const char *blame_base_hint(Tensor indices, size_t extent) {
    for (size_t i = 0; i < indices.count; i++) {
        if (indices.entries[i].integer < 1 || (uint64_t)indices.entries[i].integer > extent) {
            return "";
        }
    }
    return "; these seem to count from 1, but data counts from 0 for every target";
}
