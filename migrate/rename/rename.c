#include "migrate/rename/rename.h"

#include <ctype.h>
#include <string.h>

#include "base/suggestion.h"
#include "migrate/rename/bindings.h"

typedef struct {
    Arena *arena;
    RenameRequest request;
    Renamed *renamed;
    Diagnostics *diagnostics;
    LineTable lines;
    Mentions mentions;
    const Binding *binding;
    const char *mark;
    bool takes_loose; // names that may be made from it are taken to be so
} Renamer;

static const char *place_text(const Renamer *renamer, Span span) {
    Position at = line_table_find(&renamer->lines, span.start);
    return text_format(renamer->arena, "%zu:%zu", at.line, at.column);
}

// Choosing

static bool is_at_request(const Renamer *renamer, Span span) {
    RenameRequest request = renamer->request;
    if (request.line == 0) {
        return true;
    }
    Position at = line_table_find(&renamer->lines, span.start);
    return at.line == request.line &&
           (request.column == 0 ||
            (request.column >= at.column && request.column < at.column + span.end - span.start));
}

static void refuse_unknown(const Renamer *renamer) {
    RenameRequest request = renamer->request;
    Suggestion suggestion = {.typed = request.old};
    const Binding *elsewhere = NULL;
    VECTOR_EACH (each, &renamer->mentions) {
        if (each->span.start == each->binding->span.start) {
            suggestion_offer(&suggestion, each->binding->name);
        }
        if (elsewhere == NULL && text_equal(each->binding->name, request.old)) {
            elsewhere = each->binding;
        }
    }
    if (elsewhere != NULL) {
        diagnose_error(renamer->diagnostics, elsewhere->span, "rename-unknown",
                       "no binding `%s` is named where --at points; this one is at `--at %s`",
                       request.old, place_text(renamer, elsewhere->span));
    } else {
        diagnose_error(renamer->diagnostics, (Span){0}, "rename-unknown",
                       "this file neither binds `%s` nor reads it as an input%s", request.old,
                       suggestion_hint(renamer->arena, &suggestion));
    }
}

static bool choose(Renamer *renamer) {
    enum { MOST_LISTED = 8 };
    Buffer choices = {.arena = renamer->arena};
    Map listed = {0};
    VECTOR_EACH (each, &renamer->mentions) {
        const Binding *binding = each->binding;
        if (!text_equal(binding->name, renamer->request.old) ||
            !is_at_request(renamer, each->span)) {
            continue;
        }
        const char *key = text_format(renamer->arena, "%zu", binding->number);
        if (map_get(&listed, key) == NULL && listed.count < MOST_LISTED) {
            buffer_format(&choices, "%s`--at %s` for the %s", listed.count > 0 ? ", " : "",
                          place_text(renamer, each->span), binding->noun);
        }
        map_put(renamer->arena, &listed, key, binding);
        renamer->binding = renamer->binding != NULL ? renamer->binding : binding;
    }
    if (listed.count == 0) {
        refuse_unknown(renamer);
    } else if (listed.count > 1) {
        diagnose_error(renamer->diagnostics, renamer->binding->span, "rename-ambiguous",
                       "%zu bindings are called `%s`; add %s%s", listed.count, renamer->request.old,
                       buffer_text(&choices),
                       listed.count > MOST_LISTED ? ", or another place" : "");
    }
    return listed.count == 1;
}

static bool is_identifier(const char *name) {
    bool is = name[0] != '\0' && !is_digit(name[0]) && !text_equal(name, "_");
    for (const char *at = name; *at != '\0'; at++) {
        is &= *at == '_' || (*at > 0 && isalnum(*at));
    }
    return is;
}

static bool may_rename(const Renamer *renamer) {
    const Binding *binding = renamer->binding;
    const Binding *source = binding->derivation.source;
    if (!is_identifier(renamer->request.new)) {
        diagnose_error(renamer->diagnostics, binding->span, "rename-illegal",
                       "wanted a name of ASCII letters, digits and `_` that starts with no digit "
                       "and is not `_` alone, found `%s`",
                       renamer->request.new);
        return false;
    }
    if (source != NULL && !binding->derivation.is_loose) {
        diagnose_error(renamer->diagnostics, binding->span, "rename-implied",
                       "`%s` is named after the %s `%s`; rename that, or give the program "
                       "parameters",
                       binding->name, source->noun, source->name);
        return false;
    }
    return true;
}

// Rewriting

static bool follows(const Renamer *renamer, const Binding *binding) {
    return binding->derivation.source == renamer->binding &&
           (renamer->takes_loose || !binding->derivation.is_loose);
}

static Edits edits_to(const Renamer *renamer, const char *name, const char *mark) {
    Edits edits = {.arena = renamer->arena};
    const char *lowered = text_lower(renamer->arena, name);
    VECTOR_EACH (each, &renamer->mentions) {
        bool is_own = each->binding == renamer->binding;
        if (is_own || follows(renamer, each->binding)) {
            Span span = {each->span.start,
                         each->span.start + (uint32_t)strlen(renamer->request.old)};
            edits_replace(&edits, span, "%s%s",
                          !is_own && each->binding->derivation.is_lowered ? lowered : name, mark);
        }
    }
    return edits;
}

