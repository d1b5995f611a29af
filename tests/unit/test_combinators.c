// Composed families: what a call becomes, that the IR scores it as the machine does, and that it
// survives being stored. tests/numeric/test_combinators.py holds the machine against SciPy.
#include "ir/serial.h"
#include "qiec/combinator.h"
#include "qiec/serial.h"
#include "tests/support/compile.h"
#include "tests/support/ir_check.h"
#include "tests/support/test.h"

#define NORMAL "Normal(loc=m, scale=s)"
#define GAMMA "Gamma(concentration=s, rate=2)"
#define HURDLE "HurdleGamma(zero_prob=0.3, concentration=2, rate=s)"
#define ENTRIES(base) "Independent(base=" base ", reinterpreted_batch_ndims=1)"
#define PAIR(first, second) "Mixture(weights=[s, 2], components=[" first ", " second "])"

static const char *program_of(Arena *arena, const char *steps) {
    return text_format(
        arena,
        "object Row : FinSet 2\nobject Dim : FinSet 3\nobject Out : Real 1\n"
        "morphism curve : Dim -> Out ~ GP\n"
        "morphism noise : Out -> Out ~ Truncate(base=Cauchy(loc=0, scale=2), low=-3)\n"
        "program p : Row -> Row\n"
        "    sample m <- Normal(loc=0.0, scale=0.5)\n"
        "    sample s <- Uniform(low=1.0, high=2.0)\n"
        "    sample v : Dim <- Uniform(low=0.1, high=0.9)\n"
        "    sample r : Row <- Uniform(low=0.1, high=0.9)\n"
        "%s    return (m, s, v, r)\n",
        steps);
}

static const QiecDraw *draw_of(Arena *arena, const char *step) {
    const QiecBody *body =
        &test_compile(arena, program_of(arena, text_format(arena, "    observe y %s\n", step)))
             ->default_entry->body;
    return &body->items[body->count - 1].observe->draw;
}

static void a_call_that_equals_a_row_becomes_it(void **state) {
    static const char *const ROWS[][2] = {
        {"<- Normalize(base=" GAMMA ")", "Gamma"},
        {"<- Pushforward(base=" GAMMA ", bijector=Identity)", "Gamma"},
        {"<- Pushforward(base=" GAMMA ", bijector=Log)", "LogGamma"},
        {"<- Transformed(base=" NORMAL ", transforms=Exp)", "LogNormal"},
        {"<- Restrict(base=" NORMAL ", low=0, high=r)", "TruncatedNormal"},
        {"<- Restrict(base=" ENTRIES("Normal(loc=v, scale=s)") ", low=0, high=1)",
         "TruncatedNormal"},
        {"<- curve", "MultivariateNormal"},
    };
    for (size_t i = 0; i < COUNT_OF(ROWS); i++) {
        assert_ptr_equal(draw_of(test_arena(state), ROWS[i][0])->family, family_find(ROWS[i][1]));
    }
}

static void an_outermost_independent_ends_the_plate(void **state) {
    static const struct {
        const char *step, *plate;
        size_t batch_rank;
    } PLATES[] = {
        {"<- " ENTRIES("Normal(loc=v, scale=s)"), "[Dim:3]", 0},
        {": Dim <- " ENTRIES("Normal(loc=v, scale=s)"), "[Dim:3]", 0},
        {": Row <- " ENTRIES("Normal(loc=v, scale=s)"), "[Row:2, Dim:3]", 1},
        {"<- " ENTRIES("Normal(loc=v, scale=s)") " [iid_over=Row]", "[Row:2, Dim:3]", 1},
        {": Row <- " ENTRIES("Normal(loc=v, scale=s)") " [over=Dim]", "[Row:2, Dim:3]", 1},
        {": Dim <- " ENTRIES("Dirichlet(concentration=[[1, 2], [3, 4]])"), "[Dim:3, 2]", 1},
    };
    Arena *arena = test_arena(state);
    for (size_t i = 0; i < COUNT_OF(PLATES); i++) {
        const QiecDraw *draw = draw_of(arena, PLATES[i].step);
        assert_null(draw->family->composed);
        assert_string_equal(qiec_shape_text(arena, draw->plate), PLATES[i].plate);
        assert_int_equal(draw->batch_rank, PLATES[i].batch_rank);
    }
}

