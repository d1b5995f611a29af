// The report for a terminal. Each change is one line that starts with its place, as editors expect.
#include "qvrbuild/comparison/comparison.h"

const char *comparison_tally(Arena *arena, const Comparison *comparison) {
    size_t counts[IMPACT_BREAKING + 1] = {0};
    VECTOR_EACH (module, &comparison->modules) {
        counts[module->impact]++;
    }
    Buffer out = {.arena = arena};
    size_t changed = comparison->modules.count;
    buffer_format(&out, "%zu module%s compared", changed, text_plural(changed));
    const char *separator = " (";
    for (size_t impact = COUNT_OF(counts); impact-- > 0;) {
        if (counts[impact] > 0) {
            buffer_format(&out, "%s%zu %s", separator, counts[impact], impact_name(impact));
            separator = ", ";
        }
    }
    buffer_add(&out, changed > 0 ? ")" : "");
    if (comparison->sides.git != NULL) {
        buffer_format(&out, ", %zu unchanged", comparison->unchanged);
    }
    if (comparison->accepted > 0) {
        buffer_format(&out, "; %zu change%s accepted", comparison->accepted,
                      text_plural(comparison->accepted));
    }
    if (comparison->is_stopped) {
        buffer_format(&out, "; fails on %s", impact_name(comparison->gate.least));
    }
    return buffer_text(&out);
}

static void print_finding(const Report *report, const Finding *finding) {
    const Change *change = &finding->change;
    report_line(report, "  %s:%zu:%zu%s: %s[%s]: %s", finding->file, finding->region.line,
                finding->region.column, change->is_in_old ? " (old)" : "",
                impact_name(change->impact), change->rule, change->message);
    if (finding->acceptance != NULL) {
        const char *reason = finding->acceptance->reason;
        report_line(report, "    accepted%s%s", reason != NULL ? ": " : "",
                    reason != NULL ? reason : "");
    }
}

void comparison_print_text(const Comparison *comparison) {
    const Report *report = comparison->report;
    const Sides *sides = &comparison->sides;
    VECTOR_EACH (note, &sides->notes) {
        report_note(report, "note: %s", *note);
    }
    VECTOR_EACH (module, &comparison->modules) {
        report_line(report, "%s: %s", module->name, impact_name(module->impact));
        VECTOR_EACH (finding, &module->findings) {
            print_finding(report, finding);
        }
    }
    report_line(report, "From %s to %s the impact is %s: %s.", sides->old.label, sides->new.label,
                impact_name(comparison->impact), comparison_tally(comparison->arena, comparison));
}
