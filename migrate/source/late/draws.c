// Draws from families whose arguments or axes came to be read another way.
#include "migrate/source/late/changes.h"
#include "migrate/source/late/rewrite.h"
#include "migrate/source/late/sides.h"
#include "migrate/source/late/survey.h"

// Logits

static bool is_head(const Argument *argument) {
    return argument->step->form == FORM_MARGINALIZE && !argument->is_nested;
}

static bool is_positional_probs(const Argument *argument, const char *families) {
    return argument->keyword == NULL && late_same(argument->parameter->name, "probs") &&
           late_is_family(argument->family, families);
}

// Whoever passed probabilities where logits were read meant probabilities, and now gets them.
static void keep_logits(Module *module, const Argument *argument, Release keyword_since) {
    Crossing *crossing = module->crossing;
    Traits traits = argument->value->value->traits;
    const char *family = argument->family->name;
    const char *since = release_text(module->arena, crossing->release);
    Span span = argument->value->span;
    if (argument->parameter->rank == 1 ? traits.is_simplex : traits.is_probability) {
        diagnose_warning(crossing->diagnostics, span, "logits-now-probs",
                         "%s now reads this as probabilities, which it is by construction; before "
                         "%s Quivers read it as logits, so the density changes",
                         family, since);
    } else if (crossing->bound_for >= keyword_since) {
        edits_insert(crossing->edits, span.start, "logits=");
        diagnose_warning(crossing->diagnostics, span, "logits-kept",
                         "before %s Quivers read this argument of %s as logits, so it becomes "
                         "`logits=`; write `probs=` if it holds probabilities",
                         since, family);
    } else {
        diagnose_error(crossing->diagnostics, span, "migrate-cannot-stop",
                       "before %s Quivers read this argument of %s as logits, which %s has no way "
                       "to say; migrate to %s or later",
                       since, family, release_text(module->arena, crossing->bound_for),
                       release_text(module->arena, keyword_since));
    }
}

void late_keep_categorical_logits(Crossing *crossing) {
    Module *module = late_read(crossing);
    VECTOR_EACH (argument, &late_survey(module)->arguments) {
        if (is_positional_probs(argument, "Categorical") &&
            !(is_head(argument) && late_option(argument->step, "over") != NULL)) {
            keep_logits(module, argument, RELEASE(24, 0));
        }
    }
}

static const char OTHERS_WITH_LOGITS[] =
    "ContinuousBernoulli RelaxedBernoulli OneHotCategorical RelaxedOneHotCategorical";

// 0.18 read the prior of any block as probabilities, and earlier releases that of a grouped one.
void late_keep_other_logits(Crossing *crossing) {
    Module *module = late_read(crossing);
    VECTOR_EACH (argument, &late_survey(module)->arguments) {
        if (is_positional_probs(argument, OTHERS_WITH_LOGITS) &&
            !(is_head(argument) && (crossing->written_for >= RELEASE(18, 0) ||
                                    late_option(argument->step, "over") != NULL))) {
            bool is_early = late_is_family(argument->family, "ContinuousBernoulli");
            keep_logits(module, argument, is_early ? RELEASE(54, 0) : RELEASE_CURRENT);
        }
    }
}

void late_warn_of_runtime_logits(Crossing *crossing) {
    if (crossing->written_for < RELEASE(19, 0)) {
        return;
    }
    Module *module = late_read(crossing);
    late_survey(module);
    LATE_EACH (step, module->statements) {
        const Draw *draw = step->draw;
        if (draw != NULL && step->form != FORM_MARGINALIZE &&
            late_is_family(draw->family, OTHERS_WITH_LOGITS) &&
            late_count(late_arguments((draw->callee != NULL ? draw->callee : step)->value)) > 0) {
            late_warn(module, step->value->span, "runtime-read-logits",
                      "%s reads probabilities, as on the reference machine; the runtime of Quivers "
                      "before 0.24 read logits",
                      draw->family->name);
        }
    }
}

// Axes