static Checked rewrite(const Renamer *renamer, Arena *arena, const char *name, const char *mark,
                       const OffsetMap **map) {
    Edits edits = edits_to(renamer, name, mark);
    return checked_of(arena, edits_apply(&edits, renamer->renamed->before.text, map),
                      renamer->request.lexicons);
}

// As it would read without the mark, and placed in the old text.
static Diagnostic first_error(const Renamer *renamer, Checked *checked, const OffsetMap *map) {
    const Diagnostic *error = diagnostics_first_error(&checked->diagnostics);
    Buffer message = {.arena = renamer->arena};
    const char *rest = error->message;
    for (const char *mark; (mark = strstr(rest, renamer->mark)) != NULL;
         rest = mark + strlen(renamer->mark)) {
        buffer_add_bytes(&message, rest, (size_t)(mark - rest));
    }
    buffer_add(&message, rest);
    return (Diagnostic){SEVERITY_ERROR, error->code, buffer_text(&message),
                        offset_map_back(map, error->span)};
}

// Whether the mentions are all that the name has to do with. If not, `fault` says where it shows.
static bool is_whole(const Renamer *renamer, Diagnostic *fault) {
    Arena scratch = {0};
    const OffsetMap *map = NULL;
    Checked marked = rewrite(renamer, &scratch, renamer->request.old, renamer->mark, &map);
    bool passes = gate_sees_only_marks(&renamer->renamed->before, &marked, renamer->mark, true);
    *fault = marked.module == NULL ? first_error(renamer, &marked, map)
                                   : (Diagnostic){.message = "the module would be another",
                                                  .span = renamer->binding->span};
    arena_free(&scratch);
    return passes;
}

static bool settle_mentions(Renamer *renamer) {
    bool has_loose = false;
    VECTOR_EACH (each, &renamer->mentions) {
        has_loose |= each->binding->derivation.source == renamer->binding &&
                     each->binding->derivation.is_loose;
    }
    Diagnostic fault;
    if (is_whole(renamer, &fault)) {
        return true;
    }
    renamer->takes_loose = true;
    if (has_loose && is_whole(renamer, &fault)) {
        return true;
    }
    diagnose_error(renamer->diagnostics, fault.span, "rename-implied",
                   "the name of the %s `%s` also counts where it is not written as a name, as in a "
                   "string, a lexicon file or a default; under any other, %s",
                   renamer->binding->noun, renamer->binding->name, fault.message);
    return false;
}

// Capture

static bool refuse_capture(const Renamer *renamer, Span span, const char *why) {
    diagnose_error(renamer->diagnostics, span, "rename-captures",
                   "the %s `%s` cannot be called `%s`: %s", renamer->binding->noun,
                   renamer->request.old, renamer->request.new, why);
    return false;
}

static bool is_renamed(const Renamer *renamer, const Binding *binding) {
    return binding == renamer->binding || follows(renamer, binding);
}

// The gate would refuse most of these too, but it has no place to show, and does not see what is
// never elaborated. Each binding must keep just its own mentions.
static bool keeps_bindings(const Renamer *renamer) {
    Arena *arena = renamer->arena;
    const Renamed *renamed = renamer->renamed;
    Mentions before = renamer->mentions;
    Mentions after = mentions_find(arena, &renamed->after.syntax, renamed->after.module);
    Map partners = {0};
    for (size_t i = 0; i < before.count || i < after.count; i++) {
        Span span = i < after.count ? offset_map_back(renamed->map, after.items[i].span)
                                    : (Span){UINT32_MAX, UINT32_MAX};
        if (i == before.count || span.start < before.items[i].span.start) {
            return refuse_capture(renamer, span, "this would then mean it");
        }
        const Mention *old = &before.items[i];
        if (span.start > old->span.start) {
            return refuse_capture(renamer, old->span, "here that is a word of the language");
        }
        const char *old_key = text_format(arena, "<%zu", old->binding->number);
        const char *new_key = text_format(arena, ">%zu", after.items[i].binding->number);
        const Binding *holder = map_get(&partners, new_key);
        const Binding *heir = map_get(&partners, old_key);
        if (holder != NULL && holder != old->binding) {
            const Binding *other = is_renamed(renamer, holder) ? old->binding : holder;
            return refuse_capture(renamer, old->span,
                                  text_format(arena, "here it would be one with the %s `%s` of %s",
                                              other->noun, other->name,
                                              place_text(renamer, other->span)));
        }
        if (heir != NULL && heir != after.items[i].binding) {
            return refuse_capture(renamer, old->span, "this would then mean something else");
        }
        map_put(arena, &partners, new_key, old->binding);
        map_put(arena, &partners, old_key, after.items[i].binding);
    }
    return true;
}

