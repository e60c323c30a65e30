import pytest

from sitesweep.parsers.versions import Doca, Firmware, Ofed, Semver, Version


@pytest.mark.parametrize(
    ("scheme", "typed", "normalised"),
    [
        (Version, "5.10", "5.10"),
        (Version, "7.10.50.00", "7.10.50.00"),
        (Firmware, "22.41.10.00", "22.41.1000"),
        (Firmware, "24.99.932", "24.99.0932"),
        (Doca, "3.5.0-082000-26.07-ubuntu2404", "3.5.0-082"),
        (Doca, "3.3.0_088814_26.01_rhel9", "3.3.0-088814"),
        (Semver, "v1.32.5+rke2r1", "1.32.5"),
        (Semver, "v1.30.4-eks-a737599", "1.30.4"),
        (Semver, "v25.3.0-rc.2", "25.3.0-rc.2"),
    ],
)
def test_spellings(scheme, typed, normalised):
    assert str(scheme(typed)) == normalised


@pytest.mark.parametrize(
    ("scheme", "older", "newer"),
    [
        (Version, "5.9.1", "5.18.1"),
        (Version, "5.18", "5.18.1"),
        (Firmware, "32.46.30.47", "32.46.3048"),
        (Doca, "3.3.0-088", "3.3.0-088814"),
        (Ofed, "5.7-1.0.2.0", "24.10-1.1.4"),
        (Semver, "25.3.0-rc.2", "25.3.0"),
    ],
)
def test_order(scheme, older, newer):
    assert scheme(older) < scheme(newer)


@pytest.mark.parametrize("text", ["", "5", "5.", "N/A", "5.9.1; reboot", "1." + "9" * 5000])
def test_other_text_is_no_version(text):
    assert Version.parse(text) is None
