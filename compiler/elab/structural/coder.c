// `encoder` and `decoder`. The right sides of their lines are the host's, and are not typed.
#include <inttypes.h>

#include "base/suggestion.h"
#include "elab/structural/parts.h"

typedef struct {
    Declarations *declarations;
    const Syntax *syntax;
    const Signature *signature;
    Map widths; // the value of each `dim` line, by sort
} Reader;

static const Signature *find_signature(Declarations *declarations, const Syntax *name) {
    const Structures *structures = declarations->structures;
    const Signature *signature = map_get(&structures->signatures, name->text);
    if (signature == NULL && !declarations_is_excused(declarations, name->text)) {
        diagnose_error(declarations->diagnostics, name->span, "unknown-signature",
                       "no signature `%s` is declared earlier%s", name->text,
                       declarations_hint(declarations, name->text, structures->signature_names));
    }
    return signature != NULL && signature->term_type != NULL ? signature : NULL;
}

// Options

static bool check_factory(Declarations *declarations, const Syntax *options) {
    const char *factory = NULL;
    if (!setting_word(declarations, options_find(options, "factory"),
                      "rnn_encoder transformer_encoder bow_encoder tree_lstm_encoder gnn_encoder",
                      &factory)) {
        return false;
    }
    const char *keys = text_equal(factory, "gnn_encoder") ? "factory dim iterations readout"
                       : factory != NULL                  ? "factory dim"
                                                          : "factory";
    return options_check(declarations, options, factory != NULL ? factory : "encoder", keys) &&
           setting_count(declarations, options_find(options, "iterations"), &(int64_t){0});
}

static bool check_options(Declarations *declarations, const Syntax *syntax) {
    const Syntax *options = syntax->coder.options;
    if (syntax->kind == SYNTAX_ENCODER) {
        return check_factory(declarations, options);
    }
    return options_check(declarations, options, "decoder", "depth") &&
           setting_count(declarations, options_find(options, "depth"), &(int64_t){0});
}

// Lines

// Quivers passes over a line for something that the signature lacks, so it is no error.
static void expect_declared(Reader *reader, const Syntax *name, bool is_declared,
                            const char *noun) {
    if (!is_declared) {
        diagnose_warning(reader->declarations->diagnostics, name->span, "line-ignored",
                         "this line has no effect, since `%s` has no %s `%s`",
                         reader->signature->name->text, noun, name->text);
    }
}

static void expect_sort(Reader *reader, const Syntax *name) {
    expect_declared(reader, name, map_get(&reader->signature->sorts, name->text) != NULL, "sort");
}

static void read_width(Reader *reader, const Syntax *line) {
    const Syntax *name = line->entry.name;
    expect_sort(reader, name);
    if (map_get(&reader->widths, name->text) != NULL) {
        diagnose_warning(reader->declarations->diagnostics, name->span, "line-ignored",
                         "this line has no effect, since an earlier one gives `%s` its width",
                         name->text);
    } else if (setting_count(reader->declarations, line->entry.value, &(int64_t){0})) {
        map_put(reader->declarations->arena, &reader->widths, name->text, line->entry.value);
    }
}

static void check_operator_rule(Reader *reader, const Syntax *line) {
    Declarations *declarations = reader->declarations;
    const QiecHostTerms *terms = reader->signature->terms;
    const Syntax *name = line->entry.name;
    const Syntax *arguments = line->entry.arguments;
    const QiecHostOperator *shape = map_get(&reader->signature->operators, name->text);
    if (shape == NULL) {
        Suggestion suggestion = {.typed = name->text};
        for (size_t i = 0; i < terms->operators.count && i < SUGGESTION_WINDOW; i++) {
            suggestion_offer(&suggestion, terms->operators.items[i].name);
        }
        diagnose_error(declarations->diagnostics, name->span, "unknown-operator",
                       "`%s` has no constructor or binder `%s`%s", terms->name, name->text,
                       suggestion_hint(declarations->arena, &suggestion));
    } else if (arguments != NULL && arguments->count != shape->arguments.count) {
        diagnose_error(declarations->diagnostics, arguments->span, "operator-arity",
                       "`%s` has %zu argument%s%s, but this line names %zu", name->text,
                       shape->arguments.count, text_plural(shape->arguments.count),
                       shape->bound.count > 0 ? " (its annotations, then what it scopes over)" : "",
                       arguments->count);
    }
}