static void a_latent_is_declared_within_its_least_interval(void **state) {
    static const char *const BOUNDS[][2] = {
        {"Restrict(base=" GAMMA ", low=-1, high=4)", "z : Real from 0.0 to 4.0 ~"},
        {"Restrict(base=Poisson(rate=s), low=1.5, high=4, upper_closed=false)",
         "z : Int from 2 to 3 ~"},
        {PAIR("Uniform(low=1, high=2)", "Beta(concentration1=s, concentration0=s)"),
         "z : Real from 0.0 to 2.0 ~"},
        {PAIR(GAMMA, NORMAL), "z : Real ~"},
        {"Transformed(base=Cauchy(loc=m, scale=s), transforms=Sigmoid)",
         "z : Real from 0.0 to 1.0 ~"},
        {"Transformed(base=HalfCauchy(scale=s), transforms=Log)", "z : Real ~"},
        {"Transformed(base=Restrict(base=" NORMAL ", low=0), transforms=Log)", "z : Real ~"},
    };
    Arena *arena = test_arena(state);
    for (size_t i = 0; i < COUNT_OF(BOUNDS); i++) {
        const char *source =
            program_of(arena, text_format(arena, "    sample z <- %s\n", BOUNDS[i][0]));
        assert_contains(test_ir_text(arena, test_ir_lower(arena, source)), BOUNDS[i][1]);
    }
}

static const char *const STEPS[] = {
    "sample z : Row <- Restrict(base=" GAMMA ", low=r, high=4)",
    "sample z <- Transformed(base=Restrict(base=noise, low=0.5, high=9), transforms=Log)",
    "sample z <- Restrict(base=Transformed(base=Logistic(loc=m, scale=s), transforms=Sigmoid), "
    "low=0.2)",
    "sample z <- Restrict(base=GeneralizedExtremeValue(loc=0, scale=s, concentration=m), high=1)",
    "sample z <- " PAIR(ENTRIES("Uniform(low=v, high=s)"),
                        ENTRIES("Gamma(concentration=v, rate=1)")),
    "sample z <- " PAIR("Dirichlet(concentration=v)", "Dirichlet(concentration=2)"),
    "sample z : Row <- Restrict(base=" ENTRIES("Laplace(loc=v, scale=s)") ", low=r)",
    "observe y : Row <- " PAIR("Truncated(base=" NORMAL ", low=-1, high=r)", HURDLE),
    "observe y : Row <- Restrict(base=" HURDLE ", low=0, high=3, lower_closed=false)",
    "observe y : Row <- " PAIR("PointMass(value=2)",
                               "Transformed(base=" HURDLE ", transforms=Softplus)"),
    "observe y : Row <- " PAIR("PointMass(value=0)",
                               NORMAL) " [cens=c, cens_upper=9, trunc_lower=0, weights=r]",
    "observe y : Row <- Restrict(base=" PAIR("Categorical(probs=v)",
                                             "PointMass(value=-1)") ", high=1) [cens=1]",
    "observe y : Row <- Mixture(weights=w, components=[PointMass(value=k), Poisson(rate=r)])",
    "observe y : Row <- " PAIR("PointMass(value=true)", "Bernoulli(probs=r)"),
    "observe y : Row <- " PAIR(ENTRIES("Bernoulli(logits=v)"),
                               "PointMass(value=[true, false, true])"),
    "observe y <- " PAIR(ENTRIES("Categorical(probs=[[1, 2], [2, 1], [0, 1]])"),
                         ENTRIES("Poisson(rate=v)")),
    "observe y <- " PAIR("Multinomial(total_count=3, probs=v)", "OneHotCategorical(probs=v)"),
    "observe y <- " PAIR("curve", ENTRIES("Normal(loc=v, scale=s)")),
    "marginalize z : Dim <- Categorical(probs=v) [over=Row]\n"
    "        observe y : Row <- Restrict(base=Gumbel(loc=v[z], scale=s), low=r)",
    "let d = Independent(Restrict(Normal(v, s), 0.0), 1)\n"
    "    let e = Mixture([s, 1.0], [d, PointMass(v)])\n"
    "    score t = weight_value(log_prob(e, 2.0 * v)) - 3.0 * weight_value(log_mass(e))",
    "let d = Laplace(m, s)\n"
    "    score t = sum(factor i : Row in weight_value(log_mass(Restrict(d, r[i], 3.0))))\n"
    "    observe y <- Truncate(base=d, high=s)",
};

