"""The networks behind sums.qvr. It trains them, then answers one request a line."""

import json
import sys
from typing import Any

import torch
from torch import Tensor, nn

Term = list[Any]  # ["Add", ["Num", 1], ["Neg", ["Num", 2]]]

WIDTH = 12
DEPTH = 3
DIGITS = [0, 1, 2]
CHILDREN = {"Neg": 1, "Add": 2}
# What the decoder chooses among at a node. The leaves come first.
HEADS: list[Term] = [["Num", digit] for digit in DIGITS] + [[name] for name in CHILDREN]

torch.manual_seed(0)
torch.set_num_threads(1)
leaves = nn.Embedding(len(DIGITS), WIDTH)
joins = nn.ModuleDict({name: nn.Linear(n * WIDTH, WIDTH) for name, n in CHILDREN.items()})
splits = nn.ModuleDict({name: nn.Linear(WIDTH, n * WIDTH) for name, n in CHILDREN.items()})
chooser = nn.Linear(WIDTH, len(HEADS))


def fold(term: Term) -> Tensor:
    name, *children = term
    if name == "Num":
        return leaves.weight[DIGITS.index(children[0])]
    return joins[name](torch.cat([fold(child) for child in children])).tanh()


def head_log_probs(code: Tensor, depth: int) -> Tensor:
    """At the last level only a leaf can follow."""
    logits = chooser(code)
    return (logits if depth > 1 else logits[: len(DIGITS)]).log_softmax(0)


def child_codes(name: str, code: Tensor) -> Tensor:
    return splits[name](code).tanh().reshape(-1, WIDTH)


def unfold(code: Tensor, depth: int = DEPTH) -> Term:
    head = HEADS[int(torch.multinomial(head_log_probs(code, depth).exp(), 1))]
    if head[0] == "Num":
        return head
    return head + [unfold(child, depth - 1) for child in child_codes(head[0], code)]


def surprise(term: Term, code: Tensor, depth: int = DEPTH) -> Tensor:
    """Minus the log probability that `unfold` gives the term."""
    name, *children = term
    if name == "Num":
        return -head_log_probs(code, depth)[HEADS.index(term)]
    if depth == 1:
        return torch.tensor(torch.inf)
    below = zip(children, child_codes(name, code), strict=True)
    own = -head_log_probs(code, depth)[HEADS.index([name])]
    return own + sum(surprise(child, part, depth - 1) for child, part in below)


def train() -> None:
    digits = HEADS[: len(DIGITS)]
    signed = digits + [["Neg", digit] for digit in digits]
    terms = signed + [["Add", left, right] for left in digits for right in signed]
    networks = nn.ModuleList([leaves, joins, splits, chooser])
    optimizer = torch.optim.Adam(networks.parameters(), lr=0.05)
    for _ in range(80):
        optimizer.zero_grad()
        torch.stack([surprise(term, fold(term)) for term in terms]).mean().backward()
        optimizer.step()


def answer(request: dict[str, Any]) -> dict[str, Any]:
    (argument,) = request["arguments"]
    match request["attachment"]:
        case "Fold":
            return {"value": fold(argument).tolist()}
        case "Unfold":
            torch.manual_seed(request["seed"])
            return {"value": unfold(torch.tensor(argument))}
        case "Unfold__nll":
            term, code = argument
            value = surprise(term, torch.tensor(code))
            return {"value": float(value) if value.isfinite() else "inf"}
    return {"error": "only Fold and Unfold are served here"}


if __name__ == "__main__":
    train()
    with torch.no_grad():
        for line in sys.stdin:
            request = json.loads(line)
            print(json.dumps({"id": request["id"], **answer(request)}), flush=True)
