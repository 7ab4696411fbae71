"""The site without its processes: forms that are sent twice, are out of date or are a slip, and what pages say."""

import base64
import csv
import io
import re
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from itertools import combinations

import pytest
from msgspec.structs import replace
from serving import Server, bot
from stored import store

from arena.errors import InputError
from arena.results import Results
from arena.scopa import Rules
from arena.server import submissions
from arena.server.app import create_app
from arena.server.cache import Cache
from arena.server.closing import check_deadline, take_deadline
from arena.server.contest import load_contest
from arena.server.database import ServerDatabase
from arena.server.http_server import http_server, listen
from arena.server.pages import _draw, records_of
from arena.server.places import places_of
from arena.server.processes import Child, Setup
from arena.server.publishing import _Publisher
from arena.server.serve import _check_same_contest


class Site(Server):
    """The site alone, in a thread, without the processes behind it."""

    def __init__(self, folder):
        self.out, self.contest = folder, replace(load_contest(None), join_code="sesame")
        self.organiser = self.visitor(self.invite("boss", "--organiser")[0])
        self.database = ServerDatabase(folder)
        submissions.prepare_folder(folder)
        Cache.create(folder).close()

    @contextmanager
    def serving(self, closes=None):
        setup = Setup(self.out, replace(self.contest, closes=closes and datetime.fromtimestamp(closes, UTC)))
        check_deadline(self.database, setup.contest)
        take_deadline(self.database, setup.contest)
        app = create_app(setup, self.database.state(), {"matches": Child("matches", setup)})
        listener = listen("127.0.0.1", 0)
        server, self.port = http_server(app, listener, 1 << 20, []), listener.getsockname()[1]
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            yield self
        finally:
            server.task_dispatcher.shutdown()
            server.trigger.pull_trigger(server.close)
            thread.join()

    def show_ladder(self, folder):
        """As the pages' process would."""
        with Results(folder) as ladder, closing(Cache(self.out)) as cache:
            cache.replace_records(records_of(ladder))

    def count(self, rows):
        return self.database.value(f"SELECT count(*) FROM {rows}")

    def browser(self, token):
        browser = self.visitor()
        browser.submit("/signin", token=token)
        return browser

    def joined(self, name):
        browser = self.visitor()
        assert browser.submit("/join", name=name, code="sesame").status == 303
        return browser


@pytest.fixture
def unstarted(tmp_path):
    site = Site(tmp_path / "out")
    with closing(site.database):
        yield site


@pytest.fixture
def site(unstarted):
    with unstarted.serving():
        yield unstarted


def twice(browser, path, *, first_is_lost=True, **fields):
    """A double click. The browser drops the first answer and its cookie, unless that comes quickly."""
    token, cookie = browser.form_token(), browser.cookie
    first = browser.submit(path, csrf_token=token, **fields)
    browser.cookie = cookie if first_is_lost else browser.cookie
    return first, browser.submit(path, csrf_token=token, **fields)


def tokens_in(answer):
    return list(dict.fromkeys(re.findall(r"/signin#(\w+)", answer.text)))


@pytest.mark.parametrize("first_is_lost", [True, False])
def test_joining_twice_makes_one_account_and_signs_in(site, first_is_lost):
    browser = site.visitor()
    answers = twice(browser, "/join", first_is_lost=first_is_lost, name="Ann", code="sesame")
    assert [answer.headers["Location"] for answer in answers] == ["/me", "/me"]
    (token,) = tokens_in(browser.ask("/me"))
    assert site.visitor(token).ask("/api/me").json["name"] == "Ann"
    assert site.count("people WHERE NOT is_organiser") == 1
    assert site.visitor().submit("/join", name="Ann", code="sesame").status == 409


def test_links_can_be_had_again_only_in_the_browser_that_made_them_and_are_not_stored(site):
    boss = site.browser(site.organiser.token)
    first, second = twice(boss, "/organise/invite", names="Ann\nBob")
    assert tokens_in(first) == tokens_in(second) == tokens_in(boss.submit("/organise/invite", names="Ann\nBob"))
    download = base64.b64decode(re.search(r"text/csv;base64,([^\"]+)", second.text)[1]).decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(download)))
    assert [site.visitor(row["token"]).ask("/api/me").json["name"] for row in rows] == ["Ann", "Bob"]
    assert site.count("actions WHERE who = 'boss'") == 2
    assert tokens_in(site.browser(site.organiser.token).submit("/organise/invite", names="Ann")) == []
    stored = b"".join(file.read_bytes() for file in site.out.glob("server.db*"))
    assert not [row for row in rows if row["token"].encode() in stored]


