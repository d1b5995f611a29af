// A record is a run of fields, which its reader takes in the order that its writer added them.
#pragma once

#include "base/buffer.h"
#include "cache/key.h"

void record_add_number(Buffer *record, uint64_t number);
void record_add_bytes(Buffer *record, Bytes bytes);
void record_add_text(Buffer *record, const char *text);
void record_add_key(Buffer *record, CacheKey key);

// Start with `RecordReader reader = {.rest = record};`. Any bytes are safe to read: past a fault,
// every field is zero or empty.
typedef struct {
    Bytes rest;
    bool failed;
} RecordReader;

uint64_t record_take_number(RecordReader *reader);
// Both point into the record.
Bytes record_take_bytes(RecordReader *reader);
const char *record_take_text(RecordReader *reader);
CacheKey record_take_key(RecordReader *reader);
// Whether more can be taken.
bool record_has_more(const RecordReader *reader);
