// A record is a flag for positions, the fields in the order of the walk, and a checksum. Numbers
// take seven bits a byte, lowest first. Once a record is rejected every read gives zero, so the
// walk soon ends by itself.
#include "base/archive.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "base/buffer.h"

typedef enum { MODE_WRITE, MODE_READ, MODE_JSON } Mode;

// How a pointer is stored. The numbers after these refer back to nodes, in the order they ended.
enum { POINTER_NULL, POINTER_NEW, POINTER_FIRST_KNOWN };

typedef struct {
    const void *node;
    const ArchiveType *type;
    size_t number;
} KnownNode;

struct Archive {
    Mode mode;
    Arena *arena;
    Arena scratch;
    bool with_positions;
    // When reading, a list by number. Otherwise a hash table by address, as large as its capacity.
    VECTOR(KnownNode) known;

    Buffer written;

    Bytes unread;
    size_t items_left; // each item of an array takes a byte, which bounds what is allocated
    size_t depth;
    bool is_rejected;

    json_t *container; // the object or array that is being filled
    json_t *tables;
};

bool archive_is_reading(const Archive *archive) {
    return archive->mode == MODE_READ;
}

Arena *archive_arena(const Archive *archive) {
    return archive->arena;
}

void archive_reject(Archive *archive) {
    archive->is_rejected = true;
    archive->unread.size = 0;
}

// The three media

static void write_number(Archive *archive, uint64_t number) {
    for (; number >= 0x80; number >>= 7) {
        buffer_add_character(&archive->written, (char)(number | 0x80));
    }
    buffer_add_character(&archive->written, (char)number);
}

// NULL if there are not so many.
static const char *read_bytes(Archive *archive, uint64_t size) {
    if (size > archive->unread.size) {
        archive_reject(archive);
        return NULL;
    }
    const char *bytes = archive->unread.data;
    archive->unread = (Bytes){bytes + size, archive->unread.size - size};
    return bytes;
}

static uint64_t read_number(Archive *archive, uint64_t largest) {
    uint64_t number = 0;
    const char *byte;
    for (unsigned shift = 0; shift < 64 && (byte = read_bytes(archive, 1)) != NULL; shift += 7) {
        number |= (uint64_t)(*byte & 0x7F) << shift;
        if (number > largest) {
            break;
        }
        if ((*byte & 0x80) == 0) {
            return number;
        }
    }
    archive_reject(archive);
    return 0;
}

// Takes over the reference. A NULL value adds nothing to an object, and a null to an array.
static void show(Archive *archive, const char *key, json_t *value) {
    if (json_is_array(archive->container)) {
        json_array_append_new(archive->container, value != NULL ? value : json_null());
    } else if (value != NULL) {
        json_object_set_new(archive->container, key, value);
    }
}

// Scalars

// Gives the number that was read, or else the one that it was given.
static uint64_t pass_number(Archive *archive, uint64_t number, uint64_t largest) {
    if (archive->mode == MODE_READ) {
        return read_number(archive, largest);
    }
    if (archive->mode == MODE_WRITE) {
        write_number(archive, number);
    }
    return number;
}

// Stores a scalar as the number `encoded`, reads it back as `decoded` of the `number_` that was
// stored, or shows it as `json`.
#define PASS_SCALAR(field, encoded, largest, decoded, json)                                        \
    do {                                                                                           \
        uint64_t number_ = pass_number(archive, encoded, largest);                                 \
        if (archive->mode == MODE_READ) {                                                          \
            *(field) = decoded;                                                                    \
        } else if (archive->mode == MODE_JSON) {                                                   \
            show(archive, key, json);                                                              \
        }                                                                                          \
    } while (0)

void archive_boolean(Archive *archive, const char *key, bool *field) {
    PASS_SCALAR(field, *field, 1, number_ != 0, json_boolean(*field));
}

void archive_integer(Archive *archive, const char *key, int64_t *field) {
    PASS_SCALAR(field, (uint64_t)*field, UINT64_MAX, (int64_t)number_, json_integer(*field));
}

void archive_size(Archive *archive, const char *key, size_t *field) {
    PASS_SCALAR(field, *field, SIZE_MAX, number_, json_integer((json_int_t)*field));
}

void archive_id(Archive *archive, const char *key, uint32_t *field) {
    PASS_SCALAR(field, *field, UINT32_MAX, (uint32_t)number_, json_integer(*field));
}

size_t archive_choice(Archive *archive, const char *key, size_t choice, size_t count,
                      const char *name) {
    PASS_SCALAR(&choice, choice, count - 1, number_, json_string(name));
    return choice;
}

typedef union {
    double real;
    uint64_t bits;
} RealBits;

static json_t *real_to_json(double real) {
    return isfinite(real) ? json_real(real)
                          : json_string(isnan(real) ? "nan"
                                        : real > 0  ? "inf"
                                                    : "-inf");
}

