// The instances of schemas over an inventory. The two premises of one are joined on the variables
// that they share, so the work follows the pairs that match and not the square of the inventory.
#include <stdlib.h>

#include "base/limits.h"
#include "elab/grammar/parser.h"

typedef enum { SHAPE_CATEGORY, SHAPE_VARIABLE, SHAPE_MADE } ShapeKind;

typedef struct Shape {
    ShapeKind kind;
    uint32_t number; // of the variable or category; NO_CATEGORY matches nothing
    CategoryKind made;
    const struct Shape *parts[2];
} Shape;

// One schema while it is matched.
typedef struct {
    Arena *arena;
    const Inventory *inventory;
    bool is_built_in;
    Map declared, used; // its variables; the second has their shapes
    uint32_t variable_count;
    size_t size;                        // of all its patterns
    const Shape *left, *right, *result; // `right` may be NULL
    bool is_binary;                     // or else `right` is a variable that only the result has
    uint32_t left_variable_count;       // they are numbered first
    uint32_t *values;
} Matcher;

typedef struct {
    Declarations *declarations;
    Arena scratch;
    size_t work;
    Productions found; // in this pass
    Map seen;
} Search;

// Shapes

static const Shape *shape_of_name(Matcher *matcher, const char *name) {
    if (map_get(&matcher->declared, name) == NULL) {
        uint32_t category = matcher->is_built_in ? inventory_find(matcher->inventory,
                                                                  (Category){.kind = CATEGORY_UNIT})
                                                 : inventory_find_atom(matcher->inventory, name);
        return ARENA_MAKE(matcher->arena, Shape, SHAPE_CATEGORY, .number = category);
    }
    const Shape *variable = map_get(&matcher->used, name);
    if (variable == NULL) {
        variable =
            ARENA_MAKE(matcher->arena, Shape, SHAPE_VARIABLE, .number = matcher->variable_count++);
        map_put(matcher->arena, &matcher->used, name, variable);
    }
    return variable;
}

static const Shape *shape_of(Matcher *matcher, const Syntax *syntax) {
    matcher->size++;
    if (syntax->kind == SYNTAX_NAME) {
        return shape_of_name(matcher, syntax->text);
    }
    Shape *shape = ARENA_MAKE(matcher->arena, Shape, SHAPE_MADE, .number = NO_CATEGORY);
    if (syntax->kind == SYNTAX_CALL && matcher->is_built_in) {
        shape->made = CATEGORY_DIAMOND;
        shape->parts[0] = shape_of(matcher, syntax->call.arguments->items[0]);
    } else if (syntax->kind == SYNTAX_BINARY && syntax->text[0] != '+') {
        shape->made = syntax->text[0] == '*'   ? CATEGORY_PRODUCT
                      : syntax->text[0] == '/' ? CATEGORY_FORWARD
                                               : CATEGORY_BACKWARD;
        shape->parts[0] = shape_of(matcher, syntax->binary.left);
        shape->parts[1] = shape_of(matcher, syntax->binary.right);
    } else {
        shape->kind = SHAPE_CATEGORY;
    }
    return shape;
}

static void read_schema(Matcher *matcher, const Syntax *syntax) {
    bool is_rule = syntax->kind == SYNTAX_RULE;
    Syntax *const *premises = is_rule ? syntax->rule.premises->items : &syntax->schema.domain;
    const Syntax *first = premises[0];
    matcher->is_binary = is_rule ? syntax->rule.premises->count > 1
                                 : first->kind == SYNTAX_BINARY && first->text[0] == '*' &&
                                       !syntax_is_long_product(first);
    premises = matcher->is_binary && !is_rule ? first->slots : premises;
    matcher->declared = schema_variables(matcher->arena, syntax);
    matcher->left = shape_of(matcher, premises[0]);
    matcher->left_variable_count = matcher->variable_count;
    matcher->right = matcher->is_binary ? shape_of(matcher, premises[1]) : NULL;
    matcher->result =
        shape_of(matcher, is_rule ? syntax->rule.conclusion : syntax->schema.codomain);
    if (matcher->is_built_in && map_get(&matcher->used, "T") != NULL) {
        matcher->right = map_get(&matcher->used, "T");
    }
    matcher->values = ARENA_ARRAY(matcher->arena, uint32_t, matcher->variable_count);
}

// Matching

static void unbind_from(const Matcher *matcher, uint32_t first) {
    for (uint32_t i = first; i < matcher->variable_count; i++) {
        matcher->values[i] = NO_CATEGORY;
    }
}

static bool match(const Matcher *matcher, const Shape *shape, uint32_t number) {
    if (shape->kind == SHAPE_CATEGORY) {
        return shape->number == number;
    }
    if (shape->kind == SHAPE_VARIABLE) {
        uint32_t *value = &matcher->values[shape->number];
        *value = *value == NO_CATEGORY ? number : *value;
        return *value == number;
    }
    Category category = matcher->inventory->categories.items[number];
    return category.kind == shape->made && match(matcher, shape->parts[0], category.parts[0]) &&
           (shape->parts[1] == NULL || match(matcher, shape->parts[1], category.parts[1]));
}

// The inventory has every part of each of its categories, so what lacks a part is not in it.
static uint32_t build(const Matcher *matcher, const Shape *shape) {
    if (shape->kind != SHAPE_MADE) {
        return shape->kind == SHAPE_VARIABLE ? matcher->values[shape->number] : shape->number;
    }
    Category category = {shape->made, {build(matcher, shape->parts[0])}};
    category.parts[1] = shape->parts[1] != NULL ? build(matcher, shape->parts[1]) : 0;
    return inventory_find(matcher->inventory, category);
}

