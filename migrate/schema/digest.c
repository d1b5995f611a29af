#include "migrate/schema/digest.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { WORD_SIZE = 8, DIGEST_SIZE = 2 * WORD_SIZE };

static void put_word(unsigned char *bytes, uint64_t word) {
    for (size_t i = 0; i < WORD_SIZE; i++) {
        bytes[i] = (unsigned char)(word >> 8 * i);
    }
}

// The block starts with the digest of those before it, or with zeros.
void hash_number(Hasher *hasher, uint64_t number) {
    if (hasher->size == sizeof hasher->bytes) {
        Digest earlier = hash_finish(hasher);
        put_word(hasher->bytes, earlier.high);
        put_word(hasher->bytes + WORD_SIZE, earlier.low);
        hasher->size = DIGEST_SIZE;
    }
    put_word(hasher->bytes + hasher->size, number);
    hasher->size += WORD_SIZE;
}

Hasher hasher_of(const char *tag) {
    Hasher hasher = {.size = DIGEST_SIZE};
    hash_text(&hasher, tag);
    return hasher;
}

void hash_real(Hasher *hasher, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    hash_number(hasher, bits);
}

// The last word holds the terminator, so no length is needed. No UTF-8 has the bytes of NULL's.
void hash_text(Hasher *hasher, const char *text) {
    uint64_t word = text == NULL ? UINT64_MAX : 0;
    for (size_t i = 0; text != NULL && text[i] != '\0'; i++) {
        word |= (uint64_t)(unsigned char)text[i] << 8 * (i % WORD_SIZE);
        if (i % WORD_SIZE == WORD_SIZE - 1) {
            hash_number(hasher, word);
            word = 0;
        }
    }
    hash_number(hasher, word);
}

void hash_digest(Hasher *hasher, Digest digest) {
    hash_number(hasher, digest.high);
    hash_number(hasher, digest.low);
}

void hash_list(Hasher *hasher, Digests digests) {
    hash_number(hasher, digests.count);
    VECTOR_EACH (digest, &digests) {
        hash_digest(hasher, *digest);
    }
}

static int compare_words(uint64_t left, uint64_t right) {
    return (left > right) - (left < right);
}

static int compare_digests(const void *first, const void *second) {
    const Digest *left = first;
    const Digest *right = second;
    return left->high != right->high ? compare_words(left->high, right->high)
                                     : compare_words(left->low, right->low);
}

void hash_sorted(Hasher *hasher, Digests digests) {
    if (digests.count > 1) {
        qsort(digests.items, digests.count, sizeof *digests.items, compare_digests);
    }
    hash_list(hasher, digests);
}

Digest hash_finish(const Hasher *hasher) {
    XXH128_hash_t hash = XXH3_128bits(hasher->bytes, hasher->size);
    return (Digest){hash.high64, hash.low64};
}

Digest digest_of_numbers(const char *tag, uint64_t first, uint64_t second) {
    Hasher hasher = hasher_of(tag);
    hash_number(&hasher, first);
    hash_number(&hasher, second);
    return hash_finish(&hasher);
}

Digest digest_of_text(const char *tag, const char *text) {
    Hasher hasher = hasher_of(tag);
    hash_text(&hasher, text);
    return hash_finish(&hasher);
}

Digest digest_join(Digest first, Digest second) {
    Hasher hasher = hasher_of("join");
    hash_digest(&hasher, first);
    hash_digest(&hasher, second);
    return hash_finish(&hasher);
}

bool digest_equal(Digest left, Digest right) {
    return left.high == right.high && left.low == right.low;
}

const char *digest_text(Arena *arena, Digest digest) {
    return text_format(arena, "%016" PRIx64 "%016" PRIx64, digest.high, digest.low);
}

static int compare_places(const void *first, const void *second) {
    const Digest *left = *(const Digest *const *)first;
    const Digest *right = *(const Digest *const *)second;
    int order = compare_digests(left, right);
    return order != 0 ? order : (left > right) - (left < right);
}

const size_t *digest_order(Arena *arena, const Digest *digests, size_t count) {
    const Digest **places = ARENA_ARRAY(arena, const Digest *, count);
    for (size_t i = 0; i < count; i++) {
        places[i] = &digests[i];
    }
    qsort(places, count, sizeof *places, compare_places);
    size_t *order = ARENA_ARRAY(arena, size_t, count);
    for (size_t i = 0; i < count; i++) {
        order[i] = (size_t)(places[i] - digests);
    }
    return order;
}

// A first round, blind to references, only numbers the nodes. The second lists them by those
// numbers, so graphs with equal lists are the same graph.
const Digest *digest_graph(Arena *arena, size_t count, NodeHash *hash, void *context) {
    Digest *references = ARENA_ARRAY(arena, Digest, count);
    Digest *blind = ARENA_ARRAY(arena, Digest, count);
    for (size_t i = 0; count > 1 && i < count; i++) {
        blind[i] = hash(context, i, references);
    }
    const size_t *order = digest_order(arena, blind, count);
    for (size_t i = 0; i < count; i++) {
        references[order[i]] = digest_of_numbers("node", i, count);
    }
    Hasher graph = hasher_of("graph");
    for (size_t i = 0; i < count; i++) {
        hash_digest(&graph, hash(context, order[i], references));
    }
    Digest whole = hash_finish(&graph);
    for (size_t i = 0; i < count; i++) {
        references[i] = digest_join(whole, references[i]);
    }
    return references;
}
