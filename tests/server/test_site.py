"""One server, as its participants, its organiser and the public use it."""

import csv
import io
import json
import os
import re
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest
from commands import arena, descendants, wait_for
from msgspec.structs import replace
from playwright.sync_api import expect
from serving import QUICK, Server, bot

from arena.results import Results
from arena.results.anonymous import AnonymousDatabase
from arena.server.app import create_app
from arena.server.contest import load_contest
from arena.server.database import ServerDatabase
from arena.server.processes import Setup
from arena.store.reader import Database

MARKUP = "<img src=x onerror=document.title='run'>"
CONTEST = f"{QUICK}join_code: quattro-assi\nquota: {{uploads: 5}}\nupload_size: 1MB\n"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("site"), CONTEST)
    server.ann = server.newcomer("Ann")
    server.newcomer("Spare")
    server.first = server.ann.enter(bot())["id"]
    wait_for(lambda: server.standings().get("Ann", {}).get("status") == "rated")
    yield server
    server.stop()


ANYONE, MEMBERS, PARTICIPANTS, ORGANISERS = "anyone", "members", "participants", "organisers"
OWNER, OWNER_AND_ORGANISERS = "owner", "owner and organisers"
# The requests that are let through change nothing, or fail for another reason than the role.
ROUTES = {
    "GET /": (ANYONE, "/"),
    "GET /<path:path>": (ANYONE, "/bots/greedy.html"),
    "GET /replays/<int:rotation><string(length=1):leg>.js": (ANYONE, "/replays/1a.js"),
    "GET /<any(final):part>/replays/<int:rotation><string(length=1):leg>.js": (ANYONE, None),
    "GET /contest": (ANYONE, "/contest"),
    "GET /starters/<language>": (ANYONE, "/starters/c"),
    "GET /healthz": (ANYONE, "/healthz"),
    "GET /api/standings": (ANYONE, "/api/standings"),
    "GET /signin": (ANYONE, "/signin"),
    "POST /signin": (ANYONE, None),
    "POST /join": (ANYONE, None),
    "POST /signout": (ANYONE, "/signout"),
    "GET /me": (MEMBERS, "/me"),
    "GET /play": (MEMBERS, "/play"),
    "POST /play": (MEMBERS, "/play"),
    "GET /table": (MEMBERS, "/table"),
    "GET /table/position": (MEMBERS, "/table/position"),
    "POST /table/choice": (MEMBERS, "/table/choice"),
    "POST /table/leave": (MEMBERS, "/table/leave"),
    "GET /api/me": (PARTICIPANTS, "/api/me"),
    "POST /api/submissions": (PARTICIPANTS, "/api/submissions"),
    "POST /submissions": (PARTICIPANTS, "/submissions"),
    "POST /me/name": (PARTICIPANTS, "/me/name"),
    "POST /challenges": (PARTICIPANTS, "/challenges"),
    "POST /submissions/<int:number>/restore": (OWNER, "/submissions/{upload}/restore"),
    "GET /submissions/<int:number>": (OWNER_AND_ORGANISERS, "/submissions/{upload}"),
    "GET /api/submissions/<int:number>": (OWNER_AND_ORGANISERS, "/api/submissions/{upload}"),
    "GET /api/submissions/<int:number>/source": (OWNER_AND_ORGANISERS, "/api/submissions/{upload}/source"),
    "GET /challenges/<int:number>": (OWNER_AND_ORGANISERS, "{challenge}"),
    "GET /challenges/<int:number>/<match_id>": (OWNER_AND_ORGANISERS, "{match}"),
    "GET /api/backup": (ORGANISERS, "/api/backup"),
    "GET /organise": (ORGANISERS, "/organise"),
    "GET /organise/log": (ORGANISERS, "/organise/log"),
    "GET /organise/standings.csv": (ORGANISERS, "/organise/standings.csv"),
    "GET /organise/final.csv": (ORGANISERS, "/organise/final.csv"),
    "POST /organise/invite": (ORGANISERS, "/organise/invite"),
    "POST /organise/<any(pause, resume, close, reopen, 'set-aside', 'retry-house'):action>": (
        ORGANISERS,
        "/organise/resume",
    ),
    "POST /organise/submissions/<int:number>/<any(recheck, reject, retry):action>": (
        ORGANISERS,
        "/organise/submissions/{upload}/reject",
    ),
    "POST /organise/people/<int:number>/name": (ORGANISERS, "/organise/people/2/name"),
    "POST /organise/people/<int:number>/token": (ORGANISERS, "/organise/people/3/token"),
    "GET /organise/people/<int:number>": (ORGANISERS, "/organise/people/2"),
    "POST /organise/people/<int:number>/<any(withdraw, restore):action>": (
        ORGANISERS,
        "/organise/people/2/restore",
    ),
}
REFUSALS = {  # for the owner, another participant and an organiser
    ANYONE: (None, None, None),
    MEMBERS: (None, None, None),
    PARTICIPANTS: (None, None, 403),
    OWNER: (None, 404, 403),
    OWNER_AND_ORGANISERS: (None, 404, None),
    ORGANISERS: (403, 403, None),
}


