import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import veduta as vd
from veduta.formats.references import References
from veduta.formats.source import Source
from veduta.formats.text import Excerpt


def parse(text):
    source = Source("a", b"", References(None, None), lights=True)
    return Excerpt(text.encode() + b"\n", np.array([1], np.int32)).rows(source).values.tolist()


@given(st.lists(st.from_regex(r"[-+]?[0-9]{0,8}\.[0-9]{1,10}", fullmatch=True), min_size=1, max_size=4))
def test_decimals_are_rounded_as_python_rounds_them(words):
    assert parse(" ".join(words)) == [float(word) for word in words]


def test_other_notations():
    assert parse("1. 2.5e-1 3,5 4") == [1, 0.25, 3.5, 4]
    assert np.isnan(parse("nan -1.#IND00")).all()


@pytest.mark.parametrize("text", ["1.2.3 4", ".-5", ". 1.0", "1.0-2 3.0", "1.x", "- 1.0"])
def test_malformed_numbers(text):
    with pytest.raises(vd.ModelError, match=r"line 1: .* is not a number"):
        parse(text)
