// Hashes of structures, in 128 bits. They are the same on every machine.
#pragma once

#include <stdint.h>

#include "base/text.h"
#include "base/vector.h"

typedef struct {
    uint64_t high, low;
} Digest;

typedef VECTOR(Digest) Digests;

// Takes the fields of one structure in turn. No field runs into the next.
typedef struct {
    unsigned char bytes[128];
    size_t size;
} Hasher;

// The tag keeps apart structures that have equal fields.
Hasher hasher_of(const char *tag);
void hash_number(Hasher *hasher, uint64_t number);
void hash_real(Hasher *hasher, double number);
// It may be NULL.
void hash_text(Hasher *hasher, const char *text);
void hash_digest(Hasher *hasher, Digest digest);
void hash_list(Hasher *hasher, Digests digests);
// As a multiset. It sorts them in place.
void hash_sorted(Hasher *hasher, Digests digests);
Digest hash_finish(const Hasher *hasher);

Digest digest_of_numbers(const char *tag, uint64_t first, uint64_t second);
Digest digest_of_text(const char *tag, const char *text);
Digest digest_join(Digest first, Digest second);
bool digest_equal(Digest left, Digest right);
// 32 hexadecimal digits.
const char *digest_text(Arena *arena, Digest digest);
// Their positions, by rising digest and then by position.
const size_t *digest_order(Arena *arena, const Digest *digests, size_t count);

// Hashes one node of a graph, which refers to any node by that one's entry in `references`.
typedef Digest NodeHash(void *context, size_t node, const Digest *references);

// A digest for each node of a graph that may have cycles. Each covers the whole graph, and none
// depends on the order of the nodes, unless two differ only in what they refer to.
const Digest *digest_graph(Arena *arena, size_t count, NodeHash *hash, void *context);
