#include "qvrbuild/project/compilation.h"

#include "qvrbuild/project/owner.h"

Compilation compilation_of_module(const ProjectModule *module, Bytes text) {
    const ModuleSettings *settings = module->settings;
    return (Compilation){.source = text,
                         .language = module->language,
                         .path = module->path,
                         .entry_name = settings->entry,
                         .save = settings->save,
                         .generate = settings->generate};
}

Compilation compilation_in_view(const FileView *view, Arena *arena, const ProjectModule *module,
                                Bytes text) {
    Compilation compilation = compilation_of_module(module, text);
    compilation.path = NULL;
    compilation.lexicons =
        lexicons_read_in(view, arena, module->path, lexicons_named_by(arena, text));
    return compilation;
}

Compilation compilation_of_file(const Invocation *invocation, Source source,
                                const char *entry_name) {
    return (Compilation){.source = source.text,
                         .language = language_of_file(invocation, source),
                         .path = source.path,
                         .entry_name = entry_name};
}

void compilation_choose_entry(Compilation *compilation, const char *entry_name) {
    if (entry_name != NULL && !text_equal(entry_name, compilation->entry_name)) {
        compilation->entry_name = entry_name;
        compilation->save = (Texts){0};
    }
}