// With its bytes reversed, a round number is a small one.
void archive_real(Archive *archive, const char *key, double *field) {
    PASS_SCALAR(field, __builtin_bswap64((RealBits){.real = *field}.bits), UINT64_MAX,
                (RealBits){.bits = __builtin_bswap64(number_)}.real, real_to_json(*field));
}

// Stored as one more than its size, so that zero can stand for NULL.
void archive_text(Archive *archive, const char *key, const char **field) {
    uint64_t stored = pass_number(archive, *field != NULL ? strlen(*field) + 1 : 0, UINT64_MAX);
    switch (archive->mode) {
    case MODE_WRITE:
        if (stored > 1) {
            buffer_add_bytes(&archive->written, *field, stored - 1);
        }
        break;
    case MODE_READ: {
        const char *bytes = stored > 0 ? read_bytes(archive, stored - 1) : NULL;
        *field = bytes != NULL ? text_copy(archive->arena, bytes, stored - 1) : NULL;
        break;
    }
    case MODE_JSON:
        show(archive, key, stored > 0 ? json_string(*field) : NULL);
        break;
    }
}

void archive_span(Archive *archive, const char *key, Span *field) {
    if (archive->mode == MODE_JSON) {
        show(archive, key, json_pack("[II]", (json_int_t)field->start, (json_int_t)field->end));
    } else if (archive->with_positions) {
        archive_id(archive, key, &field->start);
        archive_id(archive, key, &field->end);
    }
}

// Structures and nodes

// Gives the structure's JSON, if that is being made.
static json_t *walk(Archive *archive, const ArchiveType *type, const void *structure) {
    json_t *outer = archive->container;
    json_t *object = archive->mode == MODE_JSON ? json_object() : NULL;
    archive->container = object;
    if (++archive->depth > ARCHIVE_DEPTH_LIMIT && archive->mode == MODE_READ) {
        archive_reject(archive);
    } else {
        type->walk(archive, (void *)structure);
    }
    archive->depth--;
    archive->container = outer;
    return object;
}

void archive_struct(Archive *archive, const char *key, const ArchiveType *type, void *field) {
    show(archive, key, walk(archive, type, field));
}

// The entry for a node, or the free one where it belongs. A structure and its first member have
// one address, so the type is part of the key.
static KnownNode *find_known(const Archive *archive, const ArchiveType *type, const void *node) {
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
            *find_known(archive, entries[i].type, entries[i].node) = entries[i];
        }
    }
}

static void remember(Archive *archive, const ArchiveType *type, const void *node, size_t number) {
    *find_known(archive, type, node) = (KnownNode){node, type, number};
    archive->known.count++;
    make_room(archive);
}

static void write_node(Archive *archive, const ArchiveType *type, const void *node) {
    const KnownNode *known = find_known(archive, type, node);
    if (node == NULL) {
        write_number(archive, POINTER_NULL);
    } else if (known->node != NULL) {
        write_number(archive, POINTER_FIRST_KNOWN + known->number);
    } else {
        write_number(archive, POINTER_NEW);
        walk(archive, type, node);
        remember(archive, type, node, archive->known.count);
    }
}

static const void *read_node(Archive *archive, const ArchiveType *type) {
    uint64_t stored = read_number(archive, POINTER_FIRST_KNOWN + archive->known.count - 1);
    if (stored == POINTER_NULL) {
        return NULL;
    }
    if (stored == POINTER_NEW) {
        const void *node = arena_allocate(archive->arena, 1, type->size);
        walk(archive, type, node);
        VECTOR_PUSH(&archive->scratch, &archive->known, (KnownNode){.node = node, .type = type});
        return node;
    }
    const KnownNode *known = &archive->known.items[stored - POINTER_FIRST_KNOWN];
    if (known->type != type) {
        archive_reject(archive);
        return NULL;
    }
    return known->node;
}

static json_t *node_to_json(Archive *archive, const ArchiveType *type, const void *node) {
    if (node == NULL) {
        return NULL;
    }
    if (find_known(archive, type, node)->node == NULL) {
        json_t *object = walk(archive, type, node);
        if (json_object_get(archive->tables, type->name) == NULL) {
            json_object_set_new(archive->tables, type->name, json_array());
        }
        json_t *table = json_object_get(archive->tables, type->name);
        remember(archive, type, node, json_array_size(table));
        json_array_append_new(table, object);
    }
    return json_integer((json_int_t)find_known(archive, type, node)->number);
}

void archive_node(Archive *archive, const char *key, const ArchiveType *type, void *field) {
    const void *node;
    memcpy(&node, field, sizeof node);
    switch (archive->mode) {
    case MODE_WRITE:
        write_node(archive, type, node);
        break;
    case MODE_READ:
        node = read_node(archive, type);
        memcpy(field, &node, sizeof node);
        break;
    case MODE_JSON:
        show(archive, key, node_to_json(archive, type, node));
        break;
    }
}

