import pytest

from sitesweep.inputs.errors import InputError
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.sweep.routes import route_to
from sitesweep.sweep.ssh_config import SshConfig


@pytest.fixture
def route(home):
    def resolve(text, default_user=None, **columns):
        (path := home / ".ssh" / "config").write_text(text + "\nHost *\nUser me\n")
        endpoint = Endpoint(**{"name": "leaf", "host": "leaf"} | columns)
        return route_to(endpoint, default_user, SshConfig(path))

    return resolve


@pytest.mark.parametrize(
    ("text", "columns", "hops"),
    [
        ("Host leaf\n HostName %h.example.com\n Port=2222", {}, "me@leaf.example.com:2222"),
        ("Host LE*\n user a # why\nHost leaf\n User b", {}, "a@leaf:22"),
        ("Host * !leaf\n User a", {}, "me@leaf:22"),
        ("Host leaf\n Port 2\n User a", {"port": 3, "user": "b"}, "b@leaf:3"),
        ("Host leaf\n User a", {"default_user": "b"}, "b@leaf:22"),
        ("Match host leaf\n Port 2\nMatch host leaf exec true\n User a", {}, "me@leaf:2"),
        ("Host *\n ProxyJump gate", {}, "me@gate:22 me@leaf:22"),
        ("Host *\n ProxyJump gate", {"jump": "none"}, "me@leaf:22"),
        ("Host b\n ProxyJump x@a:2", {"jump": "b,c"}, "x@a:2 me@b:22 me@c:22 me@leaf:22"),
        ("", {"jump": "x@[2001:db8::1]:2"}, "x@[2001:db8::1]:2 me@leaf:22"),
    ],
)
def test_routes(route, text, columns, hops):
    assert " ".join(map(str, route(text, **columns))) == hops


def test_includes_and_identity_files(route, home):
    (home / ".ssh" / "site").write_text('Host leaf\n IdentityFile "~/my keys/%r"\n')
    [hop] = route("Include sit*\nIdentityFile %d/other")
    assert hop.identities == (home / "my keys" / "me", home / "other")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("Port twenty", "config, line 1: the port"),
        ("Include config", "nested"),
        ("Host leaf a\n ProxyJump b\nHost b\n ProxyJump a", "circle"),
    ],
)
def test_a_bad_file_is_named(route, text, complaint):
    with pytest.raises(InputError, match=complaint):
        route(text)
