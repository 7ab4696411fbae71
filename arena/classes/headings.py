"""What the headings of a class list mean, in the platforms' exports and in the lists that people make."""

from collections.abc import Mapping, Sequence

from arena.classes.names import squashed

# Each is written as `squashed` gives it. Of two columns for one role, the one that comes first here is taken.
_HEADINGS = {
    "id": """identifier canvasuserid studentid id idnumber studentnumber studentno orgdefinedid sid userid
        matricola matrikelnummer matrikelnr matricula studentnummer numeroetudiant numerodetudiant identifiant
        identificador identificativo identificatie idnummer username login""",
    "name": """fullname name student studentname vollstandigername nomcomplet nombrecompleto nomecompleto
        volledigenaam nomeecognome cognomeenome nominativo nom nombre nome naam""",
    "first": "firstname firstnames givenname givennames forename vorname prenom voornaam",
    "middle": "middlename middlenames tussenvoegsel",
    "last": """lastname surname familyname nachname familienname nomdefamille cognome apellido apellidos sobrenome
        apelido achternaam""",
    "email": """emailaddress email mail emailadresse adressedecourriel courriel direcciondecorreo correo
        indirizzoemail emailadres enderecodeemail""",
    "status": "status statut stato estado",
    "group": "group groupname team gruppe groupe gruppo grupo groep",
    "mark": "grade mark bewertung valutazione note calificacion cijfer nota",
}
_KNOWN = {role: text.split() for role, text in _HEADINGS.items()}
_ANY = {heading for known in _KNOWN.values() for heading in known}
ROLES = tuple(_HEADINGS)
NAME_ROLES = ("first", "middle", "name", "last")


def known_headings(cells: Sequence[str], chosen: Mapping[str, str]) -> int:
    """How many of these cells are headings that mean something, or that the user has named."""
    found = set(map(squashed, cells)) - {""}
    meaningful = _ANY | set(map(squashed, chosen.values()))
    return len(found & meaningful)


def columns_by_heading(headings: Sequence[str]) -> dict[str, int]:
    """The column of each role that has one."""
    plain = [squashed(heading) for heading in headings]
    columns = {}
    for role, known in _KNOWN.items():
        if heading := next((heading for heading in known if heading in plain), None):
            columns[role] = plain.index(heading)
    if {"firstname", "lastname", "username"} <= set(plain):  # Blackboard's download goes by the username
        columns["id"] = plain.index("username")
    if {"id", "sisloginid"} <= set(plain):  # and Canvas's by its own id
        columns["id"] = plain.index("id")
    return columns


def is_known(heading: str) -> bool:
    return squashed(heading) in _ANY
