#include "qvrbuild/system/scratch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "qvrbuild/system/file.h"
#include "qvrbuild/system/process.h"
#include "qvrbuild/system/view.h"

#define PREFIX "qvrbuild-work-"
#define PATTERN PREFIX "XXXXXX"

static void remove_if_abandoned(const char *path) {
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid()) {
        int lock;
        if (folder_lock(path, &lock) == 0) {
            folder_remove(path);
        }
        close(lock);
    }
}

static void sweep(const char *parent) {
    Arena arena = {0};
    FolderEntries entries = {0};
    DISK.list(DISK.context, &arena, parent, &entries);
    VECTOR_EACH (entry, &entries) {
        if (text_starts_with(entry->name, PREFIX) && strlen(entry->name) == strlen(PATTERN)) {
            remove_if_abandoned(path_join(&arena, parent, entry->name));
        }
    }
    arena_free(&arena);
}

int scratch_open(Arena *arena, Scratch *scratch) {
    const char *parent = path_absolute(arena, folder_for_scratch());
    sweep(parent);
    // Another process may sweep it away before it is locked. Where folders cannot be locked at all,
    // none is swept.
    while (true) {
        scratch->path = mkdtemp(text_format(arena, "%s/" PATTERN, parent));
        if (scratch->path == NULL) {
            return errno;
        }
        if (folder_lock(scratch->path, &scratch->lock) != EWOULDBLOCK &&
            folder_exists(scratch->path)) {
            process_guard(scratch->path);
            return 0;
        }
        close(scratch->lock);
    }
}

void scratch_close(const Scratch *scratch) {
    if (scratch->path != NULL) {
        folder_remove(scratch->path);
        close(scratch->lock);
        process_guard(NULL);
    }
}
