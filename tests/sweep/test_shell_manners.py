"""Switches that print syslog lines, change their prompt, show a menu or refuse the account."""

import asyncio
from collections import Counter

import pytest

from sitesweep.collectors.capture import Capture, Outcome
from sitesweep.collectors.guard import Guard
from sitesweep.collectors.interruptions import may_be_garbled
from sitesweep.collectors.link_events import OS10_LOG
from sitesweep.collectors.platforms import eos, sonic
from sitesweep.collectors.platforms import os10 as declared
from sitesweep.collectors.readings import parse_capture
from sitesweep.collectors.screen import before_syslog
from sitesweep.collectors.transports.faults import Fault
from sitesweep.collectors.transports.session import OUT_OF_STEP, Session
from sitesweep.evidence.bundle import open_bundle
from sitesweep.lab.behaviour import Syslog
from sitesweep.lab.server import Lab
from sitesweep.parsers.fact import Trouble
from sitesweep.parsers.text import clean
from tests.support.lab import transcript
from tests.support.needs import ROOT
from tests.support.noisy_switch import MESSAGES, outcomes, without_waiting
from tests.support.sweeps import os10, sweep, sweep_lab

LOG = MESSAGES[1] + b"\r\n"
READY = ([b"sw# "], [b"terminal length 0\r\nsw# "])
VERSION = b"OS Version: 10.5.6.4\r\nSystem Type: S5232F-ON\r\n"
FUZZING_FINDS = (1361, 2426)
SUPPLIES = b"-- Power Supplies --\r\nPSU-ID  Status  Type  AirFlow  Fan  Speed(rpm)  Status\r\n"
SONIC_PORTS = (ROOT / "tests/parsers/samples/sonic/interfaces-status.txt").read_bytes()


class Script:
    """A device that plays a list unasked, and another after each write. A number is a pause."""

    alive = True

    def __init__(self, *bursts):
        self._bursts, self.typed, self._at = list(bursts), [], 0

    async def start(self, _line, output):
        self._output = output
        self._play()
        return self

    def write(self, data):
        self.typed.append(data)
        self._play()

    def stop(self):
        pass

    def _play(self):
        loop = asyncio.get_running_loop()
        for piece in self._bursts.pop(0):
            is_pause = not isinstance(piece, bytes)
            self._at = max(self._at, loop.time()) + (piece if is_pause else 0.001)
            loop.call_at(self._at, self._output.add, b"" if is_pause else piece)

    def ask(self, *commands):
        return without_waiting(self._ask(commands or [declared.SHOW_VERSION]))

    async def _ask(self, commands):
        session, shell = Session(self), declared.PLATFORM.shell
        guard = Guard(declared.PLATFORM.commands)
        await session.open_shell(shell, limit_s=20, largest=1 << 20)
        done = await session.type(
            guard, shell.setup[0].request(), limit_s=30, any_prompt=shell.prompt
        )
        if done.reason:
            raise Fault(done.reason)
        return [await session.type(guard, c.request(), limit_s=30) for c in commands]


@pytest.mark.parametrize(
    "bursts",
    [
        (*READY, [bytes([byte]) for byte in b"show version\r\none#\r\ntwo\r\nsw# "]),
        (*READY, [b"\rsw# ", b"show version\r\none#\r\ntwo\r\n", b"\x1b[0msw# "]),
        (*READY, [b"one#\r\n--Mo", b"re--"], [b"\r        \rtwo\r\nsw# "]),
        (*READY, [b"one#\r\n--More-- (q to quit)"], [b"\r" + b" " * 20 + b"\rtwo\r\nsw# "]),
        (
            [b"Welcome#"],
            [b"\r\nsw# "],
            [b"terminal length 0\r\nsw# ", b"show version\r\none#\r\ntwo\r\nsw# "],
        ),
    ],
    ids=[
        "a byte at a time",
        "a redrawn prompt",
        "a split pager",
        "a wordy pager",
        "a banner like a prompt",
    ],
)
def test_output_is_whole_however_it_is_cut(bursts):
    [capture] = Script(*bursts).ask()
    assert capture.outcome is Outcome.RAN
    assert [word for word in clean(capture.answer).split() if "More" not in word] == ["one#", "two"]


