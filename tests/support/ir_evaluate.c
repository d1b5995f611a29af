#include "tests/support/ir_evaluate.h"

#include <math.h>

#include "ir/expression.h"
#include "qvrbuild/part.h"
#include "qvrbuild/series.h"
#include "tests/support/ir_interpreter.h"
#include "tests/support/test.h"

static void stack_values(Interpreter *interpreter, const IrStatement *stack, size_t position,
                         Numbers out) {
    size_t inner = position_count(
        interpreter, ir_indices_slice(stack->indices, stack->position, stack->indices.count));
    for (size_t i = 0; i < stack->values.count; i++) {
        out.entries[(position / inner * stack->values.count + i) * inner + position % inner] =
            number_of(interpreter, stack->values.items[i]);
    }
}

static void scatter_value(Interpreter *interpreter, const IrStatement *scatter, size_t position,
                          Numbers out) {
    size_t groups = extent_of(interpreter, scatter->variable->shape.items[0]);
    size_t inner = out.count / groups;
    size_t group = place_on(interpreter, scatter->key, groups, false);
    out.entries[group * inner + position % inner] += number_of(interpreter, scatter->value);
}

static bool is_within(Interpreter *interpreter, IrSupport support, Tensor value) {
    double lower = support.lower != NULL ? number_of(interpreter, support.lower) : -INFINITY;
    double upper = support.upper != NULL ? number_of(interpreter, support.upper) : INFINITY;
    bool within = true;
    for (size_t i = 0; i < value.count; i++) {
        within = within && tensor_number(value, i) >= lower && tensor_number(value, i) <= upper;
    }
    return within;
}

static void copy_entries(Tensor tensor, double *out) {
    for (size_t i = 0; i < tensor.count; i++) {
        out[i] = tensor_number(tensor, i);
    }
}

static Interpreter start(Arena *arena, const IrModel *model) {
    return (Interpreter){.arena = arena,
                         .model = model,
                         .noise = ARENA_NEW(arena, Random),
                         .values = ARENA_ARRAY(arena, Numbers, model->variable_count),
                         .positions = ARENA_ARRAY(arena, size_t, model->index_count)};
}

static void run_block(Interpreter *interpreter, const IrBlock *block);

// Runs a function of a site's defined law for one draw. Only the density takes a point.
static Numbers call(Interpreter *caller, const IrModel *function, const IrStatement *site,
                    const Tensor *point) {
    Interpreter callee = start(caller->arena, function);
    callee.random = caller->random != NULL ? caller->random : caller->noise;
    VECTOR_EACH (extent, &function->extents) {
        const IrExtent *outer = map_get(&caller->model->extents_by_name, extent->variable->name);
        Numbers one_row = {ARENA_MAKE(caller->arena, double, 1), 1};
        callee.values[extent->variable->id] =
            outer != NULL ? caller->values[outer->variable->id] : one_row;
    }
    IrExpressions arguments = site->law->operands;
    for (size_t i = 0; i < arguments.count; i++) {
        callee.values[function->inputs.items[i].variable->id] =
            numbers_of(caller, arguments.items[i]);
    }
    if (point != NULL) {
        Numbers entries = make_numbers(caller, point->count);
        copy_entries(*point, entries.entries);
        callee.values[function->inputs.items[arguments.count].variable->id] = entries;
    }
    run_block(&callee, &function->body);
    assert_int_equal(callee.result.outcome, OUTCOME_SCORED);
    return callee.values[function->results.items[0].variable->id];
}

static void call_function(Interpreter *caller, const IrStatement *call, double *out) {
    const IrModel *function = caller->model->functions.items[call->callee].model;
    Interpreter callee = start(caller->arena, function);
    for (size_t i = 0; i < call->values.count; i++) {
        callee.values[ir_function_parameter(function, i)->id] =
            numbers_of(caller, call->values.items[i]);
    }
    callee.result.outcome = caller->result.outcome;
    run_block(&callee, &function->body);
    caller->result.outcome = callee.result.outcome;
    Numbers result = callee.values[function->results.items[0].variable->id];
    memcpy(out, result.entries, result.count * sizeof *out);
}

static void run_branch(Interpreter *interpreter, const IrStatement *branch, Numbers out) {
    IrBlock arm = ir_branch_arm(branch, number_of(interpreter, branch->value) != 0);
    run_block(interpreter, &arm);
    memcpy(out.entries, interpreter->values[ir_block_result(&arm)->id].entries,
           out.count * sizeof *out.entries);
}

static double site_density(Interpreter *interpreter, const IrStatement *site, Tensor point) {
    // The targets' own Uniform, unlike the language's, takes its upper end.
    if (site->stands_in_for != NULL && family_is(site->law->family, "Uniform", NULL)) {
        return -log(number_of(interpreter, site->support.upper) -
                    number_of(interpreter, site->support.lower));
    }
    if (site->defined == NULL) {
        return measure_at(interpreter, MEASURE_LOG_DENSITY, site->law, point);
    }
    Numbers terms = call(interpreter, site->defined->density, site, &point);
    double sum = 0;
    for (size_t i = 0; i < terms.count; i++) {
        sum += terms.entries[i];
    }
    return sum;
}

