"""One connection to a lab device: its login, its channels and, on a bastion, its forwarding."""

import asyncio
from collections.abc import Container
from dataclasses import dataclass, field

import asyncssh

from sitesweep.lab.behaviour import LabFault, LoginMethod
from sitesweep.lab.device import BASTION, LOOPBACK, LabDevice
from sitesweep.lab.session import LabSession

_PASSWORD = "Password: "
_NEW_PASSWORD = "New password: "
_PASSCODE = "Duo passcode: "
_CODE = "Verification code: "
_PROMPTS = {
    LoginMethod.INTERACTIVE: (_PASSWORD,),
    LoginMethod.EXPIRED: (_PASSWORD, _NEW_PASSWORD),
    LoginMethod.PASSCODE: (_PASSCODE,),
    LoginMethod.ONE_TIME_CODE: (_PASSWORD, _CODE),
}
_BASTION_LASTS_S = 0.2

Challenge = bool | tuple[str, str, str, list[tuple[str, bool]]]


@dataclass(kw_only=True)
class LabState:
    """What all connections of one lab share."""

    password: str
    code: str
    ports: Container[int]
    connections: set[asyncssh.SSHServerConnection] = field(default_factory=set)


class LabConnection(asyncssh.SSHServer):
    _connection: asyncssh.SSHServerConnection

    def __init__(self, device: LabDevice, state: LabState) -> None:
        self._device = device
        self._tally = device.tally
        self._state = state
        self._password_taken = False
        self._prompts: list[str] = []
        self._closed = asyncio.Event()

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self._connection = conn
        self._state.connections.add(conn)
        self._tally.connections += 1

    def connection_lost(self, exc: Exception | None) -> None:
        self._state.connections.discard(self._connection)
        self._closed.set()

    async def begin_auth(self, username: str) -> bool:
        if self._device.strikes(LabFault.STALLED_LOGIN):
            await self._closed.wait()
        return True

    def auth_completed(self) -> None:
        self._tally.logins += 1

    def public_key_auth_supported(self) -> bool:
        return not self._password_taken

    def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
        self._tally.keys_offered += 1
        return False

    def password_auth_supported(self) -> bool:
        return self._device.behaviour.login not in _PROMPTS and not self._password_taken

    def validate_password(self, username: str, password: str) -> bool:
        if not self._accepts(username, _PASSWORD, password):
            return False
        if self._device.behaviour.login is not LoginMethod.TWO_STEPS:
            return True
        self._password_taken = True
        self._report_partial_success()
        return False

    def kbdint_auth_supported(self) -> bool:
        return self._device.behaviour.login in _PROMPTS or self._password_taken

    def get_kbdint_challenge(self, username: str, lang: str, submethods: str) -> Challenge:
        self._prompts = list(_PROMPTS.get(self._device.behaviour.login, ()))
        return self._challenge()

    def validate_kbdint_response(self, username: str, responses: list[str]) -> Challenge:  # type: ignore[override]
        if not self._prompts:
            return self._password_taken
        if len(responses) != 1 or not self._accepts(username, self._prompts.pop(0), responses[0]):
            return False
        return self._challenge() if self._prompts else True

    def session_requested(self) -> LabSession:
        limit = self._device.behaviour.sessions
        full = limit is not None and self._tally.open_sessions >= limit
        if full or self._device.strikes(LabFault.REFUSED_CHANNEL):
            raise asyncssh.ChannelOpenError(asyncssh.OPEN_CONNECT_FAILED, "open failed")
        return LabSession(self._device, self._state.password)

    def connection_requested(
        self, dest_host: str, dest_port: int, orig_host: str, orig_port: int
    ) -> bool:
        """Allow forwarding only on a bastion, and only to this lab's own ports."""
        own = dest_host == LOOPBACK and dest_port in self._state.ports
        if self._device.platform != BASTION or not own:
            raise asyncssh.ChannelOpenError(
                asyncssh.OPEN_ADMINISTRATIVELY_PROHIBITED, "open failed"
            )
        if self._device.strikes(LabFault.LOST_BASTION):
            asyncio.get_running_loop().call_later(_BASTION_LASTS_S, self._connection.abort)
        return True

    def _challenge(self) -> Challenge:
        expired = self._prompts[:1] == [_NEW_PASSWORD]
        notice = "You are required to change your password immediately." if expired else ""
        return "", notice, "", [(prompt, False) for prompt in self._prompts[:1]]

    def _accepts(self, username: str, prompt: str, given: str) -> bool:
        self._tally.passwords.append(prompt.strip())
        right = {_PASSWORD: self._state.password, _CODE: self._state.code}.get(prompt)
        known = username == self._device.endpoint.user
        if known and given == right and self._device.behaviour.login is not LoginMethod.REFUSED:
            return True
        self._tally.failed_logins += 1
        return False

    def _report_partial_success(self) -> None:
        """Mark the next failure as a partial success, which asyncssh has no call for."""
        connection = self._connection
        send = connection.send_userauth_failure

        def partly(partial_success: bool) -> None:
            delattr(connection, "send_userauth_failure")
            send(True)

        connection.send_userauth_failure = partly  # type: ignore[method-assign]
