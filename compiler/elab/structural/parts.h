// What the files of this folder share.
#pragma once

#include "base/buffer.h"
#include "elab/core/core.h"

// A sort or a kind of vertex.
typedef struct {
    const Syntax *name;
    bool is_vertex;
    int64_t width; // 0 if it is left to each encoder and decoder
} Sort;

typedef struct {
    const Syntax *name;
    Map sorts; // of Sort
    VECTOR(const Sort *) in_order;
    Map operators, edges; // of QiecHostOperator
    QiecHostTerms *terms;
    const Sort *root;      // NULL if there are no sorts
    const char *term_type; // of the root's terms, as source; NULL after an error
    bool is_claimed;
} Signature;

// An encoder or a decoder.
typedef struct {
    const Syntax *syntax;
    const Signature *signature; // NULL after an error
    int64_t width;
} Coder;

struct Structures {
    Map signatures, coders;
    Texts signature_names;
};

void signature_declare(Declarations *declarations, const Syntax *syntax);
void coder_declare(Declarations *declarations, const Syntax *syntax);
void loss_declare(Declarations *declarations, const Syntax *syntax);

// generate.c

// A computation of one argument that the host answers. Types are given as source.
typedef struct {
    const char *name, *role;
    const char *input, *output;
    const char *weight; // a number by which a LogWeight answer is multiplied, or NULL
} Attachment;

// Each places what it generates at the name of `origin`.
void generate_attachment(Declarations *declarations, const Syntax *origin, Attachment attachment);
// `text` defines the computation `name`. False, after an error, if the name is taken.
bool generate_computation(Declarations *declarations, const Syntax *origin, const char *name,
                          const char *text);
void generate_term_family(Declarations *declarations, const Syntax *origin, Signature *signature);
