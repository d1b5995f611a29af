// `parser(...)`, `ccg(...)` and `lambek(...)`: a deduction with a learnable rule for each instance
// of the schemas, and a learnable entry for each word and category.
#include "elab/grammar/parser.h"

#include <stdlib.h>

#include "base/limits.h"

typedef struct {
    Declarations *declarations;
    const Syntax *call;
    Inventory inventory;
    uint32_t start;
    QiecLexiconLine words;
    Productions binary, unary;
} Parser;

static const Syntax *setting_of(const Parser *parser, const char *key) {
    return options_find(parser->call->call.arguments, key);
}

static bool settings_fit(const Parser *parser) {
    static const struct {
        const char *key, *wanted;
        SyntaxKind kind;
        bool is_required;
    } SETTINGS[] = {
        {"rules", "a list of names", SYNTAX_ARRAY, true},
        {"terminal", "the name of an object", SYNTAX_NAME, true},
        {"start", "the name of an atom", SYNTAX_NAME, false},
        {"depth", "a whole number", SYNTAX_INTEGER, false},
        {"categories", "a list of names", SYNTAX_ARRAY, false},
        {"constructors", "a list of names", SYNTAX_ARRAY, false},
    };
    Diagnostics *diagnostics = parser->declarations->diagnostics;
    const Syntax *name = parser->call->call.name;
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        const Syntax *value = setting_of(parser, SETTINGS[i].key);
        bool is_absent = value == NULL || (value->kind == SYNTAX_ARRAY && value->count == 0);
        if (is_absent && SETTINGS[i].is_required) {
            diagnose_error(diagnostics, name->span, "missing-option", "`%s` needs `%s`, %s",
                           name->text, SETTINGS[i].key, SETTINGS[i].wanted);
            return false;
        }
        if (value != NULL && value->kind != SETTINGS[i].kind) {
            diagnose_error(diagnostics, value->span, "option-value", "`%s` takes %s",
                           SETTINGS[i].key, SETTINGS[i].wanted);
            return false;
        }
    }
    return constructors_check(parser->declarations, setting_of(parser, "constructors"));
}

static bool read_words(Parser *parser) {
    Declarations *declarations = parser->declarations;
    const Syntax *name = setting_of(parser, "terminal");
    const Object *terminal = object_resolve(declarations, &(Map){0}, name);
    if (terminal == NULL) {
        return false;
    }
    if (terminal->syntax == NULL || terminal->syntax->kind != SYNTAX_ENUMERATION) {
        diagnose_error(declarations->diagnostics, name->span, "option-value",
                       "`terminal` takes an object that lists the words, as in `{the, dog}`");
        return false;
    }
    SYNTAX_EACH (word, terminal->syntax) {
        VECTOR_PUSH(declarations->arena, &parser->words.words, word->text);
    }
    parser->words.is_learnable = true;
    return true;
}

// The atoms of the only `FreeResiduated` object, or NULL. It counts them, up to two.
static const Syntax *find_generators(const Declarations *declarations, size_t *count) {
    const Object *only = NULL;
    VECTOR_EACH (name, &declarations->object_names) {
        const Object *object = map_get(&declarations->objects, *name);
        if (object != only && residuated_syntax(object) != NULL) {
            *count = only == NULL ? 1 : 2;
            only = object;
        }
    }
    const Object *generators =
        *count == 1 ? map_get(&declarations->objects, only->syntax->free.generators->text) : NULL;
    return generators != NULL ? generators->syntax : NULL;
}

static bool read_atoms(const Parser *parser, Texts *atoms) {
    Declarations *declarations = parser->declarations;
    const Syntax *names = setting_of(parser, "categories");
    size_t free_count = 0;
    names = syntax_count(names) > 0 ? names : find_generators(declarations, &free_count);
    Map seen = {0};
    SYNTAX_EACH (name, names) {
        if (map_get(&seen, name->text) != NULL) {
            diagnose_error(declarations->diagnostics, name->span, "repeated-name",
                           "the category `%s` is listed twice", name->text);
            return false;
        }
        map_put(declarations->arena, &seen, name->text, name);
        VECTOR_PUSH(declarations->arena, atoms, name->text);
    }
    if (names == NULL && free_count == 0) {
        VECTOR_EACH (name, &grammars_of(declarations)->category_names) {
            VECTOR_PUSH(declarations->arena, atoms, *name);
        }
    }
    if (atoms->count == 0) {
        diagnose_error(declarations->diagnostics, parser->call->call.name->span,
                       "parser-categories", "give `categories=[...]`, since %s",
                       free_count > 1 ? "there are several `FreeResiduated` objects"
                                      : "no `FreeResiduated` object or `category` comes before");
    }
    return atoms->count > 0;
}

