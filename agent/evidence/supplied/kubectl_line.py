"""The arguments of kubectl, oc and helm, which people type in any order."""

from dataclasses import dataclass
from typing import Self

_CHOOSE_A_CLUSTER = ("--context", "--kube-context", "--cluster", "--server", "--kubeconfig")
_CHANGE_NOTHING = ("--request-timeout", "--token", "--as", "--user", "--insecure-skip-tls-verify")
_NOT_STORED = (*_CHOOSE_A_CLUSTER, *_CHANGE_NOTHING)
_SHORT = {"--namespace": "-n", "--selector": "-l", "--output": "-o", "--all-namespaces": "-A"}
_ORDER = ("-n", "-A", "-l", "--field-selector")
_TAKE_A_VALUE = frozenset(
    (
        *_CHOOSE_A_CLUSTER,
        *_CHANGE_NOTHING[:-1],
        *("-n", "-l", "-o", "-c", "--container", "--max", "--field-selector"),
        *("--image", "--profile", "--raw"),
    )
)


@dataclass(frozen=True, slots=True)
class KubectlLine:
    words: list[str]
    """The tool, its verb and what it is about."""
    options: dict[str, str]
    inner: list[str]
    """What it runs in a container."""
    as_typed: str
    """Without the options that choose the cluster, or log in to it."""
    cluster: str | None

    @classmethod
    def of(cls, tool: str, arguments: list[str]) -> Self:
        words, kept, options = [tool], [tool], dict[str, str]()
        rest = iter(arguments)
        for word in rest:
            if word == "--" or (words[1:2] in (["exec"], ["rsh"]) and words[2:] and word[0] != "-"):
                rest = iter([word, *rest][word == "--" :])
                break
            name, value = _option(word)
            typed = [word]
            if name in _TAKE_A_VALUE and not value:
                typed.append(value := next(rest, ""))
            if name:
                options[name] = value
            else:
                words.append(word)
            if name not in _NOT_STORED:
                kept += typed
        chosen = [options[name] for name in _CHOOSE_A_CLUSTER if name in options]
        return cls(words, options, list(rest), " ".join(kept), chosen[0] if chosen else None)

    def entered(self) -> tuple[str, str] | None:
        """The pod or node that it enters, and the line that it runs there."""
        if not self.words[2:] or self.words[1] not in ("exec", "rsh", "debug", "node-shell"):
            return None
        on_host = ["nsenter"] if self.words[1] == "node-shell" else []
        return self.words[-1].rpartition("/")[2], " ".join((*on_host, *self.inner))

    def in_order(self) -> str:
        """The line as sitesweep's own are written: the verb, the objects, then the options."""
        names = [name for name in self.options if name not in _NOT_STORED]
        names.sort(key=lambda name: (name == "-o", (*_ORDER, name).index(name)))
        objects = [part for word in self.words for part in word.split("/", 1)]
        return " ".join((*objects, *(f"{name} {self.options[name]}".strip() for name in names)))


def _option(word: str) -> tuple[str, str]:
    """An option's name and the value that is joined to it. The name is empty for another word."""
    if word.startswith("--"):
        name, _, value = word.partition("=")
        return _SHORT.get(name, name), value
    if word[:2] in _TAKE_A_VALUE:
        return word[:2], word[2:].removeprefix("=")
    return (word if word.startswith("-") else ""), ""
