// The declarations that had braces: deductions, signatures, encoders, decoders and losses.
#include "migrate/source/early/parse/reader.h"

// Deductions

static void read_pattern(EarlyReader *reader) {
    reader->in_pattern = true;
    early_read_object(reader);
    reader->in_pattern = false;
}

static void read_atoms(EarlyReader *reader) {
    early_expect(reader, "atoms {");
    do {
        early_expect(reader, "ATOM");
    } while (early_accept(reader, ",") && !early_at(reader, "}"));
    early_expect(reader, "}");
}

static void read_sequent(EarlyReader *reader) {
    early_expect(reader, "rule NAME :");
    early_separated(reader, read_pattern);
    if (!early_accept(reader, "\xE2\x8A\xA2")) {
        early_expect(reader, "|-");
    }
    read_pattern(reader);
}

// lex_entry = STRING ':' obj '=' value ('@' 'learnable')?
static void read_lexicon_entry(EarlyReader *reader) {
    uint32_t entry = early_open(reader, EARLY_LINE);
    early_expect(reader, "STRING :");
    read_pattern(reader);
    early_expect(reader, "=");
    reader->in_form = true;
    early_read_value(reader);
    reader->in_form = false;
    early_accept_node(reader, EARLY_LEARNABLE, "@ learnable");
    early_close(reader, entry);
}

static void read_lexicon_file(EarlyReader *reader) {
    early_expect(reader, "lexicon from STRING");
    early_accept_node(reader, EARLY_LEARNABLE, "with learnable");
}

// Reads a section if that word is next.
static bool read_section(EarlyReader *reader, const char *word, EarlyRule *entry) {
    if (!early_at(reader, word)) {
        return false;
    }
    uint32_t section = early_open(reader, EARLY_SECTION);
    early_expect(reader, word);
    early_block(reader, entry);
    early_close(reader, section);
    return true;
}

static bool read_deduction_setting(EarlyReader *reader) {
    static const char *const SHAPES[] = {"semiring FIXED",    "start ATOM",     "depth INT",
                                         "axioms = MORPHISM", "signature NAME", "encoder MORPHISM"};
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        if (early_accept_node(reader, EARLY_CLAUSE, SHAPES[i])) {
            return true;
        }
    }
    return false;
}

static void read_deduction_entry(EarlyReader *reader) {
    if (early_at(reader, "atoms")) {
        early_node(reader, EARLY_ATOMS, read_atoms);
    } else if (early_at(reader, "rule")) {
        early_node(reader, EARLY_LINE, read_sequent);
    } else if (early_at(reader, "lexicon from")) {
        early_node(reader, EARLY_LEXICON_FILE, read_lexicon_file);
    } else if (!read_section(reader, "lexicon", read_lexicon_entry) &&
               !read_deduction_setting(reader)) {
        early_unexpected(reader, "atoms, a rule, a lexicon, a setting or `}`");
    }
}

void early_read_deduction(EarlyReader *reader) {
    early_expect(reader, "MORPHISM");
    early_read_arrow(reader);
    early_block(reader, read_deduction_entry);
}

// Signatures

static void read_vocabulary(EarlyReader *reader) {
    early_expect(reader, "vocab {");
    do {
        if (!early_accept(reader, "NUMBER")) {
            early_expect(reader, "STRING");
        }
    } while (early_accept(reader, ","));
    early_expect(reader, "}");
}

// Starts an entry of a section, which is a name and a colon.
static uint32_t open_entry(EarlyReader *reader, EarlyKind kind) {
    uint32_t entry = early_open(reader, kind);
    early_expect(reader, "NAME :");
    return entry;
}

static void close_entry(EarlyReader *reader, uint32_t entry) {
    early_accept_node(reader, EARLY_COMMA, ",");
    early_close(reader, entry);
}

// sort = NAME ':' KIND ('dim' INT)? ('vocab' '{' sep<STRING | NUMBER> '}')?
static void read_sort(EarlyReader *reader) {
    uint32_t entry = open_entry(reader, EARLY_SORT);
    early_expect_any(reader, "object index data");
    early_accept_node(reader, EARLY_CLAUSE, "dim INT");
    if (early_at(reader, "vocab {")) {
        early_node(reader, EARLY_CLAUSE, read_vocabulary);
    }
    close_entry(reader, entry);
}

// constructor = NAME ':' sep<NAME>? '->' NAME
static void read_constructor(EarlyReader *reader) {
    uint32_t entry = open_entry(reader, EARLY_LINE);
    if (!early_at(reader, "->")) {
        early_shapes(reader, "NAME");
    }
    early_expect(reader, "-> NAME");
    close_entry(reader, entry);
}

static void read_scoped(EarlyReader *reader) {
    early_expect(reader, "NAME : NAME");
}

static void read_bound(EarlyReader *reader) {
    read_scoped(reader);
    early_accept(reader, ": NAME : NAME");
}

// binder = NAME ':' 'binds' '(' sep<bound> ')' 'in' '(' sep<scoped> ')' '->' NAME
static void read_binder(EarlyReader *reader) {
    uint32_t entry = open_entry(reader, EARLY_LINE);
    early_expect(reader, "binds");
    early_items(reader, EARLY_LIST, "()", read_bound);
    early_expect(reader, "in");
    early_items(reader, EARLY_LIST, "()", read_scoped);
    early_expect(reader, "-> NAME");
    close_entry(reader, entry);
}

