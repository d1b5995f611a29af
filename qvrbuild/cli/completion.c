// What a value or an operand may be is read from what help says of it, so that nothing is told
// twice.
#include "qvrbuild/cli/completion.h"

#include <ctype.h>
#include <string.h>

#include "renderers/target.h"

extern const char EMBEDDED_CLI_COMPLETION_SH[];

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyz-"

typedef enum { OFFER_WORDS, OFFER_FILES, OFFER_FOLDERS, OFFER_REVISIONS } OfferKind;

typedef struct {
    OfferKind kind;    // revisions come with files
    const char *words; // each with a space before it
} Offer;

// `text|json`
static const char *words_of_label(Arena *arena, const char *label) {
    if (label[strspn(label, WORD_CHARACTERS "|")] != '\0') {
        return "";
    }
    char *words = text_format(arena, " %s", label);
    for (char *bar = words; (bar = strchr(bar, '|')) != NULL;) {
        *bar = ' ';
    }
    return words;
}

// The first list of three or more words, as in "add one (the default), two or three to it".
static const char *words_of_help(Arena *arena, const char *help) {
    Buffer words = {.arena = arena};
    size_t count = 0;
    bool is_last = false;
    for (const char *rest = help; *rest != '\0';) {
        int size = (int)strspn(rest, WORD_CHARACTERS);
        buffer_format(&words, " %.*s", size, rest);
        if (is_last && size > 0) {
            return buffer_text(&words);
        }
        rest += size;
        if (text_starts_with(rest, " (") && strchr(rest, ')') != NULL) {
            rest = strchr(rest, ')') + 1;
        }
        is_last = ++count > 1 && text_starts_with(rest, " or ");
        if (is_last || (size > 0 && text_starts_with(rest, ", "))) {
            rest += strlen(is_last ? " or " : ", ");
        } else {
            buffer_truncate(&words, 0);
            count = 0;
            rest += *rest != '\0';
        }
    }
    return "";
}

static Offer offer_for_value(Arena *arena, const Option *option) {
    if (text_among(option->value, "DIR FOLDER")) {
        return (Offer){OFFER_FOLDERS, ""};
    }
    if (text_among(option->value, "FILE PATH")) {
        return (Offer){OFFER_FILES, ""};
    }
    if (text_equal(option->value, "TARGET")) {
        Buffer names = {.arena = arena};
        for (size_t i = 0; target_at(i) != NULL; i++) {
            buffer_format(&names, " %s", target_at(i)->name);
        }
        return (Offer){OFFER_WORDS, buffer_text(&names)};
    }
    return (Offer){OFFER_WORDS, islower((unsigned char)option->value[0])
                                    ? words_of_label(arena, option->value)
                                    : words_of_help(arena, option->help)};
}

static Offer offer_for_operand(Arena *arena, const Command *command, bool is_first) {
    if (command->most_operands < (is_first ? 1 : 2)) {
        return (Offer){OFFER_WORDS, ""};
    }
    const char *label = command->operands;
    if (is_first && islower((unsigned char)label[0])) {
        return (Offer){OFFER_WORDS,
                       words_of_label(arena, text_copy(arena, label, strcspn(label, " ")))};
    }
    bool is_revision = is_first ? text_starts_with(label, "REV") : strstr(label, "[REV]") != NULL;
    return (Offer){is_revision                       ? OFFER_REVISIONS
                   : strstr(label, "FOLDER") != NULL ? OFFER_FOLDERS
                                                     : OFFER_FILES,
                   ""};
}

// A command's own, and then the common ones that it does not replace. `command` may be NULL.
typedef VECTOR(const Option *) Options;

static Options options_of(Arena *arena, const Command *command) {
    Options options = {0};
    const Option *own = command == NULL ? NULL : command->options;
    for (; own != NULL && own->name != NULL; own++) {
        VECTOR_PUSH(arena, &options, own);
    }
    for (const Option *common = COMMON_OPTIONS; common->name != NULL; common++) {
        if (!command_has_option(command, common->name)) {
            VECTOR_PUSH(arena, &options, common);
        }
    }
    return options;
}

static void add_bash_offer(Buffer *out, Offer offer) {
    static const char *const KINDS[] = {[OFFER_WORDS] = "words",
                                        [OFFER_FILES] = "files",
                                        [OFFER_FOLDERS] = "folders",
                                        [OFFER_REVISIONS] = "revisions"};
    buffer_format(out, ") offer='%s%s' ;;\n", KINDS[offer.kind], offer.words);
}

static void add_bash_options(Buffer *out, const Command *command) {
    const char *name = command == NULL ? "" : command->name;
    Options options = options_of(out->arena, command);
    buffer_format(out, "    '%s options') offer='words", name);
    VECTOR_EACH (option, &options) {
        buffer_format(out, " --%s", (*option)->name);
    }
    buffer_add(out, "' ;;\n");
    VECTOR_EACH (option, &options) {
        if ((*option)->value != NULL) {
            buffer_format(out, "    '%s --%s'", name, (*option)->name);
            if ((*option)->letter != 0) {
                buffer_format(out, " | '%s -%c'", name, (*option)->letter);
            }
            add_bash_offer(out, offer_for_value(out->arena, *option));
        }
    }
}

