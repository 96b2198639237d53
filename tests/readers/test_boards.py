"""The files in boards/ that aren't bad-* hold one board, from kalyaninagaraj/Snakes-And-Ladders."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from oddsbase import Die, InputError, snakes_game, snakes_length
from oddsbase.readers.games import load_games
from oddsbase.snakes.rules import Rules

BOARDS = Path(__file__).with_name("boards")
# Every text that is read has the same four jumps.
TEXTS = json.loads(BOARDS.with_name("boards.json").read_text(encoding="utf-8"))


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding=encoding)
        return str(tmp_path / name)

    return write


@pytest.mark.parametrize("path", sorted(BOARDS.glob("[!b]*")), ids=lambda path: path.name)
def test_every_form_gives_the_same_board(path):
    game = snakes_game(path)
    length = snakes_length(game)
    assert (game.board.name, length.min_turns) == (path.stem, 6)
    assert length.mean_turns == approx(54.4735849242718, abs=1e-11)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("bad-backwards.json", "the snake from 12 goes up"),
        ("bad-twice.csv", "line 3: Two jumps begin on 9"),
        ("bad-off-board.csv", "line 2: Square 131 is past the last square.*--size"),
        ("bad-wall.csv", "can't be finished.*50 to 55"),
    ],
)
def test_bad_boards_are_refused(name, message):
    with pytest.raises(InputError, match=message):
        load_games([str(BOARDS / name)], ["classic"], 100)


def test_a_loop_is_legal_unless_jumps_are_chained():
    assert snakes_length(snakes_game(BOARDS / "bad-loop.csv", size=100)).min_turns == 12
    with pytest.raises(InputError, match="10 and 40 lead to each other"):
        snakes_game(BOARDS / "bad-loop.csv", size=100, chained=True)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "to,from\n14,4\n6,16\n"),
        ("a.txt", "4:14\n16:6\n"),
        ("a.csv", "# to,from\n14,4\n6,16\n"),
        ("a.csv", "Board 7, 1952 edition\n\n#,Start square,End square,Note\n1,4,14,a\n2,16,6,b\n"),
        ("a.csv", 'name,from,to\nLadder #1,"4","14"\nSnake #1,16.0,6.0\n'),
        ("a.txt", "Snake: head 16, tail 6\nLADDER FROM 4 TO 14"),
        ("a.txt", "Snake with head at 16 and tail at 6\nLadder with bottom at 4 and top at 14"),
        ("a.js", "// mine\nconst snakes = {16: 6}; // one\nexport const ladders = [[4, 14]];"),
        ("a.csv", 'Size: 10x10\nname,from,to\n"Ladders\nof old",4,14\nb,16,6\n'),
        ("a.csv", "kind,top,bottom\nchute,16,6\nladder,14,4\n"),
        ("a.csv", "Ladders\nbottom,top\n4,14\n\nSnakes\nbottom,top\n6,16\n"),
        ("a.csv", "Ladder,4,14\nSnake,16,6\n"),
        ("a.tsv", "from\tto\n4\t14\n16\t6\n4\t14\n"),
        ("a.md", "| from | to |\n|---|---|\n| 4 | 14 |\n| 16 | 6 |\n"),
        ("a.txt", "from to\n4 14\n16 6"),
        ("a.txt", "# mine\n4 -> 14  # up\n# 5 -> 50\n16 → 6\n"),
        ("a.txt", "Snakes: 1\n- 16 -> 6\nLadders (1)\n- 4 -> 14"),
        ("a.txt", "snakes = {16: 6}\nladders = {4: 14}"),
        ("a.txt", "{4: 14, 16: 6}"),
        ("a.txt", "End square  Start square\n14  4\n6  16"),
        ("a.txt", "Snakes and Ladders from A to Z\n4 14\n16 6"),
        ("a.txt", "Ladders:\n4-14\nSnakes:\n16 to 6\n"),
        ("a.txt", "ladders: 4-14\nsnakes: 16-6\n"),
        ("a.txt", "L 4 14\nS 16 6\n"),
        ("a.txt", "0\n2\n4 14\n16 6\n"),
        ("a.txt", '{"4": 14, "16": 6}'),
        ("a.txt", "size = 100\n[ladders]\n4 = 14\n[snakes]\n16 = 6\n"),
        ("a.json", "[[4, 14], [16, 6]]"),
        ("a.json", '[{"type": "ladder", "from": 4, "to": 14}, {"From": 16, "To": 6.0}]'),
        ("a.json", '{"board": {"rows": 10, "columns": 10, "jumps": {"4": "14", "16": 6}}}'),
        ("a.toml", "[[ladders]]\nbottom = 4\ntop = 14\n[[chutes]]\ntop = 16\nbottom = 6\n"),
        ("a.yaml", "name: mine\nladders:\n  04: 014\nsnakes:\n  - [16, 6]\n"),
    ],
)
def test_boards_as_people_write_them(write, name, text):
    board = snakes_game(write(name, text), size=100).board
    assert board.jumps == ((4, 14), (16, 6))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "", "no snakes or ladders"),
        ("a.txt", "12:30\n4,14\n98,78\n", "line 1.*a time of day"),
        ("a.csv", "from,to\n4,\n", "line 2: `to` is nothing"),
        ("a.csv", "from,to\n4,14.5\n", "line 2.*14.5"),
        ("a.csv", "from,to\n-4,14\n", "line 2.*-4"),
        ("a.csv", "from,to\n#REF!,14\n16,6\n", "line 2.*#REF!"),
        ("a.csv", "from,to\n4,14,16,6\n", "line 2.*more cells"),
        ("a.csv", "from,to\n100,3\n", "line 2: A jump begins on 100"),
        ("a.csv", "from,to\n7,7\n", "line 2: The jump from 7"),
        ("a.csv", "type,from,to\nladder,30,3\n", "line 2: the ladder from 30 goes down"),
        ("a.csv", "top,bottom\n30,3\n", "line 2: can't tell which way"),
        ("a.txt", "4 1b\n16 6\n", "line 1.*is not a jump"),
        ("a.txt", "4 14\n16 -6\n", "line 2.*is not a jump"),
        ("a.txt", "1 4 14\n2 16 6\n", "line 1.*is not a jump"),
        ("a.txt", "4 14 16 6\n", "line 1.*is not a jump"),
        ("a.txt", "3\n4 14\n16 6\n", "line 1.*counts the jumps.*are 2"),
        ("a.txt", "size: 5000\n4 14\n", "line 1.*2,000"),
        ("a.json", '{"9": 31, "9": 2}', "Two jumps begin on 9"),
        ("a.json", '{"snaks": [[16, 6]], "ladders": []}', "'snaks' is no key"),
        ("a.json", '{"start": 1, "end": 100, "snakes": [[16, 6]]}', "'start' is no key"),
        ("a.json", '{"snakes": [{"head": 16}]}', "which way.*head"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.toml", "[snakes]\n16 = 6\n12 = 70\n", "the snake from 12 goes up"),
        ("a.toml", "[snakes]\n16 = 6\n16 = 7\n", "overwrite.*line 3"),
        ("a.toml", "a = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
        ("a.toml", "a." * 50_000 + "a = 1", "nested too deeply"),
        ("a.yaml", "- " * 5000, "nested too deeply"),
        ("a.py", "jumps = {4: 14}\njumps.update(more)", "line 2: a statement isn't data"),
        ("a.yaml", "4: +90", "`to` is '.90'"),
        ("a.py", "jumps = [Jump(4, 14)]", "line 1: 'Jump.4, 14.' isn't data"),
        ("a.txt", "End square Start square\n94 4\n", "line 1.*nor a known header"),
        ("a.csv", "start,length\n4,90\n", "line 1.*nor a known header"),
        ("a.csv", "from,to,end\n4,90,91\n", "which way.*'from', 'to', 'end'"),
        ("a.csv", "type,from,to\nladder,4,90\nTotal,4,90", "line 3"),
        ("Empty.csv", "4,14", "like a built-in"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_wrong_or_ambiguous_is_named(write, name, text, message):
    with pytest.raises(InputError, match=message):
        snakes_game(write(name, text))


PIECES = [*'0149,;\t\n ->#".:{}[]()=', "from", "to", "snake", "size", "²"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_text(text, encoding="utf-8")
    with suppress(InputError):
        jumps = snakes_game(path, size=2000).board.jumps
        assert all(str(begin) in text.replace("²", "2") for begin, _ in jumps)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '[{"head": 16, "tail": 6, "from": 4, "to": 14}]', "which way"),
        ("a.csv", "head,tail,bottom,top\n16,6,4,14\n", "which way"),
        ("a.csv", "Snakes,,Ladders,\nfrom,to,from,to\n6,16,4,14\n", "which way"),
        ("a.csv", "Snake head,Snake tail,Ladder bottom,Ladder top\n16,6,4,14\n", "known header"),
    ],
)
def test_no_jump_of_two_side_by_side_is_lost(write, name, text, message):
    with pytest.raises(InputError, match=message):
        snakes_game(write(name, text))


def test_the_size_comes_from_the_option_then_the_file(write):
    path = write("a.csv", 'Size;"1,000"\r\nfrom;to\r\n9;131\r\n', "utf-16")
    assert snakes_game(path).board.size == 1000
    assert snakes_game(path, size=140).board.size == 140
    games = load_games([path, "milton-bradley", "empty"], ["classic"], 140)
    assert [game.board.size for game in games] == [140, 100, 140]
    with pytest.raises(InputError, match="has 100 squares, not 140"):
        load_games([], [], 140)


@pytest.mark.parametrize(
    "text",
    [
        "4,14\n81,6",
        "Grandma's board, 120 squares\nfrom,to\n4,94",
        "A 12 x 10 board\nfrom,to\n4,94",
        "# size: 120\n4,94",
        "rows = 12\n4,94",
    ],
)
def test_a_size_in_doubt_is_asked_for(write, text):
    with pytest.raises(InputError, match="--size"):
        snakes_game(write("a.csv", text))
    assert snakes_game(write("a.csv", text), size=120).board.size == 120


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("4,82", {}, (100, 100)),
        ("A 10x10 board\nfrom,to\n4,82", {}, (100, 100)),
        ("Size: 120 squares\nfrom,to\n4,14", {}, (120, 120)),
        ("size = 72\ngoal = 68\n72 51", {}, (72, 68)),
        ('{"size": 72, "goal": 68, "snakes": [[72, 51]]}', {"goal": 70}, (72, 70)),
        ("goal = 30\n3 22", {}, (30, 30)),
        ("goal = 80\n97 22", {}, (100, 80)),
    ],
)
def test_the_size_and_the_goal(write, text, options, expected):
    board = snakes_game(write("a.txt", text), **options).board
    assert (board.size, board.goal) == expected


@pytest.mark.parametrize("text", TEXTS["read"], ids=lambda text: text[:40])
def test_one_board_however_it_is_pasted(write, text):
    board = snakes_game(write("a.txt", text), size=100).board
    assert board.jumps == ((6, 27), (19, 58), (35, 9), (71, 30))


@pytest.mark.parametrize("text", TEXTS["refused"], ids=lambda text: text[:40])
def test_a_doubtful_board_is_refused_with_a_remedy(write, text):
    with pytest.raises(InputError, match=r"Write|Keep|Swap|go in a file"):
        snakes_game(write("a.txt", text), size=100)


@pytest.mark.parametrize(
    "path", sorted(BOARDS.with_name("pasted-boards").iterdir()), ids=lambda path: path.name
)
def test_sample_boards(path):
    if line := {"two-counts": 1, "hackerrank": 1, "parallel": 1, "players-start": 10}.get(
        path.stem
    ):
        with pytest.raises(InputError, match=f"line {line}:"):
            snakes_game(path)
        return
    options, mean = {
        "matrix": ({"start": 1}, 12.754237),
        "side-first-6pairs": ({"size": 36}, 17.288653),
    }.get(path.stem, ({}, 37.715403))
    assert snakes_length(snakes_game(path, **options)).mean_turns == approx(mean, abs=1e-6)


def test_a_command_says_what_it_read(cli, write):
    board = write("a.csv", "Grandma's, 1952\nid,from,to\n1,3,22\n2,97,1\n3,11,26\n# 4,20,29\n")
    said = cli("snakes", "length", "--board", board, "--overshoot", "win").err
    assert "passed over line 1 (\"Grandma's 1952\"), line 6 ('# 4 20 29')" in said
    assert "ignored 'id'" in said
    assert "100 squares are assumed" in said
    assert "2 ladders and 1 snake on 100 squares.\nRules modified classic" in said
    assert "assumed" not in cli("snakes", "length", "--board", board, "--size", 99).err


def test_two_files_may_share_a_name_only_if_they_agree(write):
    one, same, other = write("a.csv", "4,94"), write("a.txt", "4 94"), write("b/a.csv", "4,95")
    assert len(load_games([one, same], [], None)) == 5
    with pytest.raises(InputError, match="both be named a"):
        load_games([one, other], [], None)


def test_rules_from_a_file(write):
    text = (
        'base = "Sixes"\nOvershoot = "bounce_rest"\ndie = [1, 1, 6]\nagain = "1, 6"\n'
        'third-six = "cancel"\nenter = 6\nstart = 1\nchained = true\ncube_limit = 8\n'
    )
    assert snakes_game(rules=write("house.toml", text)).rules == Rules(
        name="house",
        overshoot="bounce-rest",
        die=Die.parse("1,1,6"),
        again=(1, 6),
        third_six="cancel",
        enter=(6,),
        start=1,
        chained=True,
        cube_limit=8,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no rules"),
        ('overshot = "win"', "Did you mean overshoot"),
        ('overshoot = "wrap"', "Choose from: stay"),
        ("cube_limit = 48", "power of two"),
        ("again = [7]", "can't show"),
        ("again = true", "list of rolls"),
        ('third_six = "cancel"', "needs a roll that goes again"),
        ("start = 100", "must come before"),
        ("chained = 1", "true or false"),
        ('die = "-1:1,2:1"', "below 0"),
        ("die = 6", "Write d6"),
    ],
)
def test_bad_rules_are_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        snakes_game(rules=write("house.toml", text))
