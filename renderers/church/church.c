// The Church target: its profile, and the frame of an output. The text keeps to what webchurch,
// Chez Scheme and Guile all accept, which checker.scm lists.
#include <string.h>

#include "renderers/church/renderer.h"
#include "renderers/common/frame.h"
#include "renderers/target.h"

extern const char EMBEDDED_CHURCH_PRELUDE_CHURCH[];

static bool has_primitive(Primitive primitive) {
    return CHURCH_SPELLINGS.scalar.operations[primitive].pattern != NULL;
}

// webchurch turns names into JavaScript's. It keeps each call's value in a `call<number>`, spells a
// hyphen as `_45`, and takes whatever starts with `Infinity` for a number.
static bool clashes_in_javascript(const char *name) {
    size_t size = strlen(name);
    return name[0] == '_' || text_starts_with(name, "qvr_") || text_starts_with(name, "wrapped_") ||
           text_starts_with(name, "Infinity") ||
           (text_starts_with(name, "call") && is_digit(name[size - 1]));
}

static bool is_reserved(const char *name) {
    return clashes_in_javascript(name) ||
           text_among(
               name,
               // Forms, and the builtins that `model` calls.
               "and case cond condition conditional define else eval false if lambda let letrec "
               "load not or quote true unquote abs append apply atan beta ceiling cos dirichlet "
               "exp exponential factor flip floor gamma gaussian iota length list map max min "
               "multinomial poisson sin tan uniform "
               // What webchurch renames builtins to.
               "but_last ceil compose curry display div enterfn eq evaluate expt first geq greater "
               "identity is_eq leavefn leq less list_index list_ref minus mod model_45body mult "
               "pair plus rest some uncurry variance "
               // JavaScript's words, and the properties of its every object.
               "arguments await break catch class const continue debugger default delete do enum "
               "export extends finally for function implements import in instanceof interface new "
               "null package private protected public return static super switch this throw try "
               "typeof undefined void while with yield constructor hasOwnProperty isPrototypeOf "
               "propertyIsEnumerable toLocaleString toString valueOf");
}

static void open_definition(FunctionalPrinter *printer, const char *name, Code parameters) {
    writer_open(&printer->writer, "(define (%s%s%s)", name, parameters.text[0] != '\0' ? " " : "",
                parameters.text);
}

static void write_body(FunctionalPrinter *printer, const char *name, Code parameters) {
    open_definition(printer, name, parameters);
    functional_write_block(printer, &printer->scalar.model->body);
    writer_blank(&printer->writer);
    functional_write_weights(printer);
    writer_line(&printer->writer, "%s)", functional_results(printer).text);
    writer_close(&printer->writer, NULL);
}

// A `define` would hide a parameter from its own value, so a second function takes the checked
// ones.
static void write_with_inputs(FunctionalPrinter *printer, FunctionalBindings inputs) {
    Arena *arena = printer->scalar.arena;
    Code *names = ARENA_ARRAY(arena, Code, inputs.count);
    Code *bindings = ARENA_ARRAY(arena, Code, inputs.count);
    for (size_t i = 0; i < inputs.count; i++) {
        names[i] = scalar_variable(&printer->scalar, inputs.items[i].variable);
        bindings[i] = CODE_FILL(arena, "($1 $2)", names[i], inputs.items[i].value);
    }
    Code checked = functional_items(printer, names, inputs.count);
    open_definition(printer, "model", functional_parameters(printer));
    functional_write(printer,
                     CODE_FILL(arena, "(let* ($1) (model-body $2)))",
                               functional_items(printer, bindings, inputs.count), checked));
    writer_close(&printer->writer, NULL);
    writer_blank(&printer->writer);
    write_body(printer, "model-body", checked);
}

static void write_returning(FunctionalPrinter *printer, IrBlock block, const char *closing);

// Only the body of a function can hold definitions.
static void write_arm(FunctionalPrinter *printer, IrBlock arm, const char *closing) {
    if (arm.count == 1) {
        write_returning(printer, arm, closing);
        return;
    }
    writer_open(&printer->writer, "((lambda ()");
    write_returning(printer, arm, text_format(printer->scalar.arena, "))%s", closing));
    writer_close(&printer->writer, NULL);
}

// `closing` has the brackets that end with the block's last line.
static void write_returning(FunctionalPrinter *printer, IrBlock block, const char *closing) {
    Arena *arena = printer->scalar.arena;
    IrBlock leading = ir_block_leading(&block);
    const IrStatement *last = ir_block_last(&block);
    functional_write_block(printer, &leading);
    writer_origin(&printer->writer, last->span);
    if (last->kind != IR_BRANCH) {
        functional_write(
            printer, CODE_FILL(arena, "$1$2", functional_value(printer, last), code_atom(closing)));
        return;
    }
    writer_open(&printer->writer, "(if %s", functional_print(printer, last->value).text);
    write_arm(printer, ir_branch_arm(last, true), "");
    write_arm(printer, ir_branch_arm(last, false), text_format(arena, ")%s", closing));
    writer_close(&printer->writer, NULL);
}

static void write_function(Writer *writer, IrFunction function, Diagnostics *diagnostics) {
    ChurchPrinter church = church_printer(writer->out->arena, function.model);
    FunctionalPrinter *printer = &church.functional;
    printer->writer = *writer;
    functional_refuse_long_integers(printer, diagnostics);
    writer_comment(&printer->writer, function.model->doc);
    open_definition(printer, function.name, functional_function_parameters(printer));
    write_returning(printer, function.model->body, ")");
    writer_close(&printer->writer, NULL);
    writer_blank(&printer->writer);
    *writer = printer->writer;
}

static Draws render(Buffer *out, const IrModel *model, Diagnostics *diagnostics) {
    ChurchPrinter church = church_printer(out->arena, model);
    FunctionalPrinter *printer = &church.functional;
    functional_refuse_long_integers(printer, diagnostics);
    VECTOR_EACH (function, &model->functions) {
        write_function(&printer->writer, *function, diagnostics);
    }
    frame_write_docs(&printer->writer, model);
    FunctionalBindings inputs = functional_inputs(printer);
    if (inputs.count > 0) {
        write_with_inputs(printer, inputs);
    } else {
        write_body(printer, "model", code_atom(""));
    }
    functional_finish(printer, out, (Prelude){EMBEDDED_CHURCH_PRELUDE_CHURCH, "qvr-"});
    return (Draws){0};
}

const Target CHURCH_TARGET = {
    .name = "church",
    .extension = "church",
    .profile = {.name = "Church",
                .index_base = 0,
                .discrete_latents = true,
                .draws_in_loops = true,
                .law_style = LAWS_BY_STAND_IN,
                .call_style = CALLS_NATIVE,
                .has_primitive = has_primitive,
                .has_family = church_has_family,
                .has_site = church_has_site,
                .has_draw = church_has_draw,
                .is_reserved = is_reserved},
    .render = render,
    .checker = &CHURCH_CHECKER,
    .probe = &CHURCH_PROBE,
    .data = {.print = church_data},
};
