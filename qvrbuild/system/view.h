// Files as a project sees them: on disk, or as a revision holds them. Paths are from the current
// folder, and links are followed.
#pragma once

#include "qvrbuild/system/path.h"

typedef enum { FILE_ABSENT, FILE_REGULAR, FILE_FOLDER, FILE_LINK, FILE_SPECIAL } FileKind;

typedef struct {
    const char *name;
    FileKind kind; // of the entry itself, so perhaps a link
} FolderEntry;

typedef VECTOR(FolderEntry) FolderEntries;

// A function that returns an int gives 0, or an errno.
typedef struct {
    FileKind (*kind)(void *context, const char *path);
    int (*list)(void *context, Arena *arena, const char *folder, FolderEntries *entries);
    // As file_read.
    int (*read)(void *context, Arena *arena, const char *path, size_t limit, Bytes *contents);
    void *context;
    bool is_history; // what is on disk now has no bearing on it
} FileView;

extern const FileView DISK;

static inline FileKind view_kind(const FileView *view, const char *path) {
    return view->kind(view->context, path);
}

// On disk, without following a link at its end.
FileKind file_own_kind(const char *path);
