// Scopes. A name is bound once in a program; only binders shadow. A sub-program's bindings are
// renamed, while its free names are its caller's.
#include "base/suggestion.h"
#include "elab/program/resolve.h"

Name *resolve_lookup(const Resolver *resolver, const char *text) {
    for (const Binder *binder = resolver->binders; binder != NULL; binder = binder->outer) {
        if (text_equal(binder->text, text)) {
            return binder->name;
        }
    }
    for (const Frame *frame = resolver->frame; frame != NULL; frame = frame->caller) {
        Name *name = map_get(&frame->names, text);
        name = name != NULL ? name : map_get(&frame->entries, text);
        if (name != NULL || map_get(&frame->observed, text) != NULL) {
            return name;
        }
    }
    return NULL;
}

const char *resolve_renamed(const Resolver *resolver, const Frame *frame, const char *text) {
    const char *returned_as = map_get(&frame->returned, text);
    return returned_as != NULL ? returned_as
                               : text_format(resolver->arena, "%s%s", frame->prefix, text);
}

static Name *make_name(Resolver *resolver, Frame *frame, const char *text, Span span,
                       NameKind kind) {
    // What a cell observes is there already, as an entry of the scanning program's input.
    Name *entry = kind == NAME_FREE && frame->caller != NULL
                      ? map_get(&resolve_inlining_frame(resolver)->entries,
                                resolve_renamed(resolver, frame, text))
                      : NULL;
    if (entry != NULL) {
        map_put(resolver->arena, &frame->names, text, entry);
        return entry;
    }
    Name *name = ARENA_MAKE(resolver->arena, Name, .kind = kind, .text = text, .span = span,
                            .bound_before = resolver->program->bound_names.count);
    map_put(resolver->arena, &frame->names, text, name);
    if (frame->caller == NULL) {
        return name;
    }
    name->text = resolve_renamed(resolver, frame, text);
    const Name *namesake = map_get(&resolver->renamed, name->text);
    if (namesake != NULL && !namesake->has_ended) {
        diagnose_error(resolver->diagnostics, span, "repeated-name",
                       "inlining gives two bindings the name `%s`; rename one of them", name->text);
    }
    map_put(resolver->arena, &resolver->renamed, name->text, name);
    return name;
}

static bool may_be_host_data(Resolver *resolver, const char *text, Span span) {
    const Object *object = map_get(&resolver->program->declarations->objects, text);
    if (map_get(&resolver->frame->statics, text) != NULL ||
        (object != NULL && object->axis != NULL && object->axis->size == 0)) {
        diagnose_error(
            resolver->diagnostics, span, "static-as-value",
            "`%s` is static and not a value; `length(...)` of a tensor along an axis gives "
            "its size",
            text);
        return false;
    }
    if (resolver->program->scope != NULL) {
        diagnose_error(resolver->diagnostics, span, "unbound-name", "`%s` is not bound here%s",
                       text, resolve_name_hint(resolver, text));
        return false;
    }
    if (resolver->is_checking_lambda) {
        diagnose_error(resolver->diagnostics, span, "lambda-host-data",
                       "`%s` is not bound, and a named lambda cannot introduce data%s", text,
                       resolve_name_hint(resolver, text));
        return false;
    }
    return !resolve_excuse(resolver, text, span);
}

static Name *make_free_name(Resolver *resolver, const char *text, Span span) {
    Frame *frame = resolver->frame;
    while (frame->caller != NULL && map_get(&frame->observed, text) == NULL) {
        frame = frame->caller;
    }
    return make_name(resolver, frame, text, span, NAME_FREE);
}

void resolve_refuse_block_name(Resolver *resolver, const char *text, Span span) {
    diagnose_error(resolver->diagnostics, span, "draw-reads-block",
                   "a `sample` in a block is drawn once, before the block, so it cannot read "
                   "`%s`; draw one value per class outside and subscript that",
                   text);
}

Name *resolve_read(Resolver *resolver, const char *text, Span span) {
    Name *name = resolve_lookup(resolver, text);
    if (name == NULL) {
        name = may_be_host_data(resolver, text, span) ? make_free_name(resolver, text, span) : NULL;
    } else if (name->has_ended) {
        diagnose_error(resolver->diagnostics, span, "name-out-of-scope",
                       "`%s` ended with its `marginalize` block", text);
        return NULL;
    } else if (name->in_block &&
               (resolver->place.is_hoisting || name->scan != resolver->place.scan)) {
        resolve_refuse_block_name(resolver, text, span);
        return NULL;
    } else if (name->is_summed_out) {
        diagnose_error(resolver->diagnostics, span, "marginal-scan",
                       "a value is wanted here, but `%s` is a scan that sums out its states, and "
                       "has none",
                       text);
        return NULL;
    } else if (name->kind == NAME_LAMBDA) {
        diagnose_error(resolver->diagnostics, span, "lambda-as-value",
                       "`%s` is a lambda and not a value; apply it, as in `%s(x)`", text, text);
        return NULL;
    }
    if (name != NULL) {
        name->is_read = true;
    }
    return name;
}

bool resolve_is_in_program(const Resolver *resolver) {
    return resolver->program->scope == NULL && resolver->frame->symbol->name != NULL;
}

Frame *resolve_entry_frame(const Resolver *resolver) {
    Frame *frame = resolver->frame;
    while (frame->caller != NULL) {
        frame = frame->caller;
    }
    return frame;
}