def test_every_route_answers_each_role_as_it_should(site):
    with ServerDatabase(site.out) as database:
        app = create_app(Setup(site.out, load_contest(site.folder / "contest.yaml")), database.state(), {})
    rules = app.url_map.iter_rules()
    assert {f"{method} {rule}" for rule in rules for method in rule.methods - {"HEAD", "OPTIONS"}} == ROUTES.keys()

    challenge = site.ann.submit("/challenges", rival="random", matches=2).headers["Location"]
    match = wait_for(lambda: re.search(rf"{challenge}/\w+", site.ann.ask(challenge).text))[0]
    visitors = [site.visitor(), site.visitor("0" * 32), site.ann, site.newcomer("Other"), site.organiser]
    for route, (role, path) in ROUTES.items():
        stranger = None if role == ANYONE else 401
        for visitor, refusal in zip(visitors, (stranger, stranger, *REFUSALS[role]), strict=True) if path else ():
            if path.startswith("/table/") and not refusal:
                visitor.submit("/play", opponent="random")
                visitor.submit("/table/leave")
            address = path.format(upload=site.first, challenge=challenge, match=match)
            answer = visitor.ask(address) if route.startswith("GET") else visitor.submit(address)
            assert answer.status == refusal if refusal else answer.status in (200, 303, 400, 409), (route, answer.text)
            assert not refusal or list(answer.json) == ["error"]
            assert "default-src 'none'" in (policy := answer.headers["Content-Security-Policy"])
            assert "unsafe" not in policy
    for hidden in ("server.db", "results.db", "cache.db", "uploads", "assets/../server.db", "%2e%2e/contest.yaml"):
        assert site.organiser.ask(f"/{hidden}").status == 404


def test_a_cookie_is_safe_and_changes_nothing_without_the_forms_token(site):
    browser = site.visitor()
    assert browser.submit("/signin", token="0" * 32).status == 401
    cookie = browser.submit("/signin", token=f"{site.url}/signin#{site.ann.token}").headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie
    assert browser.ask("/me").status == 200
    assert browser.submit("/challenges", rival="random", matches=2, csrf_token="wrong").status == 400
    assert browser.upload(bot()).status == 401
    assert not any(site.ann.token.encode() in file.read_bytes() for file in site.out.rglob("*") if file.is_file())


def test_a_new_token_signs_out_every_browser(site):
    old, browser = site.newcomer("Forgetful"), site.visitor()
    browser.submit("/signin", token=old.token)
    assert site.invite("forgetful") == []
    assert browser.ask("/me").status == 200
    (new,) = site.invite("forgetful", "--replace")
    assert [each.ask("/me").status for each in (old, browser, site.visitor(new))] == [401, 401, 200]


def test_joining_refuses_a_taken_name_and_limits_guesses(site):
    def join(name, code="Quattro-Assi "):
        return site.visitor().submit("/join", name=name, code=code)

    names = ["Joiner", "JOINER", "Join er", "greedy", " "]
    assert [join(name).status for name in names] == [303, *[409] * 3, 400]
    assert [join("Guesser", f"guess {number}").status for number in range(11)] == [403] * 10 + [429]
    assert (refused := join("Guesser")).status == 429 and int(refused.headers["Retry-After"]) > 0


