// The fingerprint of an entry that does not lower: a hash of all the QIEC that it reaches.
//
// A name stands for the digest of its value, and a binder for its depth. So a pure term counts only
// through what reads it. A block is its effects and its result.
#include <math.h>

#include "ir/discharge/calls.h"
#include "migrate/schema/fingerprint/deduction.h"
#include "migrate/schema/fingerprint/fingerprint.h"

// In rising order. A term has the highest of those within it.
typedef enum {
    EFFECT_NONE,
    EFFECT_SUMMED, // it only adds to the log joint, in which order plays no part
    EFFECT_ORDERED,
} Effect;

// What all that the entry reaches has in common.
typedef struct {
    Arena *arena;
    Fingerprint *fingerprint;
    CallGraph graph;
    size_t first_callee;        // among the nodes: 0 if the entry calls itself
    Map computations, handlers; // the nodes' places in `references`
    Map deductions, labels;     // those that have been met
    bool steps_commute;         // nothing can tell in which order they run
    bool has_provider;          // which may answer one request in two ways
} Reach;

typedef struct {
    Reach *reach;
    Naming naming;
    const Digest *references;
    Digest *slots;
    size_t depth;
    VECTOR(const QiecInstance *) instances; // of the `with` terms around the one at hand
    bool is_entry, is_program, in_marginal;
} Reader;

typedef struct {
    Digests summed, ordered;
} Effects;

// Values

static Digest value_digest(Reader *reader, const QiecValue *value);

static void hash_value(Hasher *hasher, Reader *reader, const QiecValue *value) {
    hash_digest(hasher, value != NULL ? value_digest(reader, value) : (Digest){0});
}

static void hash_values(Hasher *hasher, Reader *reader, QiecValues values) {
    hash_number(hasher, values.count);
    VECTOR_EACH (value, &values) {
        hash_value(hasher, reader, *value);
    }
}

// Enters a binder, which the caller leaves by lowering the depth.
static void bind(Hasher *hasher, Reader *reader, const QiecVariable *const *variables,
                 size_t count) {
    hash_number(hasher, ++reader->depth);
    hash_number(hasher, count);
    for (size_t i = 0; i < count; i++) {
        hash_type(hasher, &reader->naming, variables[i]->type);
        reader->slots[variables[i]->slot] = digest_of_numbers("bound", reader->depth, i);
    }
}

// The variables are bound in its last operand.
static void hash_binder(Hasher *hasher, Reader *reader, const QiecValue *value,
                        const QiecVariable *const *variables, size_t count) {
    size_t last = value->operands.count - 1;
    hash_values(hasher, reader, (QiecValues){value->operands.items, last});
    bind(hasher, reader, variables, count);
    hash_value(hasher, reader, value->operands.items[last]);
    reader->depth--;
}

// The elaborator folds the sign and the conversion into a number that is written in place, but not
// into one that has a name. This takes them out again, and gives false if there are none.
static bool unfold_literal(const QiecValue *value, Primitive *primitive, QiecValue *operand) {
    QiecElement element = value->type->element;
    QiecLiteral literal = value->literal;
    *operand = *value;
    *primitive = PRIMITIVE_NEGATE;
    if (element == ELEMENT_INT && literal.integer < 0 && literal.integer > INT64_MIN) {
        operand->literal.integer = -literal.integer;
        return true;
    }
    if (element == ELEMENT_REAL && literal.real < 0) {
        operand->literal.real = -literal.real;
        return true;
    }
    if (element != ELEMENT_REAL || signbit(literal.real) || !(literal.real < 0x1p53) ||
        literal.real != floor(literal.real)) {
        return false;
    }
    *primitive = PRIMITIVE_REAL;
    operand->type = qiec_scalar_type(ELEMENT_INT);
    operand->literal.integer = (int64_t)literal.real;
    return true;
}

