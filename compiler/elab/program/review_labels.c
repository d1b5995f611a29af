// `s@n` is the site of visit n only if nothing else in the program has the label `s`.
#include "elab/program/review.h"

typedef struct {
    Program *program;
    Map labels; // to the outermost scan around the first step that has each, or else to that step
    const Step *blamed; // one error is enough for a scan
} Review;

static void review_steps(Review *review, const Steps *steps, const Step *scan) {
    VECTOR_EACH (each, steps) {
        const Step *step = *each;
        const Step *owner = scan != NULL ? scan : step;
        if (step->kind == STEP_SCAN) {
            review_steps(review, &step->scan->body, owner);
        } else if (step->kind == STEP_MARGINALIZE) {
            review_steps(review, &step->block->body, scan);
        }
        if (step->kind != STEP_SAMPLE && step->kind != STEP_OBSERVE) {
            continue;
        }
        const char *label = step->kind == STEP_SAMPLE ? step->name->text : step->observe->label;
        const Step *earlier = map_get(&review->labels, label);
        if (earlier == NULL) {
            map_put(review->program->arena, &review->labels, label, owner);
        } else if ((scan != NULL || earlier->kind == STEP_SCAN) && owner != review->blamed) {
            review->blamed = owner;
            review->program->is_halted = true;
            diagnose_error(review->program->diagnostics, owner->span, "scan-label",
                           "a site of a scan needs a label of its own, but `%s` is that of a site "
                           "%s and of one %s; rename one of them",
                           label, scan != NULL ? "in this scan" : "here",
                           earlier->kind == STEP_SCAN ? "in an earlier scan" : "before it");
        }
    }
}

void review_labels(Program *program) {
    if (program->has_scan) {
        Review review = {.program = program};
        review_steps(&review, &program->weight_steps, NULL);
        review_steps(&review, &program->steps, NULL);
    }
}
