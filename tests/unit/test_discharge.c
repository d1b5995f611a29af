// What discharging keeps, what it makes of it, and what it refuses.
#include <math.h>

#include "qiec/typing.h"
#include "tests/support/compile.h"
#include "tests/support/ir_check.h"
#include "tests/support/test.h"

// It takes 20 lines.
#define PRELUDE                                                                                    \
    "object Row : FinSet 3\n"                                                                      \
    "effect Tick\n    tick : Real -> Real\n    tock : Real -> Real\n"                              \
    "instance clock : Tick\ninstance cell : State[Real]\ninstance stop : Abort[Real]\n"            \
    "instance net : Compute[Real, Real]\n"                                                         \
    "family Chain : Type\n    constructor End : Chain\n"                                           \
    "    constructor Link : Real * Chain -> Chain\n"                                               \
    "handler holding for State[Real] : Real -> Real with (held : Real)\n"                          \
    "    get resumes 1 =>\n        resume(held)\n"                                                 \
    "    put(next) resumes 1 =>\n        resume() with (next)\n"                                   \
    "handler caught for Abort[Real] : Real -> Real\n"                                              \
    "    abort[a : Type](reserve) resumes 0 =>\n        return reserve\n\n"

// The declarations end with `main`, which the entry calls.
static const char *calling_main(Arena *arena, const char *declarations) {
    return text_format(arena,
                       PRELUDE "%sprogram p(x : Real) : Row -> Row\n"
                               "    let r <- main(x)\n    return r\n",
                       declarations);
}

static const char *lowered(Arena *arena, const char *source) {
    return test_ir_text(arena, test_ir_lower(arena, source));
}

static double result_at(Arena *arena, const char *source, double x) {
    const char *data = text_format(arena, "{'x': %.17g}", x);
    return test_ir_agrees_at(arena, source, data, "{}").results.items[0];
}

static const char *refusal(Arena *arena, const char *declarations) {
    return test_ir_refusal(arena, calling_main(arena, declarations), &RICH_PROFILE);
}

static void what_is_constant_leaves_nothing(void **state) {
    Arena *arena = test_arena(state);
    const char *source = calling_main(arena, "define add_up(n : Int) : Real !{cell} =\n"
                                             "    let total <- perform cell.get()\n"
                                             "    if n == 0 then\n        return total\n    else\n"
                                             "        perform cell.put(total + real(n))\n"
                                             "        add_up(n - 1)\n"
                                             "define main(x : Real) : Real !{} =\n"
                                             "    handle cell with holding(0.0) in\n"
                                             "        add_up(20000)\n");
    assert_contains(lowered(arena, source), "(scalar)\n    let r : Real = 200010000.0\n");
}

// Each round would double what follows it, if the arms did not meet again.
static void arms_meet_again(void **state) {
    static const char *const ROUNDS[] = {
        "    if x > real(n) then\n        perform cell.put(x)\n        return 1.0\n"
        "    else\n        perform cell.get()\n",
        "    if x > 0.0 then\n        if x > real(n) + 90.0 then\n"
        "            perform stop.abort[Real](x)\n        else\n            return 1.0\n"
        "    else\n        return 2.0\n",
        "    perform clock.tick(x - real(n))\n",
    };
    Arena *arena = test_arena(state);
    for (size_t i = 0; i < COUNT_OF(ROUNDS); i++) {
        const char *row = i == 0 ? "cell" : i == 1 ? "stop" : "clock";
        const char *handler = i == 0 ? "holding(0.5)" : i == 1 ? "caught" : "highest(0.0)";
        const char *source = calling_main(
            arena,
            text_format(arena,
                        "handler highest for Tick : Real -> Real with (best : Real)\n"
                        "    tock(v) resumes 1 =>\n        resume(v)\n"
                        "    tick(v) resumes 1 =>\n        if v > best then\n"
                        "            resume(v) with (v)\n        else\n            resume(best)\n"
                        "define turn(x : Real, n : Int) : Real !{%s} =\n%s"
                        "define turns(x : Real, n : Int) : Real !{%s} =\n"
                        "    if n == 0 then\n        return 0.0\n    else\n"
                        "        let one <- turn(x, n)\n        let rest <- turns(x, n - 1)\n"
                        "        return one + rest\n"
                        "define main(x : Real) : Real !{} =\n"
                        "    handle %s with %s in\n        turns(x, 60)\n",
                        row, ROUNDS[i], row, row, handler));
        assert_true(test_ir_lower(arena, source)->body.count < 1000);
        for (int x = -20; x < 200; x += 45) {
            result_at(arena, source, x + 0.5);
        }
    }
}