def test_a_question_in_mid_command_ends_the_shell():
    script = Script(*READY, [b"show version\r\nProceed? [yes/no]: "])
    [capture] = script.ask()
    assert "never answer" in capture.reason
    assert script.typed == [b"terminal length 0\n", b"show version\n"]


def test_random_syslog_lines_never_give_a_wrong_fact():
    found = Counter(outcome for seed in (*range(40), *FUZZING_FINDS) for outcome in outcomes(seed))
    assert not found["wrong"]
    assert found["right"] > 0.9 * found.total()


async def test_syslog_lines_and_changing_prompts_do_not_change_the_facts(tmp_path, transport):
    manners = [
        {"syslog": moment} for moment in Syslog if not moment.startswith(("in-line", "in-answer"))
    ]
    manners += [{"prompt": p} for p in ("be1.{clock}>", "be1(s1)#", '"be1[{count}]# "')]
    manners += [
        {"syslog": "before-echo", "echo": "unreliable", "prompt": "be1.{clock}>"},
        {"syslog": "in-echo, after-prompt", "paging": "refused", "declared": "auto"},
    ]
    odd = [os10(f"odd{n}", transport=transport, **manner) for n, manner in enumerate(manners)]
    swept = await sweep([*odd, os10()], tmp_path)
    for number, manner in enumerate(manners):
        assert swept.facts(f"odd{number}") == swept.facts("backend"), manner
        assert swept.said(f"odd{number}") == swept.said("backend"), manner


async def test_an_interrupted_answer_is_right_or_unread(tmp_path):
    swept = await sweep(
        [os10("a", syslog="in-answer"), os10("b", syslog="in-line"), os10()], tmp_path
    )
    quiet = swept.facts("backend")
    assert swept.facts("a")["show interface status"] == quiet["show interface status"]
    for name in "ab":
        for line in quiet.keys() - {OS10_LOG.line}:  # A log is made of syslog lines.
            if (facts := swept.facts(name)[line]) != quiet[line]:
                assert not facts
                assert "may have split a value" in swept.problems(name)[line]


async def test_a_split_version_is_unread_kept_as_evidence_and_resumed(tmp_path):
    answers = {"show version": "OS Version: 10.5.6.4\nUp Time: 1 d\n"}  # Its middle is in 10.5.6.4.
    async with Lab([transcript("be1", "os10", answers, syslog="in-line")]) as lab:
        swept = await sweep_lab(lab, tmp_path)
        [reading] = swept.visits["be1"].readings.of(declared.SHOW_VERSION)
        assert not reading.facts
        assert "may have split a value" in reading.problems[0].reason
        assert b"10.5.6\r\nJan" in open_bundle(swept.folder).read(reading.file)
        before = lab.received["be1"].count("show version")
        await sweep_lab(lab, tmp_path, resume=True)
        assert lab.received["be1"].count("show version") > before


@pytest.mark.parametrize("noise", [LOG, b"a message in no known form\r\n"])
def test_a_prompt_redrawn_before_the_echo_ends_nothing(noise):
    [capture] = Script(
        *READY, [b"\r\n" + noise + b"sw# ", 0.2, b"show version\r\n" + VERSION + b"sw# "]
    ).ask()
    assert capture.answer.split() == VERSION.split()


@pytest.mark.parametrize("echo", [b"show inventory", b""])
def test_a_late_answer_is_not_stored_under_the_next_command(echo):
    late = [b"\r\na message in no known form\r\nsw# ", 1.5, b"\r\n" + VERSION + b"sw# "]
    script = Script(*READY, late, [echo + b"\r\n% Error: No inventory\r\nsw# "])
    _, second = script.ask(declared.SHOW_VERSION, declared.SHOW_INVENTORY)
    assert b"10.5.6.4" not in second.stdout
    assert (b"No inventory" in second.answer) if echo else (second.reason == OUT_OF_STEP)


