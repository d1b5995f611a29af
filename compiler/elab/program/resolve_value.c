// Values. On the way it notes how each free name is used, which is what decides its type.
#include <stdlib.h>

#include "base/limits.h"
#include "elab/program/resolve.h"

static const QiecValue *literal_of(QiecBuilder *builder, const Syntax *syntax) {
    Span span = syntax->span;
    if (syntax->kind == SYNTAX_INTEGER) {
        return qiec_integer(builder, span, strtoll(syntax->text, NULL, 10));
    }
    if (syntax->kind == SYNTAX_FLOAT) {
        return qiec_real(builder, span, strtod(syntax->text, NULL));
    }
    if (syntax->kind == SYNTAX_STRING) {
        return qiec_literal(builder, span, ELEMENT_STRING, (QiecLiteral){.string = syntax->text});
    }
    if (syntax->kind == SYNTAX_BOOLEAN) {
        return qiec_literal(builder, span, ELEMENT_BOOL,
                            (QiecLiteral){.boolean = text_equal(syntax->text, "true")});
    }
    return qiec_literal(builder, span, ELEMENT_UNIT, (QiecLiteral){0});
}

Expressions resolve_values(Resolver *resolver, const Syntax *list) {
    Expressions values = {ARENA_ARRAY(resolver->arena, Expression *, syntax_count(list)), 0};
    SYNTAX_EACH (item, list) {
        values.items[values.count++] = resolve_value(resolver, item);
    }
    return values;
}

static Expression *resolve_operator(Resolver *resolver, const Syntax *syntax) {
    size_t count = syntax->kind == SYNTAX_BINARY ? 2 : 1;
    Expression *applied = expression_make(resolver, EXPRESSION_OPERATOR, syntax->span, count);
    applied->spelling = syntax->text;
    for (size_t i = 0; i < count; i++) {
        Expression *operand = resolve_value(resolver, syntax->slots[i]);
        if (operand->kind == EXPRESSION_NAME && operand->name->kind == NAME_LATENT &&
            text_among(syntax->text, "+ - < <= > >=")) {
            operand->name->is_positioned = true;
        }
        applied->operands.items[i] = operand;
    }
    return applied;
}

static Expression *resolve_subscript(Resolver *resolver, const Syntax *syntax) {
    const Syntax *base = syntax->subscript.base;
    size_t count = syntax_count(syntax->subscript.indices);
    Name *name = resolve_read(resolver, base->text, base->span);
    if (name != NULL && name->subscripts < count) {
        name->subscripts = count;
    }
    Expression *picked = expression_make(resolver, EXPRESSION_SUBSCRIPT, syntax->span, count + 1);
    picked->operands.items[0] = expression_of_base(resolver, name, base->span);
    for (size_t i = 0; i < count; i++) {
        Expression *index = resolve_value(resolver, syntax->subscript.indices->items[i]);
        picked->operands.items[i + 1] = index;
        index = index->kind == EXPRESSION_SUBSCRIPT ? index->operands.items[0] : index;
        if (index->kind == EXPRESSION_NAME) {
            index->name->is_index = true;
        }
    }
    return picked;
}

Name *resolve_push_binder(Resolver *resolver, const Syntax *syntax, Name *name) {
    if (name == NULL) {
        name = ARENA_MAKE(resolver->arena, Name, .kind = NAME_BINDER, .text = syntax->text,
                          .span = syntax->span);
    }
    resolver->binders = ARENA_MAKE(resolver->arena, Binder, .text = syntax->text, .name = name,
                                   .outer = resolver->binders);
    return name;
}

// In a case the binder is a known number, which a `let` around the case provides.
static Expression *resolve_case(Resolver *resolver, const Syntax *binder, const Syntax *entry) {
    const Binder *outer = resolver->binders;
    Name *name = resolve_push_binder(resolver, binder, NULL);
    Expression *body = resolve_value(resolver, entry->pair.value);
    resolver->binders = outer;
    if (!name->is_read) {
        return body;
    }
    Expression *bound = expression_make(resolver, EXPRESSION_LET, body->span, 2);
    bound->name = name;
    bound->operands.items[0] = resolve_value(resolver, entry->pair.name);
    bound->operands.items[1] = body;
    return bound;
}

