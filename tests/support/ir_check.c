#include "tests/support/ir_check.h"

#include <float.h>
#include <math.h>

#include "ir/pass.h"
#include "ir/serial.h"
#include "ir/validate.h"
#include "machine/simulate.h"
#include "qvrbuild/reference.h"
#include "tests/support/compile.h"
#include "tests/support/test.h"

enum { POINT_COUNT = 3 };
static const double TOLERANCE = 1e-10;

static bool has_any_primitive(Primitive primitive) {
    (void)primitive;
    return true;
}

static bool has_any_family(const Family *family, IrMeasure measure) {
    return measure == MEASURE_LOG_DENSITY || family->log_cdf != NULL;
}

// The three that are defined by a quadrature would take most of the time of every test.
static bool has_basic_primitive(Primitive primitive) {
    return primitive_info(primitive)->definition == NULL || primitive == PRIMITIVE_LOG_GAMMA_P ||
           primitive == PRIMITIVE_LOG_GAMMA_Q || primitive == PRIMITIVE_LOG_BETA_INC;
}

static bool has_no_family(const Family *family, IrMeasure measure) {
    (void)family;
    (void)measure;
    return false;
}

static bool is_reserved(const char *name) {
    return text_among(name, "lambda target k") || name[0] == '_' || text_ends_with(name, "__");
}

const IrProfile RICH_PROFILE = {.name = "Rich",
                                .draws_in_loops = true,
                                .discrete_latents = true,
                                .call_style = CALLS_NATIVE,
                                .has_primitive = has_any_primitive,
                                .has_family = has_any_family,
                                .is_reserved = is_reserved};

const IrProfile BARE_PROFILE = {.name = "Bare",
                                .discrete_latents = true,
                                .call_style = CALLS_NATIVE,
                                .sites_share_names = true,
                                .has_primitive = has_basic_primitive,
                                .has_family = has_no_family,
                                .is_reserved = is_reserved};

static bool has_stand_in_site(const IrStatement *site, const IrRanges *ranges) {
    (void)ranges;
    const Family *family = site->law->family;
    return text_among(family->name, "Normal Exponential Uniform Dirichlet Poisson") ||
           family_is(family, "Bernoulli", "probs") || family_is(family, "Categorical", "probs");
}

const IrProfile STAND_IN_PROFILE = {.name = "StandIn",
                                    .draws_in_loops = true,
                                    .discrete_latents = true,
                                    .call_style = CALLS_NATIVE,
                                    .law_style = LAWS_BY_STAND_IN,
                                    .has_primitive = has_any_primitive,
                                    .has_family = has_no_family,
                                    .has_site = has_stand_in_site,
                                    .is_reserved = is_reserved};

const IrProfile DEFINING_PROFILE = {.name = "Defining",
                                    .discrete_latents = true,
                                    .call_style = CALLS_NATIVE,
                                    .law_style = LAWS_OVER_ROWS,
                                    .has_primitive = has_any_primitive,
                                    .has_family = has_no_family,
                                    .is_reserved = is_reserved};

const char *test_ir_text(Arena *arena, const IrModel *model) {
    Buffer out = {.arena = arena};
    ir_print(&out, model);
    return buffer_text(&out);
}

static void require_valid(Arena *arena, const char *stage, const IrModel *model,
                          const char *problem) {
    if (problem != NULL) {
        fail_msg("after %s, %s\n%s", stage, problem, test_ir_text(arena, model));
    }
}

// What a model must come to. With no inputs, it need only be valid.
typedef struct {
    Arena *arena;
    const Inputs *inputs;
    const Run *run;
    IrEvaluation wanted;
} Judge;

static bool is_close(double found, double wanted) {
    return found == wanted || (isnan(found) && isnan(wanted)) ||
           (isfinite(wanted) && fabs(found - wanted) <= TOLERANCE * fmax(1, fabs(wanted)));
}

static IrEvaluation evaluate_for(const Judge *judge, const IrModel *model) {
    return test_ir_evaluate(judge->arena, model, judge->inputs, judge->run);
}

