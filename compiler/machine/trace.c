// The events of a run.
#include "machine/state.h"

void machine_trace(Machine *machine, RunEvent event) {
    if (!machine->options.trace) {
        return;
    }
    if (machine->run->trace.count == LIMIT_TRACE_EVENTS) {
        machine->options.trace = false;
        event = (RunEvent){.event = "trace.truncated"};
    }
    event.computation = event.computation != NULL ? event.computation : machine->top->owner;
    VECTOR_PUSH(machine->arena, &machine->run->trace, event);
}

void machine_trace_request(Machine *machine, const char *operation, const char *address) {
    if (machine->total != &machine->run->log_joint) {
        return;
    }
    RunEvent event = {.event = "operation.requested", .operation = operation, .address = address};
    machine_trace(machine, event);
    event.event = "operation.handled";
    machine_trace(machine, event);
}

const RunEvent *machine_trace_entry(Machine *machine, RunEvent entry, const char *exit) {
    entry.computation = entry.computation != NULL ? entry.computation : machine->top->owner;
    machine_trace(machine, entry);
    entry.event = exit;
    return machine->options.trace ? arena_copy(machine->arena, &entry, 1, sizeof entry) : NULL;
}
