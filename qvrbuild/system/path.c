#include "qvrbuild/system/path.h"

#include <stdlib.h>
#include <string.h>

const char *path_join(Arena *arena, const char *folder, const char *path) {
    if (folder[0] == '\0' || path[0] == '/') {
        return path;
    }
    size_t folder_size = strlen(folder) - text_ends_with(folder, "/");
    char *joined = arena_allocate(arena, folder_size + strlen(path) + 2, 1);
    stpcpy(stpcpy(stpncpy(joined, folder, folder_size), "/"), path);
    return joined;
}

const char *path_folder(Arena *arena, const char *path) {
    size_t size = (size_t)(path_name(path) - path);
    return text_copy(arena, path, size > 1 ? size - 1 : size);
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash == NULL ? path : slash + 1;
}

Texts path_split(Arena *arena, const char *path) {
    Texts parts = {0};
    while (*(path += strspn(path, "/")) != '\0') {
        size_t size = strcspn(path, "/");
        if (size > 1 || path[0] != '.') {
            VECTOR_PUSH(arena, &parts, text_copy(arena, path, size));
        }
        path += size;
    }
    return parts;
}

const char *path_tidy(Arena *arena, const char *path) {
    char *tidy = arena_allocate(arena, strlen(path) + 1, 1);
    char *end = stpcpy(tidy, path[0] == '/' ? "/" : "");
    Texts parts = path_split(arena, path);
    VECTOR_EACH (part, &parts) {
        end = stpcpy(stpcpy(end, part == parts.items ? "" : "/"), *part);
    }
    return tidy;
}

bool path_is_inside(const char *path) {
    if (strlen(path) > LONGEST_PATH) {
        return false;
    }
    for (;; path++) {
        size_t size = strcspn(path, "/");
        if (size <= 2 && strspn(path, ".") == size) {
            return false;
        }
        path += size;
        if (*path == '\0') {
            return true;
        }
    }
}

const char *path_absolute(Arena *arena, const char *path) {
    const char *current = path_resolve(arena, "");
    return path_join(arena, current != NULL ? current : "", path);
}

const char *path_absolute_plain(Arena *arena, const char *path) {
    const char *plain = "/";
    Texts parts = path_split(arena, path_absolute(arena, path));
    VECTOR_EACH (part, &parts) {
        plain =
            text_equal(*part, "..") ? path_folder(arena, plain) : path_join(arena, plain, *part);
    }
    return plain;
}

const char *path_resolve(Arena *arena, const char *path) {
    char *resolved = realpath(path[0] == '\0' ? "." : path, NULL);
    const char *copy = text_keep(arena, resolved);
    free(resolved);
    return copy;
}

const char *path_resolve_folders(Arena *arena, const char *path) {
    const char *above = path_folder(arena, path);
    const char *folder = path_resolve(arena, above);
    if (folder == NULL) {
        folder = text_equal(above, path) ? "/" : path_resolve_folders(arena, above);
    }
    const char *name = path_name(path);
    if (text_equal(name, "..")) {
        return path_folder(arena, folder);
    }
    return name[0] == '\0' || text_equal(name, ".") ? folder : path_join(arena, folder, name);
}

bool path_lies_in(const char *path, const char *folder) {
    size_t size = strlen(folder);
    return text_starts_with(path, folder) && (size == 1 || path[size] == '/' || path[size] == '\0');
}

const char *path_relative(Arena *arena, const char *path, const char *folder) {
    const char *up = "";
    for (; !path_lies_in(path, folder); folder = path_folder(arena, folder)) {
        up = path_join(arena, up, "..");
    }
    const char *rest = path + strlen(folder);
    rest += rest[0] == '/';
    return rest[0] == '\0' ? up : path_join(arena, up, rest);
}