// The argument of a family of vectors that has an entry for each of theirs.
static const Node *vector_of(const Statement *step) {
    const Node *arguments = late_arguments(step->value);
    bool is_second = late_is_family(step->draw->family, "RelaxedOneHotCategorical");
    Node *argument = late_count(arguments) > is_second ? late_item(arguments, is_second) : NULL;
    return argument != NULL && late_given(argument)->value != NULL ? late_given(argument) : NULL;
}

// 0 if it is not known.
static size_t event_size(Module *module, const Statement *step) {
    Traits traits = vector_of(step)->value->traits;
    if (traits.rank == 0 && late_is_family(step->draw->family, "Dirichlet")) {
        return late_count(step->value->right) > 1 ? late_count(step->value->right) : 0;
    }
    return traits.last_axis != NULL
               ? late_set_size(module, &(Node){.kind = NODE_NAME, .text = traits.last_axis})
               : traits.length;
}

// Whether today the annotation may be the event of one draw, which it is unless the sizes differ.
static bool annotates_event(Module *module, const Statement *step) {
    const Draw *draw = step->draw;
    if (draw == NULL || draw->callee != NULL || step->form == FORM_MARGINALIZE ||
        step->codomain == NULL || late_option(step, "over") != NULL ||
        late_option(step, "iid_over") != NULL ||
        !late_is_family(draw->family, "Dirichlet MultivariateNormal LowRankMVN OneHotCategorical "
                                      "RelaxedOneHotCategorical") ||
        vector_of(step) == NULL) {
        return false;
    }
    size_t event = event_size(module, step);
    size_t plate = late_set_size(module, step->codomain);
    return event == 0 || plate == 0 || event == plate;
}

static void double_entry(Module *module, const Node *number) {
    edits_insert(module->crossing->edits, number->span.start, "[");
    edits_insert(module->crossing->edits, number->span.end, ", %s]", late_text_of(module, number));
}

// One number made a simplex of two entries in a `sample`. In an `observe` the codomain gave the
// size.
static void keep_vector_plate(Module *module, const Statement *step) {
    Crossing *crossing = module->crossing;
    const Node *vector = vector_of(step);
    const Node *codomain = step->declaration->codomain;
    bool is_lone = late_count(step->value->right) == 1 && vector->value->traits.rank == 0;
    bool needs_event = is_lone && step->form == FORM_OBSERVE;
    if (step->codomain->kind != NODE_NAME || (needs_event && codomain->kind != NODE_NAME)) {
        diagnose_error(crossing->findings, step->codomain->span, "annotation-was-plate",
                       "up to Quivers 0.18 this was one draw for each element, and it is now the "
                       "event of one draw; name the axes, as in `[over=K, iid_over=Row]`");
        return;
    }
    const char *axes = text_format(module->arena, "iid_over=%s", step->codomain->text);
    if (needs_event) {
        axes = text_format(module->arena, "over=%s, %s", codomain->text, axes);
    } else if (is_lone) {
        double_entry(module, vector);
    }
    late_add_option(module, step, step->value->span.end, axes);
    diagnose_warning(crossing->diagnostics, step->codomain->span, "vector-plate-kept",
                     "up to Quivers 0.18 this was one draw for each element of `%s`, which "
                     "`iid_over` now says; for one vector over `%s`, write `over` instead",
                     step->codomain->text, step->codomain->text);
}

// With no axes, one number made a simplex of the codomain's size, or of two entries if that was 1.
// Today only a literal takes that size, whatever it is.
static void keep_simplex_size(Module *module, const Statement *step) {
    const Draw *draw = step->draw;
    if (draw == NULL || draw->callee != NULL || !late_is_family(draw->family, "Dirichlet") ||
        step->form == FORM_MARGINALIZE || step->codomain != NULL || step->options != NULL ||
        late_count(late_arguments(step->value)) != 1 || vector_of(step) == NULL ||
        vector_of(step)->value->traits.rank != 0) {
        return;
    }
    const Node *number = vector_of(step);
    const Node *codomain = step->declaration->codomain;
    SideParts side = late_side(module, step, codomain);
    const Node *space = side.count == 1 ? side.items[0]->constructor : NULL;
    if (late_count(space) == 1 && late_same(late_item(space, 0)->text, "1")) {
        double_entry(module, number);
    } else if (!late_is_number(number) && codomain->kind == NODE_NAME) {
        late_add_option(module, step, step->value->span.end,
                        text_format(module->arena, "over=%s", codomain->text));
    }
}

