#include "qvrbuild/comparison/judge.h"

#include <errno.h>
#include <string.h>

#include "qvrbuild/project/compilation.h"
#include "qvrbuild/source.h"

static void add_at(Judge *judge, Change change, const char *file, const LineTable *lines) {
    Arena *arena = judge->comparison->arena;
    Region region = region_or_start(region_of(lines, change.span));
    change.rule = text_keep(arena, change.rule);
    change.entry = text_keep(arena, change.entry);
    change.message = text_keep(arena, change.message);
    change.old_value = text_keep(arena, change.old_value);
    change.new_value = text_keep(arena, change.new_value);
    VECTOR_PUSH(arena, &judge->result.findings, (Finding){change, file, .region = region});
    judge->result.impact =
        change.impact > judge->result.impact ? change.impact : judge->result.impact;
}

void judge_add(Judge *judge, Change change) {
    const Compiled *edition = change.is_in_old ? &judge->old : &judge->new;
    add_at(judge, change, edition->module->path, &edition->lines);
}

void judge_add_setting(Judge *judge, const char *key, Change change) {
    const Side *side = judge->new.side;
    const ProjectModule *module = judge->new.module;
    if (module->item == NULL) {
        judge_add(judge, change);
        return;
    }
    const YamlNode *value = module->item->kind == NODE_MAPPING ? yaml_get(module->item, key) : NULL;
    if (value == NULL && !text_equal(key, "name")) {
        value = yaml_get(side->project->document, key);
    }
    change.span = value != NULL ? value->span : module->span;
    add_at(judge, change, side->project->file.path, &side->project_lines);
}

static void lower(Arena *arena, Compiled *edition) {
    static const Diagnostic LIBRARY = {.code = "no-entry", .message = "it has no program"};
    Diagnostics lowering = {.arena = arena};
    if (pipeline_run_model(arena, &edition->work, STAGE_IR, &lowering)) {
        return;
    }
    edition->refusal =
        pipeline_is_library(&edition->work) ? &LIBRARY : diagnostics_first_error(&lowering);
    edition->fault = pipeline_keep_mistakes(&edition->diagnostics, &lowering);
}

static void compile(Arena *arena, Compiled *compiled, Edition edition) {
    const ProjectModule *module = edition.module;
    compiled->diagnostics = (Diagnostics){.arena = arena};
    if (edition.error != 0) {
        compiled->fault = ARENA_MAKE(arena, Diagnostic,
                                     .code = edition.error == ENOENT  ? "file-missing"
                                             : edition.error == EFBIG ? "file-too-large"
                                                                      : "file-unreadable",
                                     .message = strerror(edition.error));
        return;
    }
    compiled->source = (Source){module->path, edition.text};
    compiled->lines = line_table_build(arena, edition.text);
    compiled->work = compilation_in_view(&compiled->side->view, arena, module, edition.text);
    if (pipeline_run(arena, &compiled->work, STAGE_QIEC, &compiled->diagnostics)) {
        lower(arena, compiled);
    } else {
        compiled->fault = diagnostics_first_error(&compiled->diagnostics);
    }
}

// The old side's errors are past mending, so they are told but are no diagnostics.
static void judge_faults(Judge *judge, int read_error) {
    Report *report = judge->comparison->report;
    Compiled *new = &judge->new;
    const Diagnostic *fault = judge->old.fault;
    if (fault != NULL) {
        judge_add(
            judge,
            (Change){"old-side-broken", IMPACT_BREAKING, .span = fault->span, .is_in_old = true,
                     .message = text_format(judge->arena,
                                            "the old version does not compile (%s): nothing is "
                                            "shown to hold",
                                            diagnostic_quoted(judge->arena, fault))});
    }
    if (new->fault == NULL) {
        return;
    }
    judge_add(judge,
              (Change){RULE_NEW_SIDE_BROKEN, IMPACT_BREAKING, .span = new->fault->span,
                       .message = text_format(judge->arena, "the new version does not compile (%s)",
                                              diagnostic_quoted(judge->arena, new->fault))});
    if (read_error != 0) {
        source_report_unread(report, new->module->path,
                             project_place(new->side->project, new->module->span), read_error);
    } else {
        report_diagnostics(report, new->source, &new->diagnostics);
    }
}

