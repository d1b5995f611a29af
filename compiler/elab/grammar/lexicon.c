// A deduction's lexicon: its inline lines in order, then the rows of its files.
#include "base/limits.h"
#include "elab/grammar/reader.h"

bool lexicon_add(Reader *reader, QiecLexiconLine line) {
    bool had_room = reader->entry_count <= LIMIT_LEXICON_ENTRIES;
    size_t count = line.words.count * line.categories.count;
    reader->entry_count += had_room ? count : 0;
    if (reader->entry_count <= LIMIT_LEXICON_ENTRIES && count > 0) {
        VECTOR_PUSH(reader->draft.arena, &reader->draft.deduction->lexicon, line);
    } else if (had_room && count > 0) {
        diagnose_error(reader->draft.diagnostics, line.span, "lexicon-limit",
                       "a lexicon may have at most %d entries", LIMIT_LEXICON_ENTRIES);
    }
    return reader->entry_count <= LIMIT_LEXICON_ENTRIES;
}

static bool add_category(Reader *reader, const Syntax *syntax, QiecNumbers *categories) {
    size_t pattern = 0;
    bool is_read = read_pattern(reader, syntax, NULL, &pattern);
    VECTOR_PUSH(reader->draft.arena, categories, pattern);
    return is_read;
}

// All lines with a `*` share `all`, which is made for the first.
static bool read_wildcard(Reader *reader, Span span, QiecNumbers *all) {
    for (size_t i = all->count; i < reader->atoms.count; i++) {
        const char *text = reader->atoms.items[i]->text;
        if (draft_symbol(&reader->draft, text)->arity > 0) {
            diagnose_error(reader->draft.diagnostics, span, "item-arity",
                           "`*` makes a category of each atom, but `%s` takes arguments; leave it "
                           "out of `atoms`",
                           text);
            return false;
        }
        add_category(reader, reader->atoms.items[i], all);
    }
    return true;
}

static void read_line(Reader *reader, const Syntax *syntax, QiecNumbers *all) {
    const Syntax *category = syntax->word.category;
    QiecLexiconLine line = {syntax->span, .is_learnable = true};
    bool is_read = pragmas_check(reader, syntax->word.options, "an entry", "learnable");
    if (category == NULL) {
        is_read &= read_wildcard(reader, syntax->span, all);
        line.categories = *all;
    } else if (category->kind == SYNTAX_ENUMERATION) {
        SYNTAX_EACH (name, category) {
            is_read &= add_category(reader, name, &line.categories);
        }
    } else {
        is_read &= add_category(reader, category, &line.categories);
        line.is_learnable = pragma_is_set(syntax->word.options, "learnable");
    }
    SYNTAX_EACH (spelling, syntax->word.spellings) {
        VECTOR_PUSH(reader->draft.arena, &line.words, spelling->text);
    }
    if (read_form(reader, syntax->word.value, &line.form) && is_read) {
        lexicon_add(reader, line);
    }
}

void read_lexicon(Reader *reader) {
    const Syntax *entries = reader->syntax->deduction.entries;
    QiecNumbers all = {0};
    SYNTAX_EACH (entry, entries) {
        bool is_inline = entry->kind == SYNTAX_SECTION && text_equal(entry->text, "lexicon");
        SYNTAX_EACH (line, is_inline ? entry->section.entries : NULL) {
            if (line->kind == SYNTAX_WORD) {
                read_line(reader, line, &all);
            }
        }
    }
    SYNTAX_EACH (entry, entries) {
        if (entry->kind == SYNTAX_ENTRY) {
            read_lexicon_file(reader, entry);
        }
    }
}
