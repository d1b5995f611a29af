"""Random edits of QVR source: some that may change its meaning, and some that cannot.

They work on the text, and share nothing with the compiler. Each gives None where it does not apply.
"""

import re

NAME = r"(?<![\w.\"])[A-Za-z_]\w*"
TOKEN = re.compile(
    rf"\"[^\"\n]*\"|(?P<number>(?<![\w.])\d+(?:\.\d+)?)|(?P<name>{NAME})|->|<-|\|-|\S"
)
ALIKE = [
    "+ - * /",
    "< >",
    "true false",
    "sum mean logsumexp max min",
    "tanh sigmoid softplus abs sin relu softsign elu exp",
    "softmax log_softmax cumsum sort",
    "Normal Cauchy Laplace Logistic",
    "probs logits",
    "weights cens",
    "all last",
    "LogProb Viterbi",
    "learnable bounded",
    "A B C",
    "I J K L",
    "X Y Z",
]
BINDER = re.compile(rf"(?<!handle )\b(?:let|score|marginalize|factor) ({NAME})|({NAME}) -> ")
PARAMETERS = re.compile(
    r"^define \w+(?:\[.*?\])?\((.*)\) :|^ +\w+(?:\[.*\])?\((.*)\) resumes", re.M
)
STEP = re.compile(r" +(sample|observe|marginalize|let|score) (\w+|\(.*?\))")


def without_comments(source):
    return re.sub(r"(?m)^ *#(?!\[).*\n", "", source)


def names_in(text):
    return set(re.findall(NAME, text))


def replaced(source, found, text):
    return source[: found.start()] + text + source[found.end() :]


def tokens_of(random, source, start):
    """Those from `start` on, but sometimes all."""
    return list(TOKEN.finditer(source, start if random.random() < 0.6 else 0))


# Edits that may change the meaning


def change_number(random, source, start):
    numbers = [found for found in tokens_of(random, source, start) if found["number"]]
    if not numbers:
        return None
    found = random.choice(numbers)
    is_real = "." in found[0]
    number = float(found[0]) + 0.25 if is_real else abs(int(found[0]) + random.choice([-1, 1]))
    return replaced(source, found, str(number))


def change_word(random, source, start):
    choices = [
        (found, words.split())
        for found in tokens_of(random, source, start)
        for words in ALIKE
        if found[0] in words.split()
    ]
    if not choices:
        return None
    found, words = random.choice(choices)
    return replaced(source, found, random.choice([word for word in words if word != found[0]]))


def read_another_name(random, source, start):
    """One from nearby, which is most likely to be in scope and of the same type."""
    bound = {name for found in BINDER.finditer(source) for name in found.groups()}
    bound |= set(re.findall(r"(?:\bsample |[(,] ?(?=\w+ :))(\w+)", source))
    uses = [found for found in tokens_of(random, source, start) if found["name"] in bound - {None}]
    if len(uses) < 2:
        return None
    at = random.randrange(1, len(uses))
    return replaced(source, uses[at], random.choice(uses[max(at - 8, 0) : at])[0])


def swap_operands(random, source, _start):
    pairs = list(re.finditer(r"([\w.\"]+)(, | [-/<>] )([\w.\"]+)(?![\w.(=\[])", source))
    found = random.choice(pairs) if pairs else None
    return found and replaced(source, found, found[3] + found[2] + found[1])


def change_line(random, source, _start):
    """Drops one, repeats it, or moves it past the next whatever they read."""
    lines = source.splitlines(keepends=True)
    at = random.choice([at for at, line in enumerate(lines[:-1]) if line.startswith(" ")])
    line, following = lines[at : at + 2]
    again = re.sub(r"^( +(?:score|let|rule) \w+)", r"\1_again", line)
    lines[at : at + 2] = random.choice([[following], [line, again, following], [following, line]])
    return "".join(lines)


