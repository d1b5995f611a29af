// The computation of a tensor: its header from the plan, and a term for each step.
#include "elab/tensor/tensor.h"
#include "elab/tensor/writer.h"
#include "qiec/slice.h"

static void add_extent(Arena *arena, QiecComputation *computation, const char *binder) {
    QiecBinder nat = {binder, {.kind = SORT_NAT}};
    VECTOR_PUSH(arena, &computation->binders, nat);
    VECTOR_PUSH(arena, &computation->extents,
                (QiecExtent){.axis = qiec_static_variable(arena, nat)->axis});
}

static void add_parameter(QiecBuilder *builder, QiecComputation *computation, Span span,
                          const char *name, const QiecType *type, QiecRole role) {
    VECTOR_PUSH(builder->arena, &computation->parameters,
                (QiecParameter){qiec_variable(builder, span, name, type), .role = role});
}

static const QiecType *type_of(Arena *arena, const PlanStep *step) {
    return qiec_tensor_type(arena, ELEMENT_REAL,
                            qiec_shape_join(arena, step->domain, step->codomain));
}

// The name, lengthened until no input or open size has it.
static const char *unused_name(const Plan *plan, const char *name) {
    while (map_get(&plan->inputs, name) != NULL || map_get(&plan->open_by_binder, name) != NULL) {
        name = text_format(plan->arena, "%s_", name);
    }
    return name;
}

// The first extent and the first input of a chart.
static void add_sentence(const Plan *plan, QiecBuilder *builder, QiecComputation *computation,
                         const QiecComputation *inside) {
    Arena *arena = plan->arena;
    add_extent(arena, computation, unused_name(plan, "n"));
    const QiecType *lexicon = inside->parameters.items[1].variable->type;
    const QiecType *type = ARENA_MAKE(arena, QiecType, ELEMENT_INT,
                                      qiec_shape_of(arena, computation->extents.items[0].axis),
                                      .classes = lexicon->shape.items[1]);
    add_parameter(builder, computation, computation->span, unused_name(plan, "tokens"), type,
                  ROLE_VALUE);
}

static QiecComputation *write_header(Plan *plan, QiecBuilder *builder, const TensorEntry *entry) {
    Arena *arena = plan->arena;
    if (!plan_make(plan, entry->morphism)) {
        return NULL;
    }
    QiecComputation *computation =
        ARENA_MAKE(arena, QiecComputation, COMPUTATION_DEFINED, entry->name, .span = entry->span,
                   .result_type = type_of(arena, plan->steps.items[plan->steps.count - 1]));
    if (entry->inside != NULL) {
        add_sentence(plan, builder, computation, entry->inside);
        computation->result_type = entry->inside->result_type;
    }
    VECTOR_EACH (axis, &plan->open) {
        add_extent(arena, computation, (*axis)->binder);
    }
    VECTOR_EACH (each, &plan->steps) {
        const PlanStep *step = *each;
        if (step->input != NULL) {
            add_parameter(builder, computation, step->morphism->span, step->input,
                          type_of(arena, step),
                          step->morphism->kind == MORPHISM_DATA ? ROLE_DATA : ROLE_WEIGHT);
        }
    }
    return computation;
}

// Its callee takes the tokens, and then each tensor with its categories as one axis.
static const QiecValue *score_sentence(TensorWriter *writer, const PlanStep *chart,
                                       const QiecComputation *inside, const QiecVariable *tokens) {
    Arena *arena = writer->arena;
    size_t count = inside->parameters.count;
    const QiecValue **arguments = ARENA_ARRAY(arena, const QiecValue *, count);
    arguments[0] = qiec_reference(writer->builder, writer->span, tokens);
    for (size_t i = 1; i < count; i++) {
        arguments[i] = tensor_reshape(writer, chart->operands.items[i - 1]->value,
                                      inside->parameters.items[i].variable->type->shape);
        if (arguments[i] == NULL) {
            return NULL;
        }
    }
    const QiecStatic *length = qiec_static_axis(arena, tokens->type->shape.items[0]);
    const QiecCall *call =
        ARENA_MAKE(arena, QiecCall, inside, {arena_copy(arena, &length, 1, sizeof length), 1},
                   {arguments, count});
    return generated_term(writer->builder, writer->body,
                          (QiecTerm){TERM_CALL, writer->span, .call = call}, "score",
                          inside->result_type);
}

static bool write_body(Plan *plan, QiecBuilder *builder, const TensorEntry *entry,
                       QiecComputation *computation) {
    TensorWriter writer = {plan, plan->arena, builder, .body = &computation->body};
    const QiecParameter *parameters = computation->parameters.items;
    size_t next_input = entry->inside != NULL ? 1 : 0;
    VECTOR_EACH (each, &plan->steps) {
        PlanStep *step = *each;
        writer.span = step->morphism->span;
        const QiecValue *input =
            step->input != NULL
                ? qiec_reference(builder, writer.span, parameters[next_input++].variable)
                : NULL;
        step->value = step->morphism->kind == MORPHISM_CHART
                          ? score_sentence(&writer, step, entry->inside, parameters[0].variable)
                          : tensor_bind(&writer, "tensor", tensor_of_step(&writer, step, input));
        if (step->value == NULL) {
            return false;
        }
    }
    const QiecValue *result = plan->steps.items[plan->steps.count - 1]->value;
    VECTOR_PUSH(plan->arena, &computation->results, (QiecResult){.variable = result->variable});
    computation->slot_count = builder->slot_count;
    return true;
}

const QiecComputation *tensor_header(Arena *arena, const TensorEntry *entry,
                                     Diagnostics *diagnostics) {
    return write_header(&(Plan){arena, diagnostics, .span = entry->span},
                        &(QiecBuilder){arena, .diagnostics = diagnostics}, entry);
}

const QiecModule *tensor_module(Arena *arena, const QiecModule *whole, const TensorEntry *entry,
                                Diagnostics *diagnostics) {
    Plan plan = {arena, diagnostics, .span = entry->span};
    QiecBuilder builder = {arena, .diagnostics = diagnostics};
    QiecComputation *computation = write_header(&plan, &builder, entry);
    if (computation == NULL || !write_body(&plan, &builder, entry, computation)) {
        return NULL;
    }
    QiecModule *module =
        arena_copy(arena, qiec_slice(arena, whole, computation), 1, sizeof *module);
    VECTOR_PUSH(arena, &module->computations, computation);
    return module;
}
