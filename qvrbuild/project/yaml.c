#include "qvrbuild/project/yaml.h"

#include <string.h>
#include <yaml.h>

#include "base/limits.h"
#include "base/map.h"

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    Bytes text;
    yaml_parser_t parser;
    yaml_event_t event;       // the current one
    VECTOR(uint32_t) offsets; // of each character, and of the end: libyaml counts characters
    Map anchors;
} Reader;

static uint32_t offset_of(const Reader *reader, yaml_mark_t mark) {
    size_t last = reader->offsets.count - 1;
    return reader->offsets.items[mark.index < last ? mark.index : last];
}

static Span event_span(const Reader *reader) {
    return (Span){offset_of(reader, reader->event.start_mark),
                  offset_of(reader, reader->event.end_mark)};
}

static const char *hint_for(const char *context, bool is_at_tab) {
    // An anchor's name cannot start like a glob does.
    if (strstr(context, "alias") != NULL) {
        return "; put quotes around a glob";
    }
    if (is_at_tab) {
        return "; indent with spaces, not tabs";
    }
    return strstr(context, "next token") != NULL ? "; remove it, or put quotes around the value"
                                                 : "";
}

static bool advance(Reader *reader) {
    yaml_parser_t *parser = &reader->parser;
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(parser, &reader->event)) {
        return true;
    }
    uint32_t at = parser->error == YAML_READER_ERROR ? (uint32_t)parser->problem_offset
                                                     : offset_of(reader, parser->problem_mark);
    const char *context = parser->context == NULL ? "" : parser->context;
    bool is_at_tab = at < reader->text.size && reader->text.data[at] == '\t';
    diagnose_error(reader->diagnostics, (Span){at, at}, "project-syntax",
                   "this is not valid YAML: %s%s%s%s", parser->problem,
                   context[0] == '\0' ? "" : " ", context, hint_for(context, is_at_tab));
    return false;
}

static const YamlNode *fail(Reader *reader, const char *code, const char *message) {
    diagnose_error(reader->diagnostics, event_span(reader), code, "%s", message);
    return NULL;
}

static const YamlNode *read_scalar(Reader *reader) {
    size_t size = reader->event.data.scalar.length;
    const char *text = text_copy(reader->arena, (char *)reader->event.data.scalar.value, size);
    if (strlen(text) != size) {
        return fail(reader, "project-syntax", "wanted text, found a NUL character in it");
    }
    bool is_null = reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                   (size == 0 || text_among(text, "~ null"));
    // A block scalar takes in the line ends after it.
    Span extent = event_span(reader);
    while (extent.end > extent.start &&
           strchr(" \r\n", reader->text.data[extent.end - 1]) != NULL) {
        extent.end--;
    }
    return ARENA_MAKE(reader->arena, YamlNode, .kind = is_null ? NODE_NOTHING : NODE_TEXT,
                      .span = event_span(reader), .extent = extent, .text = is_null ? NULL : text);
}

static const YamlNode *read_node(Reader *reader, int depth);

static const YamlNode *read_collection(Reader *reader, NodeKind kind, int depth) {
    if (depth >= LIMIT_NESTING) {
        return fail(reader, "project-too-deep",
                    text_format(reader->arena, "wanted at most %d levels of nesting, found more",
                                LIMIT_NESTING));
    }
    YamlNode *node = ARENA_MAKE(reader->arena, YamlNode, .kind = kind, .span = event_span(reader),
                                .extent = event_span(reader));
    node->is_flow = kind == NODE_LIST
                        ? reader->event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE
                        : reader->event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT ||
            reader->event.type == YAML_MAPPING_END_EVENT) {
            node->extent.end = node->is_flow ? event_span(reader).end : node->extent.end;
            return node;
        }
        const YamlNode *item = read_node(reader, depth + 1);
        if (item == NULL) {
            break;
        }
        VECTOR_PUSH(reader->arena, &node->items, item);
        node->extent.end = item->extent.end;
    }
    return NULL;
}

// Starts at the node's first event, and stops at its last.
static const YamlNode *read_node(Reader *reader, int depth) {
    const yaml_event_t *event = &reader->event;
    const char *anchor;
    const YamlNode *node;
    if (event->type == YAML_ALIAS_EVENT) {
        node = map_get(&reader->anchors, (const char *)event->data.alias.anchor);
        if (node == NULL) {
            return fail(reader, "project-syntax",
                        "this alias has no anchor; put quotes around a glob");
        }
        YamlNode *alias = arena_copy(reader->arena, node, 1, sizeof *node);
        alias->extent = event_span(reader);
        alias->is_alias = true;
        return alias;
    }
    if (event->type == YAML_SCALAR_EVENT) {
        anchor = text_keep(reader->arena, (const char *)event->data.scalar.anchor);
        node = read_scalar(reader);
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        anchor = text_keep(reader->arena, (const char *)event->data.sequence_start.anchor);
        node = read_collection(reader, NODE_LIST, depth);
    } else {
        anchor = text_keep(reader->arena, (const char *)event->data.mapping_start.anchor);
        node = read_collection(reader, NODE_MAPPING, depth);
    }
    if (anchor != NULL) {
        map_put(reader->arena, &reader->anchors, anchor, node);
    }
    return node;
}

// stream = STREAM-START (DOCUMENT-START node DOCUMENT-END)* STREAM-END
static const YamlNode *read_stream(Reader *reader) {
    const YamlNode *root = NULL;
    while (advance(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT) {
            return root != NULL ? root : ARENA_NEW(reader->arena, YamlNode);
        }
        if (reader->event.type != YAML_DOCUMENT_START_EVENT) {
            continue;
        }
        if (root != NULL) {
            return fail(reader, "project-syntax", "wanted one YAML document, found a second");
        }
        if (!advance(reader) || (root = read_node(reader, 0)) == NULL) {
            break;
        }
    }
    return NULL;
}

const YamlNode *yaml_read(Arena *arena, Bytes text, Diagnostics *diagnostics) {
    Reader reader = {.arena = arena, .diagnostics = diagnostics, .text = text};
    for (size_t i = byte_order_mark_size(text); i < text.size; i++) {
        if (character_count((Bytes){text.data + i, 1}) == 1) {
            VECTOR_PUSH(arena, &reader.offsets, (uint32_t)i);
        }
    }
    VECTOR_PUSH(arena, &reader.offsets, (uint32_t)text.size);
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text.data, text.size);
    const YamlNode *root = read_stream(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return root;
}

const YamlNode *yaml_get(const YamlNode *mapping, const char *key) {
    for (size_t i = 0; mapping->kind == NODE_MAPPING && i + 1 < mapping->items.count; i += 2) {
        if (text_equal(mapping->items.items[i]->text, key)) {
            return mapping->items.items[i + 1];
        }
    }
    return NULL;
}
