// What each pass makes of a model. The other tests of the IR show that they keep its meaning.
#include "ir/expression.h"
#include "ir/validate.h"
#include "tests/support/ir_check.h"
#include "tests/support/test.h"

static const char *program_of(Arena *arena, const char *steps) {
    return text_format(arena,
                       "object Row : FinSet 3\nobject Group : FinSet 2\n"
                       "program p(x : Tensor[Real]([Row]), g : Tensor[Int]([Row])) : Row -> Row\n"
                       "    sample a : Group <- Normal(loc=0.0, scale=1.0)\n%s    return a\n",
                       steps);
}

static const char *prepared_text(Arena *arena, IrProfile profile, int base, const char *steps) {
    const char *source = program_of(arena, steps);
    test_ir_agrees(arena, source, NULL);
    profile.index_base = base;
    return test_ir_text(arena, test_ir_prepare(arena, test_ir_lower(arena, source), &profile));
}

static void a_plain_model_gains_no_temporaries(void **state) {
    assert_string_equal(
        prepared_text(test_arena(state), RICH_PROFILE, 0,
                      "    sample s <- HalfNormal(scale=1.0)\n"
                      "    let unused = exp(s)\n"
                      "    let m = a[g] * 1.0 + s * x\n"
                      "    observe y : Row <- Normal(loc=m, scale=s)\n"
                      "    score pull = -sum(a * a)\n"),
        "model p\n"
        "    input x : Real[Row:3] (data)\n"
        "    input g : Int[Row:3] from 0 to 1 (data)\n"
        "    input y : Real[Row:3] (observation)\n"
        "    sample a : Real[Group:2] ~ Normal(loc=0.0, scale=1.0) for i in Group:2\n"
        "    sample s : Real from 0.0 ~ HalfNormal(scale=1.0)\n"
        "    let m : Real[Row:3] = a[g[r]] + (s * x[r]) for r in Row:3\n"
        "    observe y = y[r] ~ Normal(loc=m[r], scale=s) for r in Row:3\n"
        "    score pull = -sum(i in Group:2: a[i] * a[i])\n"
        "    return a\n");
}

static void counting_from_one_shifts_a_map_once(void **state) {
    assert_contains(prepared_text(test_arena(state), RICH_PROFILE, 1,
                                  "    let m = a[g] + a[0]\n"
                                  "    let d = factor n : Group in x[n + 1] * real(n)\n"
                                  "    score s = sum(m * d[g])\n"),
                    "    let g_index : Int[Row:3] = g[r] + 1 for r in Row:3\n"
                    "    let m : Real[Row:3] = a[g_index[r]] + a[1] for r in Row:3\n"
                    "    let d : Real[Group:2] = x[n + 1] * real(n - 1) for n in Group:2\n"
                    "    score s = sum(r in Row:3: m[r] * d[g_index[r]])\n");
}

static void a_reduction_leaves_the_loops_that_it_does_not_read(void **state) {
    assert_contains(prepared_text(test_arena(state), RICH_PROFILE, 0,
                                  "    let m = x / sum(exp(a))\n    score s = max(m)\n"),
                    "    let m_sum : Real = sum(i in Group:2: exp(a[i]))\n"
                    "    let m : Real[Row:3] = x[r] / m_sum for r in Row:3\n");
}

static void only_costly_repeats_are_shared(void **state) {
    assert_contains(
        prepared_text(test_arena(state), RICH_PROFILE, 0,
                      "    let m = exp(a + 1.0) / (1.0 + exp(a + 1.0))\n"
                      "    let n = (m + 1.0) * (m + 1.0) + log(2.0) * log(2.0)\n"
                      "    score s = sum(n)\n"),
        "    let m_shared : Real[Group:2] = exp(a[i] + 1.0) for i in Group:2\n"
        "    let m : Real[Group:2] = m_shared[i] / (1.0 + m_shared[i]) for i in Group:2\n"
        "    let n : Real[Group:2] = ((m[i] + 1.0) * (m[i] + 1.0)) + ");
}

