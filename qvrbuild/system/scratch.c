#include "qvrbuild/system/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "qvrbuild/system/file.h"
#include "qvrbuild/system/process.h"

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

static void sweep(Arena *arena, const char *parent) {
    DIR *listing = opendir(parent);
    if (listing == NULL) {
        return;
    }
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        if (text_starts_with(entry->d_name, PREFIX) && strlen(entry->d_name) == strlen(PATTERN)) {
            remove_if_abandoned(path_join(arena, parent, entry->d_name));
        }
    }
    closedir(listing);
}

int scratch_open(Arena *arena, Scratch *scratch) {
    const char *parent = path_absolute(arena, folder_for_scratch());
    sweep(arena, parent);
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
