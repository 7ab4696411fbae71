"""The routes for programs."""

from typing import IO

from flask import Blueprint, Response, jsonify, request, send_file

from arena.server import submissions
from arena.server.admission import check_admission
from arena.server.backup import backup_of
from arena.server.routes.public import cached
from arena.server.visit import open_to, visit

routes = Blueprint("api", __name__, url_prefix="/api")


@routes.get("/standings")
@open_to("anyone")
def standings() -> Response:
    return cached("standings.json", visit().cache.page("standings.json"))


@routes.get("/me")
@open_to("participant")
def me() -> Response:
    """Refuses as an upload would be refused, so that a program need not send a large file to find out."""
    check_admission(visit().database, visit().contest, "submissions", visit().person, visit().arrived)
    return jsonify(name=visit().person.name, upload_size=visit().contest.upload_size)


def receive_upload() -> int:
    files: list[tuple[str, IO[bytes]]] = [
        (file.filename, file.stream) for file in request.files.getlist("file") if file.filename
    ]
    return submissions.receive(visit().database, visit().contest, visit().person, files, visit().arrived)


@routes.post("/submissions")
@open_to("participant")
def upload() -> tuple[Response, int]:
    return jsonify(id=receive_upload()), 202


@routes.get("/submissions/<int:number>")
@open_to("member")
def submission(number: int) -> Response:
    found = visit().submission(number)
    status = visit().status(found)
    return jsonify(
        id=found.id,
        status=status.word,
        detail=status.sentence,
        needs_organiser=status.needs_organiser,
        log=found.log,
        version=found.version,
        file=found.file_name,
    )


@routes.get("/submissions/<int:number>/source")
@open_to("member")
def source(number: int) -> Response:
    found = visit().submission(number)
    file = found.path(visit().folder).open("rb")
    response = send_file(file, "application/octet-stream", as_attachment=True, download_name=found.file_name)
    response.headers["Cache-Control"] = "no-store"
    return response


@routes.get("/backup")
@open_to("organiser")
def backup() -> Response:
    visit().database.record(visit().person.name, "downloaded a backup")
    headers = {"Content-Disposition": "attachment; filename=backup.zip"}
    return Response(backup_of(visit().folder, visit().contest.file), headers=headers, mimetype="application/zip")
