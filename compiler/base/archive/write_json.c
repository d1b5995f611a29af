// The two forms of JSON. They differ in their pointers, and in what they leave out.
#include <math.h>

#include "base/archive/medium.h"
#include "base/json_real.h"

// Parsers limit the depth of JSON, so a node that lies within more than these is set aside.
enum { MOST_NESTED_NODES = 50 };

typedef struct {
    Archive archive;
    json_t *container; // the object or array that is being filled
    json_t *tables;

    // Of a document.
    bool is_document;
    Map holders, local_holders; // from a type and a name to how many have that name
    size_t nesting;             // of the node in hand, within the last that was set aside
    size_t pointer_count;       // to nodes, so far
} Writer;

// Takes over the reference. A NULL value adds nothing to an object, and a null to an array.
static void show(Writer *writer, const char *key, json_t *value) {
    if (json_is_array(writer->container)) {
        json_array_append_new(writer->container, value != NULL ? value : json_null());
    } else if (value != NULL) {
        json_object_set_new(writer->container, key_text(key), value);
    }
}

static bool may_leave_out(const Writer *writer, const char *key) {
    return writer->is_document && key_is_optional(key);
}

// Scalars

static json_t *scalar_to_json(Scalar kind, const void *field) {
    switch (kind) {
    case SCALAR_BOOLEAN:
        return json_boolean(*(const bool *)field);
    case SCALAR_INTEGER:
        return json_integer(*(const int64_t *)field);
    case SCALAR_SIZE:
        return json_integer((json_int_t)(*(const size_t *)field));
    case SCALAR_ID:
    case SCALAR_SLOT:
    case SCALAR_SLOT_COUNT:
        return json_integer(*(const uint32_t *)field);
    case SCALAR_REAL:
        return real_to_json(*(const double *)field);
    case SCALAR_TEXT:
    case SCALAR_NAME:
        return json_string(*(const char *const *)field);
    case SCALAR_SPAN:
        break;
    }
    const Span *span = field;
    return json_pack("[II]", (json_int_t)span->start, (json_int_t)span->end);
}

static void write_scalar(Archive *archive, const char *key, Scalar kind, void *field) {
    Writer *writer = (Writer *)archive;
    if (writer->is_document && kind == SCALAR_SLOT_COUNT) {
        writer->local_holders = (Map){0};
    } else if (!writer->is_document || kind != SCALAR_SLOT) {
        json_t *value = scalar_to_json(kind, field);
        bool is_zero =
            json_is_false(value) || (json_is_integer(value) && json_integer_value(value) == 0);
        if (is_zero && may_leave_out(writer, key)) {
            json_decref(value);
        } else {
            show(writer, key, value);
        }
    }
}

static bool write_choice(Archive *archive, const char *key, ArchiveChoice *choice,
                         const char *name) {
    (void)choice;
    show((Writer *)archive, key, json_string(name));
    return false;
}

// Structures and arrays

static json_t *fill_object(Writer *writer, json_t *object, const ArchiveType *type,
                           const void *structure) {
    json_t *outer = writer->container;
    writer->container = object;
    archive_walk(&writer->archive, type, structure);
    writer->container = outer;
    return object;
}

static void write_struct(Archive *archive, const char *key, const ArchiveType *type, void *field) {
    Writer *writer = (Writer *)archive;
    show(writer, key, fill_object(writer, json_object(), type, field));
}

static size_t write_array(Archive *archive, const char *key, const Item *item, void *field,
                          size_t count) {
    Writer *writer = (Writer *)archive;
    if (count == 0 && may_leave_out(writer, key)) {
        return count;
    }
    json_t *outer = writer->container;
    json_t *array = json_array();
    show(writer, key, array);
    writer->container = array;
    archive_pass_items(archive, item, field, count);
    writer->container = outer;
    return count;
}

static json_t *table_of(const Writer *writer, const ArchiveType *type) {
    if (json_object_get(writer->tables, type->name) == NULL) {
        json_object_set_new(writer->tables, type->name,
                            writer->is_document ? json_object() : json_array());
    }
    return json_object_get(writer->tables, type->name);
}

// Pointers as positions

static json_t *node_position(Writer *writer, const Link *link, const void *node) {
    Archive *archive = &writer->archive;
    if (archive_find(archive, link->type, node) == NULL) {
        json_t *object = json_object();
        if (link_holds(link)) {
            fill_object(writer, object, link->type, node);
        }
        json_t *table = table_of(writer, link->type);
        archive_remember(archive, link->type, node)->number = json_array_size(table);
        json_array_append_new(table, object);
    }
    size_t position = archive_find(archive, link->type, node)->number;
    if (link->kind == LINK_DECLARES) {
        fill_object(writer, json_array_get(table_of(writer, link->type), position), link->type,
                    node);
    }
    return json_integer((json_int_t)position);
}

