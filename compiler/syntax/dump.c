// Both forms come from one table of names. In the text, a statement takes a line, with its
// expressions in prefix form and its blocks indented below it.
#include "syntax/dump.h"

#include <stdlib.h>

typedef struct {
    const char *name;
    const char *slots[SYNTAX_SLOT_COUNT];
} KindNames;

#define DRAW_SLOTS "pattern", "annotation", "callee", "statics", "arguments", "options", "body"
#define CODER_SLOTS "name", "signature", "arguments", "options", "entries"

static const KindNames KINDS[] = {
    [SYNTAX_ERROR] = {"error", {"names"}},
    [SYNTAX_LIST] = {"list", {0}},
    [SYNTAX_NAME] = {"name", {0}},
    [SYNTAX_INTEGER] = {"integer", {0}},
    [SYNTAX_FLOAT] = {"float", {0}},
    [SYNTAX_STRING] = {"string", {0}},
    [SYNTAX_BOOLEAN] = {"boolean", {0}},
    [SYNTAX_UNIT] = {"unit", {0}},
    [SYNTAX_PAIR] = {"pair", {"name", "value"}},
    [SYNTAX_ARRAY] = {"array", {0}},
    [SYNTAX_TUPLE] = {"tuple", {0}},
    [SYNTAX_BINARY] = {"binary", {"left", "right"}},
    [SYNTAX_CALL] = {"call", {"name", "statics", "arguments"}},
    [SYNTAX_UNARY] = {"unary", {"operand"}},
    [SYNTAX_SUBSCRIPT] = {"subscript", {"base", "indices"}},
    [SYNTAX_METHOD] = {"method", {"receiver", "name", "arguments"}},
    [SYNTAX_LAMBDA] = {"lambda", {"parameter", "body"}},
    [SYNTAX_FACTOR] = {"factor", {"binders", "body", "cases"}},
    [SYNTAX_FINSET] = {"finset", {"size"}},
    [SYNTAX_SPACE] = {"space", {"sizes", "bounds"}},
    [SYNTAX_ENUMERATION] = {"enumeration", {0}},
    [SYNTAX_FREE] = {"free", {"generators", "options"}},
    [SYNTAX_APPLIED] = {"applied", {"name", "statics", "indices"}},
    [SYNTAX_ROW] = {"row", {"instances", "tail", "lacks"}},
    [SYNTAX_CONSTRUCT] = {"construct", {"call", "type"}},
    [SYNTAX_PERFORM] = {"perform", {"instance", "call"}},
    [SYNTAX_RESUME] = {"resume", {"value", "parameters"}},
    [SYNTAX_SAMPLE] = {"sample", {DRAW_SLOTS}},
    [SYNTAX_OBSERVE] = {"observe", {DRAW_SLOTS}},
    [SYNTAX_MARGINALIZE] = {"marginalize", {DRAW_SLOTS}},
    [SYNTAX_LET] = {"let", {"name", "type", "value"}},
    [SYNTAX_SCORE] = {"score", {"name", "type", "value"}},
    [SYNTAX_BIND] = {"bind", {"name", "type", "value"}},
    [SYNTAX_RETURN] = {"return", {"operand"}},
    [SYNTAX_HANDLE] = {"handle", {"instance", "handler", "arguments", "body"}},
    [SYNTAX_WITH] = {"with", {"name", "effect", "body"}},
    [SYNTAX_IF] = {"if", {"condition", "then", "otherwise"}},
    [SYNTAX_CASE] = {"case", {"value", "indices", "motive", "branches"}},
    [SYNTAX_SECTION] = {"section", {"entries"}},
    [SYNTAX_ENTRY] = {"entry", {"name", "arguments", "options", "value"}},
    [SYNTAX_WORD] = {"word", {"spellings", "category", "value", "options"}},
    [SYNTAX_OPERATION] = {"operation", {"name", "binders", "arguments", "result"}},
    [SYNTAX_BINDER] = {"binder", {"name", "bound", "scoped", "result"}},
    [SYNTAX_CLAUSE] = {"clause", {"name", "binders", "parameters", "resumes", "body"}},
    [SYNTAX_COMPOSITION] = {"composition", {"name", "options", "laws"}},
    [SYNTAX_OBJECT] = {"object", {"names", "value"}},
    [SYNTAX_PROGRAM] = {"program",
                        {"name", "statics", "parameters", "domain", "codomain", "options", "steps",
                         "result"}},
    [SYNTAX_EXPORT] = {"export", {"value"}},
    [SYNTAX_CATEGORY] = {"category", {"names"}},
    [SYNTAX_MORPHISM] = {"morphism",
                         {"names", "domain", "codomain", "options", "distribution", "value"}},
    [SYNTAX_CONTRACTION] = {"contraction", {"name", "inputs", "domain", "codomain", "options"}},
    [SYNTAX_DEFINE] = {"define", {"name", "value", "where"}},
    [SYNTAX_RULE] = {"rule", {"name", "variables", "premises", "conclusion", "options"}},
    [SYNTAX_SCHEMA] = {"schema", {"name", "parameters", "domain", "codomain"}},
    [SYNTAX_BUNDLE] = {"bundle", {"name", "rules"}},
    [SYNTAX_DEDUCTION] = {"deduction", {"name", "domain", "codomain", "options", "entries"}},
    [SYNTAX_INTERPRET] = {"interpret", {"name", "options", "deduction", "type", "entries"}},
    [SYNTAX_SIGNATURE] = {"signature", {"name", "parameters", "sections"}},
    [SYNTAX_ENCODER] = {"encoder", {CODER_SLOTS}},
    [SYNTAX_DECODER] = {"decoder", {CODER_SLOTS}},
    [SYNTAX_LOSS] = {"loss", {"name", "options", "value"}},
    [SYNTAX_INDEX] = {"index", {"name", "constructors"}},
    [SYNTAX_FAMILY] = {"family", {"name", "binders", "indices", "constructors"}},
    [SYNTAX_EFFECT] = {"effect", {"name", "binders", "operations"}},
    [SYNTAX_INSTANCE] = {"instance", {"name", "effect", "body"}},
    [SYNTAX_HANDLER] = {"handler",
                        {"name", "binders", "effect", "input", "answer", "parameters", "options",
                         "clauses"}},
    [SYNTAX_COMPUTATION] = {"computation",
                            {"name", "binders", "parameters", "type", "row", "body"}},
    [SYNTAX_RELATION] = {"relation", {"name", "options", "entries", "recipe"}},
    [SYNTAX_STRING_GRAPH] = {"string_graph", {"name", "entries"}},
    [SYNTAX_STRING_SCORE] = {"string_score", {"name", "subject", "options"}},
};

