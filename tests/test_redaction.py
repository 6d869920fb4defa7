"""The keys here are made up, and put together at run time so that no scanner takes them for real."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guardian.text.excerpt import Excerpt
from guardian.text.redaction import printable, redact

BODY = "Zq7Lm2Xv9Rt4Bn6Kd1Hs8Wf3"
PREFIXES = ["sk-ant-api03-", "sk-proj-", "ghp_", "github_pat_", "glpat-", "xoxb-", "hf_", "AIza", "sk_live_", "eyJ", ""]


@pytest.mark.parametrize("prefix", PREFIXES)
def test_a_key_is_known_by_its_shape_even_where_an_excerpt_is_cut(prefix):
    for padding in (0, 170, 185):
        assert BODY[:6] not in str(Excerpt(f"{'. ' * (padding // 2)}use {prefix}{BODY} now"))


@pytest.mark.parametrize(
    "text",
    [
        "export DB_PASSWORD=hunter2",
        'API_KEY: "hunter2"',
        '{"client_secret": "hunter2"}',
        "postgres://app:hunter2@db/shop",
        "curl -u admin:hunter2 example.org",
        "curl -H 'Authorization: Bearer hunter2hunter2'",
        "mysql -uroot -phunter2 shop",
        "deploy --token hunter2",
        "https://example.org/?access_token=hunter2&x=1",
        "the password for staging is hunter2",
        "Das Passwort ist hunter2",
        "密码：hunter2",
        "-----BEGIN RSA PRIVATE" + " KEY-----\nhunter2",
        "pass\x1b[0mword=hunter2",
    ],
)
def test_a_credential_is_known_by_its_setting(text):
    assert "hunter2" not in str(Excerpt(text))


@pytest.mark.parametrize(
    "text",
    [
        "pytest tests/test_token_refresh.py -k expired",
        "KeyError: 'cents'",
        "/srv/shop/src/components/InvoiceTableHeader.tsx",
        "16bc3214-7d1a-4c3e-9f20-5a6b7c8d9e0f",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


@given(st.text())
def test_what_is_shown_is_one_line_without_controls(text):
    shown = printable(f"\x1b]0;title\x07{text}\x1b[31m\u202e\x9b")
    assert not any(char < " " or "\x7f" <= char <= "\x9f" or char == "\u202e" for char in shown)
