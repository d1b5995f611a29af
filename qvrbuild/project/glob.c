#include "qvrbuild/project/glob.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "base/map.h"

typedef struct {
    Arena *arena;
    const char *root, *skipped;
    Texts parts;
    Map visited; // several `**` could reach one folder with one part in very many ways
    GlobResult result;
} Walk;

typedef struct {
    const char *name;
    unsigned char type; // DT_DIR, DT_REG, DT_LNK, ...
} FolderEntry;

typedef VECTOR(FolderEntry) FolderEntries;

bool glob_has_wildcards(const char *pattern) {
    return strpbrk(pattern, "*?[") != NULL;
}

static const char *from_here(const Walk *walk, const char *path) {
    path = path_join(walk->arena, walk->root, path);
    return path[0] == '\0' ? "." : path;
}

static FolderEntries list_folder(Walk *walk, const char *folder) {
    FolderEntries entries = {0};
    const char *path = from_here(walk, folder);
    DIR *listing = opendir(path);
    if (listing == NULL) {
        if (errno != ENOENT && errno != ENOTDIR) {
            walk->result.unreadable = path;
            walk->result.error = errno;
        }
        return entries;
    }
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        const char *name = text_copy(walk->arena, entry->d_name, strlen(entry->d_name));
        unsigned char type = entry->d_type;
        struct stat status;
        if (type == DT_UNKNOWN && lstat(path_join(walk->arena, path, name), &status) == 0) {
            type = IFTODT(status.st_mode);
        }
        if (!text_among(name, ". ..")) {
            VECTOR_PUSH(walk->arena, &entries, (FolderEntry){name, type});
        }
    }
    closedir(listing);
    return entries;
}

static void visit(Walk *walk, const char *folder, size_t part);

// `path` has matched every part up to this one.
static void take_match(Walk *walk, const char *path, unsigned char type, size_t part) {
    if (part + 1 < walk->parts.count) {
        if (type != DT_REG) {
            visit(walk, path, part + 1);
        }
        return;
    }
    struct stat status;
    if (text_ends_with(path, ".qvr") &&
        (type == DT_REG ||
         (stat(from_here(walk, path), &status) == 0 && S_ISREG(status.st_mode)))) {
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
        take_match(walk, path_join(walk->arena, folder, pattern), DT_UNKNOWN, part);
        return;
    }
    bool any_depth = text_equal(pattern, "**");
    if (any_depth) {
        visit(walk, folder, part + 1);
    }
    FolderEntries entries = list_folder(walk, folder);
    VECTOR_EACH (entry, &entries) {
        if ((any_depth && entry->type != DT_DIR) ||
            fnmatch(pattern, entry->name, FNM_PERIOD) != 0) {
            continue;
        }
        const char *path = path_join(walk->arena, folder, entry->name);
        if (!any_depth) {
            take_match(walk, path, entry->type, part);
        } else if (!text_equal(path, walk->skipped)) {
            visit(walk, path, part);
        }
    }
}

GlobResult glob_sources(Arena *arena, const char *root, const char *pattern, const char *skipped) {
    Walk walk = {
        .arena = arena, .root = root, .skipped = skipped, .parts = path_split(arena, pattern)};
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