const char *syntax_kind_name(SyntaxKind kind) {
    return KINDS[kind].name;
}

const char *syntax_slot_name(SyntaxKind kind, size_t slot) {
    return KINDS[kind].slots[slot];
}

static bool is_block(const Syntax *node) {
    return node->kind == SYNTAX_LIST && node->count > 0 &&
           syntax_is_statement(node->items[0]->kind);
}

// Text

static void print_expression(Buffer *out, const Syntax *node);

// Spelled as in JSON, so that it stays on one line.
static void print_quoted(Buffer *out, Bytes text) {
    json_t *string = json_stringn(text.data, text.size);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    buffer_add(out, quoted);
    free(quoted);
    json_decref(string);
}

static void print_items(Buffer *out, const Syntax *node) {
    for (size_t i = 0; i < node->count; i++) {
        buffer_add(out, i > 0 ? " " : "");
        print_expression(out, node->items[i]);
    }
}

static void print_expression(Buffer *out, const Syntax *node) {
    const KindNames *kind = &KINDS[node->kind];
    if (node->kind == SYNTAX_LIST) {
        buffer_add_character(out, '[');
        print_items(out, node);
        buffer_add_character(out, ']');
    } else if (syntax_has_items(node->kind)) {
        buffer_format(out, "(%s%s", kind->name, node->count > 0 ? " " : "");
        print_items(out, node);
        buffer_add_character(out, ')');
    } else if (node->kind == SYNTAX_STRING) {
        print_quoted(out, bytes_of(node->text));
    } else if (kind->slots[0] == NULL) {
        buffer_add(out, node->text);
    } else {
        buffer_format(out, "(%s", node->text != NULL ? node->text : kind->name);
        bool has_gap = false;
        for (size_t i = 0; i < SYNTAX_SLOT_COUNT; i++) {
            has_gap |= node->slots[i] == NULL;
            if (node->slots[i] != NULL) {
                // Position says which slot it is only until one has been left out.
                buffer_format(out, " %s%s", has_gap ? kind->slots[i] : "", has_gap ? "=" : "");
                print_expression(out, node->slots[i]);
            }
        }
        buffer_add_character(out, ')');
    }
}

