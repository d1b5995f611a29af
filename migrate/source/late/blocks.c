// `marginalize`, and the steps that served it.
#include "migrate/source/late/changes.h"
#include "migrate/source/late/rewrite.h"
#include "migrate/source/late/survey.h"

static const char RELAXATIONS[] = "ContinuousBernoulli RelaxedBernoulli";

static bool is_grouped(const Statement *statement) {
    return statement->form == FORM_MARGINALIZE && late_option(statement, "over") != NULL;
}

// The probabilities of a block whose prior is written in place, or NULL.
static const Node *prior_of(const Statement *block) {
    const Node *arguments = block->draw->callee == NULL ? late_arguments(block->value) : NULL;
    const Node *named = late_pair(arguments, "probs");
    named = named != NULL ? named : late_pair(arguments, "logits");
    size_t count = late_count(arguments);
    const Node *last = count > 0 ? late_item(arguments, count - 1) : NULL;
    const Node *prior = named != NULL ? named->right : last;
    return prior != NULL && prior->value != NULL ? prior : NULL;
}

// 0.18

static void outdent_body(Module *module, const Statement *block) {
    const char *outer = late_indentation(module, block->first);
    const char *inner = late_indentation(module, block->end + 1);
    for (uint32_t at = block->end + 1; at < block->block_end; at++) {
        if (late_starts_line(module, at) && text_starts_with(late_indentation(module, at), inner)) {
            uint32_t start = late_line_start(module, at);
            edits_replace(module->crossing->edits, (Span){start, start + (uint32_t)strlen(inner)},
                          "%s", outer);
        }
    }
}

// An ungrouped block drew its latent once. Where there is nothing to sum over, `sample` says that.
void late_keep_unsummed_blocks(Crossing *crossing) {
    Module *module = late_read(crossing);
    late_survey(module);
    uint32_t outdented_end = 0;
    LATE_EACH (block, module->statements) {
        if (block->form != FORM_MARGINALIZE || is_grouped(block)) {
            continue;
        }
        const OldFamily *family = block->draw->family;
        if (family == NULL || late_is_family(family, "Categorical Bernoulli") ||
            late_is_family(family, RELAXATIONS)) {
            late_warn(module, block->name->span, "latent-now-summed",
                      "`%s` is now summed out; before 0.18 Quivers drew it once and summed nothing",
                      block->name->text);
            continue;
        }
        edits_replace(crossing->edits, late_token(module, block->first)->span, "sample");
        late_remove_options(module, block, "reduction");
        if (block->first >= outdented_end && block->body.count > 0) {
            outdent_body(module, block);
            outdented_end = block->block_end;
        }
        late_warn(module, block->name->span, "block-was-a-draw",
                  "before 0.18 Quivers drew `%s` once and summed nothing, and %s has no classes to "
                  "sum over, so the step becomes a `sample`",
                  block->name->text, family->name);
    }
}

// 0.19

// `via` once needed a bound name, so a draw was written that the data then overrode.
void late_drop_dummy_maps(Crossing *crossing) {
    Module *module = late_read(crossing);
    late_survey(module);
    LATE_EACH (step, module->statements) {
        const Variable *variable = step->form == FORM_SAMPLE ? step->draw->variable : NULL;
        if (variable != NULL && variable->is_map && variable->traits.numbers == NUMBERS_REAL) {
            late_remove_statement(module, step);
            diagnose_warning(crossing->diagnostics, late_span_of(module, step), "map-now-data",
                             "this draw only bound `%s` for `via`, so it is removed with its term "
                             "of the density; give `%s` as data",
                             step->name->text, step->name->text);
        }
    }
}

// The first argument gave the weights of the classes, whatever family was named.
static void make_categorical(Module *module, const Statement *block) {
    const Node *arguments = late_arguments(block->value);
    if (block->draw->callee != NULL || late_count(arguments) == 0 ||
        late_is_family(block->draw->family, "Categorical Bernoulli") ||
        late_is_family(block->draw->family, RELAXATIONS)) {
        return;
    }
    edits_replace(module->crossing->edits, block->value->left->span, "Categorical");
    diagnose_warning(module->crossing->diagnostics, block->value->left->span,
                     "prior-was-categorical",
                     "up to Quivers 0.18 a grouped block took this argument for the weights of its "
                     "classes, whatever the family; it becomes a Categorical");
    bool *is_surplus = ARENA_ARRAY(module->arena, bool, late_count(arguments));
    memset(is_surplus + 1, true, late_count(arguments) - 1);
    late_remove_items(module, block, arguments, is_surplus);
}