static Digest literal_digest(Reader *reader, const QiecValue *value) {
    QiecValue operand;
    QiecValue applied = {VALUE_PRIMITIVE, .type = value->type,
                         .operands = {(const QiecValue *[]){&operand}, 1}};
    if (unfold_literal(value, &applied.primitive, &operand)) {
        return value_digest(reader, &applied);
    }
    Hasher hasher = hasher_of("literal");
    hash_type(&hasher, &reader->naming, value->type);
    hash_literal(&hasher, value->type->element, value->literal);
    return hash_finish(&hasher);
}

static Digest value_digest(Reader *reader, const QiecValue *value) {
    if (value->kind == VALUE_LITERAL) {
        return literal_digest(reader, value);
    }
    if (value->kind == VALUE_VARIABLE) {
        return reader->slots[value->variable->slot];
    }
    if (value->kind == VALUE_LET) {
        reader->slots[value->variable->slot] = value_digest(reader, value->operands.items[0]);
        return value_digest(reader, value->operands.items[1]);
    }
    // Two signs cancel, as they do in a number that is written in place.
    if (value->kind == VALUE_PRIMITIVE && value->primitive == PRIMITIVE_NEGATE) {
        Digest operand = value_digest(reader, value->operands.items[0]);
        return (Digest){~operand.high, ~operand.low};
    }
    Hasher hasher = hasher_of("value");
    hash_number(&hasher, value->kind);
    hash_type(&hasher, &reader->naming, value->type);
    switch (value->kind) {
    case VALUE_FACTOR:
        hash_binder(&hasher, reader, value, &value->variable, 1);
        return hash_finish(&hasher);
    case VALUE_FOLD:
        hash_binder(&hasher, reader, value,
                    (const QiecVariable *[]){value->fold.state, value->fold.item}, 2);
        return hash_finish(&hasher);
    case VALUE_EXTENT:
        hash_axis(&hasher, &reader->naming, value->axis);
        break;
    case VALUE_PRIMITIVE:
        hash_text(&hasher, primitive_info(value->primitive)->name);
        break;
    case VALUE_PROJECT:
        hash_number(&hasher, value->position);
        break;
    case VALUE_DISTRIBUTION:
        hash_family(&hasher, reader->reach->arena, value->family);
        break;
    case VALUE_CONSTRUCT:
        hash_text(&hasher, value->construction->constructor->name);
        hash_statics(&hasher, &reader->naming, value->construction->statics);
        break;
    case VALUE_LITERAL:
    case VALUE_VARIABLE:
    case VALUE_LET:
    case VALUE_SUBSCRIPT:
    case VALUE_LIST:
    case VALUE_TUPLE:
        break;
    }
    hash_values(&hasher, reader, value->operands);
    return hash_finish(&hasher);
}

// Blocks

static Effects read_body(Reader *reader, const QiecBody *body);

static Effect higher(Effect left, Effect right) {
    return left > right ? left : right;
}

// The variables are bound in the body. It has no result if it is that of a `marginalize`.
static Effect hash_block(Hasher *hasher, Reader *reader, QiecBlock block,
                         const QiecVariable *const *variables, size_t count) {
    bind(hasher, reader, variables, count);
    Effects effects = read_body(reader, &block.body);
    reader->depth--;
    hash_sorted(hasher, effects.summed);
    hash_list(hasher, effects.ordered);
    hash_digest(hasher, block.result != NULL ? reader->slots[block.result->slot] : (Digest){0});
    return effects.ordered.count > 0  ? EFFECT_ORDERED
           : effects.summed.count > 0 ? EFFECT_SUMMED
                                      : EFFECT_NONE;
}

// The steps of programs

static void hash_draw(Hasher *hasher, Reader *reader, const QiecDraw *draw) {
    hash_family(hasher, reader->reach->arena, draw->family);
    hash_values(hasher, reader, draw->arguments);
    hash_shape(hasher, &reader->naming, draw->plate);
    hash_number(hasher, draw->batch_rank);
    hash_shape(hasher, &reader->naming, draw->event);
}

