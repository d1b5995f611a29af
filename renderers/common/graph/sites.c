// Stochastic nodes, and the native densities that JAGS also has as functions.
#include <math.h>

#include "renderers/common/graph/printer.h"
#include "renderers/common/support.h"

// A negative scale must give a negative precision, which the runtime rejects.
static const IrExpression *precision(Graph *graph, const IrExpression *scale) {
    Arena *arena = graph->arena;
    const IrExpression *one = ir_real(arena, 1);
    const IrExpression *folded =
        IR_APPLY_TO(arena, DIVIDE, one, IR_APPLY_TO(arena, MULTIPLY, scale, scale));
    if (folded->kind == IR_CONSTANT && scale->constant.real > 0) {
        return folded;
    }
    if (ir_range_is_above(ir_range(graph_ranges(graph), scale), 0, false)) {
        return IR_APPLY_TO(arena, POW, scale, ir_real(arena, -2));
    }
    return IR_APPLY_TO(arena, DIVIDE, one,
                       IR_APPLY_TO(arena, MULTIPLY, scale, IR_APPLY_TO(arena, ABS, scale)));
}

static const IrExpression *converted(Graph *graph, GraphConversion conversion,
                                     const IrExpression *argument) {
    Arena *arena = graph->arena;
    switch (conversion) {
    case AS_PRECISION:
        return precision(graph, argument);
    case AS_RECIPROCAL:
        return IR_APPLY_TO(arena, DIVIDE, ir_real(arena, 1), argument);
    case AS_COMPLEMENT:
        return IR_APPLY_TO(arena, SUBTRACT, ir_real(arena, 1), argument);
    case AS_PROBABILITY:
        return IR_APPLY_TO(arena, SIGMOID, argument);
    case AS_IT_IS:
    case AS_SHARES:
    case AS_INVERSE:
        break;
    }
    return argument;
}

static const char *role_of(const FamilyParameter *parameter, GraphConversion conversion) {
    static const char *const ROLES[] = {
        [AS_PRECISION] = "precision", [AS_RECIPROCAL] = "rate", [AS_COMPLEMENT] = "complement",
        [AS_PROBABILITY] = "probs",   [AS_INVERSE] = NULL,
    };
    return ROLES[conversion] != NULL ? ROLES[conversion] : parameter->name;
}

static GraphNode shares_of(Graph *graph, GraphNode weights, IrIndices index, const char *range) {
    GraphNode shares = graph_new_node(graph, "shares");
    Code total =
        graph_hold(graph, "total", CODE_CALL(graph->arena, "sum", graph_at(graph, weights, range)));
    const char *position = graph_enter(graph, index);
    graph_define(graph, graph_at(graph, shares, position),
                 GRAPH_APPLY(graph, DIVIDE, graph_at(graph, weights, position), total));
    graph_leave(graph, 1);
    return shares;
}

static Code array_parameter(Graph *graph, const char *role, GraphConversion conversion,
                            const IrExpression *array) {
    const char *ranges = graph_ranges_of(graph, ir_indices_shape(graph->arena, array->indices));
    GraphNode node = graph_array(graph, role, array->indices, ir_array_body(array));
    if (conversion == AS_SHARES && graph->dialect->is_classic &&
        !ir_is_simplex(graph_ranges(graph), array)) {
        node = shares_of(graph, node, array->indices, ranges);
    }
    Code whole = graph_at(graph, node, ranges);
    if (conversion != AS_INVERSE) {
        return whole;
    }
    Code inverse = graph_at(graph, graph_new_node(graph, "precision"), ranges);
    graph_define(graph, inverse, CODE_CALL(graph->arena, "inverse", whole));
    return inverse;
}

static Code parameter(Graph *graph, const IrExpression *law, size_t position) {
    GraphConversion conversion = graph_native(law->family)->conversions[position];
    const char *role = role_of(&law->family->parameters[position], conversion);
    const IrExpression *argument = law->operands.items[position];
    return argument->kind == IR_ARRAY
               ? array_parameter(graph, role, conversion, argument)
               : graph_parameter(graph, role,
                                 graph_print(graph, converted(graph, conversion, argument)));
}

// Enters the site's loops. A parameter that is the same throughout one is defined before it.
static const char *enter_with_law(Graph *graph, const IrStatement *site, Code *law) {
    IrExpressions arguments = site->law->operands;
    Code *parameters = ARENA_ARRAY(graph->arena, Code, arguments.count);
    GraphNode position = {0};
    for (size_t entered = 0; entered <= site->indices.count; entered++) {
        IrIndices inner = ir_indices_slice(site->indices, entered, site->indices.count);
        for (size_t i = 0; i < arguments.count; i++) {
            if (parameters[i].text == NULL && !ir_reads_any_index(arguments.items[i], inner)) {
                parameters[i] = parameter(graph, site->law, i);
            }
        }
        inner.count = inner.count > 0;
        position = graph_within(graph, position, graph_enter(graph, inner));
    }
    const GraphNative *native = graph_native(site->law->family);
    *law = code_fill(graph->arena, native->law, parameters);
    if (native->bounds != NULL) {
        *law = CODE_FILL(graph->arena, graph->dialect->is_classic ? "$1 I$2" : "$1 T$2", *law,
                         code_fill(graph->arena, native->bounds, parameters));
    }
    return position.leading;
}

