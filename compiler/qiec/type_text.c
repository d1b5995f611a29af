// Types and other static terms as text. A run can build one that is far larger than any source, so
// what lies past a limit is shown as `...`.
#include "qiec/declaration.h"

enum { MOST_BYTES = 4096 };

typedef struct {
    Buffer out;
    bool as_source;
    bool is_applied;
} Printer;

static void print_type(Printer *printer, const QiecType *type);
static void print_statics(Printer *printer, const char *brackets, QiecStatics statics);

static bool is_full(Printer *printer) {
    bool full = printer->out.size > MOST_BYTES;
    if (full && !text_ends_with(printer->out.data, "...")) {
        buffer_add(&printer->out, "...");
    }
    return full;
}

static void print_extent(Buffer *out, const QiecAxis *axis) {
    if (axis->size > 0) {
        buffer_add_integer(out, axis->size);
    } else {
        buffer_add(out, qiec_axis_text(out->arena, axis));
    }
}

static void print_shape(Buffer *out, QiecShape shape) {
    bool is_variable = shape.rank == 1 && shape.items[0]->is_shape;
    buffer_add(out, is_variable ? "" : "[");
    for (size_t i = 0; i < shape.rank; i++) {
        buffer_add(out, i > 0 ? ", " : "");
        print_extent(out, shape.items[i]);
    }
    buffer_add(out, is_variable ? "" : "]");
}

static void print_static(Printer *printer, const QiecStatic *term) {
    switch (term->sort.kind) {
    case SORT_TYPE:
        print_type(printer, term->type);
        break;
    case SORT_NAT:
        print_extent(&printer->out, term->axis);
        break;
    case SORT_SHAPE:
        print_shape(&printer->out, term->shape);
        break;
    case SORT_EFFECT:
    case SORT_CONTEXT:
    case SORT_INDEX:
        buffer_add(&printer->out, term->name);
        print_statics(printer, term->sort.kind == SORT_EFFECT ? "[]" : "()", term->arguments);
        break;
    }
}

static void print_statics(Printer *printer, const char *brackets, QiecStatics statics) {
    for (size_t i = 0; i < statics.count && !is_full(printer); i++) {
        buffer_add_bytes(&printer->out, i > 0 ? ", " : brackets, i > 0 ? 2 : 1);
        print_static(printer, statics.items[i]);
    }
    if (statics.count > 0 && !is_full(printer)) {
        buffer_add_character(&printer->out, brackets[1]);
    }
}

static bool is_infix(const QiecType *type) {
    return type->element == ELEMENT_TUPLE || type->element == ELEMENT_FUNCTION;
}

static void print_parts(Printer *printer, const QiecType *type, const char *between) {
    for (size_t i = 0; i < type->part_count && !is_full(printer); i++) {
        const QiecType *part = type->parts[i];
        bool nested = is_infix(type) && is_infix(part) && part->shape.rank == 0 &&
                      !(printer->is_applied && part->element == ELEMENT_TUPLE);
        buffer_format(&printer->out, "%s%s", i > 0 ? between : "", nested ? "(" : "");
        print_type(printer, part);
        buffer_add(&printer->out, nested ? ")" : "");
    }
}

static void print_product(Printer *printer, const QiecType *type) {
    buffer_format(&printer->out, "Product%zu[", type->part_count);
    for (size_t i = 0; i < type->part_count && !is_full(printer); i++) {
        buffer_add(&printer->out, i > 0 ? ", " : "");
        print_type(printer, type->parts[i]);
    }
    buffer_add(&printer->out, "]");
}

static void print_entry(Printer *printer, const QiecType *type) {
    if (printer->is_applied && type->element == ELEMENT_TUPLE) {
        print_product(printer, type);
    } else if (is_infix(type)) {
        print_parts(printer, type, type->element == ELEMENT_TUPLE ? " * " : " -> ");
    } else if (type->element == ELEMENT_DATA) {
        size_t uniform = printer->is_applied ? type->statics.count : type->data->parameters.count;
        buffer_add(&printer->out, type->data->name);
        print_statics(printer, "[]", qiec_statics_slice(type->statics, 0, uniform));
        print_statics(printer, "()",
                      qiec_statics_slice(type->statics, uniform, type->statics.count));
    } else if (type->element == ELEMENT_VARIABLE) {
        buffer_add(&printer->out, type->binder);
    } else {
        buffer_format(&printer->out, "%s%s", qiec_element_name(type->element),
                      type->part_count > 0 ? "[" : "");
        print_parts(printer, type, "");
        buffer_add(&printer->out, type->part_count > 0 ? "]" : "");
    }
}

static void print_type(Printer *printer, const QiecType *type) {
    Buffer *out = &printer->out;
    bool is_spelled =
        type->shape.rank > 0 && (printer->as_source || type->element > ELEMENT_STRING);
    buffer_add(out, is_spelled ? "Tensor[" : "");
    print_entry(printer, type);
    if (is_spelled) {
        buffer_add(out, "](");
        print_shape(out, type->shape);
        buffer_add(out, ")");
    } else if (type->shape.rank > 0) {
        buffer_add(out, qiec_shape_text(out->arena, type->shape));
    }
}

const char *qiec_type_text(Arena *arena, const QiecType *type) {
    Printer printer = {.out.arena = arena};
    print_type(&printer, type);
    return buffer_text(&printer.out);
}

const char *qiec_type_source(Arena *arena, const QiecType *type) {
    Printer printer = {.out.arena = arena, .as_source = true};
    print_type(&printer, type);
    return buffer_text(&printer.out);
}

const char *qiec_type_applied(Arena *arena, const QiecType *type) {
    Printer printer = {.out.arena = arena, .as_source = true, .is_applied = true};
    print_type(&printer, type);
    return buffer_text(&printer.out);
}

const char *qiec_statics_applied(Arena *arena, QiecStatics statics) {
    Printer printer = {.out.arena = arena, .as_source = true, .is_applied = true};
    print_statics(&printer, "[]", statics);
    return buffer_text(&printer.out);
}

const char *qiec_statics_text(Arena *arena, const char *brackets, QiecStatics statics) {
    Printer printer = {.out.arena = arena, .as_source = true};
    print_statics(&printer, brackets, statics);
    return buffer_text(&printer.out);
}

const char *qiec_sort_text(Arena *arena, QiecSort sort) {
    switch (sort.kind) {
    case SORT_TYPE:
        return "Type";
    case SORT_EFFECT:
        return "Effect";
    case SORT_NAT:
        return "Nat";
    case SORT_SHAPE:
        return sort.has_rank ? text_format(arena, "Shape[%zu]", sort.rank) : "Shape";
    case SORT_CONTEXT:
        return text_format(arena, "Context[%s]", sort.name);
    case SORT_INDEX:
        break;
    }
    return sort.name;
}

const char *qiec_telescope_text(Arena *arena, const char *brackets, QiecTelescope binders) {
    Buffer out = {.arena = arena};
    VECTOR_EACH (binder, &binders) {
        buffer_format(&out, "%s%s : %s", out.size > 0 ? ", " : "", binder->name,
                      qiec_sort_text(arena, binder->sort));
    }
    return out.size > 0 ? text_format(arena, "%c%s%c", brackets[0], out.data, brackets[1]) : "";
}