static void hash_observe(Hasher *hasher, Reader *reader, const QiecObserve *observe) {
    const QiecObserveOptions *options = &observe->options;
    const QiecValue *const values[] = {observe->value,   options->truncate_lower,
                                       options->censor,  options->truncate_upper,
                                       options->weights, options->censor_upper};
    hash_draw(hasher, reader, &observe->draw);
    hash_values(hasher, reader, (QiecValues){values, COUNT_OF(values)});
    hash_values(hasher, reader, observe->via);
}

static Effect hash_marginalize(Hasher *hasher, Reader *reader, const QiecTerm *term) {
    const QiecMarginalize *block = term->marginalize;
    hash_draw(hasher, reader, &block->prior);
    hash_axis(hasher, &reader->naming, block->classes);
    hash_axis(hasher, &reader->naming, block->group);
    hash_shape(hasher, &reader->naming,
               block->group != NULL ? block->group->factors : (QiecShape){0});
    hash_text(hasher, primitive_info(block->reduction)->name);
    hash_value(hasher, reader, block->outer_groups);
    bool was_in_marginal = reader->in_marginal;
    reader->in_marginal = true;
    Effect effect =
        hash_block(hasher, reader, (QiecBlock){.body = block->body}, &term->variable, 1);
    reader->in_marginal = was_in_marginal;
    return effect;
}

static Effect hash_scan(Hasher *hasher, Reader *reader, const QiecScan *scan) {
    hash_axis(hasher, &reader->naming, scan->time);
    hash_value(hasher, reader, scan->first);
    hash_number(hasher, scan->is_reversed);
    hash_number(hasher, scan->keeps_all);
    hash_number(hasher, scan->is_marginal);
    return hash_block(hasher, reader, scan->block,
                      (const QiecVariable *[]){scan->position, scan->state}, 2);
}

static void note_site(Reader *reader, const QiecTerm *term, Digest digest) {
    Arena *arena = reader->reach->arena;
    SiteDigests *site = ARENA_MAKE(arena, SiteDigests, .term = digest);
    map_put(arena, &reader->reach->fingerprint->sites, term->variable->name, site);
    if (reader->is_entry && reader->depth == 0) {
        QiecValues values = term->sample->arguments;
        Digest *arguments = ARENA_ARRAY(arena, Digest, values.count);
        for (size_t i = 0; i < values.count; i++) {
            arguments[i] = value_digest(reader, values.items[i]);
        }
        site->sample = term;
        site->arguments = arguments;
    }
}

// The effect calculus

static void hash_interface(Hasher *hasher, const Reader *reader, QiecInterface interface) {
    hash_text(hasher, interface.effect->name);
    hash_statics(hasher, &reader->naming, interface.arguments);
}

// No callee can name a local instance, so its place among those of its declaration is enough.
static void hash_instance(Hasher *hasher, const Reader *reader, const QiecInstance *instance) {
    size_t place = reader->instances.count;
    while (place > 0 && reader->instances.items[place - 1] != instance) {
        place--;
    }
    hash_number(hasher, place);
    hash_text(hasher, place == 0 ? instance->name : NULL);
    hash_interface(hasher, reader, instance->interface);
}

static void hash_use(Hasher *hasher, Reader *reader, QiecStatics statics, QiecValues arguments) {
    hash_statics(hasher, &reader->naming, statics);
    hash_values(hasher, reader, arguments);
}

static void hash_reference(Hasher *hasher, const Reader *reader, const Map *places,
                           const char *name) {
    hash_digest(hasher, reader->references[*(const size_t *)map_get(places, name)]);
}

// Draws stay in order, since that numbers the sites that are reached twice.
static Effect effect_of_instance(const Reach *reach, const QiecInstance *instance) {
    return !reach->steps_commute                 ? EFFECT_ORDERED
           : qiec_instance_is(instance, "Param") ? EFFECT_NONE
           : qiec_instance_is(instance, "Score") ? EFFECT_SUMMED
                                                 : EFFECT_ORDERED;
}

