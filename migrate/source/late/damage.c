// What the parser of Quivers got wrong before 0.15. The text now means what it says.
#include "migrate/source/late/changes.h"
#include "migrate/source/late/rewrite.h"

static void warn_of_signs(Module *module, Node *node) {
    if (late_is_number(node) && node->text[0] == '-') {
        late_warn(module, node->span, "number-was-misread",
                  "this number is negative, as written; before 0.15 Quivers lost the sign of an "
                  "option");
    }
}

static void warn_of_signed_bounds(Module *module, Node *node) {
    if (node->kind == NODE_SPACE) {
        late_walk(module, node->right, warn_of_signs);
    }
}

// A real had digits on both sides of a point.
static bool was_real(const char *text) {
    const char *point = strchr(text, '.');
    return point != NULL && point != text && is_digit(point[1]);
}

static void warn_of_broken_form(Module *module, Node *node) {
    bool has_arguments = late_count(late_arguments(node)) > 0 &&
                         text_among(node->left->text, "parser ccg lambek chart_fold");
    if (has_arguments || (node->kind == NODE_BINARY && late_same(node->text, "<<"))) {
        late_warn(module, node->span, "form-was-broken",
                  "`%s` means what it says; in Quivers 0.11 to 0.14 it did not compile",
                  node->text);
    }
}

// The parser of 0.1 was another, and refused what it could not read.
void late_warn_of_misreadings(Crossing *crossing) {
    if (crossing->written_for < RELEASE(2, 0)) {
        return;
    }
    Module *module = late_read(crossing);
    VECTOR_EACH (token, &module->tokens) {
        if (token->kind == TOKEN_FLOAT && !was_real(token->text)) {
            late_warn(module, token->span, "number-was-misread",
                      "this number is read as written; before 0.15 Quivers needed digits on both "
                      "sides of a point, and read `.5` as 5");
        }
    }
    LATE_EACH (statement, module->statements) {
        late_walk(module, statement->options, warn_of_signs);
        late_walk(module, statement->domain, warn_of_signed_bounds);
        late_walk(module, statement->codomain, warn_of_signed_bounds);
        if (statement->form == FORM_OBJECT) {
            late_walk(module, statement->value, warn_of_signed_bounds);
        }
    }
    if (crossing->written_for >= RELEASE(11, 0)) {
        late_walk_morphisms(module, warn_of_broken_form);
    }
}
