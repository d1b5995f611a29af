// The list holds names alone, so that two builds of one project give equal folders. Sizes and
// times are only a short cut, and live in the cache as seals.
#include "qvrbuild/build/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "cache/record.h"
#include "qvrbuild/build/history.h"
#include "qvrbuild/system/file.h"

#define LIST_NAME ".qvr-outputs"
#define LOCK_NAME ".qvr-lock"
// Only a list that has been added to, and not yet tidied, has an empty line.
#define UNFINISHED "\n\n"

// Reading this many files costs less than a write to the cache.
enum { SEALS_WORTH_SAVING = 64 };

static const int64_t SECOND = 1000000000;

const char *outputs_path(Arena *arena, const OutputFolder *folder, const OutputFile *file) {
    return path_join(arena, folder->project->out, file->name);
}

static const char *own_path(const OutputFolder *folder, const char *name) {
    return path_join(folder->arena, folder->project->out, name);
}

static OutputFile *find_file(OutputFolder *folder, const char *name) {
    OutputFile *file = map_get(&folder->by_name, name);
    if (file == NULL) {
        file = ARENA_MAKE(folder->arena, OutputFile, .name = name);
        map_put(folder->arena, &folder->by_name, name, file);
        VECTOR_PUSH(folder->arena, &folder->files, file);
    }
    return file;
}

OutputFile *outputs_claim(OutputFolder *folder, const char *name, const ProjectModule *module) {
    OutputFile *file = find_file(folder, name);
    *(file->producer == NULL ? &file->producer : &file->rival) = module;
    return file;
}

