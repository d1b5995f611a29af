#include "qvrbuild/source.h"

#include <errno.h>
#include <string.h>

#include "base/limits.h"

void source_report_unread_within(Report *report, const char *path, Place named_at, int error,
                                 int limit) {
    bool is_operand = named_at.source.path == NULL;
    Status status = is_operand ? STATUS_USAGE : STATUS_FINDINGS;
    Place place = is_operand ? PLACE_FILE(path) : named_at;
    if (error == ENOENT) {
        report_error(report, status, place, "file-missing", "there is no file `%s`", path);
    } else if (error == EFBIG) {
        report_error(report, STATUS_FINDINGS, place, "file-too-large",
                     "wanted at most %d MiB in `%s`, found more", limit >> 20, path);
    } else if (error != 0) {
        report_error(report, status, place, "file-unreadable", "cannot read `%s`: %s", path,
                     strerror(error));
    }
}

void source_report_unread(Report *report, const char *path, Place named_at, int error) {
    source_report_unread_within(report, path, named_at, error, LIMIT_SOURCE_BYTES);
}

bool source_read_in(const FileView *view, Arena *arena, Report *report, const char *path,
                    Place named_at, Source *source) {
    source->path = path;
    int error = view->read(view->context, arena, path, LIMIT_SOURCE_BYTES, &source->text);
    source_report_unread(report, path, named_at, error);
    return error == 0;
}

bool source_read(Arena *arena, Report *report, const char *path, Place named_at, Source *source) {
    return source_read_in(&DISK, arena, report, path, named_at, source);
}
