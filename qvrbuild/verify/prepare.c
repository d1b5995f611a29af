// Compiles a module afresh, takes its log joints from the reference machine, and writes its jobs.
#include <math.h>

#include "base/limits.h"
#include "machine/simulate.h"
#include "qvrbuild/dataset/dataset.h"
#include "qvrbuild/pipeline.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/project/compilation.h"
#include "qvrbuild/source.h"
#include "qvrbuild/system/file.h"
#include "qvrbuild/verify/job.h"
#include "qvrbuild/verify/verification.h"

typedef struct {
    Verification *verification;
    const ProjectModule *module;
    // Freed with the module. The entry and its inputs last, to judge the gradients and draws.
    Arena *arena;
    Compilation compilation;
    Diagnostics diagnostics;
    bool reference_sought;
    Reference reference; // without points if it was not found
    Reference origin;    // a lasting copy, with one point
} Subject;

static Place listed_at(const Subject *subject, Span span) {
    return project_place(subject->verification->project, span);
}

static const Inputs *find_inputs(Subject *subject) {
    const Verification *verification = subject->verification;
    const ModuleSettings *settings = subject->module->settings;
    const QiecComputation *entry = subject->compilation.entry;
    if (settings->data == NULL) {
        return simulate_inputs(verification->arena, entry, verification->seed,
                               &subject->diagnostics);
    }
    Dataset dataset = dataset_open(verification->arena, entry);
    dataset_add_file(&dataset, verification->report, settings->data,
                     listed_at(subject, settings->data_span));
    const Inputs *inputs =
        dataset_check(&dataset, (InputsRequest){0}, SEVERITY_WARNING, &subject->diagnostics);
    dataset_report(&dataset, verification->report);
    dataset_close(&dataset);
    return inputs;
}

static Reference find_reference(Subject *subject) {
    const Verification *verification = subject->verification;
    const Inputs *inputs = find_inputs(subject);
    if (inputs == NULL) {
        return (Reference){0};
    }
    const json_t *given = json_object_get(verification->given_points, subject->module->name);
    return given != NULL ? reference_at(subject->arena, inputs, given, verification->seed,
                                        &subject->diagnostics)
                         : reference_simulate(subject->arena, inputs, verification->point_count,
                                              verification->seed, &subject->diagnostics);
}

static void seek_reference(Subject *subject) {
    subject->reference_sought = true;
    subject->reference = find_reference(subject);
    if (subject->reference.points != NULL) {
        json_t *first =
            json_pack("[o]", run_sites_to_json(subject->arena, subject->reference.points));
        subject->origin = reference_at(subject->verification->arena, subject->reference.inputs,
                                       first, 0, &subject->diagnostics);
        json_decref(first);
    }
}

// The file on disk is what people run, so a difference from the fresh text must not go unsaid.
static bool choose_text(const Subject *subject, const Target *target, Bytes *text) {
    const Verification *verification = subject->verification;
    const char *path = path_join(subject->arena, verification->project->out,
                                 output_name(subject->arena, target, subject->module->name));
    if (verification->as_written) {
        Source written;
        bool found = source_read(subject->arena, verification->report, path,
                                 listed_at(subject, subject->module->span), &written);
        *text = written.text;
        return found;
    }
    Bytes written;
    if (file_read(subject->arena, path, LIMIT_SOURCE_BYTES, &written) == 0 &&
        !bytes_equal(written, *text)) {
        report_warning(verification->report, PLACE_FILE(path), "output-differs",
                       "this is not the text that `all` would write, which is verified in its "
                       "place; run `qvrbuild all`, or verify this file with --written");
    }
    return true;
}

// Under `on-refusal: warn`, the errors from `first` on become warnings.
static void refuse(Subject *subject, Trial *trial, size_t first) {
    Diagnostics *diagnostics = &subject->diagnostics;
    for (size_t i = first; i < diagnostics->list.count; i++) {
        Diagnostic *diagnostic = &diagnostics->list.items[i];
        if (diagnostic->severity == SEVERITY_ERROR && subject->module->settings->refusal_warns) {
            diagnostic->severity = SEVERITY_WARNING;
            diagnostics->error_count--;
        }
    }
    trial_close(trial, TRIAL_REFUSED, "the target cannot take this module");
}

static void prepare_trial(Subject *subject, Trial *trial, size_t first_refusal) {
    const IrModel *model = subject->compilation.model;
    Rendering rendering = {0};
    if (model != NULL) {
        first_refusal = subject->diagnostics.list.count;
        rendering = target_render(subject->arena, trial->target, model, &subject->diagnostics);
    }
    if (rendering.model == NULL) {
        refuse(subject, trial, first_refusal);
        return;
    }
    if (!subject->reference_sought) {
        seek_reference(subject);
    }
    trial->origin = subject->origin;
    if (trial->origin.points == NULL) {
        trial_close(trial, TRIAL_FAIL, "the reference machine could not score it");
    } else if (!choose_text(subject, trial->target, &rendering.text)) {
        trial_close(trial, TRIAL_FAIL, "its output could not be read");
    } else {
        job_write(subject->verification->arena, subject->arena, trial, rendering,
                  subject->reference);
    }
}

static Trial new_trial(const Verification *verification, const ProjectModule *module,
                       const Target *target) {
    return (Trial){.module = module,
                   .target = target,
                   .job = text_format(verification->arena, "%s/%s/%zu", verification->queue.scratch,
                                      target->name, verification->trials.count),
                   .seed = verification->seed,
                   .spread = NAN,
                   .offset = NAN};
}

void verification_prepare(Verification *verification, const ProjectModule *module) {
    const ModuleSettings *settings = module->settings;
    Arena arena = {0};
    Subject subject = {.verification = verification,
                       .module = module,
                       .arena = &arena,
                       .diagnostics.arena = &arena};
    Source source = {0};
    bool valid = source_read(verification->arena, verification->report, module->path,
                             listed_at(&subject, module->span), &source);
    subject.compilation = compilation_of_module(module, source.text);
    valid = valid && pipeline_run(verification->arena, &subject.compilation, STAGE_QIEC,
                                  &subject.diagnostics);
    bool is_library = settings->data == NULL && pipeline_is_library(&subject.compilation);
    valid =
        valid && !is_library &&
        pipeline_run(verification->arena, &subject.compilation, STAGE_ENTRY, &subject.diagnostics);
    if (is_library) {
        source_note_library(verification->report, source);
    }
    size_t first_refusal = subject.diagnostics.list.count;
    if (valid) {
        pipeline_run(&arena, &subject.compilation, STAGE_IR, &subject.diagnostics);
    }
    VECTOR_EACH (target, &settings->targets) {
        if (is_library || (verification->targets.count > 0 &&
                           !targets_include(&verification->targets, *target))) {
            continue;
        }
        Trial trial = new_trial(verification, module, *target);
        if (valid) {
            prepare_trial(&subject, &trial, first_refusal);
        } else {
            trial_close(&trial, TRIAL_FAIL, "the module does not compile");
        }
        VECTOR_PUSH(verification->arena, &verification->trials, trial);
    }
    report_diagnostics(verification->report, source, &subject.diagnostics);
    arena_free(&arena);
}
