// Calls, branches, and the passing of results.
#include <inttypes.h>

#include "machine/collect.h"
#include "machine/state.h"

bool machine_evaluate(Machine *machine, const QiecValue *value, Tensor *result) {
    if (!evaluate(&machine->evaluator, value, result)) {
        return false;
    }
    // A variable's value lasts already. A draft must stay the input that it is, or a part of that.
    if (value->kind != VALUE_VARIABLE && !(value->kind == VALUE_SUBSCRIPT && result->is_draft)) {
        *result = tensor_keep(&machine->heap, *result);
    }
    return true;
}

Tensor *machine_evaluate_each(Machine *machine, QiecValues values) {
    Tensor *results = ARENA_ARRAY(&machine->heap, Tensor, values.count);
    for (size_t i = 0; i < values.count; i++) {
        if (!machine_evaluate(machine, values.items[i], &results[i])) {
            return NULL;
        }
    }
    return results;
}

bool frame_ends_in_tail(const Frame *frame) {
    const QiecBody *body = frame->body;
    const QiecTerm *last = body->count > 0 ? &body->items[body->count - 1] : NULL;
    return last != NULL && last->kind >= TERM_CALL && last->variable == frame->result;
}

void machine_drop_tail(Machine *machine) {
    const Frame *frame = machine->top;
    bool is_traced = frame->exit != NULL && machine->options.trace;
    if (frame->next == frame->body->count && frame_ends_in_tail(frame) && !is_traced) {
        stack_pop(&machine->stack);
        machine->has_garbage = true;
    }
}

Frame *machine_push_body(Machine *machine, const QiecBody *body, const QiecVariable *result) {
    Frame frame = *machine->top;
    frame.body = body;
    frame.result = result;
    frame.next = 0;
    frame.exit = NULL;
    frame.scan = NULL;
    return stack_push(&machine->stack, frame);
}

void machine_enter(Machine *machine, const QiecComputation *computation, Environment environment,
                   const Tensor *arguments) {
    for (size_t i = 0; i < computation->parameters.count; i++) {
        environment.slots[computation->parameters.items[i].variable->slot] = arguments[i];
    }
    machine->top = stack_push(
        &machine->stack,
        (Frame){.owner = computation->name,
                .computation = computation,
                .environment = arena_copy(&machine->heap, &environment, 1, sizeof environment),
                .body = &computation->body,
                .result =
                    computation->results.count == 1 ? computation->results.items->variable : NULL});
}

static void receive(Frame *frame, Tensor value) {
    if (frame->routine != NULL) {
        *frame_received(frame) = value;
        return;
    }
    // The answer to a step that scores is `unit`, which is not what its variable holds.
    const QiecTerm *waiting = &frame->body->items[frame->next - 1];
    if (waiting->kind == TERM_SAMPLE || waiting->kind >= TERM_CALL) {
        frame->environment->slots[waiting->variable->slot] = value;
    }
}

void machine_deliver(Machine *machine, Tensor value) {
    Stack *stack = &machine->stack;
    while (stack->innermost->top == NULL && stack->innermost->outer != NULL) {
        if (machine_leave_handler(machine, value)) {
            return;
        }
    }
    if (stack->innermost->top != NULL) {
        receive(stack_top(stack), value);
        return;
    }
    machine->run->value = collect_value(machine->arena, tensor_keep(&machine->heap, value));
    machine->is_finished = true;
}

void machine_leave_frame(Machine *machine) {
    if (machine->top->exit != NULL) {
        machine_trace(machine, *machine->top->exit);
    }
    stack_pop(&machine->stack);
    machine->has_garbage = true;
}

void machine_return(Machine *machine, Tensor value) {
    machine_leave_frame(machine);
    machine_deliver(machine, value);
}

Tensor frame_result(Machine *machine, const Frame *frame) {
    const Tensor *slots = frame->environment->slots;
    if (frame->result != NULL) {
        return slots[frame->result->slot];
    }
    size_t count = frame->computation->results.count;
    Tensor *parts = ARENA_ARRAY(&machine->scratch, Tensor, count);
    for (size_t i = 0; i < count; i++) {
        parts[i] = slots[frame->computation->results.items[i].variable->slot];
    }
    return tensor_keep(&machine->heap, tensor_of_parts(&machine->scratch, parts, count));
}

bool run_call(Machine *machine, const QiecTerm *term) {
    const QiecCall *call = term->call;
    const QiecComputation *callee = call->callee;
    const Tensor *arguments = machine_evaluate_each(machine, call->arguments);
    if (arguments == NULL) {
        return false;
    }
    for (size_t i = 0; i < call->arguments.count; i++) {
        const QiecParameter *parameter = &callee->parameters.items[i];
        if (parameter->nonnegative && arguments[i].entries->integer < 0) {
            return evaluator_fail(&machine->evaluator, call->arguments.items[i]->span,
                                  "`%s` is a Nat and must not be negative, but is given %" PRId64,
                                  parameter->variable->name, arguments[i].entries->integer);
        }
    }
    Environment environment = environment_of_call(&machine->heap, machine->top->environment, call);
    bool is_in_scan = machine->top->is_in_scan;
    machine_drop_tail(machine);
    machine_enter(machine, callee, environment, arguments);
    machine->top->is_in_scan = is_in_scan;
    machine->top->exit = machine_trace_entry(
        machine, (RunEvent){.event = "call.entered", .serial = ++machine->call_count},
        "call.returned");
    return true;
}

bool run_if(Machine *machine, const QiecTerm *term) {
    Tensor condition;
    if (!evaluate(&machine->evaluator, term->choice->condition, &condition)) {
        return false;
    }
    const QiecBlock *arm =
        condition.entries->integer ? &term->choice->then : &term->choice->otherwise;
    machine_drop_tail(machine);
    machine_push_body(machine, &arm->body, arm->result);
    return true;
}

bool run_case(Machine *machine, const QiecTerm *term) {
    Tensor value;
    if (!evaluate(&machine->evaluator, term->match->value, &value)) {
        return false;
    }
    const Node *node = tensor_node(value);
    const QiecBranch *branch = qiec_find_branch(term->match, node->constructor);
    if (branch == NULL) {
        return evaluator_fail(&machine->evaluator, term->span, "this has no branch for `%s`",
                              node->constructor != NULL ? node->constructor->name : "a term");
    }
    Environment *environment = machine->top->environment;
    environment->statics =
        bindings_add(&machine->heap, environment->statics, &branch->binders, node->statics);
    for (size_t i = 0; i < node->count; i++) {
        environment->slots[branch->fields.items[i]->slot] = node->fields[i];
    }
    machine_drop_tail(machine);
    machine_push_body(machine, &branch->block.body, branch->block.result);
    return true;
}
