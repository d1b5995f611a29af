// Parses upgraded text, and places the tree in the file that it came from. All later stages then
// speak of that file, with no map to carry along.
#include "migrate/source/upgrade.h"

#include "syntax/parser.h"

// A copy, since nodes may be shared. `start` is where it is to start.
static Syntax *placed(Arena *arena, const OffsetMap *map, const Syntax *node, uint32_t start) {
    Syntax *copy = arena_copy(arena, node, 1, sizeof *node);
    uint32_t end = offset_map_back(map, node->span).end;
    copy->span = (Span){start, end > start ? end : start};
    size_t count = SYNTAX_SLOT_COUNT;
    Syntax **children = copy->slots;
    if (syntax_has_items(node->kind)) {
        count = node->count;
        children = copy->items = arena_copy(arena, (void *)node->items, count, sizeof(Syntax *));
    }
    for (size_t i = 0; i < count; i++) {
        const Syntax *child = children[i];
        if (child == NULL) {
            continue;
        }
        uint32_t child_start = offset_map_back(map, child->span).start;
        // Parentheses around a left operand show only in its starting later than the operation.
        if (node->kind == SYNTAX_BINARY && child == node->binary.left) {
            child_start = child->span.start == node->span.start ? start
                          : child_start > start                 ? child_start
                                                                : start + 1;
        }
        children[i] = placed(arena, map, child, child_start);
    }
    return copy;
}

SyntaxFile upgrade_parse(Arena *arena, Bytes source, const Upgraded *upgraded,
                         Diagnostics *diagnostics) {
    const OffsetMap *map = upgraded->map;
    size_t first = diagnostics->list.count;
    SyntaxFile file = syntax_parse(arena, upgraded->text, diagnostics);
    if (map == NULL) {
        return file;
    }
    for (size_t i = first; i < diagnostics->list.count; i++) {
        diagnostics->list.items[i].span = offset_map_back(map, diagnostics->list.items[i].span);
    }
    file.source = source;
    file.declarations = placed(arena, map, file.declarations, 0);
    VECTOR_EACH (comment, &file.comments) {
        *comment = offset_map_back(map, *comment);
    }
    return file;
}
