// What users of an entry rely on: its contract, and the fingerprint of its density.
#pragma once

#include <jansson.h>

#include "migrate/schema/support.h"

// An input, a site or a result.
typedef struct {
    const char *name;
    Span span;
    const QiecType *type; // a site's has a leading axis for each scan around it
    ValueSupport support; // of an input or a site
    QiecRole role;        // of an input
    bool shareable;       // likewise
    const Family *family; // of a site
} ContractValue;

typedef VECTOR(ContractValue) ContractValues;

// What values or providers from outside the module are written against: a constructor, an
// operation, a vocabulary, or a weight that is asked for by its name.
typedef struct {
    const char *noun, *name;
    Digest digest;
    Span span;
    bool is_weight;
} ContractForm;

typedef VECTOR(ContractForm) ContractForms;

typedef struct {
    const QiecComputation *entry;
    Fingerprint fingerprint;
    ContractValues inputs; // in the order in which callers give them
    ContractValues sizes;  // of the open axes that no input has or indexes, and so go by name
    ContractValues sites;  // those that are drawn, in the order of the steps
    ContractValues results;
    ContractForms forms;
    VECTOR(const QiecDeduction *) learned; // those whose weights it reads
} Contract;

// In each of these, `model` is the entry as lowered, or NULL if lowering refuses it.

// `aliases` is as in Naming: it changes digests, and no name.
Contract contract_of(Arena *arena, const QiecComputation *entry, const IrModel *model,
                     const Map *aliases);
// Equal ones mean the same density; unequal ones mean only that it was not shown.
const char *fingerprint_of(Arena *arena, const QiecComputation *entry, const IrModel *model);
// A new object, as a schema holds it for each entry under the key `qvrbuild`.
json_t *contract_to_json(Arena *arena, const QiecModule *module, const QiecComputation *entry,
                         const IrModel *model);
