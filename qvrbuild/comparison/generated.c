// The rules for `generate`. It changes no density, but what it adds is in the draws.
#include "ir/expression.h"
#include "qvrbuild/comparison/judge.h"

static void judge_setting(Judge *judge, IrGenerateKind kind, bool is_added) {
    const char *name = ir_generate_name(kind);
    const char *message =
        text_format(judge->arena,
                    is_added ? "`%s` is now generated: older draws do not have it"
                             : "`%s` is no longer generated: what reads it from the draws breaks",
                    name);
    judge_add_setting(
        judge, "generate",
        is_added
            ? (Change){"generate-added", IMPACT_COMPATIBLE, .message = message, .new_value = name}
            : (Change){"generate-removed", IMPACT_BREAKING, .message = message, .old_value = name});
}

// The notes whose labels name class probabilities. A marginal scan's block goes by the scan's.
static IrStatements class_notes(Arena *arena, const IrModel *model) {
    IrStatements notes = {0};
    IrStatements all = ir_all_statements(arena, &model->body);
    bool follows_start = false;
    VECTOR_EACH (each, &all) {
        bool is_note = (*each)->kind == IR_NOTE;
        bool is_start = is_note && (*each)->note.kind == NOTE_START;
        if (is_start || (is_note && (*each)->note.kind == NOTE_CLASS && !follows_start)) {
            VECTOR_PUSH(arena, &notes, *each);
        }
        follows_start = is_start;
    }
    return notes;
}

// No contract has the name of a latent that is summed out.
static void judge_class_names(Judge *judge) {
    Arena *arena = judge->arena;
    IrStatements old = class_notes(arena, judge->old.work.model);
    IrStatements new = class_notes(arena, judge->new.work.model);
    Map kept = {0};
    VECTOR_EACH (note, &new) {
        map_put(arena, &kept, (*note)->label, *note);
    }
    VECTOR_EACH (note, &old) {
        if (map_get(&kept, (*note)->label) == NULL) {
            const char *name = text_format(arena, "%s_probs", (*note)->label);
            const char *message = text_format(
                arena, "`%s` is no longer generated: what reads it from the draws breaks", name);
            judge_add_setting(judge, "generate",
                              (Change){"generate-removed", IMPACT_BREAKING, .message = message,
                                       .old_value = name});
        }
    }
}

void judge_generated(Judge *judge) {
    if (judge->old.work.model == NULL || judge->new.work.model == NULL) {
        return;
    }
    const bool *old = judge->old.work.generate.wants;
    const bool *new = judge->new.work.generate.wants;
    for (size_t kind = 0; kind < IR_GENERATE_KIND_COUNT; kind++) {
        if (old[kind] != new[kind]) {
            judge_setting(judge, (IrGenerateKind)kind, new[kind]);
        }
    }
    if (old[GENERATE_CLASSES] && new[GENERATE_CLASSES]) {
        judge_class_names(judge);
    }
}
