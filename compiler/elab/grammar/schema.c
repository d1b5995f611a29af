// `category`, `rule`, `schema` and `bundle`, and the schemas that are built in.
#include <ctype.h>
#include <string.h>

#include "base/suggestion.h"
#include "elab/grammar/parser.h"

// A rule named `or` shares the pass of the one before.
#define FIRST "rule first[X, Y, Z, T] : "
#define THEN "\nrule then[X, Y, Z, T] : "
#define OR "\nrule or[X, Y, Z, T] : "

static const struct {
    const char *name, *rules;
} BUILT_IN[] = {
    {"evaluation", FIRST "X/Y, Y |- X" THEN "Y, X\\Y |- X"},
    {"harmonic_composition", FIRST "X/Y, Y/Z |- X/Z" THEN "Y\\Z, X\\Y |- X\\Z"},
    {"crossed_composition", FIRST "X/Y, Y\\Z |- X\\Z" THEN "Y/Z, X\\Y |- X/Z"},
    {"generalized_composition", FIRST "X/Y, Y/Z |- X/Z" OR "X/Y, Y\\Z |- X\\Z"},
    {"commutative_evaluation", FIRST "Y, X/Y |- X" THEN "X\\Y, Y |- X"},
    {"adjunction_units", FIRST "X |- T/(T\\X)" THEN "X |- T\\(T/X)"},
    {"tensor_introduction", FIRST "X, Y |- X*Y"},
    {"tensor_projection", FIRST "X*Y |- X" THEN "X*Y |- Y"},
    {"unit_introduction", FIRST "I, X |- X" THEN "X, I |- X"},
    {"unit_elimination", FIRST "X |- I"},
    {"modal_introduction", FIRST "X |- Diamond(X)"},
    {"modal_elimination", FIRST "Diamond(X) |- X"},
    {"modal_application",
     FIRST "Diamond(X/Y), Diamond(Y) |- Diamond(X)" OR "Diamond(Y), Diamond(X\\Y) |- Diamond(X)"},
};

// Its text, or NULL.
static const char *find_built_in(const char *name) {
    for (size_t i = 0; i < COUNT_OF(BUILT_IN); i++) {
        if (text_equal(BUILT_IN[i].name, name)) {
            return BUILT_IN[i].rules;
        }
    }
    return NULL;
}

// Declarations

void grammars_enter(Declarations *declarations, const SyntaxFile *file, LexiconFiles lexicons) {
    Arena *arena = declarations->arena;
    Grammars *grammars = grammars_of(declarations);
    VECTOR_EACH (lexicon, &lexicons) {
        map_put(arena, &grammars->lexicons, lexicon->path, lexicon);
    }
    SYNTAX_EACH (syntax, file->declarations) {
        if (syntax->kind < SYNTAX_RULE || syntax->kind > SYNTAX_BUNDLE) {
            continue;
        }
        const Syntax *name = syntax->slots[0];
        const Syntax *earlier = map_get(&grammars->schemas, name->text);
        if (earlier != NULL || find_built_in(name->text) != NULL) {
            declarations_refuse_repeat(declarations, name,
                                       earlier != NULL ? earlier->text : "built-in schema");
            continue;
        }
        map_put(arena, &grammars->schemas, name->text, syntax);
        VECTOR_PUSH(arena, &grammars->schema_names, name->text);
    }
}

void declare_categories(Declarations *declarations, const Syntax *syntax) {
    Grammars *grammars = grammars_of(declarations);
    SYNTAX_EACH (name, syntax->category.names) {
        if (map_get(&grammars->categories, name->text) != NULL) {
            declarations_refuse_repeat(declarations, name, "category");
            continue;
        }
        map_put(declarations->arena, &grammars->categories, name->text, name);
        VECTOR_PUSH(declarations->arena, &grammars->category_names, name->text);
    }
}

