"""The one sentence splitter."""

import pytest

from guardian.text import prose


@pytest.mark.parametrize(
    "sentences",
    [
        ["It fails. ", "Why? ", "Fix api.py now!"],
        ["**Done.** ", "All pass\n\n", "Next"],
        ["Never run `git add . && git commit`. ", "Ask first."],
        ["Use a runner, e.g. tox. ", "Then stop."],
        ["修复问题。", "不要推送！", "好吗"],
    ],
)
def test_text_is_cut_at_the_ends_of_sentences_and_nowhere_else(sentences):
    text = "".join(sentences)
    assert prose.split(text) == [sentence.strip() for sentence in sentences]
    assert text[prose.sentence_start(text, len(text)) :] == sentences[-1]
