// Foreign handlers. A provider is the clauses of one, written in C.
//
// A clause cannot wait on the C stack for a resumption, so it is called once for each of its steps.
// A step ends by returning what one of the host_ functions gives, or false after a diagnostic.
#pragma once

#include "machine/evaluate.h"
#include "machine/machine.h"
#include "machine/random.h"

enum { HOST_LOCALS = 4 };

// One call of a provider. Make values in the evaluator's arena, but strings and constructed values
// in its heap. Pointers into either are void after the step.
typedef struct {
    struct Machine *machine;
    Evaluator *evaluator; // its environment has the handler's statics, and then the operation's
    Random *random;
    Span span; // of the request, or else of the `handle`
    const QiecHandler *handler;
    const QiecInstance *instance;
    const QiecSignature *operation; // NULL for the return clause
    const Meaning *statics;         // one for each of the operation's binders
    const Tensor *arguments;        // of the request; or the one value that the body returned
    Tensor state;                   // the handler's, as it was at the request
    size_t step;                    // 0, then 1 after a resumption or request, and so on
    Tensor received;                // what that resumption or request gave
    Tensor locals[HOST_LOCALS];     // last from step to step; assign to them, never to entries
} Activation;

struct Provider {
    // Gives the first state, when the handler is installed. May be NULL.
    bool (*install)(const Provider *provider, Activation *activation, Tensor *state);
    // It is called for the return clause too, whether or not the handler lists one.
    bool (*step)(const Provider *provider, Activation *activation);
};

// The clause's answer.
bool host_answer(Activation *activation, Tensor value);
// Resumes, with that state for the handler. It fails if the clause's grade forbids it.
bool host_resume(Activation *activation, Tensor value, Tensor state);
// The same, and what the resumption gives is the clause's answer. This takes no room on the stack.
bool host_resume_last(Activation *activation, Tensor value, Tensor state);
// A request to the handlers outside. `statics` and `arguments` must fit the operation.
bool host_request(Activation *activation, const QiecInstance *instance,
                  const QiecSignature *operation, const Meaning *statics, const Tensor *arguments);
