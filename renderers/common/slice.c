#include "renderers/common/slice.h"

#include <stdlib.h>

#include "ir/expression.h"

struct SliceEntry {
    const IrStatement *definition;
    const IrStatement *fold; // that goes on to update the variable
    const IrVariable *state; // of the scan that keeps it
    bool inside_fold;        // so it comes with that statement
    size_t round;            // when it was last met
};

bool statement_defines(const IrStatement *statement) {
    return statement->kind != IR_SAMPLE && statement->kind != IR_OBSERVE &&
           statement->kind != IR_SCORE;
}

static void mark_inside_fold(Slicer *slicer, const IrBlock *body) {
    VECTOR_EACH (statement, body) {
        slicer->entries[statement->variable->id].inside_fold = true;
        mark_inside_fold(slicer, &statement->body);
    }
}

static void mark_kept(Slicer *slicer, const IrStatement *fold) {
    VECTOR_EACH (statement, &fold->body) {
        if (statement->kind == IR_KEEP) {
            slicer->entries[statement->variable->id] = (SliceEntry){.state = fold->variable};
        }
    }
}

Slicer slicer_start(Arena *arena, const IrModel *model) {
    Slicer slicer = {.arena = arena,
                     .model = model,
                     .entries = ARENA_ARRAY(arena, SliceEntry, model->variable_count),
                     .round = 1};
    VECTOR_EACH (statement, &model->body) {
        if (statement->kind == IR_FOLD) {
            slicer.entries[statement->variable->id].fold = statement;
            mark_inside_fold(&slicer, &statement->body);
            mark_kept(&slicer, statement);
        } else if (statement_defines(statement)) {
            slicer.entries[statement->variable->id].definition = statement;
        }
    }
    return slicer;
}

const IrStatement *slicer_definition(const Slicer *slicer, const IrVariable *variable) {
    const SliceEntry *entry = &slicer->entries[variable->id];
    return entry->fold == NULL ? entry->definition : NULL;
}

void slicer_want_variable(Slicer *slicer, const IrVariable *variable) {
    SliceEntry *entry = &slicer->entries[variable->id];
    if (entry->round != slicer->round && !entry->inside_fold) {
        entry->round = slicer->round;
        VECTOR_PUSH(slicer->arena, &slicer->met, variable);
    }
}

static bool want_read(const IrExpression *expression, void *slicer) {
    if (expression->kind == IR_READ) {
        slicer_want_variable(slicer, expression->variable);
    }
    return true;
}

void slicer_want(Slicer *slicer, const IrExpression *expression) {
    ir_walk(expression, want_read, slicer);
}

static void include(Slicer *slicer, Slice *slice, const IrStatement *statement) {
    if (statement != NULL) {
        VECTOR_PUSH(slicer->arena, &slice->definitions, statement);
        ir_walk_statement(statement, want_read, slicer);
    }
}

// The statements all lie in the model's body, so their addresses give their order.
static int compare_places(const void *left, const void *right) {
    const IrStatement *first = *(const IrStatement *const *)left;
    const IrStatement *second = *(const IrStatement *const *)right;
    return (first > second) - (first < second);
}

Slice slicer_take(Slicer *slicer) {
    Slice slice = {0};
    for (size_t i = 0; i < slicer->met.count; i++) {
        const IrVariable *variable = slicer->met.items[i];
        const SliceEntry *entry = &slicer->entries[variable->id];
        if (variable->varies && entry->definition != NULL) {
            include(slicer, &slice, entry->definition);
            include(slicer, &slice, entry->fold);
        } else if (variable->varies && entry->state != NULL) {
            slicer_want_variable(slicer, entry->state);
        } else {
            VECTOR_PUSH(slicer->arena, &slice.given, variable);
        }
    }
    if (slice.definitions.count > 1) {
        qsort(slice.definitions.items, slice.definitions.count, sizeof *slice.definitions.items,
              compare_places);
    }
    slicer->met.count = 0;
    slicer->round++;
    return slice;
}
