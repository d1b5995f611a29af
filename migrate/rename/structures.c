// Signatures with their encoders, decoders and losses; and the relations that are in no release.
#include "migrate/rename/resolver.h"

void declare_signature_names(Resolver *resolver, const Syntax *signature) {
    const Binding *owner = names_find(resolver, NAMES_SIGNATURE, signature->signature.name->text);
    SYNTAX_EACH (section, signature->signature.sections) {
        bool is_edge = text_equal(section->text, "edge_kinds");
        SYNTAX_EACH (line, section->section.entries) {
            const Syntax *name = line->slots[0];
            if (line->kind == SYNTAX_ENTRY) {
                map_put(resolver->arena, &resolver->spaces[NAMES_INDEX], name->text,
                        member_refer(resolver, owner, MEMBER_SORT, name, "sort"));
            } else {
                member_refer(resolver, owner, is_edge ? MEMBER_EDGE : MEMBER_SYMBOL, name,
                             is_edge ? "kind of edge" : "operator");
            }
        }
    }
}

// `name : sort`, or `name : sort : name : sort`.
static void walk_sorted(Resolver *resolver, const Binding *signature, const Syntax *pair) {
    const Syntax *sort = pair->pair.value;
    names_declare(resolver, NAMES_UNREAD, pair->pair.name, "variable", NULL);
    member_refer(resolver, signature, MEMBER_SORT,
                 sort->kind == SYNTAX_PAIR ? sort->pair.name : sort, NULL);
    if (sort->kind == SYNTAX_PAIR) {
        walk_sorted(resolver, signature, sort->pair.value);
    }
}

static void walk_signature_line(Resolver *resolver, const Binding *signature, const Syntax *line) {
    if (line->kind == SYNTAX_OPERATION) {
        SYNTAX_EACH (sort, line->operation.arguments) {
            member_refer(resolver, signature, MEMBER_SORT, sort, NULL);
        }
        member_refer(resolver, signature, MEMBER_SORT, line->operation.result, NULL);
    } else if (line->kind == SYNTAX_BINDER) {
        SYNTAX_EACH (pair, line->binder.bound) {
            walk_sorted(resolver, signature, pair);
        }
        SYNTAX_EACH (pair, line->binder.scoped) {
            walk_sorted(resolver, signature, pair);
        }
        member_refer(resolver, signature, MEMBER_SORT, line->binder.result, NULL);
    }
}

static void walk_signature(Resolver *resolver, const Syntax *signature) {
    const Binding *owner = names_find(resolver, NAMES_SIGNATURE, signature->signature.name->text);
    SYNTAX_EACH (parameter, signature->signature.parameters) {
        names_declare(resolver, NAMES_UNREAD, parameter, "parameter", NULL);
    }
    SYNTAX_EACH (section, signature->signature.sections) {
        SYNTAX_EACH (line, section->section.entries) {
            walk_signature_line(resolver, owner, line);
        }
    }
}

static void walk_coder_line(Resolver *resolver, const Binding *signature, const Syntax *line) {
    size_t scope = scope_enter(resolver);
    member_refer(resolver, signature,
                 text_equal(line->text, "op")        ? MEMBER_SYMBOL
                 : text_equal(line->text, "message") ? MEMBER_EDGE
                                                     : MEMBER_SORT,
                 line->entry.name, NULL);
    SYNTAX_EACH (parameter, line->entry.arguments) {
        names_declare(resolver, NAMES_LOCAL, parameter, "parameter", NULL);
    }
    SYNTAX_EACH (modifier, line->entry.options) {
        if (text_equal(modifier->pair.name->text, "from")) {
            member_refer(resolver, signature, MEMBER_SORT, modifier->pair.value, NULL);
        } else {
            names_declare(resolver, NAMES_LOCAL, modifier->pair.value, "parameter", NULL);
        }
    }
    walk_value(resolver, line->entry.value);
    scope_leave(resolver, scope);
}

// `on=program(p)`, or `on=rule(r, d)`.
static void walk_loss(Resolver *resolver, const Syntax *loss) {
    const Syntax *subject = option_of(loss->loss.options, "on");
    const Syntax *names =
        subject != NULL && subject->kind == SYNTAX_CALL ? subject->call.arguments : NULL;
    if (syntax_count(names) > 0) {
        const Binding *owner =
            names_refer(resolver, NAMES_CALLABLE, names->items[names->count - 1]);
        member_refer(resolver, owner, MEMBER_RULE, names->count > 1 ? names->items[0] : NULL, NULL);
    }
    walk_value(resolver, loss->loss.value);
}

// What these forms take has no meaning yet, so a name is whatever the module declares by it.
static void refer_loosely(Resolver *resolver, const Syntax *name) {
    static const Names ANY[] = {NAMES_RELATION, NAMES_COMPUTATION, NAMES_CALLABLE};
    for (size_t i = 0; name != NULL && name->kind == SYNTAX_NAME && i < COUNT_OF(ANY); i++) {
        if (mention_add(resolver, name, names_find(resolver, ANY[i], name->text)) != NULL) {
            return;
        }
    }
}

static void walk_relation_line(Resolver *resolver, const Syntax *line) {
    if (text_equal(line->text, "variable")) {
        names_declare(resolver, NAMES_LOCAL, line->entry.name, "variable", NULL);
        walk_object(resolver, line->entry.value);
    } else if (text_equal(line->text, "factor")) {
        refer_loosely(resolver, line->entry.name);
        names_refer_all(resolver, NAMES_LOCAL, line->entry.arguments);
    } else {
        walk_object(resolver, line->entry.name);
        refer_loosely(resolver, option_of(line->entry.options, "weight"));
    }
}

static void walk_relation(Resolver *resolver, const Syntax *syntax) {
    if (syntax->kind == SYNTAX_STRING_SCORE) {
        refer_loosely(resolver, syntax->string_score.subject);
        refer_loosely(resolver, option_of(syntax->string_score.options, "relation"));
        refer_loosely(resolver, option_of(syntax->string_score.options, "graph"));
        return;
    }
    bool is_graph = syntax->kind == SYNTAX_STRING_GRAPH;
    if (!is_graph && syntax->relation.recipe != NULL) {
        names_refer_all(resolver, NAMES_RELATION, syntax->relation.recipe->call.arguments);
    }
    SYNTAX_EACH (line, is_graph ? syntax->string_graph.entries : syntax->relation.entries) {
        walk_relation_line(resolver, line);
    }
}

void walk_structure(Resolver *resolver, const Syntax *syntax) {
    if (syntax->kind == SYNTAX_SIGNATURE) {
        walk_signature(resolver, syntax);
    } else if (syntax->kind == SYNTAX_ENCODER || syntax->kind == SYNTAX_DECODER) {
        const Binding *signature = names_refer(resolver, NAMES_SIGNATURE, syntax->coder.signature);
        walk_object(resolver, syntax->coder.arguments);
        SYNTAX_EACH (line, syntax->coder.entries) {
            walk_coder_line(resolver, signature, line);
        }
    } else if (syntax->kind == SYNTAX_LOSS) {
        walk_loss(resolver, syntax);
    } else {
        walk_relation(resolver, syntax);
    }
}
