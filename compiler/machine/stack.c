#include "machine/stack.h"

Stack stack_open(Arena *heap) {
    return (Stack){.heap = heap, .innermost = ARENA_NEW(heap, Segment)};
}

static void share(Frame *frame) {
    if (frame != NULL) {
        frame->is_shared = true;
    }
}

static Frame *unshare(Arena *heap, const Frame *shared) {
    Frame *frame = arena_copy(heap, shared, 1, sizeof *frame);
    frame->is_shared = false;
    frame->environment = environment_copy(heap, shared->environment, 0);
    share(frame->below);
    // Each copy of a clause resumes, whatever its grade.
    if (frame->resumption != NULL) {
        frame->resumption->is_shared = true;
    }
    return frame;
}

Frame *stack_top(Stack *stack) {
    Segment *segment = stack->innermost;
    if (segment->top != NULL && segment->top->is_shared) {
        segment->top = unshare(stack->heap, segment->top);
    }
    return segment->top;
}

Frame *stack_push(Stack *stack, Frame frame) {
    Segment *segment = stack->innermost;
    frame.below = segment->top;
    segment->frame_count++;
    stack->depth++;
    return segment->top = arena_copy(stack->heap, &frame, 1, sizeof frame);
}

void stack_pop(Stack *stack) {
    Segment *segment = stack->innermost;
    segment->top = segment->top->below;
    segment->frame_count--;
    stack->depth--;
}

void stack_install(Stack *stack, Segment segment) {
    segment.outer = stack->innermost;
    stack->innermost = arena_copy(stack->heap, &segment, 1, sizeof segment);
    stack->depth++;
}

const Segment *stack_uninstall(Stack *stack) {
    Segment *segment = stack->innermost;
    stack->innermost = segment->outer;
    segment->outer = NULL;
    stack->depth--;
    return segment;
}

static size_t chain_depth(const Segment *segment) {
    size_t depth = 0;
    for (; segment != NULL; segment = segment->outer) {
        depth += 1 + segment->frame_count;
    }
    return depth;
}

Resumption *stack_capture(Stack *stack, Segment *outermost, const QiecClause *clause,
                          const QiecTerm *request) {
    Resumption *resumption = ARENA_MAKE(stack->heap, Resumption, stack->innermost, outermost,
                                        clause, request, .is_shared = clause->grade == GRADE_OMEGA);
    stack->innermost = outermost->outer;
    outermost->outer = NULL;
    stack->depth -= chain_depth(resumption->innermost);
    return resumption;
}

static Resumption copy_segments(Arena *heap, Resumption resumption) {
    for (Segment **link = &resumption.innermost; *link != NULL; link = &(*link)->outer) {
        resumption.outermost = *link = arena_copy(heap, *link, 1, sizeof **link);
        share((*link)->top);
    }
    return resumption;
}

void stack_reinstate(Stack *stack, Resumption *resumption, const Tensor *parameters) {
    Resumption shot = *resumption;
    if (resumption->is_shared) {
        shot = copy_segments(stack->heap, shot);
    } else {
        // The clause may outlive its one shot, and must not keep that shot's garbage.
        resumption->innermost = resumption->outermost = NULL;
    }
    stack->depth += chain_depth(shot.innermost);
    shot.outermost->outer = stack->innermost;
    shot.outermost->parameters = parameters != NULL ? parameters : shot.outermost->parameters;
    stack->innermost = shot.innermost;
}