static Effect hash_call(Hasher *hasher, Reader *reader, const QiecCall *call) {
    const Reach *reach = reader->reach;
    hash_reference(hasher, reader, &reach->computations, call->callee->name);
    hash_use(hasher, reader, call->statics, call->arguments);
    Effect effect =
        reach->has_provider || call->callee->row.tail != NULL ? EFFECT_ORDERED : EFFECT_NONE;
    VECTOR_EACH (instance, &call->callee->row.listed) {
        effect = higher(effect, effect_of_instance(reach, *instance));
    }
    return effect;
}

static Effect hash_case(Hasher *hasher, Reader *reader, const QiecCase *match) {
    hash_value(hasher, reader, match->value);
    Effect effect = EFFECT_NONE;
    Digests branches = {0};
    VECTOR_EACH (branch, &match->branches) {
        Hasher own = hasher_of(branch->constructor->name);
        naming_bind(&reader->naming, branch->binders, reader->depth + 1);
        effect = higher(effect, hash_block(&own, reader, branch->block, branch->fields.items,
                                           branch->fields.count));
        VECTOR_PUSH(reader->reach->arena, &branches, hash_finish(&own));
    }
    hash_sorted(hasher, branches);
    return effect;
}

static Effect hash_with(Hasher *hasher, Reader *reader, const QiecTerm *term) {
    VECTOR_PUSH(reader->reach->arena, &reader->instances, term->instance);
    hash_instance(hasher, reader, term->instance);
    Effect effect = hash_block(hasher, reader, *term->scope, NULL, 0);
    reader->instances.count--;
    return effect;
}

static Effect hash_derive(Hasher *hasher, Reader *reader, const QiecTerm *term) {
    Reach *reach = reader->reach;
    const QiecDerive *derive = term->derive;
    const char *key = text_format(reach->arena, "%p", (const void *)derive->deduction);
    Digest *deduction = map_get(&reach->deductions, key);
    if (deduction == NULL) {
        deduction = ARENA_NEW(reach->arena, Digest);
        *deduction = digest_deduction(reach->arena, derive->deduction);
        map_put(reach->arena, &reach->deductions, key, deduction);
    }
    hash_digest(hasher, *deduction);
    hash_value(hasher, reader, derive->input);
    hash_value(hasher, reader, derive->weights);
    hash_values(hasher, reader, derive->given);
    return term->instance != NULL ? effect_of_instance(reach, term->instance) : EFFECT_NONE;
}

static Effect hash_term(Hasher *hasher, Reader *reader, const QiecTerm *term) {
    Effect step =
        reader->reach->steps_commute || reader->in_marginal ? EFFECT_SUMMED : EFFECT_ORDERED;
    if (term->instance != NULL && term->kind != TERM_WITH) {
        hash_instance(hasher, reader, term->instance);
    }
    switch (term->kind) {
    case TERM_LET:
        break;
    case TERM_SAMPLE:
        hash_digest(hasher, naming_site(&reader->naming, term->variable->name));
        hash_draw(hasher, reader, term->sample);
        return step;
    case TERM_OBSERVE:
        hash_observe(hasher, reader, term->observe);
        return step;
    case TERM_SCORE:
        reader->slots[term->variable->slot] = value_digest(reader, term->value);
        hash_digest(hasher, reader->slots[term->variable->slot]);
        return step;
    case TERM_MARGINALIZE:
        return higher(step, hash_marginalize(hasher, reader, term));
    case TERM_SCAN:
        return hash_scan(hasher, reader, term->scan);
    case TERM_CALL:
        return hash_call(hasher, reader, term->call);
    case TERM_PERFORM:
        hash_text(hasher, term->request->operation->name);
        hash_use(hasher, reader, term->request->statics, term->request->arguments);
        return EFFECT_ORDERED;
    case TERM_IF: {
        hash_value(hasher, reader, term->choice->condition);
        Effect then = hash_block(hasher, reader, term->choice->then, NULL, 0);
        return higher(then, hash_block(hasher, reader, term->choice->otherwise, NULL, 0));
    }
    case TERM_CASE:
        return hash_case(hasher, reader, term->match);
    case TERM_HANDLE:
        hash_reference(hasher, reader, &reader->reach->handlers, term->handle->handler->name);
        hash_use(hasher, reader, term->handle->statics, term->handle->arguments);
        hash_block(hasher, reader, term->handle->block, NULL, 0);
        return EFFECT_ORDERED;
    case TERM_WITH:
        return hash_with(hasher, reader, term);
    case TERM_RESUME:
        hash_value(hasher, reader, term->resume->value);
        hash_values(hasher, reader, term->resume->parameters);
        return EFFECT_ORDERED;
    case TERM_DERIVE:
        return hash_derive(hasher, reader, term);
    }
    return EFFECT_NONE;
}

