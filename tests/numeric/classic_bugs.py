"""Holds a model to classic BUGS, which JAGS does not: it accepts far more.

The rules are those of "The BUGS Model Specification" in the OpenBUGS manual, with the limits that
the MultiBUGS scanner and code generator put on names, numbers and expressions. Of that language,
only what means the same in JAGS is accepted. This shares nothing with the renderer.
"""

import re
from dataclasses import dataclass

TOKEN = re.compile(r"\s+|#.*|([A-Za-z][\w.]*\(?|\d[\w.]*(?:(?<=[eE])[-+]\d+)?|<-|\S)", re.ASCII)
NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*([._][A-Za-z0-9]+)*")
NUMBER = re.compile(r"\d+(\.\d*([eE][-+]?\d\d?)?)?")
MOST_INSTRUCTIONS = 100


def signatures(**groups):
    """By name, a letter for each argument: an expression, a node or number, a vector, a matrix."""
    return {name: letters for letters, names in groups.items() for name in names.split()}


FUNCTIONS = signatures(
    e="abs arccos arcsin arctan cos cosh exp ilogit log loggam round sin sinh "
    "sqrt step tan tanh trunc",
    ee="equals max min pow",
    v="mean prod sum",
    vv="inprod",
)
WHOLE_FUNCTIONS = signatures(v="sort", m="inverse")
DISTRIBUTIONS = signatures(
    s="dbern dchisqr dexp dpois",
    ss="dbeta dbin ddexp dgamma dlnorm dlogis dnegbin dnorm dpar dunif",
    sss="dggamma dt",
    v="dcat ddirch",
    vm="dmnorm",
    vs="dmulti",
)
MULTIVARIATE = {"ddirch", "dmnorm", "dmulti"}


class NotClassic(Exception):
    pass


def require(condition, message):
    if not condition:
        raise NotClassic(message)


@dataclass
class Node:
    name: str
    ranges: list  # for each subscript, whether it is a range


