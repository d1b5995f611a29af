// Each variable that is an input, or a part of one, is followed forwards through lets and calls.
#include "machine/uses.h"

#include "base/limits.h"

// Calls that branch can reach a computation by exponentially many ways.
enum { MOST_CALLS = 10 * 1000 };

typedef struct {
    InputUse *use;
    bool has_two_enumerations;
} Followed;

typedef struct {
    Followed **inputs; // by slot; NULL for any other variable
    size_t depth;      // of calls
    size_t *calls_left;
} Walk;

static void read_value(const Walk *walk, const QiecValue *value);
static void walk_body(const Walk *walk, const QiecBody *body, const QiecAxis *group);

static Followed *input_behind(const Walk *walk, const QiecValue *value) {
    while (value->kind == VALUE_SUBSCRIPT) {
        value = value->operands.items[0];
    }
    return value->kind == VALUE_VARIABLE ? walk->inputs[value->variable->slot] : NULL;
}

static void note_axis(Followed *input, const QiecAxis *axis) {
    if (input == NULL || axis == NULL || axis->levels.count == 0) {
        return;
    }
    const QiecAxis *known = input->use->levels;
    input->has_two_enumerations |= known != NULL && !qiec_axis_same_object(known, axis);
    input->use->levels = input->has_two_enumerations ? NULL : axis;
}

static void read_index(const Walk *walk, const QiecValue *index, const QiecAxis *axis) {
    if (index != NULL) {
        note_axis(input_behind(walk, index), axis);
        read_value(walk, index);
    }
}

// Gives the input that the value is a part of, which that alone does not read; or NULL.
static Followed *pass_value(const Walk *walk, const QiecValue *value) {
    const QiecValue *const *operands = value->operands.items;
    if (value->kind == VALUE_SUBSCRIPT) {
        for (size_t i = 1; i < value->operands.count; i++) {
            read_index(walk, operands[i], operands[0]->type->shape.items[i - 1]);
        }
        return pass_value(walk, operands[0]);
    }
    for (size_t i = 0; i < value->operands.count; i++) {
        read_value(walk, operands[i]);
    }
    return input_behind(walk, value);
}

static void read_value(const Walk *walk, const QiecValue *value) {
    Followed *input = value != NULL ? pass_value(walk, value) : NULL;
    if (input != NULL) {
        input->use->is_read = true;
    }
}

static void read_values(const Walk *walk, QiecValues values) {
    for (size_t i = 0; i < values.count; i++) {
        read_value(walk, values.items[i]);
    }
}

static void read_variable(const Walk *walk, const QiecVariable *variable) {
    read_value(walk, &(QiecValue){.kind = VALUE_VARIABLE, .variable = variable});
}

// The axis of a family's classes, if one of its arguments has it.
static const QiecAxis *classes_of(const QiecDraw *draw) {
    for (size_t i = 0; draw->family->support.kind == SUPPORT_CLASSES && i < draw->arguments.count;
         i++) {
        QiecShape shape = draw->arguments.items[i]->type->shape;
        if (text_equal(draw->family->parameters[i].axes, "K")) {
            return shape.items[shape.rank - 1];
        }
    }
    return NULL;
}

static void walk_observation(const Walk *walk, const QiecObserve *observe, const QiecAxis *group) {
    const QiecObserveOptions *options = &observe->options;
    const QiecValue *others[] = {options->truncate_lower, options->truncate_upper, options->censor,
                                 options->censor_upper, options->weights};
    read_values(walk, (QiecValues){others, COUNT_OF(others)});
    read_values(walk, observe->draw.arguments);
    for (size_t i = 0; group != NULL && i < observe->via.count; i++) {
        read_index(walk, observe->via.items[i], qiec_via_axis(observe, group, i));
    }
    Followed *seen = pass_value(walk, observe->value);
    if (seen != NULL) {
        seen->use->is_observed = true;
        note_axis(seen, classes_of(&observe->draw));
    }
}

static void walk_call(const Walk *walk, const QiecCall *call) {
    const QiecComputation *callee = call->callee;
    if (walk->depth == LIMIT_NESTING || *walk->calls_left == 0) {
        read_values(walk, call->arguments);
        return;
    }
    --*walk->calls_left;
    Arena scratch = {0};
    Walk inner = {ARENA_ARRAY(&scratch, Followed *, callee->slot_count), walk->depth + 1,
                  walk->calls_left};
    bool passes_input = false;
    for (size_t i = 0; i < call->arguments.count; i++) {
        Followed *input = pass_value(walk, call->arguments.items[i]);
        inner.inputs[callee->parameters.items[i].variable->slot] = input;
        passes_input |= input != NULL;
    }
    if (passes_input) {
        walk_body(&inner, &callee->body, NULL);
    }
    VECTOR_EACH (result, &callee->results) {
        read_variable(&inner, result->variable);
    }
    arena_free(&scratch);
}

static void walk_term(const Walk *walk, const QiecTerm *term, const QiecAxis *group) {
    switch (term->kind) {
    case TERM_LET:
        walk->inputs[term->variable->slot] = pass_value(walk, term->value);
        break;
    case TERM_SAMPLE:
        read_values(walk, term->sample->arguments);
        break;
    case TERM_OBSERVE:
        walk_observation(walk, term->observe, group);
        break;
    case TERM_SCORE:
        read_value(walk, term->value);
        break;
    case TERM_MARGINALIZE:
        read_values(walk, term->marginalize->prior.arguments);
        read_index(walk, term->marginalize->outer_groups, group);
        walk_body(walk, &term->marginalize->body, term->marginalize->group);
        break;
    case TERM_SCAN:
        read_value(walk, term->scan->first);
        break;
    case TERM_CALL:
        walk_call(walk, term->call);
        break;
    case TERM_PERFORM:
        read_values(walk, term->request->arguments);
        break;
    case TERM_IF:
        read_value(walk, term->choice->condition);
        break;
    case TERM_CASE:
        read_value(walk, term->match->value);
        break;
    case TERM_HANDLE:
        read_values(walk, term->handle->arguments);
        break;
    case TERM_DERIVE:
        read_value(walk, term->derive->input);
        read_value(walk, term->derive->weights);
        read_values(walk, term->derive->given);
        break;
    case TERM_WITH:
    case TERM_RESUME: // only in a handler's clause
        break;
    }
}

static void walk_body(const Walk *walk, const QiecBody *body, const QiecAxis *group) {
    VECTOR_EACH (term, body) {
        walk_term(walk, term, group);
        const QiecBlock *block;
        for (size_t i = 0; (block = qiec_term_block(term, i)) != NULL; i++) {
            walk_body(walk, &block->body, NULL);
            read_variable(walk, block->result);
        }
    }
}

const InputUse *uses_find(Arena *arena, const QiecComputation *entry) {
    InputUse *uses = ARENA_ARRAY(arena, InputUse, entry->parameters.count);
    size_t calls_left = MOST_CALLS;
    Walk walk = {ARENA_ARRAY(arena, Followed *, entry->slot_count), .calls_left = &calls_left};
    for (size_t i = 0; i < entry->parameters.count; i++) {
        const QiecVariable *variable = entry->parameters.items[i].variable;
        walk.inputs[variable->slot] = ARENA_MAKE(arena, Followed, .use = &uses[i]);
        note_axis(walk.inputs[variable->slot], variable->type->classes);
    }
    walk_body(&walk, &entry->body, NULL);
    return uses;
}
