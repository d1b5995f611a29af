// The table of declarations, and the rules of the smaller ones. Each starts after its keyword.
#include "migrate/source/early/parse/lexer.h"
#include "migrate/source/early/parse/reader.h"

// Objects and spaces

static void read_residuated_option(EarlyReader *reader) {
    if (early_accept(reader, "ops")) {
        early_expect(reader, "= [");
        early_shapes(reader, "FIXED");
        early_expect(reader, "]");
    } else {
        early_expect(reader, "depth = INT");
    }
}

// NAME (':' obj | '=' ('{' sep<NAME> '}' | residuated | monoid))
static void read_object(EarlyReader *reader) {
    early_expect(reader, "OBJECT");
    if (!early_accept(reader, "=")) {
        early_expect(reader, ":");
        early_read_object(reader);
    } else if (early_accept(reader, "FreeMonoid")) {
        early_expect(reader, "( OBJECT , max_length = INT )");
    } else if (early_accept(reader, "FreeResiduated")) {
        early_expect(reader, "( OBJECT");
        if (early_accept(reader, ",")) {
            early_separated(reader, read_residuated_option);
        }
        early_expect(reader, ")");
    } else {
        early_items(reader, EARLY_LIST, "{}", early_read_label);
    }
}

static void read_alias(EarlyReader *reader) {
    early_expect(reader, "OBJECT =");
    early_read_object(reader);
}

// space_arg = (NAME '=' '-'?)? NUMBER
static void read_space_argument(EarlyReader *reader) {
    if (early_accept(reader, "FIXED =")) {
        early_accept(reader, "-");
    }
    early_expect(reader, "NUMBER");
}

// constructor = NAME (NUMBER | '(' sep<space_arg>? ')')
static void read_space_constructor(EarlyReader *reader) {
    early_expect(reader, "WORD");
    if (early_accept_node(reader, EARLY_ITEM, "NUMBER") || early_accept(reader, "( )")) {
        return;
    }
    early_expect(reader, "(");
    do {
        early_node(reader, EARLY_ITEM, read_space_argument);
    } while (early_accept(reader, ","));
    early_expect(reader, ")");
}

// factors = (constructor | NAME) ('*' factors)?
static void read_space_factors(EarlyReader *reader) {
    do {
        if (early_at(reader, "NAME (") || early_at(reader, "NAME NUMBER")) {
            early_node(reader, EARLY_SPACE, read_space_constructor);
        } else {
            early_expect(reader, "OBJECT");
        }
    } while (early_accept(reader, "*"));
}

static void read_space(EarlyReader *reader) {
    early_expect(reader, "OBJECT :");
    read_space_factors(reader);
}

static void read_type(EarlyReader *reader) {
    early_expect(reader, "OBJECT =");
    read_space_factors(reader);
}

// Morphisms

static void read_initializer(EarlyReader *reader) {
    early_expect(reader, "=");
    early_read_morphism(reader);
}

// prior = '~' NAME '(' sep<draw_arg> ')' options?
static void read_prior(EarlyReader *reader) {
    early_expect(reader, "~ FIXED");
    early_read_arguments(reader);
    early_read_options(reader);
}

// NAME arrow options? (prior axes)? ('=' mor)?
static void read_tensor(EarlyReader *reader) {
    early_expect(reader, "MORPHISM");
    early_read_arrow(reader);
    early_read_options(reader);
    if (early_at(reader, "~")) {
        early_node(reader, EARLY_FAMILY, read_prior);
        early_read_axes(reader);
    }
    if (early_at(reader, "=")) {
        early_node(reader, EARLY_INITIALIZER, read_initializer);
    }
}

// NAME ('[' INT ']')? arrow
static void read_replicated(EarlyReader *reader) {
    early_expect(reader, "MORPHISM");
    early_accept_node(reader, EARLY_REPLICAS, "[ INT ]");
    early_read_arrow(reader);
}

static void read_family(EarlyReader *reader) {
    early_expect(reader, "~ FIXED");
}

// replicated ('~' NAME options? axes)?
static void read_kernel(EarlyReader *reader) {
    read_replicated(reader);
    if (early_at(reader, "~")) {
        early_node(reader, EARLY_FAMILY, read_family);
        early_read_options(reader);
        early_read_axes(reader);
    }
}

