// Turns a model's notes into sites or generated values: see outcomes.h.
#include "ir/outcomes/unit.h"

static bool has_note(const IrBlock *block) {
    VECTOR_EACH (statement, block) {
        if (statement->kind == IR_NOTE || has_note(&statement->body)) {
            return true;
        }
    }
    return false;
}

bool ir_needs_notes(const IrModel *model, const IrProfile *profile) {
    const bool *wants = model->generate.wants;
    return wants[GENERATE_LOG_LIK] || wants[GENERATE_PREDICT] || wants[GENERATE_CLASSES] ||
           (profile->predicts_from_sites && has_note(&model->body));
}

static void warn_of_collected(const IrBuilder *builder) {
    static const char REASON[] = "it stands under a run-time condition or a handler, which makes "
                                 "its term part of a score";
    const bool *wants = builder->model->generate.wants;
    VECTOR_EACH (note, &builder->model->body) {
        if (note->kind != IR_NOTE || note->note.kind != NOTE_COLLECTED) {
            continue;
        }
        if (wants[GENERATE_LOG_LIK]) {
            diagnose_warning(builder->diagnostics, note->span, "no-pointwise-terms",
                             "the pointwise log likelihood leaves out `%s`, because %s",
                             note->label, REASON);
        }
        if (wants[GENERATE_PREDICT]) {
            diagnose_warning(builder->diagnostics, note->span, "no-prediction",
                             "`%s` cannot be predicted, because %s", note->label, REASON);
        }
    }
}

void ir_state_outcomes(IrBuilder *builder, const IrProfile *profile) {
    IrModel *model = builder->model;
    // The list is still the lowered model's, and a push must not write into that.
    model->saved.capacity = model->saved.count;
    ir_table_truncate(&builder->temporaries, 0);
    warn_of_collected(builder);
    Outcomes work = {.builder = builder, .profile = profile};
    outcomes_order(&work);
    // Before the sites, which settle the blocks' weights.
    outcomes_generate(&work);
    if (profile->predicts_from_sites) {
        ir_table_truncate(&builder->temporaries, 0);
        outcomes_make_sites(&work);
    }
    ir_drop_dead(builder);
}
