#include "tests/support/ir_check.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "ir/pass.h"
#include "ir/serial.h"
#include "ir/validate.h"
#include "machine/evaluate.h"
#include "machine/simulate.h"
#include "qvrbuild/reference.h"
#include "tests/support/compile.h"
#include "tests/support/outcome.h"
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

static const IrRegression *regression_of(const Family *family) {
    static const IrRegression PLAIN = {0}, ORDERED = {.lacks_intercept = true};
    static const IrRegression LOG = {
        .has_link = true, .link = PRIMITIVE_EXP, .may_lack_slopes = true};
    static const IrRegression ODDS = {.parameter = 1, .takes_log_mean = true};
    if (family_is(family, "Poisson", NULL)) {
        return &LOG;
    }
    if (family_is(family, "NegativeBinomial", "logits")) {
        return &ODDS;
    }
    if (family_is(family, "OrderedLogistic", NULL)) {
        return &ORDERED;
    }
    bool is_plain = family_is(family, "Normal", NULL) || family_is(family, "Bernoulli", "logits");
    return is_plain ? &PLAIN : NULL;
}

const IrProfile FUSING_PROFILE = {.name = "Fusing",
                                  .discrete_latents = true,
                                  .call_style = CALLS_NATIVE,
                                  .takes_logits = true,
                                  .precomputes_data = true,
                                  .sums_densities = true,
                                  .choice_style = CHOICES_FOLDED,
                                  .regression = regression_of,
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

// What recipes take for granted, and no more.
static bool has_noise(const Family *family) {
    return text_among(family->name, "Uniform Normal Gamma Poisson LKJCholesky") ||
           (text_among(family->name, "Binomial Categorical Multinomial") &&
            family_is(family, family->name, "probs"));
}

const IrProfile SPELLING_PROFILE = {.name = "Spelling",
                                    .index_base = 1,
                                    .discrete_latents = true,
                                    .call_style = CALLS_NATIVE,
                                    .has_primitive = has_any_primitive,
                                    .has_family = has_any_family,
                                    .has_draw = has_noise,
                                    .takes_logits = true,
                                    .precomputes_data = true,
                                    .sums_densities = true,
                                    .choice_style = CHOICES_BRANCH,
                                    .regression = regression_of,
                                    .is_reserved = is_reserved};

const IrProfile PREDICTING_PROFILE = {.name = "Predicting",
                                      .draws_in_loops = true,
                                      .discrete_latents = true,
                                      .call_style = CALLS_NATIVE,
                                      .predicts_from_sites = true,
                                      .takes_logits = true,
                                      .choice_style = CHOICES_FOLDED,
                                      .has_primitive = has_any_primitive,
                                      .has_family = has_any_family,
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
    return (isnan(found) && isnan(wanted)) || test_is_close(found, wanted, TOLERANCE);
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

static const IrModel *prepare_noting(Judge *judge, const IrModel *model, const IrProfile *profile,
                                     Diagnostics *diagnostics) {
    const IrModel *prepared = ir_prepare_watched(judge->arena, model, profile,
                                                 &(IrWatcher){judge_model, judge}, diagnostics);
    if (prepared == NULL) {
        fail_msg("the passes refused: %s", diagnostics->list.items[0].message);
        return model;
    }
    require_valid(judge->arena, "the passes", prepared, ir_validate(judge->arena, prepared));
    require_valid(judge->arena, "the passes", prepared,
                  ir_validate_prepared(judge->arena, prepared, profile));
    VECTOR_EACH (law, &prepared->laws) {
        const IrModel *functions[] = {(*law)->density, (*law)->draw};
        for (size_t i = 0; i < COUNT_OF(functions) && functions[i] != NULL; i++) {
            require_valid(judge->arena, (*law)->name, functions[i],
                          ir_validate(judge->arena, functions[i]));
        }
    }
    return prepared;
}

static const IrModel *prepare_for(Judge *judge, const IrModel *model, const IrProfile *profile) {
    return prepare_noting(judge, model, profile, &(Diagnostics){.arena = judge->arena});
}

const IrModel *test_ir_generating(Arena *arena, const QiecComputation *entry,
                                  const IrProfile *profile, Diagnostics *diagnostics) {
    const IrModel *model =
        ir_lower(arena, entry, (LowerOptions){.generate = {{true, true, true}}}, diagnostics);
    if (model == NULL) {
        fail_msg("lowering refused `%s`", entry->name);
        return NULL;
    }
    return prepare_noting(&(Judge){.arena = arena}, model, profile, diagnostics);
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
                                         &DEFINING_PROFILE, &FUSING_PROFILE};
    for (size_t form = 0; form < 2 * COUNT_OF(profiles); form++) {
        IrProfile profile = *profiles[form / 2];
        profile.index_base = (int)(form % 2);
        if (profile.law_style == LAWS_OVER_ROWS && profile.index_base == 1) {
            profile.law_style = LAWS_ONE_BY_ONE;
            profile.draws_in_loops = true;
        }
        if (profile.choice_style == CHOICES_FOLDED && profile.index_base == 1) {
            profile.choice_style = CHOICES_BRANCH;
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

// Spelled out, the observations of a block have their terms together.
static Doubles terms_of_machine(Arena *arena, const Run *run, bool joins_blocks) {
    Doubles all = {0};
    VECTOR_EACH (step, &run->terms) {
        size_t count = step->kind == RUN_TERMS_OBSERVATION ? step->terms.count : 0;
        for (size_t i = 0; i < count; i++) {
            if (joins_blocks && step->follows_others) {
                all.items[all.count - count + i] += step->terms.entries[i].real;
            } else {
                VECTOR_PUSH(arena, &all, step->terms.entries[i].real);
            }
        }
    }
    return all;
}

// The machine lists a scan's terms by visit, and the IR by observation.
static bool are_same_terms(Doubles found, Doubles wanted, const IrModel *lowered) {
    bool are_same = found.count == wanted.count;
    VECTOR_EACH (statement, &lowered->body) {
        if (statement->is_scan && are_same && found.count > 0) {
            qsort(found.items, found.count, sizeof *found.items, test_compare_doubles);
            qsort(wanted.items, wanted.count, sizeof *wanted.items, test_compare_doubles);
        }
    }
    for (size_t i = 0; are_same && i < found.count; i++) {
        are_same = is_close(found.items[i], wanted.items[i]);
    }
    return are_same;
}

static bool leaves_out_terms(const Diagnostics *diagnostics) {
    VECTOR_EACH (diagnostic, &diagnostics->list) {
        if (text_equal(diagnostic->code, "no-pointwise-terms")) {
            return true;
        }
    }
    return false;
}

// Whatever is generated leaves the density as it was, and the terms are the machine's.
static void judge_terms(Judge *judge, const IrModel *lowered) {
    Arena *arena = judge->arena;
    Diagnostics diagnostics = {.arena = arena};
    json_t *sites = run_sites_to_json(arena, judge->run);
    const Run *run = machine_run(arena, judge->inputs, (RunOptions){.sites = sites, .terms = true},
                                 &diagnostics);
    json_decref(sites);
    assert_non_null(run);
    double total = 0;
    VECTOR_EACH (step, &run->terms) {
        total += reduce_reals(PRIMITIVE_SUM, step->terms);
    }
    assert_true(is_close(total, run->log_joint));

    IrModel model = *lowered;
    model.generate = (IrGenerate){{true, true, true}};
    const IrProfile *const profiles[] = {&SPELLING_PROFILE, &PREDICTING_PROFILE};
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        bool has_sites = profiles[i]->predicts_from_sites;
        diagnostics.list.count = 0;
        const IrModel *prepared =
            prepare_noting(&(Judge){.arena = arena}, &model, profiles[i], &diagnostics);
        judge_model("outcomes", prepared, judge);
        IrEvaluation found = evaluate_for(judge, prepared);
        if (!leaves_out_terms(&diagnostics) &&
            !are_same_terms(has_sites ? found.terms : found.generated[GENERATE_LOG_LIK],
                            terms_of_machine(arena, run, !has_sites), lowered)) {
            fail_msg("the terms are not the machine's\n%s", test_ir_text(arena, prepared));
        }
    }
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
    if (isfinite(run->log_joint)) {
        judge_terms(&judge, model);
    }
    return lowered;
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
    json_t *json = data != NULL ? test_json(arena, data) : NULL;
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
    json_t *json = test_json(arena, sites);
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
