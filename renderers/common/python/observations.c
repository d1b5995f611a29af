// Decides which observations may be left out, so that the model draws them.
#include <math.h>

#include "renderers/common/python/renderer.h"
#include "renderers/common/support.h"

bool python_is_joint(const IrStatement *statement) {
    return statement->kind == IR_OBSERVE && statement->defined != NULL &&
           statement->defined->is_path;
}

bool python_has_grouped_terms(const IrStatement *site) {
    QiecShape terms = site->defined->terms;
    QiecShape event = site->defined->event;
    for (size_t i = 0; i < terms.rank; i++) {
        if (i == event.rank || !qiec_axis_same_extent(terms.items[i], event.items[i]) ||
            !text_equal(terms.items[i]->name, event.items[i]->name)) {
            return true;
        }
    }
    return false;
}

const IrVariable *python_assigned_input(const PythonRenderer *renderer, const IrStatement *site,
                                        Code support_test) {
    const IrVariable *input = ir_observed_input(renderer->arena, site);
    if (input == NULL || renderer->drawn_by[input->id] != site) {
        return NULL;
    }
    return renderer->is_read_later[input->id] || support_test.text != NULL ? input : NULL;
}

static SupportEnds unproven_ends(PythonRenderer *renderer, const IrExpression *law,
                                 const IrExpression *point) {
    return support_unproven_ends(renderer->arena, renderer->model, &renderer->printer.ranges,
                                 ir_measure(renderer->arena, MEASURE_LOG_DENSITY, law, point));
}

static bool is_open_at(SupportEnd end, double bound) {
    double number;
    return end.bound != NULL && end.open && ir_is_constant(end.bound, &number) && number == bound;
}

// An input's bounds are closed, but data on an open end of its law's support is impossible too.
static void open_ends(PythonRenderer *renderer, const IrStatement *site, const IrVariable *input) {
    SupportEnds ends = unproven_ends(renderer, site->law, site->value);
    IrRange *range = &renderer->printer.ranges.by_variable[input->id];
    range->low_open |= is_open_at(ends.lower, range->low);
    range->high_open |= is_open_at(ends.upper, range->high);
}

static bool feeds_score(const IrStatement *statement, const bool *is_scored) {
    VECTOR_EACH (inner, &statement->body) {
        if (feeds_score(inner, is_scored)) {
            return true;
        }
    }
    bool defines = statement->variable != NULL && statement->kind != IR_SAMPLE;
    return statement->kind == IR_SCORE || statement->kind == IR_CALL ||
           (defines && is_scored[statement->variable->id]);
}

// By variable id: whether a score or a call reads it, or reads something defined from it.
static const bool *find_scored(Arena *arena, const IrModel *model) {
    bool *is_scored = ARENA_ARRAY(arena, bool, model->variable_count);
    IrStatements all = ir_all_statements(arena, &model->body);
    for (size_t i = all.count; i-- > 0;) {
        if (feeds_score(all.items[i], is_scored)) {
            ir_mark_reads(all.items[i], is_scored);
        }
    }
    return is_scored;
}

static bool draws_keep_bounds(PythonRenderer *renderer, const IrStatement *site, IrSupport bounds) {
    const IrExpression *law = python_is_joint(site) ? site->defined->entry_law : site->law;
    // Nothing is proven of a NaN, so these are all the ends that the support has.
    SupportEnds ends = unproven_ends(renderer, law, ir_real(renderer->arena, NAN));
    return (bounds.lower == NULL || ir_equal(bounds.lower, ends.lower.bound)) &&
           (bounds.upper == NULL || ir_equal(bounds.upper, ends.upper.bound));
}

// A draw would not follow a score of the value, nor keep to bounds that later code relies on, nor
// be known when a call is unrolled.
static void withdraw_unsafe_draws(PythonRenderer *renderer) {
    const bool *is_scored = find_scored(renderer->arena, renderer->model);
    VECTOR_EACH (input, &renderer->model->inputs) {
        uint32_t id = input->variable->id;
        const IrStatement *site = renderer->drawn_by[id];
        if (site != NULL && renderer->is_read_later[id] &&
            (is_scored[id] || !draws_keep_bounds(renderer, site, input->support))) {
            renderer->drawn_by[id] = NULL;
        }
    }
}

// The first use must be to be observed whole at a site.
void python_study_observations(PythonRenderer *renderer) {
    bool *is_read = renderer->is_read_later;
    VECTOR_EACH (statement, &renderer->model->body) {
        const IrVariable *input = ir_observed_input(renderer->arena, statement);
        if (input == NULL) {
            ir_mark_reads(statement, is_read);
            continue;
        }
        open_ends(renderer, statement, input);
        ir_mark_reads(&(IrStatement){.law = statement->law}, is_read);
        bool has_sampler = statement->defined == NULL || statement->defined->draw != NULL;
        if (!has_sampler || is_read[input->id] || renderer->drawn_by[input->id] != NULL) {
            is_read[input->id] = true;
        } else {
            renderer->drawn_by[input->id] = statement;
        }
    }
    withdraw_unsafe_draws(renderer);
    VECTOR_EACH (input, &renderer->model->inputs) {
        if (renderer->drawn_by[input->variable->id] != NULL) {
            map_put(renderer->arena, &renderer->draws.optional, input->variable->name,
                    input->variable);
        }
    }
}
