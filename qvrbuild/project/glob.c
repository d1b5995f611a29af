#include "qvrbuild/project/glob.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "base/map.h"

typedef struct {
    Arena *arena;
    const FileView *view;
    const char *root, *skipped;
    Texts parts;
    Map visited; // several `**` could reach one folder with one part in very many ways
    GlobResult result;
} Walk;

bool glob_has_wildcards(const char *pattern) {
    return strpbrk(pattern, "*?[") != NULL;
}

static FolderEntries list_folder(Walk *walk, const char *folder) {
    FolderEntries entries = {0};
    const char *path = path_join(walk->arena, walk->root, folder);
    int error = walk->view->list(walk->view->context, walk->arena, path, &entries);
    if (error != 0 && error != ENOENT && error != ENOTDIR) {
        walk->result.unreadable = path[0] == '\0' ? "." : path;
        walk->result.error = error;
    }
    return entries;
}

static void visit(Walk *walk, const char *folder, size_t part);

// `path` has matched every part up to this one. If its kind is not known, it may be a link.
static void take_match(Walk *walk, const char *path, FileKind kind, size_t part) {
    if (part + 1 < walk->parts.count) {
        if (kind != FILE_REGULAR) {
            visit(walk, path, part + 1);
        }
        return;
    }
    if (text_ends_with(path, ".qvr") &&
        (kind == FILE_REGULAR ||
         view_kind(walk->view, path_join(walk->arena, walk->root, path)) == FILE_REGULAR)) {
        VECTOR_PUSH(walk->arena, &walk->result.paths, path);
    }
}

static void visit(Walk *walk, const char *folder, size_t part) {
    const char *state = text_format(walk->arena, "%zu:%s", part, folder);
    if (map_get(&walk->visited, state) != NULL) {
        return;
    }
    map_put(walk->arena, &walk->visited, state, state);

    const char *pattern = walk->parts.items[part];
    if (!glob_has_wildcards(pattern)) {
        take_match(walk, path_join(walk->arena, folder, pattern), FILE_LINK, part);
        return;
    }
    bool any_depth = text_equal(pattern, "**");
    if (any_depth) {
        visit(walk, folder, part + 1);
    }
    FolderEntries entries = list_folder(walk, folder);
    VECTOR_EACH (entry, &entries) {
        if ((any_depth && entry->kind != FILE_FOLDER) ||
            fnmatch(pattern, entry->name, FNM_PERIOD) != 0) {
            continue;
        }
        const char *path = path_join(walk->arena, folder, entry->name);
        if (!any_depth) {
            take_match(walk, path, entry->kind, part);
        } else if (!text_equal(path, walk->skipped)) {
            visit(walk, path, part);
        }
    }
}

GlobResult glob_sources(Arena *arena, const char *root, const char *pattern, const char *skipped) {
    return glob_sources_in(&DISK, arena, root, pattern, skipped);
}

GlobResult glob_sources_in(const FileView *view, Arena *arena, const char *root,
                           const char *pattern, const char *skipped) {
    Walk walk = {.arena = arena,
                 .view = view,
                 .root = root,
                 .skipped = skipped,
                 .parts = path_split(arena, pattern)};
    if (walk.parts.count == 0 || text_equal(walk.parts.items[walk.parts.count - 1], "**")) {
        VECTOR_PUSH(arena, &walk.parts, "*");
    }
    visit(&walk, pattern[0] == '/' ? "/" : "", 0);
    texts_sort(&walk.result.paths);
    return walk.result;
}

void glob_report(Report *report, Place place, const char *pattern, const GlobResult *result) {
    if (result->unreadable != NULL) {
        report_error(report, STATUS_USAGE, place, "file-unreadable",
                     "cannot list the folder `%s`: %s", result->unreadable,
                     strerror(result->error));
    } else if (result->paths.count == 0) {
        report_warning(report, place, "no-sources", "`%s` matches no `.qvr` file", pattern);
    }
}
