// The sizes past which input is refused. docs/limits.md states them for users.
#pragma once

enum {
    LIMIT_SOURCE_BYTES = 64 * 1024 * 1024,
    LIMIT_DATA_BYTES = 256 * 1024 * 1024, // of a file that the command line names
    // Brackets, blocks, binders and sub-programs inside one another.
    LIMIT_NESTING = 100,
    // The height of one expression, where each operator of a chain adds a level. It bounds the
    // recursion of every later stage.
    LIMIT_EXPRESSION_DEPTH = 2000,
    // The same in QIEC, where conversions and bindings are written out, and in its JSON, where
    // terms and blocks count too.
    LIMIT_CORE_DEPTH = 3000,
    LIMIT_DOCUMENT_DEPTH = 3500,
    LIMIT_RANK = 16,
    // The parts of one tuple, nested ones included.
    LIMIT_TUPLE_SIZE = 1000,
    // The factors of one product object or side of a morphism, and the indices of a contraction.
    LIMIT_FACTORS = 64,
    LIMIT_REPLICAS = 1000,
    LIMIT_HIDDEN_LAYERS = 100,
    // The steps that `>>>` joins into one transformation.
    LIMIT_TRANSFORMATION_STEPS = 64,
    // Those of one tensor that is run, with its stacks and its uses of rules written out.
    LIMIT_TENSOR_OPERATIONS = 200 * 1000,
    // The count of a `repeat` that has to be computed one composition at a time.
    LIMIT_TENSOR_REPEATS = 10 * 1000 * 1000,
    // Steps and operations that inlining sub-programs, calls and lambdas adds to one module.
    LIMIT_INLINED_SIZE = 1000 * 1000,
    // The functions of a generated model.
    LIMIT_FUNCTIONS = 1000,
    // What an entry may come to when it is discharged for a target: calls inside one another; the
    // steps and operations of unrolling one pure recursion; recursive calls inside one another with
    // no arm picked among them; the parts of one list of statics; the levels down to which two
    // values that a run-time condition chooses between may differ; and a string that is joined.
    LIMIT_CALL_DEPTH = 100 * 1000,
    LIMIT_UNROLLED_SIZE = 100 * 1000,
    LIMIT_UNDECIDED_CALLS = 100,
    LIMIT_STATIC_SIZE = 2000,
    LIMIT_MERGED_DEPTH = 1000,
    LIMIT_JOINED_BYTES = 4096,
    // The symbols and variables of one pattern or form of a deduction.
    LIMIT_PATTERN_SIZE = 10000,
    // Of one deduction or parser, where each word counts once for each of its categories.
    LIMIT_LEXICON_ENTRIES = 100 * 1000 * 1000,
    // The rules of a parser; the rules and entries that `normalize=lhs` groups.
    LIMIT_PRODUCTIONS = 1000 * 1000,
    LIMIT_CATEGORIES = 100 * 1000,
    // In finding a parser's rules: each match of a schema counts the size of its patterns.
    LIMIT_SCHEMA_WORK = 200 * 1000 * 1000,
    // The entries of the tensors of a `chart_fold` that can be run.
    LIMIT_FOLD_ENTRIES = 100 * 1000,
    // The symbols and variables of a deduction that is also written out as a search.
    LIMIT_SEARCH_SIZE = 2000,
    // In a schema: the vertices and levels of a declared object that is copied as a component; and
    // the computations of a module, if each is to get a contract.
    LIMIT_COPIED_VERTICES = 16,
    LIMIT_COPIED_LEVELS = 100,
    LIMIT_SCHEMA_COMPUTATIONS = 100,
    // The folders and the name of a path in a manifest. Ninja 1.11 stops at more.
    LIMIT_NINJA_PATH_PARTS = 60,
    // The entries that the policies of `carry` add to one JSON file, or to one row of draws.
    LIMIT_CARRIED_ENTRIES = 10 * 1000 * 1000,
};