def test_versions_keep_their_records_and_a_failed_upload_replaces_nothing(site):
    bob = site.newcomer("Bob")
    first = bob.enter(bot("'one'"))
    before = wait_for(lambda: (row := site.standings().get("Bob", {})).get("status") == "rated" and row)
    assert (first["status"], before["version"]) == ("playing", first["version"])

    broken = bob.enter(b"print(")
    assert broken["status"] == "rejected" and "SyntaxError" in broken["log"] and str(site.out) not in broken["log"]
    assert bob.checked(first["id"])["status"] == "playing"
    assert bob.submit(f"/submissions/{broken['id']}/restore").status == 409

    second = bob.enter(bot("'two'"))
    assert bob.checked(first["id"])["status"] == "replaced"
    wait_for(lambda: site.standings()["Bob"]["version"] == second["version"] != first["version"])
    bob.submit(f"/submissions/{first['id']}/restore")
    after = wait_for(lambda: (row := site.standings()["Bob"])["version"] == first["version"] and row)
    assert after["matches"] >= before["matches"]
    assert bob.enter(bot("'one'"), "bot (1).py")["version"] == first["version"]

    source = bob.ask(f"/api/submissions/{second['id']}/source")
    assert source.content == bot("'two'") and source.headers["Content-Disposition"].startswith("attachment")


@pytest.mark.slow
def test_an_organiser_has_a_rejected_upload_checked_again_and_hears_of_the_sites_failures(site):
    unlucky, boss = site.newcomer("Unlucky"), site.organiser
    number = unlucky.enter(b"print('unlucky'")["id"]
    (stored,) = [path for path in site.out.glob("uploads/*/bot.py") if b"unlucky" in path.read_bytes()]
    stored.unlink()
    assert unlucky.ask(f"/api/submissions/{number}/source").status == 500
    assert all(stored.parent.name in log for log in (boss.ask("/organise/log").text, site.said()))
    stored.write_bytes(bot("'as if the host had been mended'"))
    boss.submit(f"/organise/submissions/{number}/recheck")
    assert unlucky.checked(number)["status"] == "playing"


def test_the_quota_counts_pending_uploads_and_a_large_one_is_refused(site):
    eager = site.newcomer("Eager")
    assert eager.upload(b"#" * (1 << 20 | 1)).status == 413
    answers = [eager.upload(b"no bot", "../../notes.txt") for _ in range(6)]
    assert [answer.status for answer in answers] == [202] * 5 + [429]
    assert 3500 < int(answers[-1].headers["Retry-After"]) <= 3600
    assert eager.checked(answers[4].json["id"])["status"] == "rejected"
    assert [path.parent.parent.name for path in site.folder.rglob("notes.txt")] == ["uploads"]


def test_a_bot_can_read_neither_the_databases_nor_another_upload(site):
    private = [site.out / "server.db", site.out / "results.db", site.folder / "contest.yaml"]
    private += [next(site.out.glob("uploads/*/bot.py")), f"/proc/{site.process.pid}/environ"]
    assert all(map(os.path.exists, private))
    code = f"""refused = 0
for path in {list(map(str, private))}:
    try:
        open(path, "rb").read()
    except PermissionError:
        refused += 1
raise SystemExit(f"refused {{refused}} times")"""
    assert "refused 5 times" in site.newcomer("Curious").enter(code.encode())["log"]


def test_a_bots_own_words_reach_only_its_author_and_the_organisers(site):
    author = site.newcomer("Talker")
    # The check is over before this fails.
    upload = author.enter(bot("assert turns < 130, 'my secret ' + 'words <b>'"))
    assert upload["status"] == "playing"
    author.submit("/challenges", rival="greedy", matches=20)
    author.submit("/challenges", rival="greedy", matches=20)
    page = f"/submissions/{upload['id']}"
    match = wait_for(lambda: re.search(r"crashed in match (\w+)", author.ask(page).text))[1]
    for reader in (author, site.organiser):
        assert "my secret words &lt;b&gt;" in reader.ask(page).text
    wait_for(lambda: "Talker" in site.standings())
    public = site.visitor()
    assert '"summary":"crashed"' in public.ask(f"/replays/{match}.js").text
    with closing(sqlite3.connect(site.out / "cache.db")) as cache:
        paths = [path for (path,) in cache.execute("SELECT path FROM pages")]
    for path in (*paths, f"replays/{match}.js"):
        assert "secret words" not in public.ask(f"/{path}").text


