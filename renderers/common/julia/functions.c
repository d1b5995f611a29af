// The model's functions, which are plain Julia and so take whatever numbers a gradient needs.
#include "renderers/common/julia/renderer.h"

static void write_returning(JuliaRenderer *renderer, IrBlock block) {
    Writer *writer = renderer->writer;
    IrBlock leading = ir_block_leading(&block);
    const IrStatement *last = ir_block_last(&block);
    julia_write_block(renderer, &leading);
    writer_origin(writer, last->span);
    if (last->kind != IR_BRANCH) {
        julia_write_value(renderer, "return",
                          last->kind == IR_CALL
                              ? julia_call(renderer, last)
                              : julia_array(renderer, last->indices, last->value));
        return;
    }
    writer_open(writer, "if %s", julia_unboxed(renderer, julia_print(renderer, last->value)).text);
    write_returning(renderer, ir_branch_arm(last, true));
    writer_close(writer, NULL);
    writer_open(writer, "else");
    write_returning(renderer, ir_branch_arm(last, false));
    writer_close(writer, "end");
}

void julia_write_functions(JuliaRenderer *outer) {
    Writer *writer = outer->writer;
    VECTOR_EACH (function, &outer->model->functions) {
        const IrModel *model = function->model;
        JuliaRenderer renderer = julia_renderer(writer, model, outer->dialect);
        writer_origin(writer, model->span);
        writer_comment(writer, model->doc);
        writer_open(writer, "function %s(%s)", function->name,
                    julia_function_parameters(outer->arena, model));
        write_returning(&renderer, model->body);
        writer_close(writer, "end");
        writer_blank(writer);
    }
}
