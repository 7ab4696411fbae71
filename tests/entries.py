"""An entry of each kind that people hand in, as its files by their paths."""

import textwrap
import unicodedata

from scripts import notebook, script, write_zip
from tables import HELLO, ONE_DEAL
from tools import STARTERS

from arena.entrants.check import check_program
from arena.entrants.sources import path_source
from arena.referee.limits import Limits

C, JAVASCRIPT, JAVA, RUST = (STARTERS[language].read_text() for language in ("c", "javascript", "java", "rust"))
BOT = script()
AS_LIBRARY = "def serve():\n" + textwrap.indent(BOT, "    ")
SDK_BOT = (
    "from arena.sdk import run\ndef play(view):\n    return view.legal[0]\nif __name__ == '__main__':\n    run(play)\n"
)
TRAINING = "from {} import play\nif __name__ == '__main__':\n    open('weights', 'w').write('trained')\n"
NOT_THIS = "raise SystemExit('the wrong file ran')\n"
C_LIBRARY = C.replace("int main", "int play")
C_TEST = "int main(void) { return 1; }"
JUNIT = "import org.junit.Test;\npublic class {} {{ @Test public void plays() {{}} }}"
GO = STARTERS["go"].read_text()


def java(name, package=""):
    return (f"package {package};\n" if package else "") + JAVA.replace("class Bot", f"class {name}")


def c_with(before="", start="", each_turn=""):
    """The C starter, with code added at the top, at the start of main, and on each turn."""
    code = C.replace("int main(void) {", f"{before}\nint main(void) {{ {start}")
    return code.replace('if (is(type, "turn")) {', f'if (is(type, "turn")) {{ {each_turn}')


