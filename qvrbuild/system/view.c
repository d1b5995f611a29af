#include "qvrbuild/system/view.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "qvrbuild/system/file.h"

static FileKind kind_of_mode(mode_t mode) {
    return S_ISREG(mode)   ? FILE_REGULAR
           : S_ISDIR(mode) ? FILE_FOLDER
           : S_ISLNK(mode) ? FILE_LINK
                           : FILE_SPECIAL;
}

FileKind file_own_kind(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 ? kind_of_mode(status.st_mode) : FILE_ABSENT;
}

static FileKind kind_on_disk(void *context, const char *path) {
    (void)context;
    struct stat status;
    return stat(path[0] == '\0' ? "." : path, &status) == 0 ? kind_of_mode(status.st_mode)
                                                            : FILE_ABSENT;
}

static int list_on_disk(void *context, Arena *arena, const char *folder, FolderEntries *entries) {
    (void)context;
    DIR *listing = opendir(folder[0] == '\0' ? "." : folder);
    if (listing == NULL) {
        return errno;
    }
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        const char *name = text_keep(arena, entry->d_name);
        if (!text_among(name, ". ..")) {
            FileKind kind = entry->d_type == DT_UNKNOWN
                                ? file_own_kind(path_join(arena, folder, name))
                                : kind_of_mode(DTTOIF(entry->d_type));
            VECTOR_PUSH(arena, entries, (FolderEntry){name, kind});
        }
    }
    closedir(listing);
    return 0;
}

static int read_on_disk(void *context, Arena *arena, const char *path, size_t limit,
                        Bytes *contents) {
    (void)context;
    return file_read(arena, path, limit, contents);
}

const FileView DISK = {.kind = kind_on_disk, .list = list_on_disk, .read = read_on_disk};
