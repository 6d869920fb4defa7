"""Runs a program, with no shell, and gives it `{"alerts": [...]}` on standard input."""

import os
import signal
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired

from guardian.channels.base import DeliveryError
from guardian.channels.message import Message
from guardian.model.settings import Channel


def send(channel: Channel, message: Message) -> None:
    program, *arguments = channel.command
    run([os.path.expanduser(program), *arguments], message.as_json() + b"\n", channel.timeout)


def run(command: list[str], given: bytes, timeout: float) -> None:
    with Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True) as process:
        try:
            process.communicate(given, timeout)
        except TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise DeliveryError(f"the command did not end within {timeout:g}s") from None
    if process.returncode:
        raise DeliveryError(f"the command exited with status {process.returncode}")