@pytest.mark.parametrize("ending", [b"show inventory\r\n% Error: No inventory\r\nsw# ", b"sh"])
def test_nor_is_one_that_comes_after_the_next_commands_echo(ending):
    """A terminal echoes what is typed while a command runs, and the CLI then shows it again."""
    first = [b"show version\r\n" + LOG + b"sw# "]
    then = [b"show inventory\r\n", 1, VERSION + b"sw# ", 0.2, ending]
    _, second = Script(*READY, first, then).ask(declared.SHOW_VERSION, declared.SHOW_INVENTORY)
    assert (second.outcome is Outcome.RAN, second.stdout) == (False, b"")


def test_an_empty_answer_with_no_echo_does_not_wait_for_its_time_limit():
    [capture] = Script(*READY, [b"\r\nsw# "]).ask()
    assert (capture.outcome, capture.answer.split()) == (Outcome.RAN, [])


def test_a_stray_prompt_is_not_taken_for_an_empty_answer():
    [capture] = Script(*READY, [b"\r\nsw# ", 4, b"show version\r\n" + VERSION + b"sw# "]).ask()
    assert capture.answer.split() == VERSION.split()


def test_syslog_lines_that_never_stop_do_not_hold_an_answer_up():
    endless = [LOG + b"sw# ", 0.3] * 200
    [capture] = Script(*READY, [b"show version\r\n" + VERSION, *endless]).ask()
    assert (capture.outcome, capture.answer.split()) == (Outcome.RAN, VERSION.split())


def test_a_syslog_line_does_not_hide_the_pager():
    script = Script(
        *READY, [b"show version\r\n--More--" + LOG], [b"\r        \r" + VERSION + b"sw# "]
    )
    assert script.ask()[0].outcome is Outcome.RAN


def test_a_cut_capture_ends_above_a_line_that_may_be_split():
    screen = b"show version\r\nOS Version: 10.5.6\r\n" + LOG + b".4\r\nSystem"
    capture = Capture(
        line="show version", sent="show version\n", stdout=screen, outcome=Outcome.DROPPED
    )
    assert not parse_capture(declared.SHOW_VERSION, capture).facts


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        (eos.SHOW_VERSION, b"System MAC address: 02a1." + LOG + b"0091.0000\r\n"),
        (sonic.SHOW_STATUS, b"    \r\n" + LOG + SONIC_PORTS[4:]),
        (declared.SHOW_SYSTEM, SUPPLIES + b"1  up  AC  NORMAL  1  81\r\n" + LOG + b"00  up\r\n"),
    ],
    ids=["a dot that may be the message's", "a table's heading, shifted", "a row made of a half"],
)
def test_a_line_split_twice_alike_stays_in_doubt(command, answer):
    sent = f"{command.line}\n"
    capture = Capture(line=command.line, sent=sent, stdout=sent.encode() + answer + b"sw#")
    assert may_be_garbled(command.parser, capture, [capture])


def test_no_line_of_a_switchs_answer_passes_for_syslog():
    folders = (ROOT / "tests/parsers/samples" / name for name in ("os10", "os9", "eos", "sonic"))
    files = [file for folder in folders for file in folder.glob("*.txt") if "log" not in file.name]
    lines = [line for file in files for line in file.read_bytes().split(b"\n")]
    assert lines
    assert not [line for line in lines if before_syslog(line) is not None]


@pytest.mark.parametrize(
    "prompts",
    [
        ("be1>", "be1#"),
        ("be1(s1)#", "be1(s2-standby)#"),
        ("be1#", "be1(maintenance)#"),
        ("be1# ", "*be1# "),
        ("be1:9>", "be1:10>"),
        ("09:59:59 be1#", "10:00:00 be1#"),
        ("be1 09:59:59>", "be1 10:00:00>"),
    ],
    ids=str,
)
def test_a_prompt_may_change(prompts):
    first, then = map(str.encode, prompts)
    script = Script(
        [first], [b"terminal length 0\r\n" + first], [b"show version\r\n" + VERSION + then]
    )
    assert script.ask()[0].answer.split() == VERSION.split()