def test_each_match_of_a_challenge_has_its_own_log_and_notes_which_hold_nothing_of_the_rivals(site):
    def talker(word):
        talk = f"print('{word}', message['view']['hand'], file=sys.stderr, flush=True)"
        talk += f"; message['legal'][-1]['note'] = 'note of {word}'"
        return bot(f"{talk}; assert turns < 130 or '{word}' == 'mine'")

    author, rival = site.newcomer("Challenger"), site.newcomer("Rival")
    number = author.enter(talker("mine"))["id"]
    rival.enter(talker("theirs"))
    wait_for(lambda: site.standings().keys() >= {"Challenger", "Rival"})
    for _ in range(3):
        address = author.submit("/challenges", rival="Rival", matches=20).headers["Location"]
        page = wait_for(lambda at=address: "matches are over" not in (text := author.ask(at).text) and text)
        if "forfeited" in page:
            break
    assert "the rival forfeited" in page and f'href="/submissions/{number}"' in page
    logs = re.findall(rf"{address}/\w+", page)
    replays = [json.loads(author.ask(f"/replays/{log.rpartition('/')[2]}.js").text[11:-3]) for log in logs]
    for log, replay in zip(logs[:4], replays, strict=False):
        text = author.ask(log).text
        own = [seat for seat, each in enumerate(replay["seats"]) if each["name"] == "Challenger"]
        plays = sum(play["seat"] in own for deal in replay["deals"] for play in deal["plays"])
        assert (text.count("mine ["), "theirs" in text, rival.ask(log).status) == (plays, False, 404)
        assert [note["text"] for note in replay["remarks"]] == ["note of mine"] * plays
    # The rival may have crashed before its first note, so take a match in which every seat has played.
    replay = next(each for each in replays if len(each["deals"][0]["plays"]) >= 4)
    readers = {author: {"mine"}, rival: {"theirs"}, site.organiser: {"mine", "theirs"}, site.ann: set()}
    for reader, words in (readers | {site.visitor(): set()}).items():
        answer = reader.ask(f"/replays/{replay['id']}.js")
        assert set(re.findall(r"note of (\w+)", answer.text)) == words
        assert ("private" in answer.headers["Cache-Control"]) == bool(words)

    # The same holds under aliases, where the match has another id and may be the other of its pair.
    contest = replace(load_contest(site.folder / "contest.yaml"), anonymous=True)
    with ServerDatabase(site.out) as database, Database.open(site.out) as stored:
        anonymous = create_app(Setup(site.out, contest), database.state(), {}).test_client()
        path = f"/replays/{AnonymousDatabase(stored).public_id(replay['id'])}.js"
    for reader, words in readers.items():
        headers = {"Authorization": f"Bearer {reader.token}", "Arena-Arrived": "0"}
        assert set(re.findall(r"note of (\w+)", anonymous.get(path, headers=headers).text)) == words


def test_a_person_at_a_table_is_sent_no_card_but_their_own_and_those_played(site):
    site.ann.submit("/play", opponent="random")
    for _ in range(3):
        position = wait_for(lambda: (found := site.ann.ask("/table/position").json).get("legal") and found)
        hand = {offer["play"]["card"] for offer in position["legal"]}
        played = {play["card"] for play in position["deals"][-1]["plays"]}
        assert set(re.findall(r"\b\d+[dcsb]\b", json.dumps(position))) == hand | played
        site.ann.submit("/table/choice", step=position["step"], choice=0)
    site.ann.submit("/table/leave")


def test_a_challenge_can_be_watched_and_changes_no_rating(site):
    page = site.ann.submit("/challenges", rival="greedy", matches=10).headers["Location"]
    matches = wait_for(lambda: len(found := re.findall(r"#match=(\w+)", site.ann.ask(page).text)) == 10 and found)
    with Results(site.out) as results:
        table = results.matches().set_index("match")
        assert not table.rated[matches].any()
        assert results.ranking.matches <= 2 * len(results.ranking.of_every_version.ids) == table.rated.sum()
    replay = json.loads(site.visitor().ask(f"/replays/{matches[0]}.js").text[11:-3])
    assert ({seat["name"] for seat in replay["seats"]}, replay["rated"]) == ({"Ann", "greedy"}, False)


def test_the_organiser_withdraws_restores_and_pauses_and_that_is_recorded(site):
    boss, carl = site.organiser, site.newcomer("=Carl")
    boss.submit("/organise/pause")
    upload = carl.enter(bot("'carl'"))
    assert wait_for(lambda: site.standings().get("=Carl"))["matches"] == 0
    boss.submit("/organise/resume")
    wait_for(lambda: site.standings()["=Carl"]["status"] == "rated")
    person = re.search(r"/organise/people/\d+", boss.ask(f"/submissions/{upload['id']}").text)[0]
    boss.submit(f"{person}/withdraw")
    wait_for(lambda: "=Carl" not in site.standings())
    assert carl.upload(bot()).status == 403
    boss.submit(f"{person}/restore")
    assert wait_for(lambda: site.standings().get("=Carl"))["status"] == "rated"
    assert "'=Carl" in [row["name"] for row in site.table("standings.csv")]
    with ServerDatabase(site.out) as database:
        done = [action.what.split()[0] for action in database.actions(6) if action.who == "boss"]
    assert done == ["downloaded", "restored", "withdrew", "resumed", "paused", "invited"]


