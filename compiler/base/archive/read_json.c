// Reads a document, and trusts nothing in it. It stops at the first fault.
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/archive/medium.h"
#include "base/json_text.h"
#include "base/limits.h"
#include "base/suggestion.h"

// A member of an object, or an item of the array that is that member; with no key, the object.
typedef struct {
    json_t *object;
    const char *key;
    bool is_item;
    size_t item;
} Spot;

// A named node, from its first mention on.
typedef struct {
    void *node;
    const ArchiveNamed *named;
    const char *identity;
    Spot mention;
    bool is_declared;
} Named;

// An entry of the shared tables, from its first use on.
typedef struct {
    const void *node; // NULL while it is being read
    bool holds_nodes; // then a second use could make a small text stand for a vast tree
} Entry;

typedef struct {
    Archive archive; // its known nodes are the objects, each with its offset
    Bytes text;
    ArchiveSpans spans;
    Diagnostics *diagnostics;
    json_t *shared;

    json_t *object;             // the one in hand
    Spot next;                  // of the array in hand, the item that comes next
    Texts keys;                 // those asked of the objects in hand, the outermost's first
    Map names, locals, entries; // by type and name
    VECTOR(Named *) all_named;
    uint32_t slot_count;
    size_t pointer_count; // to nodes, so far
} Reader;

// Places and faults

// Jansson keeps members in their order, so its objects come as their braces do.
static void place_objects(Reader *reader, json_t *value, uint32_t *at) {
    if (json_is_object(value)) {
        *at = json_text_next_object(reader->text, *at);
        archive_remember(&reader->archive, NULL, value)->number = (*at)++;
    }
    for (void *member = json_object_iter(value); member != NULL;
         member = json_object_iter_next(value, member)) {
        place_objects(reader, json_object_iter_value(member), at);
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        place_objects(reader, json_array_get(value, i), at);
    }
}

// An object as a whole is marked by its first member, which says more than a brace does.
static Span span_of(const Reader *reader, Spot spot) {
    size_t position = 0;
    void *member =
        json_object_get(spot.object, spot.key) != NULL ? json_object_iter(spot.object) : NULL;
    for (; member != NULL && !text_equal(json_object_iter_key(member), spot.key); position++) {
        member = json_object_iter_next(spot.object, member);
    }
    Bytes text = reader->text;
    uint32_t brace = (uint32_t)archive_find(&reader->archive, NULL, spot.object)->number;
    Span value = json_text_head(text, brace, 2 * position + 1);
    return spot.is_item ? json_text_head(text, value.start, spot.item)
                        : span_join(json_text_head(text, brace, 2 * position), value);
}

PRINTF_LIKE(4, 5)
static void fail(Reader *reader, Spot spot, const char *code, const char *format, ...) {
    if (!reader->archive.is_rejected) {
        va_list arguments;
        va_start(arguments, format);
        const char *message = text_format_list(reader->archive.arena, format, arguments);
        va_end(arguments);
        diagnose_error(reader->diagnostics, span_of(reader, spot), code, "%s", message);
    }
    reader->archive.is_rejected = true;
}

static void refuse(Archive *archive, const char *key, const char *code, const char *message) {
    Reader *reader = (Reader *)archive;
    fail(reader, (Spot){reader->object, .key = key_text(key)}, code, "%s", message);
}

static void fail_kind(Reader *reader, Spot spot, const char *wanted) {
    fail(reader, spot, "json-field", "%s`%s` must be %s", spot.is_item ? "each item of " : "",
         spot.key, wanted);
}

