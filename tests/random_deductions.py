"""Small random deductions, and their values by brute force.

A term is a tuple of a symbol and its arguments, or an int. In a pattern, a str is a variable.
Nothing here is indexed or ordered: it tries every tuple of items on every rule, and then either
lists every derivation or, if there is a cycle, iterates from zero.
"""

import itertools
import math
from dataclasses import dataclass, field

ATOMS = [("A",), ("B",), ("C",)]
APPLIED = ["Has", "Link", "Box", "Pair"]
WORDS = ["u", "v"]
MOST_ITEMS, MOST_FIRINGS, MOST_DERIVATIONS, MOST_ROUNDS = 30, 150, 5000, 400


class TooHardError(Exception):
    """Brute force cannot settle this one."""


@dataclass
class Rule:
    premises: list
    conclusion: tuple
    learnable: bool
    bounded: bool
    parent: int | None


@dataclass
class Deduction:
    semiring: str
    start: str | None
    depth: int
    rules: list
    entries: list = field(default_factory=list)  # a word, a category and whether it is learnable


def show(term):
    if not isinstance(term, tuple):
        return str(term)
    return term[0] + (f"({','.join(map(show, term[1:]))})" if term[1:] else "")


def variables(pattern):
    if isinstance(pattern, tuple):
        return sorted({name for part in pattern[1:] for name in variables(part)})
    return [pattern] if isinstance(pattern, str) else []


# Making them up


def random_category(random, names, height=1):
    if height > 0 and random.random() < 0.2:
        symbol, arity = random.choice([("Box", 1), ("Pair", 2)])
        return (symbol, *(random_category(random, names, height - 1) for _ in range(arity)))
    return random.choice(names) if names and random.random() < 0.6 else random.choice(ATOMS)


def random_fact(random, names):
    symbol, arity = random.choice([("Has", 1), ("Link", 2), ("Link", 2)])
    return (symbol, *(random_category(random, names) for _ in range(arity)))


def random_span_rule(random, count):
    cuts = "IJKL"[: count + 1]
    ends = list(itertools.pairwise(cuts))
    if random.random() < 0.2:
        ends[-1] = (ends[0][0], cuts[-1]) if count > 2 else ends[0]
    premises = [("span", *pair, random_category(random, "XY")) for pair in ends]
    names = [name for name in variables(("", *premises)) if name in "XY"]
    conclusion = ("span", "I", ends[-1][1], random_category(random, names))
    return random.sample(premises, count), conclusion


def random_fact_rule(random, count):
    premises = ["W" if random.random() < 0.05 else random_fact(random, "XYZ") for _ in range(count)]
    return premises, random_fact(random, variables(("", *premises)))


def random_deduction(random, semiring, has_lexicon):
    rules = []
    for number in range(random.randint(2, 4)):
        make = random_span_rule if has_lexicon else random_fact_rule
        parent = random.randrange(number) if number and random.random() < 0.3 else None
        flags = random.random() < 0.8, random.random() < 0.2
        rules.append(Rule(*make(random, random.choice([1, 2, 2, 2, 3])), *flags, parent))
    start = random.choice([None, "A" if has_lexicon else rules[0].conclusion[0]])
    deduction = Deduction(semiring, start, random.choice([1, 1, 2]), rules)
    for word in WORDS * 2 if has_lexicon else []:
        deduction.entries.append((word, random_category(random, []), random.random() < 0.7))
    return deduction


def random_log_weight(random):
    """Eighths add exactly, so that a cycle can weigh just nothing."""
    return -math.inf if random.random() < 0.08 else random.randint(-24, 4) / 8


def random_arguments(random, deduction):
    if deduction.entries:
        return [random.choices(WORDS, k=random.randint(1, 4))]
    weight = {
        "Boolean": lambda: random.random() < 0.8,
        "Counting": lambda: random.randint(0, 3),
    }.get(deduction.semiring, lambda: random_log_weight(random))
    used = source_of(deduction).partition("rule")[2]
    items = []
    while len(items) < 4:
        item = random_fact(random, [])
        if all(f"{symbol}(" in used for symbol in APPLIED if f"{symbol}(" in show(item)):
            items.append(item)
    return [items, [weight() for _ in items]]


def source_of(deduction):
    start = f", start={deduction.start}" if deduction.start else ""
    lines = [
        f"deduction D : T -> T [semiring={deduction.semiring}, depth={deduction.depth}{start}]",
        "    atoms A, B, C, leaf" + (", Box, Pair" if deduction.entries else ""),
    ]
    for number, rule in enumerate(deduction.rules):
        marks = ["learnable"] * rule.learnable + ["bounded"] * rule.bounded
        marks += [f"parent=r{rule.parent}"] * (rule.parent is not None)
        lines.append(
            f"    rule r{number} : {', '.join(map(show, rule.premises))} |- {show(rule.conclusion)}"
            + (f" #[{', '.join(marks)}]" if marks else "")
        )
    lines += ["    lexicon"] * bool(deduction.entries)
    for word, category, learnable in deduction.entries:
        lines.append(f'        "{word}" : {show(category)} = leaf' + " #[learnable]" * learnable)
    return "\n".join(lines) + "\n"


# Their values


