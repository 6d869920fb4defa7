"""The key under which the store keeps checksums."""

from hypothesis import given, settings
from hypothesis import strategies as st

from guardian.store.seal import Seal, key_file


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.binary(max_size=300))
def test_a_value_opens_only_whole_and_with_its_key(value):
    seal = Seal(b"a" * 32)
    sealed = seal.close(value)
    assert seal.open(sealed) == value
    assert Seal(b"b" * 32).open(sealed) is None
    assert seal.open(sealed[:-1] + bytes([sealed[-1] ^ 1])) is None
    assert seal.open(value) is None


def test_the_daemon_makes_a_private_key_once_and_a_command_makes_none(tmp_path):
    assert Seal.load(tmp_path).mark(7) != Seal.load(tmp_path).mark(7)
    assert not key_file(tmp_path).exists()
    assert Seal.load_or_create(tmp_path).mark(7) == Seal.load_or_create(tmp_path).mark(7) == Seal.load(tmp_path).mark(7)
    assert key_file(tmp_path).stat().st_mode & 0o777 == 0o600


def test_a_key_that_was_cut_short_is_replaced(tmp_path):
    Seal.load_or_create(tmp_path)
    key_file(tmp_path).write_bytes(b"half")
    assert Seal.load_or_create(tmp_path).mark(7) == Seal.load(tmp_path).mark(7)
