// A record is a flag for positions, the fields in the order of the walk, and a checksum. Numbers
// take seven bits a byte, lowest first. Once a record is rejected every read gives zero, so the
// walk soon ends by itself.
#include <string.h>
#include <xxhash.h>

#include "base/archive/medium.h"
#include "base/buffer.h"

// How a pointer is stored. The numbers after these refer back to nodes: to a declaration from its
// first mention, and to any other from its end.
enum { POINTER_NULL, POINTER_NEW, POINTER_FIRST_KNOWN };

typedef struct {
    Archive archive;
    bool with_positions;

    Buffer written;
    ArchiveRespeller *respell; // or NULL
    void *context;

    Bytes unread;
    size_t items_left;       // each item of an array takes a byte, which bounds what is allocated
    VECTOR(KnownNode) nodes; // those read, by number
} Record;

// Scalars

static void write_number(Record *record, uint64_t number) {
    for (; number >= 0x80; number >>= 7) {
        buffer_add_character(&record->written, (char)(number | 0x80));
    }
    buffer_add_character(&record->written, (char)number);
}

// NULL if there are not so many.
static const char *read_bytes(Record *record, uint64_t size) {
    if (size > record->unread.size || record->archive.is_rejected) {
        archive_reject(&record->archive);
        return NULL;
    }
    const char *bytes = record->unread.data;
    record->unread = (Bytes){bytes + size, record->unread.size - size};
    return bytes;
}

static uint64_t read_number(Record *record, uint64_t largest) {
    uint64_t number = 0;
    const char *byte;
    for (unsigned shift = 0; shift < 64 && (byte = read_bytes(record, 1)) != NULL; shift += 7) {
        number |= (uint64_t)(*byte & 0x7F) << shift;
        if (number > largest) {
            break;
        }
        if ((*byte & 0x80) == 0) {
            return number;
        }
    }
    archive_reject(&record->archive);
    return 0;
}

typedef union {
    double real;
    uint64_t bits;
} RealBits;

// A text is stored as one more than its size, so that zero can stand for NULL. A Real has its bytes
// reversed, which makes a round number a small one.
static void write_scalar(Archive *archive, const char *key, Scalar kind, void *field) {
    (void)key;
    Record *record = (Record *)archive;
    switch (kind) {
    case SCALAR_BOOLEAN:
        write_number(record, *(bool *)field);
        break;
    case SCALAR_INTEGER:
        write_number(record, (uint64_t)(*(int64_t *)field));
        break;
    case SCALAR_SIZE:
        write_number(record, *(size_t *)field);
        break;
    case SCALAR_ID:
    case SCALAR_SLOT:
    case SCALAR_SLOT_COUNT:
        write_number(record, *(uint32_t *)field);
        break;
    case SCALAR_REAL:
        write_number(record, __builtin_bswap64((RealBits){.real = *(double *)field}.bits));
        break;
    case SCALAR_TEXT:
    case SCALAR_NAME: {
        const char *text = *(const char **)field;
        if (text != NULL && record->respell != NULL) {
            text = record->respell(record->context, archive->arena, text);
        }
        size_t size = text != NULL ? strlen(text) : 0;
        write_number(record, size + (text != NULL));
        if (size > 0) {
            buffer_add_bytes(&record->written, text, size);
        }
        break;
    }
    case SCALAR_SPAN:
        if (record->with_positions) {
            write_number(record, ((Span *)field)->start);
            write_number(record, ((Span *)field)->end);
        }
        break;
    }
}

static void read_scalar(Archive *archive, const char *key, Scalar kind, void *field) {
    (void)key;
    Record *record = (Record *)archive;
    switch (kind) {
    case SCALAR_BOOLEAN:
        *(bool *)field = read_number(record, 1);
        break;
    case SCALAR_INTEGER:
        *(int64_t *)field = (int64_t)read_number(record, UINT64_MAX);
        break;
    case SCALAR_SIZE:
        *(size_t *)field = read_number(record, SIZE_MAX);
        break;
    case SCALAR_ID:
    case SCALAR_SLOT:
    case SCALAR_SLOT_COUNT:
        *(uint32_t *)field = (uint32_t)read_number(record, UINT32_MAX);
        break;
    case SCALAR_REAL:
        *(double *)field =
            (RealBits){.bits = __builtin_bswap64(read_number(record, UINT64_MAX))}.real;
        break;
    case SCALAR_TEXT:
    case SCALAR_NAME: {
        uint64_t stored = read_number(record, UINT64_MAX);
        const char *bytes = stored > 0 ? read_bytes(record, stored - 1) : NULL;
        *(const char **)field = bytes != NULL ? text_copy(archive->arena, bytes, stored - 1) : NULL;
        break;
    }
    case SCALAR_SPAN:
        if (record->with_positions) {
            ((Span *)field)->start = (uint32_t)read_number(record, UINT32_MAX);
            ((Span *)field)->end = (uint32_t)read_number(record, UINT32_MAX);
        }
        break;
    }
}