static Tensor blank_draw(Interpreter *interpreter, const IrStatement *sample) {
    QiecShape shape = sample->variable->shape;
    size_t *extents = ARENA_ARRAY(interpreter->arena, size_t, shape.rank);
    Extents event = {extents, shape.rank - sample->indices.count};
    for (size_t i = 0; i < event.rank; i++) {
        extents[i] = extent_of(interpreter, shape.items[sample->indices.count + i]);
    }
    return tensor_make(interpreter->arena, sample->variable->element, event);
}

static void make_draw(Interpreter *interpreter, const IrStatement *sample, size_t position,
                      Numbers out) {
    if (sample->defined != NULL) {
        Numbers drawn = call(interpreter, sample->defined->draw, sample, NULL);
        memcpy(out.entries + position * drawn.count, drawn.entries, drawn.count * sizeof(double));
        return;
    }
    Tensor draw = blank_draw(interpreter, sample);
    Law *law = open_law(interpreter, sample->law, draw.shape);
    assert_non_null(law);
    Random *random = sample->kind == IR_DRAW ? interpreter->noise : interpreter->random;
    assert_true(law_draw(law, 0, random, draw));
    copy_entries(draw, out.entries + position * draw.count);
}

static void take_draw(Interpreter *interpreter, const IrStatement *sample, size_t position,
                      Numbers out) {
    const Series *series = map_get(&interpreter->sites, sample->address);
    assert_non_null(series);
    Tensor whole = part_take(interpreter->arena, &series->whole, sample->part);
    assert_true(interpreter->scan != NULL || whole.count == out.count);
    assert_true((interpreter->visit + 1) * out.count <= whole.count);
    whole.entries += interpreter->visit * out.count;
    Tensor draw = blank_draw(interpreter, sample);
    for (size_t i = 0; i < draw.count; i++) {
        double number = whole.entries[position * draw.count + i].real;
        draw.entries[i] = draw.element == ELEMENT_REAL ? (Entry){.real = number}
                                                       : (Entry){.integer = (int64_t)number};
    }
    copy_entries(draw, out.entries + position * draw.count);
    if (!is_within(interpreter, sample->support, draw)) {
        interpreter->result.outcome = OUTCOME_LATENT_OUTSIDE;
    }
    if (sample->law != NULL) {
        double density = site_density(interpreter, sample, draw);
        interpreter->result.log_joint += density;
        interpreter->result.stand_in_size += sample->stands_in_for != NULL ? fabs(density) : 0;
    }
}

// `out` has an entry for each term.
static void observe(Interpreter *interpreter, const IrStatement *site, size_t position,
                    size_t count, Numbers out) {
    Tensor point = to_tensor(interpreter, site->value);
    double density = site_density(interpreter, site, point);
    interpreter->result.log_joint += density;
    if (site->defined != NULL && site->defined->is_path) {
        Numbers terms = call(interpreter, site->defined->density, site, &point);
        assert_int_equal(terms.count, out.count);
        memcpy(out.entries, terms.entries, out.count * sizeof *out.entries);
    } else {
        out.entries[position / (count / out.count)] += density;
    }
}

static void append(Arena *arena, Doubles *list, Numbers numbers) {
    for (size_t i = 0; i < numbers.count; i++) {
        VECTOR_PUSH(arena, list, numbers.entries[i]);
    }
}

// Draws its input first, if that is asked for, and gives room for its terms.
static Numbers open_observation(Interpreter *interpreter, const IrStatement *site) {
    const IrDefinedLaw *law = site->defined;
    if (law == NULL || !law->is_path) {
        return make_numbers(
            interpreter,
            position_count(interpreter, ir_indices_slice(site->indices, 0, site->batch_rank)));
    }
    if (interpreter->predicts && law->draw != NULL) {
        Numbers drawn = call(interpreter, law->draw, site, NULL);
        interpreter->values[ir_array_body(site->value)->variable->id] = drawn;
        append(interpreter->arena, &interpreter->result.generated[GENERATE_PREDICT], drawn);
    }
    return make_numbers(interpreter, size_of(interpreter, law->terms));
}

static void run_visit(Interpreter *interpreter, const IrStatement *fold, size_t position,
                      size_t count) {
    const IrIndex *outer = interpreter->scan;
    size_t outer_visit = interpreter->visit;
    VECTOR_EACH (inner, &fold->body) {
        if (inner->kind == IR_KEEP && position == 0) {
            interpreter->values[inner->variable->id] =
                make_numbers(interpreter, size_of(interpreter, inner->variable->shape));
        }
    }
    interpreter->scan = fold->indices.items[0];
    interpreter->visit = outer_visit * count + position;
    run_block(interpreter, &fold->body);
    interpreter->values[fold->variable->id] = interpreter->values[fold->next->id];
    interpreter->scan = outer;
    interpreter->visit = outer_visit;
}

