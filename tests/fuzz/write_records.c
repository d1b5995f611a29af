// write_records FOLDER SOURCE...: the seeds of fuzz_records, of every kind.
#include <stdlib.h>

#include "ir/serial.h"
#include "qiec/serial.h"
#include "qvrbuild/build/check_job.h"
#include "qvrbuild/build/compile_job.h"
#include "qvrbuild/describe.h"
#include "qvrbuild/system/file.h"
#include "tests/fuzz/small_project.h"

typedef struct {
    Arena *arena;
    const char *path;
} Folder;

static void keep(Folder folder, RecordKind kind, Bytes record) {
    Buffer seed = {.arena = folder.arena};
    buffer_add_character(&seed, (char)kind);
    buffer_add_bytes(&seed, record.data, record.size - (kind <= RECORD_IR ? CHECKSUM_SIZE : 0));
    const char *name = cache_key_text(folder.arena, cache_key(buffer_bytes(&seed)));
    if (file_write(path_join(folder.arena, folder.path, name), buffer_bytes(&seed)) != 0) {
        exit(EXIT_FAILURE);
    }
}

static void keep_archives(Folder folder, const char *path) {
    Arena *arena = folder.arena;
    Compilation work = {.path = path};
    if (file_read(arena, path, SIZE_MAX, &work.source) != 0) {
        exit(EXIT_FAILURE);
    }
    if (pipeline_run(arena, &work, STAGE_IR, &(Diagnostics){.arena = arena})) {
        keep(folder, RECORD_IR, ir_encode(arena, work.model, work.source.size % 2 == 0));
    }
    if (work.reached >= STAGE_QIEC) {
        keep(folder, RECORD_QIEC, qiec_encode(arena, work.module));
    }
}

static void keep_others(Folder folder) {
    Arena *arena = folder.arena;
    Bytes text = bytes_of("{\"y\": [1, 2]}\n");
    CacheKey key = cache_key(text);
    Diagnostics said = {.arena = arena};
    diagnose_error(&said, (Span){1, 4}, "unknown-name", "there is no `y`");
    diagnose_warning(&said, (Span){6, 12}, "unused-data", "nothing reads this");
    keep(folder, RECORD_SUMMARY,
         summary_encode(arena, &(Summary){STAGE_IR, key, said, said, false}));
    keep(folder, RECORD_OUTCOME,
         outcome_encode(arena, &(Outcome){false, key, text, text, text, said}));
    keep(folder, RECORD_DATA_VERDICT, data_verdict_encode(arena, &(DataVerdict){said, said}));
    keep(folder, RECORD_SAMPLE, sample_encode(arena, &(Sample){"too large", key}));
    keep(folder, RECORD_VERDICT,
         verdict_encode(arena, &(Verdict){.line = 3, .column = 200, .message = "no"}));
    keep(folder, RECORD_BARE_SCHEMA,
         schema_of_program(arena, (SchemaSubject){.fault = "unreadable"}));
    keep(folder, RECORD_CHECK_JOB,
         check_job_encode(arena, &(CheckJob){&STAN_TARGET, "stanc", 60, text, text}));

    CompileJob job = {.source = text, .language = RELEASE_CURRENT, .entry = "p", .data = text};
    VECTOR_PUSH(arena, &job.save, "mean");
    VECTOR_PUSH(arena, &job.targets, &JAGS_TARGET);
    VECTOR_PUSH(arena, &job.lexicons, (LexiconFile){"words.tsv", .text = text});
    keep(folder, RECORD_COMPILE_JOB, compile_job_encode(arena, &job));

    Buffer journal = {.arena = arena};
    record_add_text(&journal, ".");
    record_add_key(&journal, key);
    record_add_number(&journal, RELEASE_CURRENT);
    keep(folder, RECORD_JOURNAL, buffer_bytes(&journal));

    // Each statement in turn, on the second bundle.
    for (char statement = 0; statement < 8; statement++) {
        keep(folder, RECORD_RECENCY, (Bytes){(char[]){statement, 16, 72}, 3});
    }
}

typedef struct {
    Folder folder;
    SmallProject small;
} Harvest;

static void keep_from_cache(Build *build, void *context) {
    const Harvest *harvest = context;
    small_project_compile(&harvest->small, build);
    history_save(build);
    for (RecordKind kind = RECORD_ROSTER; kind < RECORD_SEALS; kind++) {
        Bytes record;
        if (!cache_get(build->cache, build->arena, key_in_build(build, kind), &record)) {
            exit(EXIT_FAILURE);
        }
        keep(harvest->folder, kind, record);
    }
    // A build saves none for so few files.
    Buffer seals = {.arena = build->arena};
    record_add_key(&seals, build->folder.list_digest);
    for (size_t line = 0; line < build->folder.line_count; line++) {
        record_add_number(&seals, UINT64_MAX - 2 * line);
    }
    keep(harvest->folder, RECORD_SEALS, buffer_bytes(&seals));
    outputs_close(&build->folder);
}

static void keep_from_build(Folder folder) {
    const char *root = path_join(folder.arena, folder.path, "project");
    Harvest harvest = {folder, small_project_make(folder.arena, root)};
    if (harvest.small.project == NULL) {
        exit(EXIT_FAILURE);
    }
    small_project_plan(folder.arena, &harvest.small, keep_from_cache, &harvest);
    folder_remove(root);
}

int main(int count, char **arguments) {
    if (count < 2) {
        return EXIT_FAILURE;
    }
    Arena arena = {0};
    Folder folder = {&arena, arguments[1]};
    for (int i = 2; i < count; i++) {
        keep_archives(folder, arguments[i]);
        arena_free(&arena);
    }
    keep_others(folder);
    keep_from_build(folder);
    arena_free(&arena);
    return EXIT_SUCCESS;
}