static void read_bins(EarlyReader *reader) {
    early_expect(reader, ": OBJECT ->");
    if (!early_accept_node(reader, EARLY_SIZE, "INT")) {
        early_unexpected(reader, "the number of bins");
    }
}

static void read_discretize(EarlyReader *reader) {
    early_expect(reader, "MORPHISM");
    early_node(reader, EARLY_ARROW, read_bins);
    early_read_options(reader);
}

static EarlyRule read_declaration;

// A `where` takes every `let` that follows it without interruption.
static void read_where(EarlyReader *reader) {
    if (!early_at(reader, "let")) {
        early_unexpected(reader, "`let`");
    }
    while (early_at(reader, "let")) {
        early_nested(reader, read_declaration);
    }
}

// NAME '=' mor ('where' let+)?
static void read_let(EarlyReader *reader) {
    early_expect(reader, "MORPHISM =");
    early_read_morphism(reader);
    if (early_accept(reader, "where")) {
        early_node(reader, EARLY_BLOCK, read_where);
    }
}

// law = NAME ('(' sep<NAME> ')')? '=' value
static void read_law(EarlyReader *reader) {
    uint32_t law = early_open(reader, EARLY_LINE);
    early_expect(reader, "FIXED");
    if (early_accept(reader, "(")) {
        early_shapes(reader, "BINDER");
        early_expect(reader, ")");
    }
    early_expect(reader, "=");
    early_read_value(reader);
    early_close(reader, law);
}

static void read_composition(EarlyReader *reader) {
    early_expect(reader, "FIXED");
    if (early_at(reader, "{")) {
        early_block(reader, read_law);
    }
}

static void read_operand(EarlyReader *reader) {
    early_expect(reader, "NAME");
    early_read_arrow(reader);
}

// NAME '(' sep<NAME arrow> ')' arrow 'rule' NAME ('wiring' STRING | 'share' sep<NAME>)?
static void read_contraction(EarlyReader *reader) {
    early_expect(reader, "MORPHISM");
    early_items(reader, EARLY_LIST, "()", read_operand);
    early_read_arrow(reader);
    if (!early_accept_node(reader, EARLY_CLAUSE, "rule FIXED")) {
        early_unexpected(reader, "`rule` and a name");
    }
    if (!early_accept_node(reader, EARLY_CLAUSE, "wiring STRING") && early_at(reader, "share")) {
        uint32_t clause = early_open(reader, EARLY_CLAUSE);
        early_expect(reader, "share");
        early_shapes(reader, "OBJECT");
        early_close(reader, clause);
    }
}

// Rules of parsers

static void read_category(EarlyReader *reader) {
    early_shapes(reader, "NAME");
}

// NAME '(' sep<NAME> ')' ':' sep<obj> '=>' obj
static void read_rule(EarlyReader *reader) {
    early_expect(reader, "NAME");
    early_items(reader, EARLY_LIST, "()", early_read_label);
    early_expect(reader, ":");
    early_separated(reader, early_read_object);
    early_expect(reader, "=>");
    early_read_object(reader);
}

static void read_schema_parameter(EarlyReader *reader) {
    early_shapes(reader, "NAME");
    early_expect(reader, ":");
    early_read_object(reader);
}

// NAME '[' sep<sep<NAME> ':' obj> ']' arrow
static void read_schema(EarlyReader *reader) {
    early_expect(reader, "NAME");
    early_items(reader, EARLY_PARAMETERS, "[]", read_schema_parameter);
    early_read_arrow(reader);
}

static void read_bundle(EarlyReader *reader) {
    early_expect(reader, "NAME = [");
    if (!early_at(reader, "]")) {
        early_shapes(reader, "NAME");
    }
    early_expect(reader, "]");
}

// The file

typedef struct {
    const char *keyword;
    EarlyKind kind;
    EarlyRule *rule;
    unsigned since, until; // as in 0.N; `until` is the first release without it
} Declaration;

