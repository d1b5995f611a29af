// One walk of a structure serves to write it as bytes, to read it back and to show it as JSON.
// A walk names each field in turn. When reading, the structure starts as zeros and each call fills
// its field, so a walk may branch on a field that it has already named.
//
// Structures reached through pointers are nodes. They may be shared but form no cycle, and each is
// stored once. In JSON they lie in one table for each type, children before parents, and a pointer
// is a position in that table; so the document stays shallow however deep the structure is.
#pragma once

#include <jansson.h>

#include "base/span.h"

typedef struct Archive Archive;

typedef struct {
    const char *name; // of its table
    size_t size;
    void (*walk)(Archive *archive, void *structure);
} ArchiveType;

// Structures inside structures, where a node counts only the first time. Reading recurses, so it
// refuses more.
enum { ARCHIVE_DEPTH_LIMIT = 10000 };

// Without positions, every span reads back as zero.
Bytes archive_encode(Arena *arena, const ArchiveType *type, const void *root, bool with_positions);
// NULL unless the record is whole, and was made for this type.
const void *archive_decode(Arena *arena, const ArchiveType *type, Bytes record);
// A new reference. A NULL pointer or text has no key.
json_t *archive_to_json(const ArchiveType *type, const void *root);

// For walks. They may change the structure only while reading: it may be a constant.

bool archive_is_reading(const Archive *archive);
// Where what is read must be allocated; otherwise, scratch room.
Arena *archive_arena(const Archive *archive);
// Rejects the record that is being read.
void archive_reject(Archive *archive);

void archive_boolean(Archive *archive, const char *key, bool *field);
void archive_integer(Archive *archive, const char *key, int64_t *field);
void archive_size(Archive *archive, const char *key, size_t *field);
void archive_id(Archive *archive, const char *key, uint32_t *field);
void archive_real(Archive *archive, const char *key, double *field);
void archive_text(Archive *archive, const char *key, const char **field);
void archive_span(Archive *archive, const char *key, Span *field);

// An enumeration of `count` constants. `name` is that of the present one, for JSON.
#define ARCHIVE_CHOICE(archive, key, field, count, name)                                           \
    do {                                                                                           \
        size_t choice_ = archive_choice(archive, key, *(field), count, name);                      \
        if (archive_is_reading(archive)) {                                                         \
            *(field) = choice_;                                                                    \
        }                                                                                          \
    } while (0)
// The same, with an array of all their names.
#define ARCHIVE_ENUM(archive, key, field, names)                                                   \
    ARCHIVE_CHOICE(archive, key, field, COUNT_OF(names), (names)[*(field)])
size_t archive_choice(Archive *archive, const char *key, size_t choice, size_t count,
                      const char *name);

// A structure that is held in place.
void archive_struct(Archive *archive, const char *key, const ArchiveType *type, void *field);
// `field` is the address of a pointer to a node, which may be NULL.
void archive_node(Archive *archive, const char *key, const ArchiveType *type, void *field);

// Arrays, of structures, of pointers to nodes and of texts. `items` is the address of the pointer.
void archive_structs(Archive *archive, const char *key, const ArchiveType *type, void *items,
                     size_t *count);
void archive_nodes(Archive *archive, const char *key, const ArchiveType *type, void *items,
                   size_t *count);
void archive_texts(Archive *archive, const char *key, const char ***items, size_t *count);

// Walks more fields of nodes that the walk has already passed, which is how cycles are stored.
void archive_contents(Archive *archive, const char *key, const ArchiveType *type, const void *items,
                      size_t count);

// The same for anything with `items` and `count`.
#define ARCHIVE_STRUCTS(archive, key, type, list)                                                  \
    archive_structs(archive, key, type, &(list)->items, &(list)->count)
#define ARCHIVE_NODES(archive, key, type, list)                                                    \
    archive_nodes(archive, key, type, &(list)->items, &(list)->count)
#define ARCHIVE_CONTENTS(archive, key, type, list)                                                 \
    archive_contents(archive, key, type, (list)->items, (list)->count)
