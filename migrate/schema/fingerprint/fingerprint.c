#include "migrate/schema/fingerprint/fingerprint.h"

static Digest whole_of(Digests terms, Digest results) {
    Hasher hasher = hasher_of("entry");
    hash_sorted(&hasher, terms);
    hash_digest(&hasher, results);
    return hash_finish(&hasher);
}

Fingerprint fingerprint_take(Arena *arena, const QiecComputation *entry, const IrModel *model,
                             const Map *aliases) {
    Fingerprint fingerprint = {.naming = ARENA_NEW(arena, Naming)};
    *fingerprint.naming = naming_of(arena, entry, aliases);
    // Lowering flattens tuples, and makes a Real of a LogWeight.
    Hasher results = hasher_of(model != NULL ? "lowered" : "core");
    hash_type(&results, fingerprint.naming, entry->result_type);
    if (model != NULL) {
        fingerprint_model(&fingerprint, model);
    } else {
        fingerprint_core(&fingerprint, entry);
    }
    hash_digest(&results, fingerprint.results);
    fingerprint.results = hash_finish(&results);
    fingerprint.whole = whole_of(fingerprint.terms, fingerprint.results);
    return fingerprint;
}

Digest fingerprint_without(Arena *arena, const Fingerprint *fingerprint, Digest term) {
    Digests others = {0};
    VECTOR_EACH (other, &fingerprint->terms) {
        if (!digest_equal(*other, term)) {
            VECTOR_PUSH(arena, &others, *other);
        }
    }
    return whole_of(others, fingerprint->results);
}
