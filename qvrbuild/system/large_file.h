// Files that are read and written once, from start to end, and may not fit in memory. A function
// that returns an int gives 0, or the errno of what failed.
#pragma once

#include <stdio.h>

#include "base/text.h"

typedef struct {
    Bytes text; // with no NUL after it
    bool is_mapped;
    size_t released;
} LargeFile;

// A pipe is read into the arena. EFBIG if it has more than `limit` bytes.
int large_file_open(Arena *arena, const char *path, size_t limit, LargeFile *file);
// Gives back the memory of the text before `offset`, which is read anew if it is needed again.
void large_file_release(LargeFile *file, size_t offset);
void large_file_close(LargeFile *file);

// A new file beside `path`, which takes its place only once it is whole.
typedef struct {
    const char *path;
    char *neighbour;
    FILE *stream;
    int error; // the first
} NewFile;

int new_file_open(Arena *arena, const char *path, NewFile *file);
void new_file_add(NewFile *file, Bytes piece);
int new_file_close(NewFile *file);
// One of these two ends a file that is closed.
int new_file_publish(const NewFile *file);
void new_file_discard(const NewFile *file);

bool file_is_standard_output(const char *path);