// The value for a key of the walk. NULL if there is none, which is a fault unless it is optional.
static json_t *take(Reader *reader, const char *key, Spot *spot) {
    *spot = key == NULL ? reader->next : (Spot){reader->object, .key = key_text(key)};
    if (reader->archive.is_rejected) {
        return NULL;
    }
    json_t *value = json_object_get(spot->object, spot->key);
    if (key == NULL) {
        return json_array_get(value, reader->next.item++);
    }
    VECTOR_PUSH(&reader->archive.scratch, &reader->keys, spot->key);
    if (value == NULL && !key_is_optional(key)) {
        fail(reader, *spot, "json-field", "the object that starts here lacks `%s`", key);
    }
    return value;
}

// Scalars

static int64_t read_integer(Reader *reader, Spot spot, const json_t *value, int64_t least,
                            int64_t most) {
    int64_t number = json_integer_value(value);
    if (json_is_integer(value) && number >= least && number <= most) {
        return number;
    }
    fail_kind(reader, spot,
              least < 0
                  ? "an integer"
                  : text_format(reader->archive.arena, "an integer from 0 to %" PRId64, most));
    return 0;
}

static double read_real(Reader *reader, Spot spot, const json_t *value) {
    const char *word = json_string_value(value);
    if (!json_is_number(value) && (word == NULL || !text_among(word, "inf -inf nan"))) {
        fail_kind(reader, spot, "a number, \"inf\", \"-inf\" or \"nan\"");
    }
    return word == NULL     ? json_number_value(value)
           : word[0] == 'n' ? NAN
           : word[0] == '-' ? -INFINITY
                            : INFINITY;
}

// Names reach generated code, where nothing in one may end a line, a string or a comment.
static bool is_name(const char *text) {
    bool is = text[0] != '\0' && strstr(text, "*/") == NULL;
    for (; is && *text != '\0'; text++) {
        is = (unsigned char)*text > ' ' && strchr("\"#\\`\x7F", *text) == NULL;
    }
    return is;
}

static const char *read_text(Reader *reader, Spot spot, const json_t *value, Scalar kind) {
    const char *text = json_string_value(value);
    if (text == NULL || (kind == SCALAR_NAME && !is_name(text))) {
        fail_kind(reader, spot,
                  kind == SCALAR_NAME ? "a name, without spaces, quotes, `#` or `\\`" : "a string");
        return NULL;
    }
    return text_copy(reader->archive.arena, text, json_string_length(value));
}

static Span read_span(Reader *reader, const char *key) {
    Span written = {0};
    Spot spot;
    const json_t *value =
        json_object_get(reader->object, key) != NULL ? take(reader, key, &spot) : NULL;
    if (value != NULL && json_array_size(value) != 2) {
        fail_kind(reader, spot, "two offsets");
    } else if (value != NULL) {
        spot.is_item = true;
        written.start =
            (uint32_t)read_integer(reader, spot, json_array_get(value, 0), 0, UINT32_MAX);
        spot.item++;
        written.end = (uint32_t)read_integer(reader, spot, json_array_get(value, 1), 0, UINT32_MAX);
    }
    return reader->spans == SPANS_AS_WRITTEN ? written
                                             : span_of(reader, (Spot){.object = reader->object});
}

static void read_given(Reader *reader, Spot spot, const json_t *value, Scalar kind, void *field) {
    if (kind == SCALAR_BOOLEAN) {
        *(bool *)field = json_is_true(value);
        if (!json_is_boolean(value)) {
            fail_kind(reader, spot, "true or false");
        }
    } else if (kind == SCALAR_INTEGER) {
        *(int64_t *)field = read_integer(reader, spot, value, INT64_MIN, INT64_MAX);
    } else if (kind == SCALAR_SIZE) {
        *(size_t *)field = (size_t)read_integer(reader, spot, value, 0, INT64_MAX);
    } else if (kind == SCALAR_ID) {
        *(uint32_t *)field = (uint32_t)read_integer(reader, spot, value, 0, UINT32_MAX);
    } else if (kind == SCALAR_REAL) {
        *(double *)field = read_real(reader, spot, value);
    } else {
        *(const char **)field = read_text(reader, spot, value, kind);
    }
}

