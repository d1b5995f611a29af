// Preloaded into the binary, it spoils one step of writing files. Steps are calls of write, pwrite
// (which SQLite uses), rename and unlink, counted from 1. QVRBUILD_FAULT is the kind and the step:
//
//     kill 3    the process is killed there; a write is first half done
//     full 3    from there on, the disk is full
//     fail 3    that step alone fails
//     stop 3    the process stops there, until it gets SIGCONT
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

typedef enum { FAULT_NONE, FAULT_KILL, FAULT_FULL, FAULT_FAIL } Fault;

static Fault next_step(void) {
    static long step;
    const char *setting = getenv("QVRBUILD_FAULT");
    if (setting == NULL) {
        return FAULT_NONE;
    }
    long chosen = strtol(setting + strcspn(setting, " "), NULL, 10);
    step++;
    if (strncmp(setting, "full", 4) == 0) {
        return step >= chosen ? FAULT_FULL : FAULT_NONE;
    }
    if (step != chosen) {
        return FAULT_NONE;
    }
    if (strncmp(setting, "stop", 4) == 0) {
        raise(SIGSTOP);
        return FAULT_NONE;
    }
    return strncmp(setting, "kill", 4) == 0 ? FAULT_KILL : FAULT_FAIL;
}

static int suffer(Fault fault) {
    if (fault == FAULT_KILL) {
        raise(SIGKILL);
    }
    errno = fault == FAULT_FULL ? ENOSPC : EIO;
    return -1;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
ssize_t write(int descriptor, const void *data, size_t size) {
    Fault fault = descriptor > STDERR_FILENO ? next_step() : FAULT_NONE;
    struct iovec piece = {(void *)data, fault == FAULT_NONE ? size : size / 2};
    ssize_t written = writev(descriptor, &piece, 1);
    return fault == FAULT_NONE ? written : suffer(fault);
}

ssize_t pwrite64(int descriptor, const void *data, size_t size, int64_t offset);
ssize_t pwrite64(int descriptor, const void *data, size_t size, int64_t offset) {
    Fault fault = next_step();
    ssize_t written = pwrite(descriptor, data, fault == FAULT_NONE ? size : size / 2, offset);
    return fault == FAULT_NONE ? written : suffer(fault);
}

int rename(const char *from, const char *to) {
    Fault fault = next_step();
    return fault == FAULT_NONE ? renameat(AT_FDCWD, from, AT_FDCWD, to) : suffer(fault);
}

// Removing a file needs no room.
int unlink(const char *path) {
    Fault fault = next_step();
    return fault == FAULT_KILL ? suffer(fault) : unlinkat(AT_FDCWD, path, 0);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
