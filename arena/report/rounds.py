"""The result of a Swiss or a knockout by its own rules, which need not agree with the ratings."""

from __future__ import annotations

from arena.report.terminal import TERMINAL, Printer
from arena.results.rounds import Round, ShownMeeting, rounds_of, swiss_scores
from arena.store.opening import reporting_damage
from arena.store.reader import Database


def print_rounds(database: Database, out: Printer = TERMINAL) -> None:
    with reporting_damage(database.folder):
        rounds = rounds_of(database, replay_of={})
    if rounds and database.settings.format == "knockout":
        _print_knockout(out, rounds)
    elif rounds:
        _print_swiss(out, rounds)


def _print_swiss(out: Printer, rounds: list[Round]) -> None:
    decided = [played for played in rounds if all(meeting.decided_by for meeting in played.meetings)]
    if scores := swiss_scores(decided):
        out.say(f"\nSwiss points after round {len(decided)}", "bold")
        places = {score.points: place for place, score in reversed(list(enumerate(scores, 1)))}
        out.table(
            ["#", "Bot", "Points", "Won", "Drawn", "Lost", "Byes"],
            [[places[s.points], s.name, f"{s.points:.1f}", s.won, s.drawn, s.lost, s.byes] for s in scores],
        )


def _print_knockout(out: Printer, rounds: list[Round]) -> None:
    for played in rounds:
        if meetings := [meeting for meeting in played.meetings if meeting.contenders]:
            out.say(f"\n{played.title}", "bold")
            out.say("\n".join(f"  {_sentence(meeting)}" for meeting in meetings))
    for finalist in rounds[-1].meetings[0].contenders:
        if finalist.won:
            out.say(f"\nWinner: {finalist.name}", "bold")


def _sentence(meeting: ShownMeeting) -> str:
    if len(meeting.contenders) == 1:
        return f"{meeting.contenders[0].name} has a bye"
    first, second = sorted(meeting.contenders, key=lambda contender: not contender.won)
    score = f"{first.wins:.10g}-{second.wins:.10g}"
    if meeting.decided_by is None:
        return f"{first.name} against {second.name}: not decided"
    if not first.counts and not second.counts and meeting.decided_by == "walkover":
        return f"{first.name} and {second.name} are both benched"
    how = {"wins": score, "walkover": "by walkover"}.get(meeting.decided_by, f"on {meeting.decided_by}, after {score}")
    return f"{first.name} beat {second.name} {how}"
