// The hash of what an entry means. Equal ones mean the same density and the same results; unequal
// ones mean only that it was not shown.
#pragma once

#include "ir/ir.h"
#include "migrate/schema/fingerprint/naming.h"

typedef struct {
    Digest term;  // its prior
    Digest loops; // the scans around it
    // Set only for a step of the entry's own that is in no block, if the entry is not lowered.
    const QiecTerm *sample;
    const Digest *arguments;
} SiteDigests;

typedef struct Normaliser Normaliser;

typedef struct {
    Digest whole; // of the next two, where the terms are a multiset
    Digests terms;
    Digest results;
    Map sites; // of SiteDigests, by their own names
    Naming *naming;
    Normaliser *normaliser; // NULL unless the entry is lowered
} Fingerprint;

// `model` is the entry as lowered, or NULL if lowering refuses it. `aliases` is as in Naming.
Fingerprint fingerprint_take(Arena *arena, const QiecComputation *entry, const IrModel *model,
                             const Map *aliases);
// What it would be without one term.
Digest fingerprint_without(Arena *arena, const Fingerprint *fingerprint, Digest term);

// These two fill in the terms, the results and the sites.
void fingerprint_model(Fingerprint *fingerprint, const IrModel *model);
void fingerprint_core(Fingerprint *fingerprint, const QiecComputation *entry);
