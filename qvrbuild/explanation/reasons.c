#include "qvrbuild/explanation/explanation.h"

#include "qvrbuild/system/file.h"

typedef struct {
    Build *build;
    Arena *arena;
    const Unit *unit;
    Recipe now, past;
    bool has_past;
    bool is_own_past; // so it tells what this checkout's files held
    bool is_changed;  // some input differs from the past
    bool lacks_verdicts;
    Reasons reasons;
} Inquiry;

static const struct {
    const char *part, *subject;
} SETTINGS[SETTING_COUNT] = {
    [SETTING_RELEASE] = {"release", "the release"},
    [SETTING_ENTRY] = {"entry", "`entry`"},
    [SETTING_SAVE] = {"save", "`save`"},
    [SETTING_GENERATE] = {"generate", "`generate`"},
    [SETTING_BUILD] = {"build", "the build of qvrbuild"},
    [SETTING_TARGETS] = {"target", "`targets`"},
};

PRINTF_LIKE(4, 5)
static void add(Inquiry *inquiry, const char *part, const OutputFile *file, const char *format,
                ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_format_list(inquiry->arena, format, arguments);
    va_end(arguments);
    VECTOR_PUSH(inquiry->arena, &inquiry->reasons,
                (Reason){part, file != NULL ? file->name : NULL, message});
}

static const char *shown(Arena *arena, const char *value) {
    return value[0] == '\0' ? "not set" : text_format(arena, "`%s`", value);
}

// A file that only one of the two names is a change of the source.
static void compare_lexicons(Inquiry *inquiry) {
    const char *folder = path_folder(inquiry->arena, inquiry->unit->module->path);
    Map past = {0};
    VECTOR_EACH (file, &inquiry->past.files.lexicons) {
        map_put(inquiry->arena, &past, file->name, file);
    }
    VECTOR_EACH (file, &inquiry->now.files.lexicons) {
        const NamedMark *before = map_get(&past, file->name);
        if (before != NULL && before->mark != file->mark) {
            add(inquiry, "lexicon", NULL, "`%s` %s", path_join(inquiry->arena, folder, file->name),
                file->mark == 0 ? "cannot be read" : "has changed");
            map_put(inquiry->arena, &past, file->name, NULL);
        }
    }
}

static void compare_inputs(Inquiry *inquiry) {
    const ProjectModule *module = inquiry->unit->module;
    const Recipe *now = &inquiry->now;
    const Recipe *past = &inquiry->past;
    if (now->files.source != past->files.source) {
        add(inquiry, "source", NULL, "`%s` has changed", module->path);
    }
    compare_lexicons(inquiry);
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        if (!text_equal(now->settings[i], past->settings[i])) {
            add(inquiry, SETTINGS[i].part, NULL, "%s was %s, and is now %s", SETTINGS[i].subject,
                shown(inquiry->arena, past->settings[i]), shown(inquiry->arena, now->settings[i]));
        }
    }
    if (now->files.data != past->files.data && now->files.data == 0) {
        add(inquiry, "data", NULL, "it no longer has data");
    } else if (now->files.data != past->files.data) {
        add(inquiry, "data", NULL, "`%s` %s", module->settings->data,
            past->files.data == 0 ? "is new" : "has changed");
    }
}

// 0 if no plain file is there.
static Mark mark_on_disk(const Inquiry *inquiry, const OutputFile *file) {
    const char *path = outputs_path(inquiry->arena, &inquiry->build->folder, file);
    Bytes text;
    return file_stamp(path, &(FileStamp){0}) &&
                   file_read(inquiry->arena, path, SIZE_MAX, &text) == 0
               ? mark_of(cache_key(text))
               : 0;
}

