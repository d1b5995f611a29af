#include "tests/support/early.h"

#include "base/buffer.h"

Migrated test_migrate(Arena *arena, const char *source, const char *from, const char *to) {
    Diagnostics diagnostics = {.arena = arena};
    Upgraded upgraded;
    UpgradeOptions options = {.from = release_read(from), .to = release_read(to)};
    bool is_upgraded = upgrade_source(arena, bytes_of(source), options, &upgraded, &diagnostics);
    diagnostics_sort(&diagnostics);
    LineTable lines = line_table_build(arena, bytes_of(source));
    Buffer said = {.arena = arena};
    VECTOR_EACH (diagnostic, &diagnostics.list) {
        Position place = line_table_find(&lines, diagnostic->span.start);
        buffer_format(&said, "%zu:%zu %s\n", place.line, place.column, diagnostic->code);
    }
    return (Migrated){is_upgraded ? text_copy(arena, upgraded.text.data, upgraded.text.size) : NULL,
                      buffer_text(&said)};
}
