// The report for scripts.
#include "qvrbuild/comparison/comparison.h"

static json_t *finding_to_json(const Finding *finding) {
    const Change *change = &finding->change;
    const Acceptance *acceptance = finding->acceptance;
    return json_pack("{ss ss so so so so so sI sI ss sb so}",      //
                     "rule", change->rule,                         //
                     "impact", impact_name(change->impact),        //
                     "message", report_string(change->message),    //
                     "entry", report_string(change->entry),        //
                     "old", report_string(change->old_value),      //
                     "new", report_string(change->new_value),      //
                     "file", report_string(finding->file),         //
                     "line", (json_int_t)finding->region.line,     //
                     "column", (json_int_t)finding->region.column, //
                     "side", change->is_in_old ? "old" : "new",    //
                     "accepted", acceptance != NULL,               //
                     "reason", report_string(acceptance != NULL ? acceptance->reason : NULL));
}

static json_t *edition_to_json(const ProjectModule *module) {
    return module == NULL ? json_null()
                          : json_pack("{so so}", "name", report_string(module->name), "path",
                                      report_string(module->path));
}

static json_t *module_to_json(const ComparedModule *module) {
    json_t *changes = json_array();
    VECTOR_EACH (finding, &module->findings) {
        json_array_append_new(changes, finding_to_json(finding));
    }
    return json_pack("{so ss so so so}", "name", report_string(module->name), "impact",
                     impact_name(module->impact), "old", edition_to_json(module->pair.old), "new",
                     edition_to_json(module->pair.new), "changes", changes);
}

static json_t *side_to_json(const Side *side) {
    return json_pack("{so so}", "name", report_string(side->label), "commit",
                     report_string(side->commit));
}

void comparison_set_json(const Comparison *comparison) {
    Report *report = comparison->report;
    json_t *modules = json_array();
    VECTOR_EACH (module, &comparison->modules) {
        json_array_append_new(modules, module_to_json(module));
    }
    report_set(report, "impact", json_string(impact_name(comparison->impact)));
    report_set(report, "old", side_to_json(&comparison->sides.old));
    report_set(report, "new", side_to_json(&comparison->sides.new));
    report_set(report, "compiled", json_integer((json_int_t)comparison->compiled));
    report_set(report, "unchanged", json_integer((json_int_t)comparison->unchanged));
    report_set(report, "notes", report_strings(comparison->sides.notes));
    report_set(report, "modules", modules);
}
