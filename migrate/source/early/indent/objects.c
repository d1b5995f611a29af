// Objects, morphisms and the rules that compose them.
#include "migrate/source/early/indent/plan.h"

// The last item of `list` with that key, which was the one that counted, or NULL.
static const EarlyNode *find_setting(const EarlyTree *tree, const EarlyNode *list,
                                     const char *key) {
    const EarlyNode *found = NULL;
    EARLY_EACH_CHILD (item, list) {
        found = early_is(tree, item->first, key) ? item : found;
    }
    return found;
}

// Objects

void indent_object(const IndentPlan *plan, const EarlyNode *object) {
    indent_replace(plan, object->first, "object");
    indent_replace(plan, object->first + 2, ":");
}

typedef struct {
    const char *name, *constructor;
    const char *size; // where none is given; NULL if one must be
    const char *low, *high;
} SpaceForm;

static const SpaceForm SPACE_FORMS[] = {
    {"Euclidean", "Real", NULL, NULL, NULL},
    {"PositiveReals", "Real", NULL, "0.0", NULL},
    {"UnitInterval", "Real", "1", "0.0", "1.0"},
    {"Simplex", "Simplex", NULL, NULL, NULL},
};

// With the size and bounds that its arguments give.
static SpaceForm read_space_arguments(const IndentPlan *plan, const EarlyNode *space,
                                      SpaceForm form) {
    const EarlyTree *tree = plan->tree;
    bool takes_bounds = text_equal(form.name, "Euclidean");
    const EarlyNode *low = takes_bounds ? find_setting(tree, space, "low") : NULL;
    const EarlyNode *high = takes_bounds ? find_setting(tree, space, "high") : NULL;
    bool has_size = false;
    EARLY_EACH_CHILD (argument, space) {
        if (argument == low || argument == high) {
            const char *sign = early_is(tree, argument->end - 2, "-") ? "-" : "";
            *(argument == low ? &form.low : &form.high) =
                text_format(plan->arena, "%s%s", sign, indent_text(plan, argument->end - 1));
        } else if (!has_size && argument->end - argument->first == 1) {
            form.size = indent_text(plan, argument->first);
            has_size = true;
        } else {
            indent_drop_unread(plan, argument, "argument");
        }
    }
    return form;
}

void indent_space(const IndentPlan *plan, const EarlyNode *space) {
    SpaceForm form = {0};
    for (size_t i = 0; i < COUNT_OF(SPACE_FORMS); i++) {
        if (early_is(plan->tree, space->first, SPACE_FORMS[i].name)) {
            form = read_space_arguments(plan, space, SPACE_FORMS[i]);
        }
    }
    if (form.size == NULL) {
        diagnose_error(plan->crossing->diagnostics, early_span(plan->tree, space), "no-rewrite",
                       "expected `Euclidean`, `PositiveReals` or `Simplex` with a size, or "
                       "`UnitInterval`; before Quivers 0.11 there was no other space");
        return;
    }
    indent_delete_node(plan, space);
    indent_replace(plan, space->first, "%s %s", form.constructor, form.size);
    OptionBlock bounds = {plan, .last = space->first};
    if (form.low != NULL) {
        option_block_add(&bounds, NULL, text_format(plan->arena, "low=%s", form.low));
    }
    if (form.high != NULL) {
        option_block_add(&bounds, NULL, text_format(plan->arena, "high=%s", form.high));
    }
    option_block_close(&bounds);
}

// Morphisms

// Any key was accepted, and many that meant nothing have a meaning now. Those that a keyword read
// are here. A kernel's `scale` was not read, but is left for the hop of 0.16, which refuses it.
enum { MOST_KEYS = 5 };
static const struct {
    const char *keyword;
    const char *keys[MOST_KEYS];
} KEYS_READ[] = {
    {"latent", {"scale", "init"}},
    {"kernel", {"hidden_dim", "n_layers", "rank", "temperature", "scale"}},
};

static bool has_effect(const EarlyTree *tree, const EarlyNode *morphism, const EarlyNode *option) {
    if (early_is(tree, option->first, "init")) {
        return early_is(tree, option->end - 1, "auto");
    }
    if (early_is(tree, option->first, "n_layers")) {
        return early_is(tree, early_child(morphism, EARLY_FAMILY)->first + 1, "Flow");
    }
    return true;
}

