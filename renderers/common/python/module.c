// The frame of an output: its heading, the laws and functions that it defines, and the model's
// function.
#include "renderers/common/frame.h"
#include "renderers/common/python/law_class.h"

extern const char EMBEDDED_COMMON_PYTHON_PRELUDE_PY[];

bool python_is_reserved(const PythonDialect *dialect, const char *names, const char *name) {
    return text_among(name, PYTHON_KEYWORDS " _ _step bool float int len max min np range zip") ||
           text_among(name, names) ||
           python_prelude_defines(EMBEDDED_COMMON_PYTHON_PRELUDE_PY, name) ||
           python_prelude_defines(dialect->prelude, name);
}

static void find_kept_variables(PythonRenderer *renderer) {
    VECTOR_EACH (result, &renderer->model->results) {
        renderer->is_kept[result->variable->id] = true;
        renderer->is_read_later[result->variable->id] = true;
    }
    VECTOR_EACH (saved, &renderer->model->saved) {
        renderer->is_kept[(*saved)->id] = true;
    }
}

static void add_axis_docs(Buffer *text, FrameAxes axes) {
    buffer_add(text, axes.count > 0 ? "\n\nAxes:" : "");
    VECTOR_EACH (axis, &axes) {
        buffer_format(text, "\n    %s: ", (*axis)->name);
        for (const char *at = (*axis)->doc; *at != '\0'; at++) {
            buffer_add_character(text, *at);
            buffer_add(text, *at == '\n' ? "        " : "");
        }
    }
}

static void write_docstring(PythonRenderer *renderer) {
    const IrModel *model = renderer->model;
    Buffer text = {.arena = renderer->arena};
    if (model->doc != NULL) {
        buffer_add(&text, model->doc);
    } else {
        buffer_format(&text, "The program %s.", model->name);
    }
    add_axis_docs(&text, frame_documented_axes(renderer->arena, model));
    python_docstring(renderer->writer, buffer_text(&text));
}

// Gives what the outer renderer has to one for a function.
static PythonRenderer renderer_for(const PythonRenderer *outer, const IrModel *function) {
    Arena *arena = outer->arena;
    return (PythonRenderer){
        .printer = array_printer(arena, function, outer->dialect->spellings),
        .arena = arena,
        .dialect = outer->dialect,
        .model = function,
        .writer = outer->writer,
        .drawn_by = ARENA_ARRAY(arena, const IrStatement *, function->variable_count),
        .defined_in = ARENA_ARRAY(arena, const IrStatement *, function->variable_count),
        .is_kept = ARENA_ARRAY(arena, bool, function->variable_count),
        .is_read_later = ARENA_ARRAY(arena, bool, function->variable_count),
        .state = outer->state,
    };
}

void python_write_function(PythonRenderer *outer, const IrModel *function, const char *name,
                           const char *first) {
    PythonRenderer renderer = renderer_for(outer, function);
    renderer.is_inner = true;
    Buffer parameters = {.arena = outer->arena};
    buffer_add(&parameters, first);
    Codes names = frame_parameters(outer->arena, function);
    VECTOR_EACH (parameter, &names) {
        code_list_add(&parameters, parameter->text);
    }
    writer_open(outer->writer, "def %s(%s):", name, buffer_text(&parameters));
    if (function->doc != NULL) {
        python_docstring(outer->writer, function->doc);
    }
    if (function->is_function) {
        python_write_returning(&renderer, function->body);
    } else {
        python_write_block(&renderer, &function->body);
        python_write_return(&renderer);
    }
    writer_close(outer->writer, NULL);
}

static void take_site_names(PythonRenderer *renderer) {
    IrStatements all = ir_all_statements(renderer->arena, &renderer->model->body);
    VECTOR_EACH (statement, &all) {
        if ((*statement)->label != NULL) {
            map_put(renderer->arena, &renderer->trace_names, (*statement)->label, *statement);
        }
    }
}

// A latent that is drawn in a loop has a leading axis for its visits.
static void list_sites(PythonRenderer *renderer, const IrBlock *block, QiecShape visits) {
    Arena *arena = renderer->arena;
    VECTOR_EACH (statement, block) {
        QiecShape own = ir_indices_shape(arena, statement->indices);
        if (statement->kind == IR_FOLD) {
            list_sites(renderer, &statement->body, qiec_shape_join(arena, visits, own));
        } else if (statement->label != NULL) {
            own = statement->kind == IR_SCORE ? own : python_site_shape(arena, statement);
            // ArviZ takes one list for a site's values and its terms, so these must go without.
            bool has_two_shapes = python_is_joint(statement) && python_has_grouped_terms(statement);
            draws_add(arena, &renderer->draws, statement->label,
                      has_two_shapes ? (QiecShape){0} : qiec_shape_join(arena, visits, own));
        }
    }
}

static void write_model(PythonRenderer *renderer) {
    const PythonDialect *dialect = renderer->dialect;
    python_study_observations(renderer);
    find_kept_variables(renderer);
    take_site_names(renderer);
    list_sites(renderer, &renderer->model->body, (QiecShape){0});
    python_open_model(renderer);
    write_docstring(renderer);
    python_write_inputs(renderer);
    if (dialect->open_body != NULL) {
        dialect->open_body(renderer);
    }
    python_write_block(renderer, &renderer->model->body);
    (dialect->close_body != NULL ? dialect->close_body : python_write_return)(renderer);
}

Draws python_render(Buffer *out, const PythonDialect *dialect, void *state, const IrModel *model) {
    Arena *arena = out->arena;
    Buffer code = {.arena = arena};
    const Writer fresh = {.out = &code, .indent = 4, .comment = "#"};
    Writer writer = fresh;
    PythonRenderer frame = {.arena = arena, .dialect = dialect, .writer = &writer, .state = state};
    PythonRenderer renderer = renderer_for(&frame, model);
    Map joint_laws = {0};
    VECTOR_EACH (statement, &model->body) {
        if (python_is_joint(statement)) {
            map_put(arena, &joint_laws, statement->defined->name, statement);
        }
    }
    VECTOR_EACH (law, &model->laws) {
        bool is_joint = map_get(&joint_laws, (*law)->name) != NULL;
        (is_joint ? python_write_joint_class : python_write_law_class)(&renderer, *law);
        buffer_add(&code, "\n\n");
        writer = fresh;
    }
    VECTOR_EACH (function, &model->functions) {
        python_write_function(&renderer, function->model, function->name, "");
        buffer_add(&code, "\n\n");
        writer = fresh;
    }
    write_model(&renderer);

    // Users' text stays off the first two lines, where Python would read a `coding:` comment.
    Writer heading = {.out = out, .comment = "#"};
    python_docstring(&heading, frame_notice(arena, model));
    writer_fingerprint(&heading, model->fingerprint);
    buffer_add_character(out, '\n');
    python_add_with_prelude(out, EMBEDDED_COMMON_PYTHON_PRELUDE_PY, dialect->prelude,
                            buffer_text(&code));
    return renderer.draws;
}
