// One walk of a structure serves to write it and to read it back, as a compact record or as JSON.
// A walk names each field in turn. When reading, the structure starts as zeros and each call fills
// its field, so a walk may branch on a field that it has already named.
//
// Structures reached through pointers are nodes. They may be shared, and only references to
// declarations form cycles.
#pragma once

#include <jansson.h>

#include "base/diagnostic.h"

typedef struct Archive Archive;

typedef struct {
    const char *name; // of its table
    size_t size;
    void (*walk)(Archive *archive, void *structure);
} ArchiveType;

// A type whose nodes a document refers to by name. Later holders of a name are `name#2`, `name#3`.
typedef struct {
    ArchiveType type;
    const char *noun; // for messages
    size_t name_offset;
    bool is_local; // declared before any reference, and forgotten at archive_end_scope
} ArchiveNamed;

// Structures inside structures. Reading recurses, so it refuses more.
enum { ARCHIVE_DEPTH_LIMIT = 10000 };

// Records, which store each node once. Without positions, every span reads back as zero.
Bytes archive_encode(Arena *arena, const ArchiveType *type, const void *root, bool with_positions);
// A record without positions, only to be compared, in which each text is what `respell` makes of
// it.
typedef const char *ArchiveRespeller(void *context, Arena *arena, const char *text);
Bytes archive_encode_respelled(Arena *arena, const ArchiveType *type, const void *root,
                               ArchiveRespeller *respell, void *context);
// NULL unless the record is whole, and was made for this type.
const void *archive_decode(Arena *arena, const ArchiveType *type, Bytes record);

// JSON in which nodes lie in one table for each type, children before parents, and a pointer is a
// position in that table. A NULL pointer or text has no key. A new reference.
json_t *archive_to_json(const ArchiveType *type, const void *root);

// JSON in which nodes are written in place and declarations go by name. A key that the walk spells
// with a leading `?` is left out when its field is zero or empty. A new reference.
json_t *archive_to_document(const ArchiveType *type, const void *root);

typedef enum {
    SPANS_OF_DOCUMENT, // each span is where its object stands in the text
    SPANS_AS_WRITTEN,
} ArchiveSpans;

// Reads a document, which may lie under the type's name in a larger one. Every key without a `?` is
// then set, and every reference declared. NULL after an error, which is placed in the text.
const void *archive_from_document(Arena *arena, const ArchiveType *type, Bytes text,
                                  ArchiveSpans spans, Diagnostics *diagnostics);

// Walks `root`, and every declaration that it leads to. `visit` sees each structure on the way, and
// may call archive_refer to lead to more.
typedef void ArchiveVisit(Archive *archive, const ArchiveType *type, const void *structure,
                          void *context);
void archive_reach(const ArchiveNamed *named, const void *root, ArchiveVisit *visit, void *context);

// One declaration without its spans and doc comments, in which any other goes by its name. The
// bytes serve only to be compared within one run.
Bytes archive_flatten(Arena *arena, const ArchiveNamed *named, const void *declaration);

// For walks. They may change the structure only while reading: it may be a constant.

bool archive_is_reading(const Archive *archive);
// Where what is read must be allocated; otherwise, scratch room.
Arena *archive_arena(const Archive *archive);
// Rejects the record that is being read. From then on every field reads as zero.
void archive_reject(Archive *archive);
// The same, with an error at that key of a document, or for NULL at the structure in hand.
void archive_refuse(Archive *archive, const char *key, const char *code, const char *format, ...)
    PRINTF_LIKE(4, 5);

void archive_boolean(Archive *archive, const char *key, bool *field);
void archive_integer(Archive *archive, const char *key, int64_t *field);
void archive_size(Archive *archive, const char *key, size_t *field);
void archive_id(Archive *archive, const char *key, uint32_t *field);
void archive_real(Archive *archive, const char *key, double *field);
void archive_text(Archive *archive, const char *key, const char **field);
// A text that a document may not leave empty, nor fill with what no identifier holds.
void archive_name(Archive *archive, const char *key, const char **field);
void archive_span(Archive *archive, const char *key, Span *field);

// The number of a local declaration, and at the end of their scope how many numbers there are. A
// document has neither: its reader counts the declarations.
void archive_slot(Archive *archive, uint32_t *field);
void archive_end_scope(Archive *archive, uint32_t *slot_count);

typedef struct {
    size_t value, count;
    size_t round; // calls so far
    const char *wanted, *nearest;
} ArchiveChoice;

// An enumeration of `count` constants. `name` is an expression for the name of the one in `field`,
// where a reader puts each in turn until it finds the name that it has.
#define ARCHIVE_CHOICE(archive, key, field, count, name)                                           \
    for (ArchiveChoice choice_ = {*(field), count, .round = 0};                                    \
         archive_choice(archive, key, &choice_, name); choice_.round++)                            \
    *(field) = choice_.value
// The same, with an array of all their names.
#define ARCHIVE_ENUM(archive, key, field, names)                                                   \
    ARCHIVE_CHOICE(archive, key, field, COUNT_OF(names), (names)[*(field)])
// True if the field must be set to the choice's value, and this be called again.
bool archive_choice(Archive *archive, const char *key, ArchiveChoice *choice, const char *name);

// A structure that is held in place.
void archive_struct(Archive *archive, const char *key, const ArchiveType *type, void *field);

// For these `field` is the address of a pointer to a node, which may be NULL.
void archive_node(Archive *archive, const char *key, const ArchiveType *type, void *field);
// The one place where a named node is walked, and any other that points at it.
void archive_declare(Archive *archive, const char *key, const ArchiveNamed *named, void *field);
void archive_refer(Archive *archive, const char *key, const ArchiveNamed *named, void *field);
// A node that nothing declares. If it has a name and holds no node, a document writes it once.
void archive_share(Archive *archive, const char *key, const ArchiveNamed *named, void *field);
// A document repeats any other shared node. Where identity matters, this gives the first that was
// read with that key.
const void *archive_first_of(Archive *archive, const char *key, const void *node);

// Arrays of each. `items` is the address of the pointer.
void archive_structs(Archive *archive, const char *key, const ArchiveType *type, void *items,
                     size_t *count);
void archive_nodes(Archive *archive, const char *key, const ArchiveType *type, void *items,
                   size_t *count);
// With an `owner`, they are referred to as `owner.name`.
void archive_declare_all(Archive *archive, const char *key, const ArchiveNamed *named,
                         const char *owner, void *items, size_t *count);
void archive_refer_all(Archive *archive, const char *key, const ArchiveNamed *named, void *items,
                       size_t *count);
void archive_share_all(Archive *archive, const char *key, const ArchiveNamed *named, void *items,
                       size_t *count);
void archive_texts(Archive *archive, const char *key, const char ***items, size_t *count);
void archive_sizes(Archive *archive, const char *key, size_t **items, size_t *count);

// The same for anything with `items` and `count`.
#define ARCHIVE_STRUCTS(archive, key, type, list)                                                  \
    archive_structs(archive, key, type, &(list)->items, &(list)->count)
#define ARCHIVE_NODES(archive, key, type, list)                                                    \
    archive_nodes(archive, key, type, &(list)->items, &(list)->count)
#define ARCHIVE_DECLARE_ALL(archive, key, named, list)                                             \
    archive_declare_all(archive, key, named, NULL, &(list)->items, &(list)->count)
#define ARCHIVE_REFER_ALL(archive, key, named, list)                                               \
    archive_refer_all(archive, key, named, &(list)->items, &(list)->count)
#define ARCHIVE_SIZES(archive, key, list)                                                          \
    archive_sizes(archive, key, &(list)->items, &(list)->count)
