// `draw`, `draw-scoring`, `replay` and `enumerate`, which answer `Random.sample`.
#include <stdlib.h>
#include <string.h>

#include "machine/law.h"
#include "machine/provider/kinds.h"

enum { SITE, DISTRIBUTION }; // the arguments
enum { VALUE, COUNTS };      // the locals of a draw or a replay

static bool open_law(Activation *activation, Law *law) {
    return law_of_value(law, activation->evaluator, activation->span,
                        activation->arguments[DISTRIBUTION], activation->statics->shape);
}

static const char *site_of(const Activation *activation) {
    return activation->arguments[SITE].entries->string;
}

// Drawing

typedef struct {
    Provider provider;
    const QiecInstance *score; // that takes the log densities, or NULL
} Drawer;

static bool request_score(Activation *activation, const QiecInstance *score, Law *law) {
    Tensor weight = tensor_of_real(activation->evaluator->arena, ELEMENT_LOG_WEIGHT, 0);
    return law_log_density_of_all(law, activation->locals[VALUE], &weight.entries->real) &&
           host_request(activation, score, *score->interface.effect->operations.items, NULL,
                        &weight);
}

static bool draw(const Provider *provider, Activation *activation) {
    if (activation->operation == NULL) {
        return provider_return(activation, false);
    }
    const QiecInstance *score = ((const Drawer *)provider)->score;
    Tensor *value = &activation->locals[VALUE];
    if (activation->step == 0) {
        Law law;
        if (!open_law(activation, &law)) {
            return false;
        }
        *value = law_make_value(&law, activation->evaluator->arena);
        if (!law_draw_all(&law, activation->random, *value)) {
            return false;
        }
        if (score != NULL) {
            return request_score(activation, score, &law);
        }
    }
    return provider_resume(activation, *value);
}

// A request on any other instance would be missing from the row of the `handle`.
static bool find_score(Binding *binding, const QiecInstance **score) {
    const json_t *named = json_object_get(binding->options, "score_instance");
    size_t count = 0;
    VECTOR_EACH (instance, &binding->handler->introduces.listed) {
        if (qiec_instance_is(*instance, "Score") &&
            (named == NULL || text_equal((*instance)->name, json_string_value(named)))) {
            *score = *instance;
            count++;
        }
    }
    return binding_require(binding, count == 1,
                           "must list one instance of `Score` under `introduces`, or several of "
                           "which `score_instance` names one");
}

static bool answers_each_site(Binding *binding) {
    return binding_is_for(binding, "Random") && binding_resumes(binding, false) &&
           binding_answers(binding, NULL, NULL);
}

const Provider *bind_draw(Binding *binding) {
    static const Drawer DRAWER = {.provider.step = draw};
    return answers_each_site(binding) ? &DRAWER.provider : NULL;
}

const Provider *bind_scoring_draw(Binding *binding) {
    Drawer *drawer = ARENA_MAKE(binding->arena, Drawer, .provider.step = draw);
    return answers_each_site(binding) && find_score(binding, &drawer->score) ? &drawer->provider
                                                                             : NULL;
}

// Replaying. The state counts the visits to each label, so that every shot counts for itself.

typedef struct {
    Provider provider;
    const QiecInstance *score; // or NULL
    const json_t *values;
    Map labels; // to their positions in the state
} Replayer;

static bool start_counts(const Provider *provider, Activation *activation, Tensor *state) {
    size_t count = ((const Replayer *)provider)->labels.count;
    return evaluator_make(activation->evaluator, activation->span, ELEMENT_INT,
                          (Extents){&count, 1}, state);
}

// `s` for `s@2`, and the key itself if it has no number.
static const char *label_of(Arena *arena, const char *key) {
    const char *at = strrchr(key, '@');
    bool is_numbered = at != NULL && at[1] != '\0' && at[1 + strspn(at + 1, "0123456789")] == '\0';
    return is_numbered ? text_copy(arena, key, (size_t)(at - key)) : key;
}

// The key whose value that visit to the site takes, or NULL.
static const char *key_at(Arena *arena, const Replayer *replayer, const char *site, size_t visit) {
    const char *numbered = text_format(arena, "%s@%zu", site, visit);
    return json_object_get(replayer->values, numbered) != NULL ? numbered
           : json_object_get(replayer->values, site) != NULL   ? site
                                                               : NULL;
}

static size_t visits_to(const Replayer *replayer, Tensor counts, const char *label) {
    return (size_t)counts.entries[*(const size_t *)map_get(&replayer->labels, label)].integer;
}

