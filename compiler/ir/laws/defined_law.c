// Makes a family's density and sampler into small models of their own, which a renderer prints as
// the two functions of a distribution.
#include <ctype.h>

#include "ir/laws/measure.h"
#include "ir/laws/missing.h"
#include "ir/pass.h"

typedef struct {
    const IrBuilder *outer;
    const IrProfile *profile;
    const IrExpression *law;
    QiecShape event;
} Definition;

// A function under construction, with its parameters declared and its row bound.
typedef struct {
    IrBuilder builder;
    IrIndices rows; // none, for a target that takes draws one by one
    const IrExpression *law, *point;
} Function;

static const IrExpression *add_input(Function *function, const char *name, QiecElement element,
                                     QiecShape shape) {
    IrBuilder *builder = &function->builder;
    Arena *arena = builder->arena;
    shape = qiec_shape_join(arena, ir_indices_shape(arena, function->rows), shape);
    return ir_view(builder, ir_add_input(builder, name, element, shape)->variable, function->rows);
}

static const QiecAxis *row_axis(Arena *arena, const IrModel *outer) {
    const char *name = "rows";
    while (map_get(&outer->extents_by_name, name) != NULL) {
        name = text_format(arena, "%s_", name);
    }
    return ARENA_MAKE(arena, QiecAxis, .name = name, .binder = name);
}

static void open_function(Function *function, const Definition *definition, bool takes_point) {
    const IrBuilder *outer = definition->outer;
    Arena *arena = outer->arena;
    const IrExpression *law = definition->law;
    *function = (Function){.builder = ir_start_model(outer)};
    IrBuilder *builder = &function->builder;
    IrModel *model = builder->model;
    if (definition->profile->law_style == LAWS_OVER_ROWS) {
        function->rows =
            ir_indices_of(arena, ir_new_index(builder, row_axis(arena, outer->model), NULL));
    }
    const IrExpression **arguments = ARENA_ARRAY(arena, const IrExpression *, law->operands.count);
    for (size_t i = 0; i < law->operands.count; i++) {
        const IrExpression *argument = law->operands.items[i];
        arguments[i] = add_input(function, law->family->parameters[i].name, argument->element,
                                 ir_indices_shape(arena, ir_array_indices(argument)));
    }
    function->law = ir_law(arena, law->family, (IrExpressions){arguments, law->operands.count});
    if (takes_point) {
        function->point = add_input(function, "x", law->element, definition->event);
    }
    ir_add_extents(builder, ir_indices_shape(arena, function->rows));
    VECTOR_EACH (input, &model->inputs) {
        ir_add_extents(builder, input->variable->shape);
    }
    ir_add_extents(builder, definition->event);
    ir_map_extents(arena, model);
    ir_bind(builder, function->rows);
}

// The profile of a function: its noise is native by agreement with the renderer.
static bool has_any_site(const IrStatement *site, const IrRanges *ranges) {
    (void)site;
    (void)ranges;
    return true;
}

const IrModel *ir_finish_law_function(IrBuilder *builder, const IrProfile *outer,
                                      const IrVariable *result) {
    VECTOR_PUSH(builder->arena, &builder->model->results, (IrResult){.variable = result});
    IrProfile profile = *outer;
    profile.has_site = has_any_site;
    profile.predicts_from_sites = false;
    profile.discrete_latents = profile.draws_in_loops = true;
    return ir_prepare_function(builder, &profile);
}

static const IrModel *close_function(Function *function, const Definition *definition,
                                     const char *name, const IrExpression *value) {
    IrBuilder *builder = &function->builder;
    Arena *arena = builder->arena;
    ir_unbind(builder, function->rows);
    const IrVariable *result = ir_define(
        builder, (IrName){name, .origin = ORIGIN_LET},
        ir_indices_join(arena, function->rows, ir_array_indices(value)), ir_array_body(value));
    return ir_finish_law_function(builder, definition->profile, result);
}

static const IrModel *density_function(const Definition *definition) {
    Function function;
    open_function(&function, definition, true);
    IrBuilder *builder = &function.builder;
    IrRanges ranges = ir_ranges_find(builder->arena, builder->model);
    IrMeasurement measurement = {MEASURE_LOG_DENSITY, function.law, function.point, false};
    return close_function(&function, definition, "log_density",
                          ir_write_measure(builder, &ranges, measurement));
}

static const IrModel *draw_function(const Definition *definition) {
    Function function;
    open_function(&function, definition, false);
    return close_function(
        &function, definition, "x",
        ir_write_draw(&function.builder, function.law, definition->event, function.rows));
}

// Composed families may share a name, so a family is known by its address.
static const char *key_of(Arena *arena, const IrExpression *law, QiecShape event) {
    Buffer key = {.arena = arena};
    buffer_add_integer(&key, (int64_t)(uintptr_t)law->family);
    buffer_add(&key, qiec_shape_text(arena, event));
    for (size_t i = 0; i < law->operands.count; i++) {
        IrIndices axes = ir_array_indices(law->operands.items[i]);
        buffer_add(&key, qiec_shape_text(arena, ir_indices_shape(arena, axes)));
    }
    return buffer_text(&key);
}

const IrDefinedLaw *ir_define_law(IrBuilder *builder, const IrProfile *profile, Map *known,
                                  const IrExpression *law, QiecShape event) {
    Arena *arena = builder->arena;
    const char *key = key_of(arena, law, event);
    const IrDefinedLaw *defined = map_get(known, key);
    if (defined == NULL) {
        Definition definition = {builder, profile, law, event};
        const IrModel *density = density_function(&definition);
        const IrModel *draw = draw_function(&definition);
        IrDefinedLaw *made = ARENA_MAKE(arena, IrDefinedLaw, .family = law->family, .event = event,
                                        .density = density, .draw = draw);
        VECTOR_PUSH(arena, &builder->model->laws, made);
        map_put(arena, known, key, made);
        defined = made;
    }
    return defined;
}

// `PathOfLogScale`, for the site `log_scale`.
static const char *law_name(Arena *arena, const char *prefix, const char *label) {
    Buffer name = {.arena = arena};
    buffer_add(&name, prefix);
    for (const char *at = label; *at != '\0'; at++) {
        bool starts_word = at == label || !isalnum((unsigned char)at[-1]);
        if (isalnum((unsigned char)*at)) {
            buffer_add_character(&name, (char)(starts_word ? toupper((unsigned char)*at) : *at));
        }
    }
    return buffer_text(&name);
}

const IrExpression *ir_path_law(IrBuilder *builder, const char *prefix, const char *label,
                                const IrExpression *entry_law, const IrExtract *extract) {
    Arena *arena = builder->arena;
    size_t count = extract->given.count;
    FamilyParameter *parameters = ARENA_ARRAY(arena, FamilyParameter, count);
    const IrExpression **arguments = ARENA_ARRAY(arena, const IrExpression *, count);
    for (size_t i = 0; i < count; i++) {
        parameters[i] = (FamilyParameter){extract->given.items[i]->name, .axes = ""};
        arguments[i] = ir_view(builder, extract->given.items[i], (IrIndices){0});
    }
    const Family *family = ARENA_MAKE(arena, Family, law_name(arena, prefix, label), parameters,
                                      count, .event = "", .atom = entry_law->family->atom);
    return ARENA_MAKE(arena, IrExpression, .kind = IR_LAW, .element = entry_law->element,
                      .operands = {arguments, count}, .family = family);
}