static bool pass_choice(Archive *archive, const char *key, ArchiveChoice *choice,
                        const char *name) {
    (void)key;
    (void)name;
    if (!archive->is_reading) {
        write_number((Record *)archive, choice->value);
    } else if (choice->round == 0) {
        choice->value = read_number((Record *)archive, choice->count - 1);
    }
    return archive->is_reading && choice->round == 0;
}

// Structures, nodes and arrays

static void pass_struct(Archive *archive, const char *key, const ArchiveType *type, void *field) {
    (void)key;
    archive_walk(archive, type, field);
}

static const void *write_node(Archive *archive, const char *key, const Link *link,
                              const void *node) {
    (void)key;
    const KnownNode *known = node != NULL ? archive_find(archive, link->type, node) : NULL;
    write_number((Record *)archive, node == NULL    ? POINTER_NULL
                                    : known == NULL ? POINTER_NEW
                                                    : POINTER_FIRST_KNOWN + known->number);
    if (node != NULL && known == NULL) {
        if (link_holds(link)) {
            archive_walk(archive, link->type, node);
        }
        archive_remember(archive, link->type, node);
    }
    if (node != NULL && link->kind == LINK_DECLARES) {
        archive_walk(archive, link->type, node);
    }
    return node;
}

static const void *read_node(Archive *archive, const char *key, const Link *link,
                             const void *node) {
    (void)key;
    Record *record = (Record *)archive;
    uint64_t stored = read_number(record, POINTER_FIRST_KNOWN + record->nodes.count - 1);
    if (stored == POINTER_NULL) {
        return NULL;
    }
    if (stored == POINTER_NEW) {
        node = arena_allocate(archive->arena, 1, link->type->size);
        if (link_holds(link)) {
            archive_walk(archive, link->type, node);
        }
        VECTOR_PUSH(&archive->scratch, &record->nodes, (KnownNode){node, .type = link->type});
    } else if (record->nodes.items[stored - POINTER_FIRST_KNOWN].type == link->type) {
        node = record->nodes.items[stored - POINTER_FIRST_KNOWN].node;
    } else {
        archive_reject(archive);
        return NULL;
    }
    if (link->kind == LINK_DECLARES) {
        archive_walk(archive, link->type, node);
    }
    return node;
}

static size_t pass_array(Archive *archive, const char *key, const Item *item, void *field,
                         size_t count) {
    (void)key;
    Record *record = (Record *)archive;
    if (archive->is_reading) {
        count = read_number(record, record->items_left);
        record->items_left -= count;
    } else {
        write_number(record, count);
    }
    archive_pass_items(archive, item, field, count);
    return count;
}

// Whole records

static const Medium WRITING = {write_scalar, pass_choice, pass_struct,
                               write_node,   pass_array,  NULL};
static const Medium READING = {read_scalar, pass_choice, pass_struct, read_node, pass_array, NULL};

// Seeded with the type, so that one kind of record is never read as another.
static XXH64_canonical_t checksum(const ArchiveType *type, Bytes bytes) {
    XXH64_hash_t seed = XXH3_64bits(type->name, strlen(type->name));
    XXH64_canonical_t sum;
    XXH64_canonicalFromHash(&sum, XXH3_64bits_withSeed(bytes.data, bytes.size, seed));
    return sum;
}

static void walk_record(Record *record, const ArchiveType *type, const void *root) {
    archive_boolean(&record->archive, NULL, &record->with_positions);
    archive_walk(&record->archive, type, root);
}

static Bytes encode(Arena *arena, const ArchiveType *type, const void *root, Record record) {
    record.archive.medium = &WRITING;
    record.archive.arena = record.written.arena = &record.archive.scratch;
    walk_record(&record, type, root);
    XXH64_canonical_t sum = checksum(type, buffer_bytes(&record.written));
    buffer_add_bytes(&record.written, &sum, sizeof sum);
    size_t size = record.written.size;
    Bytes bytes = {arena_copy(arena, record.written.data, size, 1), size};
    arena_free(&record.archive.scratch);
    return bytes;
}

Bytes archive_encode(Arena *arena, const ArchiveType *type, const void *root, bool with_positions) {
    return encode(arena, type, root, (Record){.with_positions = with_positions});
}

Bytes archive_encode_respelled(Arena *arena, const ArchiveType *type, const void *root,
                               ArchiveRespeller *respell, void *context) {
    return encode(arena, type, root, (Record){.respell = respell, .context = context});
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
    Record reader = {.archive = {&READING, arena, .is_reading = true},
                     .unread = fields,
                     .items_left = fields.size};
    const void *root = arena_allocate(arena, 1, type->size);
    walk_record(&reader, type, root);
    arena_free(&reader.archive.scratch);
    return reader.archive.is_rejected || reader.unread.size > 0 ? NULL : root;
}
