#include "migrate/diff/wording.h"

#include <stdlib.h>
#include <string.h>

#include "syntax/dump.h"

// In bytes.
enum { LONGEST_VALUE = 400, LONGEST_IN_MESSAGE = 80 };

const char *wording_noun(const Syntax *declaration) {
    return declaration->kind == SYNTAX_DEFINE ? "morphism" : syntax_kind_name(declaration->kind);
}

// Each run of spaces and control characters becomes one space.
static const char *one_line(Arena *arena, Bytes source, Span span) {
    Buffer text = {.arena = arena};
    for (size_t i = span.start; i < span.end && i < source.size; i++) {
        unsigned char byte = (unsigned char)source.data[i];
        if (text.size >= LONGEST_VALUE && (byte & 0xC0) != 0x80) {
            buffer_add(&text, " ...");
            break;
        }
        if (byte > ' ' && byte != 0x7F) {
            buffer_add_character(&text, (char)byte);
        } else if (text.size > 0 && text.data[text.size - 1] != ' ') {
            buffer_add_character(&text, ' ');
        }
    }
    if (text.size > 0 && text.data[text.size - 1] == ' ') {
        buffer_truncate(&text, text.size - 1);
    }
    return buffer_text(&text);
}

const char *wording_quote(Arena *arena, Bytes source, const Syntax *node) {
    if (node == NULL || node->kind == SYNTAX_NAME || node->kind == SYNTAX_INTEGER) {
        return node != NULL ? node->text : NULL;
    }
    if (node->kind == SYNTAX_RULE && node->rule.premises != NULL) {
        return one_line(arena, source, span_join(node->rule.premises->span, node->span));
    }
    if (node->kind != SYNTAX_FLOAT) {
        return one_line(arena, source, node->span);
    }
    Buffer text = {.arena = arena};
    buffer_add_number(&text, strtod(node->text, NULL));
    return buffer_text(&text);
}

static Span span_of_law(const Syntax *draw) {
    const Syntax *last = draw->draw.arguments != NULL ? draw->draw.arguments : draw->draw.callee;
    return span_join(draw->draw.callee->span, last->span);
}

static const char *step_name(const Wording *wording, const SourceEdit *edit) {
    const Syntax *step = edit->step;
    const Syntax *name = step->kind == SYNTAX_WORD ? step->word.spellings : step->slots[0];
    bool is_gone = edit->slot == EDIT_STEP && edit->new == NULL;
    return wording_quote(wording->arena, is_gone ? wording->old_source : wording->source, name);
}

static const char *line_subject(const Wording *wording, const Syntax *step, const char *name) {
    Arena *arena = wording->arena;
    switch (step->kind) {
    case SYNTAX_WORD:
        return text_format(arena, "the entry for %s", name);
    case SYNTAX_SECTION:
        return text_format(arena, "the %s", step->text);
    case SYNTAX_ENTRY:
        return text_format(arena, "the line `%s%s%s`", step->text != NULL ? step->text : "",
                           step->text != NULL && name != NULL ? " " : "", name != NULL ? name : "");
    case SYNTAX_CLAUSE:
        return text_format(arena, "the clause `%s`", name != NULL ? name : "return");
    case SYNTAX_RULE:
        return text_format(arena, "the rule `%s`", name);
    default:
        return text_format(arena, "the signature of `%s`", name);
    }
}

static const char *step_subject(const Wording *wording, const SourceEdit *edit) {
    Arena *arena = wording->arena;
    const Syntax *step = edit->step;
    if (step == wording->declaration) {
        return step->kind == SYNTAX_EXPORT || step->kind == SYNTAX_COMPOSITION
                   ? text_format(arena, "the %s", wording_noun(step))
                   : text_format(arena, "the %s `%s`", wording_noun(step), wording->name);
    }
    const char *name = step_name(wording, edit);
    switch (step->kind) {
    case SYNTAX_SAMPLE:
    case SYNTAX_MARGINALIZE:
        return text_format(arena, "the prior on `%s`", name);
    case SYNTAX_OBSERVE:
        return text_format(arena, "the likelihood of `%s`", name);
    case SYNTAX_SCORE:
        return text_format(arena, "the score `%s`", name);
    case SYNTAX_LET:
    case SYNTAX_BIND:
        if (name != NULL) {
            return text_format(arena, "the value of `%s`", name);
        }
        return step->binding.value->kind == SYNTAX_RESUME ? "the `resume`" : "an action";
    case SYNTAX_RETURN:
        return edit->clause != NULL ? "the result"
                                    : text_format(arena, "the result of `%s`", wording->name);
    case SYNTAX_HANDLE:
    case SYNTAX_WITH:
    case SYNTAX_IF:
    case SYNTAX_CASE:
        return text_format(arena, "the `%s`", syntax_kind_name(step->kind));
    default:
        return line_subject(wording, step, name);
    }
}

