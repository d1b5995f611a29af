#include "qvrbuild/dataset/cell.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/suggestion.h"
#include "syntax/encoding.h"

#define DIGITS "0123456789"

enum { LONGEST_SHOWN = 60, LONGEST_NUMBER = 400 };

const char *cell_shown(Arena *arena, const char *text) {
    return strlen(text) <= LONGEST_SHOWN ? text_format(arena, "`%s`", text) : "a long text";
}

Levels levels_of(Arena *arena, const QiecAxis *axis) {
    Levels levels = {.axis = axis != NULL && axis->levels.count > 0 ? axis : NULL};
    for (size_t i = 0; levels.axis != NULL && i < axis->levels.count; i++) {
        map_put(arena, &levels.by_name, axis->levels.items[i], &axis->levels.items[i]);
    }
    return levels;
}

int64_t levels_find(const Levels *levels, const char *name) {
    const char **level = map_get(&levels->by_name, name);
    return level != NULL ? level - levels->axis->levels.items : -1;
}

const char *levels_refusal(Arena *arena, const Levels *levels, const char *name) {
    enum { MOST_LISTED = 8 };
    const QiecAxis *axis = levels->axis;
    Suggestion suggestion = {.typed = name};
    Buffer listed = {.arena = arena};
    for (size_t i = 0; i < axis->levels.count; i++) {
        suggestion_offer(&suggestion, axis->levels.items[i]);
        if (i <= MOST_LISTED) {
            buffer_format(&listed, "%s%s", i > 0 ? ", " : "",
                          i < MOST_LISTED ? axis->levels.items[i] : "...");
        }
    }
    return text_format(arena, "must be a level of {%s} or its position from 0, but is %s%s",
                       buffer_text(&listed), cell_shown(arena, name),
                       suggestion_hint(arena, &suggestion));
}

bool cell_is_missing(const char *text) {
    static const char *const WORDS[] = {"", ".", "NA", "N/A", "#N/A", "NaN", "NULL", "None"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        if (strcasecmp(text, WORDS[i]) == 0) {
            return true;
        }
    }
    return false;
}

// Only decimal notation, so not all that strtod takes.
static bool read_number(const char *text, char decimal_mark, double *number) {
    char copy[LONGEST_NUMBER + 1];
    size_t size = strspn(text, decimal_mark == ',' ? DIGITS "+-eE," : DIGITS "+-eE.");
    if (size == 0 || size > LONGEST_NUMBER || text[size] != '\0') {
        return false;
    }
    char *mark = strchr(memcpy(copy, text, size + 1), decimal_mark);
    if (mark != NULL) {
        *mark = '.';
    }
    char *end;
    *number = strtod(copy, &end);
    return *end == '\0' && isfinite(*number);
}

CellMark cell_mark(const char *text, char mark) {
    const char *digits = text + (*text == '-');
    size_t before = strspn(digits, DIGITS);
    if (digits[before] != mark) {
        return MARK_NONE;
    }
    const char *rest = digits + before + 1;
    size_t after = strspn(rest, DIGITS);
    if (after == 0 || (rest[after] != '\0' && rest[after] != 'e' && rest[after] != 'E')) {
        return MARK_NONE;
    }
    bool may_group =
        before >= 1 && before <= 3 && *digits != '0' && after == 3 && rest[after] == '\0';
    return may_group ? MARK_DOUBTFUL : MARK_DECIMAL;
}

// A truth counts as 0 or 1, as it does in a spreadsheet.
static bool read_real(const char *text, char decimal_mark, double *number) {
    const char *word = text + (*text == '-' || *text == '+');
    if (read_number(text, decimal_mark, number)) {
        return true;
    }
    if (strcasecmp(word, "inf") == 0 || strcasecmp(word, "infinity") == 0) {
        *number = *text == '-' ? -INFINITY : INFINITY;
        return true;
    }
    *number = strcasecmp(text, "true") == 0;
    return *number == 1 || strcasecmp(text, "false") == 0;
}

// A sheet has one kind of number, so `3.0` will do.
static bool read_integer(const char *text, char decimal_mark, int64_t *integer) {
    char *end;
    errno = 0;
    *integer = strtoll(text, &end, 10);
    if (*end == '\0') {
        return errno == 0;
    }
    double number;
    bool is_whole =
        read_real(text, decimal_mark, &number) && number == trunc(number) && fabs(number) < 0x1p53;
    *integer = is_whole ? (int64_t)number : 0;
    return is_whole;
}

static const char *hint_for(const CellType *type, const char *text) {
    double number;
    if (read_real(text, type->decimal_mark, &number)) {
        return "";
    }
    if (text[strspn(text, DIGITS "+-., '")] == '\0' && strpbrk(text, "., '") != NULL) {
        return type->decimal_mark == ','
                   ? "; this file has decimal commas, and thousands must not be grouped"
                   : "; this file has decimal points, and thousands must not be grouped";
    }
    return type->element == ELEMENT_INT
               ? "; names can stand only for the levels of an object that lists them"
               : "";
}

const char *cell_read(Arena *arena, const CellType *type, const char *text, Entry *entry) {
    if (!encoding_is_valid(bytes_of(text))) {
        return "is not UTF-8; save the file as CSV in UTF-8";
    }
    if (type->element == ELEMENT_STRING) {
        entry->string = text_keep(arena, text);
        return NULL;
    }
    const char *wanted = NULL;
    if (element_is_real(type->element)) {
        wanted = read_real(text, type->decimal_mark, &entry->real) ? NULL : "a number";
    } else if ((entry->integer = levels_find(&type->levels, text)) >= 0) {
        return NULL;
    } else if (type->element == ELEMENT_BOOL) {
        bool is_truth = read_integer(text, type->decimal_mark, &entry->integer) &&
                        (uint64_t)entry->integer <= 1;
        wanted = is_truth ? NULL : "TRUE, FALSE, 0 or 1";
    } else if (!read_integer(text, type->decimal_mark, &entry->integer)) {
        if (type->levels.axis != NULL) {
            return levels_refusal(arena, &type->levels, text);
        }
        wanted = "an integer";
    }
    return wanted == NULL ? NULL
                          : text_format(arena, "must be %s, but is %s%s", wanted,
                                        cell_shown(arena, text), hint_for(type, text));
}
