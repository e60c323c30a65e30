import pytest

from sitesweep.inputs.files import decode


@pytest.mark.parametrize("name", ["皑钾镭丽皑钾", "Müller", "Зома", "녹괩묻"])
@pytest.mark.parametrize("comments", range(4))
def test_utf_8_is_never_taken_for_another_encoding(name, comments):
    text = "# The switches of the quote.\n" * comments * 9 + f"name,host\n{name},192.0.2.1\n"
    assert decode(text.encode()) == text
    assert decode(f"{text}\n".encode()) == f"{text}\n"
