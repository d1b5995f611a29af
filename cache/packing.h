// Records as the store holds them. Generated text shrinks to a fraction of its size.
#pragma once

#include <stdint.h>

#include "base/text.h"

// A plain copy, unless packing makes it shorter.
Bytes record_pack(Arena *arena, Bytes record);
// A copy of the record that had `size` bytes. False if no such record packs to this.
bool record_unpack(Arena *arena, Bytes packed, uint64_t size, Bytes *record);
