#include "qiec/diagram.h"

#include <assert.h>

typedef struct {
    Arena *arena;
    Diagram diagram;
    Map declared; // from the address of a declaration to its node
    Map joined;   // the edges so far
    size_t user;  // the node of the declaration whose terms are being walked

    // Of the program at hand.
    const size_t **slots; // the node of each variable that has one
} Drawing;

static const size_t *add_node(Drawing *drawing, DiagramNode node) {
    size_t position = drawing->diagram.nodes.count;
    VECTOR_PUSH(drawing->arena, &drawing->diagram.nodes, node);
    return arena_copy(drawing->arena, &position, 1, sizeof position);
}

static void join(Drawing *drawing, size_t from, const char *kind, size_t to) {
    const char *key = text_format(drawing->arena, "%zu %zu %s", from, to, kind != NULL ? kind : "");
    if (map_get(&drawing->joined, key) == NULL) {
        map_put(drawing->arena, &drawing->joined, key, key);
        VECTOR_PUSH(drawing->arena, &drawing->diagram.edges, (DiagramEdge){from, to, kind});
    }
}

// An axis goes by its name alone: `Real[Row, 3]`.
static const char *type_text(Arena *arena, const QiecType *type) {
    Buffer out = {.arena = arena};
    bool is_product = type->element == ELEMENT_TUPLE && type->shape.rank > 0;
    buffer_format(&out, is_product ? "(%s)" : "%s",
                  qiec_type_source(arena, qiec_type_reshape(arena, type, (QiecShape){0})));
    for (size_t i = 0; i < type->shape.rank; i++) {
        const QiecAxis *axis = type->shape.items[i];
        buffer_format(&out, "%s%s%s", i > 0 ? ", " : "[",
                      axis->name != NULL ? axis->name : qiec_axis_text(arena, axis),
                      i + 1 == type->shape.rank ? "]" : "");
    }
    return buffer_text(&out);
}

// Declarations

// Adds it, unless it is there.
static size_t declared_node(Drawing *drawing, const void *declaration, DiagramNode node) {
    const char *key = text_format(drawing->arena, "%p", declaration);
    if (map_get(&drawing->declared, key) == NULL) {
        map_put(drawing->arena, &drawing->declared, key, add_node(drawing, node));
    }
    return *(const size_t *)map_get(&drawing->declared, key);
}

static size_t computation_node(Drawing *drawing, const QiecComputation *computation) {
    static const DiagramKind KINDS[] = {[COMPUTATION_PROGRAM] = DIAGRAM_PROGRAM,
                                        [COMPUTATION_DEFINED] = DIAGRAM_COMPUTATION,
                                        [COMPUTATION_HELPER] = DIAGRAM_HELPER};
    Arena *arena = drawing->arena;
    const char *detail = text_format(arena, "%s %s", type_text(arena, computation->result_type),
                                     qiec_row_text(arena, computation->row));
    return declared_node(
        drawing, computation,
        (DiagramNode){KINDS[computation->kind], computation->name, .detail = detail});
}

static size_t handler_node(Drawing *drawing, const QiecHandler *handler) {
    const char *detail =
        text_format(drawing->arena, "%sfor %s", handler->is_foreign ? "foreign, " : "",
                    qiec_interface_text(drawing->arena, handler->interface));
    return declared_node(drawing, handler,
                         (DiagramNode){DIAGRAM_HANDLER, handler->name, .detail = detail});
}

static size_t instance_node(Drawing *drawing, const QiecInstance *instance) {
    const char *detail = qiec_interface_text(drawing->arena, instance->interface);
    return declared_node(drawing, instance,
                         (DiagramNode){DIAGRAM_INSTANCE, instance->name, .detail = detail});
}

