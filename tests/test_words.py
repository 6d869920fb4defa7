"""Keywords in every script."""

import pytest

from guardian.events import Prompt
from guardian.meaning.prompts import read_request
from guardian.text.words import keywords, likeness


@pytest.mark.parametrize(
    ("text", "same_subject", "other_subject"),
    [
        ("修复发票的舍入问题", "请看看发票舍入", "修改花园的浇水时间"),
        ("請求書の丸めエラーを直して", "請求書のエラーです", "請願のデザインを直して"),
        ("Проверить округление счёта", "проверка округления", "программа проекта"),
        ("송장 반올림을 수정해", "송장의 반올림", "정원 물주기"),
    ],
)
def test_texts_on_one_subject_share_keywords_in_any_script(text, same_subject, other_subject):
    words = keywords(text)
    assert likeness(words, keywords(same_subject)) > 0.2
    assert not words & keywords(other_subject)


def test_a_latin_word_is_the_same_beside_any_other_character():
    assert keywords("ledger") == keywords("“ledger”—") == keywords("LEDGER…") <= keywords("修复ledger问题")


@pytest.mark.parametrize(
    ("text", "assent"),
    [("继续", True), ("続けて", True), ("давай", True), ("Sí", True), ("重写登录页面", False), ("直して", False)],
)
def test_a_short_prompt_sets_no_goal_only_if_it_says_so(text, assent):
    assert read_request(Prompt(text), 1, 0).assent is assent
