"""Participants and organisers, and the tokens that they sign in with."""

import hashlib
import itertools
import secrets
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from arena.game.finding import find_game
from arena.server.database import Refusal, ServerDatabase
from arena.text import one_line
from arena.tournament.values import parse_name

MAX_PEOPLE = 5000
_COLUMNS = "id, name, student_id, is_organiser, token_hash, withdrawn, current, coalesce(entered_as, name)"


class Person(NamedTuple):
    id: int
    name: str
    student_id: str | None
    is_organiser: bool
    token_hash: str
    withdrawn: bool
    current: int | None
    """The submission that plays for them."""
    entered_as: str
    """The name that the stored matches know them by. It stays when `name` is mended."""


class Invitation(NamedTuple):
    """Someone with their token, which is known only now, since the database keeps just its hash."""

    name: str
    token: str
    student_id: str | None = None

    def link(self, url: str) -> str:
        """The link that signs them in. A browser sends no fragment, so no proxy logs the token."""
        return f"{url}/signin#{self.token}"


MakeToken = Callable[[int, str], str]
"""Is given a person's id and name."""


def _random_token(_id: int, _name: str) -> str:
    return secrets.token_hex(16)


def everyone(database: ServerDatabase) -> list[Person]:
    return list(map(Person._make, database.rows(f"SELECT {_COLUMNS} FROM people ORDER BY name_key")))


def _one(database: ServerDatabase, column: str, value: object) -> Person | None:
    return next(map(Person._make, database.rows(f"SELECT {_COLUMNS} FROM people WHERE {column} = ?", value)), None)


def with_id(database: ServerDatabase, person: int) -> Person | None:
    return _one(database, "id", person)


def with_name(database: ServerDatabase, name: str) -> Person | None:
    return _one(database, "name_key", name_key(name))


def with_token(database: ServerDatabase, token: str) -> Person | None:
    return _one(database, "token_hash", hash_of(token))


def holder_of(database: ServerDatabase, name: str) -> Person | None:
    """Whoever has this name, or has stored matches under it."""
    return with_name(database, name) or _one(database, "entered_as", name)


def renamed(database: ServerDatabase) -> dict[str, str]:
    """The present name of each person who entered under another, by that one."""
    return dict(database.rows("SELECT entered_as, name FROM people WHERE entered_as != name"))


def hash_of(token: str) -> str:
    """What is stored of a token. That is 128 bits that nobody can guess, so a quick hash is as safe as a slow one."""
    return hashlib.sha256(token.strip().encode(errors="replace")).hexdigest()


def name_key(name: str) -> str:
    """What names are compared by. Case, spacing, invisible marks and variant forms of a letter make no difference."""
    letters = unicodedata.normalize("NFKC", name).casefold()
    return "".join(each for each in letters if not each.isspace() and not _is_invisible(each))


def _is_invisible(character: str) -> bool:
    marks = ("ZERO WIDTH", "VARIATION SELECTOR", "FILLER", "GRAPHEME JOINER", "PATTERN BLANK")
    return any(mark in unicodedata.name(character, "") for mark in marks)


def add(
    database: ServerDatabase,
    name: str,
    house: Collection[str],
    *,
    is_organiser: bool = False,
    student_id: str | None = None,
    make_token: MakeToken = _random_token,
) -> Invitation:
    """Add a person, inside a transaction. `house` are the names of the contest's own bots."""
    name = _parsed(name)
    if _is_taken(database, name, house):
        raise Refusal(409, f"The name '{name}' is taken.")
    if database.value("SELECT count(*) FROM people") >= MAX_PEOPLE:
        raise Refusal(403, f"A contest has room for {MAX_PEOPLE:,} people, and this one is full.")
    number = database.value("SELECT coalesce(max(id), 0) + 1 FROM people")
    token = make_token(number, name)
    database.execute(
        "INSERT INTO people (id, name, name_key, student_id, is_organiser, token_hash) VALUES (?, ?, ?, ?, ?, ?)",
        *(number, name, name_key(name), student_id, is_organiser, hash_of(token)),
    )
    return Invitation(name, token, student_id)


def invitation_again(person: Person, make_token: MakeToken) -> Invitation | None:
    """None unless `make_token` made the token that they have."""
    token = make_token(person.id, person.name)
    return Invitation(person.name, token, person.student_id) if hash_of(token) == person.token_hash else None


