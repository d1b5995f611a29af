// Lowers an entry step by step, once it is discharged. lowering.h explains the method.
#include <string.h>

#include "ir/lower/lowering.h"
#include "ir/pass.h"
#include "ir/route.h"

static const IrExpression *lower_let(Lowerer *lowerer, const QiecTerm *term) {
    // The subject is this variable's own name.
    IrName name = term->variable->generated ? ir_temporary("") : lower_name(term->variable);
    Binding binding = lower_binding(lowerer, term->value, name);
    lowerer->slots[term->variable->slot] = binding;
    QiecParameters *bounded = &lowerer->bounded;
    if (bounded->count > 0 && bounded->items->variable == term->variable) {
        lower_parameter(lowerer, bounded->items++);
        bounded->count--;
    }
    return binding.view;
}

static void lower_score(Lowerer *lowerer, const QiecTerm *term) {
    IrStatement note = {
        .label = term->variable->name, .value = lower_let(lowerer, term), .note.kind = NOTE_SCORE};
    if (lowerer->marginal != NULL) {
        lower_note(lowerer, note);
    }
    lower_add(lowerer, (IrName){.text = note.label}, (IrIndices){0}, (QiecValues){0}, note.value);
}

bool lower_body(Lowerer *lowerer, const QiecBody *body) {
    IrBuilder *builder = lowerer->builder;
    bool is_lowered = true;
    for (size_t i = 0; is_lowered && i < body->count; i++) {
        const QiecTerm *term = &body->items[i];
        builder->span = term->span;
        builder->subject = term->kind == TERM_OBSERVE ? term->observe->label : term->variable->name;
        switch (term->kind) {
        case TERM_LET:
            lower_let(lowerer, term);
            break;
        case TERM_SCORE:
            lower_score(lowerer, term);
            break;
        case TERM_SAMPLE:
            lower_sample(lowerer, term);
            break;
        case TERM_OBSERVE:
            lower_observe(lowerer, term);
            break;
        case TERM_MARGINALIZE:
            is_lowered = lower_marginalize(lowerer, term);
            break;
        case TERM_SCAN:
            is_lowered = lower_scan(lowerer, term);
            break;
        case TERM_CALL:
            is_lowered = lower_function_call(lowerer, term);
            break;
        case TERM_HANDLE:
            is_lowered = lower_collect(lowerer, term);
            break;
        default: // discharged
            break;
        }
    }
    return is_lowered;
}

const IrRanges *lower_ranges(Lowerer *lowerer) {
    const IrBuilder *builder = lowerer->builder;
    ir_ranges_update(&lowerer->ranges, builder->model);
    while (lowerer->in_scan && lowerer->learned < builder->block->count) {
        ir_ranges_learn(&lowerer->ranges, builder->model,
                        &builder->block->items[lowerer->learned++]);
    }
    return &lowerer->ranges;
}

// The entry's own variables keep their slots.
static bool lower_discharged(Lowerer *lowerer, const CallGraph *graph, uint32_t own_slot_count) {
    IrBuilder *builder = lowerer->builder;
    Discharged entry;
    if (!discharge(builder->arena, graph, &entry, builder->diagnostics)) {
        return false;
    }
    if (entry.slot_count > own_slot_count) {
        lowerer->slots = memcpy(ARENA_ARRAY(builder->arena, Binding, entry.slot_count),
                                lowerer->slots, own_slot_count * sizeof *lowerer->slots);
    }
    lowerer->bounded = entry.bounded;
    ir_record_routes(builder->arena, builder->model, graph);
    size_t earlier = builder->diagnostics->list.count;
    bool is_lowered = lower_body(lowerer, &entry.body);
    if (builder->diagnostics->list.count > earlier) {
        ir_trace_refusals(builder->model, builder->diagnostics, earlier);
    }
    return is_lowered;
}

const IrModel *ir_lower(Arena *arena, const QiecComputation *entry, LowerOptions options,
                        Diagnostics *diagnostics) {
    size_t earlier_errors = diagnostics->error_count;
    IrModel *model = ARENA_MAKE(arena, IrModel, .name = entry->name, .doc = entry->doc,
                                .span = entry->span, .generate = options.generate);
    IrBuilder builder = {
        .arena = arena, .diagnostics = diagnostics, .model = model, .block = &model->body};
    Lowerer lowerer = {.builder = &builder,
                       .drops_aliases = options.drops_aliases,
                       .ranges = {.arena = arena},
                       .slots = ARENA_ARRAY(arena, Binding, entry->slot_count)};
    CallGraph graph = call_graph_build(arena, entry);
    if (!discharge_check_capabilities(&graph, diagnostics) || !lower_inputs(&lowerer, entry) ||
        !lower_discharged(&lowerer, &graph, entry->slot_count)) {
        return NULL;
    }
    lower_outputs(&lowerer, entry, options);
    if (diagnostics->error_count > earlier_errors) {
        return NULL;
    }
    lower_labels(&builder);
    ir_mark_unproven(&builder);
    return model;
}