static const Declaration DECLARATIONS[] = {
    {"object", EARLY_OBJECT, read_object, 1, 11},
    {"alias", EARLY_OBJECT, read_alias, 3, 11},
    {"space", EARLY_OBJECT, read_space, 1, 11},
    {"type", EARLY_OBJECT, read_type, 1, 11},
    {"program", EARLY_PROGRAM, early_read_program, 1, 11},
    {"posterior", EARLY_PROGRAM, early_read_posterior, 3, 4},
    {"let", EARLY_LINE, read_let, 1, 11},
    {"output", EARLY_EXPORT, early_read_morphism, 1, 4},
    {"export", EARLY_EXPORT, early_read_morphism, 4, 11},
    {"latent", EARLY_MORPHISM, read_tensor, 1, 11},
    {"observed", EARLY_MORPHISM, read_tensor, 1, 11},
    {"continuous", EARLY_MORPHISM, read_kernel, 1, 5},
    {"stochastic", EARLY_MORPHISM, read_replicated, 1, 5},
    {"kernel", EARLY_MORPHISM, read_kernel, 5, 11},
    {"embed", EARLY_MORPHISM, read_replicated, 1, 11},
    {"discretize", EARLY_MORPHISM, read_discretize, 1, 11},
    {"quantale", EARLY_COMPOSITION, read_composition, 1, 7},
    {"algebra", EARLY_COMPOSITION, read_composition, 7, 11},
    {"semigroupoid", EARLY_COMPOSITION, read_composition, 5, 11},
    {"bilinear_form", EARLY_COMPOSITION, read_composition, 5, 11},
    {"composition_rule", EARLY_COMPOSITION, read_composition, 5, 11},
    {"contraction", EARLY_CONTRACTION, read_contraction, 5, 11},
    {"category", EARLY_CATEGORY, read_category, 1, 11},
    {"rule", EARLY_LINE, read_rule, 1, 11},
    {"schema", EARLY_LINE, read_schema, 3, 11},
    {"bundle", EARLY_LINE, read_bundle, 3, 11},
    {"deduction", EARLY_DEDUCTION, early_read_deduction, 4, 11},
    {"signature", EARLY_SIGNATURE, early_read_signature, 4, 11},
    {"encoder", EARLY_ENCODER, early_read_encoder, 4, 11},
    {"decoder", EARLY_DECODER, early_read_decoder, 4, 11},
    {"loss", EARLY_LOSS, early_read_loss, 4, 11},
    // Known only so that a half-migrated file is told what is wrong with it.
    {"morphism", EARLY_LINE, early_read_label, 11, 11},
    {"composition", EARLY_LINE, early_read_label, 11, 11},
    {"define", EARLY_LINE, early_read_label, 15, 15},
};

static void read_declaration(EarlyReader *reader) {
    for (const Declaration *row = DECLARATIONS; row < DECLARATIONS + COUNT_OF(DECLARATIONS);
         row++) {
        if (early_at(reader, row->keyword)) {
            early_require(reader, row->keyword, RELEASE(row->since, 0), RELEASE(row->until, 0));
            uint32_t node = early_open(reader, row->kind);
            early_expect(reader, "WORD");
            row->rule(reader);
            early_close(reader, node);
            return;
        }
    }
    early_unexpected(reader, "a declaration");
}

static void read_file(EarlyReader *reader) {
    while (reader->tree->tokens.items[reader->at].kind != EARLY_END) {
        read_declaration(reader);
    }
}

const EarlyTree *early_parse(Crossing *crossing, Release previous) {
    if (*crossing->parse != NULL) {
        return *crossing->parse;
    }
    EarlyReader reader = {
        .arena = crossing->arena,
        .tree = ARENA_MAKE(crossing->arena, EarlyTree, .text = crossing->text),
        .release = crossing->written_for > previous ? crossing->written_for : previous,
        .written_for = crossing->written_for,
        .diagnostics = crossing->diagnostics,
    };
    if (!early_tokenize(reader.arena, reader.tree, reader.release, reader.diagnostics)) {
        return NULL;
    }
    early_node(&reader, EARLY_FILE, read_file);
    *crossing->parse = reader.has_failed ? NULL : reader.tree;
    return *crossing->parse;
}
