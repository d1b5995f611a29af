// `signature`: sorts, and the operators and kinds of edge over them.
#include <stdlib.h>

#include "base/suggestion.h"
#include "elab/structural/parts.h"

typedef struct {
    Declarations *declarations;
    Arena *arena;
    Signature *signature;
} Reader;

typedef void LineReader(Reader *reader, const Syntax *line, const char *section);

static bool is_new(Reader *reader, const Map *known, const Syntax *name, const char *noun) {
    bool is_known = map_get(known, name->text) != NULL;
    if (is_known) {
        diagnose_error(reader->declarations->diagnostics, name->span, "repeated-declaration",
                       "`%s` already has the %s `%s`", reader->signature->name->text, noun,
                       name->text);
    }
    return !is_known;
}

// Sorts

static void read_vocabulary(Reader *reader, const Syntax *list, QiecHostSort *sort) {
    Diagnostics *diagnostics = reader->declarations->diagnostics;
    if (list->kind != SYNTAX_ARRAY) {
        diagnose_error(diagnostics, list->span, "option-value",
                       "`vocab` takes a list of strings or numbers");
        return;
    }
    if (sort->kind != HOST_DATA && list->count > 0) {
        diagnose_error(diagnostics, list->span, "signature-vocabulary",
                       "only a `data` sort has a vocabulary, and `%s` is not one", sort->name);
        return;
    }
    Map seen = {0};
    SYNTAX_EACH (item, list) {
        const char *word =
            qiec_host_word(reader->arena, item->kind == SYNTAX_STRING ? item->text : NULL,
                           strtod(item->text, NULL));
        if (item->kind == SYNTAX_NAME) {
            diagnose_error(diagnostics, item->span, "signature-vocabulary",
                           "a vocabulary holds strings and numbers; write \"%s\"", item->text);
        } else if (map_get(&seen, word) != NULL) {
            diagnose_error(diagnostics, item->span, "signature-vocabulary",
                           "the vocabulary of `%s` already has this entry", sort->name);
        } else {
            map_put(reader->arena, &seen, word, item);
            VECTOR_PUSH(reader->arena, &sort->vocabulary, word);
        }
    }
}

static void read_sort(Reader *reader, const Syntax *line, const char *section) {
    Signature *signature = reader->signature;
    const Syntax *name = line->entry.name;
    const Syntax *options = line->entry.options;
    if (!is_new(reader, &signature->sorts, name, "sort or kind of vertex")) {
        return;
    }
    Sort *sort = ARENA_MAKE(reader->arena, Sort, name, .is_vertex = !text_equal(section, "sorts"));
    QiecHostSort kept = {name->text,
                         text_equal(line->entry.value->text, "object")  ? HOST_OBJECT
                         : text_equal(line->entry.value->text, "index") ? HOST_INDEX
                                                                        : HOST_DATA,
                         .is_vertex = sort->is_vertex};
    if (options_check(reader->declarations, options, name->text, "dim vocab")) {
        setting_count(reader->declarations, options_find(options, "dim"), &sort->width);
        if (options_find(options, "vocab") != NULL) {
            read_vocabulary(reader, options_find(options, "vocab"), &kept);
        }
    }
    if (signature->root == NULL && kept.kind == HOST_OBJECT && !sort->is_vertex) {
        signature->root = sort;
    }
    map_put(reader->arena, &signature->sorts, name->text, sort);
    VECTOR_PUSH(reader->arena, &signature->in_order, sort);
    VECTOR_PUSH(reader->arena, &signature->terms->sorts, kept);
}

// The name, after an error unless it is that of a sort, or of a kind of vertex, as is wanted.
static const char *mention(Reader *reader, const Syntax *name, bool wants_vertex) {
    const Signature *signature = reader->signature;
    const Sort *sort = map_get(&signature->sorts, name->text);
    if (sort == NULL || sort->is_vertex != wants_vertex) {
        Suggestion suggestion = {.typed = name->text};
        for (size_t i = 0; i < signature->in_order.count && i < SUGGESTION_WINDOW; i++) {
            if (signature->in_order.items[i]->is_vertex == wants_vertex) {
                suggestion_offer(&suggestion, signature->in_order.items[i]->name->text);
            }
        }
        diagnose_error(reader->declarations->diagnostics, name->span, "unknown-sort",
                       "`%s` has no `%s` under `%s`%s", signature->name->text, name->text,
                       wants_vertex ? "vertex_kinds" : "sorts",
                       suggestion_hint(reader->arena, &suggestion));
    }
    return name->text;
}

// Operators