// A program's own steps are not drawn as requests: nearly every program has both kinds.
static void draw_use(const QiecTerm *term, void *context) {
    Drawing *drawing = context;
    size_t user = drawing->user;
    if (term->kind == TERM_CALL) {
        join(drawing, user, "calls", computation_node(drawing, term->call->callee));
    } else if (term->kind == TERM_HANDLE) {
        size_t handler = handler_node(drawing, term->handle->handler);
        join(drawing, user, "installs", handler);
        join(drawing, handler, "handles", instance_node(drawing, term->instance));
    } else if (term->kind == TERM_DERIVE) {
        const QiecDeduction *deduction = term->derive->deduction;
        DiagramNode node = {DIAGRAM_DEDUCTION, deduction->name,
                            .detail = qiec_semiring_name(deduction->semiring)};
        join(drawing, user, "derives", declared_node(drawing, deduction, node));
    }
    if (term->kind == TERM_PERFORM || (term->kind == TERM_DERIVE && term->instance != NULL)) {
        join(drawing, user, "performs", instance_node(drawing, term->instance));
    }
}

// Steps

typedef struct {
    Drawing *drawing;
    size_t reader;
} Flow;

static void flow_from_variable(Flow flow, const QiecVariable *variable) {
    const size_t *source = flow.drawing->slots[variable->slot];
    if (source != NULL && *source != flow.reader) {
        join(flow.drawing, *source, NULL, flow.reader);
    }
}

static void flow_from_values(Flow flow, QiecValues values);

static void flow_from(Flow flow, const QiecValue *value) {
    if (value != NULL && value->kind == VALUE_VARIABLE) {
        flow_from_variable(flow, value->variable);
    } else if (value != NULL) {
        flow_from_values(flow, value->operands);
    }
}

static void flow_from_values(Flow flow, QiecValues values) {
    for (size_t i = 0; i < values.count; i++) {
        flow_from(flow, values.items[i]);
    }
}

static void flow_from_observe(Flow flow, const QiecObserve *observe) {
    QiecObserveOptions options = observe->options;
    const QiecValue *values[] = {observe->value, options.truncate_lower, options.truncate_upper,
                                 options.censor, options.censor_upper,   options.weights};
    flow_from_values(flow, observe->draw.arguments);
    flow_from_values(flow, (QiecValues){values, COUNT_OF(values)});
    flow_from_values(flow, observe->via);
}

// What lies in a term's blocks has no nodes, and counts as read by the term. A scan's steps have.
static void flow_from_term(Flow flow, const QiecTerm *term) {
    switch (term->kind) {
    case TERM_LET:
    case TERM_SCORE:
        flow_from(flow, term->value);
        break;
    case TERM_SAMPLE:
        flow_from_values(flow, term->sample->arguments);
        break;
    case TERM_OBSERVE:
        flow_from_observe(flow, term->observe);
        break;
    case TERM_MARGINALIZE:
        flow_from_values(flow, term->marginalize->prior.arguments);
        flow_from(flow, term->marginalize->outer_groups);
        break;
    case TERM_CALL:
        flow_from_values(flow, term->call->arguments);
        break;
    case TERM_PERFORM:
        flow_from_values(flow, term->request->arguments);
        break;
    case TERM_IF:
        flow_from(flow, term->choice->condition);
        break;
    case TERM_CASE:
        flow_from(flow, term->match->value);
        break;
    case TERM_HANDLE:
        flow_from_values(flow, term->handle->arguments);
        break;
    case TERM_DERIVE:
        flow_from(flow, term->derive->input);
        flow_from(flow, term->derive->weights);
        flow_from_values(flow, term->derive->given);
        break;
    case TERM_SCAN:
        flow_from(flow, term->scan->first);
        flow_from_variable(flow, term->scan->block.result);
        return;
    case TERM_WITH:
    case TERM_RESUME:
        break;
    }
    const QiecBlock *block;
    for (size_t i = 0; (block = qiec_term_block(term, i)) != NULL; i++) {
        VECTOR_EACH (inner, &block->body) {
            flow_from_term(flow, inner);
        }
        flow_from_variable(flow, block->result);
    }
}

static DiagramNode drawn_node(Arena *arena, DiagramNode node, DiagramKind kind,
                              const QiecDraw *draw) {
    node.kind = kind;
    node.detail = text_format(arena, "%s ~ %s", node.detail, draw->family->name);
    return node;
}

