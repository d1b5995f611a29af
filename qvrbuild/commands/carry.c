// `carry`: brings data, inits, weights and draws over from an older version of a model.

#include "qvrbuild/carrying/carrying.h"
#include "qvrbuild/commands/commands.h"
#include "qvrbuild/system/file.h"

static void run(Invocation *invocation) {
    Arena *arena = invocation->arena;
    const char *target = invocation_value(invocation, "to");
    if (target != NULL && !text_equal(target, "stan")) {
        invocation_misuse(invocation, "wanted `stan` after --to, found `%s`", target);
        return;
    }
    Policies policies = {0};
    Versions versions;
    Routes routes = {0};
    if (!policies_read(invocation, &policies) || !versions_load(invocation, &versions) ||
        !routes_plan(invocation, &routes)) {
        return;
    }
    Carrier *carrier = carrier_make(arena, versions.old, versions.new, &policies);
    Diagnostics warnings = {.arena = arena};
    report_set(invocation->report, "refit", json_boolean(carrier_needs_refit(carrier, &warnings)));
    report_diagnostics(invocation->report, versions.source, &warnings);
    file_survive_size_limit();
    routes_carry(invocation, carrier, &policies, routes);
}

const Command CARRY_COMMAND = {
    .name = "carry",
    .operands = "REV MODULE FILE... | OLD.qvr NEW.qvr FILE...",
    .least_operands = 3,
    .most_operands = SIZE_MAX,
    .summary = "bring data, inits, weights or draws over from an older version of a model",
    .options =
        (const Option[]){
            {"output", 'o', "PATH", "the file to write, or a folder; by default standard output"},
            {"rename", 0, "OLD=NEW", "this value, `Object.level` or deduction was renamed"},
            {"set", 0, "NAME=JSON", "give it this value, or this for each entry"},
            {"resize", 0, "NAME[=JSON]", "keep the entries that stay, and give new ones this"},
            {"keep", 0, "NAME", "copy it as it is"},
            {"drop", 0, "NAME", "leave it out"},
            {"to", 0, "stan", "spell the names in JSON as Stan does"},
            {"entry", 0, "NAME", "the program, if not the module's"},
            {"from", 0, "RELEASE", "the Quivers release of the old version alone"},
            {0},
        },
    .examples = "qvrbuild carry HEAD~1 models/turnout data.json -o data.new.json\n"
                "qvrbuild carry v1.0 models/turnout fit/*.csv -o carried/ --set slope=0\n"
                "qvrbuild carry old.qvr new.qvr inits.json --rename spread=width\n",
    .run = run,
};