// Arrays

typedef struct {
    size_t size;
    void (*pass)(Archive *archive, const char *key, const ArchiveType *type, void *field);
    const ArchiveType *type;
} Item;

static void pass_array(Archive *archive, const char *key, Item item, void *field, size_t *count) {
    size_t stored = pass_number(archive, *count, archive->items_left);
    if (archive->mode == MODE_READ) {
        archive->items_left -= stored;
        *count = stored;
        void *room = stored > 0 ? arena_allocate(archive->arena, stored, item.size) : NULL;
        memcpy(field, &room, sizeof room);
    }
    json_t *outer = archive->container;
    if (archive->mode == MODE_JSON) {
        json_t *array = json_array();
        show(archive, key, array);
        archive->container = array;
    }
    char *items;
    memcpy(&items, field, sizeof items);
    for (size_t i = 0; i < stored; i++) {
        item.pass(archive, NULL, item.type, items + i * item.size);
    }
    archive->container = outer;
}

void archive_structs(Archive *archive, const char *key, const ArchiveType *type, void *items,
                     size_t *count) {
    pass_array(archive, key, (Item){type->size, archive_struct, type}, items, count);
}

void archive_nodes(Archive *archive, const char *key, const ArchiveType *type, void *items,
                   size_t *count) {
    pass_array(archive, key, (Item){sizeof(void *), archive_node, type}, items, count);
}

void archive_contents(Archive *archive, const char *key, const ArchiveType *type, const void *items,
                      size_t count) {
    json_t *outer = archive->container;
    if (archive->mode == MODE_JSON) {
        json_t *array = json_array();
        show(archive, key, array);
        archive->container = array;
    }
    for (size_t i = 0; i < count && !archive->is_rejected; i++) {
        void *node;
        memcpy(&node, (const char *)items + i * sizeof node, sizeof node);
        if (node == NULL) {
            archive_reject(archive);
        } else {
            archive_struct(archive, NULL, type, node);
        }
    }
    archive->container = outer;
}

static void pass_text(Archive *archive, const char *key, const ArchiveType *type, void *field) {
    (void)type;
    archive_text(archive, key, field);
}

void archive_texts(Archive *archive, const char *key, const char ***items, size_t *count) {
    pass_array(archive, key, (Item){.size = sizeof(char *), .pass = pass_text}, items, count);
}

// Whole records

// Seeded with the type, so that one kind of record is never read as another.
static XXH64_canonical_t checksum(const ArchiveType *type, Bytes bytes) {
    XXH64_hash_t seed = XXH3_64bits(type->name, strlen(type->name));
    XXH64_canonical_t sum;
    XXH64_canonicalFromHash(&sum, XXH3_64bits_withSeed(bytes.data, bytes.size, seed));
    return sum;
}

static void walk_record(Archive *archive, const ArchiveType *type, const void *root) {
    archive_boolean(archive, NULL, &archive->with_positions);
    walk(archive, type, root);
}

Bytes archive_encode(Arena *arena, const ArchiveType *type, const void *root, bool with_positions) {
    Archive archive = {.mode = MODE_WRITE, .with_positions = with_positions};
    archive.arena = archive.written.arena = &archive.scratch;
    make_room(&archive);
    walk_record(&archive, type, root);
    XXH64_canonical_t sum = checksum(type, buffer_bytes(&archive.written));
    buffer_add_bytes(&archive.written, &sum, sizeof sum);
    size_t size = archive.written.size;
    Bytes record = {arena_copy(arena, archive.written.data, size, 1), size};
    arena_free(&archive.scratch);
    return record;
}

const void *archive_decode(Arena *arena, const ArchiveType *type, Bytes record) {
    if (record.size < sizeof(XXH64_canonical_t)) {
        return NULL;
    }
    Bytes fields = {record.data, record.size - sizeof(XXH64_canonical_t)};
    XXH64_canonical_t sum = checksum(type, fields);
    if (memcmp(&sum, fields.data + fields.size, sizeof sum) != 0) {
        return NULL;
    }
    Archive archive = {
        .mode = MODE_READ, .arena = arena, .unread = fields, .items_left = fields.size};
    const void *root = arena_allocate(arena, 1, type->size);
    walk_record(&archive, type, root);
    arena_free(&archive.scratch);
    return archive.is_rejected || archive.unread.size > 0 ? NULL : root;
}

json_t *archive_to_json(const ArchiveType *type, const void *root) {
    Archive archive = {.mode = MODE_JSON, .tables = json_object()};
    archive.arena = &archive.scratch;
    make_room(&archive);
    json_t *document = walk(&archive, type, root);
    json_object_set_new(document, "tables", archive.tables);
    arena_free(&archive.scratch);
    return document;
}
