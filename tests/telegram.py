"""A stand-in for Telegram's Bot API on loopback, with the limits and errors that its documentation gives."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from tests.support import until

TOKEN, OWNER, STRANGER = "42:hunter2", 7001, 7002
BOT = {"id": 42, "is_bot": True, "username": "demo_bot"}


class RefusalError(Exception):
    """Its arguments are the status, the description and, for a 429, the seconds to wait."""


class Telegram(ThreadingHTTPServer):
    """`messages` are the bot's as they now stand, by id. The next calls fail with the refusals in `script`."""

    daemon_threads, block_on_close = True, False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.channel = {"type": "telegram", "token": TOKEN, "user": OWNER, "api": self.url}
        self.messages, self.calls, self.script, self.updates = {}, [], [], []
        self._ids, self._changed, self._poller, self._closing = count(1), threading.Condition(), None, False
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *error):
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        self.shutdown()
        super().__exit__(*error)

    def handle_error(self, *arguments):
        """A listener that stops leaves its poll behind."""

    @property
    def texts(self):
        return [message["text"] for message in list(self.messages.values())]

    @property
    def toasts(self):
        return [fields["text"] for method, fields in self.calls if method == "answerCallbackQuery"]

    def buttons(self, message=None):
        """The tokens by label, of the newest message unless one is given."""
        message = message or self.messages[max(self.messages)]
        rows = message.get("reply_markup", {}).get("inline_keyboard", [])
        return {button["text"]: button["callback_data"] for row in rows for button in row}

    def message_with(self, label):
        """A copy of the newest message with this button, once there is one."""
        return dict(until(lambda: [one for one in list(self.messages.values()) if label in self.buttons(one)])[-1])

    def tap(self, label, message=None, sender=OWNER):
        """Give an earlier copy of a message to tap as a phone does that has not heard of an edit."""
        message = message or self.message_with(label)
        query = {"id": str(next(self._ids)), "from": {"id": sender}, "data": self.buttons(message)[label]}
        self.push(callback_query={**query, "message": message})

    def write(self, text, replying_to=None, sender=OWNER, **fields):
        message = {"message_id": next(self._ids), "from": {"id": sender}, "chat": {"id": sender, "type": "private"}}
        self.push(message={**message, "text": text, "reply_to_message": replying_to, **fields})

    def push(self, **update):
        with self._changed:
            self.updates.append({"update_id": next(self._ids), **update})
            self._changed.notify_all()

    def answer(self, path, fields):
        _, token, method = path.split("/")
        with self._changed:
            self.calls.append((method, fields))
            if token != f"bot{TOKEN}":
                raise RefusalError(401, "Unauthorized")
            if self.script:
                raise RefusalError(*self.script.pop(0))
            if method == "getUpdates":
                return self._poll(fields)
            if method in ("sendMessage", "editMessageText"):
                return self._show(fields)
            return BOT if method == "getMe" else True

    def _poll(self, fields):
        self.updates = [update for update in self.updates if update["update_id"] >= fields.get("offset", 0)]
        self._poller = me = object()
        self._changed.notify_all()
        self._changed.wait_for(lambda: self.updates or self._closing or self._poller is not me, fields["timeout"])
        if self._poller is not me:
            raise RefusalError(409, "Conflict: terminated by other getUpdates request")
        return list(self.updates)

    def _show(self, fields):
        number = fields.get("message_id") or next(self._ids)
        chat = {"id": fields["chat_id"], "type": "private"}
        shown = {"message_id": number, "from": BOT, "chat": chat, "text": fields["text"].strip()}
        shown |= {"reply_markup": fields["reply_markup"]} if "reply_markup" in fields else {}
        if len(fields["text"].encode("utf-16-le")) > 2 * 4096:
            raise RefusalError(400, "Bad Request: message is too long")
        if any(len(token.encode()) > 64 for token in self.buttons(shown).values()):
            raise RefusalError(400, "Bad Request: BUTTON_DATA_INVALID")
        if "message_id" in fields and number not in self.messages:
            raise RefusalError(400, "Bad Request: message to edit not found")
        if shown == self.messages.get(number):
            raise RefusalError(400, "Bad Request: message is not modified")
        self.messages[number] = shown
        return shown


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        fields = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            status, answer = 200, {"ok": True, "result": self.server.answer(self.path, fields)}
        except RefusalError as refusal:
            status, description, *wait = refusal.args
            answer = {"ok": False, "description": description, "parameters": {"retry_after": sum(wait)}}
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
