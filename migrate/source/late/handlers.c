// 0.68: a handler must introduce what its clauses perform. A row must be exactly that of its body,
// so whatever a handler gains goes on to the computations that install it, and to their callers.
#include "base/buffer.h"
#include "migrate/source/late/changes.h"
#include "migrate/source/late/rewrite.h"

typedef struct Performer Performer;

// A line that calls or installs a performer.
typedef struct {
    Performer *user;
    const Statement *line;
} Mention;

// A handler or a computation.
struct Performer {
    const Statement *declaration;
    uint32_t row; // the token of its `{`, or 0 if a handler has no `introduces`
    Map instances;
    Texts added;
    VECTOR(Mention) mentions;
};

typedef struct {
    Performer *performer;
    const char *instance;
    bool is_new;
} Request;

typedef struct {
    Module *module;
    VECTOR(Performer *) performers;
    Map handlers, computations;
    VECTOR(Request) pending;
} Closure;

static void perform(Closure *closure, Performer *performer, const char *instance, bool is_new) {
    Arena *arena = closure->module->arena;
    if (map_get(&performer->instances, instance) == NULL) {
        map_put(arena, &performer->instances, instance, instance);
        VECTOR_PUSH(arena, &closure->pending, (Request){performer, instance, is_new});
        if (is_new) {
            VECTOR_PUSH(arena, &performer->added, instance);
        }
    }
}

static void declare(Closure *closure, const Statement *declaration) {
    Module *module = closure->module;
    bool is_handler = declaration->form == FORM_HANDLER;
    const Node *row = is_handler ? late_option(declaration, "introduces") : declaration->value;
    Performer *performer = ARENA_MAKE(module->arena, Performer, .declaration = declaration);
    VECTOR_PUSH(module->arena, &closure->performers, performer);
    map_put(module->arena, is_handler ? &closure->handlers : &closure->computations,
            declaration->name->text, performer);
    if (row == NULL || !late_token_is(module, row->last, "}")) {
        return;
    }
    performer->row = late_token(module, row->last)->partner;
    for (uint32_t at = performer->row + 1; at < row->last && !late_token_is(module, at, "|");
         at++) {
        if (late_token(module, at)->kind == TOKEN_NAME) {
            perform(closure, performer, late_token(module, at)->text, false);
        }
    }
}

// `handle NAME with HANDLER`
static Performer *handler_at(const Closure *closure, const Statement *line) {
    return late_token_is(closure->module, line->first, "handle") && line->end > line->first + 3
               ? map_get(&closure->handlers, late_token(closure->module, line->first + 3)->text)
               : NULL;
}

// Whether a request at a line is answered inside its declaration.
static bool is_handled(const Closure *closure, const Statement *line, const char *instance) {
    const Module *module = closure->module;
    for (const Statement *outer = line->parent; outer->parent != NULL; outer = outer->parent) {
        const Performer *handler = handler_at(closure, outer);
        bool is_total = handler == NULL ||
                        !late_is_name(late_option(handler->declaration, "coverage"), "partial");
        if (late_token_is(module, outer->first, "handle")
                ? is_total && late_token_is(module, outer->first + 1, instance)
                : late_token_is(module, outer->first, "with") &&
                      late_token_is(module, outer->first + 2, instance)) {
            return true;
        }
    }
    return false;
}

static void read_line(Closure *closure, Performer *user, const Statement *line) {
    Module *module = closure->module;
    Performer *used = line->form == FORM_CALL ? map_get(&closure->computations, line->value->text)
                                              : handler_at(closure, line);
    if (used != NULL) {
        VECTOR_PUSH(module->arena, &used->mentions, (Mention){user, line});
    }
    for (uint32_t at = line->first; user->declaration->form == FORM_HANDLER && at + 2 < line->end;
         at++) {
        const char *instance = late_token(module, at + 1)->text;
        if (late_token_is(module, at, "perform") && late_token_is(module, at + 2, ".") &&
            !is_handled(closure, line, instance)) {
            perform(closure, user, instance, true);
        }
    }
    LATE_EACH (inner, line->body) {
        read_line(closure, user, inner);
    }
}

// The row of a computation already has all that was declared before.
static void propagate(Closure *closure) {
    for (size_t i = 0; i < closure->pending.count; i++) {
        Request request = closure->pending.items[i];
        VECTOR_EACH (mention, &request.performer->mentions) {
            if ((request.is_new || mention->user->declaration->form == FORM_HANDLER) &&
                !is_handled(closure, mention->line, request.instance)) {
                perform(closure, mention->user, request.instance, true);
            }
        }
    }
}

static void write_additions(Module *module, const Performer *performer) {
    Buffer names = {.arena = module->arena};
    LATE_EACH (instance, performer->added) {
        buffer_format(&names, "%s%s", names.size > 0 ? ", " : "", instance);
    }
    const Statement *declaration = performer->declaration;
    if (performer->row == 0) {
        late_add_option(module, declaration, late_span_of(module, declaration).end,
                        text_format(module->arena, "introduces=!{%s}", buffer_text(&names)));
        return;
    }
    const Lexeme *opener = late_token(module, performer->row);
    const char *separator = opener[1].kind == TOKEN_NAME     ? ", "
                            : late_same(opener[1].text, "|") ? " "
                                                             : "";
    edits_insert(module->crossing->edits, opener->span.end, "%s%s", buffer_text(&names), separator);
}

void late_introduce_effects(Crossing *crossing) {
    Closure closure = {.module = late_read(crossing)};
    LATE_EACH (statement, closure.module->statements) {
        if (statement->form == FORM_HANDLER || statement->form == FORM_COMPUTATION) {
            declare(&closure, statement);
        }
    }
    LATE_EACH (performer, closure.performers) {
        LATE_EACH (line, performer->declaration->body) {
            read_line(&closure, performer, line);
        }
    }
    propagate(&closure);
    LATE_EACH (performer, closure.performers) {
        if (performer->added.count > 0) {
            write_additions(closure.module, performer);
        }
    }
}
