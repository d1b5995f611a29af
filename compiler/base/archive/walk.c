// Hands each field of a walk to the medium.
#include <string.h>

#include "base/archive/medium.h"

bool archive_is_reading(const Archive *archive) {
    return archive->is_reading;
}

Arena *archive_arena(const Archive *archive) {
    return archive->arena;
}

void archive_refuse(Archive *archive, const char *key, const char *code, const char *format, ...) {
    if (!archive->is_rejected && archive->medium->refuse != NULL) {
        va_list arguments;
        va_start(arguments, format);
        archive->medium->refuse(archive, key, code,
                                text_format_list(archive->arena, format, arguments));
        va_end(arguments);
    }
    archive->is_rejected = true;
}

void archive_reject(Archive *archive) {
    archive_refuse(archive, NULL, "json-field", "the members of this object do not fit together");
}

// Scalars

void archive_boolean(Archive *archive, const char *key, bool *field) {
    archive->medium->scalar(archive, key, SCALAR_BOOLEAN, field);
}

void archive_integer(Archive *archive, const char *key, int64_t *field) {
    archive->medium->scalar(archive, key, SCALAR_INTEGER, field);
}

void archive_size(Archive *archive, const char *key, size_t *field) {
    archive->medium->scalar(archive, key, SCALAR_SIZE, field);
}

void archive_id(Archive *archive, const char *key, uint32_t *field) {
    archive->medium->scalar(archive, key, SCALAR_ID, field);
}

void archive_real(Archive *archive, const char *key, double *field) {
    archive->medium->scalar(archive, key, SCALAR_REAL, field);
}

void archive_text(Archive *archive, const char *key, const char **field) {
    archive->medium->scalar(archive, key, SCALAR_TEXT, field);
}

void archive_name(Archive *archive, const char *key, const char **field) {
    archive->medium->scalar(archive, key, SCALAR_NAME, field);
}

void archive_span(Archive *archive, const char *key, Span *field) {
    archive->medium->scalar(archive, key, SCALAR_SPAN, field);
}

void archive_slot(Archive *archive, uint32_t *field) {
    archive->medium->scalar(archive, "slot", SCALAR_SLOT, field);
}

void archive_end_scope(Archive *archive, uint32_t *slot_count) {
    archive->medium->scalar(archive, "slot_count", SCALAR_SLOT_COUNT, slot_count);
}

bool archive_choice(Archive *archive, const char *key, ArchiveChoice *choice, const char *name) {
    return archive->medium->choice(archive, key, choice, name);
}

// Structures and nodes

void archive_walk(Archive *archive, const ArchiveType *type, const void *structure) {
    if (++archive->depth > ARCHIVE_DEPTH_LIMIT && archive->is_reading) {
        archive_reject(archive);
    } else {
        type->walk(archive, (void *)structure);
    }
    archive->depth--;
}

void archive_struct(Archive *archive, const char *key, const ArchiveType *type, void *field) {
    archive->medium->structure(archive, key, type, field);
}

static void pass_pointer(Archive *archive, const char *key, const Link *link, void *field) {
    const void *node;
    memcpy(&node, field, sizeof node);
    node = archive->medium->node(archive, key, link, node);
    if (archive->is_reading) {
        memcpy(field, &node, sizeof node);
    }
}

static Link link_to(LinkKind kind, const ArchiveNamed *named) {
    return (Link){kind, &named->type, .named = named};
}

void archive_node(Archive *archive, const char *key, const ArchiveType *type, void *field) {
    pass_pointer(archive, key, &(Link){LINK_HOLDS, .type = type}, field);
}

void archive_declare(Archive *archive, const char *key, const ArchiveNamed *named, void *field) {
    Link link = link_to(LINK_DECLARES, named);
    pass_pointer(archive, key, &link, field);
}

void archive_refer(Archive *archive, const char *key, const ArchiveNamed *named, void *field) {
    Link link = link_to(LINK_REFERS, named);
    pass_pointer(archive, key, &link, field);
}

void archive_share(Archive *archive, const char *key, const ArchiveNamed *named, void *field) {
    Link link = link_to(LINK_SHARES, named);
    pass_pointer(archive, key, &link, field);
}

const void *archive_first_of(Archive *archive, const char *key, const void *node) {
    if (archive->firsts != NULL && map_get(archive->firsts, key) == NULL) {
        map_put(&archive->scratch, archive->firsts, key, node);
    }
    return archive->firsts != NULL ? map_get(archive->firsts, key) : node;
}

// Arrays

