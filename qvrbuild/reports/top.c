// A forge knows a file by its path from the top of the repository, wherever the project lies.

#include "qvrbuild/reports/writer.h"
#include "qvrbuild/system/environment.h"
#include "qvrbuild/system/file.h"

// It starts no git, which a CI image may lack, or which may distrust the checkout's owner.
const char *repository_top(Arena *arena) {
    const char *current = path_resolve(arena, "");
    if (current == NULL) {
        return "/";
    }
    for (const char *folder = current;; folder = path_folder(arena, folder)) {
        if (file_exists(path_join(arena, folder, ".git"))) {
            return folder;
        }
        if (text_equal(folder, "/")) {
            break;
        }
    }
    // A job may get its files as an archive.
    static const char *const WORKSPACES[] = {"GITHUB_WORKSPACE", "CI_PROJECT_DIR"};
    for (size_t i = 0; i < COUNT_OF(WORKSPACES); i++) {
        const char *value = environment_value(WORKSPACES[i]);
        const char *workspace = value == NULL ? NULL : path_resolve(arena, value);
        if (workspace != NULL && path_lies_in(current, workspace)) {
            return workspace;
        }
    }
    return current;
}

const char *writer_path(Writer *writer, const char *path) {
    Arena *arena = writer->out.arena;
    const char *shown = map_get(&writer->paths, path);
    if (shown != NULL) {
        return shown;
    }
    // GitHub shows nothing at the path of a link.
    shown = path_resolve(arena, path);
    if (shown == NULL || !path_lies_in(shown, writer->top)) {
        shown = path_absolute_plain(arena, path);
    }
    if (path_lies_in(shown, writer->top)) {
        shown = text_equal(shown, writer->top) ? "." : path_relative(arena, shown, writer->top);
    }
    map_put(arena, &writer->paths, path, shown);
    return shown;
}