static void a_deep_expression_is_split(void **state) {
    Arena *arena = test_arena(state);
    Buffer steps = {.arena = arena};
    buffer_add(&steps, "    let m = x");
    for (int i = 0; i < 200; i++) {
        buffer_format(&steps, " %c %d.5 * a[g]", i % 2 == 0 ? '+' : '-', i);
    }
    buffer_add(&steps, "\n    observe y : Row <- Normal(loc=m, scale=1.0)\n");
    assert_contains(prepared_text(arena, RICH_PROFILE, 1, buffer_text(&steps)), "let m_part_4 :");
}

static void a_written_out_family_tests_only_what_is_not_evident(void **state) {
    const char *text = prepared_text(test_arena(state), BARE_PROFILE, 0,
                                     "    sample rate <- Exponential(rate=1.0)\n"
                                     "    observe y : Row <- Exponential(rate=rate)\n");
    assert_contains(text, "    sample rate : Real from 0.0\n    score rate@prior = -rate\n"
                          "    score y = log(rate) - (rate * y[r]) for r in Row:3\n");
}

static void names_are_made_legal_and_distinct(void **state) {
    Arena *arena = test_arena(state);
    const char *source = "object Kind : FinSet 2\n"
                         "program inner : Kind -> Kind\n"
                         "    sample z <- Normal(loc=0.0, scale=1.0)\n"
                         "    let mu = 2.0 * z\n    return mu\n"
                         "program p : Kind -> Kind\n"
                         "    sample t <- inner\n"
                         "    let a <- inner()\n    let b <- inner()\n"
                         "    sample t__z <- Normal(loc=t, scale=1.0)\n"
                         "    sample lambda : Kind <- Normal(loc=a, scale=1.0)\n"
                         "    let lambda_ = b\n    let _x = lambda_\n    let i = _x\n"
                         "    let mu = factor k : Kind in i + real(k)\n"
                         "    return mu\n";
    const IrModel *model = test_ir_prepare(arena, test_ir_lower(arena, source), &BARE_PROFILE);
    Buffer names = {.arena = arena};
    VECTOR_EACH (statement, &model->body) {
        if (statement->variable != NULL && statement->variable->origin != ORIGIN_TEMPORARY) {
            buffer_format(&names, "%s=%s ", statement->variable->name,
                          model->variable_names[statement->variable->id]);
        }
    }
    assert_string_equal(buffer_text(&names),
                        "t$z=t__z_2 t=t z=z mu=mu_2 a=a z@1=z_at_1 mu=mu_3 b=b t__z=t__z "
                        "lambda=lambda_ lambda_=lambda__2 _x=v__x i=i mu=mu ");
    assert_string_equal(model->body.items[0].label, "t__z_");
    assert_string_equal(model->body.items[0].address, "t$z");
}

static void a_discrete_latent_is_refused_with_a_remedy(void **state) {
    Arena *arena = test_arena(state);
    IrProfile profile = RICH_PROFILE;
    profile.discrete_latents = false;
    const char *text = test_ir_refusal(arena,
                                       program_of(arena, "    sample z <- Bernoulli(probs=0.5)\n"
                                                         "    sample n <- Poisson(rate=1.0)\n"),
                                       &profile);
    assert_contains(text, "5: error[qiec:capability:sample:discrete-latent:p]");
    assert_contains(text, "`marginalize z <- Bernoulli(...)`");
    assert_contains(text, "6: error[qiec:capability:sample:discrete-latent:p]");

    text =
        test_ir_refusal(arena,
                        "object Row : FinSet 3\nprogram coin : Row -> Row\n"
                        "    sample z <- Bernoulli(probs=0.5)\n    let r = real(z)\n    return r\n"
                        "program p : Row -> Row\n    sample theta <- coin\n    return theta\n",
                        &profile);
    assert_contains(text, "`theta$z` is drawn from Bernoulli; sum it out with `marginalize z <-");
}

static bool lacks_tan(Primitive primitive) {
    return primitive != PRIMITIVE_TAN;
}

static void a_missing_primitive_is_refused_only_if_it_is_needed(void **state) {
    Arena *arena = test_arena(state);
    IrProfile profile = RICH_PROFILE;
    profile.has_primitive = lacks_tan;
    assert_contains(
        test_ir_refusal(arena, program_of(arena, "    score s = tan(a[0])\n"), &profile),
        "5: error[qiec:capability:primitive:tan:p]: `s` needs `tan`, which Rich");
    assert_lacks(prepared_text(arena, profile, 0, "    let s = tan(a[0])\n"), "tan(");
}

