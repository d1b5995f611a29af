// Every row of the catalogue, written out for a target that lacks it, agrees with the machine.
#include <math.h>

#include "tests/support/ir_check.h"
#include "tests/support/test.h"

// By the rank of the event.
static const char *const PLATES[] = {"", " [over=Dim]", " [over=[Dim, Dim], iid_over=Row]"};

// `part` is between 0 and 1, but not evidently so.
static const char *program_of(Arena *arena, const char *steps) {
    return text_format(arena,
                       "object Row : FinSet 4\nobject Dim : FinSet 3\nprogram p : Row -> Row\n"
                       "    sample e <- Normal(loc=0.0, scale=1.0)\n"
                       "    let part = 0.5 + 0.1 * sin(e)\n%s    return e\n",
                       steps);
}

static const char *argument_for(const Family *family, const FamilyParameter *parameter) {
    static const struct {
        const char *key, *argument;
    } ARGUMENTS[] = {
        {"high", "6.5"},
        {"reference", "1"},
        {"breaks", "[0.0, 0.5, 1.0]"},
        {"controls", "[[0.5, 1.5], [1.2, 0.8]]"},
        {"k", "[0.5, 1.5]"},
        {"kk", "[[2.0, 0.0], [part, 1.0]]"},
    };
    static const char *const BY_RANK[] = {"part", "[part, 1.5, 2.0]",
                                          "[[2.0, 0.0, 0.0], [0.0, part, 0.0], [0.0, 0.0, 3.0]]"};
    for (size_t i = 0; i < COUNT_OF(ARGUMENTS); i++) {
        if (text_equal(ARGUMENTS[i].key, parameter->name) ||
            text_equal(ARGUMENTS[i].key, parameter->axes)) {
            return ARGUMENTS[i].argument;
        }
    }
    if (text_equal(parameter->name, "df") && family->support.kind == SUPPORT_POSITIVE_DEFINITE) {
        return "4.5";
    }
    return parameter->constraint == CONSTRAINT_COUNT ? "7" : BY_RANK[strlen(parameter->axes)];
}

static const char *call_of(Arena *arena, const Family *family) {
    Buffer call = {.arena = arena};
    buffer_add(&call, family->name);
    for (size_t i = 0; i < family->parameter_count; i++) {
        const FamilyParameter *parameter = &family->parameters[i];
        buffer_format(&call, "%s%s=%s", i > 0 ? ", " : "(", parameter->name,
                      argument_for(family, parameter));
    }
    buffer_add(&call, ")");
    return buffer_text(&call);
}

static void every_family_is_written_out_as_it_is_defined(void **state) {
    IrProfile profiles[] = {BARE_PROFILE, STAND_IN_PROFILE, DEFINING_PROFILE};
    Arena *arena = test_arena(state);
    const Family *family;
    for (size_t i = 0; (family = family_at(i)) != NULL; i++) {
        const char *draw = text_format(arena, "Row <- %s%s\n", call_of(arena, family),
                                       PLATES[strlen(family->event)]);
        // A latent with atoms has no density for a stand-in to take out.
        const char *latent =
            family->atom == NULL ? text_format(arena, "    sample x : %s", draw) : "";
        const char *source =
            program_of(arena, text_format(arena, "%s    observe y : %s", latent, draw));
        for (size_t j = 0; j < COUNT_OF(profiles); j++) {
            profiles[j].index_base = (int)((i + j) % 2);
            assert_true(isfinite(test_ir_agrees_for(arena, source, NULL, &profiles[j])));
        }
    }
}

static const char *type_of(Arena *arena, const FamilyParameter *parameter) {
    Buffer extents = {.arena = arena};
    for (const char *letter = parameter->axes; *letter != '\0'; letter++) {
        buffer_format(&extents, "%s%d", extents.size > 0 ? ", " : "", *letter >= 'a' ? 2 : 3);
    }
    return extents.size > 0 ? text_format(arena, "Tensor[Real]([%s])", buffer_text(&extents))
           : parameter->constraint == CONSTRAINT_COUNT ? "Int"
                                                       : "Real";
}