static bool is_used(Arena *arena, const Replayer *replayer, Tensor counts, const char *key) {
    for (size_t visit = visits_to(replayer, counts, key); visit-- > 0;) {
        if (key_at(arena, replayer, key, visit) == key) {
            return true;
        }
    }
    const char *label = label_of(arena, key);
    if (label == key) {
        return false;
    }
    size_t visit = strtoull(key + strlen(label) + 1, NULL, 10);
    return visit < visits_to(replayer, counts, label) &&
           text_equal(key_at(arena, replayer, label, visit), key);
}

static bool finish_replay(const Replayer *replayer, Activation *activation) {
    const char *key;
    const json_t *value;
    json_object_foreach((json_t *)replayer->values, key, value) {
        if (!is_used(activation->evaluator->arena, replayer, activation->state, key)) {
            return evaluator_fail(activation->evaluator, activation->span,
                                  "`%s` is given a value for the site `%s`, which its body does "
                                  "not reach",
                                  activation->handler->name, key);
        }
    }
    return provider_return(activation, false);
}

static bool start_replay(const Replayer *replayer, Activation *activation) {
    Arena *arena = activation->evaluator->arena;
    Tensor *locals = activation->locals;
    const size_t *position = map_get(&replayer->labels, site_of(activation));
    const char *key = NULL;
    locals[COUNTS] = activation->state;
    if (position != NULL) {
        locals[COUNTS] = tensor_copy(arena, activation->state);
        key = key_at(arena, replayer, site_of(activation),
                     (size_t)locals[COUNTS].entries[*position].integer++);
    }
    if (key == NULL) {
        return host_request(activation, activation->instance, activation->operation,
                            activation->statics, activation->arguments);
    }
    if (!provider_read_static(activation, json_object_get(replayer->values, key), key,
                              &locals[VALUE])) {
        return false;
    }
    Law law;
    return replayer->score != NULL
               ? open_law(activation, &law) && request_score(activation, replayer->score, &law)
               : host_resume_last(activation, locals[VALUE], locals[COUNTS]);
}

static bool replay(const Provider *provider, Activation *activation) {
    const Replayer *replayer = (const Replayer *)provider;
    if (activation->operation == NULL) {
        return finish_replay(replayer, activation);
    }
    if (activation->step == 0) {
        return start_replay(replayer, activation);
    }
    Tensor given = activation->locals[VALUE];
    return host_resume_last(activation, given.entries != NULL ? given : activation->received,
                            activation->locals[COUNTS]);
}

static void add_label(Arena *arena, Map *labels, const char *label) {
    if (map_get(labels, label) == NULL) {
        map_put(arena, labels, label, ARENA_MAKE(arena, size_t, labels->count));
    }
}

const Provider *bind_replay(Binding *binding) {
    Arena *arena = binding->arena;
    Replayer *replayer = ARENA_MAKE(arena, Replayer, .provider = {start_counts, replay});
    const char *policy = binding_word(binding, "policy", "clamp-and-score clamp-no-score intervene",
                                      "clamp-and-score");
    if (policy == NULL || !binding_values(binding, &replayer->values) ||
        !answers_each_site(binding) ||
        !binding_require(binding, binding->handler->is_partial,
                         "passes on the sites that it has no value for, so it must say "
                         "`coverage=partial`") ||
        (text_equal(policy, "clamp-and-score") && !find_score(binding, &replayer->score))) {
        return NULL;
    }
    const char *key;
    const json_t *value;
    // A site's own label may end as an address does.
    json_object_foreach((json_t *)replayer->values, key, value) {
        add_label(arena, &replayer->labels, key);
        add_label(arena, &replayer->labels, label_of(arena, key));
    }
    return &replayer->provider;
}

// Enumerating. Every position of a plate takes the same atom in one shot, so each shot gives a
// weight for each position. They are summed only on the way out of the `handle`, which is when the
// state is unset.

enum { TOTAL, PRIOR }; // the locals

typedef struct {
    Provider provider;
    const Join *join;
    const QiecType *weight;
    bool is_grouped, is_mean;
} Enumerator;

static bool answer_weights(const Enumerator *enumerator, Activation *activation, Tensor weights) {
    if (enumerator->is_grouped || activation->state.entries != NULL) {
        return host_answer(activation, weights);
    }
    Tensor total = tensor_of_real(activation->evaluator->arena, weights.element, 0);
    for (size_t i = 0; i < weights.count; i++) {
        if (!join_weights(activation, join_named("add"), total, tensor_block(weights, 0, i),
                          &total)) {
            return false;
        }
    }
    return host_answer(activation, total);
}