@pytest.mark.parametrize("message", [*MESSAGES, b"unit 1 %FAN-2-DOWN fan 2"])
@pytest.mark.parametrize("form", [b"\r\n%b\r\n", b"\r\n%b"])
def test_a_syslog_line_may_follow_the_first_prompt(message, form):
    prompt = b"be1.09:30:11>"
    answer = b"show version\r\n" + VERSION + prompt
    script = Script([prompt + form % message], [b"terminal length 0\r\n" + prompt], [answer])
    assert script.ask()[0].answer.split() == VERSION.split()


def test_an_unknown_prompt_is_quoted():
    with pytest.raises(Fault, match="'be1 ~~ %'"):
        Script([b"be1 ~~ % "]).ask()
    [capture] = Script(*READY, [b"show version\r\n" + VERSION + b"other# "]).ask()
    assert "at 'other#', which is not the prompt" in capture.reason


@pytest.mark.parametrize("declared_as", ["os10", "auto"])
async def test_nothing_is_typed_into_a_menu(tmp_path, transport, declared_as):
    swept = await sweep([os10(banner="menu", transport=transport, declared=declared_as)], tmp_path)
    assert "'Select>', which is a menu or the like and no command line" in swept.failures["backend"]
    assert swept.lab.received["backend"] == (
        [] if declared_as == "os10" else ["cat /etc/os-release"]
    )


@pytest.mark.parametrize(
    "last",
    ["Enter your choice [1-3]: ", "Main Menu> ", "be1 login: ", "grub> ", "Aboot# ", "ONIE:/ # "],
)
def test_nothing_is_typed_into_another_program(last):
    with pytest.raises(Fault, match="no command line"):
        (script := Script([b"Welcome\r\n" + last.encode()])).ask()
    assert not script.typed


def test_nothing_is_typed_in_a_configuration_mode():
    with pytest.raises(Fault, match="configuration mode"):
        (script := Script([b"be1(conf-if-eth1/1/1)# "])).ask()
    assert not script.typed


@pytest.mark.parametrize("reply", [b"1) Status\r\n2) Restart\r\n", b"What?\r\n"])
def test_a_menu_with_a_hosts_prompt_gets_one_line(reply):
    script = Script(
        [b"1) Status\r\n2) Restart\r\nts1> "], [b"terminal length 0\r\n" + reply + b"ts1> "]
    )
    with pytest.raises(Fault, match="no command line"):
        script.ask()
    assert script.typed == [b"terminal length 0\n"]


@pytest.mark.parametrize(
    "reply", [b"", b"Pagination disabled.\r\n", b"% Error: Invalid option\r\n"]
)
def test_a_numbered_banner_is_no_menu(reply):
    script = Script(
        [b"1. Use is monitored\r\n2. Log out after use\r\nLast login:", b" today\r\nsw>"],
        [b"terminal length 0\r\n" + reply + b"sw>"],
        [b"show version\r\n" + VERSION + b"sw>"],
    )
    assert script.ask()[0].outcome is Outcome.RAN


@pytest.mark.parametrize("platform", ["os10", "os9", "eos", "sonic"])
async def test_a_refusal_names_the_privilege(tmp_path, platform):
    swept = await sweep(
        [transcript("sw", platform, session="shell", unprivileged="show")], tmp_path
    )
    assert "the account lacks the privilege" in swept.problems("sw")["show version"]
    assert "enable" not in swept.lab.received["sw"]


@pytest.mark.parametrize(
    "said",
    [
        "% Invalid input (privileged mode required) at line 1",
        '{"errors": ["Invalid input (privileged mode required)"]}',
        "% Authorization denied for command 'show version'",
    ],
)
def test_eos_refuses_its_json_too(said):
    capture = Capture(line="show version | json", stdout=said.encode() + b"\n", exit_status=1)
    [problem] = parse_capture(eos.SHOW_VERSION_JSON, capture).problems
    assert problem.kind is Trouble.DENIED
    assert "lacks the privilege" in problem.reason
