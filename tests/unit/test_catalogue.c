// The catalogue's rows and the definitions of primitives are well formed.
#include <math.h>

#include "qiec/formula.h"
#include "tests/support/test.h"

static const QiecType *type_with_axes(Arena *arena, QiecElement element, const char *axes) {
    QiecShape shape = {0};
    for (const char *letter = axes; *letter != '\0'; letter++) {
        const QiecAxis *axis = qiec_axis_unnamed(arena, *letter >= 'a' ? 2 : 3);
        shape = qiec_shape_join(arena, shape, qiec_shape_of(arena, axis));
    }
    return qiec_tensor_type(arena, element, shape);
}

static const QiecType **types_of(Arena *arena, const Family *family, QiecElement point) {
    size_t count = family->parameter_count;
    const QiecType **types = ARENA_ARRAY(arena, const QiecType *, count + 1);
    for (size_t i = 0; i < count; i++) {
        const FamilyParameter *parameter = &family->parameters[i];
        QiecElement element =
            parameter->constraint == CONSTRAINT_COUNT ? ELEMENT_INT : ELEMENT_REAL;
        types[i] = type_with_axes(arena, element, parameter->axes);
    }
    types[count] = type_with_axes(arena, point, family->event);
    return types;
}

static void assert_formula(Arena *arena, const Family *family, const char *text, QiecElement point,
                           QiecElement result) {
    if (text == NULL) {
        return;
    }
    const Formula *formula = formula_of_family(arena, family, text, types_of(arena, family, point));
    if (formula == NULL || !qiec_type_is_scalar(formula->body->type, result)) {
        fail_msg("%s: %s", family_signature(arena, family), text);
    }
}

static void every_formula_of_a_family_has_its_type(void **state) {
    Arena *arena = test_arena(state);
    const Family *family;
    for (size_t i = 0; (family = family_at(i)) != NULL; i++) {
        QiecElement element = family_element(family);
        assert_non_null(family->log_density);
        bool has_tails = family->event[0] == '\0' && element != ELEMENT_BOOL;
        assert_true((family->log_cdf != NULL) == has_tails &&
                    (family->log_ccdf != NULL) == has_tails);
        assert_formula(arena, family, family->log_density, element, ELEMENT_REAL);
        assert_formula(arena, family, family->condition, element, ELEMENT_BOOL);
        assert_formula(arena, family, family->support.lower, element, ELEMENT_REAL);
        assert_formula(arena, family, family->atom, element, ELEMENT_BOOL);
        bool counted = text_equal(family->support.upper, "total_count");
        assert_formula(arena, family, family->support.upper, element,
                       counted ? ELEMENT_INT : ELEMENT_REAL);
        for (QiecElement point = element; point <= ELEMENT_REAL; point++) {
            assert_formula(arena, family, family->log_cdf, point, ELEMENT_REAL);
            assert_formula(arena, family, family->log_ccdf, point, ELEMENT_REAL);
        }
    }
}

static void every_recipe_gives_a_draw(void **state) {
    Arena *arena = test_arena(state);
    const Family *family;
    for (size_t i = 0; (family = family_at(i)) != NULL; i++) {
        const QiecType **types = types_of(arena, family, family_element(family));
        const Recipe *recipe = recipe_of_family(arena, family, types);
        if (recipe == NULL ||
            !qiec_type_equal(recipe->formula.body->type, types[family->parameter_count])) {
            fail_msg("%s", family_signature(arena, family));
        }
    }
}

static void every_definition_of_a_primitive_parses(void **state) {
    Arena *arena = test_arena(state);
    for (size_t i = 0; i < PRIMITIVE_COUNT; i++) {
        const PrimitiveInfo *info = primitive_info(i);
        QiecElement element = info->signature[0] == 'I' ? ELEMENT_INT : ELEMENT_REAL;
        const QiecType *types[] = {
            type_with_axes(arena, element, info->form == FORM_ROWWISE ? "K" : ""),
            qiec_scalar_type(element), qiec_scalar_type(element)};
        if ((formula_of_primitive(arena, i, types) == NULL) != (info->definition == NULL)) {
            fail_msg("%s", info->name);
        }
    }
}