static void a_sample_may_follow_arms_that_have_met(void **state) {
    Arena *arena = test_arena(state);
    const char *source = calling_main(
        arena,
        "define law(x : Real) : Sampleable[Real] !{cell} =\n"
        "    if x > 0.0 then\n        perform cell.put(x)\n        return Normal(log(x), 1.0)\n"
        "    else\n        return Normal(0.0, 3.0)\n"
        "define main(x : Real) : Real !{random} =\n"
        "    handle cell with holding(0.0) in\n        let d <- law(x)\n"
        "        perform random.sample[Real](site(\"s\"), d)\n");
    const double log_root = 0.9189385332046727;
    assert_close(test_ir_agrees_at(arena, source, "{'x': 1}", "{'s': 2}").log_joint, -2 - log_root,
                 1e-12);
    assert_close(test_ir_agrees_at(arena, source, "{'x': -1}", "{'s': 3}").log_joint,
                 -0.5 - log(3) - log_root, 1e-12);
}

static void an_arm_asks_nothing_of_the_inputs(void **state) {
    Arena *arena = test_arena(state);
    const char *source =
        PRELUDE "program seen(n : Nat, y : Real) : Row -> Row\n"
                "    observe y <- Exponential(rate=1.0)\n    return y\n"
                "define maybe(i : Int, y : Real, v : Tensor[Real]([3])) : Real !{score} =\n"
                "    if i >= 0 then\n        let a <- seen(i, y)\n        return v[i]\n"
                "    else\n        return 7.0\n"
                "program p(i : Int, y : Real, v : Tensor[Real]([Row])) : Row -> Row\n"
                "    let r <- maybe(i, y, v)\n    return r\n";
    IrEvaluation skipped =
        test_ir_agrees_at(arena, source, "{'i': -4, 'y': -2, 'v': [1, 2, 3]}", "{}");
    assert_close(skipped.log_joint, 0, 0);
    assert_int_equal(skipped.infinite_measures, 0);
    assert_close(
        test_ir_agrees_at(arena, source, "{'i': 2, 'y': 2, 'v': [1, 2, 3]}", "{}").log_joint, -2,
        1e-12);
    assert_int_equal(test_ir_outcome(arena, source, "{'i': 3, 'y': 2, 'v': [1, 2, 3]}").outcome,
                     OUTCOME_GUARD_FAILED);
}

static void a_handler_may_drop_an_impossible_observation(void **state) {
    Arena *arena = test_arena(state);
    const char *source =
        calling_main(arena, "program seen(y : Real) : Row -> Row\n"
                            "    observe y <- Exponential(rate=1.0)\n    return y\n"
                            "handler deaf for Score : Real -> Real\n"
                            "    add(w) resumes 1 =>\n        resume()\n"
                            "define main(x : Real) : Real !{} =\n"
                            "    handle score with deaf in\n        seen(x)\n");
    assert_close(result_at(arena, source, -3), -3, 0);
}

