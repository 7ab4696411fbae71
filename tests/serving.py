"""A real `arena serve` on loopback, and a visitor to it."""

import csv
import http.client
import io
import json
import re
import subprocess
from types import SimpleNamespace
from urllib.parse import urlencode

from click.testing import CliRunner
from commands import ARENA, descendants, living, wait_for

from arena.cli.main import main

# A short game, and a ladder that soon has nothing left to learn.
QUICK = "bots: [random, greedy]\nrules: {target: 6}\nmatches: 4\nprecision: 1000\njobs: 1\n"
BOT = """import json, sys
turns = 0
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{"ready":true}', flush=True)
    elif message["type"] == "turn":
        turns += 1
        %s
        print(json.dumps(message["legal"][-1]), flush=True)
"""


def bot(each_turn="pass"):
    return (BOT % each_turn).encode()


class Server:
    def __init__(self, folder, contest=QUICK, *flags):
        self.folder, self.out, self.flags, self.port = folder, folder / "ladder", flags, 0
        (folder / "contest.yaml").write_text(contest)
        self.organiser = self.visitor(self.invite("boss", "--organiser", "--replace")[0])
        self.start()

    def invite(self, *arguments):
        done = CliRunner().invoke(main, ["invite", str(self.out), *arguments], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return [row["token"] for row in csv.DictReader(io.StringIO(done.stdout))]

    def start(self):
        command = [*ARENA, "serve", "contest.yaml", "--out", self.out, "--port", str(self.port), *self.flags]
        with (self.folder / "stderr").open("w") as stderr:
            self.process = subprocess.Popen(command, cwd=self.folder, stderr=stderr)
        found = wait_for(lambda: re.search(r"is at http://127.0.0.1:(\d+)", self.said()) or self.process.poll())
        assert self.process.poll() is None, self.said()
        self.port = int(found[1])
        self.url = f"http://127.0.0.1:{self.port}"

    def said(self):
        return (self.folder / "stderr").read_text()

    def processes(self):
        return descendants(self.process.pid)

    def stop(self, *, kill=False):
        left = self.processes()
        (self.process.kill if kill else self.process.terminate)()
        self.process.wait()
        wait_for(lambda: not living(left))
        assert "Traceback" not in self.said()

    def visitor(self, token=None):
        return Visitor(self, token)

    def newcomer(self, name):
        page = self.organiser.submit("/organise/invite", names=name).text
        return self.visitor(re.search(r"/signin#(\w+)", page)[1])

    def standings(self):
        return {row["bot"]: row for row in self.visitor().ask("/api/standings").json["bots"]}

    def page_of(self, name):
        """The address of the organiser's page about someone."""
        return re.search(
            rf'href="(/organise/people/\d+)"><bdi>{re.escape(name)}<', self.organiser.ask("/organise").text
        )[1]

    def needs(self):
        """What the organiser's page says needs them."""
        return self.organiser.ask("/organise").text.partition('id="needs"')[2].partition('id="health"')[0]

    def table(self, name):
        return list(csv.DictReader(io.StringIO(self.organiser.ask(f"/organise/{name}").content.decode("utf-8-sig"))))

    def is_idle(self):
        return "<b>Idle</b>" in self.organiser.ask("/organise").text


class Visitor:
    def __init__(self, server, token):
        self.server, self.token, self.cookie = server, token, None

    def ask(self, path, method="GET", body=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers |= {"Authorization": f"Bearer {self.token}"} if self.token else {}
        headers |= {"Cookie": self.cookie} if self.cookie else {}
        connection = http.client.HTTPConnection("127.0.0.1", self.server.port, timeout=90)
        try:
            connection.request(method, path, body, headers)
            answer = connection.getresponse()
            content = answer.read()
        finally:
            connection.close()
        self.cookie = answer.headers.get("Set-Cookie", self.cookie or "").partition(";")[0]
        is_json = answer.headers.get_content_type() == "application/json" and content
        return SimpleNamespace(
            status=answer.status,
            headers=answer.headers,
            content=content,
            text=content.decode(errors="replace"),
            json=json.loads(content) if is_json else None,
        )

    def form_token(self):
        return re.search(r'name="csrf_token" value="(.*?)"', self.ask("/signin").text)[1]

    def submit(self, path, **fields):
        """A form, as a browser would send it."""
        fields = fields if "csrf_token" in fields else fields | {"csrf_token": self.form_token()}
        return self.ask(path, "POST", urlencode(fields), Content_Type="application/x-www-form-urlencoded")

    def upload(self, content, name="bot.py", form_token=None):
        """Through the API, or with a `form_token` through the page's form."""
        part = "--cut\r\nContent-Disposition: form-data; name="
        head = f'{part}"csrf_token"\r\n\r\n{form_token}\r\n' if form_token else ""
        body = f'{head}{part}"file"; filename="{name}"\r\n\r\n'.encode() + content + b"\r\n--cut--\r\n"
        path = "/submissions" if form_token else "/api/submissions"
        return self.ask(path, "POST", body, Content_Type="multipart/form-data; boundary=cut")

    def checked(self, number):
        def outcome():
            found = self.ask(f"/api/submissions/{number}").json
            return found["status"] not in ("queued", "checking") and found

        return wait_for(outcome)

    def enter(self, content, name="bot.py"):
        answer = self.upload(content, name)
        assert answer.status == 202, answer.text
        return self.checked(answer.json["id"])