static void judge_model(const char *stage, const IrModel *model, void *context) {
    const Judge *judge = context;
    require_valid(judge->arena, stage, model, ir_validate(judge->arena, model));
    if (judge->inputs == NULL) {
        return;
    }
    IrEvaluation found = evaluate_for(judge, model);
    const IrEvaluation *wanted = &judge->wanted;
    assert_int_equal(found.outcome, wanted->outcome);
    if (found.outcome != OUTCOME_SCORED) {
        return;
    }
    // No sum in doubles keeps what lies below the last digit of a stand-in's density.
    bool is_rounding =
        fabs(found.log_joint - wanted->log_joint) < 4 * DBL_EPSILON * found.stand_in_size;
    bool agrees = (is_close(found.log_joint, wanted->log_joint) || is_rounding) &&
                  found.results.count == wanted->results.count;
    for (size_t i = 0; agrees && i < found.results.count; i++) {
        agrees = is_close(found.results.items[i], wanted->results.items[i]);
    }
    if (!agrees) {
        fail_msg("after %s, the log joint is %.17g for %.17g, or the results differ\n%s", stage,
                 found.log_joint, wanted->log_joint, test_ir_text(judge->arena, model));
    }
}

static const IrModel *lower_entry(Arena *arena, const QiecComputation *entry) {
    Diagnostics diagnostics = {.arena = arena};
    const IrModel *model = ir_lower(arena, entry, (LowerOptions){0}, &diagnostics);
    if (model == NULL) {
        fail_msg("lowering refused: %s", diagnostics.list.items[0].message);
    }
    judge_model("lowering", model, &(Judge){.arena = arena});
    return model;
}

static const IrModel *prepare_for(Judge *judge, const IrModel *model, const IrProfile *profile) {
    Diagnostics diagnostics = {.arena = judge->arena};
    const IrModel *prepared = ir_prepare_watched(judge->arena, model, profile,
                                                 &(IrWatcher){judge_model, judge}, &diagnostics);
    if (prepared == NULL) {
        fail_msg("the passes refused: %s", diagnostics.list.items[0].message);
    }
    require_valid(judge->arena, "the passes", prepared, ir_validate(judge->arena, prepared));
    require_valid(judge->arena, "the passes", prepared,
                  ir_validate_prepared(judge->arena, prepared, profile));
    VECTOR_EACH (law, &prepared->laws) {
        const IrModel *functions[] = {(*law)->density, (*law)->draw};
        for (size_t i = 0; i < COUNT_OF(functions); i++) {
            require_valid(judge->arena, (*law)->name, functions[i],
                          ir_validate(judge->arena, functions[i]));
        }
    }
    return prepared;
}

static const QiecComputation *default_entry(Arena *arena, const char *source) {
    return test_compile(arena, source)->default_entry;
}

const IrModel *test_ir_lower(Arena *arena, const char *source) {
    return lower_entry(arena, default_entry(arena, source));
}

const IrModel *test_ir_prepare(Arena *arena, const IrModel *model, const IrProfile *profile) {
    return prepare_for(&(Judge){.arena = arena}, model, profile);
}

const char *test_ir_refusal(Arena *arena, const char *source, const IrProfile *profile) {
    Diagnostics diagnostics = {.arena = arena};
    const IrModel *model =
        ir_lower(arena, default_entry(arena, source), (LowerOptions){0}, &diagnostics);
    assert_true(model == NULL || ir_prepare(arena, model, profile, &diagnostics) == NULL);
    return test_diagnostics_text(source, &diagnostics);
}

// The lowered model is judged last, which shows too that the passes left it as it was.
static void judge_every_form(Judge *judge, const IrModel *model) {
    const IrProfile *const profiles[] = {&RICH_PROFILE, &BARE_PROFILE, &STAND_IN_PROFILE,
                                         &DEFINING_PROFILE};
    for (size_t form = 0; form < 2 * COUNT_OF(profiles); form++) {
        IrProfile profile = *profiles[form / 2];
        profile.index_base = (int)(form % 2);
        if (profile.law_style == LAWS_OVER_ROWS && profile.index_base == 1) {
            profile.law_style = LAWS_ONE_BY_ONE;
            profile.draws_in_loops = true;
        }
        // A stand-in's part need not exist for a point that the source rules out.
        if (profile.law_style == LAWS_BY_STAND_IN && !isfinite(judge->wanted.log_joint)) {
            continue;
        }
        ArenaMark mark = arena_mark(judge->arena);
        prepare_for(judge, model, &profile);
        arena_rewind(judge->arena, mark);
    }
    judge_model("lowering", model, judge);
}

