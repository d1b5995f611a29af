#include "qvrbuild/explanation/explanation.h"

static void show_as_text(const Build *build, Arena *arena, const Unit *unit,
                         Explanation explanation) {
    report_line(build->report, "%s: %s", unit->module->name,
                explanation.reasons.count == 0 ? "up to date"
                : explanation.compiles         ? "stale, and will be compiled"
                                               : "stale, but need not be compiled");
    VECTOR_EACH (reason, &explanation.reasons) {
        const char *subject =
            reason->output == NULL ? "" : text_format(arena, "`%s` ", reason->output);
        report_line(build->report, "  %-10s %s%s", reason->part, subject, reason->message);
    }
}

static json_t *as_json(const Unit *unit, Explanation explanation) {
    json_t *reasons = json_array();
    VECTOR_EACH (reason, &explanation.reasons) {
        json_array_append_new(reasons, json_pack("{ss so so}", "part", reason->part, "output",
                                                 report_string(reason->output), "message",
                                                 report_string(reason->message)));
    }
    return json_pack("{so sb sb so}", "name", report_string(unit->module->name), "stale",
                     explanation.reasons.count > 0, "compiles", explanation.compiles, "reasons",
                     reasons);
}

static void show_orphans(const Build *build) {
    json_t *names = json_array();
    VECTOR_EACH (file, &build->folder.files) {
        if ((*file)->producer == NULL && (*file)->fault != NULL) {
            report_line(build->report, "`%s` belongs to no module now, and will be removed",
                        (*file)->name);
            json_array_append_new(names, report_string((*file)->name));
        }
    }
    report_set(build->report, "orphans", names);
}

void explanation_show(Build *build, void *context) {
    (void)context;
    Report *report = build->report;
    History history = history_load(build->arena, build->cache, build->project);
    cache_unlock(build->cache);
    bool is_borrowed = !history.is_own && history.by_module.count > 0;
    json_t *modules = json_array();
    size_t stale = 0;
    VECTOR_EACH (unit, &build->units) {
        Arena scratch = {0};
        Explanation explanation = explain_unit(build, &scratch, &history, unit);
        stale += explanation.reasons.count > 0;
        if (report->format != FORMAT_TEXT) {
            json_array_append_new(modules, as_json(unit, explanation));
        } else if (explanation.reasons.count > 0 || !build->request.is_full) {
            show_as_text(build, &scratch, unit, explanation);
        }
        arena_free(&scratch);
    }
    report_set(report, "modules", modules);
    show_orphans(build);
    report_set(report, "since",
               report_string(history.is_own ? "this checkout"
                             : is_borrowed  ? "another checkout"
                                            : NULL));
    if (is_borrowed && stale > 0) {
        report_note(report, "note: the cache knows of no build in this checkout, so changes are "
                            "since the last build in another");
    }
    report_line(report, "modules: %zu stale, %zu up to date", stale, build->units.count - stale);
}