static bool read_inventory(Parser *parser) {
    Declarations *declarations = parser->declarations;
    Span span = parser->call->call.name->span;
    const Syntax *depth = setting_of(parser, "depth");
    const Syntax *start = setting_of(parser, "start");
    Texts atoms = {0};
    if (!read_atoms(parser, &atoms) ||
        !inventory_build(declarations, depth != NULL ? depth->span : span, atoms,
                         setting_of(parser, "constructors"),
                         depth != NULL ? strtoull(depth->text, NULL, 10) : 1, &parser->inventory)) {
        return false;
    }
    parser->start = inventory_find_atom(&parser->inventory, start != NULL ? start->text : "S");
    if (parser->start == NO_CATEGORY) {
        diagnose_error(declarations->diagnostics, start != NULL ? start->span : span,
                       "parser-categories", "`start` must be one of the atoms, but it is `%s`",
                       start != NULL ? start->text : "S");
        return false;
    }
    size_t entry_count = parser->inventory.categories.count * parser->words.words.count;
    if (entry_count > LIMIT_LEXICON_ENTRIES) {
        diagnose_error(declarations->diagnostics, span, "lexicon-limit",
                       "a lexicon may have at most %d entries, and one for each word and category "
                       "makes %zu",
                       LIMIT_LEXICON_ENTRIES, entry_count);
    }
    return entry_count <= LIMIT_LEXICON_ENTRIES;
}

static bool read_parser(Parser *parser) {
    Schemas schemas = {0};
    return settings_fit(parser) &&
           schemas_expand(parser->declarations, setting_of(parser, "rules"), &schemas) &&
           read_words(parser) && read_inventory(parser) &&
           instances_find(parser->declarations, &parser->inventory, schemas, &parser->binary,
                          &parser->unary);
}

// The pattern of each category.
static QiecNumbers add_categories(Draft *draft, const Inventory *inventory) {
    static const char *const SYMBOLS[CATEGORY_ATOM] = {
        [CATEGORY_FORWARD] = "fwd_slash", [CATEGORY_BACKWARD] = "bwd_slash",
        [CATEGORY_PRODUCT] = "product2",  [CATEGORY_DIAMOND] = "diamond",
        [CATEGORY_BOX] = "box",           [CATEGORY_UNIT] = "I"};
    ItemSymbol *symbols[CATEGORY_ATOM + 1] = {0};
    size_t count = inventory->categories.count;
    size_t *patterns = ARENA_ARRAY(draft->arena, size_t, count);
    for (size_t i = 0; i < count; i++) {
        Category category = inventory->categories.items[i];
        CategoryKind kind = category.kind;
        if (kind == CATEGORY_ATOM || symbols[kind] == NULL) {
            symbols[kind] = draft_new_symbol(
                draft, kind == CATEGORY_ATOM ? inventory->atoms.items[i] : SYMBOLS[kind],
                category_arity(kind));
        }
        size_t parts[] = {patterns[category.parts[0]], patterns[category.parts[1]]};
        patterns[i] = draft_item(draft, symbols[kind], parts);
    }
    return (QiecNumbers){patterns, count, count};
}

static bool lower_parser(const Parser *parser, Draft *draft) {
    draft_add_cells(draft, add_categories(draft, &parser->inventory), parser->binary, parser->unary,
                    parser->words);
    draft->start = draft->symbols.items[parser->start];
    return draft_generate_items(draft) && draft_publish(draft);
}

static void declare_alias(Declarations *declarations, const Syntax *name, const Syntax *value) {
    const Grammar *grammar = grammar_find(declarations, value->text);
    if (grammar == NULL) {
        declarations_excuse(declarations, name->text);
    }
    map_put(declarations->arena, &grammars_of(declarations)->by_name, name->text, grammar);
}

bool declare_parser(Declarations *declarations, const Syntax *name, const Syntax *value,
                    const char *doc) {
    bool is_alias = value->kind == SYNTAX_NAME &&
                    text_equal(map_get(&declarations->nouns, value->text), "parser");
    if (!is_alias && !syntax_is_call_of(value, "parser ccg lambek")) {
        return false;
    }
    Parser parser = {declarations, .call = value};
    bool is_read = is_alias || read_parser(&parser);
    if (name == NULL || !declarations_claim(declarations, name, "parser")) {
        return true;
    }
    Draft draft = draft_open(declarations, name, doc);
    if (is_alias) {
        declare_alias(declarations, name, value);
    } else if (!is_read || !lower_parser(&parser, &draft)) {
        draft_excuse(&draft);
    }
    return true;
}
