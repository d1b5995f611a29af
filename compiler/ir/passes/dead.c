// Drops the definitions that no site, score, result or saved let needs. A value that is named only
// to be scored moves into its score.
#include <string.h>

#include "ir/pass.h"

static bool only_feeds(const IrStatement *definition, const IrStatement *score,
                       const bool *needed) {
    return score->kind == IR_SCORE && definition->kind == IR_DEFINE &&
           definition->indices.count == 0 && !needed[definition->variable->id] &&
           ir_whole_read(score->value, score->indices) == definition->variable;
}

static IrBlock keep_needed(Arena *arena, const IrBlock *block, bool *needed, bool keeps_notes);

static void keep_in_arms(Arena *arena, IrStatement *branch, bool *needed) {
    IrBlock arms[] = {ir_branch_arm(branch, true), ir_branch_arm(branch, false)};
    branch->body = (IrBlock){0};
    for (size_t i = 0; i < COUNT_OF(arms); i++) {
        needed[ir_block_result(&arms[i])->id] = true;
        IrBlock kept = keep_needed(arena, &arms[i], needed, false);
        branch->position = branch->body.count;
        VECTOR_EACH (statement, &kept) {
            VECTOR_PUSH(arena, &branch->body, *statement);
        }
    }
    ir_walk(branch->value, ir_mark_read, needed);
}

static bool gives_more_than_state(const IrBlock *body, const bool *needed) {
    VECTOR_EACH (statement, body) {
        if ((statement->label != NULL && statement->kind != IR_NOTE) ||
            (statement->kind == IR_KEEP && needed[statement->variable->id]) ||
            (statement->is_scan && gives_more_than_state(&statement->body, needed))) {
            return true;
        }
    }
    return false;
}

// Fills the new block from its end, since a statement's need is decided by those after it.
static IrBlock keep_needed(Arena *arena, const IrBlock *block, bool *needed, bool keeps_notes) {
    IrStatement *kept = ARENA_ARRAY(arena, IrStatement, block->count);
    size_t first = block->count;
    for (size_t i = block->count; i > 0; i--) {
        IrStatement statement = block->items[i - 1];
        statement.drops_state = false;
        if (statement.is_scan && gives_more_than_state(&statement.body, needed)) {
            statement.drops_state = !needed[statement.variable->id];
            needed[statement.variable->id] = true;
        }
        if (statement.kind == IR_NOTE
                ? !keeps_notes
                : statement.label == NULL && !needed[statement.variable->id]) {
            continue;
        }
        if (i > 1 && only_feeds(&block->items[i - 2], &statement, needed)) {
            statement.value = block->items[i - 2].value;
            statement.doc = block->items[i - 2].doc;
        }
        if (statement.kind == IR_FOLD) {
            needed[statement.next->id] = true;
            statement.body = keep_needed(arena, &statement.body, needed, keeps_notes);
        } else if (statement.kind == IR_BRANCH) {
            keep_in_arms(arena, &statement, needed);
        } else {
            ir_mark_reads(&statement, needed);
        }
        kept[--first] = statement;
    }
    size_t count = block->count - first;
    return (IrBlock){memmove(kept, kept + first, count * sizeof *kept), count, block->count};
}

static void drop_dead(IrBuilder *builder, bool keeps_notes) {
    IrModel *model = builder->model;
    bool *needed = ARENA_ARRAY(builder->arena, bool, model->variable_count);
    VECTOR_EACH (result, &model->results) {
        needed[result->variable->id] = true;
    }
    VECTOR_EACH (saved, &model->saved) {
        needed[(*saved)->id] = true;
    }
    model->body = keep_needed(builder->arena, &model->body, needed, keeps_notes);
}

void ir_drop_dead(IrBuilder *builder) {
    drop_dead(builder, false);
}

void ir_drop_dead_but_notes(IrBuilder *builder) {
    drop_dead(builder, true);
}
