// Lowers an entry step by step, inlining its calls. lowering.h explains the method.
#include "ir/lowering.h"
#include "ir/pass.h"

static Binding call_result(Lowerer *lowerer, const QiecComputation *callee) {
    Binding *parts = ARENA_ARRAY(lowerer->builder->arena, Binding, callee->results.count);
    for (size_t i = 0; i < callee->results.count; i++) {
        parts[i] = lowerer->slots[callee->results.items[i].variable->slot];
    }
    return callee->results.count == 1 ? parts[0] : (Binding){.parts = parts};
}

static void lower_call(Lowerer *lowerer, const QiecTerm *term) {
    const QiecCall *call = term->call;
    const QiecComputation *callee = call->callee;
    Binding *slots = ARENA_ARRAY(lowerer->builder->arena, Binding, callee->slot_count);
    for (size_t i = 0; i < call->arguments.count; i++) {
        const QiecVariable *parameter = callee->parameters.items[i].variable;
        slots[parameter->slot] =
            lower_binding(lowerer, call->arguments.items[i], ir_temporary(parameter->name));
    }
    Map resolved = {0};
    qiec_bind_statics(
        lowerer->builder->arena, &resolved, callee->binders,
        qiec_substitute_statics(lowerer->builder->arena, &lowerer->statics, call->statics));
    Binding *caller_slots = lowerer->slots;
    Map caller_statics = lowerer->statics;
    lowerer->slots = slots;
    lowerer->statics = resolved;
    VECTOR_EACH (parameter, &callee->parameters) {
        lower_parameter(lowerer, parameter);
    }
    lower_body(lowerer, &callee->body);
    Binding result = call_result(lowerer, callee);
    lowerer->slots = caller_slots;
    lowerer->statics = caller_statics;
    lowerer->builder->span = term->span;
    caller_slots[term->variable->slot] = lower_rename(lowerer, result, lower_name(term->variable));
}

static const IrExpression *lower_let(Lowerer *lowerer, const QiecTerm *term) {
    Binding binding = lower_binding(lowerer, term->value, lower_name(term->variable));
    lowerer->slots[term->variable->slot] = binding;
    return binding.view;
}

void lower_body(Lowerer *lowerer, const QiecBody *body) {
    IrBuilder *builder = lowerer->builder;
    VECTOR_EACH (term, body) {
        builder->span = term->span;
        builder->subject = term->kind == TERM_OBSERVE ? term->observe->label : term->variable->name;
        switch (term->kind) {
        case TERM_LET:
            lower_let(lowerer, term);
            break;
        case TERM_SCORE:
            lower_add(lowerer, (IrName){.text = term->variable->name}, (IrIndices){0},
                      (QiecValues){0}, lower_let(lowerer, term));
            break;
        case TERM_SAMPLE:
            lower_sample(lowerer, term);
            break;
        case TERM_OBSERVE:
            lower_observe(lowerer, term);
            break;
        case TERM_MARGINALIZE:
            lower_marginalize(lowerer, term);
            break;
        case TERM_CALL:
            lower_call(lowerer, term);
            break;
        default:
            break;
        }
    }
}

const IrModel *ir_lower(Arena *arena, const QiecComputation *entry, LowerOptions options,
                        Diagnostics *diagnostics) {
    size_t earlier_errors = diagnostics->error_count;
    IrModel *model =
        ARENA_MAKE(arena, IrModel, .name = entry->name, .doc = entry->doc, .span = entry->span);
    IrBuilder builder = {
        .arena = arena, .diagnostics = diagnostics, .model = model, .block = &model->body};
    Lowerer lowerer = {.builder = &builder,
                       .ranges = {.arena = arena},
                       .slots = ARENA_ARRAY(arena, Binding, entry->slot_count)};
    if (!lower_fits_budget(arena, entry, diagnostics) || !lower_inputs(&lowerer, entry)) {
        return NULL;
    }
    lower_body(&lowerer, &entry->body);
    lower_outputs(&lowerer, entry, options);
    if (diagnostics->error_count > earlier_errors) {
        return NULL;
    }
    lower_labels(&builder);
    ir_mark_unproven(&builder);
    return model;
}
