// The report for a pull request. A backslash would not keep GitHub from making a mention of `@all`
// or a link of `#1`, so any word that is not plainly prose is set as code.
#include <ctype.h>
#include <string.h>

#include "qvrbuild/cli/display.h"
#include "qvrbuild/comparison/comparison.h"

// GitHub refuses a comment of more than 65,536 characters.
enum { MOST_BYTES = 60000 };

static const char CLOSING_MARKS[] = ",.;:)?!";

// Its fence is longer than any run of backticks in it.
static void add_code(Buffer *out, const char *text) {
    text = display_text(out->arena, text);
    size_t fence = 1;
    for (const char *run = text; (run = strchr(run, '`')) != NULL; run += strspn(run, "`")) {
        fence = strspn(run, "`") >= fence ? strspn(run, "`") + 1 : fence;
    }
    const char *padding = fence > 1 || text[0] == ' ' || text[0] == '\0' ? " " : "";
    buffer_add_repeated(out, '`', fence);
    buffer_format(out, "%s%s%s", padding, text, padding);
    buffer_add_repeated(out, '`', fence);
}

// A point is allowed only before a digit, which rules out the names of hosts.
static bool is_prose(const char *word) {
    for (; *word != '\0'; word++) {
        unsigned char byte = (unsigned char)*word;
        if (byte < 0x80 && !isalnum(byte) && strchr("-+,'()", byte) == NULL &&
            !(byte == '.' && is_digit(word[1]))) {
            return false;
        }
    }
    return true;
}

// The size of the code span that the text starts with, if that ends a word; else 0.
static size_t quoted_size(const char *text) {
    const char *end = text[0] == '`' ? strchr(text + 1, '`') : NULL;
    if (end == NULL || end == text + 1) {
        return 0;
    }
    char next = end[1 + strspn(end + 1, CLOSING_MARKS)];
    return next == ' ' || next == '\0' ? (size_t)(end + 1 - text) : 0;
}

// Gives what is left. Brackets before the word and marks after it stay outside its code.
static const char *add_word(Buffer *out, const char *text) {
    size_t size = strspn(text, "(");
    buffer_add_bytes(out, text, size);
    text += size;
    if ((size = quoted_size(text)) > 0) {
        add_code(out, text_copy(out->arena, text + 1, size - 2));
    } else {
        size = strcspn(text, " ");
        while (size > 0 && strchr(CLOSING_MARKS, text[size - 1]) != NULL) {
            size--;
        }
        const char *word = text_copy(out->arena, text, size);
        (is_prose(word) ? buffer_add : add_code)(out, word);
    }
    text += size;
    size = strspn(text, CLOSING_MARKS);
    size += strspn(text + size, " ");
    buffer_add_bytes(out, text, size);
    return text + size;
}

static void add_sentence(Buffer *out, const char *text) {
    for (text = display_text(out->arena, text); *text != '\0';) {
        text = add_word(out, text);
    }
}

static void add_finding(Buffer *out, const Sides *sides, const Finding *finding) {
    const Change *change = &finding->change;
    buffer_format(out, "- **%s**%s: ", impact_name(change->impact),
                  finding->acceptance != NULL ? ", accepted" : "");
    add_sentence(out, change->message);
    buffer_format(out, " (`%s`, %s ", change->rule, change->is_in_old ? "was at" : "at");
    add_code(out, text_format(out->arena, "%s:%zu",
                              sides_path_from_top(out->arena, sides, finding->file),
                              finding->region.line));
    buffer_add(out, ")\n");
    if (finding->acceptance != NULL && finding->acceptance->reason != NULL) {
        buffer_add(out, "  - Reason: ");
        add_sentence(out, finding->acceptance->reason);
        buffer_add(out, "\n");
    }
}

// Gives how many of its changes there was no room for.
static size_t add_module(Buffer *out, const Sides *sides, const ComparedModule *module) {
    size_t fitting = out->size;
    if (fitting >= MOST_BYTES) {
        return module->findings.count;
    }
    buffer_add(out, "\n### ");
    add_code(out, module->name);
    buffer_format(out, ": %s\n\n", impact_name(module->impact));
    size_t left_out = 0;
    for (int impact = (int)module->impact; impact >= IMPACT_NONE; impact--) {
        VECTOR_EACH (finding, &module->findings) {
            if ((int)finding->change.impact != impact) {
                continue;
            }
            add_finding(out, sides, finding);
            if (out->size <= MOST_BYTES) {
                fitting = out->size;
            } else {
                left_out++;
                buffer_truncate(out, fitting);
            }
        }
    }
    return left_out;
}

static void add_label(Buffer *out, const Side *side) {
    (side->snapshot != NULL && side->snapshot->is_working_tree ? buffer_add
                                                               : add_code)(out, side->label);
}

// The gravest come first, so that what is cut matters least.
void comparison_print_markdown(const Comparison *comparison) {
    const Sides *sides = &comparison->sides;
    Buffer out = {.arena = comparison->arena};
    buffer_format(&out, "## Impact on the models: %s\n\nFrom ", impact_name(comparison->impact));
    add_label(&out, &sides->old);
    buffer_add(&out, " to ");
    add_label(&out, &sides->new);
    buffer_format(&out, ": %s.\n", comparison_tally(out.arena, comparison));
    VECTOR_EACH (note, &sides->notes) {
        buffer_add(&out, "\nNote: ");
        add_sentence(&out, *note);
        buffer_add(&out, ".\n");
    }
    size_t left_out = 0;
    for (Impact impact = IMPACT_BREAKING; impact > IMPACT_NONE; impact--) {
        VECTOR_EACH (module, &comparison->modules) {
            if (module->impact == impact) {
                left_out += left_out > 0 ? module->findings.count : add_module(&out, sides, module);
            }
        }
    }
    if (left_out > 0) {
        buffer_format(&out,
                      "\nThere is no room for %zu more change%s; `qvrbuild diff` lists all.\n",
                      left_out, text_plural(left_out));
    }
    report_print(comparison->report, buffer_bytes(&out));
}