// The type of a value with these axes, and JSON for one that no family takes.
static void add_nonsense(Arena *arena, const char *axes, QiecElement element, const char **type,
                         const char **json) {
    *type = qiec_element_name(element);
    *json = element == ELEMENT_BOOL ? "true" : "-7";
    for (size_t i = strlen(axes); i-- > 0;) {
        bool is_small = axes[i] >= 'a';
        *type = text_format(arena, "Tensor[%s]([%d])", *type, is_small ? 2 : 3);
        *json = text_format(arena, "[%s, %s%s%s]", *json, *json, is_small ? "" : ", ",
                            is_small ? "" : *json);
    }
}

// The observation is reached only if `on`, and it is given nonsense.
static void observe_in_vain(Arena *arena, const Family *family, const char *draw) {
    Buffer header = {.arena = arena};
    Buffer names = {.arena = arena};
    Buffer data = {.arena = arena};
    size_t count = family->parameter_count;
    for (size_t i = 0; i <= count; i++) {
        const FamilyParameter *parameter = i < count ? &family->parameters[i] : NULL;
        const char *name = i < count ? text_format(arena, "a%zu", i) : "y";
        const char *type;
        const char *json;
        add_nonsense(arena, i < count ? parameter->axes : family->event,
                     i < count ? qiec_parameter_element(parameter) : family_element(family), &type,
                     &json);
        buffer_format(&header, ", %s : %s", name, type);
        buffer_format(&names, ", %s", name);
        buffer_format(&data, ", '%s': %s", name, json);
    }
    const char *parameters = text_format(arena, "on : Real%s", buffer_text(&header));
    const char *source = text_format(
        arena,
        "object Dim : FinSet 3\n"
        "program seen(%s) : Dim -> Dim\n    let status = int(on) - 7\n"
        "    observe y <- %s\n    return on\n"
        "define maybe(%s) : Real !{score} =\n"
        "    if on > 0.0 then\n        seen(on%s)\n    else\n        return on\n"
        "program p(%s) : Dim -> Dim\n    let r <- maybe(on%s)\n    return r\n",
        parameters, draw, parameters, buffer_text(&names), parameters, buffer_text(&names));
    IrEvaluation found = test_ir_agrees_at(
        arena, source, text_format(arena, "{'on': 0%s}", buffer_text(&data)), "{}");
    if (found.log_joint != 0 || found.infinite_measures + found.undefined_measures > 0) {
        fail_msg("%s is not harmless where it is not reached", draw);
    }
}

static void every_law_is_harmless_in_an_arm_not_taken(void **state) {
    static const char *const OVER[] = {"", " [over=Dim]", " [over=[Dim, Dim]]"};
    static const char *const OF_TWO_REALS[] = {
        "Normal(loc=a0, scale=a1) [trunc_lower=a0, trunc_upper=a1, weights=a1]",
        "Gamma(concentration=a0, rate=a1) [cens=status, cens_upper=a1]",
        "Truncated(base=Gamma(concentration=a0, rate=1.0), low=a0, high=a1)",
        "Restrict(base=Pareto(scale=a0, alpha=a1), high=a1)",
        "Mixture(weights=[a0, a1], components=[PointMass(value=a0), Uniform(low=a0, high=a1)])",
    };
    Arena *arena = test_arena(state);
    const Family *family;
    for (size_t i = 0; (family = family_at(i)) != NULL; i++) {
        Buffer call = {.arena = arena};
        for (size_t j = 0; j < family->parameter_count; j++) {
            buffer_format(&call, "%s%s=a%zu", j > 0 ? ", " : "", family->parameters[j].name, j);
        }
        observe_in_vain(arena, family,
                        text_format(arena, "%s(%s)%s", family->name, buffer_text(&call),
                                    OVER[strlen(family->event)]));
    }
    for (size_t i = 0; i < COUNT_OF(OF_TWO_REALS); i++) {
        observe_in_vain(arena, family_find("Normal"), OF_TWO_REALS[i]);
    }
}