// edge = NAME ':' NAME ('->' | '--') NAME
static void read_edge(EarlyReader *reader) {
    uint32_t entry = open_entry(reader, EARLY_LINE);
    early_expect(reader, "NAME");
    if (!early_accept(reader, "--")) {
        early_expect(reader, "->");
    }
    early_expect(reader, "NAME");
    close_entry(reader, entry);
}

static void read_signature_section(EarlyReader *reader) {
    if (!read_section(reader, "sorts", read_sort) &&
        !read_section(reader, "constructors", read_constructor) &&
        !read_section(reader, "binders", read_binder) &&
        !read_section(reader, "vertex_kinds", read_sort) &&
        !read_section(reader, "edge_kinds", read_edge)) {
        early_unexpected(reader, "a section of the signature or `}`");
    }
}

// NAME ('[' sep<NAME> ']')?
static void read_signature_name(EarlyReader *reader) {
    early_expect(reader, "NAME");
    if (early_at(reader, "[")) {
        early_items(reader, EARLY_PARAMETERS, "[]", early_read_label);
    }
}

void early_read_signature(EarlyReader *reader) {
    read_signature_name(reader);
    early_block(reader, read_signature_section);
}

// Encoders and decoders

// What stands before the `|->`.
static void read_encoder_case(EarlyReader *reader) {
    if (early_at(reader, "message [") || early_at(reader, "update [")) {
        early_expect(reader, "WORD [ NAME ] ( BINDER , BINDER )");
    } else if (early_accept(reader, "init NAME (")) {
        early_expect(reader, "BINDER )");
    } else if (early_accept(reader, "var_init NAME")) {
        if (early_accept(reader, "from NAME")) {
            early_accept(reader, "as BINDER");
        }
    } else if (!early_accept(reader, "readout")) {
        early_expect(reader, "NAME");
        if (early_accept(reader, "(")) {
            early_shapes(reader, "BINDER");
            early_expect(reader, ")");
        }
        if (early_accept_any(reader, "recurrent attention")) {
            early_expect(reader, "BINDER");
        }
    }
}

static void read_encoder_entry(EarlyReader *reader) {
    uint32_t entry = early_open(reader, EARLY_LINE);
    if (early_accept(reader, "dim NAME")) {
        early_expect(reader, "= INT");
    } else if (!early_accept(reader, "iterations INT")) {
        read_encoder_case(reader);
        early_expect(reader, "|->");
        early_read_value(reader);
    }
    early_close(reader, entry);
}

// 'encoder' NAME 'over' signature_name ('using' NAME options? | '{' enc_entry* '}')
void early_read_encoder(EarlyReader *reader) {
    early_expect(reader, "MORPHISM over");
    read_signature_name(reader);
    if (early_accept_node(reader, EARLY_CLAUSE, "using FIXED")) {
        early_read_options(reader);
    } else {
        early_block(reader, read_encoder_entry);
    }
}

static void read_decoder_entry(EarlyReader *reader) {
    uint32_t entry = early_open(reader, EARLY_LINE);
    if (early_accept(reader, "dim")) {
        early_expect(reader, "NAME = INT");
    } else if (early_accept(reader, "body")) {
        early_expect(reader, "|-> recursive");
    } else {
        early_expect_any(reader, "dim body structure primitive factor binder_select");
        early_expect(reader, "( BINDER ) |->");
        early_read_value(reader);
    }
    early_close(reader, entry);
}

// 'decoder' NAME 'over' signature_name ('depth' INT)? '{' dec_entry* '}'
void early_read_decoder(EarlyReader *reader) {
    early_expect(reader, "MORPHISM over");
    read_signature_name(reader);
    early_accept_node(reader, EARLY_CLAUSE, "depth INT");
    early_block(reader, read_decoder_entry);
}

// Losses

static void read_weight(EarlyReader *reader) {
    early_expect(reader, "weight");
    early_read_value(reader);
}

static void read_attachment(EarlyReader *reader) {
    early_expect(reader, "on");
    if (early_accept(reader, "rule")) {
        early_expect(reader, "NAME in");
    } else if (early_accept(reader, "chart")) {
        early_expect(reader, "of");
    } else {
        early_expect_any(reader, "program deduction encoder decoder rule chart");
    }
    early_expect(reader, "MORPHISM");
}

static void read_loss_body(EarlyReader *reader) {
    early_expect(reader, "{");
    early_node(reader, EARLY_LINE, early_read_value);
    early_expect(reader, "}");
}

// 'loss' NAME ('weight' value)? ('on' attachment)? '{' value '}'
void early_read_loss(EarlyReader *reader) {
    early_expect(reader, "NAME");
    if (early_at(reader, "weight")) {
        early_node(reader, EARLY_WEIGHT, read_weight);
    }
    if (early_at(reader, "on")) {
        early_node(reader, EARLY_ATTACHMENT, read_attachment);
    }
    early_node(reader, EARLY_BLOCK, read_loss_body);
}