static Expression *resolve_case_table(Resolver *resolver, const Syntax *syntax) {
    const Syntax *binder = syntax->factor.binders->items[0];
    const Syntax *cases = syntax->factor.cases;
    const QiecAxis *axis = object_resolve_axis(resolver->program->declarations,
                                               &resolver->frame->statics, binder->pair.value);
    if (axis == NULL) {
        return expression_failed(resolver, syntax->span);
    }
    if (syntax->factor.binders->count > 1 || axis->size == 0) {
        diagnose_error(resolver->diagnostics, binder->span, "case-table",
                       "a case table takes one binder, over an object of fixed size");
        return expression_failed(resolver, syntax->span);
    }
    // The spare place makes a missing index show as a gap, however large the axis is.
    Expression *table = expression_make(resolver, EXPRESSION_LIST, syntax->span, cases->count + 1);
    Expression **entries = table->operands.items;
    table->axis = axis;
    table->operands.count = cases->count;
    SYNTAX_EACH (entry, cases) {
        int64_t index = strtoll(entry->pair.name->text, NULL, 10);
        bool has_place = index <= (int64_t)cases->count;
        if (index >= axis->size || (has_place && entries[index] != NULL)) {
            diagnose_error(resolver->diagnostics, entry->pair.name->span, "case-table",
                           "index %s is %s", entry->pair.name->text,
                           index < axis->size ? "given twice"
                                              : text_format(resolver->arena, "not on the axis %s",
                                                            qiec_axis_text(resolver->arena, axis)));
            return expression_failed(resolver, syntax->span);
        }
        if (has_place) {
            entries[index] = resolve_case(resolver, binder->pair.name, entry);
        }
    }
    for (int64_t index = 0; index < axis->size; index++) {
        if (entries[index] == NULL) {
            diagnose_error(resolver->diagnostics, syntax->span, "case-table",
                           "the case table over %s has no entry for index %lld",
                           qiec_axis_text(resolver->arena, axis), (long long)index);
            return expression_failed(resolver, syntax->span);
        }
    }
    return table;
}

static Expression *resolve_factor(Resolver *resolver, const Syntax *syntax, size_t position) {
    if (position == syntax->factor.binders->count) {
        return resolve_value(resolver, syntax->factor.body);
    }
    const Syntax *binder = syntax->factor.binders->items[position];
    if (!qiec_rank_fits(position + 1, binder->span, resolver->diagnostics)) {
        return expression_failed(resolver, syntax->span);
    }
    Expression *factor = expression_make(resolver, EXPRESSION_FACTOR, syntax->span, 1);
    factor->axis = resolve_axis(resolver, binder->pair.value);
    const Binder *outer = resolver->binders;
    factor->name = resolve_push_binder(resolver, binder->pair.name, NULL);
    resolver->depth++;
    factor->operands.items[0] = resolve_factor(resolver, syntax, position + 1);
    resolver->depth--;
    resolver->binders = outer;
    return factor->axis != NULL ? factor : expression_failed(resolver, syntax->span);
}

// Each of the names that is NULL becomes a new binder.
static Expression *resolve_lambda_body(Resolver *resolver, const Syntax *lambda, Name **names,
                                       size_t count) {
    const Binder *outer = resolver->binders;
    const Syntax *body = lambda;
    size_t bound = 0;
    for (; bound < count && body->kind == SYNTAX_LAMBDA; bound++) {
        names[bound] = resolve_push_binder(resolver, body->lambda.parameter, names[bound]);
        body = body->lambda.body;
    }
    Expression *resolved = NULL;
    if (bound == count && body->kind != SYNTAX_LAMBDA) {
        resolved = resolve_value(resolver, body);
    } else {
        diagnose_error(resolver->diagnostics, lambda->span, "lambda-wanted",
                       "a lambda of the form `%s` is wanted here",
                       count == 1 ? "x -> value" : "state -> x -> value");
        resolved = expression_failed(resolver, lambda->span);
    }
    resolver->binders = outer;
    return resolved;
}

// Its body sees the names of the place where it was defined.
static Expression *inline_lambda(Resolver *resolver, const Name *lambda, Name **names,
                                 size_t count) {
    // It was checked at its own definition; doing so again for each user would be quadratic.
    if (resolver->is_checking_lambda || lambda->has_failed) {
        return expression_failed(resolver, lambda->lambda->span);
    }
    Frame *frame = resolver->frame;
    const Binder *binders = resolver->binders;
    resolver->frame = lambda->lambda_frame;
    resolver->binders = NULL;
    resolver->lambda_nesting++;
    Expression *body = resolve_lambda_body(resolver, lambda->lambda, names, count);
    resolver->lambda_nesting--;
    resolver->binders = binders;
    resolver->frame = frame;
    return body;
}