@pytest.mark.slow
def test_the_commands_read_the_folder_while_it_is_served_and_its_backup(site, command, tmp_path):
    command("invite", site.out, "--from", write(tmp_path / "class.csv", "name,student_id\nAbsent,s17\n"))

    def agree():
        printed = json.loads(command("standings", site.out, "--format", "json").stdout)
        return printed == site.visitor().ask("/api/standings").json

    wait_for(agree)
    command("verify", site.out)
    command("export", site.out)
    command("report", site.out, "--out", "report", "--replays", 2)
    command("grade", site.out, "--against", "random", "--matches", 2, "--out", "grades", "--jobs", 1)
    grades = {row["bot"]: row for row in csv.DictReader((tmp_path / "grades/grades.csv").open(encoding="utf-8-sig"))}
    assert (grades["Ann"]["status"], grades["Ann"]["random_matches"]) == ("rated", "2")
    assert (grades["Absent"]["status"], grades["Absent"]["student_id"]) == ("benched", "s17")
    assert {row["note"] for row in grades.values()} == {""}
    assert not grades.keys() & {"greedy", "boss"}
    command("run", "greedy", "random", "--out", site.out, status=2)
    assert arena("serve", "contest.yaml", "--out", site.out, "--port", 0, cwd=site.folder, ok=False).returncode == 2

    zipfile.ZipFile(io.BytesIO(site.organiser.ask("/api/backup").content)).extractall(tmp_path / "copy")
    command("verify", "copy")
    with ServerDatabase(tmp_path / "copy") as copy:
        uploads = copy.rows("SELECT digest, file_name FROM submissions")
    assert uploads and all((tmp_path / "copy/uploads" / digest / name).exists() for digest, name in uploads)
    command("run", "greedy", "random", "--out", "copy", status=2)


def write(path, text):
    path.write_text(text)
    return path


# The libraries that choose by the platform are imported first. Then what Windows lacks is taken away.
WINDOWS = """import os, signal, sys, runpy, click, ctypes, rich.console, shutil, tempfile, httpx
sys.modules |= dict.fromkeys("fcntl resource termios tty pty pwd grp landlock pyseccomp psutil".split())
for module, names in ((os, "fork getuid killpg setsid sched_getaffinity O_NOFOLLOW"), (signal, "SIGKILL SIGHUP")):
    for name in names.split():
        delattr(module, name)
sys.platform = "win32"
runpy.run_module("arena", run_name="__main__")"""


def test_a_starter_is_written_and_uploaded_without_what_windows_lacks(site, tmp_path):
    def on_windows(*arguments, token=None, typed=None):
        environment = os.environ | {"ARENA_TOKEN": token or ""}
        command = [sys.executable, "-c", WINDOWS, *arguments]
        return subprocess.run(command, cwd=tmp_path, env=environment, input=typed, capture_output=True, text=True)

    dora = site.newcomer("Dora")
    assert (made := on_windows("new", "project/main")).returncode == 0, made.stderr
    (tmp_path / "project/.env").write_text("private")
    sent = on_windows("submit", "project", "--to", f"{site.url}/", token=dora.token)
    assert (sent.returncode, f"{site.url}/me" in sent.stderr) == (0, True), sent.stderr
    number = re.search(r"/submissions/(\d+)", sent.stderr)[1]
    assert sent.stdout.strip() == dora.checked(number)["log"]
    assert zipfile.ZipFile(io.BytesIO(dora.ask(f"/api/submissions/{number}/source").content)).namelist() == ["main.py"]
    write(tmp_path / "bad.py", "print(")
    assert on_windows("submit", "bad.py", "--to", site.url, token=dora.token).returncode == 1
    refused = on_windows("submit", "bad.py", "--to", site.url, token="wrong")
    assert (refused.returncode, "Traceback" in refused.stderr) == (1, False)
    sdk = WINDOWS.replace('runpy.run_module("arena", run_name="__main__")', "import arena.sdk, arena.search")
    subprocess.run([sys.executable, "-c", sdk], check=True)