void archive_pass_items(Archive *archive, const Item *item, void *field, size_t count) {
    char *items;
    if (archive->is_reading) {
        items = count > 0 ? arena_allocate(archive->arena, count, item->size) : NULL;
        memcpy(field, &items, sizeof items);
    }
    memcpy(&items, field, sizeof items);
    for (size_t i = 0; i < count; i++) {
        item->pass(archive, item, items + i * item->size);
    }
}

static void pass_array(Archive *archive, const char *key, const Item *item, void *items,
                       size_t *count) {
    size_t passed = archive->medium->array(archive, key, item, items, *count);
    if (archive->is_reading) {
        *count = passed;
    }
}

static void pass_struct_item(Archive *archive, const Item *item, void *field) {
    archive_struct(archive, NULL, item->link.type, field);
}

static void pass_pointer_item(Archive *archive, const Item *item, void *field) {
    pass_pointer(archive, NULL, &item->link, field);
}

static void pass_scalar_item(Archive *archive, const Item *item, void *field) {
    archive->medium->scalar(archive, NULL, item->scalar, field);
}

void archive_structs(Archive *archive, const char *key, const ArchiveType *type, void *items,
                     size_t *count) {
    Item item = {type->size, pass_struct_item, .link.type = type};
    pass_array(archive, key, &item, items, count);
}

static void pass_pointers(Archive *archive, const char *key, Link link, void *items,
                          size_t *count) {
    Item item = {sizeof(void *), pass_pointer_item, .link = link};
    pass_array(archive, key, &item, items, count);
}

void archive_nodes(Archive *archive, const char *key, const ArchiveType *type, void *items,
                   size_t *count) {
    pass_pointers(archive, key, (Link){LINK_HOLDS, .type = type}, items, count);
}

void archive_declare_all(Archive *archive, const char *key, const ArchiveNamed *named,
                         const char *owner, void *items, size_t *count) {
    pass_pointers(archive, key, (Link){LINK_DECLARES, &named->type, named, owner}, items, count);
}

void archive_refer_all(Archive *archive, const char *key, const ArchiveNamed *named, void *items,
                       size_t *count) {
    pass_pointers(archive, key, link_to(LINK_REFERS, named), items, count);
}

void archive_share_all(Archive *archive, const char *key, const ArchiveNamed *named, void *items,
                       size_t *count) {
    pass_pointers(archive, key, link_to(LINK_SHARES, named), items, count);
}

void archive_texts(Archive *archive, const char *key, const char ***items, size_t *count) {
    Item item = {sizeof **items, pass_scalar_item, .scalar = SCALAR_TEXT};
    pass_array(archive, key, &item, items, count);
}

void archive_sizes(Archive *archive, const char *key, size_t **items, size_t *count) {
    Item item = {sizeof **items, pass_scalar_item, .scalar = SCALAR_SIZE};
    pass_array(archive, key, &item, items, count);
}

// Known nodes

// The entry for a node, or the free one where it belongs. A structure and its first member have
// one address, so the type is part of the key.
static KnownNode *entry_for(const Archive *archive, const ArchiveType *type, const void *node) {
    size_t mask = archive->known.capacity - 1;
    size_t at = (size_t)((uintptr_t)node * UINT64_C(0x9E3779B97F4A7C15) >> 32) & mask;
    KnownNode *entries = archive->known.items;
    while (entries[at].node != NULL && (entries[at].node != node || entries[at].type != type)) {
        at = (at + 1) & mask;
    }
    return &entries[at];
}

// Keeps the table at most half full.
static void make_room(Archive *archive) {
    enum { FIRST_CAPACITY = 256 };
    size_t capacity = archive->known.capacity;
    if (2 * archive->known.count < capacity) {
        return;
    }
    const KnownNode *entries = archive->known.items;
    archive->known.capacity = capacity == 0 ? FIRST_CAPACITY : 2 * capacity;
    archive->known.items = ARENA_ARRAY(&archive->scratch, KnownNode, archive->known.capacity);
    for (size_t i = 0; i < capacity; i++) {
        if (entries[i].node != NULL) {
            *entry_for(archive, entries[i].type, entries[i].node) = entries[i];
        }
    }
}

KnownNode *archive_find(const Archive *archive, const ArchiveType *type, const void *node) {
    KnownNode *entry = archive->known.count > 0 ? entry_for(archive, type, node) : NULL;
    return entry != NULL && entry->node != NULL ? entry : NULL;
}

KnownNode *archive_remember(Archive *archive, const ArchiveType *type, const void *node) {
    make_room(archive);
    KnownNode *entry = entry_for(archive, type, node);
    if (entry->node == NULL) {
        *entry = (KnownNode){node, type, .number = archive->known.count++};
    }
    return entry;
}