Expression *resolve_lambda(Resolver *resolver, const Syntax *syntax, Name **binders, size_t count) {
    const Name *named = syntax->kind == SYNTAX_NAME ? resolve_lookup(resolver, syntax->text) : NULL;
    if (named != NULL && named->kind == NAME_LAMBDA && !named->has_ended) {
        return inline_lambda(resolver, named, binders, count);
    }
    return resolve_lambda_body(resolver, syntax, binders, count);
}

Expression *resolve_application(Resolver *resolver, const Name *lambda, const Syntax *call) {
    if (!resolve_count_fits(resolver, call->call.name, "argument", 1,
                            syntax_count(call->call.arguments))) {
        return expression_failed(resolver, call->span);
    }
    const Syntax *argument = call->call.arguments->items[0];
    // A name stands in for the parameter itself, so that its uses in the body count as its own.
    if (argument->kind == SYNTAX_NAME) {
        Name *name = resolve_read(resolver, argument->text, argument->span);
        return name != NULL ? inline_lambda(resolver, lambda, &name, 1)
                            : expression_failed(resolver, call->span);
    }
    Expression *bound = expression_make(resolver, EXPRESSION_LET, call->span, 2);
    bound->operands.items[0] = resolve_value(resolver, argument);
    bound->operands.items[1] = inline_lambda(resolver, lambda, &bound->name, 1);
    return bound->name != NULL ? bound : expression_failed(resolver, call->span);
}

static Expression *resolve_form(Resolver *resolver, const Syntax *syntax) {
    SyntaxKind kind = syntax->kind;
    if (kind == SYNTAX_NAME) {
        return expression_of_name(resolver, resolve_read(resolver, syntax->text, syntax->span),
                                  syntax->span);
    }
    if (kind == SYNTAX_UNARY || kind == SYNTAX_BINARY) {
        return resolve_operator(resolver, syntax);
    }
    if (kind >= SYNTAX_INTEGER && kind <= SYNTAX_UNIT) {
        return expression_of_literal(resolver, literal_of(resolver->program->builder, syntax));
    }
    if (kind == SYNTAX_CALL) {
        return resolve_function_call(resolver, syntax);
    }
    if (kind == SYNTAX_SUBSCRIPT) {
        return resolve_subscript(resolver, syntax);
    }
    if (kind == SYNTAX_ARRAY || kind == SYNTAX_TUPLE) {
        Expression *group = expression_make(
            resolver, kind == SYNTAX_ARRAY ? EXPRESSION_LIST : EXPRESSION_TUPLE, syntax->span, 0);
        group->operands = resolve_values(resolver, syntax);
        return group;
    }
    if (kind == SYNTAX_FACTOR) {
        return syntax->factor.cases != NULL ? resolve_case_table(resolver, syntax)
                                            : resolve_factor(resolver, syntax, 0);
    }
    if (kind == SYNTAX_CONSTRUCT) {
        return resolve_construct(resolver, syntax);
    }
    if (kind == SYNTAX_METHOD) {
        return resolve_method(resolver, syntax);
    }
    // The parser makes no other value than a lambda.
    diagnose_error(resolver->diagnostics, syntax->span, "lambda-as-value",
                   "a lambda is not a value; name it with `let`, or give it to `map` or `fold`");
    return expression_failed(resolver, syntax->span);
}

Expression *resolve_value(Resolver *resolver, const Syntax *syntax) {
    Program *program = resolver->program;
    bool is_inlined = resolver->frame->caller != NULL || resolver->lambda_nesting > 0;
    if (is_inlined && !program_spend(program, syntax->span, 1)) {
        return expression_failed(resolver, syntax->span);
    }
    // The parser bounds what is written, but applying lambdas makes values deeper.
    if (resolver->lambda_nesting > 0 &&
        (resolver->depth > LIMIT_EXPRESSION_DEPTH || resolver->lambda_nesting > LIMIT_NESTING)) {
        if (!program_has_failed(program)) {
            diagnose_error(resolver->diagnostics, syntax->span, "inlining-limit",
                           "with its lambdas applied, a value may be %d operations and %d lambdas "
                           "deep at most",
                           LIMIT_EXPRESSION_DEPTH, LIMIT_NESTING);
        }
        return expression_failed(resolver, syntax->span);
    }
    resolver->size++;
    resolver->depth++;
    Expression *expression = resolve_form(resolver, syntax);
    resolver->depth--;
    return expression;
}