static QiecHostOperator read_arrow(Reader *reader, const Syntax *line, bool is_edge) {
    QiecHostOperator shape = {line->operation.name->text,
                              .is_undirected = text_equal(line->text, "--")};
    SYNTAX_EACH (argument, line->operation.arguments) {
        VECTOR_PUSH(reader->arena, &shape.arguments, mention(reader, argument, is_edge));
    }
    shape.result = mention(reader, line->operation.result, is_edge);
    return shape;
}

static QiecHostOperator read_binder(Reader *reader, const Syntax *line) {
    QiecHostOperator shape = {.name = line->binder.name->text};
    SYNTAX_EACH (variable, line->binder.bound) {
        const Syntax *sort = variable->pair.value;
        if (sort->kind == SYNTAX_PAIR) {
            VECTOR_PUSH(reader->arena, &shape.arguments,
                        mention(reader, sort->pair.value->pair.value, false));
            sort = sort->pair.name;
        }
        VECTOR_PUSH(reader->arena, &shape.bound, mention(reader, sort, false));
    }
    shape.first_scoped = shape.arguments.count;
    SYNTAX_EACH (argument, line->binder.scoped) {
        VECTOR_PUSH(reader->arena, &shape.arguments, mention(reader, argument->pair.value, false));
    }
    shape.result = mention(reader, line->binder.result, false);
    return shape;
}

static void read_operator(Reader *reader, const Syntax *line, const char *section) {
    Signature *signature = reader->signature;
    const Syntax *name = line->slots[0];
    bool is_edge = text_equal(section, "edge_kinds");
    Map *known = is_edge ? &signature->edges : &signature->operators;
    if (!is_edge && text_among(name->text, "Data BoundVar")) {
        diagnose_error(reader->declarations->diagnostics, name->span, "reserved-operator",
                       "`%s` stands for the leaves of every signature; give this another name",
                       name->text);
        return;
    }
    if (!is_new(reader, known, name, is_edge ? "kind of edge" : "operator")) {
        return;
    }
    QiecHostOperator shape =
        line->kind == SYNTAX_BINDER ? read_binder(reader, line) : read_arrow(reader, line, is_edge);
    map_put(reader->arena, known, name->text, arena_copy(reader->arena, &shape, 1, sizeof shape));
    if (is_edge) {
        VECTOR_PUSH(reader->arena, &signature->terms->edges, shape);
    } else {
        VECTOR_PUSH(reader->arena, &signature->terms->operators, shape);
    }
}

// The whole

// False if one of the lines did not parse.
static bool read_sections(Reader *reader, const Syntax *syntax, const char *titles,
                          LineReader *read_line) {
    bool is_whole = true;
    SYNTAX_EACH (section, syntax->signature.sections) {
        is_whole &= section->kind == SYNTAX_SECTION;
        if (section->kind != SYNTAX_SECTION || !text_among(section->text, titles)) {
            continue;
        }
        SYNTAX_EACH (line, section->section.entries) {
            is_whole &= line->kind != SYNTAX_ERROR;
            if (line->kind != SYNTAX_ERROR) {
                read_line(reader, line, section->text);
            }
        }
    }
    return is_whole;
}

void signature_declare(Declarations *declarations, const Syntax *syntax) {
    Arena *arena = declarations->arena;
    Structures *structures = declarations->structures;
    const Syntax *name = syntax->signature.name;
    if (map_get(&structures->signatures, name->text) != NULL) {
        declarations_refuse_repeat(declarations, name, "signature");
        return;
    }
    Signature *signature = ARENA_MAKE(
        arena, Signature, name, .terms = ARENA_MAKE(arena, QiecHostTerms, .name = name->text));
    map_put(arena, &structures->signatures, name->text, signature);
    VECTOR_PUSH(arena, &structures->signature_names, name->text);

    Reader reader = {declarations, arena, signature};
    size_t errors_before = declarations->diagnostics->error_count;
    bool is_whole =
        read_sections(&reader, syntax, "sorts", read_sort) &&
        read_sections(&reader, syntax, "vertex_kinds", read_sort) &&
        read_sections(&reader, syntax, "constructors binders edge_kinds", read_operator);
    if (signature->root == NULL && signature->in_order.count > 0) {
        signature->root = signature->in_order.items[0];
    }
    if (is_whole && declarations->diagnostics->error_count == errors_before) {
        generate_term_family(declarations, syntax, signature);
    } else {
        declarations_excuse(declarations, text_format(arena, "%s__Sort", name->text));
        declarations_excuse(declarations, text_format(arena, "%s__Term", name->text));
    }
}
