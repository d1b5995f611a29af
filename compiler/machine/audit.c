// The walk of a program's steps.
#include "machine/audit.h"

#include "base/limits.h"
#include "machine/auditor.h"

enum { MOST_CALLS = 100 * 1000 };

static void audit_body(Audit *audit, const QiecBody *body, const QiecAxis *group);

static void audit_scan(Audit *audit, const QiecScan *scan) {
    Arena *arena = audit->evaluator.arena;
    size_t length = environment_extent(audit->evaluator.environment, scan->time);
    audit_evaluate(audit, scan->first);
    size_t faults_before = audit->other_faults;
    ArenaMark mark = arena_mark(arena);
    for (size_t i = 0;
         i < length && i < LIMIT_TENSOR_ENTRIES && audit->other_faults == faults_before; i++) {
        *audit_slot(audit, scan->position) = tensor_of_integer(arena, (int64_t)i);
        audit_body(audit, &scan->block.body, NULL);
        arena_rewind(arena, mark);
    }
}

static void audit_call(Audit *audit, const QiecCall *call) {
    const QiecComputation *callee = call->callee;
    Arena *arena = audit->evaluator.arena;
    Environment *outer = audit->evaluator.environment;
    Environment inner = environment_of_call(arena, outer, call);
    for (size_t i = 0; i < call->arguments.count; i++) {
        inner.slots[callee->parameters.items[i].variable->slot] =
            audit_evaluate(audit, call->arguments.items[i]);
    }
    if (callee->kind == COMPUTATION_PROGRAM && audit->depth < LIMIT_NESTING &&
        audit->calls++ < MOST_CALLS) {
        audit->depth++;
        audit->evaluator.environment = &inner;
        audit_body(audit, &callee->body, NULL);
        audit->evaluator.environment = outer;
        audit->depth--;
    }
}

// Branches and handlers are not entered, since what is in them may never run.
static void audit_step(Audit *audit, const QiecTerm *term, const QiecAxis *group) {
    if (term->kind == TERM_SAMPLE) {
        audit_draw(audit, term->sample);
    } else if (term->kind == TERM_OBSERVE) {
        audit_observation(audit, term->observe, group);
    } else if (term->kind == TERM_SCORE) {
        audit_evaluate(audit, term->value);
    } else if (term->kind == TERM_SCAN) {
        audit_scan(audit, term->scan);
    } else if (term->kind == TERM_CALL) {
        audit_call(audit, term->call);
    } else if (term->kind == TERM_MARGINALIZE) {
        const QiecMarginalize *block = term->marginalize;
        audit_draw(audit, &block->prior);
        if (group != NULL && block->outer_groups != NULL) {
            audit_index(audit, block->outer_groups, group);
        }
        audit_body(audit, &block->body, block->group);
    }
}

static void audit_body(Audit *audit, const QiecBody *body, const QiecAxis *group) {
    Arena *arena = audit->evaluator.arena;
    VECTOR_EACH (term, body) {
        if (term->kind == TERM_LET) {
            bool has_room = arena_size(arena) / sizeof(Entry) < LIMIT_RUN_ENTRIES;
            *audit_slot(audit, term->variable) =
                has_room ? audit_evaluate(audit, term->value) : (Tensor){0};
        } else {
            ArenaMark mark = arena_mark(arena);
            audit_step(audit, term, group);
            arena_rewind(arena, mark);
        }
    }
}

bool audit_inputs(const Inputs *inputs, Severity outside_support, Blame *blame,
                  Diagnostics *diagnostics) {
    const QiecComputation *entry = inputs->entry;
    if (entry->kind != COMPUTATION_PROGRAM) {
        return true;
    }
    Arena arena = {0};
    Arena heap = {0};
    Environment environment = environment_open(&arena, entry, inputs->extents);
    for (size_t i = 0; i < entry->parameters.count; i++) {
        environment.slots[entry->parameters.items[i].variable->slot] = inputs->values[i];
    }
    Audit audit = {inputs, outside_support, blame,
                   .evaluator = {&arena, &heap, diagnostics, .environment = &environment},
                   .is_blamed = ARENA_ARRAY(&arena, bool, entry->parameters.count)};
    audit_body(&audit, &entry->body, NULL);
    arena_free(&arena);
    arena_free(&heap);
    return !audit.has_error;
}
