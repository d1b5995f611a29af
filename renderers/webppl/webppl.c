// The WebPPL target: its profile, and the frame of an output.
#include "renderers/common/frame.h"
#include "renderers/target.h"
#include "renderers/webppl/renderer.h"

extern const char EMBEDDED_WEBPPL_PRELUDE_WPPL[];

static bool has_primitive(Primitive primitive) {
    return WEBPPL_SPELLINGS.scalar.operations[primitive].pattern != NULL;
}

// JavaScript's words, and all that `model` names before or after WebPPL has compiled it. The
// compiler's own names start with an underscore.
static bool is_reserved(const char *name) {
    return name[0] == '_' || text_starts_with(name, "qvr_") ||
           text_among(
               name,
               "arguments await break case catch class const continue debugger default delete "
               "do else enum eval export extends false finally for function if implements "
               "import in instanceof interface let new null package private protected public "
               "return static super switch this throw true try typeof undefined var void "
               "while with yield Infinity NaN "
               "Bernoulli Beta Binomial Cauchy Dirichlet Discrete Exponential Gamma Gaussian "
               "Laplace LogNormal LogitNormal Math Poisson T Uniform Vector ad factor "
               "globalStore incrementalize listMean mapN observe product sample sort sum");
}

static void write_returning(FunctionalPrinter *printer, IrBlock block) {
    Writer *writer = &printer->writer;
    IrBlock leading = ir_block_leading(&block);
    const IrStatement *last = ir_block_last(&block);
    functional_write_block(printer, &leading);
    writer_origin(writer, last->span);
    if (last->kind != IR_BRANCH) {
        functional_write(printer, CODE_FILL(printer->scalar.arena, "return $1;",
                                            functional_value(printer, last)));
        return;
    }
    writer_open(writer, "if (%s) {", functional_print(printer, last->value).text);
    write_returning(printer, ir_branch_arm(last, true));
    writer_close(writer, NULL);
    writer_open(writer, "} else {");
    write_returning(printer, ir_branch_arm(last, false));
    writer_close(writer, "}");
}

// WebPPL lets functions call one another if nothing else is defined between them.
static void write_function(Writer *writer, IrFunction function, Diagnostics *diagnostics) {
    const IrModel *model = function.model;
    FunctionalPrinter printer =
        functional_printer(writer->out->arena, model, &WEBPPL_SPELLINGS, writer->comment);
    printer.writer = *writer;
    functional_refuse_long_integers(&printer, diagnostics);
    writer_comment(&printer.writer, model->doc);
    writer_open(&printer.writer, "var %s = function(%s) {", function.name,
                functional_function_parameters(&printer).text);
    write_returning(&printer, model->body);
    writer_close(&printer.writer, "};");
    writer_blank(&printer.writer);
    *writer = printer.writer;
}

static Draws render(Buffer *out, const IrModel *model, Diagnostics *diagnostics) {
    Arena *arena = out->arena;
    FunctionalPrinter printer = functional_printer(arena, model, &WEBPPL_SPELLINGS, "//");
    Writer *writer = &printer.writer;
    functional_refuse_long_integers(&printer, diagnostics);
    VECTOR_EACH (function, &model->functions) {
        write_function(writer, *function, diagnostics);
    }
    frame_write_docs(writer, model);
    writer_open(writer, "var model = function(%s) {", functional_parameters(&printer).text);
    webppl_write_inputs(&printer);
    writer_blank(writer);
    webppl_write_statements(&printer);
    functional_write(&printer, CODE_FILL(arena, "return $1;", functional_results(&printer)));
    writer_close(writer, "};");
    functional_finish(&printer, out, (Prelude){EMBEDDED_WEBPPL_PRELUDE_WPPL, "qvr_"});
    return (Draws){0};
}

const Target WEBPPL_TARGET = {
    .name = "webppl",
    .extension = "wppl",
    .profile = {.name = "WebPPL",
                .index_base = 0,
                .discrete_latents = true,
                .draws_in_loops = true,
                .law_style = LAWS_BY_STAND_IN,
                .call_style = CALLS_NATIVE,
                .has_primitive = has_primitive,
                .has_family = webppl_has_family,
                .has_site = webppl_has_site,
                .has_draw = webppl_has_draw,
                .is_reserved = is_reserved},
    .render = render,
    .checker = &WEBPPL_CHECKER,
    .probe = &WEBPPL_PROBE,
    .data = {.print = webppl_data},
};