static const char *source_of(Arena *arena, size_t step) {
    return program_of(arena, text_format(arena, "    %s\n", STEPS[step]));
}

static void the_ir_agrees_with_the_machine(void **state) {
    for (size_t i = 0; i < COUNT_OF(STEPS); i++) {
        Arena *arena = test_arena(state);
        ArenaMark mark = arena_mark(arena);
        test_ir_agrees(arena, source_of(arena, i), NULL);
        arena_rewind(arena, mark);
    }
}

static void a_stored_family_is_composed_again(void **state) {
    Arena *arena = test_arena(state);
    for (size_t i = 0; i < COUNT_OF(STEPS); i++) {
        const QiecModule *module = test_compile(arena, source_of(arena, i));
        assert_string_equal(test_module_text(arena, qiec_decode(arena, qiec_encode(arena, module))),
                            test_module_text(arena, module));
        const IrModel *model = test_ir_lower(arena, source_of(arena, i));
        const IrModel *stored = ir_decode(arena, ir_encode(arena, model, true));
        assert_non_null(stored);
        assert_string_equal(test_ir_text(arena, test_ir_prepare(arena, stored, &RICH_PROFILE)),
                            test_ir_text(arena, test_ir_prepare(arena, model, &RICH_PROFILE)));
    }
}

static void a_dump_shows_the_call(void **state) {
    Arena *arena = test_arena(state);
    const char *source = program_of(
        arena, "    observe y <- " PAIR("Truncated(base=" GAMMA ", low=1, high=2)",
                                        "Pushforward(base=Restrict(base=" NORMAL
                                        ", low=0, lower_closed=false), bijector=Exp)") "\n");
    const char *call =
        "components=[Truncated(base=Gamma(concentration=s, rate=2.0), low=1.0, high=2.0), "
        "Transformed(base=Restrict(base=Normal(loc=m, scale=s), low=0.0, lower_closed=false), "
        "transforms=Exp)]))";
    assert_contains(test_module_text(arena, test_compile(arena, source)), call);
    assert_contains(test_ir_text(arena, test_ir_lower(arena, source)), call);
}

static void equal_laws_share_a_family(void **state) {
    Arena *arena = test_arena(state);
    const char *source =
        program_of(arena, "    observe a <- Restrict(base=" GAMMA ", low=1)\n"
                          "    observe b : Row <- Truncate(base=" GAMMA ", low=r)\n"
                          "    observe c <- Restrict(base=" GAMMA ", high=1)\n");
    const IrModel *model = test_ir_prepare(arena, test_ir_lower(arena, source), &DEFINING_PROFILE);
    size_t count = 0;
    VECTOR_EACH (law, &model->laws) {
        count += text_equal((*law)->family->name, "Restrict_Gamma");
    }
    assert_int_equal(count, 2);
}

static size_t written_size(Arena *arena, size_t components) {
    Buffer step = {.arena = arena};
    for (size_t i = 0; i < components; i++) {
        buffer_add(&step, i > 0 ? ", " : "<- Restrict(base=Mixture(weights=w, components=[");
        buffer_add(&step, "Truncated(base=" GAMMA ", low=1, high=2)");
    }
    buffer_add(&step, "]), low=m)");
    const Family *family = draw_of(arena, buffer_text(&step))->family;
    return strlen(family->log_density) + strlen(family->log_cdf) + strlen(family->draw);
}

static void formulas_grow_as_the_tree_does(void **state) {
    Arena *arena = test_arena(state);
    assert_true(written_size(arena, 80) < 9 * written_size(arena, 10));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_call_that_equals_a_row_becomes_it),
        ARENA_TEST(an_outermost_independent_ends_the_plate),
        ARENA_TEST(a_latent_is_declared_within_its_least_interval),
        ARENA_TEST(the_ir_agrees_with_the_machine),
        ARENA_TEST(a_stored_family_is_composed_again),
        ARENA_TEST(a_dump_shows_the_call),
        ARENA_TEST(equal_laws_share_a_family),
        ARENA_TEST(formulas_grow_as_the_tree_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
