// Variables and values as text, with every type and conversion written out.
#include <ctype.h>

#include "qiec/combinator.h"
#include "qiec/printer.h"

// Later holders of a name are numbered, as in the JSON.
void print_variable(Printer *printer, const QiecVariable *variable) {
    const char **label = &printer->labels[variable->slot];
    if (*label == NULL) {
        size_t *count = map_get(&printer->holders, variable->name);
        if (count == NULL) {
            count = ARENA_NEW(printer->arena, size_t);
            map_put(printer->arena, &printer->holders, variable->name, count);
        }
        *label = ++*count == 1 ? variable->name
                               : text_format(printer->arena, "%s#%zu", variable->name, *count);
    }
    print_text(printer, *label);
}

void print_axis(const Printer *printer, const char *before, const QiecAxis *axis) {
    if (axis != NULL) {
        print_text(printer, before);
        print_text(printer, qiec_axis_text(printer->arena, axis));
    }
}

void print_shape(const Printer *printer, const char *before, QiecShape shape) {
    if (shape.rank > 0) {
        print_text(printer, before);
        print_text(printer, qiec_shape_text(printer->arena, shape));
    }
}

void print_binder(Printer *printer, const char *before, const QiecVariable *variable) {
    print_text(printer, before);
    print_variable(printer, variable);
    print_text(printer, " : ");
    print_text(printer, qiec_type_text(printer->arena, variable->type));
    print_axis(printer, " in ", variable->type->classes);
}

// Values

static void print_value(Printer *printer, const QiecValue *value);

// Prints nothing for a value that is absent.
void print_part(Printer *printer, const char *before, const QiecValue *value) {
    if (value != NULL) {
        print_text(printer, before);
        print_value(printer, value);
    }
}

void print_list(Printer *printer, const char *open, QiecValues values, const char *close) {
    print_text(printer, open);
    for (size_t i = 0; i < values.count; i++) {
        print_part(printer, i > 0 ? ", " : "", values.items[i]);
    }
    print_text(printer, close);
}

void print_use(Printer *printer, const char *name, QiecStatics statics, QiecValues arguments) {
    buffer_format(printer->out, "%s%s", name, qiec_statics_text(printer->arena, "[]", statics));
    print_list(printer, "(", arguments, ")");
}

void print_string(const Printer *printer, const char *text) {
    print_text(printer, "\"");
    for (; *text != '\0'; text++) {
        if (iscntrl((unsigned char)*text)) {
            buffer_format(printer->out, "\\u%04x", (unsigned)*text);
        } else {
            print_text(printer, *text == '"' || *text == '\\' ? "\\" : "");
            buffer_add_character(printer->out, *text);
        }
    }
    print_text(printer, "\"");
}

static void print_literal(const Printer *printer, const QiecValue *value) {
    switch (value->type->element) {
    case ELEMENT_BOOL:
        print_text(printer, value->literal.boolean ? "true" : "false");
        break;
    case ELEMENT_INT:
        buffer_add_integer(printer->out, value->literal.integer);
        break;
    case ELEMENT_REAL:
        buffer_add_real(printer->out, value->literal.real);
        break;
    case ELEMENT_LOG_WEIGHT:
        print_text(printer, "weight(");
        buffer_add_real(printer->out, value->literal.real);
        print_text(printer, ")");
        break;
    case ELEMENT_STRING:
        print_string(printer, value->literal.string);
        break;
    case ELEMENT_SITE:
        print_text(printer, "site(");
        print_string(printer, value->literal.string);
        print_text(printer, ")");
        break;
    case ELEMENT_UNIT:
    case ELEMENT_TUPLE:
    case ELEMENT_DISTRIBUTION:
    case ELEMENT_FUNCTION:
    case ELEMENT_DATA:
    case ELEMENT_VARIABLE:
        print_text(printer, "unit");
        break;
    }
}

static bool is_operation(const QiecValue *value) {
    return value->kind == VALUE_PRIMITIVE &&
           primitive_info(value->primitive)->form == FORM_OPERATOR;
}

static void print_operand(Printer *printer, const QiecValue *operand) {
    print_part(printer, is_operation(operand) ? "(" : "", operand);
    print_text(printer, is_operation(operand) ? ")" : "");
}

// No precedence is assumed: only a chain of one operator goes without brackets.
static void print_primitive(Printer *printer, const QiecValue *value) {
    const char *spelling = primitive_info(value->primitive)->spelling;
    if (!is_operation(value)) {
        print_text(printer, spelling);
        print_list(printer, "(", value->operands, ")");
        return;
    }
    const QiecValue *first = value->operands.items[0];
    if (value->operands.count == 1) {
        print_text(printer, value->primitive == PRIMITIVE_NOT ? "not " : spelling);
        print_operand(printer, first);
        return;
    }
    if (is_operation(first) && first->primitive == value->primitive) {
        print_value(printer, first);
    } else {
        print_operand(printer, first);
    }
    buffer_format(printer->out, " %s ", spelling);
    print_operand(printer, value->operands.items[1]);
}

typedef struct {
    Printer *printer;
    QiecValues arguments;
} FamilyCall;

static void print_argument(void *context, size_t position) {
    const FamilyCall *call = context;
    print_value(call->printer, call->arguments.items[position]);
}

void print_family(Printer *printer, const Family *family, QiecValues arguments) {
    family_write_call(printer->out, family, print_argument, &(FamilyCall){printer, arguments});
}

static void print_value(Printer *printer, const QiecValue *value) {
    const QiecValue *const *operands = value->operands.items;
    switch (value->kind) {
    case VALUE_LITERAL:
        print_literal(printer, value);
        break;
    case VALUE_VARIABLE:
        print_variable(printer, value->variable);
        break;
    case VALUE_EXTENT:
        print_axis(printer, "extent(", value->axis);
        print_text(printer, ")");
        break;
    case VALUE_PRIMITIVE:
        print_primitive(printer, value);
        break;
    case VALUE_SUBSCRIPT:
        print_operand(printer, operands[0]);
        print_list(printer, "[", (QiecValues){operands + 1, value->operands.count - 1}, "]");
        break;
    case VALUE_LIST:
        print_list(printer, "[", value->operands, "]");
        break;
    case VALUE_TUPLE:
        print_list(printer, "(", value->operands, ")");
        break;
    case VALUE_PROJECT:
        print_operand(printer, operands[0]);
        buffer_format(printer->out, ".%zu", value->position);
        break;
    case VALUE_FACTOR:
        print_binder(printer, "(factor ", value->variable);
        print_list(printer, " => ", value->operands, ")");
        break;
    case VALUE_LET:
        print_binder(printer, "(let ", value->variable);
        print_part(printer, " = ", operands[0]);
        print_part(printer, " => ", operands[1]);
        print_text(printer, ")");
        break;
    case VALUE_FOLD:
        print_binder(printer, "(fold ", value->fold.item);
        print_part(printer, " of ", operands[0]);
        print_binder(printer, ", ", value->fold.state);
        print_part(printer, " = ", operands[1]);
        print_part(printer, " => ", operands[2]);
        print_text(printer, ")");
        break;
    case VALUE_DISTRIBUTION:
        print_family(printer, value->family, value->operands);
        break;
    case VALUE_CONSTRUCT:
        print_use(printer, value->construction->constructor->name, value->construction->statics,
                  value->operands);
        break;
    }
}