def test_an_upload_that_is_sent_again_is_stored_once_even_at_once_or_after_a_restart(unstarted):
    with unstarted.serving() as site, ThreadPoolExecutor() as threads:
        ann = site.joined("Ann")
        token = ann.form_token()
        answers = list(threads.map(lambda _: ann.upload(bot(), form_token=token), range(4)))
    with unstarted.serving():
        answers.append(ann.upload(bot(), form_token=token))
        assert {answer.headers["Location"] for answer in answers} == {"/submissions/1"}
        assert ann.upload(bot("'another'"), form_token=token).headers["Location"] == "/submissions/2"
        assert ann.upload(bot(), form_token=ann.form_token()).headers["Location"] == "/submissions/3"


def test_an_organisers_form_that_is_sent_again_does_not_undo_what_came_after(site):
    boss, _ = site.organiser, site.newcomer("Ann")
    token = boss.form_token()
    for path, undoing in ("close", "reopen"), ("pause", "resume"), ("people/2/withdraw", "people/2/restore"):
        assert boss.submit(f"/organise/{path}", csrf_token=token).status == 303
        boss.submit(f"/organise/{undoing}")
        assert boss.submit(f"/organise/{path}", csrf_token=token).status == 303
    assert (site.count("contest WHERE paused OR closed_at"), site.count("people WHERE withdrawn")) == (0, 0)
    assert site.count("actions WHERE who = 'boss'") == 7
    (old,) = tokens_in(boss.submit("/organise/people/2/token", csrf_token=token))
    (new,) = tokens_in(boss.submit("/organise/people/2/token"))
    assert boss.submit("/organise/people/2/token", csrf_token=token).status == 409
    assert [site.visitor(each).ask("/me").status for each in (old, new)] == [401, 200]


@pytest.mark.parametrize("first_is_lost", [True, False])
def test_an_organiser_who_replaces_their_own_link_stays_signed_in(site, first_is_lost):
    boss, elsewhere = site.browser(site.organiser.token), site.browser(site.organiser.token)
    first, second = twice(boss, "/organise/people/1/token", first_is_lost=first_is_lost)
    (token,) = tokens_in(second)
    assert tokens_in(first) == [token]
    assert [each.ask("/organise").status for each in (boss, site.visitor(token), elsewhere)] == [200, 200, 401]
    assert elsewhere.submit("/organise/people/1/token").status == 401


def test_nobody_leaves_an_account_before_they_have_seen_its_link(site):
    ann, bob = site.joined("Ann"), site.newcomer("Bob")
    (token,) = tokens_in(ann.ask("/me"))
    assert ann.submit("/join", name="Anne", code="sesame").status == 409
    assert tokens_in(ann.submit("/signout")) == tokens_in(ann.submit("/signin", token=bob.token)) == [token]
    assert ann.ask("/api/me").json["name"] == "Ann"
    assert [answer.status for answer in twice(ann, "/signout", first_is_lost=False, saved="yes")] == [303, 303]
    assert ann.ask("/me").status == 401
    ann.submit("/signin", token=token)
    assert (ann.submit("/signout").status, ann.ask("/me").status) == (303, 401)


def test_a_form_from_another_accounts_page_does_nothing(site):
    browser = site.browser(site.newcomer("Ann").token)
    token = browser.form_token()
    browser.submit("/signin", token=site.newcomer("Bob").token)
    assert (browser.upload(bot(), form_token=token).status, site.count("submissions")) == (400, 0)


def test_signing_in_leads_to_the_page_that_was_asked_for(site):
    ann, browser = site.newcomer("Ann"), site.visitor()
    page = f"/submissions/{ann.upload(bot()).json['id']}"
    assert browser.ask(page, Accept="text/html").headers["Location"] == "/signin"
    answers = twice(browser, "/signin", first_is_lost=False, token=ann.token)
    assert [answer.headers["Location"] for answer in answers] == [page, page]


def test_a_name_can_be_mended_but_not_to_one_that_has_or_had_matches(site):
    ann, bob = site.joined("Anm"), site.joined("Bbo")
    ann.upload(bot(), form_token=ann.form_token())
    assert [each.submit("/me/name", name=name).status for each, name in ((ann, "Ann"), (bob, "Bob"))] == [303, 303]
    names = ["ANN", "Anm", "greedy", " ", "BOB", "Bbo"]
    assert [bob.submit("/me/name", name=name).status for name in names] == [409, 409, 409, 400, 303, 303]
    site.database.execute("UPDATE people SET student_id = '17' WHERE name = 'Ann'")
    assert ann.submit("/me/name", name="Other").status == 403
    site.organiser.submit(f"{site.page_of('Ann')}/name", name="Anna")
    assert ann.ask("/api/me").json["name"] == "Anna"


