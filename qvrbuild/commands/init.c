// `init`: a first project. It takes in the sources that are there, or else adds a small model.

#include "base/buffer.h"
#include "base/limits.h"
#include "migrate/source/signs.h"
#include "qvrbuild/commands/commands.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/project/glob.h"
#include "qvrbuild/project/project.h"
#include "qvrbuild/system/file.h"
#include "qvrbuild/texts.h"

#define STARTER_MODEL "models/plant_growth.qvr"
#define STARTER_DATA "data/plant_growth.json"

extern const char EMBEDDED_STARTER_PLANT_GROWTH_QVR[], EMBEDDED_STARTER_PLANT_GROWTH_JSON[];

typedef struct {
    const char *path, *text;
} FirstFile;

static bool has_old_source(const char *folder, const Texts *paths) {
    bool is_old = false;
    for (size_t i = 0; i < paths->count && !is_old; i++) {
        Arena arena = {0};
        Bytes text;
        is_old = file_read(&arena, path_join(&arena, folder, paths->items[i]), LIMIT_SOURCE_BYTES,
                           &text) == 0 &&
                 signs_read(&arena, text).range.newest < RELEASE_CURRENT;
        arena_free(&arena);
    }
    return is_old;
}

static const char *project_text(Arena *arena, bool with_starter, bool is_old) {
    Buffer out = {.arena = arena};
    buffer_add(&out, is_old ? "# Some sources are for an older release: name it as `language`, or "
                              "run `qvrbuild migrate`.\n"
                            : "language: \"" CURRENT_LANGUAGE "\"\n");
    buffer_format(&out, "targets: [%s",
                  texts_joined(arena, targets_names(arena, every_target(arena)), ", "));
    buffer_add(&out, with_starter ? "]\nmodules:\n"
                                    "  - models/**/*.qvr\n"
                                    "  - path: " STARTER_MODEL "\n"
                                    "    data: " STARTER_DATA "\n"
                                  : "]\nmodules:\n"
                                    "  - \"**/*.qvr\"\n");
    return buffer_text(&out);
}

static bool create_files(const Invocation *invocation, const char *folder, const FirstFile *files,
                         size_t count) {
    Report *report = invocation->report;
    for (size_t i = 0; i < count; i++) {
        const char *path = path_join(invocation->arena, folder, files[i].path);
        if (file_exists(path)) {
            report_error(report, STATUS_USAGE, PLACE_FILE(path), "file-exists",
                         "`init` would replace this file, so it has changed nothing");
            return false;
        }
    }
    json_t *created = json_array();
    int error = 0;
    for (size_t i = 0; i < count && error == 0; i++) {
        const char *path = path_join(invocation->arena, folder, files[i].path);
        error = file_replace(invocation->arena, path, bytes_of(files[i].text));
        if (error != 0) {
            report_unwritable(report, path, error);
        } else {
            report_line(report, "created %s", path);
            json_array_append_new(created, report_string(path));
        }
    }
    report_set(report, "created", created);
    return error == 0;
}

static void run(Invocation *invocation) {
    Arena *arena = invocation->arena;
    const char *folder = invocation->operands.count == 0 ? "" : invocation->operands.items[0];
    Texts sources = glob_sources(arena, folder, "**", NULL).paths;
    bool with_starter = sources.count == 0;
    const FirstFile files[] = {
        {PROJECT_FILE, project_text(arena, with_starter, has_old_source(folder, &sources))},
        {STARTER_MODEL, EMBEDDED_STARTER_PLANT_GROWTH_QVR},
        {STARTER_DATA, EMBEDDED_STARTER_PLANT_GROWTH_JSON},
    };
    if (create_files(invocation, folder, files, with_starter ? COUNT_OF(files) : 1)) {
        report_note(invocation->report, "Now run `qvrbuild all`%s.",
                    folder[0] == '\0' ? "" : " in that folder");
    }
}

const Command INIT_COMMAND = {
    .name = "init",
    .operands = "[FOLDER]",
    .most_operands = 1,
    .summary = "start a project, around the models that are there or a small new one",
    .examples = "qvrbuild init && qvrbuild all\n"
                "qvrbuild init pricing\n",
    .run = run,
};
