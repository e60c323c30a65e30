"""How passwords have fared with each account, and whether another try is safe.

An account is a user name, on whichever device: it is often central, and locks at three failures.
"In a row" is in the order sent, since refusals come late. docs/access.md gives the rules in words.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import count

from sitesweep.collectors.transports.login import LoginOutcome

MOST_FAILURES = 2
_SUCCESSES_PER_TRY = 4
"""Each so many successes in a row allow one try to wait for its answer."""


@dataclass(frozen=True, slots=True)
class Purpose:
    """What a password is used for. Having worked for one use, it is still unproven for another."""

    user: str
    platform: str
    sudo_line: str | None = None
    """None for a login."""


@dataclass(eq=False, slots=True)
class _Try:
    number: int
    password: str = field(repr=False)
    purpose: Purpose
    device: object
    failure: LoginOutcome | None = None

    @property
    def cost(self) -> int:
        """How many failures the account may count for this try."""
        # sudo asks again after a wrong password, meets the end of input, and counts that too.
        return 2 if self.purpose.sudo_line and self.failure is LoginOutcome.REFUSED else 1


@dataclass(slots=True)
class _Account:
    tries: list[_Try] = field(default_factory=list)
    """Those in flight, and failures after which that password has not worked for that purpose."""
    last_login: int = 0
    forgiven: int = 0
    """The try with which a password that a person had corrected worked."""
    last_worked: dict[tuple[str, Purpose], int] = field(default_factory=dict, repr=False)
    streak: Counter[tuple[str, Purpose]] = field(default_factory=Counter, repr=False)
    insisted_on: str | None = field(default=None, repr=False)

    @property
    def failures(self) -> list[_Try]:
        return [each for each in self.tries if each.failure]

    @property
    def in_a_row(self) -> list[_Try]:
        """The tries since the last login, which the account's lockout counter may hold."""
        return [t for t in self.tries if t.number > max(self.last_login, self.forgiven)]


