#include "machine/json_host.h"

#include "base/buffer.h"
#include "base/map.h"
#include "machine/json.h"

typedef struct {
    const QiecHostSort *declared;
    Map words;
} Sort;

typedef struct {
    Arena *arena;
    Map sorts, operators, edges;
    Texts scope; // the sorts of the bound variables, outermost first
    Buffer path; // to the value in hand
    const char *fault;
} Reader;

static bool refuse(Reader *reader, const json_t *json, const char *wanted) {
    const json_t *head = json_array_get(json, 0);
    Arena *arena = reader->arena;
    reader->fault = text_format(
        arena, "`%s` must be %s, but is %s%s", buffer_text(&reader->path), wanted,
        json_description(arena, json),
        head != NULL ? text_format(arena, " that starts with %s", json_description(arena, head))
                     : "");
    return false;
}

static void *find_head(const Map *known, const json_t *json) {
    const char *head = json_string_value(json_array_get(json, 0));
    return head != NULL ? map_get(known, head) : NULL;
}

static bool is_below(const json_t *json, size_t count) {
    return json_is_integer(json) && json_integer_value(json) >= 0 &&
           (size_t)json_integer_value(json) < count;
}

static bool read_leaf(Reader *reader, const Sort *sort, const json_t *json) {
    Arena *arena = reader->arena;
    if (sort->declared->kind == HOST_INDEX) {
        return is_below(json, SIZE_MAX) || refuse(reader, json, "an integer of at least 0");
    }
    if (!json_is_string(json) && !json_is_number(json)) {
        return refuse(reader, json, "a string or a number");
    }
    return sort->declared->vocabulary.count == 0 ||
           map_get(&sort->words, qiec_host_word(arena, json_string_value(json),
                                                json_number_value(json))) != NULL ||
           refuse(reader, json,
                  text_format(arena, "in the vocabulary of `%s`", sort->declared->name));
}

// Trees. Their depth is bounded by that of the JSON parser.

static bool read_tree(Reader *reader, const char *sort_name, const json_t *json);

static bool read_variable(Reader *reader, const char *sort_name, const json_t *json) {
    const Texts *scope = &reader->scope;
    const json_t *index = json_array_get(json, 1);
    return (json_array_size(json) == 2 && is_below(index, scope->count) &&
            text_equal(scope->items[scope->count - 1 - (size_t)json_integer_value(index)],
                       sort_name)) ||
           refuse(reader, json,
                  text_format(reader->arena, "a term of `%s`, or a variable of it that is in scope",
                              sort_name));
}

static bool read_arguments(Reader *reader, const QiecHostOperator *shape, const json_t *json) {
    size_t outer_count = reader->scope.count;
    size_t path_size = reader->path.size;
    for (size_t i = 0; i < shape->arguments.count; i++) {
        for (size_t j = 0; i == shape->first_scoped && j < shape->bound.count; j++) {
            VECTOR_PUSH(reader->arena, &reader->scope, shape->bound.items[j]);
        }
        buffer_format(&reader->path, "[%zu]", i + 1);
        if (!read_tree(reader, shape->arguments.items[i], json_array_get(json, i + 1))) {
            return false;
        }
        buffer_truncate(&reader->path, path_size);
    }
    reader->scope.count = outer_count;
    return true;
}

static bool read_tree(Reader *reader, const char *sort_name, const json_t *json) {
    const Sort *sort = map_get(&reader->sorts, sort_name);
    const QiecHostOperator *shape = find_head(&reader->operators, json);
    if (text_equal(json_string_value(json_array_get(json, 0)), "BoundVar")) {
        return read_variable(reader, sort_name, json);
    }
    if (shape == NULL && sort != NULL && sort->declared->kind != HOST_OBJECT) {
        return read_leaf(reader, sort, json);
    }
    if (shape == NULL || !text_equal(shape->result, sort_name)) {
        return refuse(
            reader, json,
            text_format(reader->arena, "an array that starts with an operator of `%s`", sort_name));
    }
    size_t arity = shape->arguments.count;
    if (json_array_size(json) != arity + 1) {
        return refuse(reader, json,
                      text_format(reader->arena, "`%s` and its %zu argument%s", shape->name, arity,
                                  text_plural(arity)));
    }
    return read_arguments(reader, shape, json);
}

// Graphs

static bool read_vertex(Reader *reader, const json_t *vertex) {
    const Sort *kind = find_head(&reader->sorts, vertex);
    if (kind == NULL || !kind->declared->is_vertex || json_array_size(vertex) != 2) {
        return refuse(reader, vertex, "a kind of vertex and a payload");
    }
    buffer_add(&reader->path, "[1]");
    return kind->declared->kind == HOST_OBJECT ||
           read_leaf(reader, kind, json_array_get(vertex, 1));
}

