// A model as text for people, in the notation of ir.h. A prepared model shows its chosen names.
#include <string.h>

#include "ir/expression.h"
#include "ir/serial.h"
#include "qiec/combinator.h"

enum { INDENT = 4 };

typedef struct {
    Buffer *out;
    const IrModel *model;
} Printer;

static void add(const Printer *printer, const char *text) {
    buffer_add(printer->out, text);
}

// Until names are chosen, a temporary's id tells it from others of the same name.
static void print_variable(const Printer *printer, const IrVariable *variable) {
    const char **names = printer->model->variable_names;
    add(printer, names != NULL ? names[variable->id] : variable->name);
    if (names == NULL && variable->origin == ORIGIN_TEMPORARY) {
        buffer_format(printer->out, "#%u", variable->id);
    }
}

static void print_index(const Printer *printer, const IrIndex *index) {
    if (printer->model->index_names != NULL) {
        add(printer, printer->model->index_names[index->id]);
    } else {
        buffer_format(printer->out, "%s#%u", index->name != NULL ? index->name : "i", index->id);
    }
}

static void print_binders(const Printer *printer, IrIndices indices) {
    for (size_t i = 0; i < indices.count; i++) {
        add(printer, i > 0 ? ", " : "");
        print_index(printer, indices.items[i]);
        add(printer, " in ");
        add(printer, qiec_axis_text(printer->out->arena, indices.items[i]->axis));
    }
}

static void print_expression(const Printer *printer, const IrExpression *expression);

static void print_list(const Printer *printer, const char *open, IrExpressions list,
                       const char *close) {
    add(printer, open);
    for (size_t i = 0; i < list.count; i++) {
        add(printer, i > 0 ? ", " : "");
        print_expression(printer, list.items[i]);
    }
    add(printer, close);
}

static bool is_operation(const IrExpression *expression) {
    return expression->kind == IR_APPLY &&
           primitive_info(expression->primitive)->form == FORM_OPERATOR;
}

// Every operand that is itself an operation is bracketed, but for a chain of one operator.
static void print_operation(const Printer *printer, const IrExpression *operation) {
    const char *spelling = primitive_info(operation->primitive)->spelling;
    size_t count = operation->operands.count;
    for (size_t i = 0; i < count; i++) {
        const IrExpression *operand = operation->operands.items[i];
        if (i == count - 1) {
            buffer_format(printer->out, "%s%s%s", count > 1 ? " " : "", spelling,
                          operation->primitive == PRIMITIVE_NEGATE ? "" : " ");
        }
        bool bracketed =
            is_operation(operand) && (i == count - 1 || operand->primitive != operation->primitive);
        add(printer, bracketed ? "(" : "");
        print_expression(printer, operand);
        add(printer, bracketed ? ")" : "");
    }
}

static void print_constant(const Printer *printer, const IrExpression *constant) {
    if (constant->element == ELEMENT_REAL) {
        buffer_add_real(printer->out, constant->constant.real);
    } else if (constant->element == ELEMENT_INT) {
        buffer_add_integer(printer->out, constant->constant.integer);
    } else {
        add(printer, constant->constant.boolean ? "true" : "false");
    }
}

typedef struct {
    const Printer *printer;
    const IrExpression *law;
} LawCall;

static void print_argument(void *context, size_t position) {
    const LawCall *call = context;
    print_expression(call->printer, call->law->operands.items[position]);
}

static void print_law(const Printer *printer, const IrExpression *law) {
    family_write_call(printer->out, law->family, print_argument, &(LawCall){printer, law});
}