// An argument with an axis of classes was read at each class, with no subscript.
static void index_by_class(Module *module, const Argument *argument) {
    const Statement *step = argument->step;
    const Statement *block = step->parent;
    const Node *map = late_option(step, "via");
    Traits traits = argument->value->value->traits;
    if (step->form != FORM_OBSERVE || !is_grouped(block) || argument->parameter->rank > 0 ||
        argument->value->kind != NODE_NAME || block->codomain == NULL || step->codomain == NULL ||
        !text_equal(traits.last_axis, block->codomain->text) ||
        late_same(step->codomain->text, block->codomain->text) ||
        late_is_name(late_option(block, "over"), block->codomain->text)) {
        return;
    }
    const char *name = argument->value->text;
    const char *latent = block->name->text;
    if (traits.rank == 1) {
        edits_insert(module->crossing->edits, argument->value->span.end, "[%s]", latent);
    } else if (traits.rank == 2 && late_is_name(step->codomain, traits.first_axis) && map != NULL &&
               map->kind == NODE_NAME) {
        const char *rows =
            late_hoist(module, step, "row",
                       text_format(module->arena, "factor n : %s in n", traits.first_axis));
        const char *value =
            text_format(module->arena, "%s[%s, %s[%s]]", name, rows, latent, map->text);
        late_replace(
            module, step, argument->value->span,
            late_hoist(module, step, text_format(module->arena, "%s_%s", name, latent), value));
    }
}

void late_spell_out_groups(Crossing *crossing) {
    Module *module = late_read(crossing);
    VECTOR_EACH (argument, &late_survey(module)->arguments) {
        index_by_class(module, argument);
    }
    LATE_EACH (block, module->statements) {
        if (!is_grouped(block)) {
            continue;
        }
        make_categorical(module, block);
        if (is_grouped(block->parent)) {
            late_warn(module, block->name->span, "nested-blocks-rescored",
                      "Quivers 0.19 changed how a grouped block inside another is scored: its sum "
                      "for each group now goes to the outer group that holds it");
        }
    }
}

// One class for each row

static bool has_mapped_rows(const Statement *block) {
    LATE_EACH (step, block->body) {
        if (step->form == FORM_OBSERVE && late_option(step, "via") != NULL) {
            return true;
        }
    }
    return false;
}

// Nothing is known of data, which may well have a row for each group.
static bool has_prior_by_group(const Statement *block) {
    const Node *prior = is_grouped(block) ? prior_of(block) : NULL;
    if (prior == NULL || late_option(block, "over")->kind != NODE_NAME || !has_mapped_rows(block)) {
        return false;
    }
    int rank = prior->value->traits.rank;
    return rank == RANK_UNKNOWN || rank > (block->draw->variable->traits.numbers == NUMBERS_INT);
}

static bool is_plain_observation(const Statement *step) {
    const Node *map = late_option(step, "via");
    return step->form == FORM_OBSERVE && map != NULL && map->kind == NODE_NAME &&
           step->codomain != NULL && step->codomain->kind == NODE_NAME;
}

// Several observations become a block each, which a `let` between them would not survive.
static bool can_regroup(const Statement *block) {
    size_t observations = 0;
    size_t lets = 0;
    LATE_EACH (step, block->body) {
        observations += is_plain_observation(step);
        lets += step->form == FORM_LET;
    }
    return block->parent->form == FORM_PROGRAM && prior_of(block)->kind == NODE_NAME &&
           prior_of(block)->value->traits.rank == 2 && block->codomain != NULL &&
           observations + lets == block->body.count && (observations == 1 || lets == 0);
}

static const char *gather_prior(Module *module, const Statement *block, const Statement *step) {
    return text_format(module->arena, "%s[%s]", prior_of(block)->text,
                       late_option(step, "via")->text);
}

static void open_own_block(Module *module, const Statement *block, const Statement *step,
                           const char *stem) {
    Edits *edits = module->crossing->edits;
    const char *weights = late_fresh_name(module, stem);
    const char *latent = late_fresh_name(module, block->name->text);
    const char *outer = late_indentation(module, block->first);
    const Node *reduction = late_option(block, "reduction");
    uint32_t start = late_line_start(module, step->first);
    edits_insert(edits, start, "%slet %s = %s\n", outer, weights,
                 gather_prior(module, block, step));
    edits_insert(edits, start, "%smarginalize %s : %s <- Categorical(%s) [over=%s%s%s]\n", outer,
                 latent, late_text_of(module, block->codomain), weights, step->codomain->text,
                 reduction != NULL ? ", reduction=" : "", reduction != NULL ? reduction->text : "");
    for (uint32_t at = step->value->first + 1; at <= step->value->last; at++) {
        if (late_token_is(module, at, block->name->text)) {
            edits_replace(edits, late_token(module, at)->span, "%s", latent);
        }
    }
}

static void regroup_by_rows(Module *module, const Statement *block) {
    const char *stem = text_format(module->arena, "%s_by_row", prior_of(block)->text);
    bool is_first = true;
    LATE_EACH (step, block->body) {
        if (step->form != FORM_OBSERVE) {
            continue;
        }
        if (is_first) {
            late_replace(module, block, prior_of(block)->span,
                         late_hoist(module, block, stem, gather_prior(module, block, step)));
            late_replace(module, block, late_option(block, "over")->span, step->codomain->text);
        } else {
            open_own_block(module, block, step, stem);
        }
        late_remove_options(module, step, "via");
        is_first = false;
    }
}

