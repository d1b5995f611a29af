// Lexicon files: rows of a word, a category and a form, with tabs between. A span can only be in
// the source, so a fault is shown at the path, and its message gives the line.
#include <string.h>

#include "elab/grammar/reader.h"
#include "syntax/encoding.h"
#include "syntax/parser.h"

enum { COLUMN_WORD, COLUMN_CATEGORY, COLUMN_FORM, COLUMN_COUNT };

LexiconFiles lexicon_files_named(Arena *arena, const SyntaxFile *file) {
    LexiconFiles files = {0};
    SYNTAX_EACH (syntax, file->declarations) {
        SYNTAX_EACH (entry, syntax->kind == SYNTAX_DEDUCTION ? syntax->deduction.entries : NULL) {
            if (entry->kind == SYNTAX_ENTRY) {
                VECTOR_PUSH(arena, &files, (LexiconFile){.path = entry->entry.value->text});
            }
        }
    }
    return files;
}

static bool contains(Bytes text, const char *word) {
    size_t size = strlen(word);
    for (size_t at = 0; at + size <= text.size; at++) {
        const char *first = memchr(text.data + at, word[0], text.size - size - at + 1);
        if (first == NULL || memcmp(first, word, size) == 0) {
            return first != NULL;
        }
        at = (size_t)(first - text.data);
    }
    return false;
}

// Every build asks this of every source, so the search for `lexicon` starts at its rarest letter.
bool lexicon_files_may_be_named(Bytes source) {
    return contains(source, "xicon") && contains(source, "from");
}

// Takes all before the separator, and passes over that.
static Bytes take_until(Bytes *rest, char separator) {
    const char *end = memchr(rest->data, separator, rest->size);
    Bytes taken = {rest->data, end != NULL ? (size_t)(end - rest->data) : rest->size};
    size_t passed = taken.size + (end != NULL);
    *rest = (Bytes){rest->data + passed, rest->size - passed};
    return taken;
}

static Bytes trimmed(Bytes text) {
    while (text.size > 0 && strchr(" \t\r", text.data[0]) != NULL) {
        text = (Bytes){text.data + 1, text.size - 1};
    }
    while (text.size > 0 && strchr(" \t\r", text.data[text.size - 1]) != NULL) {
        text.size--;
    }
    return text;
}

static const Syntax *parse_form(const Draft *draft, const Syntax *name) {
    bool is_plain =
        strchr(name->text, '(') == NULL && strspn(name->text, "0123456789") < strlen(name->text);
    return is_plain ? name
                    : syntax_parse_value(draft->arena, bytes_of(name->text), draft->diagnostics);
}

// `line` has all but the row's own parts.
static void read_row(Reader *reader, Bytes row, QiecLexiconLine line) {
    static const char *const NOUNS[COLUMN_COUNT] = {"word", "category", "form"};
    Draft *draft = &reader->draft;
    Syntax columns[COLUMN_COUNT];
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        Bytes text = trimmed(take_until(&row, '\t'));
        if (text.size == 0) {
            diagnose_error(draft->diagnostics, line.span, "lexicon-file",
                           "a row is a word, a category and a form, with a tab between each two, "
                           "but this has no %s",
                           NOUNS[i]);
            return;
        }
        columns[i] = (Syntax){SYNTAX_NAME, .text = text_copy(draft->arena, text.data, text.size)};
    }
    size_t *category = ARENA_NEW(draft->arena, size_t);
    const Syntax *form = parse_form(draft, &columns[COLUMN_FORM]);
    if (read_pattern(reader, &columns[COLUMN_CATEGORY], NULL, category) && form != NULL &&
        read_form(reader, form, &line.form)) {
        line.categories = (QiecNumbers){category, 1, 1};
        line.words.items = arena_copy(draft->arena, &columns[COLUMN_WORD].text, 1, sizeof(char *));
        line.words.count = line.words.capacity = 1;
        lexicon_add(reader, line);
    }
}

// Moves what has been found to the source's diagnostics.
static void relay(const Reader *reader, Diagnostics *found, const Syntax *path, size_t line) {
    VECTOR_EACH (diagnostic, &found->list) {
        diagnose_error(reader->draft.declarations->diagnostics, path->span, diagnostic->code,
                       "%s:%zu: %s", path->text, line, diagnostic->message);
    }
    found->list.count = 0;
}

static void read_rows(Reader *reader, const Syntax *syntax, Bytes text) {
    const Syntax *path = syntax->entry.value;
    Diagnostics *found = reader->draft.diagnostics;
    if (!encoding_check(text, found)) {
        LineTable lines = line_table_build(reader->draft.arena, text);
        relay(reader, found, path, line_table_find(&lines, found->list.items[0].span.start).line);
        return;
    }
    QiecLexiconLine line = {path->span,
                            .is_learnable = pragma_is_set(syntax->entry.options, "learnable")};
    size_t mark = byte_order_mark_size(text);
    Bytes rest = {text.data + mark, text.size - mark};
    for (size_t number = 1; rest.size > 0 && found->error_count < SYNTAX_ERROR_LIMIT; number++) {
        Bytes row = take_until(&rest, '\n');
        Bytes content = trimmed(row);
        if (content.size > 0 && content.data[0] != '#') {
            read_row(reader, row, line);
            relay(reader, found, path, number);
        }
    }
}

void read_lexicon_file(Reader *reader, const Syntax *syntax) {
    Draft *draft = &reader->draft;
    const Syntax *path = syntax->entry.value;
    const LexiconFile *file = map_get(&grammars_of(draft->declarations)->lexicons, path->text);
    if (!pragmas_check(reader, syntax->entry.options, "a lexicon file", "learnable")) {
        return;
    }
    if (file == NULL || file->fault != NULL) {
        diagnose_error(draft->diagnostics, path->span, "lexicon-file",
                       "cannot read the lexicon `%s`: %s", path->text,
                       file != NULL ? file->fault : "this source is not in a file");
    } else if (file->text.size > 0) {
        Diagnostics found = {.arena = draft->arena};
        draft->diagnostics = &found;
        read_rows(reader, syntax, file->text);
        draft->diagnostics = draft->declarations->diagnostics;
    }
}
