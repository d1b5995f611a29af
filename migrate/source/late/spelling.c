// The hops that spell the same thing another way: 0.15 and 0.63.
#include "base/buffer.h"
#include "migrate/source/late/changes.h"
#include "migrate/source/late/rewrite.h"

static void respell(Module *module, uint32_t token, const char *text) {
    edits_replace(module->crossing->edits, late_token(module, token)->span, "%s", text);
}

static void rebracket(Module *module, const Node *list, const char *opener, const char *closer) {
    respell(module, list->first, opener);
    respell(module, list->last, closer);
}

// Operands in another algebra were an error, so each tagged operator composed as `>>` does.
static void respell_operator(Module *module, Node *node) {
    if (node->kind == NODE_BINARY && node->right->first - node->left->last == 3) {
        respell(module, node->left->last + 1, ">");
        respell(module, node->left->last + 2, ">");
    }
}

static void brace_bounds(Module *module, Node *node) {
    if (node->kind == NODE_SPACE && node->right != NULL && late_same(node->right->text, "[")) {
        rebracket(module, node->right, "{", "}");
    }
}

// One bracket could hold both the bounds of the last space and the declaration's options.
static void split_bounds(Module *module, const Statement *statement) {
    const Node *last = statement->codomain;
    while (last->kind == NODE_BINARY) {
        last = last->right;
    }
    if (last->kind != NODE_SPACE || last->right != NULL) {
        return;
    }
    Buffer bounds = {.arena = module->arena};
    LATE_EACH_ITEM (option, statement->options) {
        if (text_among(option->text, "low high")) {
            buffer_format(&bounds, "%s%s", bounds.size > 0 ? ", " : "",
                          late_text_of(module, option));
        }
    }
    if (bounds.size > 0) {
        edits_insert(module->crossing->edits, last->span.end, " {%s}", buffer_text(&bounds));
        late_remove_options(module, statement, "low high");
    }
}

// The objects in a list of parameters are known only by their tokens.
static void brace_bounds_among(Module *module, const Node *list) {
    for (uint32_t at = list->first + 1; at < list->last; at++) {
        if (late_token_is(module, at, "[") && late_token_is(module, at + 2, "=")) {
            respell(module, at, "{");
            respell(module, late_token(module, at)->partner, "}");
        }
    }
}

// Each keyword of an encoder's lines was also free to name an operator.
static bool is_operator_line(const Module *module, const Statement *line) {
    const Lexeme *first = late_token(module, line->first);
    if (text_among(first->text, "dim init var_init op")) {
        return first[1].kind != TOKEN_NAME ||
               (text_among(first[1].text, "recurrent attention") && first[2].kind == TOKEN_NAME &&
                !late_same(first[2].text, "from"));
    }
    if (text_among(first->text, "message update")) {
        return !late_same(first[1].text, "[");
    }
    if (late_same(first->text, "readout")) {
        return !late_same(first[1].text, "|->");
    }
    return line->value != NULL;
}

static void respell_statement(Module *module, const Statement *statement) {
    Edits *edits = module->crossing->edits;
    Form form = statement->form;
    if (form == FORM_DEFINE) {
        respell(module, statement->first, "define");
    } else if (form == FORM_COMPOSITION && statement->value != NULL) {
        Span clause = {late_token(module, statement->value->first - 1)->span.start,
                       statement->value->span.end};
        late_replace(module, statement, clause,
                     text_format(module->arena, "[level=%s]", statement->value->text));
    } else if (form == FORM_RULE && late_token_is(module, statement->value->first - 1, "=>")) {
        respell(module, statement->value->first - 1, "|-");
    } else if (form == FORM_BUNDLE || form == FORM_DECODER) {
        if (text_among(late_token(module, statement->name->last + 1)->text, "= over")) {
            respell(module, statement->name->last + 1, ":");
        }
    } else if (late_is_draw(statement) && statement->parameters != NULL) {
        rebracket(module, statement->parameters, "(", ")");
    } else if (form == FORM_FORMULA && statement->parent->form == FORM_ENCODER &&
               is_operator_line(module, statement)) {
        edits_insert(edits, late_token(module, statement->first)->span.start, "op ");
    }
}

void late_respell_for_0_15(Crossing *crossing) {
    Module *module = late_read(crossing);
    late_walk_morphisms(module, respell_operator);
    LATE_EACH (statement, module->statements) {
        respell_statement(module, statement);
        late_walk(module, statement->domain, brace_bounds);
        late_walk(module, statement->codomain, brace_bounds);
        late_walk(module, statement->value, brace_bounds);
        if (statement->codomain != NULL && statement->parent == NULL) {
            split_bounds(module, statement);
        }
        if (statement->parameters != NULL && statement->parent == NULL) {
            brace_bounds_among(module, statement->parameters);
        }
    }
}

void late_respell_for_0_63(Crossing *crossing) {
    Module *module = late_read(crossing);
    LATE_EACH (statement, module->statements) {
        const Node *found = NULL;
        if (statement->form == FORM_MORPHISM &&
            late_is_name(found = late_option(statement, "role"), "latent")) {
            respell(module, found->first, "parameter");
        } else if (statement->form == FORM_COMPOSITION &&
                   late_is_name(found = late_option(statement, "level"), "bilinear_form")) {
            respell(module, found->first, "magmoid");
        } else if (statement->form == FORM_PROGRAM &&
                   (found = late_pair(statement->options, "over")) != NULL) {
            respell(module, found->first, "posterior_of");
        }
    }
}