def match(pattern, term, values):
    if isinstance(pattern, str):
        return values.setdefault(pattern, term) == term
    return pattern[0] == term[0] and all(
        match(part, argument, values) for part, argument in zip(pattern[1:], term[1:], strict=True)
    )


def substitute(pattern, values):
    if isinstance(pattern, str):
        return values[pattern]
    return (pattern[0], *(substitute(part, values) for part in pattern[1:]))


def depth(term):
    if term[0] == "span":
        return depth(term[3])
    return 1 + max(map(depth, term[1:])) if term[1:] else 0


def rule_weight(deduction, number, values, read):
    key = "|".join(show(values[name]) for name in sorted(values) if name in "WXYZ")
    shares = sum(r.bounded and (r.learnable or r.parent is not None) for r in deduction.rules)
    total = 0
    while number is not None:
        rule = deduction.rules[number]
        if rule.learnable:
            raw = read(f"D.rule.r{number}:{key}")
            total += -math.log1p(math.exp(raw)) - math.log(shares) if rule.bounded else raw
        number = rule.parent
    return total


def axioms_of(deduction, arguments, read):
    if not deduction.entries:
        return [(item, weight, ()) for item, weight in zip(*arguments, strict=True)]
    return [
        (("span", at, at + 1, category), read(f"D.lex.{number}") if learnable else 0, ())
        for at, token in enumerate(arguments[0])
        for number, (word, category, learnable) in enumerate(deduction.entries)
        if word == token
    ]


def firings_of(deduction, arguments, read):
    """Each is a conclusion, a weight other than zero, and premises."""
    has_logs = deduction.semiring in ("LogProb", "Viterbi")
    axioms = axioms_of(deduction, arguments, read)
    if not has_logs:
        axioms = [(item, 1 if deduction.entries else int(w), ()) for item, w, _ in axioms]
    axioms = [axiom for axiom in axioms if axiom[1] != (-math.inf if has_logs else 0)]
    items, firings = [], axioms
    while items != (items := list(dict.fromkeys([*items, *(each[0] for each in firings)]))):
        if len(items) > MOST_ITEMS or len(firings) > MOST_FIRINGS:
            raise TooHardError
        firings = list(axioms)
        for number, rule in enumerate(deduction.rules):
            fitting = [[item for item in items if match(each, item, {})] for each in rule.premises]
            for premises in itertools.product(*fitting):
                values = {}
                if all(match(*pair, values) for pair in zip(rule.premises, premises, strict=True)):
                    item = substitute(rule.conclusion, values)
                    weight = rule_weight(deduction, number, values, read) if has_logs else 1
                    if depth(item) <= deduction.depth and weight != -math.inf:
                        firings.append((item, weight, premises))
    return firings


def is_goal(deduction, arguments, item):
    if deduction.entries:
        return item[1:3] == (0, len(arguments[0])) and deduction.start in (None, show(item[3]))
    return deduction.start in (None, item[0])


def derivations(firings, item, multiply, above=()):
    """The weight of each, or None if the item depends on a cycle."""
    if item in above:
        return None
    weights = []
    for conclusion, weight, premises in firings:
        if conclusion == item:
            parts = [derivations(firings, each, multiply, (*above, item)) for each in premises]
            if None in parts:
                return None
            if len(weights) + math.prod(map(len, parts)) > MOST_DERIVATIONS:
                raise TooHardError
            weights += map(multiply, itertools.product([weight], *parts))
    return weights


def log_sum(weights):
    top = max(weights, default=-math.inf)
    return top if math.isinf(top) else top + math.log(sum(math.exp(w - top) for w in weights))


def greatest(weights):
    return max(weights, default=-math.inf)


def iterate(firings, goals, add):
    """None if it diverges."""
    needed = set(goals)
    while needed != (needed := needed.union(*(each[2] for each in firings if each[0] in needed))):
        pass
    ways = {item: [each[1:] for each in firings if each[0] == item] for item in needed}
    inside = dict.fromkeys(needed, -math.inf)
    for number in range(MOST_ROUNDS):
        last = inside
        inside = {
            item: add([weight + sum(map(last.get, premises)) for weight, premises in ways[item]])
            for item in needed
        }
        if all(inside[item] <= last[item] + 1e-14 for item in needed):
            return add([inside[goal] for goal in goals])
        if max(inside.values()) > 200 or (add is greatest and number > len(needed)):
            return None
    raise TooHardError


def value_of(deduction, arguments, read):
    """The kind of case that it is, and its result unless it is `divergent`."""
    firings = firings_of(deduction, arguments, read)
    items = dict.fromkeys(each[0] for each in firings)
    goals = [item for item in items if is_goal(deduction, arguments, item)]
    widest = max((len(each[2]) for each in firings if each[0] in goals), default=0)
    kind = "joined" if widest > 1 else "simple"
    if deduction.semiring == "Boolean":
        return kind, bool(goals)
    add, multiply = {
        "LogProb": (log_sum, sum),
        "Viterbi": (greatest, sum),
        "Counting": (sum, math.prod),
    }[deduction.semiring]
    listed = [derivations(firings, goal, multiply) for goal in goals]
    if None not in listed:
        return kind, add(list(itertools.chain(*listed)))
    result = None if add is sum else iterate(firings, goals, add)
    return "divergent" if result is None else "cyclic", result
