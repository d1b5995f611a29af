// A number takes seven bits to the byte, lowest first, with the top bit set on all but the last.
// Bytes follow their count and are followed by a NUL, so that they can be used as text in place.
#include "cache/record.h"

#include <string.h>

enum { DIGIT_BITS = 7, MORE = 1 << DIGIT_BITS };

void record_add_number(Buffer *record, uint64_t number) {
    for (; number >= MORE; number >>= DIGIT_BITS) {
        buffer_add_character(record, (char)(number % MORE | MORE));
    }
    buffer_add_character(record, (char)number);
}

void record_add_bytes(Buffer *record, Bytes bytes) {
    record_add_number(record, bytes.size);
    buffer_add_bytes(record, bytes.data, bytes.size);
    buffer_add_character(record, '\0');
}

void record_add_text(Buffer *record, const char *text) {
    record_add_bytes(record, bytes_of(text));
}

void record_add_key(Buffer *record, CacheKey key) {
    buffer_add_bytes(record, &key, sizeof key);
}

// NULL if there are not that many.
static const char *take(RecordReader *reader, uint64_t size) {
    reader->failed |= size > reader->rest.size;
    if (reader->failed) {
        return NULL;
    }
    const char *start = reader->rest.data;
    reader->rest = (Bytes){start + size, reader->rest.size - size};
    return start;
}

uint64_t record_take_number(RecordReader *reader) {
    uint64_t number = 0;
    const char *byte;
    for (int shift = 0; shift < 64 && (byte = take(reader, 1)) != NULL; shift += DIGIT_BITS) {
        number |= (uint64_t)((unsigned char)*byte % MORE) << shift;
        if ((unsigned char)*byte < MORE) {
            return number;
        }
    }
    reader->failed = true;
    return 0;
}

Bytes record_take_bytes(RecordReader *reader) {
    uint64_t size = record_take_number(reader);
    const char *data = take(reader, size);
    const char *end = take(reader, 1);
    reader->failed |= end != NULL && *end != '\0';
    return reader->failed ? bytes_of("") : (Bytes){data, size};
}

const char *record_take_text(RecordReader *reader) {
    return record_take_bytes(reader).data;
}

CacheKey record_take_key(RecordReader *reader) {
    CacheKey key = {0};
    const char *bytes = take(reader, sizeof key);
    if (bytes != NULL) {
        memcpy(&key, bytes, sizeof key);
    }
    return key;
}

bool record_has_more(const RecordReader *reader) {
    return !reader->failed && reader->rest.size > 0;
}