static const char *key_of(const Matcher *matcher, QiecNumbers shared) {
    Buffer key = {.arena = matcher->arena};
    VECTOR_EACH (variable, &shared) {
        buffer_format(&key, "%u ", matcher->values[*variable]);
    }
    return buffer_text(&key);
}

// The categories that match the right premise, in lists by their values of the shared variables.
static Map index_right(const Matcher *matcher, QiecNumbers *shared) {
    Map lists = {0};
    for (uint32_t right = 0; right < matcher->inventory->categories.count; right++) {
        unbind_from(matcher, 0);
        if (!match(matcher, matcher->right, right)) {
            continue;
        }
        for (size_t i = 0; lists.count == 0 && i < matcher->left_variable_count; i++) {
            if (matcher->values[i] != NO_CATEGORY) {
                VECTOR_PUSH(matcher->arena, shared, i);
            }
        }
        const char *key = key_of(matcher, *shared);
        QiecNumbers *list = map_get(&lists, key);
        if (list == NULL) {
            list = ARENA_NEW(matcher->arena, QiecNumbers);
            map_put(matcher->arena, &lists, key, list);
        }
        VECTOR_PUSH(matcher->arena, list, right);
    }
    return lists;
}

static bool spend(Search *search, const Matcher *matcher, size_t matches) {
    search->work += matches * matcher->size;
    return search->work <= LIMIT_SCHEMA_WORK && search->found.count <= LIMIT_PRODUCTIONS;
}

static void conclude(Search *search, const Matcher *matcher, uint32_t left, uint32_t right) {
    uint32_t result = build(matcher, matcher->result);
    if (result != NO_CATEGORY) {
        VECTOR_PUSH(&search->scratch, &search->found,
                    (Production){left, matcher->is_binary ? right : NO_CATEGORY, result});
    }
}

// False, in silence, past a limit.
static bool find_matches(Search *search, const Matcher *matcher) {
    size_t count = matcher->inventory->categories.count;
    if (!spend(search, matcher, count)) {
        return false;
    }
    QiecNumbers shared = {0};
    Map lists = matcher->right != NULL ? index_right(matcher, &shared) : (Map){0};
    for (uint32_t left = 0; left < count; left++) {
        unbind_from(matcher, 0);
        if (!match(matcher, matcher->left, left)) {
            continue;
        }
        if (matcher->right == NULL) {
            conclude(search, matcher, left, NO_CATEGORY);
            continue;
        }
        const QiecNumbers *rights = map_get(&lists, key_of(matcher, shared));
        if (rights != NULL && !spend(search, matcher, rights->count)) {
            return false;
        }
        for (size_t i = 0; rights != NULL && i < rights->count; i++) {
            unbind_from(matcher, matcher->left_variable_count);
            match(matcher, matcher->right, (uint32_t)rights->items[i]);
            conclude(search, matcher, left, (uint32_t)rights->items[i]);
        }
    }
    return true;
}

// Passes

static int compare_premises(const void *left, const void *right) {
    const Production *first = left;
    const Production *second = right;
    return first->left != second->left ? (int)first->left - (int)second->left
                                       : (int)first->right - (int)second->right;
}

static void keep_new(Search *search, Productions *binary, Productions *unary) {
    VECTOR_EACH (found, &search->found) {
        ArenaMark mark = arena_mark(&search->scratch);
        const char *key =
            text_format(&search->scratch, "%x %x %x", found->left, found->right, found->result);
        if (map_get(&search->seen, key) != NULL) {
            arena_rewind(&search->scratch, mark);
            continue;
        }
        map_put(&search->scratch, &search->seen, key, key);
        VECTOR_PUSH(search->declarations->arena, found->right != NO_CATEGORY ? binary : unary,
                    *found);
    }
    search->found.count = 0;
}

static bool search_schema(Search *search, const Inventory *inventory, const Schema *schema) {
    Arena arena = {0};
    Matcher matcher = {&arena, inventory, .is_built_in = schema->is_built_in};
    read_schema(&matcher, schema->syntax);
    bool fits = find_matches(search, &matcher);
    arena_free(&arena);
    if (fits && search->found.count == 0 && !schema->is_built_in) {
        diagnose_warning(search->declarations->diagnostics, schema->mention->span, "schema-unused",
                         "`%s` has no instance among this parser's categories",
                         schema->syntax->slots[0]->text);
    }
    if (fits && schema->shares_pass && search->found.count > 1) {
        qsort(search->found.items, search->found.count, sizeof(Production), compare_premises);
    }
    return fits;
}

bool instances_find(Declarations *declarations, const Inventory *inventory, Schemas schemas,
                    Productions *binary, Productions *unary) {
    Search search = {.declarations = declarations};
    bool fits = true;
    for (size_t i = 0; fits && i < schemas.count; i++) {
        fits = search_schema(&search, inventory, &schemas.items[i]);
        if (fits && (i + 1 == schemas.count || !schemas.items[i + 1].shares_pass)) {
            keep_new(&search, binary, unary);
            fits = binary->count + unary->count <= LIMIT_PRODUCTIONS;
        }
        if (!fits) {
            bool is_slow = search.work > LIMIT_SCHEMA_WORK;
            diagnose_error(
                declarations->diagnostics, schemas.items[i].mention->span, "inventory-limit",
                "over %zu categories, the rules up to this one %s; lower `depth`, or "
                "take fewer atoms",
                inventory->categories.count,
                is_slow ? text_format(declarations->arena, "take more than %d steps to match",
                                      LIMIT_SCHEMA_WORK)
                        : text_format(declarations->arena, "have more than %d instances",
                                      LIMIT_PRODUCTIONS));
        }
    }
    arena_free(&search.scratch);
    return fits;
}