static const char *argument_noun(const char *keyword) {
    return text_equal(keyword, "low")    ? "lower bound"
           : text_equal(keyword, "high") ? "upper bound"
                                         : keyword;
}

// "the scale of the prior on `tau`".
static const char *subject_of(const Wording *wording, const SourceEdit *edit) {
    Arena *arena = wording->arena;
    const char *whole = step_subject(wording, edit);
    const char *slot =
        edit->slot < SYNTAX_SLOT_COUNT ? syntax_slot_name(edit->step->kind, edit->slot) : "value";
    if (edit->key != NULL && !text_equal(slot, "options")) {
        whole = edit->key[0] == '#'
                    ? text_format(arena, "argument %s of %s", edit->key + 1, whole)
                    : text_format(arena, "the %s of %s", argument_noun(edit->key), whole);
    } else if (edit->key != NULL) {
        whole = text_format(arena, "the option `%s` of %s", edit->key, whole);
    } else if (!text_among(slot, "value operand entries")) {
        whole = text_format(arena, "the %s of %s", slot, whole);
    }
    if (edit->clause == NULL || edit->clause == edit->step) {
        return whole;
    }
    const Syntax *name = edit->clause->clause.name;
    return text_format(arena, "%s in the clause `%s`", whole, name != NULL ? name->text : "return");
}

static const char *rule_of(const Wording *wording, const Syntax *step) {
    if (wording->declaration->kind == SYNTAX_HANDLER) {
        return "handler-changed";
    }
    switch (step->kind) {
    case SYNTAX_SAMPLE:
    case SYNTAX_MARGINALIZE:
        return "prior-changed";
    case SYNTAX_OBSERVE:
        return "likelihood-changed";
    case SYNTAX_SCORE:
        return "score-changed";
    case SYNTAX_RULE:
    case SYNTAX_SCHEMA:
        return "rule-changed";
    case SYNTAX_WORD:
        return "lexicon-changed";
    default:
        return step->kind <= SYNTAX_CASE ? "value-changed" : "declaration-changed";
    }
}

static bool can_be_quoted(const char *value) {
    return strlen(value) <= LONGEST_IN_MESSAGE && strchr(value, '`') == NULL;
}

static const char *quoted(Arena *arena, const char *value, const Syntax *node) {
    return syntax_is_number(node) ? value : text_format(arena, "`%s`", value);
}

static const char *fate_of(Arena *arena, const Change *change, const SourceEdit *edit) {
    const char *old = change->old_value;
    const char *new = change->new_value;
    if (old != NULL && new == NULL) {
        return "was removed";
    }
    if (old == NULL) {
        return edit->slot != EDIT_STEP && can_be_quoted(new)
                   ? text_format(arena, "is now %s", quoted(arena, new, edit->new))
                   : "is new";
    }
    if (text_equal(old, new) || !can_be_quoted(old) || !can_be_quoted(new)) {
        return "has changed";
    }
    return text_format(arena, "went from %s to %s", quoted(arena, old, edit->old),
                       quoted(arena, new, edit->new));
}

Change wording_of_edit(const Wording *wording, const SourceEdit *edit) {
    Arena *arena = wording->arena;
    Change change = {rule_of(wording, edit->step), IMPACT_REFIT, .is_in_old = edit->new == NULL};
    if (edit->slot == EDIT_LAW) {
        change.span = span_of_law(edit->step);
        change.old_value = one_line(arena, wording->old_source, span_of_law(edit->old_step));
        change.new_value = one_line(arena, wording->source, change.span);
    } else {
        change.span = (edit->new != NULL ? edit->new : edit->old)->span;
        change.old_value = wording_quote(arena, wording->old_source, edit->old);
        change.new_value = wording_quote(arena, wording->source, edit->new);
    }
    change.message =
        text_format(arena, "%s %s", subject_of(wording, edit), fate_of(arena, &change, edit));
    return change;
}
