#include "qvrbuild/system/large_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "qvrbuild/system/file.h"

// A multiple of any size of page.
enum { RELEASE_STEP = 4 * 1024 * 1024 };

int large_file_open(Arena *arena, const char *path, size_t limit, LargeFile *file) {
    *file = (LargeFile){0};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) {
        return file_read(arena, path, limit, &file->text);
    }
    size_t size = (size_t)status.st_size;
    if (size > limit) {
        return EFBIG;
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return errno;
    }
    void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (data == MAP_FAILED) {
        return file_read(arena, path, limit, &file->text);
    }
    *file = (LargeFile){{data, size}, .is_mapped = true};
    return 0;
}

void large_file_release(LargeFile *file, size_t offset) {
    size_t end = offset - offset % RELEASE_STEP;
    if (file->is_mapped && end > file->released) {
        madvise((char *)file->text.data + file->released, end - file->released, MADV_DONTNEED);
        file->released = end;
    }
}

void large_file_close(LargeFile *file) {
    if (file->is_mapped) {
        munmap((void *)file->text.data, file->text.size);
    }
    *file = (LargeFile){0};
}

// Those of the file that it replaces, or else of any new file.
static mode_t permissions_for(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0) {
        return status.st_mode & ACCESSPERMS;
    }
    mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

int new_file_open(Arena *arena, const char *path, NewFile *file) {
    *file = (NewFile){path, .neighbour = text_keep(
                                arena, path_join(arena, path_folder(arena, path), ".qvr-XXXXXX"))};
    int descriptor = mkstemp(file->neighbour);
    if (descriptor < 0) {
        return errno;
    }
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    if (fchmod(descriptor, permissions_for(path)) != 0 ||
        (file->stream = fdopen(descriptor, "wb")) == NULL) {
        file->error = errno;
        close(descriptor);
        new_file_discard(file);
    }
    return file->error;
}

void new_file_add(NewFile *file, Bytes piece) {
    if (file->error == 0 && fwrite(piece.data, 1, piece.size, file->stream) != piece.size) {
        file->error = errno;
    }
}

int new_file_close(NewFile *file) {
    if (fclose(file->stream) != 0 && file->error == 0) {
        file->error = errno;
    }
    file->stream = NULL;
    return file->error;
}

int new_file_publish(const NewFile *file) {
    int error = rename(file->neighbour, file->path) == 0 ? 0 : errno;
    if (error != 0) {
        new_file_discard(file);
    }
    return error;
}

void new_file_discard(const NewFile *file) {
    unlink(file->neighbour);
}

bool file_is_standard_output(const char *path) {
    struct stat file, output;
    return stat(path, &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 && S_ISREG(file.st_mode) &&
           file.st_dev == output.st_dev && file.st_ino == output.st_ino;
}
