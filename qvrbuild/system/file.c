#include "qvrbuild/system/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>

#include "qvrbuild/system/environment.h"
#endif

enum { OPEN_FOLDERS = 16, PIPE_GUESS = 4096 };

// The size that a file states is only a guess: a pipe has none, and a file may be growing. A
// regular file that gives just that much, when asked for more, has ended.
static int read_all(Arena *arena, int descriptor, bool is_regular, size_t guess, size_t limit,
                    Bytes *contents) {
    size_t capacity = guess + 1;
    size_t size = 0;
    char *data = arena_allocate(arena, capacity + 1, 1);
    for (ssize_t got; (got = read(descriptor, data + size, capacity - size)) != 0;) {
        if (got < 0) {
            return errno;
        }
        size += (size_t)got;
        if (size > limit) {
            return EFBIG;
        }
        if (is_regular && size == guess) {
            break;
        }
        if (size == capacity) {
            capacity *= 2;
            data = memcpy(arena_allocate(arena, capacity + 1, 1), data, size);
        }
    }
    *contents = (Bytes){data, size};
    return 0;
}

int file_read(Arena *arena, const char *path, size_t limit, Bytes *contents) {
    *contents = bytes_of("");
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return errno;
    }
    struct stat status;
    bool sized = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    size_t guess = sized ? (size_t)status.st_size : PIPE_GUESS;
    int error =
        sized && guess > limit ? EFBIG : read_all(arena, descriptor, sized, guess, limit, contents);
    close(descriptor);
    return error;
}

static void copy_access_list(int descriptor, const char *model) {
#ifdef __linux__
    static const char NAME[] = "system.posix_acl_access";
    ssize_t size = getxattr(model, NAME, NULL, 0);
    if (size <= 0) {
        // It may have inherited one from its folder.
        fremovexattr(descriptor, NAME);
        return;
    }
    Arena arena = {0};
    void *list = arena_allocate(&arena, (size_t)size, 1);
    if (getxattr(model, NAME, list, (size_t)size) == size) {
        fsetxattr(descriptor, NAME, list, (size_t)size, 0);
    }
    arena_free(&arena);
#else
    (void)descriptor, (void)model;
#endif
}

static int copy_permissions(int descriptor, const char *model) {
    struct stat status;
    if (stat(model, &status) != 0) {
        return errno;
    }
    // Only root can give a file away. Failing that, the group is worth keeping.
    bool has_group = fchown(descriptor, status.st_uid, status.st_gid) == 0 ||
                     fchown(descriptor, (uid_t)-1, status.st_gid) == 0;
    copy_access_list(descriptor, model);
    mode_t mode = status.st_mode & (has_group ? ALLPERMS : ACCESSPERMS);
    return fchmod(descriptor, mode) == 0 ? 0 : errno;
}

// `model` may be NULL.
static int write_opened_with(const char *path, int flags, Bytes contents, const char *model) {
    int descriptor =
        open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, model == NULL ? 0666 : 0600);
    if (descriptor < 0) {
        return errno;
    }
    int error = 0;
    for (size_t done = 0; done < contents.size && error == 0;) {
        ssize_t put = write(descriptor, contents.data + done, contents.size - done);
        error = put < 0 ? errno : 0;
        done += (size_t)put;
    }
    if (error == 0 && model != NULL) {
        error = copy_permissions(descriptor, model);
    }
    return close(descriptor) != 0 && error == 0 ? errno : error;
}

int file_write(const char *path, Bytes contents) {
    return write_opened_with(path, O_TRUNC, contents, NULL);
}

// The name is fixed, so that what a killed write left can be found and cleared.
static const char *neighbour_of(Arena *arena, const char *path) {
    const char *name = path_name(path);
    // A name near the longest leaves no room for more.
    size_t spare = NAME_MAX - strlen("..qvr-new");
    const char *end = name + (strlen(name) > spare ? strlen(name) - spare : 0);
    return text_format(arena, "%.*s.%s.qvr-new", (int)(name - path), path, end);
}

void file_clear_leftover(Arena *arena, const char *path) {
    unlink(neighbour_of(arena, path));
}

int file_remove(Arena *arena, const char *path) {
    file_clear_leftover(arena, path);
    return unlink(path) == 0 ? 0 : errno;
}

int file_replace(Arena *arena, const char *path, Bytes contents) {
    return file_replace_like(arena, path, contents, NULL);
}

int file_replace_like(Arena *arena, const char *path, Bytes contents, const char *model) {
    const char *neighbour = neighbour_of(arena, path);
    int error = write_opened_with(neighbour, O_EXCL, contents, model);
    if (error == ENOENT || error == EEXIST) {
        unlink(neighbour);
        error = folder_make(arena, path_folder(arena, path));
        error = error != 0 ? error : write_opened_with(neighbour, O_EXCL, contents, model);
    }
    if (error == 0 && rename(neighbour, path) != 0) {
        error = errno;
    }
    if (error != 0) {
        unlink(neighbour);
    }
    return error;
}

int file_check_writable(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || access(path, W_OK) != 0) {
        return errno;
    }
    return (status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) != 0 ? 0 : EACCES;
}

void file_survive_size_limit(void) {
    signal(SIGXFSZ, SIG_IGN);
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool file_same(const char *left, const char *right) {
    struct stat first, second;
    return stat(left, &first) == 0 && stat(right, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool folder_exists(const char *path) {
    struct stat status;
    return stat(path[0] == '\0' ? "." : path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int64_t nanoseconds(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

bool file_stamp(const char *path, FileStamp *stamp) {
    return file_stamp_in(AT_FDCWD, path, stamp);
}

bool file_stamp_in(int folder, const char *path, FileStamp *stamp) {
    struct stat status;
    if (fstatat(folder, path, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode)) {
        return false;
    }
    *stamp = (FileStamp){.size = status.st_size,
                         .inode = (int64_t)status.st_ino,
                         .modified = nanoseconds(status.st_mtim),
                         .changed = nanoseconds(status.st_ctim)};
    return true;
}

int folder_lock(const char *path, int *lock) {
    *lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return *lock < 0 || flock(*lock, LOCK_EX | LOCK_NB) != 0 ? errno : 0;
}

int folder_make(Arena *arena, const char *path) {
    if (path[0] == '\0' || folder_exists(path)) {
        return 0;
    }
    int error = folder_make(arena, path_folder(arena, path));
    if (error != 0 || mkdir(path, 0777) == 0) {
        return error;
    }
    if (errno != EEXIST) {
        return errno;
    }
    return folder_exists(path) ? 0 : ENOTDIR;
}

int folder_make_new(Arena *arena, const char *parent, const char **path) {
    *path = mkdtemp(text_format(arena, "%s/qvrbuild-XXXXXX", path_absolute(arena, parent)));
    return *path == NULL ? errno : 0;
}

const char *folder_for_scratch(void) {
    const char *folder = environment_value("TMPDIR");
    return folder == NULL ? P_tmpdir : folder;
}

int folder_make_scratch(Arena *arena, const char **path) {
    return folder_make_new(arena, folder_for_scratch(), path);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void folder_remove(const char *path) {
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