static void read_scalar(Archive *archive, const char *key, Scalar kind, void *field) {
    Reader *reader = (Reader *)archive;
    Spot spot;
    const json_t *value;
    if (kind == SCALAR_SPAN) {
        *(Span *)field = read_span(reader, key);
    } else if (kind == SCALAR_SLOT) {
        *(uint32_t *)field = reader->slot_count++;
    } else if (kind == SCALAR_SLOT_COUNT) {
        *(uint32_t *)field = reader->slot_count;
        reader->slot_count = 0;
        reader->locals = (Map){0};
    } else if ((value = take(reader, key, &spot)) != NULL) {
        read_given(reader, spot, value, kind, field);
    }
}

// It goes through the constants once for the name, and if that fails again for a near one.
static bool read_choice(Archive *archive, const char *key, ArchiveChoice *choice,
                        const char *name) {
    Reader *reader = (Reader *)archive;
    Spot spot = {reader->object, .key = key};
    if (choice->round == 0) {
        choice->wanted = json_string_value(take(reader, key, &spot));
        if (choice->wanted == NULL) {
            fail_kind(reader, spot, "a string");
        }
    }
    if (archive->is_rejected || text_equal(name, choice->wanted)) {
        return false;
    }
    if (choice->round >= choice->count) {
        Suggestion suggestion = {.typed = choice->wanted};
        suggestion_offer(&suggestion, choice->nearest != NULL ? choice->nearest : name);
        suggestion_offer(&suggestion, name);
        choice->nearest = suggestion.best;
        if (choice->round + 1 == 2 * choice->count) {
            fail(reader, spot, "json-field", "there is no %s `%s`%s", key, choice->wanted,
                 suggestion_hint(archive->arena, &suggestion));
        }
    }
    choice->value = choice->value + 1 < choice->count ? choice->value + 1 : 0;
    return true;
}

// Structures and arrays

// A misspelt key would otherwise pass for one that is left out.
static void refuse_other_keys(Reader *reader, size_t first_key) {
    for (void *member = json_object_iter(reader->object);
         member != NULL && !reader->archive.is_rejected;
         member = json_object_iter_next(reader->object, member)) {
        const char *key = json_object_iter_key(member);
        size_t at = first_key;
        while (at < reader->keys.count && !text_equal(reader->keys.items[at], key)) {
            at++;
        }
        if (at == reader->keys.count) {
            Suggestion suggestion = {.typed = key};
            suggestion_offer_last(&suggestion, reader->keys.items + first_key, at - first_key);
            fail(reader, (Spot){reader->object, .key = key}, "json-field",
                 "`%s` has no place in this object%s", key,
                 suggestion_hint(reader->archive.arena, &suggestion));
        }
    }
}

// `own_key` is one that the object may have beside the walk's.
static void read_object(Reader *reader, json_t *object, const char *own_key,
                        const ArchiveType *type, void *structure) {
    json_t *outer = reader->object;
    size_t first_key = reader->keys.count;
    reader->object = object;
    VECTOR_PUSH(&reader->archive.scratch, &reader->keys, own_key != NULL ? own_key : "");
    if (reader->archive.depth < LIMIT_DOCUMENT_DEPTH) {
        archive_walk(&reader->archive, type, structure);
    } else {
        fail(reader, (Spot){.object = object}, "json-too-deep",
             "objects may lie %d deep at most, shared ones included", LIMIT_DOCUMENT_DEPTH);
    }
    refuse_other_keys(reader, first_key + (own_key == NULL));
    reader->keys.count = first_key;
    reader->object = outer;
}

static void read_struct(Archive *archive, const char *key, const ArchiveType *type, void *field) {
    Reader *reader = (Reader *)archive;
    Spot spot;
    json_t *value = take(reader, key, &spot);
    if (json_is_object(value)) {
        read_object(reader, value, NULL, type, field);
    } else if (value != NULL) {
        fail_kind(reader, spot, "an object");
    }
}

