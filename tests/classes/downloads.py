"""A made-up class, and its work as each platform's download names it."""

import io
import itertools
import re
import unicodedata
import zipfile
from pathlib import Path
from typing import NamedTuple

import yaml
from scripts import script

PLATFORMS = ("moodle", "canvas", "blackboard", "brightspace", "gradescope")
DUE = "2027-03-01 18:00"
CRASH = "raise ValueError('only Ulrike wrote this')"


class Pupil(NamedTuple):
    name: str
    number: int
    files: dict
    late: bool = False
    plays: bool = True
    has_uploaded_before: bool = False
    online_text: str = ""

    @property
    def login(self):
        letters = unicodedata.normalize("NFKD", self.name).encode("ascii", "ignore").decode()
        return f"{re.sub('[^a-z]+', '-', letters.lower()).strip('-') or 'x'}{self.number}"

    def id_on(self, platform):
        return {"gradescope": f"0{self.number}", "blackboard": f"s_{self.number}"}.get(platform, str(self.number))


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def files_in(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_text(errors="replace") for path in paths}


def bot(choice=0):
    return script(f"reply = legal[{choice} % len(legal)]")


def with_helper(choice):
    return {"main.py": "import tactics\n" + script("reply = tactics.pick(legal)"), "tactics.py": helper(choice)}


def helper(choice):
    return f"def pick(legal):\n    return legal[{choice} % len(legal)]\n"


def messy_class(size):
    """The first 14 hand in the usual mess. The others take turns at the common forms."""
    pupils = [
        Pupil("Niccolò D'Amico", 101, with_helper(1), has_uploaded_before=True),
        Pupil("María José Peña", 102, {"bot.py": bot(2)}, late=True, online_text="Sorry that it is late"),
        Pupil("María José Peña", 103, {"hw.zip": zipped({"hw/src/agent.py": bot(3), "__MACOSX/._x": ""})}),
        Pupil("王小明", 104, {"bot.py": bot(4), "bot.yaml": "name: greedy\nrun: python bot.py\n"}),
        Pupil("Ulrike Groß", 105, {"bot.py": script(f"if len(legal) == 2: {CRASH}")}),
        Pupil("Oluwaseun Bello", 106, {"bot.py": "def play(:\n"}, plays=False),
        Pupil("Priyanka Rao", 107, {"report.pdf": b"%PDF-1.7"}, plays=False),
        Pupil("Tadeusz Wójcik", 108, {"bot.zip": zipped({"bot.py": bot()})[:60]}, plays=False),
        Pupil("Ingrid Åkesson", 109, {}, plays=False, online_text="I could not finish"),
        Pupil("Farouk Mansour", 110, {"mine.py": bot(10), "README.md": "By Farouk"}),
        Pupil("Gwendolyn Pryce", 111, {"copy.py": bot(10), "README.md": "By Gwendolyn"}),
        Pupil("Hyeon-woo Baek", 112, {"code.zip": zipped(with_helper(12)), "plot.py": "print(1)", "notes.pdf": b"%"}),
        Pupil("=SUM(A1) Lindqvist", 113, {"a.zip": zipped({"b.zip": zipped({"bot.py": bot(13)})})}),
        Pupil("Zsófia Németh", 114, {"bot.rar": b"Rar!\x1a\x07"}, plays=False, late=True),
    ]
    names = itertools.product(("Aurélie", "Bastian", "Çağla", "Dmitri", "Eszter", "Fionn"), _SURNAMES)
    for number, (first, last) in zip(range(115, 101 + size), names, strict=False):
        forms = ({"bot.py": bot(number)}, with_helper(number), {"bot.zip": zipped(with_helper(number))})
        pupils.append(Pupil(f"{first} {last}", number, forms[number % 3], number % 7 == 0, True, number % 4 == 0))
    return pupils[:size]


_SURNAMES = ("O'Shaughnessy", "van der Meulen", "Nguyễn", "Kowalczyk", "Þórsson", "Abd al-Karim", "Müller", "Ito")


def moodle(pupil):
    prefix = f"{pupil.name}_{pupil.number}_assignsubmission"
    files = {f"{prefix}_file/{name}": content for name, content in pupil.files.items()}
    return files | ({f"{prefix}_onlinetext/onlinetext.html": pupil.online_text} if pupil.online_text else {})