void late_keep_vector_plates(Crossing *crossing) {
    Module *module = late_read(crossing);
    late_survey(module);
    LATE_EACH (step, module->statements) {
        if (annotates_event(module, step)) {
            keep_vector_plate(module, step);
        } else {
            keep_simplex_size(module, step);
        }
    }
}

void late_warn_of_plate_scores(Crossing *crossing) {
    Module *module = late_read(crossing);
    LATE_EACH (step, module->statements) {
        const Statement *callee =
            step->form == FORM_SAMPLE ? late_declaration_of(module, step->value) : NULL;
        if (step->form == FORM_SAMPLE && step->codomain != NULL &&
            (callee == NULL || callee->form != FORM_PROGRAM)) {
            late_warn(module, step->value->span, "plate-scored-by-family",
                      "each draw over a plate is now scored by its family; before 0.18 Quivers "
                      "scored it by a learned Normal, whatever was written");
        }
    }
}

// Up to 0.21 the one argument was the probability, of one trial.
void late_count_binomial_trials(Crossing *crossing) {
    Module *module = late_read(crossing);
    LATE_EACH (step, module->statements) {
        const Node *arguments = late_is_draw(step) ? late_arguments(step->value) : NULL;
        if (late_count(arguments) == 1 && late_is_name(step->value->left, "Binomial") &&
            late_declaration_of(module, step->value->left) == NULL) {
            const Node *probability = late_item(arguments, 0);
            bool is_spread = late_starts_line(module, probability->first);
            edits_insert(crossing->edits, probability->span.start, "1,%s%s", is_spread ? "\n" : " ",
                         is_spread ? late_indentation(module, probability->first) : "");
        }
    }
}

// A draw with no axes of its own, at a tensor for a parameter that is one number.
static bool spreads_over_argument(const Argument *argument) {
    const Statement *step = argument->step;
    return argument->parameter->rank == 0 && argument->value->value->traits.rank > 0 &&
           step->form != FORM_MARGINALIZE && step->codomain == NULL && step->options == NULL;
}

// The runtime took the width of an argument from its draw, and else assumed one.
static bool is_computed(const Node *argument) {
    const Variable *variable = argument->value->variable;
    return argument->kind == NODE_SUBSCRIPT ||
           (variable != NULL &&
            (variable->is_free || (variable->step != NULL && variable->step->draw == NULL)));
}

void late_warn_of_argument_widths(Crossing *crossing) {
    Module *module = late_read(crossing);
    VECTOR_EACH (argument, &late_survey(module)->arguments) {
        bool is_row = late_is_family(argument->family, "Categorical Dirichlet") &&
                      argument->parameter->rank == 1 && !is_head(argument) &&
                      argument->value->value->traits.rank != 0;
        if ((is_row || spreads_over_argument(argument)) && is_computed(argument->value)) {
            late_warn(
                module, argument->value->span, "whole-vector-read",
                "every entry of this vector is read; before 0.25 the runtime of Quivers could "
                "read only the first");
        }
        if (late_is_family(argument->family, "LKJCorrelationFactor")) {
            late_warn(module, argument->step->value->span, "lkj-now-normalized",
                      "LKJCorrelationFactor has its normalizing constant, which Quivers left out "
                      "before 0.25");
        }
    }
}