static void a_faulty_formula_gives_nothing(void **state) {
    Arena *arena = test_arena(state);
    const Family *normal = family_find("Normal");
    const char *const TEXTS[] = {
        "",          "loc +",  "location",         "log(loc",          "log()", "loc[0]", "a = ; a",
        "loc scale", "nil(x)", "u ~ uniform(); u", "factor k : K in x"};
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) {
        assert_null(
            formula_of_family(arena, normal, TEXTS[i], types_of(arena, normal, ELEMENT_REAL)));
    }
}

static void rows_of_one_name_are_adjacent(void **state) {
    Arena *arena = test_arena(state);
    const Family *family;
    for (size_t i = 0; (family = family_at(i)) != NULL; i++) {
        const Family *variant = family_find(family->name);
        while (variant != NULL && variant != family) {
            assert_string_not_equal(family_signature(arena, variant),
                                    family_signature(arena, family));
            variant = family_next_variant(variant);
        }
        assert_ptr_equal(variant, family);
    }
    assert_null(family_find("Gaussian"));
}

static void constraints_hold_at_their_edges(void **state) {
    (void)state;
    static const struct {
        Constraint constraint;
        bool admitted;
        size_t count;
        double entries[4];
    } CASES[] = {
        {CONSTRAINT_FINITE, false, 1, {INFINITY}},
        {CONSTRAINT_POSITIVE, false, 1, {0}},
        {CONSTRAINT_POSITIVE, false, 1, {NAN}},
        {CONSTRAINT_NONNEGATIVE, true, 1, {0}},
        {CONSTRAINT_PROBABILITY, true, 2, {0, 1}},
        {CONSTRAINT_OPEN_UNIT, false, 1, {1}},
        {CONSTRAINT_BELOW_ONE, false, 1, {1}},
        {CONSTRAINT_ABOVE_ZERO, false, 1, {0}},
        {CONSTRAINT_COUNT, false, 1, {2.5}},
        {CONSTRAINT_LOGITS, true, 2, {-INFINITY, 3}},
        {CONSTRAINT_LOGITS, false, 2, {-INFINITY, -INFINITY}},
        {CONSTRAINT_WEIGHTS, true, 2, {0, 7}},
        {CONSTRAINT_WEIGHTS, false, 2, {0, 0}},
        {CONSTRAINT_INCREASING, false, 3, {1, 2, 2}},
        {CONSTRAINT_POSITIVE_DEFINITE, true, 4, {2, 1, 1, 2}},
        {CONSTRAINT_POSITIVE_DEFINITE, false, 4, {2, 0, 1, 2}},
        {CONSTRAINT_POSITIVE_DEFINITE, false, 4, {1, 1, 1, 1}},
        {CONSTRAINT_LOWER_TRIANGULAR, true, 4, {1, 0, -5, 2}},
        {CONSTRAINT_LOWER_TRIANGULAR, false, 4, {1, 1, 0, 2}},
        {CONSTRAINT_LOWER_TRIANGULAR, false, 4, {1, 0, 0, -2}},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        if (constraint_admits(CASES[i].constraint, CASES[i].entries, CASES[i].count) !=
            CASES[i].admitted) {
            fail_msg("case %zu: %s", i, constraint_text(CASES[i].constraint));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_formula_of_a_family_has_its_type),
        ARENA_TEST(every_recipe_gives_a_draw),
        ARENA_TEST(every_definition_of_a_primitive_parses),
        ARENA_TEST(a_faulty_formula_gives_nothing),
        ARENA_TEST(rows_of_one_name_are_adjacent),
        cmocka_unit_test(constraints_hold_at_their_edges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
