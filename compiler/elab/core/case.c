// `case`. A branch learns the motive at its constructor's indices, and nothing else.
#include "elab/core/author.h"

static const QiecSignature *find_constructor(Author *author, const QiecCase *match,
                                             const Syntax *name, Map *seen) {
    const QiecSignature *constructor = core_find(author->declarations, SPACE_CONSTRUCTOR, name);
    const QiecData *data = match->value->type->data;
    if (constructor == NULL) {
        return NULL;
    }
    if (constructor->result->data != data) {
        diagnose_error(author->diagnostics, name->span, "case-branch",
                       "a constructor of `%s` is wanted here, but `%s` is one of `%s`", data->name,
                       name->text, constructor->result->data->name);
        return NULL;
    }
    if (map_get(seen, name->text) != NULL) {
        diagnose_error(author->diagnostics, name->span, "case-branch", "`%s` already has a branch",
                       name->text);
        return NULL;
    }
    map_put(author->arena, seen, name->text, name);
    return constructor;
}

static bool read_branch(Author *author, QiecCase *match, const Syntax *syntax, Map *seen) {
    Arena *arena = author->arena;
    const QiecType *whole = match->value->type;
    const Syntax *name = syntax->clause.name;
    QiecBranch branch = {name->span, .constructor = find_constructor(author, match, name, seen)};
    if (branch.constructor == NULL ||
        !scope_rename_binders(&author->scope, name, syntax->clause.binders,
                              branch.constructor->binders, &branch.binders)) {
        return false;
    }
    QiecUse use = qiec_use_constructor(arena, whole, branch.constructor,
                                       qiec_static_variables(arena, branch.binders));
    if (!author_bind_all(author, name, syntax->clause.parameters, use, &branch.fields)) {
        return false;
    }
    bool is_possible = !qiec_constructor_is_impossible(whole, branch.constructor);
    author->promise = (Promise){name->span, "branch"};
    branch.block = author_block(author, syntax->clause.body,
                                is_possible ? qiec_motive_at(arena, match, use.result) : NULL);
    VECTOR_PUSH(arena, &match->branches, branch);
    return branch.block.result != NULL;
}

static bool read_motive(Author *author, const Syntax *syntax, QiecCase *match) {
    size_t binder_count = author->scope.hidden.count;
    if (scope_rename_binders(&author->scope, &(Syntax){.text = "motive", .span = syntax->span},
                             syntax->match.indices, match->value->type->data->indices,
                             &match->indices)) {
        match->motive = scope_read_type(&author->scope, syntax->match.motive);
    }
    scope_restore(&author->scope, binder_count);
    return match->motive != NULL;
}

const QiecType *author_case(Author *author, const Syntax *syntax, QiecTerm *term) {
    QiecCase *match = ARENA_MAKE(author->arena, QiecCase,
                                 .value = author_value(author, syntax->match.value, NULL, NULL));
    if (match->value == NULL) {
        return NULL;
    }
    const QiecType *whole = match->value->type;
    if (!qiec_type_is_scalar(whole, ELEMENT_DATA)) {
        diagnose_error(author->diagnostics, match->value->span, "type-mismatch",
                       "`case` needs a value of a declared family, but this is %s",
                       qiec_type_source(author->arena, whole));
        return NULL;
    }
    if (!read_motive(author, syntax, match)) {
        return NULL;
    }
    Promise outer = author->promise;
    size_t binder_count = author->scope.hidden.count;
    size_t local_count = author->locals.count;
    Map seen = {0};
    bool is_read = true;
    SYNTAX_EACH (branch, syntax->match.branches) {
        is_read &= branch->kind == SYNTAX_CLAUSE && read_branch(author, match, branch, &seen);
        author_restore(author, local_count);
        scope_restore(&author->scope, binder_count);
    }
    author->promise = outer;
    *term = (QiecTerm){TERM_CASE, term->span, .match = match};
    return is_read ? qiec_motive_at(author->arena, match, whole) : NULL;
}
