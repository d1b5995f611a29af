// Files and folders. A function that returns an int gives 0, or the errno of what failed.
#pragma once

#include <stdint.h>

#include "qvrbuild/system/path.h"

// Reads all of a file or pipe, and puts a NUL after it. EFBIG if it has more than `limit` bytes.
int file_read(Arena *arena, const char *path, size_t limit, Bytes *contents);
// Writes in place, which suits scratch files and devices.
int file_write(const char *path, Bytes contents);
// Writes through a neighbour that is then renamed, so a reader sees the old file or the new one.
// Makes the folders that are missing.
int file_replace(Arena *arena, const char *path, Bytes contents);
// The same, and the new file gets the permissions of `model`, and if it can its owner.
int file_replace_like(Arena *arena, const char *path, Bytes contents, const char *model);
// Removes what an interrupted file_replace left.
void file_clear_leftover(Arena *arena, const char *path);
// EACCES also if its mode lets nobody write, which would not stop root.
int file_check_writable(const char *path);
// Also removes what an interrupted file_replace left.
int file_remove(Arena *arena, const char *path);

// From then on, a limit on the size of files fails a write, as a full disk does.
void file_survive_size_limit(void);

// These follow links.
bool file_exists(const char *path);
bool file_same(const char *left, const char *right);
bool folder_exists(const char *path);

// What changes when a file is written or replaced, even if its date is then set back.
typedef struct {
    int64_t size, inode, modified, changed; // times are in nanoseconds
} FileStamp;

// False unless there is a regular file, rather than a link to one.
bool file_stamp(const char *path, FileStamp *stamp);
// The same, for a path from an open folder.
bool file_stamp_in(int folder, const char *path, FileStamp *stamp);

// Takes the lock on a folder, until `*lock` is closed. EWOULDBLOCK if another process has it.
int folder_lock(const char *path, int *lock);
// Makes the folder and its parents, where they are missing.
int folder_make(Arena *arena, const char *path);
// Makes a new, private folder in `parent`, and gives its absolute path.
int folder_make_new(Arena *arena, const char *parent, const char **path);
// $TMPDIR, or else the system's.
const char *folder_for_scratch(void);
// Makes a new, private folder there.
int folder_make_scratch(Arena *arena, const char **path);
// Removes it with all that it holds, without following links.
void folder_remove(const char *path);
