#include "migrate/source/late/rewrite.h"

#include "base/buffer.h"

// Reading

Node *late_pair(const Node *list, const char *key) {
    LATE_EACH_ITEM (item, list) {
        if (item->kind == NODE_PAIR && late_same(item->text, key)) {
            return item;
        }
    }
    return NULL;
}

Node *late_option(const Statement *statement, const char *key) {
    const Node *pair = late_pair(statement->options, key);
    return pair != NULL ? pair->right : NULL;
}

const char *late_role(const Statement *morphism) {
    const Node *role = late_option(morphism, "role");
    return role != NULL ? role->text : "kernel";
}

Statement *late_declaration_of(const Module *module, const Node *name) {
    Statement *found = map_get(&module->callees, name->text);
    const char *suffix = found == NULL ? strrchr(name->text, '_') : NULL;
    if (suffix == NULL || suffix[1] == '\0' ||
        suffix[1 + strspn(suffix + 1, "0123456789")] != '\0') {
        return found;
    }
    const char *stem = text_copy(module->arena, name->text, (size_t)(suffix - name->text));
    found = map_get(&module->callees, stem);
    return found != NULL && late_option(found, "replicate") != NULL ? found : NULL;
}

Nodes late_names_in(Module *module, Node *value) {
    Nodes names = {0};
    if (value != NULL && value->kind == NODE_NAME) {
        VECTOR_PUSH(module->arena, &names, value);
    }
    return value != NULL && value->kind == NODE_LIST ? value->items : names;
}

void late_walk(Module *module, Node *node, void (*visit)(Module *module, Node *node)) {
    if (node != NULL) {
        visit(module, node);
        late_walk(module, node->left, visit);
        LATE_EACH (item, node->items) {
            late_walk(module, item, visit);
        }
        late_walk(module, node->right, visit);
    }
}

void late_walk_morphisms(Module *module, void (*visit)(Module *module, Node *node)) {
    LATE_EACH (statement, module->statements) {
        Form form = statement->form;
        if (form == FORM_MORPHISM || form == FORM_DEFINE || form == FORM_EXPORT) {
            late_walk(module, statement->value, visit);
        }
    }
}

const char *late_text_of(const Module *module, const Node *node) {
    Buffer text = {.arena = module->arena};
    for (uint32_t at = node->first; at <= node->last; at++) {
        const Lexeme *token = late_token(module, at);
        if (at > node->first && token[-1].span.end < token->span.start && token[-1].partner < at &&
            strchr(",)]}", token->text[0]) == NULL) {
            buffer_add(&text, " ");
        }
        buffer_add(&text, token->text);
    }
    return buffer_text(&text);
}

uint32_t late_line_start(const Module *module, uint32_t token) {
    uint32_t offset = late_token(module, token)->line_start;
    while (offset > 0 && module->text.data[offset - 1] != '\n') {
        offset--;
    }
    return offset > 0 ? offset : (uint32_t)byte_order_mark_size(module->text);
}

static uint32_t skip_spaces(const Module *module, uint32_t offset) {
    while (offset < module->text.size &&
           (module->text.data[offset] == ' ' || module->text.data[offset] == '\t')) {
        offset++;
    }
    return offset;
}

static uint32_t back_over_spaces(const Module *module, uint32_t offset) {
    while (offset > 0 &&
           (module->text.data[offset - 1] == ' ' || module->text.data[offset - 1] == '\t')) {
        offset--;
    }
    return offset;
}

const char *late_indentation(const Module *module, uint32_t token) {
    uint32_t start = late_line_start(module, token);
    return text_copy(module->arena, module->text.data + start, skip_spaces(module, start) - start);
}

bool late_starts_line(const Module *module, uint32_t token) {
    return late_token(module, token)->line_start == late_token(module, token)->span.start;
}

uint32_t late_line_end(const Module *module, uint32_t offset) {
    const char *data = module->text.data;
    const char *feed = memchr(data + offset, '\n', module->text.size - offset);
    uint32_t end = (uint32_t)(feed != NULL ? (size_t)(feed - data) : module->text.size);
    return end > offset && data[end - 1] == '\r' ? end - 1 : end;
}

// Each name maps to the last number that was tried after it.
static void note_spelling(Module *module, const char *name) {
    map_put(module->arena, &module->spellings, name, ARENA_MAKE(module->arena, size_t, 1));
}

const char *late_fresh_name(Module *module, const char *stem) {
    if (module->spellings.count == 0) {
        VECTOR_EACH (token, &module->tokens) {
            if (token->kind == TOKEN_NAME) {
                note_spelling(module, token->text);
            }
        }
    }
    size_t *number = map_get(&module->spellings, stem);
    const char *name = stem;
    while (number != NULL && map_get(&module->spellings, name) != NULL) {
        name = text_format(module->arena, "%s%zu", stem, ++*number);
    }
    note_spelling(module, name);
    return name;
}

// Editing