const Syntax *residuated_syntax(const Object *object) {
    const Syntax *syntax = object != NULL ? object->syntax : NULL;
    return syntax != NULL && syntax->kind == SYNTAX_FREE &&
                   text_equal(syntax->text, "FreeResiduated")
               ? syntax
               : NULL;
}

bool residuated_check(Declarations *declarations, const Syntax *syntax, const Object *generators) {
    if (generators->syntax == NULL || generators->syntax->kind != SYNTAX_ENUMERATION) {
        diagnose_error(declarations->diagnostics, syntax->free.generators->span,
                       "parser-categories",
                       "the atoms of a `FreeResiduated` must be listed in braces, as in `{S, NP}`");
        return false;
    }
    return constructors_check(declarations, options_find(syntax->free.options, "ops"));
}

static void add_variables(Arena *arena, Map *variables, const Syntax *names) {
    SYNTAX_EACH (name, names) {
        if (map_get(variables, name->text) == NULL) {
            map_put(arena, variables, name->text, name);
        }
    }
}

Map schema_variables(Arena *arena, const Syntax *syntax) {
    Map variables = {0};
    add_variables(arena, &variables, syntax->kind == SYNTAX_RULE ? syntax->rule.variables : NULL);
    SYNTAX_EACH (group, syntax->kind == SYNTAX_SCHEMA ? syntax->schema.parameters : NULL) {
        add_variables(arena, &variables, group->pair.name);
    }
    return variables;
}

static void check_distinct(Declarations *declarations, const Map *variables, const Syntax *names) {
    SYNTAX_EACH (name, names) {
        if (map_get(variables, name->text) != name) {
            diagnose_error(declarations->diagnostics, name->span, "repeated-name",
                           "the variable `%s` is listed twice", name->text);
        }
    }
}

static bool check_pattern(Declarations *declarations, const Syntax *pattern, bool takes_slash) {
    if (pattern->kind == SYNTAX_BINARY) {
        if (!takes_slash && !text_among(pattern->text, "* +")) {
            diagnose_error(declarations->diagnostics, pattern->span, "schema-form",
                           "a schema with a slash needs a parameter whose type is an earlier "
                           "`FreeResiduated` object");
            return false;
        }
        return check_pattern(declarations, pattern->binary.left, takes_slash) &&
               check_pattern(declarations, pattern->binary.right, takes_slash);
    }
    if (pattern->kind != SYNTAX_CALL) {
        return true;
    }
    const Syntax *name = pattern->call.name;
    bool fits = isupper((unsigned char)name->text[0]) || strchr(name->text, '_') != NULL;
    if (!fits) {
        diagnose_error(declarations->diagnostics, name->span, "schema-form",
                       "`%s` is applied, so it must start with a capital or have a `_`",
                       name->text);
    }
    SYNTAX_EACH (argument, pattern->call.arguments) {
        fits = fits && check_pattern(declarations, argument, takes_slash);
    }
    return fits;
}

static void check_rule(Declarations *declarations, const Syntax *syntax) {
    const Syntax *premises = syntax->rule.premises;
    Map variables = schema_variables(declarations->arena, syntax);
    check_distinct(declarations, &variables, syntax->rule.variables);
    if (premises->count > 2) {
        diagnose_error(declarations->diagnostics, premises->items[2]->span, "schema-form",
                       "a rule outside a deduction has one premise or two");
    }
    SYNTAX_EACH (premise, premises) {
        check_pattern(declarations, premise, true);
    }
    check_pattern(declarations, syntax->rule.conclusion, true);
}

static void check_schema(Declarations *declarations, const Syntax *syntax) {
    Map variables = schema_variables(declarations->arena, syntax);
    bool takes_slash = false;
    SYNTAX_EACH (group, syntax->schema.parameters) {
        const Syntax *type = group->pair.value;
        check_distinct(declarations, &variables, group->pair.name);
        takes_slash |= type->kind == SYNTAX_NAME &&
                       (residuated_syntax(map_get(&declarations->objects, type->text)) != NULL ||
                        declarations_is_excused(declarations, type->text));
    }
    if (check_pattern(declarations, syntax->schema.domain, takes_slash)) {
        check_pattern(declarations, syntax->schema.codomain, takes_slash);
    }
}