static void inputs_are_simulated_for_every_parameter(void **state) {
    Arena *arena = test_arena(state);
    const Family *family;
    for (size_t i = 0; (family = family_at(i)) != NULL; i++) {
        Buffer header = {.arena = arena};
        Buffer call = {.arena = arena};
        for (size_t j = 0; j < family->parameter_count; j++) {
            const FamilyParameter *parameter = &family->parameters[j];
            const char *comma = j > 0 ? ", " : "";
            buffer_format(&header, "%sp%zu : %s", comma, j, type_of(arena, parameter));
            buffer_format(&call, "%s%s=p%zu", comma, parameter->name, j);
        }
        const char *source = text_format(
            arena,
            "object Row : FinSet 4\nobject Dim : FinSet 3\nprogram p(%s) : Row -> Row\n"
            "    observe y : Row <- %s(%s)%s\n    return p0\n",
            buffer_text(&header), family->name, buffer_text(&call), PLATES[strlen(family->event)]);
        assert_true(isfinite(test_ir_agrees_for(arena, source, NULL, &RICH_PROFILE)));
    }
}

// The target has the special functions, whose definitions are tested apart.
static double observe_with(Arena *arena, const Family *family, const char *options,
                           const char *data) {
    IrProfile profile = DEFINING_PROFILE;
    profile.law_style = LAWS_AS_SCORES;
    profile.index_base = 1;
    const char *steps =
        text_format(arena, "    observe y : Row <- %s [%s]\n", call_of(arena, family), options);
    return test_ir_agrees_for(arena, program_of(arena, steps), data, &profile);
}

static void every_family_is_censored_and_truncated(void **state) {
    static const char *const OPTIONS[] = {"", ", trunc_lower=0.25", ", trunc_upper=2.5",
                                          ", trunc_lower=-1.0, trunc_upper=2.0",
                                          ", trunc_lower=0.62, trunc_upper=2.0, weights=0.5"};
    Arena *arena = test_arena(state);
    const Family *family;
    for (size_t i = 0; (family = family_at(i)) != NULL; i++) {
        const char *data =
            family_element(family) == ELEMENT_INT
                ? "{'y': [1, 1, 1, 0], 'c': [0, -1, 1, 2], 'u': [0.0, -5.0, 0.0, 1.5]}"
                : "{'y': [0.7, 0.8, 0.65, 0.75], 'c': [0, -1, 1, 2], 'u': [0.0, -5.0, 0.0, 0.9]}";
        for (size_t j = 0; family->log_cdf != NULL && j < COUNT_OF(OPTIONS); j++) {
            const char *options = text_format(arena, "cens=c, cens_upper=u%s", OPTIONS[j]);
            assert_true(isfinite(observe_with(arena, family, options, data)));
        }
    }
}

static void a_censored_point_may_lie_outside_the_support(void **state) {
    Arena *arena = test_arena(state);
    const Family *family;
    for (size_t i = 0; (family = family_at(i)) != NULL; i++) {
        // Past pi, the tails of VonMises are an error.
        if (family->log_cdf != NULL && !family_is(family, "VonMises", NULL)) {
            observe_with(arena, family, "cens=c, cens_upper=u",
                         "{'y': [-2, 9, -1, 0], 'c': [1, -1, 2, 2], 'u': [0, 0, 9, 8]}");
            observe_with(arena, family, "cens=-1", "{'y': [-1, 1, 1, 1]}");
            observe_with(arena, family, "cens=1", "{'y': [8, 1, 1, 1]}");
        }
    }
}

static bool has_only_undefined(Primitive primitive) {
    return primitive_info(primitive)->definition == NULL;
}

static void incomplete_functions_are_written_out_as_quadratures(void **state) {
    Arena *arena = test_arena(state);
    const char *source = program_of(
        arena, "    observe y : Row <- Gamma(concentration=part, rate=3.0) [cens=c]\n"
               "    observe z : Row <- Beta(concentration1=part, concentration0=1.5) [cens=c]\n");
    IrProfile profile = BARE_PROFILE;
    profile.has_primitive = has_only_undefined;
    for (profile.index_base = 0; profile.index_base <= 1; profile.index_base++) {
        assert_true(isfinite(test_ir_agrees_for(arena, source, NULL, &profile)));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_family_is_written_out_as_it_is_defined),
        ARENA_TEST(inputs_are_simulated_for_every_parameter),
        ARENA_TEST(every_family_is_censored_and_truncated),
        ARENA_TEST(a_censored_point_may_lie_outside_the_support),
        ARENA_TEST(incomplete_functions_are_written_out_as_quadratures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
