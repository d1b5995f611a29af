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
    RECORD_ROSTER,
    RECORD_HISTORY,
    RECORD_STATES,
    RECORD_LATEST_HISTORY,
    RECORD_SEALS,
    RECORD_RECENCY, // changes to the store's own tables, as recency.c reads them
} RecordKind;

enum { RECORD_KIND_COUNT = RECORD_RECENCY + 1, CHECKSUM_SIZE = 8 };
