// Changes to words and lines. Nearly every change to bytes ends at the parser, and these get past
// it. Of an input with sections, mostly the last is changed.
#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "machine/random.h"
#include "tests/fuzz/harness.h"

static const char *const NUMBERS[] = {
    "0",
    "1",
    "2",
    "3",
    "-1",
    "17",
    "0.0",
    "0.5",
    "-0.0",
    "1e308",
    "5e-324",
    "1e999",
    "65536",
    "2147483647",
    "2147483648",
    "4294967296",
    "1000000000",
    "1e18",
    "-2147483649",
    "9007199254740993",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551616",
};

typedef bool Belongs(char character);

static bool is_in_word(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '.';
}

static bool is_in_line(char character) {
    return character != '\n' && character != SECTION_END;
}

static bool is_in_item(char character) {
    return strchr(",()[]{}=\n\f", character) == NULL;
}

static size_t below(Random *random, size_t count) {
    return count > 0 ? random_bits(random) % count : 0;
}

// A run of characters that belong together, from somewhere after `from`. It may be empty.
static Bytes pick(Random *random, Bytes text, size_t from, Belongs *belongs) {
    size_t start = from + below(random, text.size - from);
    while (start < text.size && !belongs(text.data[start])) {
        start++;
    }
    size_t end = start;
    while (start > from && belongs(text.data[start - 1])) {
        start--;
    }
    while (end < text.size && belongs(text.data[end])) {
        end++;
    }
    return (Bytes){text.data + start, end - start};
}

static bool is_number(Bytes word) {
    return word.size > 0 && isdigit((unsigned char)word.data[0]);
}

static Bytes pick_word(Random *random, Bytes text, size_t from, bool wants_number) {
    enum { TRIES = 20 };
    Bytes word = pick(random, text, from, is_in_word);
    for (int i = 0; i < TRIES && is_number(word) != wants_number; i++) {
        word = pick(random, text, from, is_in_word);
    }
    return word;
}

// With the separator after it.
static Bytes pick_whole(Random *random, Bytes text, size_t from, Belongs *belongs) {
    Bytes run = pick(random, text, from, belongs);
    const char *end = run.data + run.size;
    run.size += end < text.data + text.size && (*end == '\n' || *end == ',');
    return run;
}

static size_t start_of_changes(Random *random, Bytes text) {
    size_t start = below(random, 8) == 0 ? 0 : text.size;
    while (start > 0 && text.data[start - 1] != SECTION_END) {
        start--;
    }
    return start;
}

// Writes `text` to `out` with one change, whose new part comes from `donor`. Gives the size.
static size_t change(Random *random, Bytes text, Bytes donor, uint8_t *out, size_t capacity) {
    size_t from = start_of_changes(random, text);
    size_t donor_from = start_of_changes(random, donor);
    Belongs *unit = below(random, 2) == 0 ? is_in_line : is_in_item;
    Bytes old = pick_whole(random, text, from, unit);
    Bytes new = bytes_of("");
    size_t copies = 1;
    switch (below(random, 8)) {
    case 0: // drop a line or an item
        break;
    case 1: // repeat it
        new = old;
        copies = 2 + below(random, (size_t)1 << below(random, 8));
        break;
    case 2: // put another before it
        old.size = 0;
        new = pick_whole(random, donor, donor_from, unit);
        break;
    case 3:
        old = pick(random, text, from, unit);
        new = pick(random, donor, donor_from, unit);
        break;
    case 4:
        old = pick_word(random, text, from, true);
        new = bytes_of(NUMBERS[below(random, COUNT_OF(NUMBERS))]);
        break;
    default:
        old = pick(random, text, from, is_in_word);
        new = pick_word(random, donor, 0, is_number(old));
        break;
    }
    Arena arena = {0};
    Buffer result = {.arena = &arena};
    size_t before = (size_t)(old.data - text.data);
    buffer_add_bytes(&result, text.data, before);
    for (size_t i = 0; i < copies; i++) {
        buffer_add_bytes(&result, new.data, new.size);
    }
    buffer_add_bytes(&result, old.data + old.size, text.size - before - old.size);
    size_t size = result.size < capacity ? result.size : capacity;
    memcpy(out, buffer_text(&result), size);
    arena_free(&arena);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    Random random = {seed};
    Bytes text = {(const char *)data, size};
    if (below(&random, 3) != 0) {
        return change(&random, text, text, data, capacity);
    }
    size_t from = start_of_changes(&random, text);
    from = from < capacity && size <= capacity ? from : 0;
    return from + LLVMFuzzerMutate(data + from, size - from, capacity - from);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t capacity, unsigned seed) {
    Random random = {seed};
    return change(&random, (Bytes){(const char *)first, first_size},
                  (Bytes){(const char *)second, second_size}, out, capacity);
}
