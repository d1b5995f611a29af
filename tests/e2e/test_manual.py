"""The manual agrees with the source."""

import re

SOURCE_FOLDERS = ["cache", "compiler", "migrate", "qvrbuild", "renderers"]
# A code is the string just before a message, or before the name of one.
CODE_BEFORE_MESSAGE = re.compile(r'"([a-z]+(?:-[a-z]+)+)",\s*(?:"[^"]* |text_format|message)')


def c_text(root):
    files = [path for folder in SOURCE_FOLDERS for path in (root / folder).rglob("*.c")]
    return "\n".join(path.read_text() for path in files)


def listed_codes(root):
    codes = re.findall(r"(?m)^\| `([^`]+)` \|", (root / "docs/diagnostics.md").read_text())
    assert len(codes) == len(set(codes))
    return {code.removeprefix("qiec:capability:").removesuffix(":<entry>") for code in codes}


def test_each_code_in_the_source_is_listed(root):
    text = c_text(root)
    # Rows of the tables of options have the same form.
    options = set(re.findall(r'\{"([a-z-]+)",', text))
    used = set(CODE_BEFORE_MESSAGE.findall(text)) - options
    assert len(used) > 100
    assert used - listed_codes(root) == set()


def test_each_listed_code_is_in_the_source(root):
    text = c_text(root).replace('"qiec:capability:', '"')
    assert [code for code in listed_codes(root) if f'"{code.split("<")[0]}' not in text] == []
