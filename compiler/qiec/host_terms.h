// What a `signature` says of the terms that only the host can make. No computation looks inside
// one, so this serves only to check those that come from outside.
#pragma once

#include "base/archive.h"
#include "base/vector.h"

typedef enum { HOST_OBJECT, HOST_INDEX, HOST_DATA } QiecHostKind;

typedef struct {
    const char *name;
    QiecHostKind kind;
    bool is_vertex;
    // Each as qiec_host_word gives it. With none, any string or number will do.
    Texts vocabulary;
} QiecHostSort;

// A constructor, a binder or a kind of edge. An edge's one argument is the kind that it leaves.
typedef struct {
    const char *name;
    Texts arguments;     // sorts: of a binder's annotations, then of its scoped arguments
    Texts bound;         // the sorts of a binder's variables
    size_t first_scoped; // the position of the first argument that sees them
    const char *result;
    bool is_undirected;
} QiecHostOperator;

typedef struct {
    const char *name;
    VECTOR(QiecHostSort) sorts;
    VECTOR(QiecHostOperator) operators, edges;
} QiecHostTerms;

extern const ArchiveType ARCHIVED_HOST_TERMS;

// A key for a word of a vocabulary, which is `text`, or else `number`. Equal words have one key.
const char *qiec_host_word(Arena *arena, const char *text, double number);