def test_a_deadline_before_an_upload_is_refused_and_one_that_has_passed_can_be_lifted(unstarted):
    passed = int(time.time()) - 60
    with unstarted.serving(closes=passed) as site:
        ann = site.newcomer("Ann")
        assert ann.upload(bot()).status == 403
        site.organiser.submit("/organise/reopen")
        assert ann.upload(bot()).status == 202
    with unstarted.serving(closes=passed):
        assert ann.upload(bot()).status == 202
    with pytest.raises(InputError, match="before an upload"), unstarted.serving(closes=passed - 365 * 86_400):
        pass


def test_a_deadline_that_is_extended_after_the_final_began_is_put_before_the_organiser(unstarted, caplog):
    passed = int(time.time()) - 60
    with unstarted.serving(closes=passed) as site:
        ann = site.newcomer("Ann")
        site.database.execute("UPDATE contest SET final = 'playing', closed_at = ?", passed)
        assert "set-aside" not in site.needs()
    with unstarted.serving(closes=passed + 86_400):
        assert "extended" in caplog.text and "/organise/set-aside" in site.needs()
        assert (ann.upload(bot()).status, site.organiser.submit("/organise/reopen").status) == (403, 409)
        twice(site.organiser, "/organise/set-aside", reopen="yes")
        assert (ann.upload(bot()).status, site.database.state().finals_set_aside) == (202, 1)
        assert "set-aside" not in site.needs()


def test_an_upload_that_is_stuck_or_no_longer_starts_has_its_status_and_its_buttons(site):
    ann = site.newcomer("Ann")
    for number in range(3):
        ann.upload(bot(number))
    site.database.execute("UPDATE submissions SET state = 'accepted', version = id WHERE id < 3")
    site.database.execute("UPDATE people SET current = 2 WHERE name = 'Ann'")

    def statuses():
        return [ann.ask(f"/api/submissions/{number}").json["status"] for number in (1, 2, 3)]

    assert (statuses(), "<button" in site.needs()) == (["replaced", "playing", "queued"], False)
    site.database.execute("UPDATE submissions SET state = 'checking', check_began = 1 WHERE id = 3")
    site.database.execute("UPDATE submissions SET problem = 'no compiler' WHERE id = 2")
    assert statuses() == ["replaced", "unavailable", "checking"]
    assert "no compiler" in site.needs()
    for address in re.findall(r'action="([\w/]+/reject)"', site.needs()):
        site.organiser.submit(address)
    assert statuses() == ["playing", "rejected", "rejected"]
    site.organiser.submit(f"{site.page_of('Ann')}/withdraw")
    assert statuses() == ["withdrawn", "rejected", "rejected"]


def test_an_upload_that_waits_for_the_machine_cannot_displace_a_later_choice(site):
    ann = site.newcomer("Ann")
    ann.upload(bot(1)), ann.upload(bot(2))
    site.database.execute("UPDATE submissions SET state = 'accepted', version = 'v' WHERE id = 1")
    assert ann.submit("/submissions/1/restore").status == 409
    site.database.execute("UPDATE submissions SET problem = 'no compiler' WHERE id = 2")
    assert ann.submit("/submissions/1/restore").status == 303
    assert (ann.checked(2)["status"], submissions.undecided(site.database)) == ("replaced", [])


def test_the_organiser_is_shown_who_wins_improbably_often_against_one_rival(site, tmp_path):
    names = ["Ann", "Bob", "Cid", "Cheat", "Accomplice"]
    site.visitor(site.invite(*names)[-1]).upload(bot())
    skills, (*honest, thrown) = dict.fromkeys(names, 0.0), combinations(names, 2)
    store(tmp_path / "ladder", skills, pairs=8, lineups=honest, format="ladder")
    site.show_ladder(tmp_path / "ladder")
    assert "odd-results" not in site.organiser.ask("/organise").text

    store(tmp_path / "ladder", skills, pairs=12, lineups=[thrown], faults={"Accomplice": 1}, format="ladder")
    site.show_ladder(tmp_path / "ladder")
    cheat, accomplice = map(site.page_of, thrown)
    site.organiser.submit(f"{accomplice}/name", name="Alias")
    (item,) = re.findall(r"<li><a .*", site.organiser.ask("/organise").text)
    assert re.findall(r'href="(.*?)"><bdi>(\w+)', item) == [(cheat, "Cheat"), (accomplice, "Alias")]
    assert "24 of 24" in item


