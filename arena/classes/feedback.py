"""One student's page, with everything that it needs inside it and nothing of anybody else's."""

import base64
import json
import os
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from jinja2 import ChoiceLoader, DictLoader, Environment
from msgspec.structs import replace

from arena.classes.grades import Forfeit, Grade
from arena.game.hosted import HostedGame
from arena.game.replay import Remark
from arena.replay.recording import Recording
from arena.report.estimates import Estimate
from arena.report.faults import FAULTS, FaultWords, explanation, position_lines
from arena.report.web.rendering import assets_for, templates_for
from arena.report.web.replays import replay_fields
from arena.results import Results
from arena.results.aliases import is_house
from arena.results.notes import note_remarks
from arena.results.privacy import Privacy
from arena.review.mistakes import Mistake, glaring_mistakes, kept_mistakes
from arena.store.reader import Database
from arena.store.records import StoredMatch
from arena.text import ordinal, printable, slug

FAULTS_SHOWN = 30
"""Different ones. Each may have a long log, and a page has to fit in a mail."""
MESSAGES_KEPT = 1 << 20
MISTAKES_LISTED = 5
REPLAYS = 6
REPLAYS_KEPT = 2 << 20
"""In bytes. A replay that would take the page's replays past this is left out."""

_ASSET = re.compile(r'<(?:link|script)\b[^>]*"assets/([\w.-]+)"')

T = TypeVar("T")


class FaultShown(NamedTuple):
    words: FaultWords
    message: str
    advice: str
    position: str
    log: str
    where: str
    matches: list[str]
    """That ended with this very fault. The rest is about the first."""
    rerun: str | None
    """None in a game that does not play the same way twice."""
    messages: str | None
    """What the bot was sent, in Base64."""


class ReplayShown(NamedTuple):
    why: str
    baseline: str
    match: StoredMatch
    side: int

    @property
    def is_forfeit(self) -> bool:
        """Whether the entry forfeited it. The baseline's forfeits are never shown."""
        return bool(self.match.faults)


