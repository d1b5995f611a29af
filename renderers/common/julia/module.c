// The frame of an output: imports, helpers, defined laws, functions, input checks, and last the
// model.
#include <ctype.h>
#include <string.h>

#include "renderers/common/frame.h"
#include "renderers/common/julia/renderer.h"
#include "renderers/common/prelude.h"

extern const char EMBEDDED_COMMON_JULIA_PRELUDE_JL[];

#define KEYWORDS                                                                                   \
    "baremodule begin break catch ccall cglobal const continue do else elseif end export false "   \
    "finally for function global if import in isa let local macro module outer public quote "      \
    "return struct true try using where while"

bool julia_is_reserved(const char *name) {
    if (isupper((unsigned char)name[0])) {
        return text_starts_with(name, "Qvr") ||
               text_among(name, "Any Base Bool Core Distributions Float64 Inf Int NaN NamedTuple "
                                "SpecialFunctions Symbol");
    }
    // A name of underscores alone cannot be read back.
    return name[strspn(name, "_")] == '\0' || text_starts_with(name, "qvr_") ||
           text_among(name, KEYWORDS
                      " abs abs2 acos acosh asin asinh atan atanh ceil cos cosh cumsum div exp "
                      "expm1 fill float floor log log10 log1p log2 logpdf max maximum min minimum "
                      "missing model nothing permutedims prod rand rem rng round sign sin sinh "
                      "sort sqrt sum tan tanh trunc");
}

Code julia_string(Arena *arena, const char *text) {
    Buffer out = {.arena = arena};
    buffer_add_character(&out, '"');
    for (size_t hidden = 0; *text != '\0'; text++) {
        hidden = hidden > 1 ? hidden - 1 : writer_control_size(text);
        if (hidden > 0) {
            buffer_format(&out, "\\x%02x", (unsigned char)*text);
        } else {
            buffer_add(&out, strchr("\"\\$", *text) != NULL ? "\\" : "");
            buffer_add_character(&out, *text);
        }
    }
    buffer_add_character(&out, '"');
    return code_atom(buffer_text(&out));
}

Code julia_symbol(Arena *arena, const char *text) {
    const char *at = text;
    while (*at == '_' || (*at > 0 && isalnum(*at))) {
        at++;
    }
    // Gen's macro takes `:_` for a placeholder.
    bool is_plain = *at == '\0' && !text_among(text, KEYWORDS) && !text_equal(text, "_");
    return is_plain ? CODE_FILL(arena, ":$1", code_atom(text))
                    : CODE_CALL(arena, "Symbol", julia_string(arena, text));
}

const char *julia_type(QiecElement element) {
    return element == ELEMENT_BOOL ? "Bool" : element == ELEMENT_INT ? "Int" : "Float64";
}

void julia_write_docs(JuliaRenderer *renderer) {
    writer_origin(renderer->writer, renderer->model->span);
    frame_write_docs(renderer->writer, renderer->model);
}

JuliaRenderer julia_renderer(Writer *writer, const IrModel *model, const JuliaDialect *dialect) {
    Arena *arena = writer->out->arena;
    JuliaRenderer renderer = {
        .printer = {.arena = arena, .model = model, .spellings = &JULIA_SPELLINGS},
        .arena = arena,
        .model = model,
        .dialect = dialect,
        .writer = writer,
        .ranges = ir_ranges_find(arena, model),
        .variables = ARENA_ARRAY(arena, JuliaVariable, model->variable_count),
    };
    VECTOR_EACH (saved, &model->saved) {
        renderer.variables[(*saved)->id].is_saved = true;
    }
    return renderer;
}

Draws julia_render(Buffer *out, const IrModel *model, const JuliaDialect *dialect) {
    Arena *arena = out->arena;
    Buffer code = {.arena = arena};
    Writer writer = {.out = &code, .indent = 4, .comment = "#"};
    JuliaRenderer renderer = julia_renderer(&writer, model, dialect);
    julia_write_laws(&renderer);
    julia_write_functions(&renderer);
    julia_write_inputs(&renderer);
    dialect->write_model(&renderer);

    Buffer rest = {.arena = arena};
    prelude_add_needed(&rest, (Prelude){dialect->prelude, "qvr_"}, buffer_text(&code));
    buffer_add_bytes(&rest, code.data, code.size);

    frame_add_heading(out, "#", model);
    buffer_add(out, dialect->imports);
    buffer_add_character(out, '\n');
    prelude_add_needed(out, (Prelude){EMBEDDED_COMMON_JULIA_PRELUDE_JL, "qvr_"}, rest.data);
    buffer_add_bytes(out, rest.data, rest.size);

    Draws draws = {0};
    VECTOR_EACH (input, &model->inputs) {
        if (julia_is_optional(&renderer, input->variable)) {
            map_put(arena, &draws.optional, input->variable->name, input->variable);
        }
    }
    return draws;
}
