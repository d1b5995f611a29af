// The sizes and times of outputs are only a short cut, and live in the cache as seals.
#include "qvrbuild/build/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "cache/record.h"
#include "qvrbuild/build/history.h"
#include "qvrbuild/build/output_list.h"
#include "qvrbuild/build/survey.h"

#define LOCK_NAME ".qvr-lock"

// Reading this many files costs less than a write to the cache.
enum { SEALS_WORTH_SAVING = 64 };

static const int64_t SECOND = 1000000000;

const char *outputs_path(Arena *arena, const OutputFolder *folder, const OutputFile *file) {
    return path_join(arena, folder->project->out, file->name);
}

static const char *own_path(const OutputFolder *folder, const char *name) {
    return path_join(folder->arena, folder->project->out, name);
}

OutputFile *outputs_claim(OutputFolder *folder, const char *name, const ProjectModule *module,
                          size_t *guess) {
    OutputFile *file = output_list_find(folder, name, guess);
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

// A link among the folders on the way could lead anywhere.
static bool crosses_link(const OutputFolder *folder, Subfolder *way) {
    if (way == NULL || way->is_plain) {
        return false;
    }
    way->is_plain = !crosses_link(folder, way->parent) &&
                    file_own_kind(own_path(folder, way->name)) != FILE_LINK;
    return !way->is_plain;
}

// A build that was killed may have been writing any of them, even one that is right again now.
static void clear_leftovers(OutputFolder *folder) {
    file_clear_leftover(folder->arena, own_path(folder, LIST_NAME));
    if (folder->was_unfinished) {
        VECTOR_EACH (file, &folder->files) {
            Arena scratch = {0};
            if (!crosses_link(folder, (*file)->parent)) {
                file_clear_leftover(&scratch, outputs_path(&scratch, folder, *file));
            }
            arena_free(&scratch);
        }
    }
}

// Seals describe one folder on one disk, which the inode of its lock file stands for. Their record
// has the digest of a list, and then a seal for each line.
static void read_seals(OutputFolder *folder) {
    FileStamp stamp = {0};
    file_stamp(own_path(folder, LOCK_NAME), &stamp);
    folder->seals_key = cache_key_chain(cache_key(bytes_of("seals")),
                                        (Bytes){(const char *)&stamp.inode, sizeof stamp.inode});
    Arena arena = {0};
    RecordReader reader = {0};
    cache_get(folder->cache, &arena, folder->seals_key, &reader.rest);
    if (cache_key_equal(record_take_key(&reader), folder->list_digest)) {
        VECTOR_EACH (file, &folder->files) {
            (*file)->seal = record_take_number(&reader);
            folder->old_seals += (*file)->seal != 0;
        }
    }
    arena_free(&arena);
}

bool outputs_open(OutputFolder *folder) {
    folder->lock = folder->list = -1;
    int error = folder->dry_run ? 0 : take_lock(folder);
    folder->descriptor =
        error != 0 ? -1 : open(folder->project->out, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (error == 0 && folder->listed != NULL) {
        VECTOR_EACH (name, folder->listed) {
            output_list_find(folder, *name, &(size_t){0})->listed = true;
        }
        return true;
    }
    error = error != 0 ? error : output_list_read(folder);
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

static uint64_t seal_of(uint64_t hashed_stamp, CacheKey digest) {
    return (hashed_stamp ^ digest.low) | 1;
}

static void seal(OutputFolder *folder, OutputFile *file, FileStamp stamp, CacheKey digest) {
    file->seal = seal_of(stamp_hash(stamp), digest);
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

static bool is_sealed(const OutputFolder *folder, OutputFile *file, CacheKey digest) {
    uint64_t hashed_stamp = file->seal == 0 ? 0 : survey_look(folder, file);
    return hashed_stamp != 0 && seal_of(hashed_stamp, digest) == file->seal;
}

static bool read_and_seal(OutputFolder *folder, Arena *scratch, OutputFile *file, CacheKey digest) {
    const char *path = outputs_path(scratch, folder, file);
    FileStamp stamp;
    Bytes text;
    if (!file_stamp(path, &stamp) || file_read(scratch, path, SIZE_MAX, &text) != 0 ||
        !cache_key_equal(cache_key(text), digest)) {
        return false;
    }
    seal(folder, file, stamp, digest);
    return true;
}

bool outputs_holds(OutputFolder *folder, Arena *scratch, OutputFile *file, CacheKey digest) {
    if (crosses_link(folder, file->parent) ||
        !(is_sealed(folder, file, digest) || read_and_seal(folder, scratch, file, digest))) {
        return false;
    }
    file->listed = true;
    file->text = mark_of(digest);
    return true;
}

void outputs_write(OutputFolder *folder, Arena *scratch, OutputFile *file, Bytes text,
                   CacheKey digest) {
    const char *path = outputs_path(scratch, folder, file);
    struct stat status;
    if (crosses_link(folder, file->parent)) {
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
        int error = output_list_add(folder, scratch, file);
        file->change = CHANGE_WRITTEN;
        if (error != 0) {
            note_error(folder, file, "list", error);
        }
    } else {
        int error = output_list_add(folder, scratch, file);
        error = error != 0 ? error : file_replace(scratch, path, text);
        FileStamp stamp;
        if (error != 0) {
            note_error(folder, file, "write", error);
        } else if (file_stamp(path, &stamp)) {
            file->change = CHANGE_WRITTEN;
            file->text = mark_of(digest);
            seal(folder, file, stamp, digest);
        }
    }
}

bool outputs_is_vacant(OutputFolder *folder, const OutputFile *file) {
    return !crosses_link(folder, file->parent) &&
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
    const Subfolder *parent = file->parent;
    while (parent != NULL && (rmdir(own_path(folder, parent->name)) == 0 || errno == ENOENT)) {
        parent = parent->parent;
    }
}

void outputs_remove(OutputFolder *folder, OutputFile *file) {
    const char *path = outputs_path(folder->arena, folder, file);
    if (!file->listed || crosses_link(folder, file->parent)) {
        file->listed = false;
    } else if (!folder->dry_run) {
        remove_listed(folder, file, path);
    } else if (file_exists(path)) {
        note_fault(file, "output-stale", "nothing produces this output now; run `qvrbuild all`");
    }
}

static void save_list(OutputFolder *folder) {
    int error = output_list_save(folder);
    if (error != 0) {
        report_error(folder->report, STATUS_USAGE, PLACE_FILE(own_path(folder, LIST_NAME)),
                     "file-unwritable", "cannot write the list of outputs: %s", strerror(error));
    }
}

static void save_seals(OutputFolder *folder) {
    Buffer record = {.arena = folder->arena};
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    record_add_key(&record, folder->list_digest);
    VECTOR_EACH (file, &folder->files) {
        if ((*file)->listed) {
            record_add_number(&record, is_settled((*file)->sealed_at, now) ? (*file)->seal : 0);
        }
    }
    cache_put(folder->cache, folder->seals_key, buffer_bytes(&record));
}

void outputs_close(OutputFolder *folder) {
    output_list_sort(folder);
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
        size_t unsaved = folder->new_seals + (folder->list_differs ? folder->old_seals : 0);
        if (unsaved >= SEALS_WORTH_SAVING) {
            save_seals(folder);
        }
    }
    close(folder->descriptor);
    close(folder->list);
    close(folder->lock);
}
