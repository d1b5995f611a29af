// Deductions, which have their own symbols, and the rules of parsers, which share the module's
// categories.
#include "migrate/rename/resolver.h"

static const Binding *deduction_of(const Resolver *resolver, const Syntax *deduction) {
    return map_get(&resolver->spaces[NAMES_CALLABLE], deduction->deduction.name->text);
}

// A constructor need not be listed, but for `span` the language gives the name.
static Binding *symbol(Resolver *resolver, const Binding *deduction, const Syntax *name,
                       const char *noun) {
    return text_equal(name->text, "span")
               ? NULL
               : member_refer(resolver, deduction, MEMBER_SYMBOL, name, noun);
}

static void declare_constructors(Resolver *resolver, const Binding *deduction,
                                 const Syntax *pattern) {
    if (pattern == NULL) {
        return;
    }
    if (pattern->kind == SYNTAX_CALL) {
        symbol(resolver, deduction, pattern->call.name, "constructor");
        declare_constructors(resolver, deduction, pattern->call.arguments);
    } else if (pattern->kind == SYNTAX_BINARY) {
        declare_constructors(resolver, deduction, pattern->binary.left);
        declare_constructors(resolver, deduction, pattern->binary.right);
    }
    SYNTAX_EACH (item, pattern->kind == SYNTAX_LIST ? pattern : NULL) {
        declare_constructors(resolver, deduction, item);
    }
}

void declare_deduction_names(Resolver *resolver, const Syntax *deduction) {
    const Binding *owner = deduction_of(resolver, deduction);
    SYNTAX_EACH (entry, deduction->deduction.entries) {
        bool is_list = entry->kind == SYNTAX_SECTION && !text_equal(entry->text, "lexicon");
        SYNTAX_EACH (name, is_list ? entry->section.entries : NULL) {
            Binding *listed = symbol(resolver, owner, name, "atom");
            if (listed != NULL && (listed->syntax == NULL || text_equal(entry->text, "binders"))) {
                listed->syntax = entry;
            }
        }
    }
    SYNTAX_EACH (entry, deduction->deduction.entries) {
        if (entry->kind == SYNTAX_RULE) {
            member_refer(resolver, owner, MEMBER_RULE, entry->rule.name, "rule");
            declare_constructors(resolver, owner, entry->rule.premises);
            declare_constructors(resolver, owner, entry->rule.conclusion);
        }
        SYNTAX_EACH (word, entry->kind == SYNTAX_SECTION ? entry->section.entries : NULL) {
            if (word->kind == SYNTAX_WORD) {
                declare_constructors(resolver, owner, word->word.category);
                declare_constructors(resolver, owner, word->word.value);
            }
        }
    }
}

static bool is_listed(const Binding *symbol, const char *section) {
    return symbol != NULL && symbol->syntax != NULL &&
           (section == NULL || text_equal(symbol->syntax->text, section));
}

// Its constructors have been seen to. Without a deduction it is a parser's, whose variables are
// declared and whose other names are categories.
static void walk_pattern(Resolver *resolver, const Binding *deduction, const Syntax *pattern,
                         bool is_form) {
    if (pattern == NULL) {
        return;
    }
    if (pattern->kind == SYNTAX_NAME) {
        Binding *atom = member_find(resolver, deduction, MEMBER_SYMBOL, pattern->text);
        if (names_find(resolver, NAMES_LOCAL, pattern->text) != NULL) {
            names_refer(resolver, NAMES_LOCAL, pattern);
        } else if (deduction == NULL) {
            names_refer(resolver, NAMES_CATEGORY, pattern);
        } else if (is_listed(atom, NULL) || is_form) {
            mention_add(resolver, pattern, atom);
        } else {
            names_declare(resolver, NAMES_LOCAL, pattern, "variable", NULL);
        }
    } else if (pattern->kind == SYNTAX_CALL) {
        const Syntax *arguments = pattern->call.arguments;
        bool binds = is_form && is_listed(member_find(resolver, deduction, MEMBER_SYMBOL,
                                                      pattern->call.name->text),
                                          "binders");
        size_t scope = scope_enter(resolver);
        for (size_t i = 0; i < syntax_count(arguments); i++) {
            if (binds && i == 0) {
                names_declare(resolver, NAMES_LOCAL, arguments->items[0], "variable", NULL);
            } else {
                walk_pattern(resolver, deduction, arguments->items[i], is_form);
            }
        }
        if (binds) {
            scope_leave(resolver, scope);
        }
    } else if (pattern->kind == SYNTAX_BINARY) {
        walk_pattern(resolver, deduction, pattern->binary.left, is_form);
        walk_pattern(resolver, deduction, pattern->binary.right, is_form);
    } else if (syntax_has_items(pattern->kind)) {
        SYNTAX_EACH (item, pattern) {
            walk_pattern(resolver, deduction, item, is_form);
        }
    }
}

