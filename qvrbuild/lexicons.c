#include "qvrbuild/lexicons.h"

#include <errno.h>
#include <string.h>

#include "base/limits.h"
#include "migrate/source/scan.h"
#include "migrate/source/signs.h"
#include "syntax/parser.h"

// Faults are cached, so they hold no path.
static const char *read_one(const FileView *view, Arena *arena, const char *path, size_t limit,
                            Bytes *text) {
    FileKind kind = view_kind(view, path);
    // Reading a pipe could wait for ever, and would not give the same bytes twice.
    if (kind != FILE_ABSENT && kind != FILE_REGULAR) {
        return "it is not a regular file";
    }
    int error = view->read(view->context, arena, path, limit, text);
    if (error == EFBIG) {
        return text_format(arena, "a module's lexicon files may have %d MiB in all",
                           LIMIT_SOURCE_BYTES >> 20);
    }
    return error == ENOENT ? "there is no such file; a relative path starts at the source's folder"
           : error != 0    ? text_keep(arena, strerror(error))
                           : NULL;
}

const char *lexicon_path(Arena *arena, const char *path, const LexiconFile *file) {
    return path_join(arena, path_folder(arena, path), file->path);
}

LexiconFiles lexicons_read_in(const FileView *view, Arena *arena, const char *path,
                              LexiconFiles files) {
    size_t room = LIMIT_SOURCE_BYTES;
    VECTOR_EACH (file, &files) {
        Bytes text = {0};
        file->fault = read_one(view, arena, lexicon_path(arena, path, file), room, &text);
        file->text = file->fault == NULL ? text : bytes_of("");
        room -= file->text.size;
    }
    return files;
}

LexiconFiles lexicons_read(Arena *arena, const char *path, const SyntaxFile *syntax) {
    return lexicons_read_in(&DISK, arena, path, lexicon_files_named(arena, syntax));
}

// Every release names one by the same three tokens.
static LexiconFiles named_in_any_release(Arena *arena, Bytes source) {
    LexiconFiles files = {0};
    Scan scan = scan_source(arena, source, signs_read(arena, source).range.newest);
    for (size_t at = 2; at < scan.tokens.count; at++) {
        if (!scan_is(&scan, at - 2, "lexicon") || !scan_is(&scan, at - 1, "from")) {
            continue;
        }
        const Syntax *name = syntax_parse_value(
            arena, scan_bytes(&scan, scan.tokens.items[at].span), &(Diagnostics){.arena = arena});
        if (name != NULL && name->kind == SYNTAX_STRING) {
            VECTOR_PUSH(arena, &files, (LexiconFile){.path = name->text});
        }
    }
    return files;
}

LexiconFiles lexicons_named_by(Arena *arena, Bytes source) {
    if (!lexicon_files_may_be_named(source)) {
        return (LexiconFiles){0};
    }
    Diagnostics faults = {.arena = arena};
    SyntaxFile syntax = syntax_parse(arena, source, &faults);
    return faults.error_count == 0 ? lexicon_files_named(arena, &syntax)
                                   : named_in_any_release(arena, source);
}

LexiconFiles lexicons_read_for(Arena *arena, const char *path, Bytes source) {
    return lexicons_read_in(&DISK, arena, path, lexicons_named_by(arena, source));
}