// While an output is pending, all that is known is what it held before.
static void inspect_file(Inquiry *inquiry, const char *folder, const OutputFile *file,
                         OutputState state) {
    bool is_pending = state == OUTPUT_PENDING;
    if (file->fault == NULL && !is_pending) {
        return;
    }
    const PastOutput *past = recipe_output(&inquiry->past, folder);
    Mark before = past != NULL && inquiry->is_own_past ? past->text : 0;
    Mark found = mark_on_disk(inquiry, file);
    if (file->fault != NULL && !text_equal(file->fault_code, "output-stale")) {
        add(inquiry, "blocked", file, "cannot be written: %s", file->fault);
    } else if (!is_pending && !file->listed && found != 0) {
        add(inquiry, "blocked", file, "is in the way, and qvrbuild did not write it");
    } else if (!is_pending && state != OUTPUT_PRODUCED) {
        add(inquiry, "unwanted", file, "is no longer produced, and will be removed");
    } else if (found == 0 && (before != 0 || !is_pending)) {
        add(inquiry, "missing", file, "is missing");
    } else if (before != 0 && found != before) {
        add(inquiry, "edited", file, "has been changed since it was built");
    } else if (!is_pending && !inquiry->is_changed) {
        add(inquiry, "outdated", file, "is not what the module gives now");
    }
}

static bool awaits_verdict(const Output *output) {
    const Check *check = output->check;
    return check != NULL && check->status == CHECK_SKIPPED && check->omission == NULL;
}

static void inspect_check(Inquiry *inquiry, const Output *output) {
    Build *build = inquiry->build;
    const PastOutput *past = recipe_output(&inquiry->past, output->target->name);
    bool may_run = awaits_verdict(output) || (output->state == OUTPUT_PENDING && past != NULL);
    const Examiner *examiner =
        may_run && build->request.run_checks
            ? checks_examiner(&build->checks, inquiry->unit->module->settings, output->target)
            : NULL;
    if (examiner == NULL) {
        return;
    }
    const char *tool = examiner->checker->tool->name;
    const char *before = past != NULL ? past->checker : "";
    if (before[0] != '\0' && !text_equal(before, examiner->version)) {
        add(inquiry, "checker", output->file, "was checked by `%s`, and %s is now `%s`", before,
            tool, examiner->version);
    } else if (!inquiry->is_changed &&
               (awaits_verdict(output) || (before[0] == '\0' && past->text != 0))) {
        add(inquiry, "unchecked", output->file, "has no verdict from %s in the cache", tool);
        inquiry->lacks_verdicts = true;
    }
}

static bool has_work_on_outputs(const Unit *unit) {
    bool has_work = unit->schema->fault != NULL;
    VECTOR_EACH (output, &unit->outputs) {
        has_work |= output->file->fault != NULL || awaits_verdict(output);
    }
    return has_work;
}

static OutputState schema_state(const Unit *unit) {
    bool is_produced = unit->summary != NULL && summary_has_schema(unit->summary);
    return unit->wants_schema ? OUTPUT_PENDING : is_produced ? OUTPUT_PRODUCED : OUTPUT_FAILED;
}

Explanation explain_unit(Build *build, Arena *arena, const History *history, const Unit *unit) {
    bool compiles = unit_is_pending(unit);
    if (!compiles && !has_work_on_outputs(unit)) {
        return (Explanation){0};
    }
    Inquiry inquiry = {build, arena, unit, .now = recipe_of(arena, unit->module, unit->files)};
    inquiry.has_past = history_recall(arena, history, unit->module->name, &inquiry.past);
    inquiry.is_own_past = inquiry.has_past && history->is_own;
    if (unit->files.source == 0) {
        add(&inquiry, "source", NULL, "`%s` cannot be read", unit->module->path);
    } else if (inquiry.has_past) {
        compare_inputs(&inquiry);
    } else if (compiles) {
        add(&inquiry, "new", NULL, "the cache knows of no earlier build of it");
    }
    inquiry.is_changed = inquiry.reasons.count > 0;
    inspect_file(&inquiry, SCHEMA_FOLDER, unit->schema, schema_state(unit));
    VECTOR_EACH (output, &unit->outputs) {
        inspect_file(&inquiry, output->target->name, output->file, output->state);
        inspect_check(&inquiry, output);
    }
    // A first check may need a worker too, to make the checker's data.
    if (compiles && !inquiry.is_changed && (unit->wants_schema || !inquiry.lacks_verdicts)) {
        add(&inquiry, "cache", NULL, "no input has changed, but the cache has lost its records");
    }
    return (Explanation){inquiry.reasons, compiles};
}
