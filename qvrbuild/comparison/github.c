// The report for GitHub Actions, as workflow commands. The runner also obeys `##[...]` anywhere in
// a line that is no such command, so users' text is printed only inside one, diagnostics included.
#include <stdio.h>
#include <string.h>

#include "qvrbuild/cli/display.h"
#include "qvrbuild/comparison/comparison.h"

typedef struct {
    const char *level, *title, *message;
    const char *file;    // from the current folder; or NULL
    size_t line, column; // or 0
} Annotation;

// A line end would start another command, and display_text leaves none.
static void add_escaped(Buffer *out, const char *text, const char *reserved) {
    for (text = display_text(out->arena, text); *text != '\0'; text++) {
        if (strchr(reserved, *text) != NULL) {
            buffer_format(out, "%%%02X", (unsigned)*text);
        } else {
            buffer_add_character(out, *text);
        }
    }
}

static void annotate(const Sides *sides, Annotation annotation) {
    Arena arena = {0};
    Buffer out = {.arena = &arena};
    buffer_format(&out, "::%s ", annotation.level);
    if (annotation.file != NULL) {
        buffer_add(&out, "file=");
        add_escaped(&out, sides_path_from_top(&arena, sides, annotation.file), "%:,");
        buffer_add(&out, ",");
    }
    if (annotation.file != NULL && annotation.line > 0) {
        buffer_format(&out, "line=%zu,col=%zu,", annotation.line, annotation.column);
    }
    buffer_add(&out, "title=");
    add_escaped(&out, annotation.title, "%:,");
    buffer_add(&out, "::");
    add_escaped(&out, annotation.message, "%");
    puts(buffer_text(&out));
    arena_free(&arena);
}

static void annotate_diagnostics(const Comparison *comparison) {
    size_t i;
    json_t *diagnostic;
    json_array_foreach(comparison->report->diagnostics, i, diagnostic) {
        Annotation annotation = {0};
        json_int_t line = 0;
        json_int_t column = 0;
        json_unpack(diagnostic, "{ss ss ss ss sI sI}", "severity", &annotation.level, "code",
                    &annotation.title, "message", &annotation.message, "file", &annotation.file,
                    "line", &line, "column", &column);
        annotation.file = text_equal(annotation.file, "qvrbuild") ? NULL : annotation.file;
        annotation.line = (size_t)line;
        annotation.column = (size_t)column;
        annotate(&comparison->sides, annotation);
    }
}

// A line of the old version would mark the wrong one of the new, so it goes into the message.
static void annotate_finding(const Comparison *comparison, const ComparedModule *module,
                             const Finding *finding) {
    Arena arena = {0};
    const Change *change = &finding->change;
    bool is_accepted = finding->acceptance != NULL;
    Annotation annotation = {.level = gate_stops(comparison->gate, finding)            ? "error"
                                      : change->impact >= IMPACT_REFIT && !is_accepted ? "warning"
                                                                                       : "notice",
                             .title = text_format(&arena, "%s: %s[%s]%s", module->name,
                                                  impact_name(change->impact), change->rule,
                                                  is_accepted ? ", accepted" : ""),
                             .message = change->message,
                             .file = finding->file};
    if (!change->is_in_old) {
        annotation.line = finding->line;
        annotation.column = finding->column;
    } else if (module->pair.new != NULL) {
        annotation.file = module->pair.new->path;
        annotation.message =
            text_format(&arena, "%s (line %zu of the old version)", change->message, finding->line);
    }
    annotate(&comparison->sides, annotation);
    arena_free(&arena);
}

// GitHub shows only the first few of each level, so the gravest come first.
void comparison_print_github(const Comparison *comparison, bool is_complete) {
    annotate_diagnostics(comparison);
    if (!is_complete) {
        return;
    }
    VECTOR_EACH (note, &comparison->sides.notes) {
        annotate(&comparison->sides, (Annotation){"notice", "qvrbuild diff", .message = *note});
    }
    for (Impact impact = IMPACT_BREAKING; impact > IMPACT_NONE; impact--) {
        VECTOR_EACH (module, &comparison->modules) {
            VECTOR_EACH (finding, &module->findings) {
                if (finding->change.impact == impact) {
                    annotate_finding(comparison, module, finding);
                }
            }
        }
    }
    printf("The impact is %s: %s.\n", impact_name(comparison->impact),
           comparison_tally(comparison->arena, comparison));
}