// The `select` would hide a NaN, so the operation's own result is read from the model.
static void every_function_is_harmless_in_an_arm_not_taken(void **state) {
    Arena *arena = test_arena(state);
    for (Primitive primitive = PRIMITIVE_POW; primitive <= PRIMITIVE_INTERVAL_UPPER; primitive++) {
        const PrimitiveInfo *info = primitive_info(primitive);
        if (info->signature[0] != 'R') {
            continue;
        }
        const char *call = text_format(arena, "%s(x%s)", info->spelling,
                                       primitive_arity(primitive) > 1 ? ", 0.5 * x" : "");
        const char *source = calling_main(
            arena, text_format(arena,
                               "define main(x : Real) : Real !{} =\n    if x > 0.0 then\n"
                               "        let risky = %s\n        return risky\n"
                               "    else\n        return 0.0\n",
                               call));
        Diagnostics diagnostics = {.arena = arena};
        const QiecComputation *entry = test_compile(arena, source)->default_entry;
        IrModel model = *ir_lower(arena, entry, (LowerOptions){0}, &diagnostics);
        VECTOR_EACH (statement, &model.body) {
            if (text_equal(statement->variable->name, "risky")) {
                model.results.items[0].variable = statement->variable;
            }
        }
        assert_string_equal(model.results.items[0].variable->name, "risky");
        json_t *data = json_pack("{s:f}", "x", -1e200);
        const Inputs *inputs = inputs_bind(arena, entry, data, &diagnostics);
        json_decref(data);
        if (!isfinite(test_ir_evaluate(arena, &model, inputs, &(Run){0}).results.items[0])) {
            fail_msg("%s has no value where it is not reached", call);
        }
    }
}

static void tensors_of_laws_and_tuples_are_taken_apart(void **state) {
    Arena *arena = test_arena(state);
    const char *source = calling_main(
        arena, "define main(x : Real) : Real !{} =\n"
               "    let laws = [Normal(x, 1.0), Exponential(2.0), Normal(0.0, 2.0)]\n"
               "    let sum_of = fold([(1, 2.0), (3, x)], 0.0, t -> p -> t + real(p[0]) * p[1])\n"
               "    let each = map(laws, d -> weight_value(log_prob(d, 1.0)))\n"
               "    return weight_value(log_prob(laws[int(x)], x)) + sum_of + each[1]\n");
    assert_close(result_at(arena, source, 1.5), (log(2) - 3) + 6.5 + (log(2) - 2), 1e-12);
    result_at(arena, source, 0.5);
    result_at(arena, source, 2.5);
    assert_int_equal(test_ir_outcome(arena, source, "{'x': 3.5}").outcome, OUTCOME_GUARD_FAILED);
}

static void a_structure_may_grow_under_conditions(void **state) {
    Arena *arena = test_arena(state);
    const char *source = calling_main(
        arena, "define keep(x : Real, rest : Chain) : Chain !{} =\n"
               "    if x > 0.0 then\n        return construct Link(x, rest) as Chain\n"
               "    else\n        return rest\n"
               "define digits(chain : Chain) : Real !{} =\n"
               "    case chain motive => Real\n        End =>\n            return 0.0\n"
               "        Link(x, rest) =>\n            let r <- digits(rest)\n"
               "            return x + 10.0 * r\n"
               "define main(x : Real) : Real !{} =\n"
               "    let a <- keep(x - 1.0, construct End() as Chain)\n"
               "    let b <- keep(4.0 - x, a)\n    let c <- keep(x - 2.0, b)\n    digits(c)\n");
    assert_close(result_at(arena, source, 0), 4, 0);
    assert_close(result_at(arena, source, 3), 211, 0);
    assert_close(result_at(arena, source, 5), 43, 0);
}

// For a negative argument it would never end.
#define HALVINGS                                                                                   \
    "define halvings(x : Real) : Real !{} =\n"                                                     \
    "    if x > 0.0 && x < 1.0 then\n        return 0.0\n    else\n"                               \
    "        handle cell with holding(x) in\n            let held <- perform cell.get()\n"         \
    "            let rest <- halvings(0.5 * held)\n            return rest + 1.0\n"