# CI plays these: one of each kind.
COMMON = {
    "main.py importing a helper bot.py": {"main.py": "import bot\nbot.serve()", "bot.py": AS_LIBRARY},
    "bot.py beside a training script": {"bot.py": SDK_BOT, "main.py": TRAINING.format("bot")},
    "agent.py beside a training script": {"agent.py": SDK_BOT, "main.py": TRAINING.format("agent")},
    "agent.py with a helper": {"agent.py": "import utils\n" + BOT, "utils.py": "DEPTH = 1"},
    "a package that imports itself": {
        "README": "",
        "mine/__init__.py": "",
        "mine/agent.py": "from . import utils\n" + BOT,
        "mine/utils.py": "",
        "tests/test_agent.py": BOT,
    },
    "Main.java with a helper Bot.java": {"Main.java": java("Main"), "Bot.java": "class Bot {}"},
    "C with sources in lib and a test": {
        "bot.c": '#include "play.h"\nint main(void) { return play(); }',
        "include/play.h": "int play(void);",
        "lib/play.c": C_LIBRARY,
        "test.c": C_TEST,
    },
    "main.cpp with util.c": {"main.cpp": 'extern "C" int play();\nint main() { return play(); }', "util.c": C_LIBRARY},
    "a notebook": {"mine.ipynb": notebook("# Mine", "%matplotlib inline\n!pip install x\nprint('hi')", SDK_BOT)},
    "C with a comment in Latin-1": {"bot.c": ("// però\n" + C).encode("latin-1")},
    "bot.yml": {"bot.yml": "run: python b.py x", "a.py": BOT, "b.py": script('assert sys.argv[1] == "x"')},
    "a path with backslashes": {"bot.yaml": "run: python src\\a.py\r\n", "src/a.py": BOT},
    "a launcher with CRLF": {
        "bot.yaml": "run: ./run.sh",
        "run.sh": '#!/bin/bash\r\nset -e\r\ncd "$(dirname "$0")"\r\npython3 a.py "$@"\r\n',
        "a.py": BOT,
    },
    "a source file named in bot.yaml": {"bot.yaml": "run: new.c", "new.c": C, "old.c": C + "#error"},
    "a lone Rust file": {"my bot.rs": RUST},
    "asyncio.to_thread": {"a.py": "import asyncio\n" + script("asyncio.run(asyncio.to_thread(int))")},
    "a large local array, and threads with large stacks": {
        "bot.c": c_with(
            "#include <pthread.h>\nstatic void *work(void *x) { volatile char a[6 << 20]; a[0] = 1; return x; }",
            "volatile char big[16 << 20]; big[0] = 1; pthread_t threads[24];"
            "for (int i = 0; i < 24; i++) if (pthread_create(threads + i, 0, work, 0)) return 1;",
        )
    },
}
RARER = {
    "a Maven tree": {
        "pom.xml": "<project/>",
        "src/main/java/it/ada/App.java": java("App", "it.ada").replace(
            "BufferedReader input", 'App.class.getResource("/w.txt").getPath(); it.ada.util.W.f(); BufferedReader input'
        ),
        "src/main/java/it/ada/util/W.java": "package it.ada.util;\npublic class W { public static void f() {} }",
        "src/main/resources/w.txt": "",
        "src/test/java/it/ada/AppTest.java": JUNIT.format("AppTest"),
    },
    "Java with a byte order mark": {"Bot.java": "\ufeff" + JAVA.replace("\n", "\r\n")},
    "a package handed in alone": {"__init__.py": "", "agent.py": "from mybot import utils\n" + BOT, "utils.py": ""},
    "relative imports at the top": {"agent.py": "from . import utils\n" + BOT, "utils.py": ""},
    "the src layout": {
        "pyproject.toml": "",
        "src/mybot/__init__.py": "",
        "src/mybot/main.py": "from mybot.protocol import serve\nserve()",
        "src/mybot/protocol.py": AS_LIBRARY,
    },
    "a folder beside the bot's": {"agents/agent.py": "from common import cards\n" + BOT, "common/cards.py": ""},
    "a bot named like a test": {"test_bot.py": BOT, "utils.py": "if __name__ == '__main__':\n    print(1)"},
    "a launcher that finds its folder": {
        "run.sh": '#!/bin/bash\nHERE="$( cd "$( dirname "${BASH_SOURCE[0]}" )" && pwd )"\n'
        'python3 "$HERE/a.py" \\\n  x\nexit $?\n',
        "a.py": script('assert sys.argv[1] == "x"'),
    },
    "npm start": {"bot.yaml": "run: npm start", "package.json": "{}", "index.js": JAVASCRIPT},
    "Maven in bot.yaml": {"bot.yaml": "build: mvn package\nrun: java -jar target/a.jar", "src/Bot.java": JAVA},
    "a notebook with every magic, beside its data": {
        "a.ipynb": notebook(
            "! pip install x\nfiles = !ls\nprint?\n%time depth = 3",
            "import asyncio\nawait asyncio.sleep(0)",
            "%%writefile strategy.py\nFIRST = 0",
            "from strategy import FIRST\nopen('weights.zip').close(), depth\n" + BOT,
        ),
        "weights.zip": b"PK",
    },
    "C with sources of one name, a self-test and odd strings": {
        "agent.c": 'char *all = "data/*";\nint one(void), play(void);\n\tint main(void) { return one() + play(); }',
        "game/util.c": "int one(void) { return 0; }\n#ifdef SELFTEST\nint main(void) { return 1; }\n#endif",
        "search/util.c": C_LIBRARY,
    },
    "a Java helper named like a test": {
        "Main.java": java("Main").replace("BufferedReader input", "new RankTest(); BufferedReader input"),
        "Bot.java": "class Bot {}",
        "stats/RankTest.java": "class RankTest {}",
    },
    "a decomposed name that a data file spells": {
        "bot.py": script("open(open('index.txt').read()).close()"),
        "index.txt": "pero\u0300.txt",
        "pero\u0300.txt": "",
    },
    "a helper with a self-test": {
        "main.py": "from bot import serve\nserve()",
        "bot.py": AS_LIBRARY + "if __name__ == '__main__':\n    print('all is well')",
    },
    "a bot and a trainer on one helper": {
        "agent.py": "import protocol\nprotocol.serve()",
        "train.py": "import protocol\nprint('trained')",
        "protocol.py": AS_LIBRARY,
    },
    "an old copy further down": {"agent.py": BOT, "utils.py": "", "old/agent.py": NOT_THIS + BOT},
    "the author's own referee": {"agent.py": BOT, "referee.py": "from subprocess import Popen\nprint('ready')"},
    "main.js requiring a helper bot.js": {
        "main.js": 'require("./bot")()',
        "bot.js": f"module.exports = () => {{\n{JAVASCRIPT}\n}}",
    },
    "index.js with modules": {"index.js": 'require("./lib/a")', "lib/a.js": JAVASCRIPT, "util.js": ""},
    "a launcher for Node.js": {"bot.yaml": "run: sh run.sh", "run.sh": "node a.js\r\n", "a.js": JAVASCRIPT},
    "a launcher for Java": {
        "bot.yaml": "build: javac Bot.java\nrun: .\\run.sh",
        "run.sh": "exec java Bot\r\n",
        "Bot.java": JAVA,
    },
    "MyBot.java with a helper and stale classes": {
        "MyBot.java": java("MyBot"),
        "Helper.java": "class Helper {}",
        "MyBot.class": b'\xca\xfe\xba\xbe{"ready":true}',
    },
    "Java with a test beside it": {"Bot.java": JAVA, "BotTest.java": JUNIT.format("BotTest")},
    "a Gradle tree": {
        "gradlew": "#!/bin/sh\nexit 1",
        "gradle/wrapper/gradle-wrapper.jar": b"PK\x05\x06" + bytes(18),
        "app/build.gradle": "",
        "app/src/main/java/module-info.java": "module ada {}",
        "app/src/main/java/ada/Player.java": java("Player", "ada"),
        "app/src/test/java/ada/Check.java": JUNIT.format("Check"),
    },
    "C++ that calls C with no extern": {"main.cpp": "int play();\nint main() { return play(); }", "util.c": C_LIBRARY},
    "C that includes a source": {"agent.c": '#include "util.c"\n' + C, "util.c": "int one(void) { return 1; }"},
    "C in src, with a backup and a binary": {
        "src/main.c": "int play(void);\nint main(void) { return play(); }",
        "src/play.c": C_LIBRARY,
        "old/play.c": "#error",
        "tests/check.c": C_TEST,
        "build/a.out": b'\x7fELF{"ready":true}',
    },
    "a notebook that writes its bot": {"a.ipynb": notebook("%%bash\nls", "%%writefile bot.py\n" + BOT), "w.txt": ""},
    "a Cargo project": {
        "Cargo.toml": '[package]\nname = "ada-bot"\nversion = "0.1.0"\nedition = "2021"',
        "build.rs": "fn main() {}",
        "src/main.rs": RUST + "mod util;",
        "src/util.rs": "",
    },
    "cargo in bot.yaml": {
        "bot.yaml": "build: cd a && cargo build --release\nrun: a/target/release/a",
        "a/Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"',
        "a/src/main.rs": RUST,
    },
    "a lone Go file": {"mine.go": GO},
    "a Go module": {
        "go.mod": "module ada\ngo 1.19",
        "cmd/bot/main.go": GO.replace("import (", 'import (_ "ada/util"'),
        "cmd/bot/main_test.go": "nonsense",
        "util/util.go": "package util",
    },
    "CMake": {
        "bot.yaml": "build: cmake -B build && cmake --build build\nrun: build/b",
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(b)\nadd_executable(b b.c)",
        "b.c": C,
        "build/CMakeCache.txt": "CMAKE_CACHEFILE_DIR:INTERNAL=/home/ada/build",
    },
    "Perl": {
        "mine.pl": '#!/usr/bin/perl\nuse strict; $| = 1;\nwhile (<STDIN>) { print qq({"ready":true}\\n) if /"hello"/;'
        'print "$1\\n" if /"legal":\\[(.*?})/ }'
    },
    "Node.js reading a file in its thread pool": {
        "bot.js": f'require("fs").promises.readFile("bot.js").then(() => {{\n{JAVASCRIPT}\n}})'
    },
    "deep recursion in Python": {
        "a.py": "import functools, sys\nsys.setrecursionlimit(10**6)\n"
        "@functools.cache\ndef down(n):\n    return n and down(n - 1)\ndown(50_000)\n" + BOT
    },
}


def macos_zip(path, files):
    """With accents apart from their letters, in UTF-8 that is not marked as such."""
    names = {name: unicodedata.normalize("NFD", name).encode() for name in files}
    plain = {name: "".join(chr(byte) if byte < 128 else "Q" for byte in raw) for name, raw in names.items()}
    content = write_zip(path, {plain[name]: text for name, text in files.items()}).read_bytes()
    for name, raw in names.items():
        content = content.replace(plain[name].encode(), raw)
    path.write_bytes(content)
    return path


def fault_in_check(workspace, path, limits=Limits()):  # noqa: B008 - it is frozen
    program = workspace.prepare(workspace.enter(path_source(path), max_size=limits.entry_size), limits, HELLO)
    return check_program(workspace.launcher, "mine", program, ONE_DEAL, limits).fault