class Accounts:
    def __init__(self) -> None:
        self._accounts: dict[str, _Account] = defaultdict(_Account)
        self._numbers = count(1)
        self._worked: set[str] = set()
        self._doubtful: dict[str, list[_Try]] = defaultdict(list)
        """The tries of each password that has not worked anywhere."""

    def suspension(self, password: str, purpose: Purpose, device: object) -> str | None:
        """Why this password may not be tried, unless a try that is in flight works."""
        account, user = self._account(purpose), purpose.user
        if password == account.insisted_on:
            return None
        if _at_the_limit(nowhere := [t for t in self._doubtful.get(password, ()) if t.failure]):
            return f"it {_how_they_failed(nowhere)} twice, and has not worked anywhere"
        own = [t for t in account.failures if t.password == password]
        recent = [t for t in account.failures if t.number > account.forgiven]
        if purpose.sudo_line:
            by_sudo = [t for t in {*own, *recent} if t.purpose.sudo_line]
            if sum(each.cost for each in by_sudo) >= MOST_FAILURES:
                return f"a sudo password for {user} {_how_they_failed(by_sudo)}"
            if any(each.device == device for each in account.failures):
                return f"a password for {user} has failed on this device"
        if _at_the_limit(here := [t for t in own if t.purpose == purpose]):
            return f"it {_how_they_failed(here)} twice in a row on {purpose.platform}"
        if (password, purpose) in account.last_worked:
            recent = [each for each in account.in_a_row if each.failure]
        if _at_the_limit(recent):
            return f"a password for {user} {_how_they_failed(recent)} twice"
        return None

    def has_room(self, password: str, purpose: Purpose) -> bool:
        """Whether one more try may go before the answers to the others are in."""
        account, use = self._account(purpose), (password, purpose)
        if any(not each.failure for each in self._doubtful.get(password, ())):
            return False
        if password == account.insisted_on:
            return not self.awaits_answer(purpose)
        if use not in account.last_worked:
            # A first try: it fails more often, so it waits for any other of its kind.
            firsts = [
                t for t in account.tries if (t.password, t.purpose) not in account.last_worked
            ]
            if any(not each.failure for each in firsts):
                return False
        room = max(MOST_FAILURES, account.streak[use] // _SUCCESSES_PER_TRY)
        return len(account.in_a_row) < room

    def awaits_answer(self, purpose: Purpose) -> bool:
        return any(not each.failure for each in self._account(purpose).tries)

    def precedence(self, password: str, purpose: Purpose) -> tuple[object, tuple[bool, ...]]:
        """The account, and this try's place among those that wait for it: the lowest goes first.

        After a failure a proven login goes first, since its success clears the account's counter.
        """
        account, use = self._account(purpose), (password, purpose)
        has_failed = any((each.password, each.purpose) == use for each in account.failures)
        wants_success = any(each.failure for each in account.in_a_row)
        proven = use in account.last_worked
        return _name(purpose.user), (has_failed, bool(purpose.sudo_line), proven != wants_success)

    def insist(self, password: str, purpose: Purpose) -> None:
        """Allow one more try, as a warned person asked. A password that failed gets none."""
        account = self._account(purpose)
        tries = (*account.tries, *self._doubtful.get(password, ()))
        if not any(each.failure and each.password == password for each in tries):
            account.insisted_on = password

    def begin(
        self, password: str, purpose: Purpose, device: object
    ) -> Callable[[LoginOutcome], None]:
        """Count a try as in flight, until its outcome is given to the function returned."""
        account, this = self._account(purpose), _Try(next(self._numbers), password, purpose, device)
        if insisted := password == account.insisted_on:
            account.insisted_on = None
        account.tries.append(this)
        if password not in self._worked:
            self._doubtful[password].append(this)

        def settle(outcome: LoginOutcome) -> None:
            if insisted and outcome is LoginOutcome.WORKED:
                account.forgiven = this.number
            self._settle(account, this, outcome)

        return settle

    def _settle(self, account: _Account, this: _Try, outcome: LoginOutcome) -> None:
        use = (this.password, this.purpose)
        if outcome is LoginOutcome.CUT_OFF:
            outcome = LoginOutcome.UNUSED if use in account.last_worked else LoginOutcome.UNANSWERED
        if outcome is LoginOutcome.WORKED:
            self._worked.add(this.password)
            self._doubtful.pop(this.password, None)
            account.last_worked[use] = max(account.last_worked.get(use, 0), this.number)
            account.streak[use] += 1
            if not this.purpose.sudo_line:
                account.last_login = max(account.last_login, this.number)
        if outcome in (LoginOutcome.WORKED, LoginOutcome.UNUSED):
            account.tries.remove(this)
            if this in self._doubtful.get(this.password, ()):
                self._doubtful[this.password].remove(this)
        else:
            this.failure, account.streak[use] = outcome, 0
        # sudo may let a line through without looking at the password, so that clears nothing.
        if not this.purpose.sudo_line:
            worked = account.last_worked.get(use, 0)
            cleared = [t for t in account.failures if (t.password, t.purpose) == use]
            account.tries = [t for t in account.tries if t not in cleared or t.number > worked]

    def _account(self, purpose: Purpose) -> _Account:
        return self._accounts[_name(purpose.user)]


def _name(user: str) -> str:
    """An account's plain name: `FAE`, `CORP\\fae` and `fae@corp.example` are one account."""
    return re.sub(r"^.*\\|@.*", "", user).casefold()


def _at_the_limit(failures: list[_Try]) -> bool:
    return len(failures) >= MOST_FAILURES


def _how_they_failed(failures: Iterable[_Try]) -> str:
    words = {
        "was refused" if t.failure is LoginOutcome.REFUSED else "got no answer" for t in failures
    }
    return " or ".join(sorted(words, reverse=True))
