// A fault in data has two places: the step of the source that wants otherwise, and an entry of the
// data. The machine knows the first, and leaves the second to whoever read the data.
#pragma once

#include "base/diagnostic.h"
#include "machine/tensor.h"

typedef struct Blame Blame;
struct Blame {
    // Reports a diagnostic that is located in the source. `indices` lead from the member of the
    // data to the entry or block at fault.
    void (*report)(Blame *blame, const char *member, Extents indices, Diagnostic diagnostic,
                   Diagnostics *diagnostics);
};

// `blame` may be NULL, and the diagnostic is then added as it is.
void blame_report(Blame *blame, const char *member, Extents indices, Diagnostic diagnostic,
                  Diagnostics *diagnostics);
// For a message about indices that are off an axis: a hint if they would fit from 1, else "".
const char *blame_base_hint(Tensor indices, size_t extent);
