"""Masking on many generated secrets, and on text that is made to be slow."""

import random

import pytest

from mdmem.core.model import MAX_MEMORY_BYTES
from mdmem.syntax import secrets
from tests.benchmarks import generated_secrets
from tests.benchmarks.masking import is_wholly_masked

pytestmark = pytest.mark.slow


def test_all_but_one_generated_secret_in_two_hundred_are_masked():
    cases = generated_secrets.cases(random.Random(1), 2000)
    missed = [case.text for case in cases if not is_wholly_masked(case)]
    assert len(missed) <= 10, missed


@pytest.mark.parametrize(
    "piece", ["password=", "<private>", "://a:", "sk-", "eyJ", "mysql -p", "login aB3dE6gH9jK2 ", "cookie:sid="]
)
def test_a_whole_memory_of_near_misses_does_not_hide_a_secret(piece):
    text = piece * (MAX_MEMORY_BYTES // len(piece.encode()))
    assert "S3cretPw9" not in secrets.masked(f"{text}\n\nDB_PASSWORD=S3cretPw9")