static void recursion_that_the_data_ends_is_a_function(void **state) {
    Arena *arena = test_arena(state);
    const char *source = calling_main(arena, HALVINGS "define main(x : Real) : Real !{} =\n"
                                                      "    if x > 0.0 then\n        halvings(x)\n"
                                                      "    else\n        return -1.0\n");
    assert_int_equal(test_ir_lower(arena, source)->functions.count, 2);
    assert_close(result_at(arena, source, 40), 6, 0);
    assert_close(result_at(arena, source, -40), -1, 0);
}

static const char *counting(Arena *arena, int depth) {
    return calling_main(arena, text_format(arena,
                                           "define count(n : Int, x : Real) : Real !{} =\n"
                                           "    if n == 0 || x > 1000.0 then\n        return x\n"
                                           "    else\n        count(max(n - 1, 0), x + 1.0)\n"
                                           "define main(x : Real) : Real !{} =\n    count(%d, x)\n",
                                           depth));
}

static void recursion_unrolls_while_it_is_small(void **state) {
    Arena *arena = test_arena(state);
    assert_int_equal(test_ir_lower(arena, counting(arena, 50))->functions.count, 0);
    assert_close(result_at(arena, counting(arena, 50), 1), 51, 0);
    assert_close(result_at(arena, counting(arena, 50), 990), 1001, 0);
    assert_int_equal(test_ir_lower(arena, counting(arena, 100000))->functions.count, 1);
    assert_close(result_at(arena, counting(arena, 100000), 990), 1001, 0);
}

static void each_obstacle_is_named(void **state) {
    static const char *const REFUSED[][3] = {
        {"define draw(x : Real) : Real !{random} =\n"
         "    perform random.sample[Real](site(\"s\"), Normal(x, 1.0))\n"
         "define main(x : Real) : Real !{random} =\n"
         "    if x > 0.0 then\n        draw(x)\n    else\n        return x\n",
         "22: error[qiec:capability:conditional-sample:p]", "(reached through p -> main -> draw)"},
        {"define main(x : Real) : Real !{random} =\n"
         "    let laws = [Normal(x, 1.0), Gamma(x, 1.0)]\n"
         "    perform random.sample[Real](site(\"s\"), laws[int(x)])\n",
         "23: error[qiec:capability:conditional-sample:p]", "`s`"},
        {"program mixed(x : Real) : Row -> Row\n"
         "    marginalize z : Row <- Categorical(logits=[x, 0.0, 1.0])\n"
         "        score w = real(z)\n    return x\n"
         "define main(x : Real) : Real !{score} =\n"
         "    if x > 0.0 then\n        mixed(x)\n    else\n        return x\n",
         "22: error[qiec:capability:conditional-marginalize:p]", "`z`"},
        {"define drain(x : Real) : Real !{cell} =\n"
         "    if x > 0.0 then\n        drain(x - 1.0)\n    else\n        perform cell.get()\n"
         "define main(x : Real) : Real !{} =\n"
         "    handle cell with holding(0.0) in\n        drain(x)\n",
         "23: error[qiec:capability:recursion:p]", "(reached through p -> main -> drain)"},
        {"define grow(x : Real) : Chain !{} =\n"
         "    if x > 0.0 then\n        let rest <- grow(x - 1.0)\n"
         "        return construct Link(x, rest) as Chain\n"
         "    else\n        return construct End() as Chain\n"
         "define main(x : Real) : Real !{} =\n    let chain <- grow(x)\n    return x\n",
         "23: error[qiec:capability:recursion:p]", "`grow`"},
        {"handler host for Tick : Real -> Real [implementation=foreign]\n"
         "    tick resumes 1\n    tock resumes 1\n"
         "define main(x : Real) : Real !{} =\n"
         "    handle clock with host in\n        perform clock.tick(x)\n",
         "25: error[qiec:capability:foreign-handler:p]", "`host`"},
        {"handler half for Tick : Real -> Real [coverage=partial]\n"
         "    tick(v) resumes 1 =>\n        resume(v)\n"
         "handler all for Tick : Real -> Real\n    tick(v) resumes 1 =>\n        resume(v)\n"
         "    tock(v) resumes 1 =>\n        resume(v)\n"
         "define main(x : Real) : Real !{} =\n    handle clock with all in\n"
         "        handle clock with half in\n            perform clock.tock(x)\n",
         "32: error[qiec:capability:unhandled-effect:p]", "`half` has no clause for `clock.tock`"},
        {"define main(x : Real) : Real !{random} =\n"
         "    perform random.sample[Real](site(\"s@1\"), Normal(x, 1.0))\n",
         "22: error[qiec:capability:site-label:p]", "rename"},
        {"define main(x : Real) : Real !{random} =\n"
         "    perform random.sample[Real](site(\"1\"), Normal(x, 1.0))\n",
         "22: error[qiec:capability:site-label:p]", "rename"},
        {"define main(x : Real) : Real !{} =\n"
         "    let none : Tensor[Real]([0]) = []\n    return sum(none)\n",
         "23: error[qiec:capability:structured-value:p]", "Tensor[Real]([0])"},
    };
    Arena *arena = test_arena(state);
    for (size_t i = 0; i < COUNT_OF(REFUSED); i++) {
        const char *found = refusal(arena, REFUSED[i][0]);
        assert_contains(found, REFUSED[i][1]);
        assert_contains(found, REFUSED[i][2]);
    }
}

