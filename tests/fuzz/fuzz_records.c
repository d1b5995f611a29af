// Each kind of record that a build or a migration reads back, as if its checksum had held. What is
// decoded must encode to a record that reads the same.
#include <string.h>
#include <xxhash.h>

#include "ir/serial.h"
#include "migrate/schema/schema.h"
#include "qiec/serial.h"
#include "qvrbuild/build/check_job.h"
#include "qvrbuild/build/compile_job.h"
#include "qvrbuild/migration/journal.h"
#include "qvrbuild/system/file.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/in_use.h"

static const Bytes REJECTED;

// As base/archive/record.c does it.
static Bytes seal(Arena *arena, RecordKind kind, Bytes fields) {
    const char *type = kind == RECORD_QIEC ? "qiec" : "ir";
    XXH64_hash_t seed = XXH3_64bits(type, strlen(type));
    char *record = ARENA_ARRAY(arena, char, fields.size + CHECKSUM_SIZE);
    memcpy(record, fields.data, fields.size);
    XXH64_canonicalFromHash((XXH64_canonical_t *)(record + fields.size),
                            XXH3_64bits_withSeed(fields.data, fields.size, seed));
    return (Bytes){record, fields.size + CHECKSUM_SIZE};
}

// Otherwise every archive would be turned away, and the harness would pass without testing them.
static void expect_true_seals(Arena *arena) {
    Bytes records[] = {[RECORD_QIEC] = qiec_encode(arena, &(QiecModule){0}),
                       [RECORD_IR] = ir_encode(arena, &(IrModel){0}, false)};
    for (RecordKind kind = RECORD_QIEC; kind <= RECORD_IR; kind++) {
        Bytes fields = {records[kind].data, records[kind].size - CHECKSUM_SIZE};
        EXPECT(bytes_equal(seal(arena, kind, fields), records[kind]));
    }
}

// The cache does not know the source that the spans are in.
static void show(Diagnostics diagnostics) {
    Report report = {.format = FORMAT_JSON};
    Arena arena = {0};
    diagnostics.list.items = arena_copy(&arena, diagnostics.list.items, diagnostics.list.count,
                                        sizeof *diagnostics.list.items);
    report_diagnostics(&report, (Source){"a.qvr", bytes_of("object A : 3\n\n")}, &diagnostics);
    report_discard(&report);
    arena_free(&arena);
}

static void read_journal(Arena *arena, Bytes record) {
    EXPECT(file_write(path_join(arena, scratch_folder(), JOURNAL_FILE), record) == 0);
    Journal journal = journal_read(arena, scratch_folder());
    VECTOR_EACH (entry, &journal.entries) {
        EXPECT(entry->release <= RELEASE_CURRENT);
    }
}

// The encoding of what the record decodes to.
static Bytes recode(Arena *arena, RecordKind kind, Bytes record) {
    switch (kind) {
    case RECORD_QIEC: {
        const QiecModule *module = qiec_decode(arena, record);
        return module != NULL ? qiec_encode(arena, module) : REJECTED;
    }
    case RECORD_IR: {
        const IrModel *model = ir_decode(arena, record);
        return model != NULL ? ir_encode(arena, model, true) : REJECTED;
    }
    case RECORD_SUMMARY: {
        Summary summary;
        if (!summary_decode(arena, record, &summary)) {
            return REJECTED;
        }
        summary_has_schema(&summary);
        show(summary.diagnostics);
        return summary_encode(arena, &summary);
    }
    case RECORD_OUTCOME: {
        Outcome outcome;
        return outcome_decode(arena, record, &outcome) ? outcome_encode(arena, &outcome) : REJECTED;
    }
    case RECORD_DATA_VERDICT: {
        DataVerdict verdict;
        return data_verdict_decode(arena, record, &verdict) ? data_verdict_encode(arena, &verdict)
                                                            : REJECTED;
    }
    case RECORD_SAMPLE: {
        Sample sample;
        return sample_decode(record, &sample) ? sample_encode(arena, &sample) : REJECTED;
    }
    case RECORD_VERDICT: {
        Verdict verdict;
        return verdict_decode(record, &verdict) ? verdict_encode(arena, &verdict) : REJECTED;
    }
    case RECORD_COMPILE_JOB: {
        CompileJob job = {0};
        return compile_job_decode(arena, record, &job) ? compile_job_encode(arena, &job) : REJECTED;
    }
    case RECORD_CHECK_JOB: {
        CheckJob job;
        return check_job_decode(record, &job) ? check_job_encode(arena, &job) : REJECTED;
    }
    case RECORD_ROSTER: {
        Roster roster;
        use_in_build(arena, kind, record);
        return roster_decode(arena, record, &roster) ? roster_encode(arena, &roster) : REJECTED;
    }
        // The rest are used as they are read.
    case RECORD_BARE_SCHEMA:
        schema_with_names(arena, record, (NameMaps){0});
        break;
    case RECORD_JOURNAL:
        read_journal(arena, record);
        break;
    case RECORD_HISTORY:
    case RECORD_STATES:
    case RECORD_LATEST_HISTORY:
    case RECORD_SEALS:
        use_in_build(arena, kind, record);
        break;
    case RECORD_RECENCY:
        use_recency(arena, record);
        break;
    }
    return REJECTED;
}

void fuzz(Arena *arena, Bytes input) {
    if (input.size == 0) {
        expect_true_seals(arena);
        return;
    }
    RecordKind kind = (unsigned char)input.data[0] % RECORD_KIND_COUNT;
    Bytes record = {input.data + 1, input.size - 1};
    Bytes tidy = recode(arena, kind, kind <= RECORD_IR ? seal(arena, kind, record) : record);
    EXPECT(tidy.data == NULL || bytes_equal(recode(arena, kind, tidy), tidy));
}