Frame *resolve_inlining_frame(const Resolver *resolver) {
    Frame *frame = resolver->frame;
    while (frame->caller != NULL && !frame->is_cell) {
        frame = frame->caller;
    }
    return frame;
}

void resolve_note_observed(Resolver *resolver, Name *name) {
    if (name_is_input(name)) {
        VECTOR_PUSH(resolver->arena, &resolver->program->observed, name_whole(name)->text);
    }
}

Name *resolve_implied_input(Resolver *resolver, const char *text, const char *owner, Span span) {
    Frame *entry = resolve_entry_frame(resolver);
    Name *name = map_get(&entry->names, text);
    name = name != NULL ? name : make_name(resolver, entry, text, span, NAME_FREE);
    if (!name_is_input(name)) {
        diagnose_error(resolver->diagnostics, span, "repeated-name",
                       "`%s` reads the input `%s`, but a step binds that name; rename the step's",
                       owner, text);
        return NULL;
    }
    name->is_read = true;
    name->is_implied = true;
    return name;
}

bool resolve_may_bind(Resolver *resolver, const Syntax *syntax) {
    const Name *earlier = map_get(&resolver->frame->names, syntax->text);
    bool is_static = map_get(&resolver->frame->statics, syntax->text) != NULL;
    // A `let` leaves no trace, so its name is free again once its block has ended.
    bool was_let = earlier != NULL && earlier->has_ended &&
                   (earlier->step == NULL || earlier->step->kind == STEP_LET);
    if (!is_static && (earlier == NULL || was_let)) {
        return true;
    }
    if (!is_static && earlier->is_implied) {
        diagnose_error(resolver->diagnostics, syntax->span, "repeated-name",
                       "`%s` is read by a morphism of an earlier step; choose another name",
                       syntax->text);
    } else if (!is_static && earlier->kind == NAME_FREE && !earlier->is_observed) {
        diagnose_error(resolver->diagnostics, syntax->span, "name-bound-after-read",
                       "`%s` is read before this binds it, which made it an input; move this "
                       "step up",
                       syntax->text);
    } else {
        diagnose_error(resolver->diagnostics, syntax->span, "repeated-name",
                       "`%s` is already bound in this %s%s", syntax->text,
                       resolver->program->scope != NULL ? "computation" : "program",
                       !is_static && earlier->kind == NAME_HEADER ? ", as an input" : "");
    }
    return false;
}

Name *resolve_bind(Resolver *resolver, const Syntax *syntax, NameKind kind) {
    if (!resolve_may_bind(resolver, syntax)) {
        return ARENA_MAKE(resolver->arena, Name, .kind = kind, .text = syntax->text,
                          .span = syntax->span);
    }
    Name *name = make_name(resolver, resolver->frame, syntax->text, syntax->span, kind);
    VECTOR_PUSH(resolver->arena, &resolver->program->bound_names, name);
    if (kind != NAME_SITE && resolver->place.in_block) {
        name->in_block = true;
        name->scan = resolver->place.scan;
        VECTOR_PUSH(resolver->arena, &resolver->block_names, name);
    }
    return name;
}

void resolve_bind_failed(Resolver *resolver, const Syntax *pattern) {
    resolver->program->is_excused = true;
    if (pattern->kind == SYNTAX_TUPLE || pattern->kind == SYNTAX_LIST) {
        SYNTAX_EACH (item, pattern) {
            resolve_bind_failed(resolver, item);
        }
    } else if (pattern->text != NULL && map_get(&resolver->frame->names, pattern->text) == NULL) {
        map_put(resolver->arena, &resolver->frame->names, pattern->text,
                ARENA_MAKE(resolver->arena, Name, .kind = NAME_VALUE, .text = pattern->text,
                           .has_failed = true));
    }
}

const ProgramSymbol *resolve_find_program(const Resolver *resolver, const char *text) {
    const Static *parameter = map_get(&resolver->frame->statics, text);
    if (parameter != NULL) {
        return parameter->program;
    }
    const ProgramSymbol *symbol = map_get(&resolver->program->declarations->programs, text);
    return symbol != NULL && symbol->position < resolver->frame->symbol->position ? symbol : NULL;
}

bool resolve_excuse(Resolver *resolver, const char *text, Span span) {
    const Declarations *declarations = resolver->program->declarations;
    const Morphism *morphism = morphism_find(declarations, text);
    bool is_morphism = morphism != NULL || morphism_find_replicas(declarations, text) != NULL;
    if (morphism != NULL) {
        diagnose_error(resolver->diagnostics, span, "morphism-kind",
                       "the morphism `%s` cannot stand here; only a program %s", text,
                       morphism->kind == MORPHISM_FUNCTION ? "calls one, in a value"
                                                           : "draws from one, in a step");
    } else if (is_morphism) {
        morphism_refuse_replicas(resolver->diagnostics, text, span);
    }
    bool excused = is_morphism || declarations_is_excused(declarations, text);
    resolver->program->is_excused |= excused;
    return excused;
}

const char *resolve_name_hint(const Resolver *resolver, const char *text) {
    const Program *program = resolver->program;
    Suggestion suggestion = {.typed = text};
    for (size_t i = 0; i < program->bound_names.count && i < SUGGESTION_WINDOW; i++) {
        suggestion_offer(&suggestion,
                         program->bound_names.items[program->bound_names.count - 1 - i]->text);
    }
    return suggestion_hint(resolver->arena, &suggestion);
}