// Fills a table by atom, and then by position among the weights.
static bool find_prior(Activation *activation, Tensor weights, Tensor *prior) {
    Evaluator *evaluator = activation->evaluator;
    Law law;
    if (!open_law(activation, &law)) {
        return false;
    }
    SupportKind support = law.family->support.kind;
    if ((support != SUPPORT_BOOLEAN && support != SUPPORT_CLASSES) || law.event.rank > 0) {
        return evaluator_fail(evaluator, activation->span,
                              "`%s` cannot enumerate the site `%s`, since a %s is not over truths "
                              "or classes",
                              activation->handler->name, site_of(activation), law.family->name);
    }
    if (law.plate.rank > 0 && !extents_equal(law.plate, weights.shape)) {
        return evaluator_fail(evaluator, activation->span,
                              "the site `%s` has the plate [%s], so the body of `%s` must give a "
                              "weight for each position of it",
                              site_of(activation), extents_text(evaluator->arena, law.plate),
                              activation->handler->name);
    }
    size_t atom_count = law.count > 0 ? (size_t)law_support(&law, 0).upper + 1 : 1;
    bool found = evaluator_make(
        evaluator, activation->span, weights.element,
        extents_join(evaluator->arena, (Extents){&atom_count, 1}, weights.shape), prior);
    Entry atom;
    Tensor point = {family_element(law.family), .count = 1, .entries = &atom};
    for (size_t i = 0; found && i < prior->count; i++) {
        atom.integer = (int64_t)(i / weights.count);
        found = law_log_density(&law, law.plate.rank > 0 ? i % weights.count : 0, point,
                                &prior->entries[i].real);
    }
    return found;
}

static bool add_shot(const Enumerator *enumerator, Activation *activation) {
    Tensor *total = &activation->locals[TOTAL];
    Tensor shot = tensor_block(activation->locals[PRIOR], total->shape.rank, activation->step - 1);
    return join_weights(activation, join_named("add"), shot, activation->received, &shot) &&
           join_weights(activation, enumerator->join, *total, shot, total);
}

static bool enumerate(const Provider *provider, Activation *activation) {
    const Enumerator *enumerator = (const Enumerator *)provider;
    if (activation->operation == NULL) {
        return answer_weights(enumerator, activation,
                              tensor_node(*activation->arguments)->fields[1]);
    }
    Arena *arena = activation->evaluator->arena;
    Tensor *total = &activation->locals[TOTAL];
    Tensor *prior = &activation->locals[PRIOR];
    if (activation->step > 0
            ? !add_shot(enumerator, activation)
            : !join_identity(activation, enumerator->join, enumerator->weight, total) ||
                  !find_prior(activation, *total, prior)) {
        return false;
    }
    size_t atom_count = prior->shape.extents[0];
    if (activation->step < atom_count) {
        Tensor atoms = tensor_make(arena, activation->statics->element, activation->statics->shape);
        for (size_t i = 0; i < atoms.count; i++) {
            atoms.entries[i].integer = (int64_t)activation->step;
        }
        return host_resume(activation, atoms, provider_unit(activation));
    }
    for (size_t i = 0; enumerator->is_mean && i < total->count; i++) {
        total->entries[i].real /= (double)atom_count; // add_shot has just made these
    }
    return answer_weights(enumerator, activation, *total);
}

const Provider *bind_enumerate(Binding *binding) {
    Arena *arena = binding->arena;
    const char *reduction = binding_word(binding, "reduction", "logsumexp sum mean", "logsumexp");
    bool is_grouped;
    if (reduction == NULL || !binding_flag(binding, "grouped", &is_grouped) ||
        !binding_is_for(binding, "Random") || !binding_resumes(binding, true)) {
        return NULL;
    }
    const QiecType *weight = binding_body_weight(binding);
    if (weight == NULL || !binding_require(binding, element_is_real(weight->element),
                                           "must take a body whose weight is made of LogWeights")) {
        return NULL;
    }
    const QiecType *answer = is_grouped ? weight : qiec_scalar_type(weight->element);
    if (!binding_require(binding, qiec_type_equal(binding->handler->answer, answer),
                         "must answer with `%s`", qiec_type_source(arena, answer))) {
        return NULL;
    }
    bool is_mean = text_equal(reduction, "mean");
    const Join *join = join_named(is_mean ? "sum" : reduction);
    return &ARENA_MAKE(arena, Enumerator, {.step = enumerate}, join, weight, is_grouped, is_mean)
                ->provider;
}
