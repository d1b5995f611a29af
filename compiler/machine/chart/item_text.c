#include "machine/chart/item_text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

enum { MOST_QUOTED_BYTES = 80 };

static bool holds_parts_of(const QiecData *family, const QiecSignature *constructor) {
    bool holds = constructor->binders.count == 0;
    VECTOR_EACH (field, &constructor->parameters) {
        holds &= qiec_type_is_scalar(*field, ELEMENT_INT) ||
                 (qiec_type_is_scalar(*field, ELEMENT_DATA) && (*field)->data == family);
    }
    return holds;
}

Map item_symbols(Arena *arena, const QiecData *family) {
    Map symbols = {0};
    if (!text_ends_with(family->name, "__Item") || family->parameters.count > 0 ||
        family->indices.count > 0) {
        return symbols;
    }
    size_t prefix = strlen(family->name) - strlen("Item");
    VECTOR_EACH (constructor, &family->constructors) {
        const char *name = (*constructor)->name;
        if (strncmp(name, family->name, prefix) != 0 || !holds_parts_of(family, *constructor)) {
            return (Map){0};
        }
        map_put(arena, &symbols, name + prefix, *constructor);
    }
    return symbols;
}

// A constructor whose fields are being read.
typedef struct {
    const QiecSignature *constructor;
    const char *symbol;
    size_t first_field; // among the values
} Application;

typedef struct {
    Arena *arena, *scratch;
    const Map *symbols;
    Bytes text;
    size_t at;
    VECTOR(Application) open;
    VECTOR(Tensor) values;
    Tensor newest; // the last item to be completed
} Reader;

static bool is_among(char character, const char *set) {
    return character != '\0' && strchr(set, character) != NULL;
}

static void skip_spaces(Reader *reader) {
    while (reader->at < reader->text.size && is_among(reader->text.data[reader->at], " \t\r\n")) {
        reader->at++;
    }
}

static bool accept(Reader *reader, char mark) {
    skip_spaces(reader);
    bool is_there = reader->at < reader->text.size && reader->text.data[reader->at] == mark;
    reader->at += is_there;
    return is_there;
}

static Bytes peek_word(Reader *reader) {
    skip_spaces(reader);
    Bytes word = {reader->text.data + reader->at, 0};
    while (reader->at + word.size < reader->text.size &&
           (unsigned char)word.data[word.size] > ' ' && !is_among(word.data[word.size], "(),")) {
        word.size++;
    }
    return word;
}

static const char *expect(Reader *reader, const char *wanted) {
    Bytes word = peek_word(reader);
    size_t column = 1 + character_count((Bytes){reader->text.data, reader->at});
    Buffer out = {.arena = reader->arena};
    buffer_format(&out, "expected %s at character %zu", wanted, column);
    if (word.size > 0 && word.size <= MOST_QUOTED_BYTES) {
        buffer_format(&out, ", but found `%.*s`", (int)word.size, word.data);
    }
    return buffer_text(&out);
}

static const char *refuse_arity(const Reader *reader, Application application) {
    size_t arity = application.constructor->parameters.count;
    return text_format(reader->arena, "`%s` takes %zu argument%s", application.symbol, arity,
                       text_plural(arity));
}

static const char *read_position(Reader *reader) {
    Bytes word = peek_word(reader);
    const char *digits = text_copy(reader->scratch, word.data, word.size);
    char *end;
    errno = 0;
    int64_t number = strtoll(digits, &end, 10);
    if (word.size == 0 || *end != '\0' || errno != 0) {
        return expect(reader, "a position that fits an Int");
    }
    reader->at += word.size;
    VECTOR_PUSH(reader->scratch, &reader->values, tensor_of_integer(reader->scratch, number));
    return NULL;
}

static const char *read_symbol(Reader *reader) {
    Bytes word = peek_word(reader);
    const char *symbol = text_copy(reader->scratch, word.data, word.size);
    Application application = {map_get(reader->symbols, symbol), symbol, reader->values.count};
    if (application.constructor == NULL) {
        return expect(reader, "a symbol of the deduction");
    }
    reader->at += word.size;
    VECTOR_PUSH(reader->scratch, &reader->open, application);
    return accept(reader, '(') == (application.constructor->parameters.count > 0)
               ? NULL
               : refuse_arity(reader, application);
}

// Reads what follows the innermost application's last field, or else up to its next one.
static const char *continue_application(Reader *reader) {
    Application application = reader->open.items[reader->open.count - 1];
    size_t arity = application.constructor->parameters.count;
    size_t given = reader->values.count - application.first_field;
    if (given > 0 && !accept(reader, given < arity ? ',' : ')')) {
        return accept(reader, given < arity ? ')' : ',')
                   ? refuse_arity(reader, application)
                   : expect(reader, given < arity ? "`,`" : "`)`");
    }
    if (given < arity) {
        return application.constructor->parameters.items[given]->element == ELEMENT_INT
                   ? read_position(reader)
                   : read_symbol(reader);
    }
    const Tensor *fields = arity > 0 ? &reader->values.items[application.first_field] : NULL;
    reader->newest = tensor_construct(reader->arena, application.constructor, NULL, fields);
    reader->open.count--;
    reader->values.count = application.first_field;
    VECTOR_PUSH(reader->scratch, &reader->values, reader->newest);
    return NULL;
}

const char *item_from_text(Arena *arena, const Map *symbols, Bytes text, Tensor *item) {
    Arena scratch = {0};
    Reader reader = {.arena = arena, .scratch = &scratch, .symbols = symbols, .text = text};
    const char *problem = read_symbol(&reader);
    while (problem == NULL && reader.open.count > 0) {
        problem = continue_application(&reader);
    }
    skip_spaces(&reader);
    if (problem == NULL && reader.at < text.size) {
        problem = expect(&reader, "the end");
    }
    *item = reader.newest;
    arena_free(&scratch);
    return problem;
}