// The index of the first comment that starts at or after an offset.
static size_t comment_from(const Module *module, uint32_t offset) {
    size_t low = 0;
    for (size_t high = module->file.comments.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (module->file.comments.items[middle].start < offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool has_comment(const Module *module, Span span) {
    size_t index = comment_from(module, span.start);
    return index < module->file.comments.count &&
           module->file.comments.items[index].start < span.end;
}

uint32_t late_end_of(const Module *module, const Statement *statement) {
    uint32_t offset = late_token(module, statement->end)->span.start;
    return module->text.data[offset - 1] == '\r' ? offset - 1 : offset;
}

void late_replace(Module *module, const Statement *statement, Span span, const char *text) {
    Edits *edits = module->crossing->edits;
    edits_replace(edits, span, "%s", text);
    const Span *comments = module->file.comments.items;
    const char *indentation = NULL;
    for (size_t i = comment_from(module, span.start);
         i < module->file.comments.count && comments[i].start < span.end; i++) {
        indentation =
            indentation != NULL ? indentation : late_indentation(module, statement->first);
        edits_insert(edits, late_end_of(module, statement), "\n%s%.*s", indentation,
                     (int)(comments[i].end - comments[i].start),
                     module->text.data + comments[i].start);
    }
}

// A span with the spaces after it; or its whole line, if it is alone there.
static Span with_blanks(const Module *module, Span span) {
    const char *data = module->text.data;
    uint32_t start = back_over_spaces(module, span.start);
    uint32_t end = skip_spaces(module, span.end);
    uint32_t feed = end < module->text.size && data[end] == '\r' ? end + 1 : end;
    bool starts_line = start == byte_order_mark_size(module->text) || data[start - 1] == '\n';
    if (starts_line && feed < module->text.size && data[feed] == '\n' &&
        !has_comment(module, span)) {
        return (Span){start, feed + 1};
    }
    return (Span){span.start, end};
}

void late_remove_statement(Module *module, const Statement *statement) {
    late_replace(module, statement, with_blanks(module, late_span_of(module, statement)), "");
}

void late_remove_items(Module *module, const Statement *statement, const Node *list,
                       const bool *is_removed) {
    size_t kept_end = late_count(list);
    while (kept_end > 0 && is_removed[kept_end - 1]) {
        kept_end--;
    }
    if (kept_end == 0) {
        Span span = {back_over_spaces(module, list->span.start), list->span.end};
        late_replace(module, statement, span, "");
        return;
    }
    // On one line, the items at the end go with the comma before them.
    bool is_spread = late_starts_line(module, list->first + 1);
    for (size_t i = 0; i < (is_spread ? late_count(list) : kept_end); i++) {
        const Node *item = late_item(list, i);
        if (is_removed[i]) {
            uint32_t last = item->last + late_token_is(module, item->last + 1, ",");
            Span span = {item->span.start, late_token(module, last)->span.end};
            late_replace(module, statement, with_blanks(module, span), "");
        }
    }
    if (!is_spread && kept_end < late_count(list)) {
        Span tail = {late_token(module, late_item(list, kept_end - 1)->last + 1)->span.start,
                     late_token(module, list->last - 1)->span.end};
        late_replace(module, statement, tail, "");
    }
}

static void filter_options(Module *module, const Statement *statement, const char *keys,
                           bool removes_those) {
    bool *is_removed = NULL;
    for (size_t i = 0; i < late_count(statement->options); i++) {
        if (text_among(late_item(statement->options, i)->text, keys) == removes_those) {
            if (is_removed == NULL) {
                is_removed = ARENA_ARRAY(module->arena, bool, late_count(statement->options));
            }
            is_removed[i] = true;
        }
    }
    if (is_removed != NULL) {
        late_remove_items(module, statement, statement->options, is_removed);
    }
}

void late_remove_options(Module *module, const Statement *statement, const char *keys) {
    filter_options(module, statement, keys, true);
}

void late_keep_options(Module *module, const Statement *statement, const char *keys) {
    filter_options(module, statement, keys, false);
}

void late_append_item(Module *module, const Node *list, const char *item) {
    Edits *edits = module->crossing->edits;
    const Node *last = late_item(list, late_count(list) - 1);
    if (!late_starts_line(module, list->first + 1)) {
        edits_insert(edits, last->span.end, ", %s", item);
        return;
    }
    const char *indentation = late_indentation(module, last->first);
    if (late_token_is(module, last->last + 1, ",") && late_starts_line(module, list->last)) {
        edits_insert(edits, late_line_start(module, list->last), "%s%s,\n", indentation, item);
    } else {
        edits_insert(edits, last->span.end, ",\n%s%s", indentation, item);
    }
}

void late_add_option(Module *module, const Statement *statement, uint32_t offset,
                     const char *option) {
    if (late_count(statement->options) > 0) {
        late_append_item(module, statement->options, option);
    } else {
        edits_insert(module->crossing->edits, offset, " [%s]", option);
    }
}

void late_wrap(Module *module, const Node *node, const char *function) {
    Edits *edits = module->crossing->edits;
    bool is_group = node->kind == NODE_LIST && late_same(node->text, "(");
    edits_insert(edits, node->span.start, "%s%s", function, is_group ? "" : "(");
    if (!is_group) {
        edits_insert(edits, node->span.end, ")");
    }
}

const char *late_hoist(Module *module, const Statement *step, const char *stem, const char *value) {
    const char *name = late_fresh_name(module, stem);
    edits_insert(module->crossing->edits, late_token(module, step->first)->span.start,
                 "let %s = %s\n%s", name, value, late_indentation(module, step->first));
    return name;
}

// Telling

void late_warn(Module *module, Span span, const char *code, const char *format, ...) {
    Diagnostics *diagnostics = module->crossing->diagnostics;
    VECTOR_EACH (given, &diagnostics->list) {
        if (late_same(given->code, code)) {
            return;
        }
    }
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_format_list(module->arena, format, arguments);
    va_end(arguments);
    diagnostics_add(diagnostics, (Diagnostic){SEVERITY_WARNING, code, message, span});
}
