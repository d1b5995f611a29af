// Pure values. They are immutable and carry their type; every conversion is written out.
#pragma once

#include "qiec/declaration.h"
#include "qiec/family.h"
#include "qiec/primitive.h"

// References point at the binder itself, so equal names never clash.
typedef struct {
    const char *name;
    const char *doc;
    Span span;
    const QiecType *type;
    uint32_t slot;  // unique within its computation or formula, counted from 0
    bool generated; // named by the compiler and not by the source
} QiecVariable;

typedef enum {
    VALUE_LITERAL,      // literal; a scalar, or the label of a site
    VALUE_VARIABLE,     // variable
    VALUE_EXTENT,       // axis: its extent, as an Int
    VALUE_PRIMITIVE,    // primitive; operands
    VALUE_SUBSCRIPT,    // operands: the base, then the indices, whose tensors share one shape
    VALUE_LIST,         // axis; operands: the items, stacked along it
    VALUE_TUPLE,        // operands
    VALUE_PROJECT,      // position; operands: the tuple
    VALUE_FACTOR,       // variable, which ranges over its type's classes; operands: the body
    VALUE_LET,          // variable; operands: what it is bound to, the body
    VALUE_FOLD,         // fold; operands: the items, the first state, the next state
    VALUE_DISTRIBUTION, // family; operands: one per parameter, with its own axes and no others
    VALUE_CONSTRUCT,    // construction; operands: the fields
} QiecValueKind;

typedef struct {
    const QiecSignature *constructor;
    QiecStatics statics; // for its own binders; the value's type has its family's parameters
} QiecConstruction;

typedef union {
    bool boolean;
    int64_t integer;
    double real; // also a LogWeight
    const char *string;
} QiecLiteral;

typedef struct QiecValue QiecValue;

typedef struct {
    const QiecValue *const *items;
    size_t count;
} QiecValues;

struct QiecValue {
    QiecValueKind kind;
    Span span;
    const QiecType *type;
    QiecValues operands;
    union {
        QiecLiteral literal;
        const QiecVariable *variable;
        const QiecAxis *axis;
        Primitive primitive;
        size_t position;
        const Family *family;
        const QiecConstruction *construction;
        struct {
            const QiecVariable *state, *item;
        } fold;
    };
};