class Parser:
    def __init__(self, text):
        self.tokens = [token for token in TOKEN.findall(text) if token][::-1]
        self.indices = []
        self.read = set()  # the names in the statement at hand
        self.instructions = 0
        self.parents = {}  # of each logical array
        self.stochastic = set()
        self.must_be_data, self.must_be_fixed, self.censored = set(), set(), set()

    def peek(self):
        return self.tokens[-1] if self.tokens else "the end"

    def take(self):
        require(self.tokens, "the text ends early")
        return self.tokens.pop()

    def accept(self, *tokens):
        return self.take() if self.peek() in tokens else None

    def expect(self, token):
        require(self.accept(token), f"wanted `{token}`, found `{self.peek()}`")

    def name(self):
        name = self.take()
        require(NAME.fullmatch(name), f"`{name}` is not a name")
        return name

    def number(self, whole=False):
        number = self.take()
        require(NUMBER.fullmatch(number), f"`{number}` is not a number")
        require(int(number) < 2**31 if number.isdigit() else not whole, f"`{number}` is no integer")

    def names_in(self, parse):
        outer, self.read = self.read, set()
        parse()
        inner, self.read = self.read, outer | self.read
        return inner

    def subscript(self):
        """Whether it is a range. Only a lone node may vary."""
        is_lone = self.peek()[0].isalpha() and self.peek() not in self.indices
        names = self.names_in(self.node if is_lone else lambda: self.expression(whole=True))
        if is_lone and self.peek() in (",", "]"):
            return False
        if is_lone and self.accept("+", "-", "*"):
            names |= self.names_in(lambda: self.expression(whole=True))
        is_range = self.accept(":")
        if is_range:
            names |= self.names_in(lambda: self.expression(whole=True))
        self.must_be_fixed |= names
        return bool(is_range)

    def node(self):
        node = Node(self.name(), [])
        if node.name not in self.indices:
            self.read.add(node.name)
        before = self.instructions
        while self.accept("," if node.ranges else "["):
            node.ranges.append(self.subscript())
            if self.accept("]"):
                break
            require(self.peek() == ",", f"wanted `]`, found `{self.peek()}`")
        self.instructions = before + 2
        return node

    def argument(self, kind):
        if kind == "e":
            self.expression()
        elif kind == "s" and (self.accept("-") or self.peek()[0].isdigit()):
            self.number()
        else:
            node = self.node()
            require(sum(node.ranges) == "svm".index(kind), f"`{node.name}` has the wrong rank")

    def call(self, table):
        function = self.take()
        require(function[:-1] in table and function[-1] == "(", f"`{function}` is unknown here")
        for position, kind in enumerate(table[function[:-1]]):
            if position > 0:
                self.expect(",")
            self.argument(kind)
        self.expect(")")
        return function[:-1]

    def factor(self, whole):
        self.instructions += 1
        if self.accept("-"):
            self.factor(whole)
        elif self.accept("("):
            self.instructions -= 1
            self.expression(whole)
            self.expect(")")
        elif self.peek().endswith("("):
            self.call({} if whole else FUNCTIONS)
        elif self.peek()[0].isdigit():
            self.number(whole)
        else:
            self.instructions -= 1
            self.argument("s")

    def expression(self, whole=False):
        self.factor(whole)
        while self.accept("+", "-", "*", "/"):
            self.instructions += 1
            self.factor(whole)

    def loop(self):
        index = self.name()
        require(index not in self.indices, f"`{index}` is already an index")
        self.expect("in")
        self.must_be_data |= self.names_in(lambda: self.factor(whole=True))
        self.expect(":")
        self.must_be_data |= self.names_in(lambda: self.factor(whole=True))
        self.expect(")")
        self.indices.append(index)
        self.block()
        self.indices.pop()

    def stochastic_node(self, node):
        law = self.call(DISTRIBUTIONS)
        wanted = [False] * (len(node.ranges) - 1) + [True] if law in MULTIVARIATE else None
        require(node.ranges == wanted if wanted else not any(node.ranges), "a misplaced range")
        self.stochastic.add(node.name)
        if self.accept("I("):
            for end in ",)":
                if self.peek() != end:
                    self.argument("s")
                self.expect(end)
            self.must_be_fixed |= self.read
            self.censored.add(node.name)

    def logical_node(self, node):
        self.instructions = 0
        if any(node.ranges):
            kind = WHOLE_FUNCTIONS[self.call(WHOLE_FUNCTIONS)]
            require(sum(node.ranges) == "svm".index(kind), f"`{node.name}` has the wrong rank")
        else:
            self.expression()
        require(self.instructions <= MOST_INSTRUCTIONS, f"`{node.name}` is too complex")
        self.parents.setdefault(node.name, set()).update(self.read)

    def block(self):
        self.expect("{")
        while not self.accept("}"):
            self.read = set()
            if self.accept("for(") or (self.accept("for") and self.accept("(")):
                self.loop()
                continue
            node = self.node()
            self.must_be_data |= self.read - {node.name}
            self.read = set()
            if self.accept("~"):
                self.stochastic_node(node)
            else:
                self.expect("<-")
                self.logical_node(node)

    def ancestors(self, names):
        found, pending = set(), list(names)
        while pending:
            name = pending.pop()
            pending += [] if name in found else self.parents.get(name, ())
            found.add(name)
        return found


def check_model(text, data):
    """Raises NotClassic unless the text is classic BUGS, given the names that are data."""
    parser = Parser(text)
    parser.expect("model")
    parser.block()
    require(not parser.tokens, "there is more after the model")
    latents = parser.stochastic - data
    for names, fault in [
        (parser.must_be_data - data, "must be data, in a loop's bound or on the left"),
        (parser.ancestors(parser.must_be_fixed) & latents, "varies, in a subscript or a bound"),
        (parser.censored & data, "is observed, so I(,) does nothing"),
        (parser.parents.keys() & (parser.stochastic | data), "is defined twice"),
        (data - set(re.findall(r"[\w.]+", re.sub("#.*", "", text))), "is not in the model"),
    ]:
        require(not names, f"`{min(names, default='')}` {fault}")


def check_data(text):
    """The names in a `list(...)`. Raises NotClassic unless it is one."""
    numbers = rf"-?{NUMBER.pattern}(,-?{NUMBER.pattern})*"
    value = (
        rf"-?{NUMBER.pattern}|c\({numbers}\)|structure\(\.Data=c\({numbers}\),\.Dim=c\([\d,]+\)\)"
    )
    entry = re.compile(rf"({NAME.pattern})=(?:{value})(?=[,)])[,)]")
    text = "".join(text.split())
    require(text.startswith("list(") and entry.sub("", text[5:]) in ("", ")"), "not a list")
    return {match[1] for match in entry.finditer(text[5:])}


def data_in_heading(text):
    return set(re.findall(r"^#   ([\w.]+)", text[: text.index("\nmodel {") + 1], re.MULTILINE))