static void add_results(Arena *arena, Tensor value, IrEvaluation *wanted) {
    for (size_t i = 0; value.element != ELEMENT_UNIT && i < value.count; i++) {
        if (value.element == ELEMENT_TUPLE) {
            const Node *tuple = value.entries[i].node;
            for (size_t j = 0; j < tuple->count; j++) {
                add_results(arena, tuple->fields[j], wanted);
            }
        } else {
            VECTOR_PUSH(arena, &wanted->results, tensor_number(value, i));
        }
    }
}

IrEvaluation test_ir_agrees_with_run(Arena *arena, const Inputs *inputs, const Run *run) {
    Judge judge = {arena, inputs, run, {.log_joint = run->log_joint}};
    add_results(arena, run->value, &judge.wanted);
    const IrModel *model = lower_entry(arena, inputs->entry);
    IrEvaluation lowered = evaluate_for(&judge, model);
    // Where the source scores minus infinity, declared bounds may rule the point out instead.
    if (run->log_joint == -INFINITY && lowered.outcome != OUTCOME_GUARD_FAILED) {
        judge.wanted.outcome = lowered.outcome;
    }
    judge_model("lowering", model, &judge);
    judge_every_form(&judge, model);
    return lowered;
}

static json_t *parse_json(Arena *arena, const char *text) {
    char *quoted = text_copy(arena, text, strlen(text));
    for (char *at = strchr(quoted, '\''); at != NULL; at = strchr(at, '\'')) {
        *at = '"';
    }
    json_t *json = json_loads(quoted, 0, NULL);
    assert_non_null(json);
    return json;
}

static void require_success(const void *result, const char *source,
                            const Diagnostics *diagnostics) {
    if (result == NULL) {
        fail_msg("the machine failed on:\n%s\n%s", source,
                 test_diagnostics_text(source, diagnostics));
    }
}

static const Inputs *bind_data(Arena *arena, const char *source, const char *data) {
    Diagnostics diagnostics = {.arena = arena};
    const QiecComputation *entry = default_entry(arena, source);
    json_t *json = data != NULL ? parse_json(arena, data) : NULL;
    const Inputs *inputs = data != NULL ? inputs_bind(arena, entry, json, &diagnostics)
                                        : simulate_inputs(arena, entry, 1, &diagnostics);
    json_decref(json);
    require_success(inputs, source, &diagnostics);
    return inputs;
}

IrEvaluation test_ir_agrees_at(Arena *arena, const char *source, const char *data,
                               const char *sites) {
    Diagnostics diagnostics = {.arena = arena};
    const Inputs *inputs = bind_data(arena, source, data);
    json_t *json = parse_json(arena, sites);
    const Run *run =
        machine_run(arena, inputs, (RunOptions){.sites = json, .bounds = true}, &diagnostics);
    json_decref(json);
    require_success(run, source, &diagnostics);
    return test_ir_agrees_with_run(arena, inputs, run);
}

void test_ir_agrees(Arena *arena, const char *source, const char *data) {
    Diagnostics diagnostics = {.arena = arena};
    const Inputs *inputs = bind_data(arena, source, data);
    const Run *runs = reference_simulate(arena, inputs, POINT_COUNT, 1, &diagnostics).points;
    require_success(runs, source, &diagnostics);
    for (size_t i = 0; i < POINT_COUNT; i++) {
        test_ir_agrees_with_run(arena, inputs, &runs[i]);
    }
}

double test_ir_agrees_for(Arena *arena, const char *source, const char *data,
                          const IrProfile *profile) {
    Diagnostics diagnostics = {.arena = arena};
    const Inputs *inputs = bind_data(arena, source, data);
    const Run *run = data != NULL
                         ? machine_run(arena, inputs, (RunOptions){.bounds = true}, &diagnostics)
                         : reference_simulate(arena, inputs, 1, 1, &diagnostics).points;
    require_success(run, source, &diagnostics);
    Judge judge = {arena, inputs, run, {.log_joint = run->log_joint}};
    add_results(arena, run->value, &judge.wanted);
    prepare_for(&judge, lower_entry(arena, inputs->entry), profile);
    return run->log_joint;
}

IrEvaluation test_ir_outcome(Arena *arena, const char *source, const char *data) {
    Judge judge = {
        .arena = arena, .inputs = bind_data(arena, source, data), .run = ARENA_NEW(arena, Run)};
    const IrModel *model = lower_entry(arena, judge.inputs->entry);
    judge.wanted = evaluate_for(&judge, model);
    judge_every_form(&judge, model);
    return judge.wanted;
}
