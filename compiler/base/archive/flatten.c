// A walk that writes out one declaration, and only the names of the others that it refers to.
#include <string.h>

#include "base/archive/medium.h"
#include "base/buffer.h"

typedef struct {
    Archive archive;
    Buffer out;
} Flattener;

static void put(Archive *archive, const void *field, size_t size) {
    buffer_add_bytes(&((Flattener *)archive)->out, field, size);
}

static void put_number(Archive *archive, size_t number) {
    put(archive, &number, sizeof number);
}

static void put_text(Archive *archive, const char *text) {
    put_number(archive, text != NULL ? strlen(text) : SIZE_MAX);
    put(archive, text != NULL ? text : "", text != NULL ? strlen(text) : 0);
}

static void put_scalar(Archive *archive, const char *key, Scalar kind, void *field) {
    switch (kind) {
    case SCALAR_BOOLEAN:
        put(archive, field, sizeof(bool));
        break;
    case SCALAR_INTEGER:
    case SCALAR_REAL:
        put(archive, field, sizeof(int64_t));
        break;
    case SCALAR_SIZE:
        put(archive, field, sizeof(size_t));
        break;
    case SCALAR_ID:
    case SCALAR_SLOT:
    case SCALAR_SLOT_COUNT:
        put(archive, field, sizeof(uint32_t));
        break;
    case SCALAR_TEXT:
    case SCALAR_NAME:
        put_text(archive, text_equal(key_text(key), "doc") ? NULL : *(const char **)field);
        break;
    case SCALAR_SPAN:
        break;
    }
}

static bool put_choice(Archive *archive, const char *key, ArchiveChoice *choice, const char *name) {
    (void)key, (void)name;
    put_number(archive, choice->value);
    return false;
}

static void put_structure(Archive *archive, const char *key, const ArchiveType *type, void *field) {
    (void)key;
    archive_walk(archive, type, field);
}

static const void *put_node(Archive *archive, const char *key, const Link *link, const void *node) {
    enum { ABSENT, NAMED, NEW, FIRST_KNOWN };
    (void)key;
    const KnownNode *known = node != NULL ? archive_find(archive, link->type, node) : NULL;
    if (node == NULL || known != NULL) {
        put_number(archive, node == NULL ? ABSENT : FIRST_KNOWN + known->number);
    } else if (link->kind == LINK_REFERS) {
        put_number(archive, NAMED);
        put_text(archive, link_name(link, node));
    } else {
        put_number(archive, NEW);
        archive_remember(archive, link->type, node);
        archive_walk(archive, link->type, node);
    }
    return node;
}

static size_t put_array(Archive *archive, const char *key, const Item *item, void *field,
                        size_t count) {
    (void)key;
    put_number(archive, count);
    archive_pass_items(archive, item, field, count);
    return count;
}

Bytes archive_flatten(Arena *arena, const ArchiveNamed *named, const void *declaration) {
    static const Medium MEDIUM = {put_scalar, put_choice, put_structure, put_node, put_array, NULL};
    Flattener flattener = {.archive.medium = &MEDIUM, .out.arena = arena};
    flattener.archive.arena = &flattener.archive.scratch;
    archive_walk(&flattener.archive, &named->type, declaration);
    arena_free(&flattener.archive.scratch);
    return buffer_bytes(&flattener.out);
}