// Pointers in a document

static const char *numbered(Arena *arena, const char *name, size_t number) {
    return number == 1 ? name : text_format(arena, "%s#%zu", name, number);
}

// What references to the node say, unless an earlier node has that too.
static const char *full_name(Writer *writer, const Link *link, const void *node) {
    return link->owner == NULL
               ? link_name(link, node)
               : text_format(writer->archive.arena, "%s.%s", link->owner, link_name(link, node));
}

static const char *identity_of(Writer *writer, const Link *link, const void *node) {
    Archive *archive = &writer->archive;
    const KnownNode *known = archive_find(archive, link->type, node);
    if (known != NULL && !(link->named->is_local && link->kind == LINK_DECLARES)) {
        return known->name;
    }
    const char *name = full_name(writer, link, node);
    const char *key = text_format(archive->arena, "%s %s", link->type->name, name);
    Map *holders = link->named->is_local ? &writer->local_holders : &writer->holders;
    size_t *count = map_get(holders, key);
    if (count == NULL) {
        count = ARENA_NEW(archive->arena, size_t);
        map_put(archive->arena, holders, key, count);
    }
    return archive_remember(archive, link->type, node)->name =
               numbered(archive->arena, name, ++*count);
}

static json_t *declaration(Writer *writer, const Link *link, const void *node) {
    const char *identity = identity_of(writer, link, node);
    json_t *object = json_object();
    if (!text_equal(identity, full_name(writer, link, node))) {
        json_object_set_new(object, KEY_OF_IDENTITY, json_string(identity));
    }
    return fill_object(writer, object, link->type, node);
}

static json_t *held_node(Writer *writer, const Link *link, const void *node) {
    size_t nesting = writer->nesting;
    writer->nesting = nesting < MOST_NESTED_NODES ? nesting + 1 : 1;
    json_t *object = fill_object(writer, json_object(), link->type, node);
    writer->nesting = nesting;
    if (nesting < MOST_NESTED_NODES) {
        return object;
    }
    json_t *table = table_of(writer, link->type);
    const char *name = text_format(writer->archive.arena, "#%zu", json_object_size(table) + 1);
    json_object_set_new(table, name, object);
    return json_string(name);
}

// Equal nodes get one entry, wherever they lie in memory.
static json_t *shared_node(Writer *writer, const Link *link, const void *node) {
    Archive *archive = &writer->archive;
    const KnownNode *known = archive_find(archive, link->type, node);
    if (known != NULL) {
        return json_string(known->name);
    }
    size_t pointer_count = writer->pointer_count;
    json_t *object = fill_object(writer, json_object(), link->type, node);
    if (link_name(link, node) == NULL || writer->pointer_count > pointer_count) {
        return object;
    }
    json_t *table = table_of(writer, link->type);
    const char *name;
    const json_t *holder;
    size_t number = 0;
    do {
        name = numbered(archive->arena, link_name(link, node), ++number);
        holder = json_object_get(table, name);
    } while (holder != NULL && !json_equal(holder, object));
    json_object_set_new(table, name, object);
    return json_string(archive_remember(archive, link->type, node)->name = name);
}

static json_t *node_in_document(Writer *writer, const Link *link, const void *node) {
    writer->pointer_count += link->kind != LINK_REFERS;
    switch (link->kind) {
    case LINK_HOLDS:
        return held_node(writer, link, node);
    case LINK_DECLARES:
        return declaration(writer, link, node);
    case LINK_REFERS:
        return json_string(identity_of(writer, link, node));
    case LINK_SHARES:
        break;
    }
    return shared_node(writer, link, node);
}

static const void *write_node(Archive *archive, const char *key, const Link *link,
                              const void *node) {
    Writer *writer = (Writer *)archive;
    show(writer, key,
         node == NULL          ? NULL
         : writer->is_document ? node_in_document(writer, link, node)
                               : node_position(writer, link, node));
    return node;
}

static json_t *write_root(const ArchiveType *type, const void *root, bool is_document) {
    static const Medium MEDIUM = {write_scalar, write_choice, write_struct,
                                  write_node,   write_array,  NULL};
    Writer writer = {
        .archive.medium = &MEDIUM, .tables = json_object(), .is_document = is_document};
    writer.archive.arena = &writer.archive.scratch;
    json_t *object = fill_object(&writer, json_object(), type, root);
    json_object_set_new(object, is_document ? KEY_OF_SHARED : "tables", writer.tables);
    arena_free(&writer.archive.scratch);
    return object;
}

json_t *archive_to_json(const ArchiveType *type, const void *root) {
    return write_root(type, root, false);
}

json_t *archive_to_document(const ArchiveType *type, const void *root) {
    return write_root(type, root, true);
}
