// The list holds names alone, so that two builds of one project give equal folders. It is sorted,
// which a build with nothing to do turns to account: it hashes, copies and sorts no name.
#include "qvrbuild/build/output_list.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// Only a list that has been added to, and not yet tidied, has an empty line.
#define UNFINISHED "\n\n"

static const char *list_path(const OutputFolder *folder) {
    return path_join(folder->arena, folder->project->out, LIST_NAME);
}

// That of a name with a slash in it.
static Subfolder *parent_of(OutputFolder *folder, const char *name) {
    Arena scratch = {0};
    const char *path = path_folder(&scratch, name);
    Subfolder *parent = map_get(&folder->subfolders, path);
    if (parent == NULL) {
        parent = ARENA_MAKE(folder->arena, Subfolder, .name = path_folder(folder->arena, name));
        parent->parent = path_name(path) != path ? parent_of(folder, path) : NULL;
        map_put(folder->arena, &folder->subfolders, parent->name, parent);
    }
    arena_free(&scratch);
    return parent;
}

static OutputFile *add_file(OutputFolder *folder, const char *name, Subfolder *parent) {
    OutputFile *file = ARENA_MAKE(folder->arena, OutputFile, .name = name, .parent = parent);
    VECTOR_PUSH(folder->arena, &folder->files, file);
    return file;
}

static bool could_be_output(const char *name) {
    Arena scratch = {0};
    bool could =
        path_is_inside(name) && is_output_folder(text_copy(&scratch, name, strcspn(name, "/")));
    arena_free(&scratch);
    return could;
}

// The list may have been edited, so a line counts only if it could be the name of an output. Most
// differ from the last only in their ending. NULL if it does not count.
static OutputFile *add_line(OutputFolder *folder, const char *line, const OutputFile *last) {
    const char *ending = path_name(line);
    bool is_beside = last != NULL && path_name(last->name) - last->name == ending - line &&
                     memcmp(last->name, line, (size_t)(ending - line)) == 0;
    if (ending == line || !(is_beside ? path_is_inside(ending) : could_be_output(line))) {
        return NULL;
    }
    return add_file(folder, line, is_beside ? last->parent : parent_of(folder, line));
}

static int compare_files(const void *left, const void *right) {
    return strcmp((*(OutputFile *const *)left)->name, (*(OutputFile *const *)right)->name);
}

static void sort_without_repeats(OutputFiles *files) {
    if (files->count < 2) {
        return;
    }
    qsort(files->items, files->count, sizeof *files->items, compare_files);
    size_t kept = 1;
    for (size_t i = 1; i < files->count; i++) {
        if (compare_files(&files->items[kept - 1], &files->items[i]) != 0) {
            files->items[kept++] = files->items[i];
        }
    }
    files->count = kept;
}

int output_list_read(OutputFolder *folder) {
    Bytes text;
    int error = file_read(folder->arena, list_path(folder), SIZE_MAX, &text);
    folder->list_digest = cache_key(text);
    folder->list_size = text.size;
    folder->was_unfinished = strstr(text.data, UNFINISHED) != NULL;
    size_t start = byte_order_mark_size(text);
    bool is_tidy = start == 0;
    OutputFile *last = NULL;
    for (char *line = (char *)text.data + start, *end; line < text.data + text.size;
         line = end + 1) {
        end = line + strcspn(line, "\r\n");
        is_tidy &= *end == '\n';
        *end = '\0';
        OutputFile *file = add_line(folder, line, last);
        is_tidy &= file != NULL && (last == NULL || strcmp(last->name, line) < 0);
        if (file != NULL) {
            file->listed = true;
            last = file;
        }
    }
    if (!is_tidy) {
        sort_without_repeats(&folder->files);
    }
    folder->line_count = folder->files.count;
    folder->list_differs = !is_tidy;
    return error == ENOENT ? 0 : error;
}