def canvas(pupil):
    first, _, last = pupil.name.partition(" ")
    prefix = re.sub(r"\W", "", f"{(last + first).lower()}{'_LATE' * pupil.late}_{pupil.number}")
    files = {
        f"{prefix}_{pupil.number}{upload}_{name.replace('.', '-1.') if pupil.has_uploaded_before else name}": content
        for upload, (name, content) in enumerate(pupil.files.items(), 1000)
    }
    return files or {f"{prefix}_text.html": pupil.online_text}


def blackboard(pupil, time=None):
    time = time or ("2027-03-02-09-15-00" if pupil.late else "2027-03-01-17-59-00")
    prefix = f"Bot_contest 2_s_{pupil.number}_attempt_{time}"
    stored = {name: f"{prefix}_{name.replace(' ', '20')}" for name in pupil.files}
    receipt = (
        f"Name: {pupil.name} (s_{pupil.number})\nAssignment: Bot_contest 2\nDate Submitted: {time}\n\n"
        f"Submission Field:\n{pupil.online_text}\n\nFiles:\n"
    ) + "".join(f"\tOriginal filename: {name}\n\tFilename: {stored[name]}\n\n" for name in pupil.files)
    return {f"{prefix}.txt": receipt} | {stored[name]: content for name, content in pupil.files.items()}


def brightspace(pupil, time=None):
    time = time or ("Mar 2, 2027 915 AM" if pupil.late else "Mar 1, 2027 559 PM")
    prefix = f"{pupil.number}-7001 - {pupil.name} - {time}"
    files = {f"{prefix}/{name}": content for name, content in pupil.files.items()}
    return (files or {f"{prefix}/.keep": ""}) | {"index.html": "<html></html>"}


def gradescope(teams):
    """`teams` has the members behind each submission's number. The first one's files were handed in."""
    files, metadata = {}, {}
    for number, members in teams.items():
        own = members[0].files or {".keep": ""}
        files |= {f"assignment_7_export/submission_{number}/{name}": content for name, content in own.items()}
        metadata[f"submission_{number}"] = {
            ":submitters": [
                {":name": each.name, ":sid": each.id_on("gradescope"), ":email": f"{each.login}@example.edu"}
                for each in members
            ],
            ":created_at": f"2027-03-0{'2 09:15' if members[0].late else '1 17:59'}:00.123456000 Z",
            ":results": {"tests": [{"name": "compiles", "output": "name: nobody"}], "leaderboard": []},
            ":history": [{":submitters": [], ":created_at": "2027-02-01 10:00:00.000000000 Z", ":id": 1}],
        }
    return files | {"assignment_7_export/submission_metadata.yml": yaml.safe_dump(metadata, allow_unicode=True)}


def download(platform, pupils):
    """Its files by their paths."""
    if platform == "gradescope":
        return gradescope({5000 + pupil.number: [pupil] for pupil in pupils})
    return {path: content for pupil in pupils for path, content in globals()[platform](pupil).items()}


def class_list(platform, pupils):
    def rows():
        for pupil in pupils:
            first, _, last = pupil.name.partition(" ")
            status = "Submitted for grading" + " - 15 hours late" * pupil.late
            yield {
                "moodle": (f"Participant {pupil.number}", pupil.name, status),
                "canvas": (pupil.name, pupil.number, "A"),
                "blackboard": (last, first, f"s_{pupil.number}"),
                "brightspace": (f"#9{pupil.number}", last, first, "#"),
                "gradescope": (first, last, pupil.id_on(platform), f"{pupil.login}@example.edu"),
            }[platform]

    headings = {
        "moodle": "Identifier,Full name,Status",
        "canvas": "Student,ID,Section\n    Points Possible,,",
        "blackboard": "Last Name,First Name,Username",
        "brightspace": "OrgDefinedId,Last Name,First Name,End-of-Line Indicator",
        "gradescope": "First Name,Last Name,SID,Email",
    }[platform]
    return "\n".join([headings, *(",".join(f'"{cell}"' for cell in row) for row in rows()), ""])


def listing(text, encoding="utf-8"):
    """Write a class list, and give the flag for it."""
    Path("class.csv").write_bytes(text.encode(encoding))
    return "--class-list", "class.csv"