// Only 0.18 meant that. The machine came with 0.19, and has always had one class for each group.
void late_keep_class_for_each_row(Crossing *crossing) {
    if (crossing->written_for < RELEASE(18, 0)) {
        return;
    }
    Module *module = late_read(crossing);
    late_survey(module);
    LATE_EACH (block, module->statements) {
        const Node *prior = block->form == FORM_MARGINALIZE ? prior_of(block) : NULL;
        if (prior != NULL && !is_grouped(block) && block->codomain != NULL &&
            !late_is_family(block->draw->family, "Categorical") && prior->value->traits.rank == 0) {
            late_warn(module, block->codomain->span, "latent-now-by-row",
                      "each element has its own `%s`, as written; Quivers 0.18 gave all rows one",
                      block->name->text);
        }
        if (!has_prior_by_group(block)) {
            continue;
        }
        if (can_regroup(block)) {
            regroup_by_rows(module, block);
        } else {
            diagnose_error(crossing->findings, block->value->span, "class-was-by-row",
                           "with a prior for each group, Quivers 0.18 gave each row its own class, "
                           "and now each group has one; to keep that, gather the prior by row and "
                           "put the block over the rows");
        }
    }
}

void late_warn_of_class_for_each_group(Crossing *crossing) {
    if (crossing->written_for < RELEASE(19, 0)) {
        return;
    }
    Module *module = late_read(crossing);
    late_survey(module);
    LATE_EACH (block, module->statements) {
        if (has_prior_by_group(block)) {
            late_warn(module, block->value->span, "class-is-by-group",
                      "each group has one class, as on the reference machine; given a prior for "
                      "each group, the runtime and targets of Quivers before 0.59 gave each row "
                      "its own");
        }
    }
}

// 0.54 and later

void late_warn_of_summed_logits(Crossing *crossing) {
    if (crossing->written_for < RELEASE(48, 0)) {
        return;
    }
    Module *module = late_read(crossing);
    VECTOR_EACH (argument, &late_survey(module)->arguments) {
        if (argument->step->form == FORM_MARGINALIZE && text_equal(argument->keyword, "logits") &&
            argument->parameter->rank == 0) {
            late_warn(module, argument->value->span, "logits-now-read",
                      "these are read as logits; before 0.54 Quivers took them for probabilities "
                      "in `marginalize`");
        }
    }
}

static bool is_relaxed_block(const Statement *step) {
    return step != NULL && step->form == FORM_MARGINALIZE && step->draw->callee == NULL &&
           late_is_family(step->draw->family, RELAXATIONS);
}

static bool reads_relaxed_latent(const Node *node) {
    const Node *name = node->kind == NODE_SUBSCRIPT ? node->left : node;
    return name->value->variable != NULL && is_relaxed_block(name->value->variable->step);
}

// They were summed over 0 and 1 under a Bernoulli's weights, and read as reals.
void late_make_gates_bernoulli(Crossing *crossing) {
    Module *module = late_read(crossing);
    const Node *subscripted = NULL;
    LATE_EACH (node, late_survey(module)->values) {
        if (node == subscripted || !reads_relaxed_latent(node)) {
            continue;
        }
        subscripted = node->left;
        const Statement *step = node->value->statement;
        if (node->value->is_in_draw) {
            const char *stem = text_format(module->arena, "%s_real", node->text);
            const char *value = text_format(module->arena, "real(%s)", late_text_of(module, node));
            late_replace(module, step, node->span, late_hoist(module, step, stem, value));
        } else {
            late_wrap(module, node, "real");
        }
    }
    LATE_EACH (block, module->statements) {
        const Node *arguments = is_relaxed_block(block) ? late_arguments(block->value) : NULL;
        if (late_count(arguments) > 0) {
            edits_replace(crossing->edits, block->value->left->span, "Bernoulli");
            bool *is_temperature = ARENA_ARRAY(module->arena, bool, late_count(arguments));
            for (size_t i = 0; i < late_count(arguments); i++) {
                is_temperature[i] = late_same(late_item(arguments, i)->text, "temperature");
            }
            late_remove_items(module, block, arguments, is_temperature);
        }
    }
}

void late_warn_of_grouped_responses(Crossing *crossing) {
    Module *module = late_read(crossing);
    LATE_EACH (step, module->statements) {
        if (step->form == FORM_OBSERVE && is_grouped(step->parent)) {
            late_warn(module, step->name->span, "response-now-site",
                      "from Quivers 0.69 `%s` is an observed site, and no longer host data; the "
                      "density is the same, but Python code must pass it as an observation",
                      step->name->text);
        }
    }
}