@pytest.fixture
def phone(browser):
    """A script's error, or anything that the content security policy blocks, fails the test."""
    context = browser.new_context(viewport={"width": 360, "height": 700}, has_touch=True, reduced_motion="reduce")
    page, problems = context.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    yield page
    context.close()
    assert not [problem for problem in problems if "ERR_INTERNET_DISCONNECTED" not in str(problem)]


def test_a_link_signs_in_and_the_pages_follow_an_upload_without_a_reload(site, phone):
    phone.goto(f"{site.url}/signin#{site.newcomer(MARKUP).token}")
    expect(phone.locator("h1")).to_have_text(MARKUP)
    ladder = phone.context.new_page()
    ladder.goto(site.url)
    files = {"main.py": b"from helper import *", "helper.py": bot("'in a helper'")}
    phone.set_input_files("[type=file]", [{"name": n, "mimeType": "text/plain", "buffer": b} for n, b in files.items()])
    phone.get_by_role("button", name="Upload").tap()
    expect(phone.locator(".status")).to_have_text("playing")
    expect(phone.locator(".tiles")).to_be_visible()
    expect(ladder.get_by_role("link", name=MARKUP)).to_be_visible()
    assert "run" not in (ladder.title(), phone.title())
    for path in ("/me", "/contest", "/", "/bots/greedy.html", "/replays.html", "/projector.html", "/play"):
        phone.goto(site.url + path)
        assert phone.evaluate("document.documentElement.scrollWidth") <= 360, path
    phone.goto(f"{site.url}/charts.html")
    wait_for(lambda: phone.evaluate("document.querySelector('.chart img').naturalHeight") > 100)
    charts, matches = (descendants(site.process.pid, f"arena.server.{name}")[0] for name in ("charts", "matches"))
    assert charts.nice() <= matches.nice()


def test_an_open_page_follows_with_its_buttons_and_says_when_it_cannot(site, phone):
    phone.clock.install()
    phone.goto(f"{site.url}/signin#{site.newcomer('Patient').token}")
    upload, warning = phone.get_by_role("button", name="Upload"), phone.locator("#out-of-date")
    phone.set_input_files("[type=file]", {"name": "bot.py", "mimeType": "text/plain", "buffer": bot()})

    def polled(condition):
        wait_for(lambda: phone.clock.fast_forward(4000) or condition())

    site.organiser.submit("/organise/pause")  # which keeps the final from beginning
    try:
        polled(lambda: phone.locator("#phase").count())
        assert phone.evaluate("document.querySelector('[type=file]').files.length") == 1
        site.organiser.submit("/organise/close")
        polled(lambda: not upload.count())
    finally:
        site.organiser.submit("/organise/reopen")
        site.organiser.submit("/organise/resume")
    polled(upload.count)
    phone.context.set_offline(True)
    polled(warning.count)
    phone.context.set_offline(False)
    polled(lambda: not warning.count())
    other = phone.context.new_page()
    other.goto(f"{site.url}/signin#{site.ann.token}")
    polled(warning.count)
    assert (phone.locator("h1").inner_text(), upload.is_disabled()) == ("Patient", True)


@pytest.mark.slow
def test_a_person_plays_a_whole_match_on_a_phone_with_a_reload_and_is_sent_no_hidden_card(site, phone):
    person = site.newcomer("Player")
    phone.goto(f"{site.url}/signin#{person.token}")
    phone.get_by_role("link", name="Play", exact=True).tap()
    phone.get_by_role("button", name="Sit down").tap()
    cards, plays = phone.locator(".south [role=button]"), 0
    again = phone.get_by_role("link", name="Play again")
    while True:
        expect(phone.locator(".south [role=button], #choices > *").first).to_be_visible()
        if again.count():
            break
        if cards.count():
            position = person.ask("/table/position").json
            deal, hand = position["deals"][-1], {play["play"]["card"] for play in position["legal"]}
            sent = set(re.findall(r"\b\d+[dcsb]\b", json.dumps(deal)))
            assert sent == hand | {play["card"] for play in deal["plays"]}
            if (plays := plays + 1) == 3:
                phone.reload()
                expect(cards).to_have_count(8)
            assert set(cards.evaluate_all("cards => cards.map(card => card.dataset.card)")) == hand
            cards.last.tap()
        if phone.locator("#choices button").count():
            phone.locator("#choices button").first.tap()
    assert plays >= 10 and plays % 10 == 0
    position = person.ask("/table/position").json
    has_won = position["winner"] == position["own_seat"] % 2
    expect(phone.locator("#caption")).to_contain_text("win" if has_won else "lose")
