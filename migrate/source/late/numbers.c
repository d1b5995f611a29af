// Up to 0.18 every number was real, and a subscript was cut to a whole number. From 0.19 values are
// Real, Int or Bool, and little converts by itself.
#include "migrate/source/late/changes.h"
#include "migrate/source/late/rewrite.h"
#include "migrate/source/late/survey.h"

static void add_points(Module *module, const Node *node) {
    if (node->kind == NODE_INTEGER) {
        edits_replace(module->crossing->edits, node->span, "%s.0", node->text);
    } else if (node->kind == NODE_LIST) {
        LATE_EACH (item, node->items) {
            add_points(module, item);
        }
    } else if (node->right != NULL) {
        add_points(module, node->right);
    }
}

static void make_real(Module *module, const Node *node) {
    if (node->value->traits.is_literal) {
        add_points(module, node);
    } else {
        late_wrap(module, node, "real");
    }
}

static bool is_integer(const Node *node) {
    return node->value->traits.numbers == NUMBERS_INT;
}

// One real operand is enough, and a literal is the easiest to make so.
void late_keep_real_division(Crossing *crossing) {
    Module *module = late_read(crossing);
    LATE_EACH (node, late_survey(module)->values) {
        if (node->kind != NODE_BINARY || !late_same(node->text, "/") ||
            node->left->value->traits.numbers == NUMBERS_REAL ||
            node->right->value->traits.numbers == NUMBERS_REAL ||
            node->left->value->wanted == NUMBERS_REAL ||
            node->right->value->wanted == NUMBERS_REAL) {
            continue;
        }
        bool has_literal = false;
        for (size_t i = 0; i < 2; i++) {
            const Node *operand = i == 0 ? node->left : node->right;
            if (operand->value->traits.is_literal) {
                add_points(module, operand);
                has_literal = true;
            }
        }
        if (!has_literal && (is_integer(node->left) || is_integer(node->right))) {
            late_wrap(module, is_integer(node->left) ? node->left : node->right, "real");
        } else if (!has_literal) {
            // Of the parameters of a named lambda nothing is known, and `real` takes no Real.
            edits_insert(crossing->edits, node->left->span.end, " * 1.0");
        }
    }
}

// `let scale = 2` reads better as `2.0` than with a conversion before each draw.
void late_make_constants_real(Crossing *crossing) {
    Module *module = late_read(crossing);
    late_survey(module);
    LATE_EACH (step, module->statements) {
        if (step->form == FORM_LET && step->value->value->traits.is_literal &&
            step->name->value->variable->is_argument && !step->name->value->variable->is_index &&
            is_integer(step->value)) {
            add_points(module, step->value);
        }
    }
}

// A subscript in a draw is a bound Int.
static bool has_unfit_index(const Node *node) {
    const Node *index = node->kind == NODE_SUBSCRIPT ? late_item(node->right, 0) : NULL;
    return index != NULL &&
           (index->value->is_first_read ||
            (index->value->traits.numbers != NUMBERS_UNKNOWN && !is_integer(index)));
}

// Nothing is computed in a draw, so the argument is bound on the line above.
static void convert_argument(Module *module, const Node *node) {
    bool wants_real = node->value->wanted == NUMBERS_REAL && late_is_whole(node);
    if (!wants_real && !has_unfit_index(node)) {
        return;
    }
    Arena *arena = module->arena;
    const char *value = node->text;
    const char *stem = text_format(arena, "%s_real", node->text);
    if (node->kind == NODE_SUBSCRIPT) {
        const Node *index = late_item(node->right, 0);
        bool is_fit = is_integer(index) || index->value->traits.numbers == NUMBERS_UNKNOWN;
        value = text_format(arena, is_fit ? "%s[%s]" : "%s[int(%s)]", node->text,
                            late_text_of(module, index));
        stem = text_format(arena, "%s_%s", node->text, index->text);
    }
    value = wants_real ? text_format(arena, "real(%s)", value) : value;
    const Statement *step = node->value->statement;
    late_replace(module, step, node->span, late_hoist(module, step, stem, value));
}

void late_convert_numbers(Crossing *crossing) {
    Module *module = late_read(crossing);
    LATE_EACH (node, late_survey(module)->values) {
        const Value *value = node->value;
        if (value->is_in_draw) {
            if (node->kind == NODE_NAME ||
                (node->kind == NODE_SUBSCRIPT && late_count(node->right) == 1)) {
                convert_argument(module, node);
            }
        } else if (value->wanted == NUMBERS_REAL && late_is_whole(node)) {
            make_real(module, node);
        } else if (value->wanted == NUMBERS_INT && value->traits.numbers != NUMBERS_UNKNOWN &&
                   !is_integer(node)) {
            late_wrap(module, node, "int");
        }
    }
}

void late_warn_of_integer_division(Crossing *crossing) {
    if (crossing->written_for < RELEASE(19, 0)) {
        return;
    }
    Module *module = late_read(crossing);
    LATE_EACH (node, late_survey(module)->values) {
        bool is_in_program = node->value->statement->declaration->form == FORM_PROGRAM;
        if (is_in_program && node->kind == NODE_BINARY && is_integer(node) &&
            (late_same(node->text, "/") ||
             (late_same(node->text, "%") && node->value->traits.can_be_negative))) {
            late_warn(module, node->span, "division-truncates",
                      "`%s` on integers truncates toward zero, as it did on the reference machine; "
                      "the runtime of Quivers before 0.26 %s",
                      node->text,
                      late_same(node->text, "/") ? "gave a real" : "rounded down instead");
        }
    }
}