static void check_variable_rule(Reader *reader, const Syntax *line) {
    const Syntax *annotation = options_find(line->entry.options, "from");
    expect_sort(reader, line->entry.name);
    if (annotation != NULL && options_find(line->entry.options, "as") == NULL) {
        diagnose_error(reader->declarations->diagnostics, annotation->span, "annotation-unnamed",
                       "the annotation's code needs a name, as in `from %s as code`",
                       annotation->text);
    } else if (annotation != NULL) {
        expect_sort(reader, annotation);
    }
}

static void read_line(Reader *reader, const Syntax *line) {
    const Syntax *name = line->entry.name;
    if (text_equal(line->text, "dim")) {
        read_width(reader, line);
    } else if (text_equal(line->text, "op")) {
        check_operator_rule(reader, line);
    } else if (text_equal(line->text, "var_init")) {
        check_variable_rule(reader, line);
    } else if (text_equal(line->text, "message")) {
        expect_declared(reader, name, map_get(&reader->signature->edges, name->text) != NULL,
                        "kind of edge");
    } else if (text_among(line->text, "init update")) {
        const Sort *sort = map_get(&reader->signature->sorts, name->text);
        expect_declared(reader, name, sort != NULL && sort->is_vertex, "kind of vertex");
    }
}

static void check_widths(Reader *reader) {
    VECTOR_EACH (sort, &reader->signature->in_order) {
        const char *name = (*sort)->name->text;
        if ((*sort)->width == 0 && map_get(&reader->widths, name) == NULL) {
            diagnose_error(reader->declarations->diagnostics, reader->syntax->coder.name->span,
                           "missing-width",
                           "the sort `%s` has no width; add the line `dim %s = 16` here, or "
                           "`[dim=16]` to the sort",
                           name, name);
            return;
        }
    }
}

// The width of a code, or 0 after an error.
static int64_t read_body(Reader *reader) {
    Declarations *declarations = reader->declarations;
    const Syntax *options = reader->syntax->coder.options;
    const Sort *root = reader->signature->root;
    bool has_factory = options_find(options, "factory") != NULL;
    size_t errors_before = declarations->diagnostics->error_count;
    SYNTAX_EACH (line, reader->syntax->coder.entries) {
        if (line->kind == SYNTAX_ERROR) {
            return 0;
        }
        if (!has_factory || text_equal(line->text, "dim")) {
            read_line(reader, line);
        }
    }
    if (!has_factory && declarations->diagnostics->error_count == errors_before) {
        check_widths(reader);
    }
    // Each of these overrides the one before.
    int64_t width = root != NULL && root->width > 0 ? root->width : 1;
    setting_count(declarations, options_find(options, "dim"), &width);
    setting_count(declarations, root != NULL ? map_get(&reader->widths, root->name->text) : NULL,
                  &width);
    return declarations->diagnostics->error_count == errors_before ? width : 0;
}

static void generate(Declarations *declarations, const Coder *coder, const char *scorer) {
    Arena *arena = declarations->arena;
    const Syntax *syntax = coder->syntax;
    const char *name = syntax->coder.name->text;
    const char *term = coder->signature->term_type;
    const char *code = text_format(arena, "Tensor[Real]([%" PRId64 "])", coder->width);
    if (syntax->kind == SYNTAX_ENCODER) {
        generate_attachment(declarations, syntax, (Attachment){name, "encoder", term, code, NULL});
        return;
    }
    generate_attachment(declarations, syntax, (Attachment){name, "decoder", code, term, NULL});
    const char *pair = text_format(arena, "%s * %s", term, code);
    generate_attachment(declarations, syntax,
                        (Attachment){scorer, "decoder-nll", pair, "LogWeight", NULL});
}

void coder_declare(Declarations *declarations, const Syntax *syntax) {
    Arena *arena = declarations->arena;
    const Syntax *name = syntax->coder.name;
    const Coder *earlier = map_get(&declarations->structures->coders, name->text);
    if (earlier != NULL) {
        declarations_refuse_repeat(declarations, name, earlier->syntax->text);
        return;
    }
    Coder *coder = ARENA_MAKE(arena, Coder, .syntax = syntax);
    map_put(arena, &declarations->structures->coders, name->text, coder);
    const char *scorer = text_format(arena, "%s__nll", name->text);
    Reader reader = {declarations, syntax,
                     .signature = find_signature(declarations, syntax->coder.signature)};
    if (check_options(declarations, syntax) && reader.signature != NULL &&
        (coder->width = read_body(&reader)) > 0) {
        coder->signature = reader.signature;
        generate(declarations, coder, scorer);
    } else {
        declarations_excuse(declarations, name->text);
        declarations_excuse(declarations, scorer);
    }
}
