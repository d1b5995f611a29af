// A walk that only follows pointers. References wait in a list, so a long chain costs no depth.
#include "base/archive/medium.h"

typedef struct {
    Archive archive;
    VECTOR(KnownNode) waiting;
    ArchiveVisit *visit;
    void *context;
} Search;

static void skip_scalar(Archive *archive, const char *key, Scalar kind, void *field) {
    (void)archive, (void)key, (void)kind, (void)field;
}

static bool skip_choice(Archive *archive, const char *key, ArchiveChoice *choice,
                        const char *name) {
    (void)archive, (void)key, (void)choice, (void)name;
    return false;
}

static void enter(Archive *archive, const char *key, const ArchiveType *type, void *field) {
    (void)key;
    const Search *search = (Search *)archive;
    search->visit(archive, type, field, search->context);
    archive_walk(archive, type, field);
}

static const void *follow(Archive *archive, const char *key, const Link *link, const void *node) {
    if (node == NULL || archive_find(archive, link->type, node) != NULL) {
        return node;
    }
    KnownNode known = *archive_remember(archive, link->type, node);
    if (link->kind == LINK_REFERS) {
        VECTOR_PUSH(archive->arena, &((Search *)archive)->waiting, known);
    } else {
        enter(archive, key, link->type, (void *)node);
    }
    return node;
}

static size_t follow_all(Archive *archive, const char *key, const Item *item, void *field,
                         size_t count) {
    (void)key;
    archive_pass_items(archive, item, field, count);
    return count;
}

void archive_reach(const ArchiveNamed *named, const void *root, ArchiveVisit *visit,
                   void *context) {
    static const Medium MEDIUM = {skip_scalar, skip_choice, enter, follow, follow_all, NULL};
    Search search = {.archive.medium = &MEDIUM, .visit = visit, .context = context};
    search.archive.arena = &search.archive.scratch;
    archive_refer(&search.archive, NULL, named, &root);
    while (search.waiting.count > 0) {
        KnownNode next = search.waiting.items[--search.waiting.count];
        enter(&search.archive, NULL, next.type, (void *)next.node);
    }
    arena_free(&search.archive.scratch);
}
