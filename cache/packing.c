#include "cache/packing.h"

#include <lz4.h>

// Shorter records gain little, and are those that every build reads.
enum { LEAST_PACKED_BYTES = 1024 };
// LZ4 can do no better. It bounds what a damaged size makes us allocate.
enum { GREATEST_RATIO = 255 };

Bytes record_pack(Arena *arena, Bytes record) {
    if (record.size < LEAST_PACKED_BYTES || record.size > LZ4_MAX_INPUT_SIZE) {
        return bytes_copy(arena, record);
    }
    Arena scratch = {0};
    int room = LZ4_compressBound((int)record.size);
    char *packed = arena_take(&scratch, (size_t)room, 1);
    size_t size = (size_t)LZ4_compress_default(record.data, packed, (int)record.size, room);
    Bytes shorter = bytes_copy(arena, size < record.size ? (Bytes){packed, size} : record);
    arena_free(&scratch);
    return shorter;
}

bool record_unpack(Arena *arena, Bytes packed, uint64_t size, Bytes *record) {
    if (size == packed.size) {
        *record = bytes_copy(arena, packed);
        return true;
    }
    if (size < packed.size || size / GREATEST_RATIO > packed.size || size > LZ4_MAX_INPUT_SIZE) {
        return false;
    }
    char *data = arena_take(arena, size + 1, 1);
    data[size] = '\0';
    *record = (Bytes){data, size};
    return LZ4_decompress_safe(packed.data, data, (int)packed.size, (int)size) == (int)size;
}