static const char *refusal_of_entry(Arena *arena, const char *source, const char *name) {
    Diagnostics diagnostics = {.arena = arena};
    const QiecComputation *entry = qiec_find_entry(test_compile(arena, source), name);
    const IrModel *model = ir_lower(arena, entry, (LowerOptions){0}, &diagnostics);
    assert_int_equal(model == NULL, diagnostics.error_count > 0);
    return test_diagnostics_text(source, &diagnostics);
}

static void only_what_the_entry_reaches_counts(void **state) {
    Arena *arena = test_arena(state);
    const char *source =
        PRELUDE "define embed(x : Real) : Real !{net} =\n    perform net.apply(x)\n"
                "handler relay for Tick : Real -> Real [introduces=!{net}]\n"
                "    tick(v) resumes 1 =>\n        let e <- embed(v)\n        resume(e)\n"
                "    tock(v) resumes 1 =>\n        resume(v)\n"
                "define neural(x : Real) : Real !{net} =\n"
                "    handle clock with relay in\n        perform clock.tock(x)\n"
                "handler squared for Compute[Real, Real] : Real -> Real\n"
                "    apply(v) resumes 1 =>\n        resume(v * v)\n"
                "define answered(x : Real) : Real !{} =\n"
                "    handle net with squared in\n        embed(x)\n"
                "define bare(x : Real) : Real !{cell} =\n    perform cell.get()\n"
                "define generic[A : Type](x : Real) : Real !{} =\n    return x\n"
                "deduction Echo : Row -> Row [semiring=LogProb, start=S]\n"
                "    atoms S, span\n    lexicon\n        \"la\" : S = S\n"
                "program sung : Row -> Row\n    let chart = parse(Echo, sentence)\n"
                "    score fit = chart.goal_weight()\n    return fit\n"
                "program plain(x : Real) : Row -> Row\n    return x\n";
    const char *neural = refusal_of_entry(arena, source, "neural");
    assert_contains(neural, "22: error[qiec:capability:neural-attachment:neural]");
    assert_contains(neural, "(reached through neural -> relay -> embed)");
    const char *sung = refusal_of_entry(arena, source, "sung");
    assert_contains(sung, "42: error[qiec:capability:search:sung]");
    assert_contains(sung, "(reached through sung -> Echo__run)");
    assert_contains(refusal_of_entry(arena, source, "bare"), ":unhandled-effect:bare]");
    assert_contains(refusal_of_entry(arena, source, "generic"), ":polymorphism:generic]");
    assert_string_equal(refusal_of_entry(arena, source, "answered"), "");
    assert_string_equal(refusal_of_entry(arena, source, "plain"), "");
}