static size_t read_array(Archive *archive, const char *key, const Item *item, void *field,
                         size_t count) {
    Reader *reader = (Reader *)archive;
    Spot spot;
    const json_t *value = take(reader, key, &spot);
    if (value != NULL && !json_is_array(value)) {
        fail_kind(reader, spot, "an array");
    }
    Spot outer = reader->next;
    reader->next = (Spot){spot.object, spot.key, .is_item = true};
    count = json_array_size(value);
    archive_pass_items(archive, item, field, count);
    reader->next = outer;
    return count;
}

// Nodes

static const char *key_for(Reader *reader, const ArchiveType *type, const char *name) {
    return text_format(&reader->archive.scratch, "%s %s", type->name, name);
}

static Named *mention(Reader *reader, Spot spot, const ArchiveNamed *named, const char *identity) {
    Arena *scratch = &reader->archive.scratch;
    Map *names = named->is_local ? &reader->locals : &reader->names;
    const char *key = key_for(reader, &named->type, identity);
    Named *found = map_get(names, key);
    if (found == NULL) {
        found =
            ARENA_MAKE(scratch, Named, arena_allocate(reader->archive.arena, 1, named->type.size),
                       named, identity, .mention = spot);
        map_put(scratch, names, key, found);
        VECTOR_PUSH(scratch, &reader->all_named, found);
    }
    return found;
}

static void fail_undeclared(Reader *reader, const Named *missing) {
    Suggestion suggestion = {.typed = missing->identity};
    VECTOR_EACH (other, &reader->all_named) {
        if ((*other)->named == missing->named && (*other)->is_declared &&
            !text_equal((*other)->identity, missing->identity)) {
            suggestion_offer(&suggestion, (*other)->identity);
        }
    }
    fail(reader, missing->mention, "json-name", "no %s `%s` is declared%s%s", missing->named->noun,
         missing->identity, missing->named->is_local ? " before this" : "",
         suggestion_hint(reader->archive.arena, &suggestion));
}

static const void *read_reference(Reader *reader, Spot spot, const Link *link, json_t *value) {
    if (!json_is_string(value)) {
        fail_kind(
            reader, spot,
            text_format(reader->archive.arena, "the name of a declared %s", link->named->noun));
        return NULL;
    }
    const Named *found = mention(reader, spot, link->named, json_string_value(value));
    if (link->named->is_local && !found->is_declared) {
        fail_undeclared(reader, found);
    }
    return found->node;
}

static const void *read_declaration(Reader *reader, const Link *link, json_t *object) {
    bool has_own = json_object_get(object, KEY_OF_IDENTITY) != NULL;
    Spot spot = {object, .key = has_own ? KEY_OF_IDENTITY : "name"};
    const char *identity = json_string_value(json_object_get(object, spot.key));
    if (identity == NULL) {
        fail(reader, spot, "json-field", "this %s needs a string for its `%s`", link->named->noun,
             spot.key);
        return NULL;
    }
    if (!has_own && link->owner != NULL) {
        identity = text_format(&reader->archive.scratch, "%s.%s", link->owner, identity);
    }
    Named *found = mention(reader, spot, link->named, identity);
    if (found->is_declared) {
        fail(reader, spot, "json-name",
             "the %s `%s` is already declared; give this one an `%s` of its own", link->named->noun,
             identity, KEY_OF_IDENTITY);
        return NULL;
    }
    found->is_declared = true;
    read_object(reader, object, KEY_OF_IDENTITY, link->type, found->node);
    return found->node;
}

static const void *read_held(Reader *reader, const ArchiveType *type, json_t *object) {
    void *node = arena_allocate(reader->archive.arena, 1, type->size);
    read_object(reader, object, NULL, type, node);
    return node;
}

