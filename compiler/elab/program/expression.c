// Constructors for resolved values.
#include "elab/program/resolve.h"

Expression *expression_make(Resolver *resolver, ExpressionKind kind, Span span, size_t operands) {
    Expression *expression = ARENA_MAKE(resolver->arena, Expression, .kind = kind, .span = span);
    if (operands > 0) {
        expression->operands =
            (Expressions){ARENA_ARRAY(resolver->arena, Expression *, operands), operands};
    }
    return expression;
}

size_t expression_size(const Expression *expression) {
    size_t size = 1;
    for (size_t i = 0; i < expression->operands.count; i++) {
        size += expression_size(expression->operands.items[i]);
    }
    return size;
}

Expression *expression_failed(Resolver *resolver, Span span) {
    return expression_make(resolver, EXPRESSION_FAILED, span, 0);
}

Expression *expression_of_literal(Resolver *resolver, const QiecValue *value) {
    Expression *literal = expression_make(resolver, EXPRESSION_LITERAL, value->span, 0);
    literal->literal = value;
    return literal;
}

Expression *expression_of_base(Resolver *resolver, Name *name, Span span) {
    Expression *expression =
        expression_make(resolver, name != NULL ? EXPRESSION_NAME : EXPRESSION_FAILED, span, 0);
    expression->name = name;
    return expression;
}

Expression *expression_of_name(Resolver *resolver, Name *name, Span span) {
    if (name != NULL) {
        name->is_read_whole = true;
    }
    return expression_of_base(resolver, name, span);
}

Expression *expression_of_builtin(Resolver *resolver, const char *spelling, Expressions operands,
                                  Span span) {
    Expression *call = expression_make(resolver, EXPRESSION_BUILTIN, span, operands.count);
    call->spelling = spelling;
    for (size_t i = 0; i < operands.count; i++) {
        call->operands.items[i] = operands.items[i];
    }
    return call;
}

Expression *expression_fitted(Resolver *resolver, Expression *value, WrittenFit fit) {
    Expression *fitted = expression_make(resolver, EXPRESSION_FITTED, value->span, 1);
    fitted->operands.items[0] = value;
    fitted->fit = arena_copy(resolver->arena, &fit, 1, sizeof fit);
    return fitted;
}

Expression *expression_joined(Resolver *resolver, Expressions parts, Span span) {
    return parts.count == 1 ? parts.items[0]
                            : expression_of_builtin(resolver, "concat", parts, span);
}