def mutate(random, source, start=0):
    edits = [change_number, change_word, change_word, read_another_name, read_another_name]
    return random.choice([*edits, swap_operands, change_line])(random, source, start)


# Edits that keep it


def rename_locals(random, source, kept):
    """All that are bound as locals, but for `kept` and those that are spelled as something else."""
    names = {name for found in BINDER.finditer(source) for name in found.groups() if name}
    for found in PARAMETERS.finditer(source):
        names |= set(re.findall(r"(?:^|, )(\w+)(?= :|, |$)", found[1] or found[2] or ""))
    others = re.findall(rf"({NAME})(?:=|\(|\.| resumes)|^\w+ (\w+)|\b([A-Z]\w*)", source, re.M)
    names -= {name for found in others for name in found} | kept
    fresh = random.sample(range(10 * len(names)), len(names))
    table = {name: f"local{number}" for name, number in zip(sorted(names), fresh, strict=True)}
    return re.sub(NAME, lambda found: table.get(found[0], found[0]), source) if table else None


def indent_of(line):
    return len(line) - len(line.lstrip())


def steps_of(lines):
    """Where each step of a program starts, and where it ends with its block."""
    ends, is_program = {}, False
    for start, line in enumerate(lines):
        is_program = is_program if line.startswith(" ") else line.startswith("program")
        if is_program and STEP.match(line):
            ends[start] = start + 1
            while indent_of(lines[ends[start]]) > indent_of(line):
                ends[start] += 1
    return ends


def are_independent(first, second):
    """Two calls may draw at one site, which their order then numbers."""
    both_call = all(re.match(r" +let \w+ <-", step) for step in (first, second))
    return not both_call and not any(
        names_in(STEP.match(step)[2]) & names_in(other)
        for step, other in ((first, second), (second, first))
    )


def reorder_steps(random, source):
    lines = source.splitlines(keepends=True)
    for _ in range(random.randint(1, 12)):
        ends = steps_of(lines)
        swaps = [
            (start, middle, ends[middle])
            for start, middle in ends.items()
            if middle in ends
            and indent_of(lines[start]) == indent_of(lines[middle])
            and are_independent("".join(lines[start:middle]), "".join(lines[middle : ends[middle]]))
        ]
        if not swaps:
            return None
        start, middle, end = random.choice(swaps)
        lines[start:end] = lines[middle:end] + lines[start:middle]
    return "".join(lines)


def split_let(random, source):
    """Names a call, a bracket or a number in a step that binds nothing within its value.

    Naming the constant condition of a `select` keeps lowering from picking an arm.
    """
    parts = []
    for step in re.finditer(
        r"(?m)^( +)(?:let|score) \w+ = ((?:(?!factor|->|parse|select).)*)$", source
    ):
        for found in re.finditer(r"(?<![\w.])(?:\w*\(|\d+\.\d+(?![\de]))", step[2]):
            end, depth = found.end(), found[0].count("(")
            while depth > 0:
                depth += {"(": 1, ")": -1}.get(step[2][end], 0)
                end += 1
            if not step[2].startswith("[", end) and not found[0][0].isupper():
                parts.append((step, step.start(2) + found.start(), step.start(2) + end))
    if not parts:
        return None
    step, start, end = random.choice(parts)
    line = f"{step[1]}let piece = {source[start:end]}\n"
    return source[: step.start()] + line + source[step.start() : start] + "piece" + source[end:]


def respell_rules(random, source):
    """Shuffles a deduction's rules, and renames their variables. Those that hold items keep their
    order, by which weights are named."""
    table = dict(zip("IJKL", random.sample(["From", "To", "Cut", "Mid"], 4), strict=True))
    table |= {"W": "P", "X": "Q", "Y": "R", "Z": "S"}
    rules = re.findall(r"(?m)^ +rule .*\n", source)
    shuffled = "".join(random.sample(rules, len(rules)))
    renamed = re.sub(NAME, lambda found: table.get(found[0], found[0]), shuffled)
    return source.replace("".join(rules), renamed)