static bool check_member(Declarations *declarations, const Syntax *name) {
    const Grammars *grammars = grammars_of(declarations);
    if (map_get(&grammars->schemas, name->text) != NULL || find_built_in(name->text) != NULL) {
        return true;
    }
    Suggestion suggestion = {.typed = name->text};
    suggestion_offer_last(&suggestion, grammars->schema_names.items, grammars->schema_names.count);
    for (size_t i = 0; i < COUNT_OF(BUILT_IN); i++) {
        suggestion_offer(&suggestion, BUILT_IN[i].name);
    }
    if (!declarations_is_excused(declarations, name->text)) {
        diagnose_error(declarations->diagnostics, name->span, "unknown-rule",
                       "there is no rule, schema or bundle `%s`%s", name->text,
                       morphism_find(declarations, name->text) != NULL
                           ? "; `chart_fold` takes morphisms"
                           : suggestion_hint(declarations->arena, &suggestion));
    }
    return false;
}

void declare_schema(Declarations *declarations, const Syntax *syntax) {
    if (syntax->kind == SYNTAX_RULE) {
        check_rule(declarations, syntax);
    } else if (syntax->kind == SYNTAX_SCHEMA) {
        check_schema(declarations, syntax);
    } else {
        SYNTAX_EACH (name, syntax->bundle.rules) {
            check_member(declarations, name);
        }
    }
}

// Expansion

typedef struct {
    const Syntax *names;
    size_t next;
} Splice;

typedef struct {
    Declarations *declarations;
    Schemas *schemas;
    // Each name that has been met has one. A bundle's is unfinished while it is being spliced.
    Map splices;
    VECTOR(Splice *) open; // a chain of bundles may be too long to recurse along
} Expansion;

static bool expand_name(Expansion *expansion, const Syntax *name, const Syntax *mention) {
    Declarations *declarations = expansion->declarations;
    Arena *arena = declarations->arena;
    const Splice *earlier = map_get(&expansion->splices, name->text);
    if (earlier != NULL && earlier->names != NULL) {
        diagnose_error(declarations->diagnostics, mention->span, "bundle-cycle",
                       "the bundle `%s` contains itself", name->text);
        return false;
    }
    // A repeat would only give instances that are dropped.
    if (earlier != NULL || !check_member(declarations, name)) {
        return earlier != NULL;
    }
    Splice *splice = ARENA_NEW(arena, Splice);
    map_put(arena, &expansion->splices, name->text, splice);
    const Syntax *declared = map_get(&grammars_of(declarations)->schemas, name->text);
    if (declared == NULL) {
        const Syntax *rules =
            core_parse_generated(declarations, mention->span, find_built_in(name->text));
        SYNTAX_EACH (rule, rules) {
            VECTOR_PUSH(arena, expansion->schemas,
                        (Schema){rule, mention, true, text_equal(rule->rule.name->text, "or")});
        }
    } else if (declared->kind == SYNTAX_BUNDLE) {
        splice->names = declared->bundle.rules;
        VECTOR_PUSH(arena, &expansion->open, splice);
    } else {
        VECTOR_PUSH(arena, expansion->schemas, (Schema){declared, .mention = mention});
    }
    return true;
}

bool schemas_expand(Declarations *declarations, const Syntax *names, Schemas *schemas) {
    Expansion expansion = {declarations, .schemas = schemas};
    SYNTAX_EACH (mention, names) {
        bool fits = expand_name(&expansion, mention, mention);
        while (fits && expansion.open.count > 0) {
            Splice *splice = expansion.open.items[expansion.open.count - 1];
            if (splice->next < syntax_count(splice->names)) {
                fits = expand_name(&expansion, splice->names->items[splice->next++], mention);
            } else {
                splice->names = NULL;
                expansion.open.count--;
            }
        }
        if (!fits) {
            return false;
        }
    }
    return true;
}
