// A journal is a record. Its paths are from its own folder, which may be moved in the meantime.
#include "qvrbuild/migration/journal.h"

#include "cache/record.h"
#include "qvrbuild/system/file.h"

static const char *key_of(Arena *arena, const char *resolved, CacheKey digest) {
    return text_format(arena, "%s %s", cache_key_text(arena, digest), resolved);
}

Journal journal_read(Arena *arena, const char *folder) {
    Journal journal = {0};
    RecordReader reader = {0};
    if (file_read(arena, path_join(arena, folder, JOURNAL_FILE), UINT32_MAX, &reader.rest) != 0) {
        return journal;
    }
    while (record_has_more(&reader)) {
        JournalEntry entry;
        entry.path = path_resolve(arena, path_join(arena, folder, record_take_text(&reader)));
        entry.digest = record_take_key(&reader);
        entry.release = (Release)record_take_number(&reader);
        if (!reader.failed && entry.path != NULL && entry.release <= RELEASE_CURRENT) {
            VECTOR_PUSH(arena, &journal.entries, entry);
            map_put(arena, &journal.by_digest, key_of(arena, entry.path, entry.digest),
                    arena_copy(arena, &entry, 1, sizeof entry));
        }
    }
    return journal;
}

Release journal_release_of(const Journal *journal, const char *resolved, Bytes text) {
    if (journal->by_digest.count == 0) {
        return RELEASE_UNKNOWN;
    }
    Arena arena = {0};
    const JournalEntry *entry =
        map_get(&journal->by_digest, key_of(&arena, resolved, cache_key(text)));
    arena_free(&arena);
    return entry != NULL ? entry->release : RELEASE_UNKNOWN;
}

int journal_write(Arena *arena, const char *folder, const Journal *journal) {
    Buffer record = {.arena = arena};
    VECTOR_EACH (entry, &journal->entries) {
        record_add_text(&record, path_relative(arena, entry->path, folder));
        record_add_key(&record, entry->digest);
        record_add_number(&record, entry->release);
    }
    return file_replace(arena, path_join(arena, folder, JOURNAL_FILE), buffer_bytes(&record));
}

void journal_remove(Arena *arena, const char *folder) {
    file_remove(arena, path_join(arena, folder, JOURNAL_FILE));
}