// NULL if the list did not have the name.
static OutputFile **find_line(const OutputFolder *folder, const char *name, size_t guess) {
    OutputFile **lines = folder->files.items;
    if (guess < folder->line_count && strcmp(lines[guess]->name, name) == 0) {
        return &lines[guess];
    }
    return folder->line_count == 0 ? NULL
                                   : bsearch(&(OutputFile *){&(OutputFile){.name = name}}, lines,
                                             folder->line_count, sizeof *lines, compare_files);
}

OutputFile *output_list_find(OutputFolder *folder, const char *name, size_t *guess) {
    OutputFile **line = find_line(folder, name, *guess);
    if (line != NULL) {
        *guess = (size_t)(line - folder->files.items) + 1;
        return *line;
    }
    OutputFile *file = map_get(&folder->newcomers, name);
    if (file == NULL) {
        file = add_file(folder, text_keep(folder->arena, name), parent_of(folder, name));
        map_put(folder->arena, &folder->newcomers, file->name, file);
    }
    return file;
}

static bool has_other_names(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink > 1;
}

// A list with a hard link is first replaced by a copy, or the lines would go to its other names
// too. Ninja's steps share the build's lock, so they take turns at that by another.
static int open_list(OutputFolder *folder, Arena *scratch) {
    const char *path = list_path(folder);
    int error = 0;
    if (has_other_names(path)) {
        flock(folder->descriptor, LOCK_EX);
        if (has_other_names(path)) {
            Bytes text;
            error = file_read(scratch, path, SIZE_MAX, &text);
            error = error != 0 ? error : file_replace(scratch, path, text);
        }
        flock(folder->descriptor, LOCK_UN);
    }
    if (error != 0) {
        return error;
    }
    folder->list = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    return folder->list < 0 ? errno : 0;
}

// The first write always adds a line, so that the next build can tell if this one did not finish.
int output_list_add(OutputFolder *folder, Arena *scratch, OutputFile *file) {
    if (file->listed && (folder->list >= 0 || folder->listed != NULL)) {
        return 0;
    }
    if (folder->list < 0 && folder->list_error == 0) {
        folder->list_error = open_list(folder, scratch);
    }
    if (folder->list < 0) {
        return file->listed ? 0 : folder->list_error;
    }
    // The line before may lack its end.
    Bytes line = bytes_of(text_format(scratch, UNFINISHED "%s\n", file->name));
    errno = ENOSPC;
    file->listed |= write(folder->list, line.data, line.size) == (ssize_t)line.size;
    return file->listed ? 0 : errno;
}

// Names that stay unlisted, as those of refused outputs do, come anew in each build. So they are
// sorted alone, and then merged in from the end.
void output_list_sort(OutputFolder *folder) {
    OutputFiles *files = &folder->files;
    size_t lines = folder->line_count;
    for (size_t i = 0; i < files->count; i++) {
        folder->list_differs |= files->items[i]->listed != (i < lines);
    }
    size_t others = files->count - lines;
    if (others == 0) {
        return;
    }
    OutputFile **sorted = arena_copy(folder->arena, files->items + lines, others, sizeof *sorted);
    qsort(sorted, others, sizeof *sorted, compare_files);
    for (OutputFile **next = files->items + files->count; others > 0;) {
        bool line_is_later =
            lines > 0 && compare_files(&files->items[lines - 1], &sorted[others - 1]) > 0;
        *--next = line_is_later ? files->items[--lines] : sorted[--others];
    }
}

int output_list_save(OutputFolder *folder) {
    if (!folder->list_differs &&
        (folder->list < 0 || ftruncate(folder->list, (off_t)folder->list_size) == 0)) {
        return 0;
    }
    Arena arena = {0};
    Buffer list = {.arena = &arena};
    VECTOR_EACH (file, &folder->files) {
        if ((*file)->listed) {
            buffer_add(&list, (*file)->name);
            buffer_add_character(&list, '\n');
        }
    }
    folder->list_digest = cache_key(buffer_bytes(&list));
    int error = file_replace(&arena, list_path(folder), buffer_bytes(&list));
    arena_free(&arena);
    return error;
}
