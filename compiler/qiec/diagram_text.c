// A diagram as text. Nodes go by number, so a name is only ever part of a label.
#include <ctype.h>
#include <string.h>

#include "qiec/diagram.h"

static const struct {
    const char *name;
    const char *open, *close; // Mermaid's shape
    const char *attributes;   // DOT's
} KINDS[] = {
    [DIAGRAM_PROGRAM] = {"program", "[[", "]]", "shape=box, peripheries=2"},
    [DIAGRAM_COMPUTATION] = {"computation", "[[", "]]", "shape=box"},
    [DIAGRAM_HELPER] = {"helper", "[[", "]]", "shape=box, style=dashed"},
    [DIAGRAM_HANDLER] = {"handler", "{{", "}}", "shape=hexagon"},
    [DIAGRAM_INSTANCE] = {"instance", "[(", ")]", "shape=cylinder"},
    [DIAGRAM_DEDUCTION] = {"deduction", "[/", "\\]", "shape=trapezium"},
    [DIAGRAM_INPUT] = {"input", "[/", "/]", "shape=parallelogram"},
    [DIAGRAM_SAMPLE] = {"sample", "([", "])", "shape=ellipse"},
    [DIAGRAM_OBSERVE] = {"observe", "([", "]):::observed", "shape=ellipse, style=filled"},
    [DIAGRAM_MARGINALIZE] = {"marginalize", "([", "]):::summed", "shape=ellipse, style=dashed"},
    [DIAGRAM_SCORE] = {"score", "[", "]:::observed", "shape=box, style=filled"},
    [DIAGRAM_LET] = {"let", "(", ")", "shape=box, style=rounded"},
};

static bool is_step(const DiagramNode *node) {
    return node->kind >= DIAGRAM_INPUT;
}

typedef struct {
    void (*open_program)(Buffer *out, size_t number, const char *name);
    void (*write_node)(Buffer *out, size_t number, const DiagramNode *node);
    const char *close_program;
} Notation;

// Steps stand in a frame, with their program's name on it.
static void write_nodes(Buffer *out, const Diagram *diagram, Notation notation) {
    const DiagramNode *nodes = diagram->nodes.items;
    for (size_t i = 0; i < diagram->nodes.count; i++) {
        const DiagramNode *node = &nodes[i];
        bool is_first = i == 0 || !is_step(&node[-1]) || node[-1].program != node->program;
        bool is_last =
            i + 1 == diagram->nodes.count || !is_step(&node[1]) || node[1].program != node->program;
        if (is_step(node) && is_first) {
            notation.open_program(out, node->program, nodes[node->program].name);
        }
        buffer_add_repeated(out, ' ', is_step(node) ? 8 : 4);
        notation.write_node(out, i, node);
        buffer_add(out, is_step(node) && is_last ? notation.close_program : "");
    }
}

static const char *heading(Arena *arena, const DiagramNode *node) {
    return is_step(node) ? node->name
                         : text_format(arena, "%s %s", KINDS[node->kind].name, node->name);
}

// Mermaid

// A label is read as Markdown and HTML, so each mark that means something there becomes an entity.
// An underscore means nothing within a word.
static void add_mermaid_text(Buffer *out, const char *text) {
    bool is_in_word = false;
    for (; *text != '\0'; text++) {
        unsigned char byte = (unsigned char)*text;
        is_in_word = isalnum(byte) || (is_in_word && byte == '_');
        if (is_in_word || byte >= 0x80 || strchr(" ,()[]{}!", byte) != NULL ||
            (byte == '~' && text[1] == ' ')) {
            buffer_add_character(out, *text);
        } else {
            buffer_format(out, "#%d;", byte);
        }
    }
}

static void open_mermaid_program(Buffer *out, size_t number, const char *name) {
    buffer_format(out, "    subgraph steps%zu [\"", number);
    add_mermaid_text(out, name);
    buffer_add(out, "\"]\n");
}

static void write_mermaid_node(Buffer *out, size_t number, const DiagramNode *node) {
    buffer_format(out, "n%zu%s\"", number, KINDS[node->kind].open);
    add_mermaid_text(out, heading(out->arena, node));
    buffer_add(out, "<br>");
    add_mermaid_text(out, node->detail);
    buffer_format(out, "\"%s\n", KINDS[node->kind].close);
}

void diagram_write_mermaid(Buffer *out, const Diagram *diagram) {
    buffer_add(out, "flowchart TD\n"
                    "    classDef observed fill:#ccc,color:#000\n"
                    "    classDef summed stroke-dasharray:4\n");
    write_nodes(out, diagram, (Notation){open_mermaid_program, write_mermaid_node, "    end\n"});
    VECTOR_EACH (edge, &diagram->edges) {
        if (edge->kind == NULL) {
            buffer_format(out, "    n%zu --> n%zu\n", edge->from, edge->to);
        } else {
            buffer_format(out, "    n%zu -. %s .-> n%zu\n", edge->from, edge->kind, edge->to);
        }
    }
}

// DOT

// Graphviz reads entities even in a plain label.
static void add_dot_text(Buffer *out, const char *text) {
    for (; *text != '\0'; text++) {
        buffer_add(out, *text == '"' || *text == '\\' ? "\\" : "");
        buffer_add_character(out, *text);
        buffer_add(out, *text == '&' ? "amp;" : "");
    }
}

static void open_dot_program(Buffer *out, size_t number, const char *name) {
    buffer_format(out, "    subgraph cluster_%zu {\n        label=\"", number);
    add_dot_text(out, name);
    buffer_add(out, "\";\n");
}

static void write_dot_node(Buffer *out, size_t number, const DiagramNode *node) {
    buffer_format(out, "n%zu [label=\"", number);
    add_dot_text(out, heading(out->arena, node));
    buffer_add(out, "\\n");
    add_dot_text(out, node->detail);
    buffer_format(out, "\", %s];\n", KINDS[node->kind].attributes);
}

void diagram_write_dot(Buffer *out, const Diagram *diagram) {
    buffer_add(out, "digraph {\n");
    write_nodes(out, diagram, (Notation){open_dot_program, write_dot_node, "    }\n"});
    VECTOR_EACH (edge, &diagram->edges) {
        buffer_format(out, "    n%zu -> n%zu", edge->from, edge->to);
        if (edge->kind != NULL) {
            buffer_format(out, " [label=\"%s\", style=dashed]", edge->kind);
        }
        buffer_add(out, ";\n");
    }
    buffer_add(out, "}\n");
}

// JSON

json_t *diagram_to_json(const Diagram *diagram) {
    json_t *nodes = json_array();
    json_t *edges = json_array();
    VECTOR_EACH (node, &diagram->nodes) {
        const char *program = is_step(node) ? diagram->nodes.items[node->program].name : NULL;
        json_array_append_new(nodes,
                              json_pack("{ss ss ss ss?}", "kind", KINDS[node->kind].name, "name",
                                        node->name, "detail", node->detail, "program", program));
    }
    VECTOR_EACH (edge, &diagram->edges) {
        json_array_append_new(edges, json_pack("{sI sI ss}", "from", (json_int_t)edge->from, "to",
                                               (json_int_t)edge->to, "kind",
                                               edge->kind != NULL ? edge->kind : "flows"));
    }
    return json_pack("{so so}", "nodes", nodes, "edges", edges);
}