static void print_statement(Buffer *out, const Syntax *node, size_t indent) {
    const KindNames *kind = &KINDS[node->kind];
    buffer_add_repeated(out, ' ', indent);
    buffer_add(out, kind->name);
    if (node->text != NULL && node->kind != SYNTAX_ERROR && !text_equal(node->text, kind->name)) {
        buffer_format(out, " `%s`", node->text);
    }
    for (size_t i = 0; i < SYNTAX_SLOT_COUNT; i++) {
        if (node->slots[i] != NULL && !is_block(node->slots[i])) {
            buffer_format(out, " %s=", kind->slots[i]);
            print_expression(out, node->slots[i]);
        }
    }
    if (node->doc != NULL) {
        buffer_add(out, " doc=");
        print_quoted(out, bytes_of(node->doc));
    }
    buffer_add_character(out, '\n');
    for (size_t i = 0; i < SYNTAX_SLOT_COUNT; i++) {
        if (node->slots[i] != NULL && is_block(node->slots[i])) {
            buffer_add_repeated(out, ' ', indent + 2);
            buffer_format(out, "%s:\n", kind->slots[i]);
            SYNTAX_EACH (line, node->slots[i]) {
                print_statement(out, line, indent + 4);
            }
        }
    }
}

static Bytes comment_text(const SyntaxFile *file, Span span) {
    return span_bytes(file->source, span);
}

void syntax_print(Buffer *out, const SyntaxFile *file) {
    SYNTAX_EACH (declaration, file->declarations) {
        print_statement(out, declaration, 0);
    }
    if (file->comments.count == 0) {
        return;
    }
    LineTable lines = line_table_build(out->arena, file->source);
    VECTOR_EACH (comment, &file->comments) {
        buffer_format(out, "comment line=%zu ", line_table_find(&lines, comment->start).line);
        print_quoted(out, comment_text(file, *comment));
        buffer_add_character(out, '\n');
    }
}

// JSON

static json_t *span_to_json(Span span) {
    return json_pack("[II]", (json_int_t)span.start, (json_int_t)span.end);
}

static json_t *node_to_json(const Syntax *node);

static json_t *items_to_json(const Syntax *node) {
    json_t *items = json_array();
    SYNTAX_EACH (item, node) {
        json_array_append_new(items, node_to_json(item));
    }
    return items;
}

static json_t *node_to_json(const Syntax *node) {
    if (node->kind == SYNTAX_LIST) {
        return items_to_json(node);
    }
    const KindNames *kind = &KINDS[node->kind];
    json_t *object = json_pack("{ss so ss* ss*}", "kind", kind->name, "span",
                               span_to_json(node->span), "text", node->text, "doc", node->doc);
    if (syntax_has_items(node->kind)) {
        json_object_set_new(object, "items", items_to_json(node));
        return object;
    }
    for (size_t i = 0; i < SYNTAX_SLOT_COUNT; i++) {
        if (node->slots[i] != NULL) {
            json_object_set_new(object, kind->slots[i], node_to_json(node->slots[i]));
        }
    }
    return object;
}

json_t *syntax_to_json(const SyntaxFile *file) {
    json_t *comments = json_array();
    VECTOR_EACH (comment, &file->comments) {
        Bytes text = comment_text(file, *comment);
        json_array_append_new(comments, json_pack("{so ss%}", "span", span_to_json(*comment),
                                                  "text", text.data, text.size));
    }
    return json_pack("{so so}", "declarations", items_to_json(file->declarations), "comments",
                     comments);
}