static void read_term(Reader *reader, const QiecTerm *term, Effects *effects) {
    Hasher hasher = hasher_of("term");
    hash_number(&hasher, term->kind);
    Effect effect = hash_term(&hasher, reader, term);
    Digest digest = hash_finish(&hasher);
    Digest result = digest;
    if (term->kind == TERM_SAMPLE) {
        note_site(reader, term, digest);
        result = naming_site(&reader->naming, term->variable->name);
    }
    // Outside a program, a request may cut short or repeat what follows it.
    if (effect == EFFECT_ORDERED || (effect == EFFECT_SUMMED && !reader->is_program)) {
        result = digest_of_numbers("result", reader->depth, effects->ordered.count);
        VECTOR_PUSH(reader->reach->arena, &effects->ordered, digest);
    } else if (effect == EFFECT_SUMMED) {
        VECTOR_PUSH(reader->reach->arena, &effects->summed, digest);
    }
    if (term->kind != TERM_OBSERVE && term->kind != TERM_SCORE && term->kind != TERM_MARGINALIZE) {
        reader->slots[term->variable->slot] = result;
    }
}

static Effects read_body(Reader *reader, const QiecBody *body) {
    Effects effects = {0};
    VECTOR_EACH (term, body) {
        if (term->kind == TERM_LET) {
            reader->slots[term->variable->slot] = value_digest(reader, term->value);
        } else {
            read_term(reader, term, &effects);
        }
    }
    return effects;
}

// Declarations

static Effects read_computation(Hasher *hasher, Reader *reader,
                                const QiecComputation *computation) {
    reader->slots = ARENA_ARRAY(reader->reach->arena, Digest, computation->slot_count);
    reader->is_program = computation->kind == COMPUTATION_PROGRAM;
    for (size_t i = 0; i < computation->parameters.count; i++) {
        const QiecVariable *variable = computation->parameters.items[i].variable;
        Hasher own = hasher_of("parameter");
        hash_digest(&own, reader->is_entry ? naming_input(&reader->naming, variable->name)
                                           : digest_of_numbers("argument", i, 0));
        hash_type(&own, &reader->naming, variable->type);
        reader->slots[variable->slot] = hash_finish(&own);
    }
    Effects effects = read_body(reader, &computation->body);
    hash_list(hasher, effects.ordered);
    hash_number(hasher, computation->results.count);
    VECTOR_EACH (result, &computation->results) {
        hash_digest(hasher, reader->slots[result->variable->slot]);
    }
    return effects;
}