static void take_options(OptionBlock *block, const EarlyNode *morphism, const EarlyNode *options) {
    const IndentPlan *plan = block->plan;
    const EarlyTree *tree = plan->tree;
    const EarlyNode *read[MOST_KEYS] = {0};
    for (size_t row = 0; row < COUNT_OF(KEYS_READ); row++) {
        for (size_t i = 0; i < MOST_KEYS && KEYS_READ[row].keys[i] != NULL; i++) {
            if (early_is(tree, morphism->first, KEYS_READ[row].keyword)) {
                read[i] = find_setting(tree, options, KEYS_READ[row].keys[i]);
            }
        }
    }
    bool is_in_place = options->first == early_child(morphism, EARLY_ARROW)->end;
    indent_drop_punctuation(plan, options);
    EARLY_EACH_CHILD (option, options) {
        bool is_read = false;
        for (size_t i = 0; i < MOST_KEYS; i++) {
            is_read |= read[i] == option;
        }
        if (!is_read || !has_effect(tree, morphism, option)) {
            indent_drop_unread(plan, option, "option");
        } else if (is_in_place) {
            option_block_keep(block, option, NULL);
        } else {
            option_block_move(block, option, NULL);
        }
    }
}

void indent_morphism(const IndentPlan *plan, const EarlyNode *morphism) {
    const EarlyTree *tree = plan->tree;
    Arena *arena = plan->arena;
    const char *role = indent_text(plan, morphism->first);
    uint32_t codomain_end = early_child(morphism, EARLY_ARROW)->end;
    indent_replace(plan, morphism->first, "morphism");

    OptionBlock block = {plan, .last = codomain_end - 1};
    option_block_add(&block, NULL, text_format(arena, "role=%s", role));
    if (text_equal(role, "discretize")) {
        option_block_add(&block, NULL,
                         text_format(arena, "bins=%s", early_text(arena, tree, codomain_end - 1)));
    }
    EARLY_EACH_CHILD (part, morphism) {
        if (part->kind == EARLY_REPLICAS) {
            option_block_add(
                &block, part,
                text_format(arena, "replicate=%s", indent_text(plan, part->first + 1)));
            indent_delete_node(plan, part);
        } else if (part->kind == EARLY_OPTIONS) {
            take_options(&block, morphism, part);
        } else if (part->kind == EARLY_CLAUSE) {
            option_block_move(&block, part, early_text(arena, tree, part->first));
        } else if (part->kind == EARLY_FAMILY && early_child(part, EARLY_OPTIONS) != NULL) {
            indent_drop_unread(plan, early_child(part, EARLY_OPTIONS), "block of options");
        } else if (part->kind == EARLY_INITIALIZER && text_equal(role, "latent")) {
            indent_drop_unread(plan, part, "initializer");
        } else if (part->kind == EARLY_INITIALIZER) {
            indent_replace(plan, part->first, "~");
        }
    }
    option_block_close(&block);
}

// Up to 0.10 these two brought rules of their own. They have since been synonyms of `parser`.
void indent_parser(const IndentPlan *plan, const EarlyNode *parser) {
    const EarlyTree *tree = plan->tree;
    if (early_is(tree, parser->first, "parser") || find_setting(tree, parser, "rules") != NULL) {
        return;
    }
    indent_replace(plan, parser->first + 1, "(rules=[%s]%s",
                   early_is(tree, parser->first, "ccg")
                       ? "evaluation, harmonic_composition, crossed_composition"
                       : "evaluation, adjunction_units, tensor_introduction, tensor_projection",
                   parser->size > 1 ? "," : "");
    if (parser->size > 1) {
        plan->tokens[parser->first + 2].joint = JOINT_SPACE;
    }
}

void indent_composition(const IndentPlan *plan, const EarlyNode *composition) {
    const char *level = indent_text(plan, composition->first);
    indent_replace(plan, composition->first, "composition");
    indent_replace(plan, composition->first + 1, "%s as %s",
                   indent_text(plan, composition->first + 1),
                   text_equal(level, "composition_rule") ? "rule" : level);
}
