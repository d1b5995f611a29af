"""Prints the benchmark's tables as Markdown."""


def table(title, *columns):
    print(f"\n## {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)