static void hash_handler(Hasher *hasher, Reader *reader, const QiecHandler *handler) {
    reader->slots = ARENA_ARRAY(reader->reach->arena, Digest, handler->slot_count);
    hash_interface(hasher, reader, handler->interface);
    hash_type(hasher, &reader->naming, handler->input);
    hash_type(hasher, &reader->naming, handler->answer);
    hash_number(hasher, handler->is_partial);
    hash_number(hasher, handler->forwards);
    // A provider is bound to that name.
    hash_text(hasher, handler->is_foreign ? handler->name : NULL);
    hash_text(hasher, handler->provider);
    hash_text(hasher, handler->provider_option);
    bind(hasher, reader, handler->parameters.items, handler->parameters.count);
    Digests clauses = {0};
    VECTOR_EACH (clause, &handler->clauses) {
        Hasher own = hasher_of(clause->operation != NULL ? clause->operation->name : NULL);
        hash_text(&own, qiec_grade_name(clause->grade));
        if (!handler->is_foreign) {
            naming_bind(&reader->naming, clause->binders, reader->depth + 1);
            hash_block(&own, reader, clause->block, clause->parameters.items,
                       clause->parameters.count);
        }
        VECTOR_PUSH(reader->reach->arena, &clauses, hash_finish(&own));
    }
    hash_sorted(hasher, clauses);
}

static Digest hash_node(void *context, size_t place, const Digest *references) {
    Reach *reach = context;
    const CallNode *node = reach->graph.nodes.items[reach->first_callee + place];
    Reader reader = {reach,
                     {reach->arena, .aliases = reach->fingerprint->naming->aliases},
                     .references = references};
    Hasher hasher = hasher_of(node->computation != NULL ? "computation" : "handler");
    if (node->computation != NULL) {
        naming_bind(&reader.naming, node->computation->binders, 0);
        hash_sorted(&hasher, read_computation(&hasher, &reader, node->computation).summed);
    } else {
        naming_bind(&reader.naming, node->handler->binders, 0);
        hash_handler(&hasher, &reader, node->handler);
    }
    return hash_finish(&hasher);
}

// A handler sees the order of the steps, and so do the numbers of sites that may share a label.
static void survey_term(const QiecTerm *term, void *context) {
    Reach *reach = context;
    if (term->kind == TERM_SAMPLE) {
        reach->steps_commute &= map_get(&reach->labels, term->variable->name) == NULL;
        map_put(reach->arena, &reach->labels, term->variable->name, term);
    } else if (term->kind == TERM_PERFORM) {
        reach->steps_commute &= !qiec_instance_is(term->instance, "Random");
    } else if (term->kind == TERM_HANDLE) {
        const QiecHandler *handler = term->handle->handler;
        reach->has_provider |=
            handler->is_foreign &&
            (handler->provider == NULL || !text_among(handler->provider, "search collect"));
        reach->steps_commute &= !qiec_instance_is(term->instance, "Random") &&
                                !qiec_instance_is(term->instance, "Score") &&
                                !qiec_instance_is(term->instance, "Param");
    }
}

static void survey(Reach *reach) {
    reach->first_callee = reach->graph.nodes.items[0]->is_recursive ? 0 : 1;
    reach->steps_commute = reach->first_callee == 1;
    for (size_t i = 0; i < reach->graph.nodes.count; i++) {
        const CallNode *node = reach->graph.nodes.items[i];
        if (i >= reach->first_callee) {
            map_put(reach->arena, node->handler != NULL ? &reach->handlers : &reach->computations,
                    node->chain.name, ARENA_MAKE(reach->arena, size_t, i - reach->first_callee));
        }
        if (node->handler == NULL) {
            qiec_walk_terms(&node->computation->body, survey_term, reach);
        } else {
            qiec_walk_clauses(node->handler, survey_term, reach);
        }
    }
}

void fingerprint_core(Fingerprint *fingerprint, const QiecComputation *entry) {
    Naming *naming = fingerprint->naming;
    Reach reach = {naming->arena, fingerprint, .graph = call_graph_build(naming->arena, entry)};
    survey(&reach);
    size_t callee_count = reach.graph.nodes.count - reach.first_callee;
    Reader reader = {&reach, naming_of(reach.arena, entry, naming->aliases),
                     digest_graph(reach.arena, callee_count, hash_node, &reach), .is_entry = true};
    Hasher hasher = hasher_of("entry");
    fingerprint->terms = read_computation(&hasher, &reader, entry).summed;
    fingerprint->results = hash_finish(&hasher);
}