static void judge_names(Judge *judge) {
    Arena *arena = judge->arena;
    const char *old_name = judge->old.module->name;
    const char *new_name = judge->new.module->name;
    const char *old_path = side_own_path(judge->old.side, judge->old.module->path);
    const char *new_path = side_own_path(judge->new.side, judge->new.module->path);
    bool keeps_name = text_equal(old_name, new_name);
    if (!text_equal(old_path, new_path)) {
        const char *effect =
            keeps_name ? "its outputs keep their names"
                       : text_format(arena,
                                     "its outputs move too, which breaks their callers, unless it "
                                     "is given `name: %s`",
                                     old_name);
        judge_add(judge,
                  (Change){"module-moved", keeps_name ? IMPACT_NONE : IMPACT_BREAKING,
                           .message = text_format(arena, "the source moved from `%s` to `%s`: %s",
                                                  old_path, new_path, effect),
                           .old_value = old_path, .new_value = new_path});
    } else if (!keeps_name) {
        judge_add_setting(
            judge, "name",
            (Change){"module-renamed", IMPACT_BREAKING,
                     .message = text_format(arena,
                                            "the module `%s` is now `%s`: its outputs "
                                            "move, which breaks their callers",
                                            old_name, new_name),
                     .old_value = old_name, .new_value = new_name});
    }
}

static const char *language_of(Arena *arena, const Compiled *edition) {
    Release release = edition->work.language;
    return release_text(arena, release != RELEASE_UNKNOWN ? release : RELEASE_CURRENT);
}

static void judge_language(Judge *judge) {
    const char *old = language_of(judge->arena, &judge->old);
    const char *new = language_of(judge->arena, &judge->new);
    if (!text_equal(old, new)) {
        judge_add_setting(
            judge, "language",
            (Change){"language-changed", IMPACT_NONE,
                     .message = text_format(judge->arena,
                                            "the source was read as Quivers %s, and is now "
                                            "read as %s",
                                            old, new),
                     .old_value = old, .new_value = new});
    }
}

static Version version_of(const Compiled *edition) {
    return (Version){.syntax = &edition->work.syntax,
                     .module = edition->work.module,
                     .entry_name = edition->work.entry_name,
                     .tensors = edition->work.tensors};
}

static void judge_meaning(Judge *judge) {
    judge_language(judge);
    Changes changes = diff_versions(judge->arena, version_of(&judge->old), version_of(&judge->new));
    VECTOR_EACH (change, &changes) {
        judge_add(judge, *change);
    }
    judge_saved(judge);
    judge_generated(judge);
    judge_targets(judge);
}

static void judge_editions(Judge *judge, Edition old, Edition new) {
    Arena *arena = judge->arena;
    const char *name = judge->result.name;
    if (new.module == NULL) {
        judge_add(judge,
                  (Change){"module-removed", IMPACT_BREAKING, .old_value = name, .is_in_old = true,
                           .message = text_format(
                               arena, "the module `%s` is gone: its callers break", name)});
        return;
    }
    judge->comparison->compiled++;
    compile(arena, &judge->new, new);
    if (old.module == NULL) {
        judge_add(judge, (Change){"module-added", IMPACT_COMPATIBLE, .new_value = name,
                                  .message = text_format(arena, "the module `%s` is new", name)});
    } else {
        compile(arena, &judge->old, old);
        // Two files that the command line names are one module, wherever they are.
        if (judge->comparison->sides.git != NULL) {
            judge_names(judge);
        }
    }
    if (judge->old.fault != NULL || judge->new.fault != NULL) {
        judge_faults(judge, new.error);
    } else if (old.module != NULL) {
        judge_meaning(judge);
    }
}

void comparison_add(Comparison *comparison, Edition old, Edition new) {
    Arena arena = {0};
    Judge judge = {.comparison = comparison,
                   .arena = &arena,
                   .old = {.side = &comparison->sides.old, .module = old.module},
                   .new = {.side = &comparison->sides.new, .module = new.module},
                   .result = {.pair = {old.module, new.module},
                              .name = (new.module != NULL ? new.module : old.module)->name}};
    judge_editions(&judge, old, new);
    VECTOR_PUSH(comparison->arena, &comparison->modules, judge.result);
    arena_free(&arena);
}