static void a_long_chain_takes_no_stack_and_is_shown_by_its_ends(void **state) {
    Arena *arena = test_arena(state);
    Buffer chain = {.arena = arena};
    buffer_add(&chain, "define f0(x : Real) : Real !{random} =\n"
                       "    perform random.sample[Real](site(\"/\"), Normal(x, 1.0))\n");
    for (int i = 1; i < 20000; i++) {
        buffer_format(&chain, "define f%d(x : Real) : Real !{random} =\n    f%d(x)\n", i, i - 1);
    }
    buffer_add(&chain, "define main(x : Real) : Real !{random} =\n    f19999(x)\n");
    assert_contains(
        refusal(arena, buffer_text(&chain)),
        "(reached through p -> main -> f19999 -> f19998 -> ... -> f3 -> f2 -> f1 -> f0)");
}

static void inlining_has_limits(void **state) {
    static const char *const PASSED[][2] = {
        {"define down(n : Int) : Real !{cell} =\n"
         "    if n > 0 then\n        down(n - 1)\n    else\n        perform cell.get()\n"
         "define main(x : Real) : Real !{} =\n"
         "    handle cell with holding(x) in\n        down(200000)\n",
         "[call-depth-limit]"},
        {"define nest[A : Type](n : Int) : Real !{cell} =\n"
         "    if n > 0 then\n        nest[A * A](n - 1)\n    else\n        perform cell.get()\n"
         "define main(x : Real) : Real !{} =\n"
         "    handle cell with holding(x) in\n        nest[Real](100)\n",
         "more than the 2000 parts"},
        {"define links(n : Int, x : Real) : Chain !{} =\n"
         "    if n > 0 then\n        let rest <- links(n - 1, x)\n"
         "        return construct Link(x, rest) as Chain\n"
         "    else\n        return construct End() as Chain\n"
         "define either(x : Real) : Chain !{} =\n"
         "    if x > 0.0 then\n        links(5000, x)\n    else\n        links(5000, 1.0)\n"
         "define main(x : Real) : Real !{} =\n    let chain <- either(x)\n    return x\n",
         "differ more than 1000 levels down"},
    };
    Arena *arena = test_arena(state);
    for (size_t i = 0; i < COUNT_OF(PASSED); i++) {
        assert_contains(refusal(arena, PASSED[i][0]), PASSED[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(what_is_constant_leaves_nothing),
        ARENA_TEST(arms_meet_again),
        ARENA_TEST(a_sample_may_follow_arms_that_have_met),
        ARENA_TEST(an_arm_asks_nothing_of_the_inputs),
        ARENA_TEST(a_handler_may_drop_an_impossible_observation),
        ARENA_TEST(every_law_is_harmless_in_an_arm_not_taken),
        ARENA_TEST(every_function_is_harmless_in_an_arm_not_taken),
        ARENA_TEST(tensors_of_laws_and_tuples_are_taken_apart),
        ARENA_TEST(a_structure_may_grow_under_conditions),
        ARENA_TEST(recursion_that_the_data_ends_is_a_function),
        ARENA_TEST(recursion_unrolls_while_it_is_small),
        ARENA_TEST(each_obstacle_is_named),
        ARENA_TEST(only_what_the_entry_reaches_counts),
        ARENA_TEST(a_long_chain_takes_no_stack_and_is_shown_by_its_ends),
        ARENA_TEST(inlining_has_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
