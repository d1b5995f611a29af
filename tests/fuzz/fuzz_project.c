// project.yaml, read among a few made-up files and then edited as `migrate` edits it. A second
// section is the list of outputs.
#include <errno.h>
#include <string.h>

#include "qvrbuild/build/outputs.h"
#include "qvrbuild/project/languages.h"
#include "qvrbuild/system/file.h"
#include "tests/fuzz/harness.h"

// The project's folder and `models` both hold these, and `models/models` is empty.
static const FolderEntry ENTRIES[] = {
    {"a.qvr", FILE_REGULAR},     {"b.qvr", FILE_REGULAR}, {"c: [d] #.qvr", FILE_REGULAR},
    {"data.json", FILE_REGULAR}, {"models", FILE_FOLDER},
};

static bool has_entries(const char *folder) {
    return folder[0] == '\0' || text_among(folder, ". models");
}

static FileKind kind_of(void *arena, const char *path) {
    for (size_t i = 0; has_entries(path_folder(arena, path)) && i < COUNT_OF(ENTRIES); i++) {
        if (text_equal(ENTRIES[i].name, path_name(path))) {
            return ENTRIES[i].kind;
        }
    }
    return has_entries(path) ? FILE_FOLDER : FILE_ABSENT;
}

static int list(void *context, Arena *arena, const char *folder, FolderEntries *entries) {
    for (size_t i = 0; has_entries(folder) && i < COUNT_OF(ENTRIES); i++) {
        VECTOR_PUSH(arena, entries, ENTRIES[i]);
    }
    return kind_of(context, folder) == FILE_FOLDER ? 0 : ENOENT;
}

static int read_empty(void *context, Arena *arena, const char *path, size_t limit, Bytes *text) {
    (void)arena;
    (void)limit;
    *text = bytes_of("");
    return kind_of(context, path) == FILE_REGULAR ? 0 : ENOENT;
}

static const Project *read_project(Arena *arena, Bytes text) {
    const FileView *view = ARENA_MAKE(arena, FileView, kind_of, list, read_empty, arena, true);
    Report report = {.format = FORMAT_JSON};
    const Project *project = project_read_in(view, &(Invocation){.arena = arena, .report = &report},
                                             "", (Source){PROJECT_FILE, text});
    EXPECT((project == NULL) == (report.error_count > 0));
    report_discard(&report);
    return project;
}

static void expect_placed_node(Bytes text, const YamlNode *node) {
    EXPECT(node->span.start <= node->span.end && node->span.end <= text.size);
    EXPECT(node->extent.start <= node->extent.end && node->extent.end <= text.size);
    for (size_t i = 0; !node->is_alias && i < node->items.count; i++) {
        expect_placed_node(text, node->items.items[i]);
    }
}

// Some modules move to the current release, and the others stay.
static void record_languages(Arena *arena, const Project *project) {
    Bytes text = project->file.text;
    size_t count = project->modules.count;
    Standing *standings = ARENA_ARRAY(arena, Standing, count);
    for (size_t i = 0; i < count; i++) {
        bool moves = (text.size >> i % 4) % 2 == 0;
        standings[i] = (Standing){moves ? RELEASE_CURRENT : project->modules.items[i].language,
                                  .is_considered = true, .is_rewritten = moves};
    }
    Edits edits = {.arena = arena};
    if (languages_record(arena, project, standings, RELEASE_CURRENT, &edits)) {
        EXPECT(read_project(arena, edits_apply(&edits, text, &(const OffsetMap *){0})) != NULL);
    }
}

static void expect_inside(Arena *arena, const char *name) {
    EXPECT_ABOUT(name[0] != '/' && strstr(text_format(arena, "/%s/", name), "/../") == NULL, name);
}

static void read_outputs(Arena *arena, Bytes text) {
    Project project = {.out = scratch_folder()};
    EXPECT(file_write(path_join(arena, project.out, ".qvr-outputs"), text) == 0);
    Report report = {.format = FORMAT_JSON};
    OutputFolder folder = {
        arena, &report, &project,
        cache_open(arena, path_join(arena, project.out, "none"), CACHE_READ_ONLY), .dry_run = true};
    EXPECT(outputs_open(&folder));
    VECTOR_EACH (file, &folder.files) {
        expect_inside(arena, (*file)->name);
    }
    outputs_close(&folder);
    cache_close(folder.cache);
    report_discard(&report);
}

void fuzz(Arena *arena, Bytes input) {
    Sections sections = sections_of(arena, input);
    if (sections.count > 1) {
        read_outputs(arena, sections.items[1]);
        return;
    }
    // With a NUL after it, as file_read gives it.
    Bytes text = {text_copy(arena, input.data, input.size), input.size};
    Diagnostics diagnostics = {.arena = arena};
    const YamlNode *document = yaml_read(arena, text, &diagnostics);
    expect_placed(text, &diagnostics);
    if (document != NULL) {
        expect_placed_node(text, document);
    }
    const Project *project = read_project(arena, text);
    if (project == NULL) {
        return;
    }
    VECTOR_EACH (module, &project->modules) {
        expect_inside(arena, schema_name(arena, module->name));
        VECTOR_EACH (target, &module->settings->targets) {
            const char *name = output_name(arena, *target, module->name);
            expect_inside(arena, name);
            // Or it would be two lines of the list.
            EXPECT_ABOUT(strpbrk(name, "\r\n") == NULL, name);
        }
    }
    record_languages(arena, project);
}
