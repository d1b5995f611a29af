// Following both arms of a run-time condition, and joining them again.
//
// An arm need not come back to its `if`: a clause may drop the continuation, or resume an older
// one. So a path waits whenever it returns to a stack that is older than its last fork, and the
// deepest goes on first. Two that come to the same stack become one, and what follows is written
// once.
#include <string.h>

#include "ir/discharge/discharger.h"

void path_enter(Discharger *work, const QiecBlock *block) {
    Cursor *at = &work->path.at;
    *at = (Cursor){at->activation, at->slots, &block->body, block->result, 0};
    work->path.value = NULL;
}

static Guard *narrowed(Discharger *work, const Guard *parent, const Known *test) {
    const Known *holds =
        parent != NULL ? KNOWN_APPLY(work, AND, known_code(work, parent->holds), test) : test;
    return ARENA_MAKE(&work->scratch, Guard, residual_settle(work, holds, "taken")->code,
                      work->time, .parent = parent);
}

Path path_fork(Discharger *work, const Known *test) {
    test = residual_settle(work, test, "condition");
    scope_freeze(work);
    Guard *yes = narrowed(work, work->path.guard, test);
    Guard *no = narrowed(work, work->path.guard, KNOWN_APPLY(work, NOT, test));
    yes->test = test;
    yes->sibling = no;
    no->sibling = yes;
    Path other = work->path;
    other.guard = no;
    work->path.guard = yes;
    return other;
}

void path_defer(Discharger *work, Path path) {
    VECTOR_PUSH(&work->scratch, &work->region->unstarted, path);
}

static bool has_others(const Region *region) {
    return region->unstarted.count > 0 || region->waiting.count > 0;
}

static const Guard *either(Discharger *work, const Guard *left, const Guard *right) {
    if (!has_others(work->region)) {
        return work->region->opener.guard;
    }
    if (left->sibling == right) {
        return left->parent;
    }
    const Known *holds =
        KNOWN_APPLY(work, OR, known_code(work, left->holds), known_code(work, right->holds));
    return ARENA_MAKE(&work->scratch, Guard, residual_settle(work, holds, "taken")->code,
                      .time = left->time > right->time ? left->time : right->time);
}

static void join(Discharger *work, Path other) {
    bool are_siblings = other.guard->sibling == work->path.guard;
    bool is_first = !are_siblings || other.guard->test != NULL;
    Path yes = is_first ? other : work->path;
    Path no = is_first ? work->path : other;
    const Known *test = are_siblings ? yes.guard->test : known_code(work, yes.guard->holds);
    work->path.value = known_merge(work, test, yes.value, no.value);
    work->path.stack = control_merge(work, test, yes.stack, no.stack);
    work->path.guard = either(work, yes.guard, no.guard);
}

// How many of the waiting paths are no deeper than the one at hand.
static size_t place_in_line(const Discharger *work) {
    size_t depth = control_depth(work->path.stack);
    size_t low = 0;
    for (size_t high = work->region->waiting.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (control_depth(work->region->waiting.items[middle].stack) <= depth) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool join_waiting(Discharger *work, size_t place) {
    Region *region = work->region;
    size_t depth = control_depth(work->path.stack);
    for (; place > 0 && work_spend(work, 1); place--) {
        Path *waiting = &region->waiting.items[place - 1];
        Path other = *waiting;
        if (control_depth(other.stack) < depth) {
            break;
        }
        if (control_agree(other.stack, work->path.stack)) {
            memmove(waiting, waiting + 1, (region->waiting.count-- - place) * sizeof *waiting);
            join(work, other);
            return true;
        }
    }
    return false;
}

static void wait_in_line(Discharger *work, size_t place) {
    Region *region = work->region;
    VECTOR_PUSH(&work->scratch, &region->waiting, work->path);
    Path *waiting = region->waiting.items + place;
    memmove(waiting + 1, waiting, (region->waiting.count - 1 - place) * sizeof *waiting);
    *waiting = work->path;
    work->path = region->unstarted.count > 0 ? region->unstarted.items[--region->unstarted.count]
                                             : region->waiting.items[--region->waiting.count];
}

// Two sides of one fork make a simpler condition than any other two paths.
static bool has_sibling_next(const Discharger *work) {
    size_t count = work->region->unstarted.count;
    return count > 0 && work->region->unstarted.items[count - 1].guard == work->path.guard->sibling;
}

void path_return(Discharger *work) {
    Region *region = work->region;
    if (has_others(region) && control_time(work->path.stack) < work->path.guard->time) {
        size_t place = place_in_line(work);
        if ((!has_sibling_next(work) && join_waiting(work, place)) || work->halt != HALT_NONE) {
            return;
        }
        if (region->unstarted.count > 0 || place < region->waiting.count) {
            wait_in_line(work, place);
            return;
        }
    }
    if (control_depth(work->path.stack) > 0) {
        control_return(work);
    } else {
        region->close(work, region, work->path.value);
    }
}

void region_open(Discharger *work, Region *region) {
    Region *outer = work->region;
    region->outer = outer;
    region->opener = work->path;
    if (outer != NULL) {
        region->nesting = outer->nesting + (region->output != NULL);
        region->output = region->output != NULL ? region->output : outer->output;
    }
    work->region = region;
    work->path.stack = (Stack){0};
}

void region_leave(Discharger *work, const Region *region) {
    work->region = region->outer;
    work->path = region->opener;
}
