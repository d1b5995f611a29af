// What a walk is done for. The state of each medium starts with an Archive.
#pragma once

#include "base/archive.h"
#include "base/map.h"

typedef enum {
    SCALAR_BOOLEAN,
    SCALAR_INTEGER,
    SCALAR_SIZE,
    SCALAR_ID,
    SCALAR_REAL,
    SCALAR_TEXT,
    SCALAR_NAME,
    SCALAR_SPAN,
    SCALAR_SLOT,
    SCALAR_SLOT_COUNT,
} Scalar;

typedef enum { LINK_HOLDS, LINK_DECLARES, LINK_REFERS, LINK_SHARES } LinkKind;

// How a pointer stands to its node.
typedef struct {
    LinkKind kind;
    const ArchiveType *type;
    const ArchiveNamed *named; // NULL for LINK_HOLDS
    const char *owner;
} Link;

// Whether the node is walked wherever it is first met, having no declaration.
static inline bool link_holds(const Link *link) {
    return link->kind == LINK_HOLDS || link->kind == LINK_SHARES;
}

static inline const char *link_name(const Link *link, const void *node) {
    return *(const char *const *)((const char *)node + link->named->name_offset);
}

typedef struct Item Item;

// What an array holds.
struct Item {
    size_t size;
    void (*pass)(Archive *archive, const Item *item, void *field);
    Link link;
    Scalar scalar;
};

// The key is NULL for an item of an array.
typedef struct {
    void (*scalar)(Archive *archive, const char *key, Scalar kind, void *field);
    bool (*choice)(Archive *archive, const char *key, ArchiveChoice *choice, const char *name);
    void (*structure)(Archive *archive, const char *key, const ArchiveType *type, void *field);
    // Gives the node that was read, or else the one that it was given.
    const void *(*node)(Archive *archive, const char *key, const Link *link, const void *node);
    // Likewise for the count.
    size_t (*array)(Archive *archive, const char *key, const Item *item, void *field, size_t count);
    // NULL unless it gives reasons.
    void (*refuse)(Archive *archive, const char *key, const char *code, const char *message);
} Medium;

typedef struct {
    const void *node;
    const ArchiveType *type;
    union {
        size_t number;
        const char *name;
    };
} KnownNode;

struct Archive {
    const Medium *medium;
    Arena *arena;
    Arena scratch;
    bool is_reading, is_rejected;
    size_t depth;
    VECTOR(KnownNode) known; // a hash table by address, as large as its capacity
    Map *firsts;             // for archive_first_of; NULL unless nodes come repeated
};

// Calls the type's walk, unless that would read past the limit of depth.
void archive_walk(Archive *archive, const ArchiveType *type, const void *structure);
// Passes each item of an array. When reading, it first makes room for them.
void archive_pass_items(Archive *archive, const Item *item, void *field, size_t count);

// NULL if the node is not known.
KnownNode *archive_find(const Archive *archive, const ArchiveType *type, const void *node);
// Its entry, which the next call may move.
KnownNode *archive_remember(Archive *archive, const ArchiveType *type, const void *node);

static inline bool key_is_optional(const char *key) {
    return key != NULL && key[0] == '?';
}

static inline const char *key_text(const char *key) {
    return key_is_optional(key) ? key + 1 : key;
}

// The members of a document that are its own, and no walk's.
#define KEY_OF_IDENTITY "id"
#define KEY_OF_SHARED "shared"