static void print_expression(const Printer *printer, const IrExpression *expression) {
    static const char *const MEASURES[] = {
        [MEASURE_LOG_DENSITY] = "log_density",
        [MEASURE_LOG_CDF] = "log_cdf",
        [MEASURE_LOG_CCDF] = "log_ccdf",
    };
    switch (expression->kind) {
    case IR_CONSTANT:
        print_constant(printer, expression);
        break;
    case IR_INDEX:
        print_index(printer, expression->index);
        break;
    case IR_READ:
        print_variable(printer, expression->variable);
        if (expression->operands.count > 0) {
            print_list(printer, expression->unproven ? "?[" : "[", expression->operands, "]");
        }
        break;
    case IR_APPLY:
        if (is_operation(expression)) {
            print_operation(printer, expression);
        } else {
            add(printer, primitive_info(expression->primitive)->spelling);
            print_list(printer, "(", expression->operands, ")");
        }
        break;
    case IR_REDUCE:
        buffer_format(printer->out, "%s(", primitive_info(expression->primitive)->spelling);
        print_binders(printer, expression->indices);
        print_list(printer, ": ", expression->operands, ")");
        break;
    case IR_ARRAY:
        add(printer, "[");
        print_binders(printer, expression->indices);
        print_list(printer, ": ", expression->operands, "]");
        break;
    case IR_LAW:
        print_law(printer, expression);
        break;
    case IR_MEASURE:
        add(printer, MEASURES[expression->measure]);
        print_list(printer, "(", expression->operands, ")");
        break;
    }
}

static void print_declaration(const Printer *printer, const char *keyword,
                              const IrVariable *variable) {
    add(printer, keyword);
    print_variable(printer, variable);
    buffer_format(printer->out, " : %s", qiec_element_name(variable->element));
    if (variable->shape.rank > 0) {
        add(printer, qiec_shape_text(printer->out->arena, variable->shape));
    }
}

static void print_support(const Printer *printer, IrSupport support) {
    add(printer, support.kind == SUPPORT_SIMPLEX              ? " simplex"
                 : support.kind == SUPPORT_CORRELATION_FACTOR ? " correlation-factor"
                 : support.kind == SUPPORT_COMPOSITION        ? " composition"
                                                              : "");
    if (support.lower != NULL) {
        print_list(printer, " from ", IR_LIST(support.lower), "");
    }
    if (support.upper != NULL) {
        print_list(printer, " to ", IR_LIST(support.upper), "");
    }
}

static void print_doc(const Printer *printer, const char *doc, size_t indent) {
    while (doc != NULL && *doc != '\0') {
        size_t size = strcspn(doc, "\n");
        buffer_add_repeated(printer->out, ' ', indent);
        add(printer, size > 0 ? "# " : "#");
        buffer_add_bytes(printer->out, doc, size);
        add(printer, "\n");
        doc += size + (doc[size] == '\n');
    }
}

// Until names are chosen, its position tells it from others of the same computation.
static void print_function_name(const Printer *printer, size_t position) {
    add(printer, printer->model->functions.items[position].name);
    if (printer->model->variable_names == NULL) {
        buffer_format(printer->out, "#%zu", position);
    }
}

// An observation's term is left out, for the score shows it.
static void print_note(const Printer *printer, const IrStatement *note) {
    buffer_add_repeated(printer->out, ' ', note->note.depth * INDENT);
    buffer_format(printer->out, "note %s", note->label);
    if (note->value != NULL) {
        print_list(printer, " = ", note->law != NULL ? note->values : IR_LIST(note->value), "");
    }
    print_support(printer, note->support);
    if (note->key != NULL) {
        print_list(printer, " by ", IR_LIST(note->key), "");
    }
}

static void print_meaning(const Printer *printer, const IrStatement *statement) {
    switch (statement->kind) {
    case IR_DEFINE:
    case IR_KEEP:
        print_declaration(printer, statement->kind == IR_KEEP ? "keep " : "let ",
                          statement->variable);
        print_list(printer, " = ", IR_LIST(statement->value), "");
        break;
    case IR_STACK:
        print_declaration(printer, "let ", statement->variable);
        buffer_format(printer->out, " = stack at %zu", statement->position);
        print_list(printer, " (", statement->values, ")");
        break;
    case IR_TRANSFORM:
        print_declaration(printer, "let ", statement->variable);
        buffer_format(printer->out, " = %s", primitive_info(statement->primitive)->spelling);
        print_list(printer, "(", statement->values, ")");
        break;
    case IR_SCATTER:
        print_declaration(printer, "let ", statement->variable);
        print_list(printer, " = scatter ", IR_LIST(statement->value), "");
        print_list(printer, " by ", IR_LIST(statement->key), "");
        break;
    case IR_FOLD:
        add(printer, statement->is_scan ? "scan " : "fold ");
        print_variable(printer, statement->variable);
        add(printer, " <- ");
        print_variable(printer, statement->next);
        break;
    case IR_CALL:
        print_declaration(printer, "let ", statement->variable);
        add(printer, " = ");
        print_function_name(printer, statement->callee);
        print_list(printer, "(", statement->values, ")");
        break;
    case IR_BRANCH:
        print_list(printer, "if ", IR_LIST(statement->value), "");
        break;
    case IR_SAMPLE:
    case IR_DRAW:
        print_declaration(printer, statement->kind == IR_DRAW ? "draw " : "sample ",
                          statement->variable);
        print_support(printer, statement->support);
        break;
    case IR_NOTE:
        print_note(printer, statement);
        break;
    case IR_OBSERVE:
    case IR_SCORE:
        buffer_format(printer->out, "%s %s", statement->kind == IR_SCORE ? "score" : "observe",
                      statement->label);
        print_list(printer, " = ", IR_LIST(statement->value), "");
        break;
    }
    if (statement->law != NULL) {
        print_list(printer, " ~ ", IR_LIST(statement->law), "");
    }
}