static const void *read_entry(Reader *reader, Spot spot, const ArchiveType *type,
                              const char *name) {
    const char *key = key_for(reader, type, name);
    Entry *entry = map_get(&reader->entries, key);
    json_t *object = json_object_get(json_object_get(reader->shared, type->name), name);
    if (!json_is_object(object)) {
        fail(reader, spot, "json-name", "`%s.%s` has no object `%s`", KEY_OF_SHARED, type->name,
             name);
        return NULL;
    }
    if (entry == NULL) {
        entry = ARENA_NEW(&reader->archive.scratch, Entry);
        map_put(&reader->archive.scratch, &reader->entries, key, entry);
        size_t pointer_count = reader->pointer_count;
        entry->node = read_held(reader, type, object);
        entry->holds_nodes = reader->pointer_count > pointer_count;
    } else if (entry->node == NULL || entry->holds_nodes) {
        fail(reader, spot, "json-name", "`%s` of `%s.%s` holds others, so it may be used only once",
             name, KEY_OF_SHARED, type->name);
    }
    return entry->node;
}

static const void *read_node(Archive *archive, const char *key, const Link *link,
                             const void *node) {
    Reader *reader = (Reader *)archive;
    Spot spot;
    json_t *value = take(reader, key, &spot);
    reader->pointer_count += value != NULL && link->kind != LINK_REFERS;
    if (value == NULL) {
        node = NULL;
    } else if (link->kind == LINK_REFERS) {
        node = read_reference(reader, spot, link, value);
    } else if (json_is_object(value)) {
        node = link->kind == LINK_DECLARES ? read_declaration(reader, link, value)
                                           : read_held(reader, link->type, value);
    } else if (json_is_string(value) && link->kind != LINK_DECLARES) {
        node = read_entry(reader, spot, link->type, json_string_value(value));
    } else {
        fail_kind(reader, spot, "an object");
    }
    // A walk may then take any node that it gets to be whole.
    return archive->is_rejected ? NULL : node;
}

// Documents

static json_t *parse(Bytes text, Diagnostics *diagnostics) {
    size_t start = byte_order_mark_size(text);
    json_error_t error;
    json_t *json = json_loadb(text.data + start, text.size - start, JSON_REJECT_DUPLICATES, &error);
    // Jansson gives the position after the last character that it read.
    uint32_t at = (uint32_t)start + (uint32_t)(error.position > 0 ? error.position - 1 : 0);
    if (json == NULL) {
        diagnose_error(diagnostics, (Span){at, at}, "json-syntax", "this is not valid JSON: %s",
                       error.text);
    } else if (!json_is_object(json)) {
        diagnose_error(diagnostics, (Span){0}, "json-syntax", "wanted one JSON object");
        json_decref(json);
        return NULL;
    }
    return json;
}

const void *archive_from_document(Arena *arena, const ArchiveType *type, Bytes text,
                                  ArchiveSpans spans, Diagnostics *diagnostics) {
    static const Medium MEDIUM = {read_scalar, read_choice, read_struct,
                                  read_node,   read_array,  refuse};
    json_t *whole = parse(text, diagnostics);
    if (whole == NULL) {
        return NULL;
    }
    json_t *inner = json_object_get(whole, type->name);
    json_t *document = json_is_object(inner) ? inner : whole;
    Reader reader = {{&MEDIUM, arena, .is_reading = true, .firsts = &(Map){0}},
                     text,
                     spans,
                     diagnostics,
                     .shared = json_object_get(document, KEY_OF_SHARED)};
    place_objects(&reader, whole, &(uint32_t){0});
    void *root = arena_allocate(arena, 1, type->size);
    read_object(&reader, document, KEY_OF_SHARED, type, root);
    VECTOR_EACH (named, &reader.all_named) {
        if (!(*named)->is_declared && !reader.archive.is_rejected) {
            fail_undeclared(&reader, *named);
        }
    }
    arena_free(&reader.archive.scratch);
    json_decref(whole);
    return reader.archive.is_rejected ? NULL : root;
}
