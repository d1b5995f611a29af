#include "qvrbuild/pipeline.h"

#include "base/suggestion.h"
#include "elab/elaborate.h"
#include "migrate/schema/contract.h"
#include "migrate/source/detect.h"
#include "migrate/source/upgrade.h"
#include "qiec/check.h"
#include "qiec/serial.h"
#include "syntax/encoding.h"
#include "syntax/parser.h"

static const QiecComputation *choose_entry(Arena *arena, const QiecModule *module, const char *name,
                                           Diagnostics *diagnostics) {
    if (qiec_refuse_withheld(module, name, diagnostics)) {
        return NULL;
    }
    const QiecComputation *entry = qiec_find_entry(module, name);
    if (entry == NULL && name == NULL) {
        diagnose_error(diagnostics, (Span){0}, "no-entry",
                       "wanted a `program` to compile, but this file declares none");
    } else if (entry == NULL) {
        Suggestion suggestion = {.typed = name};
        VECTOR_EACH (computation, &module->computations) {
            suggestion_offer(&suggestion, (*computation)->name);
        }
        diagnose_error(diagnostics, (Span){0}, "unknown-entry",
                       "wanted the entry `%s`, but this file declares no such program%s", name,
                       suggestion_hint(arena, &suggestion));
    }
    return entry;
}

static bool parse_source(Arena *arena, Compilation *work, Diagnostics *diagnostics) {
    if (work->language == RELEASE_UNKNOWN || work->language == RELEASE_CURRENT) {
        work->syntax = syntax_parse(arena, work->source, diagnostics);
        return true;
    }
    Upgraded upgraded;
    if (!encoding_check(work->source, diagnostics) ||
        !detect_confirm(arena, work->source, signs_read(arena, work->source), work->language,
                        diagnostics) ||
        !upgrade_source(arena, work->source,
                        (UpgradeOptions){.from = work->language, .to = RELEASE_CURRENT}, &upgraded,
                        diagnostics)) {
        return false;
    }
    work->syntax = upgrade_parse(arena, work->source, &upgraded, diagnostics);
    work->needed_meaning_kept = upgraded.keeps_meaning;
    return true;
}

static const QiecModule *make_module(Arena *arena, Compilation *work, Diagnostics *diagnostics) {
    if (qiec_is_json(work->source)) {
        return qiec_from_json(arena, work->source, SPANS_OF_DOCUMENT, diagnostics);
    }
    if (work->path != NULL) {
        work->lexicons = lexicons_read(arena, work->path, &work->syntax);
    }
    return elaborate(arena, &work->syntax, work->lexicons, &work->tensors, &work->outline,
                     diagnostics);
}

static const IrModel *make_model(Arena *arena, const Compilation *work, Diagnostics *diagnostics) {
    LowerOptions options = {work->save.items, .save_count = work->save.count,
                            .generate = work->generate};
    IrModel *model = (IrModel *)ir_lower(arena, work->entry, options, diagnostics);
    if (model != NULL) {
        model->fingerprint = fingerprint_of(arena, work->entry, model);
    }
    return model;
}

static bool run_stage(Arena *arena, Compilation *work, Stage stage, Diagnostics *diagnostics) {
    switch (stage) {
    case STAGE_NONE:
        return true;
    case STAGE_SYNTAX:
        // Elaboration goes on after a syntax error, so that one run shows more of the faults.
        return qiec_is_json(work->source) || parse_source(arena, work, diagnostics);
    case STAGE_QIEC:
        work->module = make_module(arena, work, diagnostics);
        return work->module != NULL && qiec_check(arena, work->module, diagnostics);
    case STAGE_ENTRY:
        work->entry = choose_entry(arena, work->module, work->entry_name, diagnostics);
        return work->entry != NULL;
    case STAGE_IR:
        work->model = make_model(arena, work, diagnostics);
        return work->model != NULL;
    }
    return false;
}

static bool run_stages(Arena *arena, Compilation *compilation, Stage goal,
                       Diagnostics *diagnostics) {
    for (; compilation->reached < goal; compilation->reached++) {
        if (!run_stage(arena, compilation, compilation->reached + 1, diagnostics)) {
            return false;
        }
    }
    return true;
}

