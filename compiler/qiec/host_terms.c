#include "qiec/host_terms.h"

#include "base/buffer.h"

const char *qiec_host_word(Arena *arena, const char *text, double number) {
    Buffer word = {.arena = arena};
    if (text != NULL) {
        buffer_format(&word, "\"%s\"", text);
    } else {
        buffer_add_real(&word, number == 0 ? 0 : number); // either zero
    }
    return buffer_text(&word);
}

static void archive_names(Archive *archive, const char *key, Texts *field) {
    archive_texts(archive, key, &field->items, &field->count);
}

static void walk_sort(Archive *archive, void *structure) {
    static const char *const KINDS[] = {
        [HOST_OBJECT] = "object", [HOST_INDEX] = "index", [HOST_DATA] = "data"};
    QiecHostSort *sort = structure;
    archive_text(archive, "name", &sort->name);
    ARCHIVE_ENUM(archive, "kind", &sort->kind, KINDS);
    archive_boolean(archive, "is_vertex", &sort->is_vertex);
    archive_names(archive, "vocabulary", &sort->vocabulary);
}

static const ArchiveType SORT = {"host_sorts", sizeof(QiecHostSort), walk_sort};

static void walk_operator(Archive *archive, void *structure) {
    QiecHostOperator *shape = structure;
    archive_text(archive, "name", &shape->name);
    archive_names(archive, "arguments", &shape->arguments);
    archive_names(archive, "bound", &shape->bound);
    archive_size(archive, "first_scoped", &shape->first_scoped);
    archive_text(archive, "result", &shape->result);
    archive_boolean(archive, "is_undirected", &shape->is_undirected);
}

static const ArchiveType OPERATOR = {"host_operators", sizeof(QiecHostOperator), walk_operator};

static void walk_terms(Archive *archive, void *structure) {
    QiecHostTerms *terms = structure;
    archive_text(archive, "name", &terms->name);
    ARCHIVE_STRUCTS(archive, "sorts", &SORT, &terms->sorts);
    ARCHIVE_STRUCTS(archive, "operators", &OPERATOR, &terms->operators);
    ARCHIVE_STRUCTS(archive, "edges", &OPERATOR, &terms->edges);
}

const ArchiveType ARCHIVED_HOST_TERMS = {"host_terms", sizeof(QiecHostTerms), walk_terms};
