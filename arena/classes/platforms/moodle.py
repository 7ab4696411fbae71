"""Moodle's download of an assignment, and the words of its grading worksheet."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from arena.classes.download import Listing, own_files
from arena.classes.names import tidy
from arena.classes.platforms.hand_in import HandIn, Top, named
from arena.classes.students import Student

# NAME_ID_assignsubmission_PLUGIN is a folder, or is followed by _FILE. The default group has no id.
NAME = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z0-9]+)(?:_(?P<file>.*))?", re.S)
_PARTICIPANT = re.compile(r"(?:Participante?|Partecipante|Teilnehmer(?:[/:*]?in)?|Deelnemer) ?(\d*)", re.I)

State = Literal["submitted", "draft", "none"]

# A status is a state, followed by remarks, with " - " between them.
_STATES: dict[State, str] = {
    "submitted": "submitted for grading|submitted|zur bewertung abgegeben|remis pour évaluation|enviado para calificar"
    "|consegnato per la valutazione|opdracht ingestuurd om te beoordelen",
    "draft": r"(?:draft|entwurf|brouillon|borrador|bozza|kladwerk) \(.*\)",
    "none": "no submission|keine abgabe|pas de travail remis|sin entrega|consegna mancante|geen ingestuurde opdracht",
}
_LATE = re.compile(r"\d.* (?:late|zu spät|später|in ritardo|laat)|(?=.*\d).*\b(?:en retard|después|de retraso)\b.*")
_NOT_ABOUT_LATENESS = re.compile(
    "graded|bewertet|noté|calificado|valutato|beoordeeld|follow up submission received|submission changes not allowed"
    "|not marked|in marking|marking completed|in review|ready for release|released|extension granted until.*"
)


class Status(NamedTuple):
    state: State | None
    """None if it is not understood."""
    late: bool | None


def read(top: Top) -> Iterator[HandIn]:
    students: dict[tuple[str, str], list[re.Match[str]]] = defaultdict(list)
    for match in filter(None, map(NAME.fullmatch, top)):
        students[tidy(match["name"]), match["id"] or ""].append(match)
    # Under blind marking everyone is called "Participant", in the course's language.
    is_blind = len(students) > 2 and len({name for name, _ in students}) == 1
    for (name, number), matches in students.items():
        uploaded: Listing = {}
        typed: Listing = {}
        for match in matches:
            is_text = match["plugin"] in ("onlinetext", "comments")
            (typed if is_text else uploaded).update(named(top[match[0]], match["file"]))
        files = own_files(uploaded)
        text = {} if files else own_files(typed)
        is_anonymous = is_blind or participant_number(name) == ""
        shown = f"{name} {number}" if is_anonymous else name
        student = Student(platform="moodle", key=number or name, name=shown, id=number, is_anonymous=is_anonymous)
        yield HandIn(student, [match[0] for match in matches], files or text, is_text_only=bool(text))


def participant_number(cell: str) -> str | None:
    """The 17 of `Participant 17`. None for any other text."""
    found = _PARTICIPANT.fullmatch(cell)
    return found[1] if found else None


def as_in_a_folder_name(group: str) -> str:
    """A group's name without what Moodle drops from its folder. It may escape & first, which leaves `amp;`."""
    dropped = re.sub(r"""[&<>"':/\\`|]""", "", html.unescape(group).replace("_", " "))
    return tidy(re.sub(r"(?:amp|lt|gt|quot|#0?39);", "", dropped))


def read_status(text: str) -> Status:
    """Work is on time only if it was submitted and every remark is understood."""
    first, *remarks = (part.strip("- ") for part in re.split(" [-\u2013\u2014] ", text[:1000].lower()))
    remarks = [remark for remark in remarks if remark]  # Moodle may end a status with dashes
    state = next((state for state, pattern in _STATES.items() if re.fullmatch(pattern, first)), None)
    if state != "none" and any(map(_LATE.fullmatch, remarks)):
        return Status(state, True)
    if state == "submitted" and not all(map(_NOT_ABOUT_LATENESS.fullmatch, remarks)):
        return Status(None, None)
    return Status(state, False if state == "submitted" else None)