static void walk_rule(Resolver *resolver, const Binding *deduction, const Syntax *rule) {
    size_t scope = scope_enter(resolver);
    SYNTAX_EACH (variable, rule->rule.variables) {
        names_declare(resolver, NAMES_LOCAL, variable, "variable", NULL);
    }
    walk_pattern(resolver, deduction, rule->rule.premises, false);
    walk_pattern(resolver, deduction, rule->rule.conclusion, false);
    member_refer(resolver, deduction, MEMBER_RULE, option_of(rule->rule.options, "parent"), NULL);
    scope_leave(resolver, scope);
}

static void walk_deduction(Resolver *resolver, const Syntax *deduction) {
    const Binding *owner = deduction_of(resolver, deduction);
    const Syntax *options = deduction->deduction.options;
    walk_object(resolver, deduction->deduction.domain);
    walk_object(resolver, deduction->deduction.codomain);
    member_refer(resolver, owner, MEMBER_SYMBOL, option_of(options, "start"), NULL);
    names_refer(resolver, NAMES_CALLABLE, option_of(options, "axioms"));
    names_refer(resolver, NAMES_CALLABLE, option_of(options, "encoder"));
    names_refer(resolver, NAMES_SIGNATURE, option_of(options, "signature"));
    SYNTAX_EACH (entry, deduction->deduction.entries) {
        if (entry->kind == SYNTAX_RULE) {
            walk_rule(resolver, owner, entry);
        }
        bool is_lexicon = entry->kind == SYNTAX_SECTION && text_equal(entry->text, "lexicon");
        SYNTAX_EACH (word, is_lexicon ? entry->section.entries : NULL) {
            walk_pattern(resolver, owner, word->word.category, true);
            walk_pattern(resolver, owner, word->word.value, true);
        }
    }
}

static void walk_schema(Resolver *resolver, const Syntax *schema) {
    SYNTAX_EACH (group, schema->schema.parameters) {
        walk_object(resolver, group->pair.value);
        SYNTAX_EACH (variable, group->pair.name) {
            names_declare(resolver, NAMES_LOCAL, variable, "variable", NULL);
        }
    }
    walk_pattern(resolver, NULL, schema->schema.domain, false);
    walk_pattern(resolver, NULL, schema->schema.codomain, false);
}

static void walk_interpretation(Resolver *resolver, const Syntax *syntax) {
    const Binding *deduction = names_refer(resolver, NAMES_CALLABLE, syntax->interpret.deduction);
    walk_type(resolver, syntax->interpret.type);
    SYNTAX_EACH (entry, syntax->interpret.entries) {
        member_refer(resolver, deduction,
                     text_equal(entry->text, "rule") ? MEMBER_RULE : MEMBER_SYMBOL,
                     entry->entry.name, NULL);
        names_refer(resolver, NAMES_COMPUTATION, entry->entry.value);
    }
}

void walk_grammar(Resolver *resolver, const Syntax *syntax) {
    if (syntax->kind == SYNTAX_RULE) {
        walk_rule(resolver, NULL, syntax);
    } else if (syntax->kind == SYNTAX_SCHEMA) {
        walk_schema(resolver, syntax);
    } else if (syntax->kind == SYNTAX_BUNDLE) {
        names_refer_all(resolver, NAMES_SCHEMA, syntax->bundle.rules);
    } else if (syntax->kind == SYNTAX_DEDUCTION) {
        walk_deduction(resolver, syntax);
    } else {
        walk_interpretation(resolver, syntax);
    }
}

void declare_parser_names(Resolver *resolver, const Syntax *value) {
    bool is_parser =
        value->kind == SYNTAX_CALL && text_among(value->call.name->text, "parser ccg lambek");
    const Syntax *categories = is_parser ? option_of(value->call.arguments, "categories") : NULL;
    SYNTAX_EACH (name, categories != NULL && categories->kind == SYNTAX_ARRAY ? categories : NULL) {
        names_declare_once(resolver, NAMES_CATEGORY, name, "category");
    }
}

void walk_parser(Resolver *resolver, const Syntax *call) {
    const Syntax *settings = call->call.arguments;
    names_refer_all(resolver, NAMES_SCHEMA, option_of(settings, "rules"));
    names_refer(resolver, NAMES_OBJECT, option_of(settings, "terminal"));
    names_refer(resolver, NAMES_CATEGORY, option_of(settings, "start"));
}