def rename(database: ServerDatabase, person: Person, name: str, house: Collection[str]) -> str:
    """Rename inside a transaction, keeping their uploads, record and alias. Returns words for the actions' record."""
    name = _parsed(name)
    holder = holder_of(database, name)
    if _is_taken(database, name, house) and not (holder and holder.id == person.id):
        raise Refusal(409, f"The name '{name}' is taken.")
    if database.value("SELECT count(*) FROM submissions WHERE person = ?", person.id):
        database.execute("UPDATE people SET entered_as = coalesce(entered_as, name) WHERE id = ?", person.id)
    database.execute("UPDATE people SET name = ?, name_key = ? WHERE id = ?", name, name_key(name), person.id)
    return f"renamed {person.name} to {name}"


def _parsed(typed: str) -> str:
    try:
        name = parse_name(typed[:400])
    except ValueError:
        name = ""
    if not name_key(name):
        raise Refusal(400, f"'{one_line(typed, 90)}' cannot be a name, which has 1 to 80 printable characters.")
    return name


@cache
def _default_house_bots() -> list[str]:
    """People may be invited before the server has said what its house is."""
    return list(find_game().parts.house_bots)


def _is_taken(database: ServerDatabase, name: str, house: Collection[str]) -> bool:
    return name_key(name) in map(name_key, (*_default_house_bots(), *house)) or bool(holder_of(database, name))


def free_name(database: ServerDatabase, name: str, house: Collection[str], first: int = 1) -> str:
    """The name itself or with a number after it. The numbers below `first` are known to be taken."""
    names = (f"{name[:72]} ({number})" if number > 1 else name for number in itertools.count(first))
    return next(each for each in names if not _is_taken(database, each, house))


def replace_token(database: ServerDatabase, person: Person, token: str) -> Invitation:
    """The old token stops working, and so does every browser that signed in with it."""
    database.execute("UPDATE people SET token_hash = ? WHERE id = ?", hash_of(token), person.id)
    return Invitation(person.name, token, person.student_id)


def check_room_for(number: int) -> None:
    """Refuse a list that no contest could hold, before any work is done for it."""
    if number > MAX_PEOPLE:
        raise Refusal(400, f"A contest has room for {MAX_PEOPLE:,} people, and this list has {number:,}.")


def invite(
    database: ServerDatabase,
    wanted: Sequence[tuple[str, str | None]],
    house: Collection[str],
    *,
    by: str,
    is_organiser: bool = False,
    replace: bool = False,
    make_token: MakeToken = _random_token,
) -> Iterator[Invitation | Person]:
    """Invite people, inside a transaction. Each of `wanted` is a name, and a student id to match by if there is one.

    Someone who was invited before comes back as a `Person` and keeps their token, unless it is to be replaced.
    If `make_token` gives the token that they have, they come back as an `Invitation` once more.
    """
    check_room_for(len(wanted))
    seen = set()
    namesakes: Counter[str] = Counter()
    for name, student_id in wanted:
        if (key := (student_id, None) if student_id else (None, name_key(name))) in seen:
            raise Refusal(400, f"{one_line(student_id or name, 80)} is listed twice, so nobody was invited.")
        seen.add(key)
        if student_id:
            known = _one(database, "student_id", student_id) or _give_id(database, name, student_id, by)
        else:
            known = with_name(database, name)
        if known and is_organiser and not known.is_organiser:
            raise Refusal(409, f"{known.name} is a participant, and cannot become an organiser: choose another name.")
        if known and not replace:
            yield invitation_again(known, make_token) or known
        elif known:
            database.record(by, f"replaced the token of {known.name}")
            yield replace_token(database, known, make_token(known.id, known.name))
        else:
            if student_id:  # two students may share a name
                namesakes[name] += 1
                name = free_name(database, name, house, first=namesakes[name])
            invitation = add(
                database, name, house, is_organiser=is_organiser, student_id=student_id, make_token=make_token
            )
            role = " as an organiser" if is_organiser else ""
            database.record(by, f"invited {invitation.name}{role}")
            yield invitation


def _give_id(database: ServerDatabase, name: str, student_id: str, by: str) -> Person | None:
    """Give the id to the participant of this name, if there is one who has no id yet."""
    person = with_name(database, name)
    if not person or person.student_id or person.is_organiser:
        return None
    database.execute("UPDATE people SET student_id = ? WHERE id = ?", student_id, person.id)
    database.record(by, f"gave {person.name} the student id {student_id}")
    return person._replace(student_id=student_id)