// Whether the point lies within those ends of the support that the runtime would not exclude, and
// that it was not shown to lie within; NULL if there are none.
static const IrExpression *inside_test(Graph *graph, const IrExpression *measure,
                                       bool closed_ends_too) {
    Arena *arena = graph->arena;
    const Support *support = &measure->operands.items[0]->family->support;
    if (!closed_ends_too && !support->lower_open && !support->upper_open) {
        return NULL;
    }
    SupportEnds ends =
        support_unproven_ends(arena, graph->scalar.model, graph_ranges(graph), measure);
    const IrExpression *point = measure->operands.items[1];
    const IrExpression *test = ir_boolean(arena, true);
    if (ends.lower.bound != NULL && (ends.lower.open || closed_ends_too)) {
        test = ir_apply(arena, ends.lower.open ? PRIMITIVE_GREATER : PRIMITIVE_GREATER_EQUAL,
                        IR_LIST(point, ends.lower.bound));
    }
    // No datum meets an end that varies, but with probability zero.
    if (ends.upper.bound != NULL && ends.upper.open && !ir_varies(ends.upper.bound)) {
        test = IR_APPLY_TO(arena, AND, test, IR_APPLY_TO(arena, LESS, point, ends.upper.bound));
    }
    double truth = 0;
    return ir_is_constant(test, &truth) && truth != 0 ? NULL : test;
}

static void draw(Graph *graph, Code node, Code law) {
    graph_line(graph, CODE_FILL(graph->arena, "$1 ~ $2", node, law).text);
}

// `dcat` counts from 1, so its node is not the variable.
static void draw_class(Graph *graph, const IrStatement *site, const IrVariable *variable,
                       const char *position, Code law) {
    GraphNode classes = graph_variable(graph, variable);
    const char *name = graph_fresh_name(graph, classes.name, "code");
    Code code = graph_at(graph, (GraphNode){.name = name, .leading = classes.leading}, position);
    draw(graph, code, law);
    if (site->kind == IR_OBSERVE) {
        VECTOR_PUSH(
            graph->arena, &graph->constants,
            (GraphConstant){.name = name, .shape = variable->shape, .classes = classes.name});
    } else {
        graph->names[variable->id].code = name;
        graph_define(graph, graph_at(graph, classes, position),
                     CODE_FILL(graph->arena, "$1 - 1", code));
    }
}

static const IrVariable *variable_of(const IrStatement *site) {
    const IrExpression *read = site->kind == IR_OBSERVE ? ir_array_body(site->value) : NULL;
    while (read != NULL && read->kind == IR_APPLY) {
        read = read->operands.items[0];
    }
    return read != NULL ? read->variable : site->variable;
}

void graph_site(Graph *graph, const IrStatement *site) {
    const IrVariable *variable = variable_of(site);
    SupportKind support = site->law->family->support.kind;
    if (site->stands_in_for != NULL) {
        graph_comment(graph, text_format(graph->arena,
                                         "Stands in for %s, whose density a weight restores.",
                                         site->stands_in_for->name));
    }
    Code law;
    const char *position = enter_with_law(graph, site, &law);
    GraphNode node = graph_within(graph, graph_variable(graph, variable), position);
    QiecShape event = qiec_shape_slice(variable->shape, site->indices.count, variable->shape.rank);
    if (support == SUPPORT_CLASSES) {
        draw_class(graph, site, variable, position, law);
    } else if (support == SUPPORT_SIMPLEX && event.items[0]->size == 1) {
        // `ddirch` needs two entries, and one alone is sure to be 1.
        draw(graph, graph_at(graph, node, "1"), code_atom("dbern(1)"));
    } else {
        draw(graph, graph_at(graph, node, graph_ranges_of(graph, event)), law);
    }
    if (site->kind == IR_OBSERVE && support == SUPPORT_INTERVAL && event.rank == 0) {
        const IrExpression *test = inside_test(
            graph, ir_measure(graph->arena, MEASURE_LOG_DENSITY, site->law, site->value), false);
        if (test != NULL) {
            graph_require(graph, graph_print(graph, test));
        }
    }
    graph_leave(graph, site->indices.count);
}

Code graph_density(ScalarPrinter *printer, const IrExpression *expression) {
    Graph *graph = (Graph *)printer;
    const IrExpression *law = expression->operands.items[0];
    const GraphNative *native = graph_native(law->family);
    size_t count = law->operands.count;
    Code *operands = ARENA_ARRAY(graph->arena, Code, count + 1);
    for (size_t i = 0; i < count; i++) {
        operands[i] = parameter(graph, law, i);
    }
    operands[count] = graph_print(graph, expression->operands.items[1]);
    Code density = code_fill(graph->arena, native->density, operands);
    const IrExpression *test = inside_test(graph, expression, native->bounds != NULL);
    return test == NULL ? density
                        : GRAPH_APPLY(graph, SELECT, graph_print(graph, test), density,
                                      graph_number(graph, -INFINITY));
}
