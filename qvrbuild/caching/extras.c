#include "qvrbuild/caching/extras.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cache/cache.h"
#include "qvrbuild/system/file.h"
#include "qvrbuild/system/view.h"
#include "renderers/target.h"

#define PROBES "probes"

static bool is_link(const char *path) {
    return file_own_kind(path) == FILE_LINK;
}

// The paths of its entries, but for hidden ones.
static Texts entries_of(Arena *arena, const char *folder) {
    Texts paths = {0};
    FolderEntries entries = {0};
    DISK.list(DISK.context, arena, folder, &entries);
    VECTOR_EACH (entry, &entries) {
        if (entry->name[0] != '.') {
            VECTOR_PUSH(arena, &paths, text_format(arena, "%s/%s", folder, entry->name));
        }
    }
    return paths;
}

// A link could lead to anybody's files.
static Texts own_entries_of(Arena *arena, const char *folder) {
    return is_link(folder) ? (Texts){0} : entries_of(arena, folder);
}

static void add_file(Arena *arena, Extras *extras, const char *path) {
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink > 0) {
        int64_t used = status.st_atime > status.st_mtime ? status.st_atime : status.st_mtime;
        VECTOR_PUSH(arena, extras, (Extra){path, (uint64_t)status.st_size / status.st_nlink, used});
    }
}

static int compare_uses(const void *left_item, const void *right_item) {
    const Extra *left = left_item;
    const Extra *right = right_item;
    return left->used == right->used  ? strcmp(left->path, right->path)
           : left->used < right->used ? -1
                                      : 1;
}

Extras extras_of_probes(Arena *arena, const char *cache_folder) {
    Extras extras = {0};
    Texts folders = own_entries_of(arena, path_join(arena, cache_folder, PROBES));
    VECTOR_EACH (folder, &folders) {
        bool is_ours = target_find(path_name(*folder)) != NULL;
        Texts files = is_ours ? own_entries_of(arena, *folder) : (Texts){0};
        VECTOR_EACH (file, &files) {
            add_file(arena, &extras, *file);
        }
    }
    if (extras.count > 1) {
        qsort(extras.items, extras.count, sizeof *extras.items, compare_uses);
    }
    return extras;
}

Extras extras_of_other_layouts(Arena *arena, const char *cache_folder) {
    Extras extras = {0};
    Texts files = entries_of(arena, cache_folder);
    VECTOR_EACH (file, &files) {
        const char *name = path_name(*file);
        if (!text_starts_with(name, CACHE_FILE) &&
            (fnmatch("store-[0-9].sqlite", name, 0) == 0 ||
             fnmatch("store-[0-9].sqlite-journal", name, 0) == 0)) {
            add_file(arena, &extras, *file);
        }
    }
    return extras;
}

uint64_t extras_size(Extras extras) {
    uint64_t size = 0;
    VECTOR_EACH (extra, &extras) {
        size += extra->size;
    }
    return size;
}

int extras_trim(Extras extras, uint64_t room) {
    uint64_t size = extras_size(extras);
    for (size_t i = 0; i < extras.count && (size > room || room == 0); i++) {
        if (unlink(extras.items[i].path) != 0 && errno != ENOENT) {
            return errno;
        }
        size -= extras.items[i].size;
    }
    return 0;
}

const char *probe_folder(Arena *arena, const char *cache_folder, const char *target, bool read_only,
                         const char *scratch) {
    const char *all = path_absolute(arena, path_join(arena, cache_folder, PROBES));
    const char *kept = path_join(arena, all, target);
    if (!read_only && !is_link(all) && !is_link(kept) && folder_make(arena, kept) == 0 &&
        access(kept, W_OK) == 0) {
        return kept;
    }
    const char *substitute = text_format(arena, "%s/kept-%s", scratch, target);
    if (folder_make(arena, substitute) != 0) {
        return scratch;
    }
    Texts files = entries_of(arena, kept);
    VECTOR_EACH (file, &files) {
        if (symlink(*file, path_join(arena, substitute, path_name(*file))) != 0) {
            break; // the rest are built again
        }
    }
    return substitute;
}