def test_an_earlier_version_has_no_rank_and_a_withdrawn_one_has_no_figures(site, tmp_path):
    ann = site.newcomer("Ann")
    for version in "12":
        ann.upload(bot(version))
        store(tmp_path / "ladder", {"Ann": 0.0, "own": 0.0}, pairs=4, versions={"Ann": version}, format="ladder")
    site.database.execute("UPDATE submissions SET state = 'accepted', version = id")
    site.database.execute("UPDATE people SET current = 2 WHERE name = 'Ann'")
    site.show_ladder(tmp_path / "ladder")

    def tiles(number):
        return dict(re.findall(r"<dt>([\w ]+)</dt><dd><b>(.*?)</b>", ann.ask(f"/submissions/{number}").text))

    earlier, present = tiles(1), tiles(2)
    assert present["Ladder rank"] in ("1st", "2nd") and not earlier["Ladder rank"][0].isdigit()
    assert earlier["Elo"].isdigit() and earlier["Matches"] == present["Matches"] == "8"
    site.organiser.submit(f"{site.page_of('Ann')}/withdraw")
    assert tiles(1) == tiles(2) == {}


def test_a_finalist_that_was_benched_is_put_before_the_organiser(site, tmp_path):
    store(tmp_path / "final", {"Ann": 0.0, "Bob": 1.0}, pairs=1, benched={"Bob": "it could not be played"})
    with Results(tmp_path / "final") as final, closing(Cache(site.out)) as cache:
        cache.replace_places(places_of(final))
    site.database.execute("UPDATE contest SET final = 'over', closed_at = 1")
    assert [words in site.needs() for words in ("Bob", "/organise/set-aside", "Ann")] == [True, True, False]


def test_a_mended_name_neither_hides_ones_own_faults_nor_shows_a_rivals(site, monkeypatch):
    monkeypatch.setattr("arena.server.own_results.explanation", lambda *_: "")  # these faults have no real turn
    ann, bob = site.joined("Ann"), site.joined("Bob")
    for each in (ann, bob):
        each.upload(bot(), form_token=each.form_token())
    site.database.execute("UPDATE submissions SET state = 'accepted', version = 'v'")
    versions = {"Ann": "v", "Bob": "v"}
    store(site.out, {"Ann": 0.0, "Bob": 0.0}, pairs=1, faults={"Ann": 1}, versions=versions, renamed={"Ann": "Cid"})
    for person, name in ((ann, "Cid"), (ann, "Dora"), (bob, "Cid")):  # the results have followed only the first
        assert person.submit("/me/name", name=name).status == 303
    pages = ann.ask("/submissions/1").text, bob.ask("/submissions/2").text
    assert [page.count('class="fault"') for page in pages] == [2, 0]


def test_a_full_disk_refuses_an_upload_and_takes_it_once_there_is_room(site, monkeypatch):
    ann = site.newcomer("Ann")
    with monkeypatch.context() as patch:
        patch.setattr("arena.server.database.DISK_RESERVE", 1 << 60)
        assert (ann.upload(bot()).status, site.count("submissions")) == (507, 0)
    assert (ann.upload(bot()).status, site.count("submissions")) == (202, 1)


def test_an_anonymous_contest_shows_no_name_on_its_ladder_or_in_its_final(unstarted):
    site, names = unstarted, ["Annabella", "Bartolomeo"]
    site.contest = replace(site.contest, anonymous=True)
    site.invite(*names)
    for folder, form in ((site.out, "ladder"), (site.out / "final", "round-robin")):
        store(folder, dict.fromkeys(names, 0.0), pairs=1, faults={names[0]: 0.5}, format=form, rules=Rules(target=1))
    site.database.execute("UPDATE contest SET final = 'over', closed_at = 1")
    with closing(Cache(site.out)) as cache:
        _Publisher(Setup(site.out, site.contest), cache, "pages", _draw).update(site.database.state())
        aliases = cache.public_names()
    with closing(sqlite3.connect(site.out / "cache.db")) as cache:
        paths = [f"/{path}" for (path,) in cache.execute("SELECT path FROM pages")]
    with site.serving():
        public = site.visitor()
        for part in ("", "/final"):
            listed = re.findall(r"#match=(\w+)", public.ask(f"{part}/replays.html").text)
            assert listed
            paths += [f"{part}/replays/{match}.js" for match in listed]
        answers = [public.ask(path) for path in (*paths, "/api/standings", "/contest", "/signin")]
    assert {answer.status for answer in answers} == {200}
    text = "".join([*paths, *(answer.text for answer in answers)]).lower()
    assert [(name.lower() in text, aliases[name].lower() in text) for name in names] == [(False, True)] * 2


@pytest.mark.parametrize("forgotten", ["the file", "its line"])
def test_a_slip_does_not_publish_the_names_of_an_anonymous_contest(unstarted, forgotten):
    unstarted.database.execute("UPDATE contest SET file = 'contest.yaml', anonymous = 1")
    contest = replace(unstarted.contest, file=None if forgotten == "the file" else unstarted.out / "contest.yaml")
    with pytest.raises(InputError, match=r"contest\.yaml"):
        _check_same_contest(unstarted.database.state(), contest, unstarted.out)