class Feedback:
    """Draws the pages of one grading. `results` are the tournament's, and `gauntlet` has the baselines' matches."""

    def __init__(self, results: Results, gauntlet: Database, game: HostedGame, game_file: str | None) -> None:
        self._results, self._gauntlet, self._game, self._game_file = results, gauntlet, game, game_file
        self._privacy = Privacy(results.database, ())
        self._templates = templates_for(game, [Path(__file__).with_name("templates")])
        self._viewer = _viewer(self._templates, game)

    def look_for_mistakes(self, grades: Sequence[Grade], jobs: int | None) -> None:
        """Judge the plays in each student's replays, for all at once so as to use every core. `page` shows them."""
        shown = [(grade.bot, [replay.match for replay in self._replays(grade)]) for grade in grades]
        glaring_mistakes(self._gauntlet, self._game, shown, jobs)

    def page(self, grade: Grade) -> bytes:
        standing, replays = grade.entry.standing, self._replays(grade)
        mistakes = self._mistakes(grade, replays)
        faults, watchable = self._faults(grade), self._replays_that_fit(grade, replays, mistakes)
        rivals = [
            row for row in self._results.ranking.standings if standing and row.rank and row.group == standing.group
        ]
        page = self._templates.get_template("feedback.html").render(
            grade=grade,
            reason=grade.reason and self._privacy.clean(grade.reason),
            rejection=self._privacy.clean(grade.entry.rejection),
            standing=standing,
            ranked=len(rivals),
            is_unfinished=self._results.completion.is_unfinished,
            is_knockout=self._results.database.settings.format == "knockout",
            limits=self._gauntlet.settings.limits,
            points={name: self._points(grade, name) for name in grade.matches},
            endings={name: self._endings(grade, matches) for name, matches in grade.matches.items()},
            results=_result_words(self._game.side_count),
            score_estimate=Estimate.of_score,
            faults=faults,
            program=_program(grade),
            replays=replays,
            replay_fields=watchable,
            mistakes=[mistake for mistake in mistakes if mistake.match in watchable][:MISTAKES_LISTED],
            viewer=self._viewer,
        )
        return page.encode(errors="backslashreplace")

    def _side(self, grade: Grade, match: StoredMatch) -> int:
        return self._game.sides[match.seats.index(grade.bot)]

    def _points(self, grade: Grade, baseline: str) -> list[Any]:
        """The entry's row and the baseline's in the game's table of points, from their matches alone."""
        if not self._game.storage.point_items:
            return []
        rows = list(self._game.storage.build_table("points", grade.matches[baseline], [grade.bot.name, baseline]).rows)
        return rows if len(rows) == 2 else []

    def _endings(self, grade: Grade, matches: Sequence[StoredMatch]) -> dict[str, Counter[str]]:
        """How often it had each result, by the side that the entry had and by how the match ended."""
        endings: dict[str, Counter[str]] = defaultdict(Counter)
        for match in sorted(matches, key=lambda match: self._side(grade, match)):
            side = self._side(grade, match)
            seats = [str(seat) for seat, own in enumerate(self._game.sides) if own == side]
            label = f"In seats {' and '.join(seats)}" if len(seats) > 1 else f"In seat {seats[0]}"
            endings[label][_result_word(match, side)] += 1
        for match in matches:
            if match.reason != self._game.storage.usual_reason:
                endings[f"Ended by {printable(match.reason)}"][_result_word(match, self._side(grade, match))] += 1
        return endings

    def _faults(self, grade: Grade) -> list[FaultShown]:
        alike: dict[str, dict[tuple[str, Database], list[Forfeit]]] = defaultdict(lambda: defaultdict(list))
        for database, forfeits in (
            (self._gauntlet, grade.baseline_faults),
            (self._results.database, grade.tournament_faults),
        ):
            for forfeit in forfeits:
                alike[forfeit.fault.kind][forfeit.fault.message, database].append(forfeit)
        # The kinds take turns, so that a common one does not crowd out a rare one.
        in_turn = _in_turn(of_one_kind.items() for of_one_kind in alike.values())
        shown, room = [], MESSAGES_KEPT
        for (_, database), forfeits in in_turn[:FAULTS_SHOWN]:
            shown.append(self._fault(grade, database, forfeits, room))
            room -= len(shown[-1].messages or "")
        return sorted(shown, key=lambda fault: fault.words)

    def _fault(self, grade: Grade, database: Database, forfeits: list[Forfeit], room: int) -> FaultShown:
        (match, fault), clean = forfeits[0], self._privacy.clean
        rerun = ["arena", "rerun", self._shown_path(database.folder, grade), match.id]
        if fault != match.fault:
            rerun += ["--seat", str(fault.seat)]
        if self._game_file:
            rerun += ["--game", self._shown_path(Path(self._game_file), grade)]
        can_rerun = self._game.storage.can_play_again(match.packed)
        return FaultShown(
            FAULTS[fault.kind],
            clean(fault.message),
            explanation(replace(fault, turn=None, stderr=""), self._game, None),
            printable("\n".join(position_lines(fault, self._game))),
            clean(fault.stderr.strip("\n")),
            "baselines" if database is self._gauntlet else "tournament",
            [each.match.id for each in forfeits],
            printable(shlex.join(rerun)) if can_rerun else None,
            _messages_within(Recording(database, self._game, match.id, fault.seat, {}), room) if can_rerun else None,
        )

    def _shown_path(self, path: Path, grade: Grade) -> str:
        """The path from the working folder, unless it names a rival, as a small tournament's folder does."""
        relative = os.path.relpath(path)
        others = (bot.name for bot in self._results.database.bots.values() if not is_house(bot))
        names = {slug(name)[:12] for name in others if name != grade.entry.name}
        is_telling = any(re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", relative) for name in names)
        return "PATH" if is_telling else relative

    def _replays(self, grade: Grade) -> list[ReplayShown]:
        """The matches to show. They are against baselines only, so that no other student's plays are in the page."""
        choices = [self._by_interest(grade, name, matches) for name, matches in grade.matches.items()]
        if self._game.side_count == 1:  # every baseline has the same matches
            choices = choices[:1]
        return _in_turn(choices)[:REPLAYS]

    def _by_interest(self, grade: Grade, baseline: str, matches: Sequence[StoredMatch]) -> Iterator[ReplayShown]:
        forfeits = [match for match in matches if match.fault and match.fault.turn]
        finished = [match for match in matches if not match.fault]
        has_winners = self._game.side_count == 2 and not self._game.is_ranked_by_score
        chosen = self._wins_and_losses(grade, finished) if has_winners else self._worst_and_best(grade, finished)
        for why, found in {"Your first forfeit": forfeits[:1], **chosen}.items():
            yield from (ReplayShown(why, baseline, match, self._side(grade, match)) for match in found)

    def _wins_and_losses(self, grade: Grade, matches: Sequence[StoredMatch]) -> dict[str, list[StoredMatch]]:
        def lead(match: StoredMatch) -> float:
            side = self._side(grade, match)
            return match.score[side] - match.score[1 - side] if match.score else 0

        def ended(result: float) -> list[StoredMatch]:
            return sorted((match for match in matches if match.won_by(self._side(grade, match)) == result), key=lead)

        losses, draws, wins = ended(0), ended(0.5), ended(1)
        if not self._game.has_margin:
            return {"A loss": losses[:1], "A win": wins[:1], "A draw": draws[:1], "Another loss": losses[1:2]}
        chosen = {"Your heaviest loss": losses[:1], "Your best win": wins[-1:], "A draw": draws[:1]}
        return chosen | {"Your closest loss": losses[1:][-1:], "Your closest win": wins[:-1][:1]}

    def _worst_and_best(self, grade: Grade, matches: Sequence[StoredMatch]) -> dict[str, list[StoredMatch]]:
        def merit(match: StoredMatch) -> tuple[float, float]:
            side = self._side(grade, match)
            score, place = match.score[side] if match.score else 0, match.places[side]
            return (score, -place) if self._game.is_ranked_by_score else (-place, score)

        in_order = sorted(matches, key=merit)
        worst, between, best = in_order[:1], in_order[1:-1], in_order[1:][-1:]
        return {
            "Your worst match": worst,
            "Your best match": best,
            "A middling match": between[len(between) // 2 :][:1],
        }

    def _mistakes(self, grade: Grade, replays: Sequence[ReplayShown]) -> list[Mistake]:
        """The entry's own, the costliest first. A review of the baselines' matches may have found more of them."""
        own = [
            mistake
            for match in dict.fromkeys(replay.match for replay in replays)
            for mistake in kept_mistakes(self._gauntlet, match)
            if match.seats[mistake.seat] == grade.bot
        ]
        return sorted(own, key=lambda mistake: -mistake.loss)

    def _notes(self, grade: Grade, match: StoredMatch) -> Iterator[Remark]:
        """The entry's own, as far as they leave room for the replays."""
        room = REPLAYS_KEPT // (4 * REPLAYS)
        for remark in note_remarks(self._gauntlet, match):
            if match.seats[remark.seat] == grade.bot:
                room -= len(json.dumps(remark))
                if room < 0:
                    return
                yield remark

    def _replays_that_fit(
        self, grade: Grade, replays: Sequence[ReplayShown], mistakes: Sequence[Mistake]
    ) -> dict[str, dict[str, Any]]:
        """What the viewer needs of each, by the match's id."""
        kept, room, wanted = {}, REPLAYS_KEPT, {each.match.id for each in replays}
        for match in (each.match for each in replays):
            key, pages = self._gauntlet.key_of(match.fixture), dict.fromkeys(match.names, "#replays")
            remarks = [mistake.remark() for mistake in mistakes if mistake.match == match.id]
            remarks += self._notes(grade, match)
            fields = replay_fields(match, self._game, key, pages, wanted, self._privacy, remarks)
            if (size := len(json.dumps(fields))) <= room:
                kept[match.id], room = fields, room - size
        for fields in kept.values():
            if fields["mirror"] not in kept:
                fields["mirror"] = None
            fields["rotation"] = [other for other in fields["rotation"] if other in kept]
        return kept


def _in_turn(groups: Iterable[Iterable[T]]) -> list[T]:
    """The first of each group, then the second of each, and so on."""
    return [item for one_of_each in zip_longest(*groups) for item in one_of_each if item is not None]


def _result_words(sides: int) -> list[str]:
    """Every result that a side can have, from the best down."""
    return ["Won", "Drawn", "Lost"] if sides == 2 else [ordinal(place) for place in range(1, sides + 1)]


def _result_word(match: StoredMatch, side: int) -> str:
    if len(match.places) == 2:
        return {1: "Won", 0.5: "Drawn", 0: "Lost"}[match.won_by(side)]
    return ordinal(match.places[side])


def _messages_within(recording: Recording, room: int) -> str | None:
    """In Base64, or None if that takes more than `room` bytes."""
    messages = bytearray()
    for lines in recording.messages():
        messages += lines
        if len(messages) > room // 4 * 3:
            return None
    return base64.b64encode(messages).decode()


def _program(grade: Grade) -> str:
    """How its author would start the bot, where that takes no build."""
    recipe = grade.recipe
    is_plain = recipe and not recipe.build and not any(word.startswith("arena_") for word in recipe.run)
    words = [word for word in (*recipe.run, *grade.entry.args) if word != "-P"] if recipe and is_plain else []
    return printable(shlex.join(words)) or "YOUR-PROGRAM"


class _Viewer(NamedTuple):
    content: str
    styles: str
    scripts: str


def _viewer(templates: Environment, game: HostedGame) -> _Viewer:
    """The report's replay page for this game, with the files that it links to. No bot wrote any of it."""
    bare = DictLoader({"base.html": "{% block head %}{% endblock %}\0{% block content %}{% endblock %}"})
    assert templates.loader
    page = templates.overlay(loader=ChoiceLoader([bare, templates.loader])).get_template("replay.html").render()
    head, _, content = page.partition("\0")
    assets = assets_for(game, templates)
    names = ["site.css", *_ASSET.findall(head)]

    def joined(suffix: str) -> str:
        return "\n".join(assets[f"assets/{name}"]().decode() for name in names if name.endswith(suffix))

    return _Viewer(content, joined(".css"), joined(".js"))