void late_warn_of_axes(Crossing *crossing) {
    Module *module = late_read(crossing);
    bool had_machine = crossing->written_for >= RELEASE(19, 0);
    VECTOR_EACH (argument, &late_survey(module)->arguments) {
        // Of a computed vector, the hop of 0.25 has told already.
        if (spreads_over_argument(argument) &&
            (crossing->written_for >= RELEASE(25, 0) || !is_computed(argument->value))) {
            late_warn(module, argument->value->span, "draw-is-array",
                      "this draws one value for each entry of the argument; before 0.26 the "
                      "runtime of Quivers could draw just one");
        } else if (had_machine && late_is_family(argument->family, "Wishart") &&
                   argument->parameter->rank == 2) {
            late_warn(module, argument->value->span, "wishart-takes-factor",
                      "this is a Cholesky factor, as written; before 0.26 the reference machine of "
                      "Quivers read it as the covariance");
        }
    }
    LATE_EACH (step, module->statements) {
        if (step->draw == NULL || step->draw->family == NULL || step->form == FORM_MARGINALIZE) {
            continue;
        }
        Node *over = late_option(step, "over");
        size_t event_rank = (size_t)step->draw->family->event_rank;
        // A scalar family has had its axes since 0.18.
        if (late_names_in(module, over).count > event_rank &&
            (event_rank > 0 || crossing->written_for < RELEASE(18, 0))) {
            late_warn(module, over->span, "draw-is-array",
                      "the axes beyond the event of %s make an array of independent draws; before "
                      "%s the runtime of Quivers left them out",
                      step->draw->family->name, event_rank > 0 ? "0.26" : "0.18");
        } else if (had_machine && annotates_event(module, step)) {
            late_warn(module, step->codomain->span, "annotation-was-rows",
                      "unless the argument has another size, this is the event of one draw, as on "
                      "the reference machine; the runtime of Quivers before 0.26 drew once for "
                      "each element");
        }
    }
}

// The fault was with a vector that is drawn as one event.
void late_warn_of_vectors_over_rows(Crossing *crossing) {
    Module *module = late_read(crossing);
    VECTOR_EACH (argument, &late_survey(module)->arguments) {
        const Value *value = argument->value->value;
        const Statement *source = value->variable != NULL ? value->variable->step : NULL;
        bool is_event = source != NULL && source->draw != NULL &&
                        source->form != FORM_MARGINALIZE &&
                        (source->codomain == NULL || late_option(source, "over") != NULL);
        // Up to 0.25 an earlier hop has told of a draw that its argument spreads.
        if (spreads_over_argument(argument)
                ? crossing->written_for >= RELEASE(26, 0)
                : argument->parameter->rank == 0 && value->traits.rank == 1 && is_event) {
            late_warn(module, argument->value->span, "one-entry-for-each-row",
                      "each draw gets its own entry of this vector, as on the reference machine; "
                      "before 0.53.1 Quivers could score it against all of them elsewhere");
        }
    }
}

// Values

void late_warn_of_clamps(Crossing *crossing) {
    Module *module = late_read(crossing);
    VECTOR_EACH (argument, &late_survey(module)->arguments) {
        Traits traits = argument->value->value->traits;
        OldRange range = argument->parameter->range;
        bool is_certain = range == RANGE_PROBABILITY && traits.is_constant && traits.constant >= 1;
        if ((range == RANGE_POSITIVE || range == RANGE_PROBABILITY || range == RANGE_SIMPLEX) &&
            (traits.can_be_negative || traits.can_be_zero || is_certain)) {
            late_warn(module, argument->value->span, "parameter-not-clamped",
                      "`%s` can be at or past the end of its range here, which gives an exact "
                      "density or an error; before 0.60.1 Quivers moved it just inside",
                      argument->parameter->name);
        }
        if (is_head(argument) && range == RANGE_SIMPLEX && !traits.is_simplex) {
            late_warn(module, argument->value->span, "weights-now-normalized",
                      "these weights are divided by their sum; before 0.60.1 Quivers did not do "
                      "that in `marginalize`, so the density differs unless they sum to 1");
        }
    }
}