static void print_block(const Printer *printer, const IrBlock *block, size_t indent) {
    VECTOR_EACH (statement, block) {
        print_doc(printer, statement->doc, indent);
        buffer_add_repeated(printer->out, ' ', indent);
        print_meaning(printer, statement);
        add(printer, statement->indices.count > 0 ? " for " : "");
        print_binders(printer, statement->indices);
        add(printer, "\n");
        IrBlock body = statement->body;
        if (statement->kind == IR_BRANCH) {
            body = ir_branch_arm(statement, true);
            print_block(printer, &body, indent + INDENT);
            buffer_add_repeated(printer->out, ' ', indent);
            add(printer, "else\n");
            body = ir_branch_arm(statement, false);
        }
        print_block(printer, &body, indent + INDENT);
    }
}

static void print_extent(const Printer *printer, const IrExtent *extent) {
    add(printer, "    extent ");
    print_variable(printer, extent->variable);
    if (extent->input != NULL) {
        buffer_format(printer->out, " = axis %zu of ", extent->position);
        print_variable(printer, extent->input);
    }
    for (size_t i = 0; extent->input == NULL && i < extent->indexed_by.count; i++) {
        add(printer, i > 0 ? ", " : " = 1 + the largest of ");
        print_variable(printer, extent->indexed_by.items[i]);
    }
    add(printer, "\n");
}

static void print_function(Buffer *out, const IrModel *entry, size_t position) {
    const IrModel *function = entry->functions.items[position].model;
    const Printer printer = {out, function};
    add(&printer, "\n");
    print_doc(&printer, function->doc, 0);
    add(&printer, "function ");
    print_function_name(&printer, position);
    add(&printer, "(");
    for (size_t i = 0; i < ir_function_arity(function); i++) {
        print_declaration(&printer, i > 0 ? ", " : "", ir_function_parameter(function, i));
    }
    add(&printer, ")\n");
    print_block(&printer, &function->body, INDENT);
}

void ir_print_expression(Buffer *out, const IrModel *model, const IrExpression *expression) {
    print_expression(&(Printer){out, model}, expression);
}

void ir_print(Buffer *out, const IrModel *model) {
    const Printer printer = {out, model};
    print_doc(&printer, model->doc, 0);
    buffer_format(out, "model %s\n", model->name);
    VECTOR_EACH (extent, &model->extents) {
        print_extent(&printer, extent);
    }
    VECTOR_EACH (input, &model->inputs) {
        print_doc(&printer, input->variable->doc, INDENT);
        print_declaration(&printer, "    input ", input->variable);
        print_support(&printer, input->support);
        buffer_format(out, " (%s%s)\n", qiec_role_name(input->role),
                      input->shareable ? ", shareable" : "");
    }
    print_block(&printer, &model->body, INDENT);
    VECTOR_EACH (saved, &model->saved) {
        add(&printer, "    save ");
        print_variable(&printer, *saved);
        add(&printer, "\n");
    }
    VECTOR_EACH (result, &model->results) {
        add(&printer, "    return ");
        if (result->label != NULL) {
            buffer_format(out, "%s: ", result->label);
        }
        print_variable(&printer, result->variable);
        add(&printer, "\n");
    }
    for (size_t i = 0; i < model->functions.count; i++) {
        print_function(out, model, i);
    }
}