bool pipeline_run_tensor(Arena *arena, Compilation *compilation, Diagnostics *diagnostics) {
    if (!pipeline_run(arena, compilation, STAGE_QIEC, diagnostics)) {
        return false;
    }
    const QiecModule *module = compilation->module;
    const char *name = compilation->entry_name;
    const TensorEntry *tensor =
        name != NULL ? map_get(&compilation->tensors.by_name, name) : compilation->tensors.exported;
    if (tensor == NULL || qiec_find_entry(module, name) != NULL ||
        qiec_refuse_withheld(module, name, &(Diagnostics){.arena = arena})) {
        return true;
    }
    compilation->module = tensor_module(arena, module, tensor, diagnostics);
    return compilation->module != NULL && qiec_check(arena, compilation->module, diagnostics);
}

static void add_all(Diagnostics *diagnostics, const Diagnostics *more) {
    VECTOR_EACH (diagnostic, &more->list) {
        diagnostics_add(diagnostics, *diagnostic);
    }
}

// A source that is valid today is current, so only one with errors pays for detection.
static bool run_detecting(Arena *arena, Compilation *work, Stage goal, Diagnostics *diagnostics) {
    Diagnostics today = {.arena = diagnostics->arena};
    bool is_reached = run_stages(arena, work, goal, &today);
    // One that was refused as a whole has no text to judge by, and neither has a dump.
    if (today.error_count == 0 || work->syntax.source.size == 0) {
        add_all(diagnostics, &today);
        return is_reached;
    }
    Signs signs = signs_read(arena, work->source);
    Release release = detect_release(arena, work->source, signs, diagnostics);
    if (release == RELEASE_CURRENT) {
        detect_suggest_older(arena, work->source, work->lexicons, signs, diagnostics);
    }
    // Signs of two releases may well be a slip in a new file, which today's errors explain best.
    if (release == RELEASE_CURRENT || signs.range.oldest > signs.range.newest) {
        add_all(diagnostics, &today);
        return is_reached;
    }
    work->reached = STAGE_NONE;
    if (release == RELEASE_UNKNOWN) {
        return false;
    }
    work->language = release;
    is_reached = run_stages(arena, work, goal, diagnostics);
    if (!is_reached || work->needed_meaning_kept) {
        detect_explain(arena, signs, release, diagnostics);
    }
    return is_reached;
}

bool pipeline_run(Arena *arena, Compilation *compilation, Stage goal, Diagnostics *diagnostics) {
    bool detects = compilation->language == RELEASE_UNKNOWN && compilation->reached == STAGE_NONE;
    return (!detects || run_detecting(arena, compilation, goal < STAGE_QIEC ? goal : STAGE_QIEC,
                                      diagnostics)) &&
           run_stages(arena, compilation, goal, diagnostics);
}

bool pipeline_is_library(const Compilation *compilation) {
    return compilation->reached >= STAGE_QIEC && compilation->entry_name == NULL &&
           compilation->save.count == 0 && compilation->module->default_entry == NULL &&
           compilation->module->default_withheld == NULL;
}

bool pipeline_run_model(Arena *arena, Compilation *compilation, Stage goal,
                        Diagnostics *diagnostics) {
    return pipeline_run(arena, compilation, STAGE_QIEC, diagnostics) &&
           !pipeline_is_library(compilation) && pipeline_run(arena, compilation, goal, diagnostics);
}

bool pipeline_blames_settings(const Diagnostic *diagnostic) {
    return text_among(diagnostic->code, "no-entry unknown-entry unknown-save");
}

const Diagnostic *pipeline_keep_mistakes(Diagnostics *diagnostics, const Diagnostics *lowering) {
    const Diagnostic *last = NULL;
    VECTOR_EACH (diagnostic, &lowering->list) {
        if (pipeline_blames_settings(diagnostic)) {
            diagnostics_add(diagnostics, *diagnostic);
            last = diagnostic;
        }
    }
    return last;
}

void source_note_library(const Report *report, Source source) {
    report_note(report, "note: `%s` has no program, and so no model", source.path);
}
