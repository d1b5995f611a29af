// 0.65: static parameters, and their arguments, go in square brackets before the others.
#include "base/buffer.h"
#include "migrate/source/late/changes.h"
#include "migrate/source/late/rewrite.h"

typedef struct {
    bool *is_static; // of each parameter
    size_t count, static_count;
} Header;

static void square(Module *module, const Node *list) {
    edits_replace(module->crossing->edits, late_token(module, list->first)->span, "[");
    edits_replace(module->crossing->edits, late_token(module, list->last)->span, "]");
}

// A list with an item on each line is split by lines, so that each comment stays with its item.
static bool is_by_lines(const Module *module, const Node *list) {
    LATE_EACH_ITEM (item, list) {
        if (!late_starts_line(module, item->first) || !late_token_is(module, item->last + 1, ",")) {
            return false;
        }
    }
    return late_starts_line(module, list->last);
}

// The end of the line that a token ends, past any comment that goes on over more lines.
static uint32_t end_after(const Module *module, uint32_t token) {
    SyntaxFile comments = {0};
    Lexer lexer = {module->arena, module->text, &comments};
    return lexer_token_at(&lexer, late_token(module, token)->span.end).span.end;
}

static void move_lines(Module *module, const Node *list, const Header *header) {
    Edits *edits = module->crossing->edits;
    Buffer lines = {.arena = module->arena};
    uint32_t start = end_after(module, list->first);
    for (size_t i = 0; i < header->count; i++) {
        uint32_t end = end_after(module, late_item(list, i)->last + 1);
        if (header->is_static[i]) {
            buffer_add_bytes(&lines, module->text.data + start, end - start);
            edits_delete(edits, (Span){start, end});
        }
        start = end;
    }
    edits_insert(edits, list->span.start, "[\n%s%s]", buffer_text(&lines),
                 late_indentation(module, list->last));
}

static void move_items(Module *module, const Statement *statement, const Node *list,
                       const Header *header) {
    Buffer items = {.arena = module->arena};
    for (size_t i = 0; i < header->count; i++) {
        if (header->is_static[i]) {
            buffer_format(&items, "%s%s", items.size > 0 ? ", " : "",
                          late_text_of(module, late_item(list, i)));
        }
    }
    edits_insert(module->crossing->edits, list->span.start, "[%s]", buffer_text(&items));
    late_remove_items(module, statement, list, header->is_static);
}

static void split(Module *module, const Statement *statement, const Node *list,
                  const Header *header) {
    if (header->static_count == header->count) {
        square(module, list);
    } else if (is_by_lines(module, list)) {
        move_lines(module, list, header);
    } else {
        move_items(module, statement, list, header);
    }
}

// `Real` and `Nat` stay, since `[n : Nat]` is a new thing, a static extent.
static Header *read_header(Module *module, const Statement *program) {
    Header *header = ARENA_MAKE(module->arena, Header, .count = late_count(program->parameters));
    header->is_static = ARENA_ARRAY(module->arena, bool, header->count);
    const Node *bare = NULL;
    size_t typed_count = 0;
    for (size_t i = 0; i < header->count; i++) {
        const Node *parameter = late_item(program->parameters, i);
        const Node *type = parameter->right;
        header->is_static[i] = type != NULL && text_among(type->text, "FinSet Space Object Mor");
        header->static_count += header->is_static[i];
        typed_count += type != NULL && !header->is_static[i];
        bare = bare == NULL && type == NULL ? parameter : bare;
    }
    if (bare != NULL && typed_count > 0) {
        diagnose_error(module->crossing->diagnostics, bare->span, "parameter-untyped",
                       "from Quivers 0.65 a program's parameters all have types, or none has; give "
                       "`%s` one",
                       bare->text);
    }
    return header;
}

static void split_calls(Module *module, const Map *headers, const Statement *statement,
                        const Node *node) {
    const Header *header = node->kind == NODE_CALL ? map_get(headers, node->left->text) : NULL;
    if (header != NULL && node->statics == NULL) {
        size_t count = late_count(node->right);
        if (count != header->count) {
            diagnose_error(module->crossing->diagnostics, node->right->span, "argument-count",
                           "`%s` takes %zu argument%s, but is given %zu", node->left->text,
                           header->count, text_plural(header->count), count);
            return;
        }
        split(module, statement, node->right, header);
        if (header->static_count == count) {
            edits_insert(module->crossing->edits, node->span.end, "()");
        }
        return;
    }
    if (node->left != NULL) {
        split_calls(module, headers, statement, node->left);
    }
    LATE_EACH (item, node->items) {
        split_calls(module, headers, statement, item);
    }
    if (node->right != NULL) {
        split_calls(module, headers, statement, node->right);
    }
}

// A computation may call a program that is declared after it.
static Map split_headers(Module *module) {
    Map headers = {0};
    LATE_EACH (statement, module->statements) {
        if (statement->parameters == NULL || statement->parent != NULL) {
            continue;
        }
        if (statement->form == FORM_RULE || statement->form == FORM_SCHEMA) {
            square(module, statement->parameters);
        } else if (statement->form == FORM_PROGRAM) {
            const Header *header = read_header(module, statement);
            if (header->static_count > 0) {
                split(module, statement, statement->parameters, header);
                map_put(module->arena, &headers, statement->name->text, header);
            }
        }
    }
    return headers;
}

void late_split_static_parameters(Crossing *crossing) {
    Module *module = late_read(crossing);
    Map headers = split_headers(module);
    LATE_EACH (statement, module->statements) {
        Form form = statement->form;
        if (headers.count > 0 && statement->value != NULL &&
            (late_is_draw(statement) || form == FORM_CALL || form == FORM_MORPHISM ||
             form == FORM_DEFINE || form == FORM_EXPORT)) {
            split_calls(module, &headers, statement, statement->value);
        }
    }
}

// The step `data x : T` was in no release, only between two.
void late_move_data_steps(Crossing *crossing) {
    Module *module = late_read(crossing);
    LATE_EACH (program, module->statements) {
        if (program->form != FORM_PROGRAM) {
            continue;
        }
        Buffer added = {.arena = module->arena};
        LATE_EACH (step, program->body) {
            if (step->form != FORM_DATA) {
                continue;
            }
            const char *parameter = text_format(module->arena, "%s : %s", step->name->text,
                                                late_text_of(module, step->value));
            late_remove_statement(module, step);
            if (late_count(program->parameters) > 0) {
                late_append_item(module, program->parameters, parameter);
            } else {
                buffer_format(&added, "%s%s", added.size > 0 ? ", " : "", parameter);
            }
        }
        if (added.size > 0 && program->parameters != NULL) {
            edits_insert(crossing->edits, program->parameters->span.start + 1, "%s",
                         buffer_text(&added));
        } else if (added.size > 0) {
            edits_insert(crossing->edits, program->name->span.end, "(%s)", buffer_text(&added));
        }
    }
}