// The kind of the vertex at one end of an edge, or NULL.
static const char *kind_at(const json_t *vertices, const json_t *edge, size_t end) {
    const json_t *index = json_array_get(edge, end);
    const json_t *vertex = is_below(index, json_array_size(vertices))
                               ? json_array_get(vertices, (size_t)json_integer_value(index))
                               : NULL;
    return json_string_value(json_array_get(vertex, 0));
}

static bool read_edge(Reader *reader, const json_t *vertices, const json_t *edge) {
    const QiecHostOperator *shape = find_head(&reader->edges, edge);
    if (shape == NULL || shape->arguments.count != 1 || json_array_size(edge) != 3) {
        return refuse(reader, edge, "a kind of edge and the positions of two vertices");
    }
    const char *source = shape->arguments.items[0];
    const char *from = kind_at(vertices, edge, 1);
    const char *to = kind_at(vertices, edge, 2);
    return (text_equal(from, source) && text_equal(to, shape->result)) ||
           (shape->is_undirected && text_equal(to, source) && text_equal(from, shape->result)) ||
           refuse(reader, edge,
                  text_format(reader->arena, "an edge from a vertex of `%s` to one of `%s`", source,
                              shape->result));
}

static bool read_graph(Reader *reader, const json_t *json) {
    const json_t *vertices = json_object_get(json, "vertices");
    const json_t *edges = json_object_get(json, "edges");
    if (!json_is_array(vertices) || !json_is_array(edges) || json_object_size(json) != 2) {
        return refuse(reader, json, "an object of just the arrays `vertices` and `edges`");
    }
    size_t path_size = reader->path.size;
    bool fits = true;
    for (size_t i = 0; fits && i < json_array_size(vertices); i++) {
        buffer_truncate(&reader->path, path_size);
        buffer_format(&reader->path, ".vertices[%zu]", i);
        fits = read_vertex(reader, json_array_get(vertices, i));
    }
    for (size_t i = 0; fits && i < json_array_size(edges); i++) {
        buffer_truncate(&reader->path, path_size);
        buffer_format(&reader->path, ".edges[%zu]", i);
        fits = read_edge(reader, vertices, json_array_get(edges, i));
    }
    return fits;
}

static void index_signature(Reader *reader, const QiecHostTerms *terms) {
    Arena *arena = reader->arena;
    VECTOR_EACH (declared, &terms->sorts) {
        Sort *sort = ARENA_MAKE(arena, Sort, .declared = declared);
        VECTOR_EACH (word, &declared->vocabulary) {
            map_put(arena, &sort->words, *word, word);
        }
        map_put(arena, &reader->sorts, declared->name, sort);
    }
    VECTOR_EACH (shape, &terms->operators) {
        map_put(arena, &reader->operators, shape->name, shape);
    }
    VECTOR_EACH (shape, &terms->edges) {
        map_put(arena, &reader->edges, shape->name, shape);
    }
}

static const char *find_fault(Arena *arena, const QiecHostTerms *terms, const char *sort,
                              const json_t *json, const char *name) {
    ArenaMark mark = arena_mark(arena);
    Reader reader = {arena, .path = {.arena = arena}};
    buffer_add(&reader.path, name);
    index_signature(&reader, terms);
    // A signature without sorts says nothing of its terms.
    const Sort *found = map_get(&reader.sorts, sort);
    if (found == NULL ||
        (found->declared->is_vertex ? read_graph(&reader, json) : read_tree(&reader, sort, json))) {
        arena_rewind(arena, mark);
    }
    return reader.fault;
}

const char *host_term_from_json(Arena *arena, const QiecType *type, const json_t *json,
                                const char *name, Entry *entry) {
    const QiecStatic *sort = type->statics.count == 1 ? type->statics.items[0] : NULL;
    if (sort == NULL || sort->sort.kind != SORT_INDEX || sort->is_variable) {
        return text_format(arena, "`%s` is a term whose sort is not known here", name);
    }
    const char *fault = find_fault(arena, type->data->host, sort->name, json, name);
    if (fault == NULL) {
        Tensor text = tensor_of_string(arena, ELEMENT_STRING, json_text(arena, json));
        *entry = *tensor_keep(arena, tensor_of_parts(arena, &text, 1)).entries;
    }
    return fault;
}

json_t *host_term_to_json(const Node *node) {
    return json_loads(node->fields->entries->string, JSON_DECODE_ANY, NULL);
}
