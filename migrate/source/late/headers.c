// The parameters of programs.
#include "migrate/source/late/changes.h"
#include "migrate/source/late/rewrite.h"
#include "migrate/source/late/survey.h"

// Before 0.19 a parameter had no type but Real and Nat, so a sentence was declared as one of those.
// Left out, it is an input of the same name. That would change the calls of the program.
void late_untype_sentences(Crossing *crossing) {
    Module *module = late_read(crossing);
    late_survey(module);
    Map called = {0};
    LATE_EACH (step, module->statements) {
        if (step->draw != NULL && step->draw->callee != NULL) {
            map_put(module->arena, &called, step->draw->callee->name->text, step);
        }
    }
    LATE_EACH (program, module->statements) {
        size_t count = program->form == FORM_PROGRAM ? late_count(program->parameters) : 0;
        if (count == 0 || map_get(&called, program->name->text) != NULL) {
            continue;
        }
        bool *is_sentence = ARENA_ARRAY(module->arena, bool, count);
        for (size_t i = 0; i < count; i++) {
            const Node *parameter = late_item(program->parameters, i);
            is_sentence[i] = parameter->right != NULL && parameter->value->variable->is_sentence;
        }
        late_remove_items(module, program, program->parameters, is_sentence);
    }
}

void late_warn_of_posterior_types(Crossing *crossing) {
    Module *module = late_read(crossing);
    LATE_EACH (program, module->statements) {
        if (program->form == FORM_PROGRAM && late_option(program, "over") != NULL &&
            late_count(program->parameters) > 0 &&
            late_item(program->parameters, 0)->right == NULL) {
            late_warn(module, program->parameters->span, "posterior-takes-latent-types",
                      "these parameters have the types of the latents that they name; before 0.57 "
                      "Quivers typed them by the domain");
        }
    }
}
