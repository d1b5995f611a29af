// An input of fuzz_records is one of these as a byte, and then the record.
#pragma once

typedef enum {
    RECORD_QIEC, // these two lack their checksum, which the harness adds
    RECORD_IR,
    RECORD_SUMMARY,
    RECORD_OUTCOME,
    RECORD_DATA_VERDICT,
    RECORD_SAMPLE,
    RECORD_VERDICT,
    RECORD_BARE_SCHEMA,
    RECORD_COMPILE_JOB,
    RECORD_CHECK_JOB,
    RECORD_JOURNAL,
} RecordKind;

enum { RECORD_KIND_COUNT = RECORD_JOURNAL + 1, CHECKSUM_SIZE = 8 };