static void run_position(Interpreter *interpreter, const IrStatement *statement, size_t position,
                         size_t count, Numbers out) {
    switch (statement->kind) {
    case IR_DEFINE:
        out.entries[position] = number_of(interpreter, statement->value);
        break;
    case IR_STACK:
        stack_values(interpreter, statement, position, out);
        break;
    case IR_TRANSFORM:
        transform_row(interpreter, statement, out.entries + position * (out.count / count),
                      out.count / count);
        break;
    case IR_SCATTER:
        scatter_value(interpreter, statement, position, out);
        break;
    case IR_FOLD:
        run_visit(interpreter, statement, position, count);
        break;
    case IR_KEEP:
        interpreter->values[statement->variable->id]
            .entries[interpreter->positions[interpreter->scan->id] * count + position] =
            number_of(interpreter, statement->value);
        break;
    case IR_CALL:
        call_function(interpreter, statement, out.entries + position * (out.count / count));
        break;
    case IR_BRANCH:
        run_branch(interpreter, statement, out);
        break;
    case IR_SAMPLE:
        (interpreter->random != NULL ? make_draw : take_draw)(interpreter, statement, position,
                                                              out);
        break;
    case IR_DRAW:
        make_draw(interpreter, statement, position, out);
        break;
    case IR_NOTE:
        break;
    case IR_OBSERVE:
        observe(interpreter, statement, position, count, out);
        break;
    case IR_SCORE:
        interpreter->result.log_joint += number_of(interpreter, statement->value);
        break;
    }
}

static void run_block(Interpreter *interpreter, const IrBlock *block) {
    VECTOR_EACH (statement, block) {
        IrStatementKind kind = statement->kind;
        bool defines =
            kind == IR_SAMPLE || (statement->label == NULL && kind != IR_FOLD && kind != IR_KEEP);
        bool observes = kind == IR_OBSERVE;
        Numbers out =
            observes ? open_observation(interpreter, statement)
                     : make_numbers(interpreter,
                                    defines ? size_of(interpreter, statement->variable->shape) : 0);
        size_t count = position_count(interpreter, statement->indices);
        for (size_t position = 0; position < count; position++) {
            ArenaMark mark = arena_mark(interpreter->arena);
            move_to(interpreter, statement->indices, position);
            run_position(interpreter, statement, position, count, out);
            if (kind != IR_FOLD) {
                arena_rewind(interpreter->arena, mark);
            }
        }
        if (defines) {
            interpreter->values[statement->variable->id] = out;
        } else if (observes && interpreter->scan == NULL) {
            append(interpreter->arena, &interpreter->result.terms, out);
        }
    }
}

static void take_inputs(Interpreter *interpreter, const Inputs *inputs) {
    const IrModel *model = interpreter->model;
    for (size_t i = 0; i < model->extents.count; i++) {
        Numbers extent = make_numbers(interpreter, 1);
        extent.entries[0] = (double)inputs->extents[i];
        interpreter->values[model->extents.items[i].variable->id] = extent;
    }
    VECTOR_EACH (input, &model->inputs) {
        size_t at = 0;
        while (!text_equal(inputs->entry->parameters.items[at].variable->name,
                           input->variable->name)) {
            at++;
        }
        Numbers numbers = make_numbers(interpreter, inputs->values[at].count);
        copy_entries(inputs->values[at], numbers.entries);
        interpreter->values[input->variable->id] = numbers;
        if (!is_within(interpreter, input->support, inputs->values[at])) {
            interpreter->result.outcome = OUTCOME_DATA_REFUSED;
        }
    }
}

static IrEvaluation run_model(Interpreter *interpreter, const Inputs *inputs) {
    take_inputs(interpreter, inputs);
    if (interpreter->result.outcome != OUTCOME_SCORED) {
        return interpreter->result;
    }
    run_block(interpreter, &interpreter->model->body);
    VECTOR_EACH (result, &interpreter->model->results) {
        append(interpreter->arena, &interpreter->result.results,
               interpreter->values[result->variable->id]);
    }
    VECTOR_EACH (each, &interpreter->model->generated) {
        append(interpreter->arena, &interpreter->result.generated[each->kind],
               interpreter->values[each->variable->id]);
    }
    return interpreter->result;
}

IrEvaluation test_ir_evaluate(Arena *arena, const IrModel *model, const Inputs *inputs,
                              const Run *run) {
    Interpreter interpreter = start(arena, model);
    interpreter.sites = series_by_address(arena, run);
    return run_model(&interpreter, inputs);
}

IrEvaluation test_ir_predict(Arena *arena, const IrModel *model, const Inputs *inputs,
                             const Run *run, Random *noise) {
    Interpreter interpreter = start(arena, model);
    interpreter.sites = series_by_address(arena, run);
    interpreter.noise = noise;
    interpreter.predicts = true;
    return run_model(&interpreter, inputs);
}

IrEvaluation test_ir_simulate(Arena *arena, const IrModel *model, const Inputs *inputs,
                              Random *random) {
    Interpreter interpreter = start(arena, model);
    interpreter.random = random;
    return run_model(&interpreter, inputs);
}