static bool is_same_module(const Renamer *renamer) {
    Renamed *renamed = renamer->renamed;
    if (renamed->after.module == NULL) {
        Diagnostic error = first_error(renamer, &renamed->after, renamed->map);
        return refuse_capture(renamer, error.span, diagnostic_quoted(renamer->arena, &error));
    }
    if (!keeps_bindings(renamer)) {
        return false;
    }
    Arena scratch = {0};
    Checked marked =
        rewrite(renamer, &scratch, renamer->request.new, renamer->mark, &(const OffsetMap *){NULL});
    bool passes = gate_sees_only_marks(&renamed->after, &marked, renamer->mark, false);
    arena_free(&scratch);
    if (!passes) {
        return refuse_capture(
            renamer, renamer->binding->span,
            "it, or a name made from it, would meet one that is implied or hidden");
    }
    const QiecRule *rule = gate_find_rekeyed(&renamed->before, &renamed->after);
    return rule == NULL ||
           refuse_capture(renamer, rule->span,
                          "the keys of this rule's weights go by the order of its variables' "
                          "names, which would change");
}

// What is said of a rename that goes ahead

static bool is_unchecked(const Renamer *renamer, const Syntax *declaration) {
    const char *name = declaration->slots[0]->text;
    bool is = declaration->kind == SYNTAX_INTERPRET || declaration->kind >= SYNTAX_RELATION;
    VECTOR_EACH (withheld, &renamer->renamed->before.module->withheld) {
        is |= text_equal(withheld->name, name);
    }
    return is;
}

static void warn(const Renamer *renamer) {
    const Renamed *renamed = renamer->renamed;
    Map known = {0};
    VECTOR_EACH (old, &renamed->before.diagnostics.list) {
        map_put(renamer->arena, &known,
                text_format(renamer->arena, "%s %u", old->code, old->span.start), old);
    }
    VECTOR_EACH (each, &renamed->after.diagnostics.list) {
        Diagnostic warning = *each;
        warning.span = offset_map_back(renamed->map, each->span);
        if (map_get(&known, text_format(renamer->arena, "%s %u", each->code, warning.span.start)) ==
            NULL) {
            diagnostics_add(renamer->diagnostics, warning);
        }
    }
    size_t next = 0;
    SYNTAX_EACH (declaration, renamed->before.syntax.declarations) {
        size_t first = next;
        while (next < renamed->places.count &&
               renamed->places.items[next].start < declaration->span.end) {
            next++;
        }
        if (next > first && is_unchecked(renamer, declaration)) {
            diagnose_warning(renamer->diagnostics, renamed->places.items[first], "rename-unchecked",
                             "this is renamed too, but nothing checks it, since its declaration "
                             "reaches a form that is in no release");
        }
    }
}

bool rename_binding(Arena *arena, Bytes source, RenameRequest request, Renamed *renamed,
                    Diagnostics *diagnostics) {
    *renamed = (Renamed){.before = checked_of(arena, source, request.lexicons)};
    if (renamed->before.module == NULL) {
        VECTOR_EACH (each, &renamed->before.diagnostics.list) {
            diagnostics_add(diagnostics, *each);
        }
        return false;
    }
    Renamer renamer = {arena,
                       request,
                       renamed,
                       diagnostics,
                       line_table_build(arena, source),
                       mentions_find(arena, &renamed->before.syntax, renamed->before.module),
                       .mark = gate_mark(arena, source, request.new)};
    if (!choose(&renamer) || !may_rename(&renamer) || !settle_mentions(&renamer)) {
        return false;
    }
    renamed->noun = renamer.binding->noun;
    renamed->after = rewrite(&renamer, arena, request.new, "", &renamed->map);
    Edits edits = edits_to(&renamer, request.new, "");
    VECTOR_EACH (edit, &edits.list) {
        VECTOR_PUSH(arena, &renamed->places, edit->span);
    }
    if (!is_same_module(&renamer)) {
        return false;
    }
    warn(&renamer);
    return true;
}

// Settings. The two modules are the same, so what has one position in both is one thing.

const char *renamed_entry(const Renamed *renamed, const char *entry) {
    const QiecModule *before = renamed->before.module;
    const QiecModule *after = renamed->after.module;
    for (size_t i = 0; i < before->computations.count; i++) {
        if (text_equal(before->computations.items[i]->name, entry)) {
            return after->computations.items[i]->name;
        }
    }
    for (size_t i = 0; i < before->withheld.count; i++) {
        if (text_equal(before->withheld.items[i].name, entry)) {
            return after->withheld.items[i].name;
        }
    }
    for (size_t i = 0; i < renamed->before.tensors.list.count; i++) {
        if (text_equal(renamed->before.tensors.list.items[i]->name, entry)) {
            return renamed->after.tensors.list.items[i]->name;
        }
    }
    return entry;
}

const char *renamed_let(const Renamed *renamed, const char *entry, const char *let) {
    const QiecComputation *before = qiec_find_entry(renamed->before.module, entry);
    const QiecComputation *after = qiec_find_entry(
        renamed->after.module, entry != NULL ? renamed_entry(renamed, entry) : NULL);
    for (size_t i = 0; before != NULL && i < before->body.count; i++) {
        const QiecVariable *variable = before->body.items[i].variable;
        if (variable != NULL && text_equal(variable->name, let)) {
            return after->body.items[i].variable->name;
        }
    }
    return let;
}
