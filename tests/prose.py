"""Read the figures in generated text, so that tests need not pin its wording."""

import re

FIGURE = re.compile(r"(?<![\w.])(?:\d+(?:\.\d+)?%?|none)(?!\w)")


def sentence_with(keywords, text):
    """The first sentence of the text that holds these words."""
    sentences = []
    for paragraph in text.replace("**", "").split("\n\n"):
        sentences += re.split(r"(?<=\.) ", " ".join(paragraph.split()))
    found = [sentence for sentence in sentences if keywords in sentence]
    assert found, f"No sentence says {keywords!r} in: {text}"
    return found[0]


def figures_beside(keywords, text):
    """The figures of that sentence, as in "10% 7 9 0.50". The word "none" becomes 0."""
    figures = FIGURE.findall(sentence_with(keywords, text))
    return " ".join(figures).replace("none", "0")