static DiagramNode step_node(const Drawing *drawing, const QiecTerm *term) {
    Arena *arena = drawing->arena;
    bool is_seen = term->kind == TERM_OBSERVE;
    DiagramNode node = {
        term->kind == TERM_SCORE ? DIAGRAM_SCORE : DIAGRAM_LET,
        is_seen ? term->observe->label : term->variable->name,
        type_text(arena, is_seen ? term->observe->value->type : term->variable->type),
        drawing->user};
    if (is_seen) {
        node = drawn_node(arena, node, DIAGRAM_OBSERVE, &term->observe->draw);
    } else if (term->kind == TERM_SAMPLE) {
        node = drawn_node(arena, node, DIAGRAM_SAMPLE, term->sample);
    } else if (term->kind == TERM_MARGINALIZE) {
        node = drawn_node(arena, node, DIAGRAM_MARGINALIZE, &term->marginalize->prior);
    } else if (term->kind == TERM_CALL) {
        node.detail = text_format(arena, "%s from %s", node.detail, term->call->callee->name);
    }
    return node;
}

// The node of the input that an observation is named after, unless another has taken it over.
static const size_t *observed_input(const Drawing *drawing, const QiecTerm *term) {
    const QiecValue *seen = term->kind == TERM_OBSERVE ? term->observe->value : NULL;
    if (seen == NULL || seen->kind != VALUE_VARIABLE ||
        !text_equal(seen->variable->name, term->observe->label)) {
        return NULL;
    }
    const size_t *node = drawing->slots[seen->variable->slot];
    bool is_drawn = node != NULL && *node < drawing->diagram.nodes.count;
    return is_drawn && drawing->diagram.nodes.items[*node].kind == DIAGRAM_INPUT ? node : NULL;
}

static void draw_steps(Drawing *drawing, const QiecBody *body) {
    VECTOR_EACH (term, body) {
        DiagramNode step = step_node(drawing, term);
        const size_t *node = observed_input(drawing, term);
        if (node != NULL) {
            assert(drawing->diagram.nodes.items != NULL);
            drawing->diagram.nodes.items[*node] = step;
        } else {
            node = add_node(drawing, step);
        }
        if (term->kind == TERM_SCAN) {
            drawing->slots[term->scan->state->slot] = node;
            draw_steps(drawing, &term->scan->block.body);
        }
        flow_from_term((Flow){drawing, *node}, term);
        if (term->variable != NULL) {
            drawing->slots[term->variable->slot] = node;
        }
        if (term->kind == TERM_MARGINALIZE) {
            draw_steps(drawing, &term->marginalize->body);
        }
    }
}

static void draw_program(Drawing *drawing, const QiecComputation *program) {
    drawing->slots = ARENA_ARRAY(drawing->arena, const size_t *, program->slot_count);
    VECTOR_EACH (parameter, &program->parameters) {
        const QiecVariable *input = parameter->variable;
        drawing->slots[input->slot] =
            add_node(drawing, (DiagramNode){DIAGRAM_INPUT, input->name,
                                            type_text(drawing->arena, input->type), drawing->user});
    }
    draw_steps(drawing, &program->body);
    VECTOR_EACH (result, &program->results) {
        flow_from_variable((Flow){drawing, drawing->user}, result->variable);
    }
}

Diagram diagram_of(Arena *arena, const QiecModule *module, bool with_steps) {
    Drawing drawing = {.arena = arena};
    VECTOR_EACH (computation, &module->computations) {
        drawing.user = computation_node(&drawing, *computation);
        if (with_steps && (*computation)->kind == COMPUTATION_PROGRAM) {
            draw_program(&drawing, *computation);
        }
        qiec_walk_terms(&(*computation)->body, draw_use, &drawing);
    }
    VECTOR_EACH (handler, &module->handlers) {
        drawing.user = handler_node(&drawing, *handler);
        qiec_walk_clauses(*handler, draw_use, &drawing);
    }
    return drawing.diagram;
}
