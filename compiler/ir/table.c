// Chained hashing, with each chain newest first, so that the latest entry is always removable.
#include "ir/table.h"

#include "ir/expression.h"

enum { FIRST_BUCKET_COUNT = 16 };

static size_t *bucket_of(const IrTable *table, uint64_t hash) {
    return &table->buckets[hash & (table->bucket_count - 1)];
}

static void link_entry(IrTable *table, size_t position) {
    size_t *bucket = bucket_of(table, table->entries.items[position].hash);
    table->entries.items[position].next = *bucket;
    *bucket = position + 1;
}

static void grow(Arena *arena, IrTable *table) {
    table->bucket_count = table->bucket_count == 0 ? FIRST_BUCKET_COUNT : 2 * table->bucket_count;
    table->buckets = ARENA_ARRAY(arena, size_t, table->bucket_count);
    for (size_t i = 0; i < table->entries.count; i++) {
        link_entry(table, i);
    }
}

IrTableEntry *ir_table_enter(Arena *arena, IrTable *table, const IrExpression *expression) {
    if (table->entries.count >= table->bucket_count) {
        grow(arena, table);
    }
    uint64_t hash = ir_hash(expression);
    for (size_t at = *bucket_of(table, hash); at != 0; at = table->entries.items[at - 1].next) {
        IrTableEntry *entry = &table->entries.items[at - 1];
        if (entry->hash == hash && ir_equal(entry->expression, expression)) {
            return entry;
        }
    }
    VECTOR_PUSH(arena, &table->entries, (IrTableEntry){.expression = expression, .hash = hash});
    link_entry(table, table->entries.count - 1);
    return &table->entries.items[table->entries.count - 1];
}

void ir_table_truncate(IrTable *table, size_t count) {
    while (table->entries.count > count) {
        const IrTableEntry *last = &table->entries.items[--table->entries.count];
        *bucket_of(table, last->hash) = last->next;
    }
}