typedef void Damage(Arena *arena, IrStatement *statements);

static void read_before_definition(Arena *arena, IrStatement *statements) {
    statements[1].value = ir_read_at(arena, statements[1].variable, statements[1].indices);
}

static void leave_index_unbound(Arena *arena, IrStatement *statements) {
    statements[1].value = ir_read_at(arena, statements[0].variable, statements[0].indices);
}

static void confuse_axes(Arena *arena, IrStatement *statements) {
    statements[1].value = ir_read_at(arena, statements[0].variable, statements[1].indices);
}

static void drop_subscript(Arena *arena, IrStatement *statements) {
    statements[1].value = ir_read(arena, statements[0].variable, (IrExpressions){0});
}

static void mix_elements(Arena *arena, IrStatement *statements) {
    statements[1].value = IR_APPLY_TO(arena, ADD, ir_integer(arena, 2), statements[1].value);
}

static void bind_index_twice(Arena *arena, IrStatement *statements) {
    statements[1].value =
        ir_reduce(arena, PRIMITIVE_SUM, statements[1].indices.items[0], statements[1].value);
}

static void score_a_law(Arena *arena, IrStatement *statements) {
    statements[1].value = IR_APPLY_TO(arena, EXP, statements[0].law);
}

static void repeat_label(Arena *arena, IrStatement *statements) {
    statements[2].label = text_keep(arena, statements[0].label);
}

static void the_validator_finds_damage(void **state) {
    static const struct {
        Damage *damage;
        const char *problem;
    } DAMAGES[] = {
        {read_before_definition, "at `m`: what is read is defined"},
        {leave_index_unbound, "an index is bound"},
        {confuse_axes, "an index fits the axis"},
        {drop_subscript, "a subscript for each axis"},
        {mix_elements, "the wanted element"},
        {bind_index_twice, "bound inside itself"},
        {score_a_law, "no array or law stands for a scalar"},
        {repeat_label, "labels are distinct"},
    };
    Arena *arena = test_arena(state);
    const char *source =
        program_of(arena, "    let m = a[g]\n    observe y : Row <- Normal(loc=m, scale=1.0)\n");
    for (size_t i = 0; i < COUNT_OF(DAMAGES); i++) {
        const IrModel *model = test_ir_lower(arena, source);
        DAMAGES[i].damage(arena, model->body.items);
        assert_contains(ir_validate(arena, model), DAMAGES[i].problem);
    }
}

static void the_validator_finds_broken_promises(void **state) {
    Arena *arena = test_arena(state);
    const IrModel *lowered = test_ir_lower(
        arena, program_of(arena, "    let m = a[g] / sum(a)\n    score s = sum(m)\n"));
    IrModel model = *test_ir_prepare(arena, lowered, &RICH_PROFILE);
    assert_contains(ir_validate_prepared(arena, &model, &BARE_PROFILE), "laws are native");
    IrModel unhoisted = model;
    unhoisted.body = lowered->body;
    const char **names = model.variable_names;
    names[lowered->body.items[2].variable->id] = "s";
    assert_contains(ir_validate_prepared(arena, &unhoisted, &RICH_PROFILE), "a reduction reads");
    names[0] = names[1];
    assert_contains(ir_validate_prepared(arena, &model, &RICH_PROFILE), "names are distinct");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_plain_model_gains_no_temporaries),
        ARENA_TEST(counting_from_one_shifts_a_map_once),
        ARENA_TEST(a_reduction_leaves_the_loops_that_it_does_not_read),
        ARENA_TEST(only_costly_repeats_are_shared),
        ARENA_TEST(a_deep_expression_is_split),
        ARENA_TEST(a_written_out_family_tests_only_what_is_not_evident),
        ARENA_TEST(names_are_made_legal_and_distinct),
        ARENA_TEST(a_discrete_latent_is_refused_with_a_remedy),
        ARENA_TEST(a_missing_primitive_is_refused_only_if_it_is_needed),
        ARENA_TEST(the_validator_finds_damage),
        ARENA_TEST(the_validator_finds_broken_promises),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