void completion_for_bash(Buffer *out, const Command *const *commands) {
    buffer_add(out, EMBEDDED_CLI_COMPLETION_SH);
    buffer_add(out, "\n_qvrbuild_table() {\n    case \"$1 $2\" in\n");
    add_bash_options(out, NULL);
    Buffer names = {.arena = out->arena};
    for (; *commands != NULL; commands++) {
        const Command *command = *commands;
        if (command->summary != NULL) {
            buffer_format(&names, " %s", command->name);
            add_bash_options(out, command);
            buffer_format(out, "    '%s first'", command->name);
            add_bash_offer(out, offer_for_operand(out->arena, command, true));
            buffer_format(out, "    '%s later'", command->name);
            add_bash_offer(out, offer_for_operand(out->arena, command, false));
        }
    }
    buffer_add(out, "    ' first'");
    add_bash_offer(out, (Offer){OFFER_WORDS, buffer_text(&names)});
    buffer_add(out, "    *) return 1 ;;\n    esac\n}\n");
}

// Inside single quotes, and a specification of `_arguments`.
static void add_zsh_text(Buffer *out, const char *text) {
    for (; *text != '\0'; text++) {
        buffer_add(out, *text == '\'' ? "'\\'" : strchr("[]:\\", *text) != NULL ? "\\" : "");
        buffer_add_character(out, *text);
    }
}

static void add_zsh_offer(Buffer *out, const char *label, Offer offer) {
    buffer_add_character(out, ':');
    add_zsh_text(out, label);
    switch (offer.kind) {
    case OFFER_WORDS:
        buffer_add(out, offer.words[0] == '\0' ? ": "
                                               : text_format(out->arena, ":(%s)", offer.words + 1));
        break;
    case OFFER_FILES:
        buffer_add(out, ":_files");
        break;
    case OFFER_FOLDERS:
        buffer_add(out, ":_files -/");
        break;
    case OFFER_REVISIONS:
        buffer_add(out, ":_qvrbuild_revisions");
        break;
    }
}

static void add_zsh_option(Buffer *out, const Option *option, const char *form) {
    buffer_format(out, " \\\n            '*%s[", form);
    add_zsh_text(out, option->help);
    buffer_add_character(out, ']');
    if (option->value != NULL) {
        add_zsh_offer(out, option->value, offer_for_value(out->arena, option));
    }
    buffer_add_character(out, '\'');
}

static void add_zsh_options(Buffer *out, const Command *command) {
    Options options = options_of(out->arena, command);
    VECTOR_EACH (option, &options) {
        bool has_value = (*option)->value != NULL;
        add_zsh_option(out, *option,
                       text_format(out->arena, "--%s%s", (*option)->name, has_value ? "=" : ""));
        if ((*option)->letter != 0) {
            add_zsh_option(
                out, *option,
                text_format(out->arena, "-%c%s", (*option)->letter, has_value ? "+" : ""));
        }
    }
}

static void add_zsh_command(Buffer *out, const Command *command) {
    buffer_format(out, "    %s)\n        _arguments -S", command->name);
    add_zsh_options(out, command);
    for (size_t i = 0; i < 2 && i < command->most_operands; i++) {
        buffer_format(out, " \\\n            '%s", i == 0 ? "1" : "*");
        add_zsh_offer(out, command->operands, offer_for_operand(out->arena, command, i == 0));
        buffer_add_character(out, '\'');
    }
    buffer_add(out, "\n        ;;\n");
}

void completion_for_zsh(Buffer *out, const Command *const *commands) {
    buffer_add(out,
               "#compdef qvrbuild\n"
               "# Written by `qvrbuild completion zsh`.\n\n"
               "_qvrbuild_revisions() {\n"
               "    local -a revisions\n"
               "    revisions=(HEAD ${(f)\"$(git for-each-ref --format='%(refname:short)' "
               "2>/dev/null)\"})\n"
               "    _alternative 'revisions:revision:compadd -a revisions' 'files:file:_files'\n"
               "}\n\n"
               "_qvrbuild() {\n"
               "    local curcontext=$curcontext state state_descr line\n"
               "    local -A opt_args\n"
               "    local -a actions=(\n");
    for (const Command *const *command = commands; *command != NULL; command++) {
        if ((*command)->summary != NULL) {
            buffer_format(out, "        '%s:", (*command)->name);
            add_zsh_text(out, (*command)->summary);
            buffer_add(out, "'\n");
        }
    }
    buffer_add(out, "    )\n    _arguments -C -A '-*'");
    add_zsh_options(out, NULL);
    buffer_add(out, " \\\n            '1:command:->command' '*::operand:->rest' && return\n"
                    "    [[ $state != command ]] || { _describe command actions; return; }\n"
                    "    [[ $state == rest ]] || return\n"
                    "    case $words[1] in\n");
    for (const Command *const *command = commands; *command != NULL; command++) {
        if ((*command)->summary != NULL) {
            add_zsh_command(out, *command);
        }
    }
    buffer_add(out, "    esac\n}\n\n"
                    "# It is either loaded from $fpath or sourced.\n"
                    "if [[ $funcstack[1] == _qvrbuild ]]; then\n    _qvrbuild \"$@\"\n"
                    "else\n    compdef _qvrbuild qvrbuild\nfi\n");
}