static int take_lock(OutputFolder *folder) {
    int error = folder_make(folder->arena, folder->project->out);
    if (error != 0) {
        return error;
    }
    folder->lock =
        open(own_path(folder, LOCK_NAME), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    struct flock whole = {.l_type = folder->listed != NULL ? F_RDLCK : F_WRLCK,
                          .l_whence = SEEK_SET};
    if (folder->lock < 0 || fcntl(folder->lock, F_SETLK, &whole) == 0) {
        return folder->lock < 0 ? errno : 0;
    }
    report_note(folder->report, "waiting for another build of `%s`", folder->project->out);
    return fcntl(folder->lock, F_SETLKW, &whole) == 0 ? 0 : errno;
}

// The list may have been edited, so a line counts only if it could be the name of an output.
static int read_list(OutputFolder *folder) {
    int error = file_read(folder->arena, own_path(folder, LIST_NAME), SIZE_MAX, &folder->list_text);
    for (const char *rest = folder->list_text.data; *rest != '\0'; rest += strspn(rest, "\r\n")) {
        const char *name = text_copy(folder->arena, rest, strcspn(rest, "\r\n"));
        if (path_is_inside(name) && strchr(name, '/') != NULL) {
            find_file(folder, name)->listed = true;
        }
        rest += strlen(name);
    }
    return error == ENOENT ? 0 : error;
}

// A link among the folders on the way could lead anywhere.
static bool crosses_link(OutputFolder *folder, Arena *scratch, const char *name) {
    const char *parent = path_folder(scratch, name);
    if (parent[0] == '\0' || map_get(&folder->plain_folders, parent) != NULL) {
        return false;
    }
    struct stat status;
    if (crosses_link(folder, scratch, parent) ||
        (lstat(own_path(folder, parent), &status) == 0 && S_ISLNK(status.st_mode))) {
        return true;
    }
    map_put(folder->arena, &folder->plain_folders, text_format(folder->arena, "%s", parent),
            folder);
    return false;
}

// A build that was killed may have been writing any of them, even one that is right again now.
static void clear_leftovers(OutputFolder *folder) {
    file_clear_leftover(folder->arena, own_path(folder, LIST_NAME));
    if (strstr(folder->list_text.data, UNFINISHED) != NULL) {
        VECTOR_EACH (file, &folder->files) {
            Arena scratch = {0};
            if (!crosses_link(folder, &scratch, (*file)->name)) {
                file_clear_leftover(&scratch, outputs_path(&scratch, folder, *file));
            }
            arena_free(&scratch);
        }
    }
}

// Seals describe one folder on one disk, which the inode of its lock file stands for.
static void read_seals(OutputFolder *folder) {
    FileStamp stamp = {0};
    file_stamp(own_path(folder, LOCK_NAME), &stamp);
    folder->seals_key = cache_key_chain(cache_key(bytes_of("seals")),
                                        (Bytes){(const char *)&stamp.inode, sizeof stamp.inode});
    Arena arena = {0};
    RecordReader reader = {0};
    cache_get(folder->cache, &arena, folder->seals_key, &reader.rest);
    while (record_has_more(&reader)) {
        OutputFile *file = map_get(&folder->by_name, record_take_text(&reader));
        uint64_t saved = record_take_number(&reader);
        if (file != NULL) {
            file->seal = saved;
        }
    }
    arena_free(&arena);
}

bool outputs_open(OutputFolder *folder) {
    folder->lock = folder->list = -1;
    int error = folder->dry_run ? 0 : take_lock(folder);
    if (error == 0 && folder->listed != NULL) {
        VECTOR_EACH (name, folder->listed) {
            find_file(folder, *name)->listed = true;
        }
        return true;
    }
    error = error != 0 ? error : read_list(folder);
    if (error != 0) {
        report_error(folder->report, STATUS_USAGE,
                     project_place(folder->project, folder->project->out_span), "file-unwritable",
                     "cannot use the output folder `%s`: %s", folder->project->out,
                     strerror(error));
        return false;
    }
    if (!folder->dry_run) {
        clear_leftovers(folder);
    }
    read_seals(folder);
    return true;
}

static uint64_t seal_of(FileStamp stamp, CacheKey digest) {
    return cache_key_chain(digest, (Bytes){(const char *)&stamp, sizeof stamp}).low | 1;
}

static void seal(OutputFolder *folder, OutputFile *file, FileStamp stamp, CacheKey digest) {
    file->seal = seal_of(stamp, digest);
    file->sealed_at = stamp.changed;
    folder->new_seals++;
}

// An edit within the same tick of the file system's clock would leave the stamp as it is. Times
// without a fraction suggest a clock that ticks every second or two.
static bool is_settled(int64_t changed, struct timespec now) {
    int64_t tick = changed % SECOND == 0 ? 2 * SECOND : SECOND / 50;
    return changed < now.tv_sec * SECOND + now.tv_nsec - tick;
}

static void note_fault(OutputFile *file, const char *code, const char *message) {
    file->fault_code = code;
    file->fault = message;
}

static void note_error(OutputFolder *folder, OutputFile *file, const char *verb, int error) {
    note_fault(file, "file-unwritable",
               text_format(folder->arena, "cannot %s this output: %s", verb, strerror(error)));
}

bool outputs_holds(OutputFolder *folder, Arena *scratch, OutputFile *file, CacheKey digest) {
    const char *path = outputs_path(scratch, folder, file);
    FileStamp stamp;
    if (!file_stamp(path, &stamp) || crosses_link(folder, scratch, file->name)) {
        return false;
    }
    if (seal_of(stamp, digest) != file->seal) {
        Bytes text;
        if (file_read(scratch, path, SIZE_MAX, &text) != 0 ||
            !cache_key_equal(cache_key(text), digest)) {
            return false;
        }
        seal(folder, file, stamp, digest);
    }
    file->listed = true;
    file->text = mark_of(digest);
    return true;
}

// A name is listed before its file is made, so that a build which is killed leaves no orphan. The
// first write always adds a line, so that the next build can tell if this one did not finish.
static int list_ahead(OutputFolder *folder, Arena *scratch, OutputFile *file) {
    if (file->listed && (folder->list >= 0 || folder->listed != NULL)) {
        return 0;
    }
    if (folder->list < 0) {
        folder->list = open(own_path(folder, LIST_NAME),
                            O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    }
    // The line before may lack its end.
    Bytes line = bytes_of(text_format(scratch, UNFINISHED "%s\n", file->name));
    errno = ENOSPC;
    file->listed |=
        folder->list >= 0 && write(folder->list, line.data, line.size) == (ssize_t)line.size;
    return file->listed ? 0 : errno;
}

void outputs_write(OutputFolder *folder, Arena *scratch, OutputFile *file, Bytes text) {
    const char *path = outputs_path(scratch, folder, file);
    struct stat status;
    if (crosses_link(folder, scratch, file->name)) {
        note_fault(file, "output-through-link",
                   "a folder on the way to this output is a link; make it a plain folder");
    } else if (folder->dry_run) {
        note_fault(file, "output-stale", "this output is out of date; run `qvrbuild all`");
    } else if (!file->listed && lstat(path, &status) == 0) {
        note_fault(file, "output-in-the-way",
                   text_format(folder->arena,
                               "the module `%s` belongs here, but qvrbuild did not write this "
                               "file; move or delete it",
                               file->producer->name));
    } else if (folder->only_lists) {
        int error = list_ahead(folder, scratch, file);
        file->change = CHANGE_WRITTEN;
        if (error != 0) {
            note_error(folder, file, "list", error);
        }
    } else {
        int error = list_ahead(folder, scratch, file);
        error = error != 0 ? error : file_replace(scratch, path, text);
        FileStamp stamp;
        if (error != 0) {
            note_error(folder, file, "write", error);
        } else if (file_stamp(path, &stamp)) {
            file->change = CHANGE_WRITTEN;
            CacheKey digest = cache_key(text);
            file->text = mark_of(digest);
            seal(folder, file, stamp, digest);
        }
    }
}

bool outputs_is_vacant(OutputFolder *folder, const OutputFile *file) {
    return !crosses_link(folder, folder->arena, file->name) &&
           file_own_kind(outputs_path(folder->arena, folder, file)) == FILE_ABSENT;
}

static void remove_listed(OutputFolder *folder, OutputFile *file, const char *path) {
    int error = file_remove(folder->arena, path);
    if (error != 0 && error != ENOENT && error != ENOTDIR && !folder_exists(path)) {
        note_error(folder, file, "remove", error);
        return;
    }
    file->change = error == 0 ? CHANGE_REMOVED : CHANGE_NONE;
    file->listed = false;
    // A build that was killed may have made, or removed, only some of its folders.
    const char *parent = path_folder(folder->arena, file->name);
    while (parent[0] != '\0' && (rmdir(own_path(folder, parent)) == 0 || errno == ENOENT)) {
        parent = path_folder(folder->arena, parent);
    }
}

void outputs_remove(OutputFolder *folder, OutputFile *file) {
    const char *path = outputs_path(folder->arena, folder, file);
    if (!file->listed || crosses_link(folder, folder->arena, file->name)) {
        file->listed = false;
    } else if (!folder->dry_run) {
        remove_listed(folder, file, path);
    } else if (file_exists(path)) {
        note_fault(file, "output-stale", "nothing produces this output now; run `qvrbuild all`");
    }
}

static int compare_files(const void *left, const void *right) {
    return strcmp((*(OutputFile *const *)left)->name, (*(OutputFile *const *)right)->name);
}

static void save_list(OutputFolder *folder) {
    Buffer list = {.arena = folder->arena};
    VECTOR_EACH (file, &folder->files) {
        if ((*file)->listed) {
            buffer_add(&list, (*file)->name);
            buffer_add_character(&list, '\n');
        }
    }
    const char *path = own_path(folder, LIST_NAME);
    bool differs = folder->list >= 0 || !bytes_equal(buffer_bytes(&list), folder->list_text);
    int error = differs ? file_replace(folder->arena, path, buffer_bytes(&list)) : 0;
    if (error != 0) {
        report_error(folder->report, STATUS_USAGE, PLACE_FILE(path), "file-unwritable",
                     "cannot write the list of outputs: %s", strerror(error));
    }
}

static void save_seals(OutputFolder *folder) {
    Buffer record = {.arena = folder->arena};
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    VECTOR_EACH (file, &folder->files) {
        if ((*file)->listed && (*file)->seal != 0 && is_settled((*file)->sealed_at, now)) {
            record_add_text(&record, (*file)->name);
            record_add_number(&record, (*file)->seal);
        }
    }
    cache_put(folder->cache, folder->seals_key, buffer_bytes(&record));
}

void outputs_close(OutputFolder *folder) {
    if (folder->files.count > 1) {
        qsort(folder->files.items, folder->files.count, sizeof *folder->files.items, compare_files);
    }
    VECTOR_EACH (file, &folder->files) {
        const char *code = (*file)->fault_code;
        if (code != NULL) {
            report_error(folder->report,
                         text_equal(code, "file-unwritable") ? STATUS_USAGE : STATUS_FINDINGS,
                         PLACE_FILE(outputs_path(folder->arena, folder, *file)), code, "%s",
                         (*file)->fault);
        }
    }
    if (!folder->dry_run && folder->listed == NULL) {
        save_list(folder);
    }
    if (folder->new_seals >= SEALS_WORTH_SAVING) {
        save_seals(folder);
    }
    close(folder->list);
    close(folder->lock);
}
