// From an entry to straight-line QIEC, which is all that lowering takes. Calls are inlined,
// handlers are run, and each choice that the data or the latents decide becomes a `select`.
#pragma once

#include "base/diagnostic.h"
#include "ir/discharge/calls.h"

typedef VECTOR(QiecParameter) QiecParameters;

// Beside the five steps of a program, and scans, a body holds only these:
//
//   TERM_HANDLE  around one `observe` or `marginalize`. It binds what that step would have added.
//   TERM_CALL    of a recursive computation that is discharged likewise, but may end in a TERM_IF.
//                Its only binders are the open axes of the entry that it needs.
typedef struct {
    // The entry's parameters, and the variables of its outermost terms, are still its own.
    QiecBody body;
    uint32_t slot_count;
    // The `let`s that stand for a callee's parameter with bounds, in order.
    QiecParameters bounded;
} Discharged;

// Whether a generated model has values of the type: tensors of numbers, truths or strings with at
// least one entry, distributions of those, and tuples of all these.
bool discharge_can_hold(const QiecType *type);

// Refuses whatever the graph reaches that no target can run. False if there is any.
bool discharge_check_capabilities(const CallGraph *graph, Diagnostics *diagnostics);
// The entry's parameters must be of types that can be held. False after a refusal.
bool discharge(Arena *arena, const CallGraph *graph, Discharged *result, Diagnostics *diagnostics);

// Reports `qiec:capability:<feature>:<entry>`, where the entry is the start of the chain.
void discharge_refuse(Diagnostics *diagnostics, const CallChain *chain, Span span,
                      const char *feature, const char *message);
