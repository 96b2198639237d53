"""Boards and chip counts as they are pasted from programs, news pages and poker sites.

In pasted.json, every board that is read is one board, and every list has the same three stacks.
"""

import json
from pathlib import Path

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from oddsbase import InputError, snakes_game, snakes_length
from oddsbase.readers.prizes import read_prizes
from oddsbase.readers.stacks import read_players, typed_players
from oddsbase.readers.text import read_text

HERE = Path(__file__).parent
PASTED = json.loads((HERE / "pasted.json").read_text(encoding="utf-8"))
BOARDS, STACKS = HERE / "pasted-boards", HERE / "pasted-stacks"
JUMPS = ((6, 27), (19, 58), (35, 9), (71, 30))
CHIPS = [1_250_000, 830_000, 415_000]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pasted")

    def save(text, encoding="utf-8"):
        (folder / "pasted.txt").write_bytes(text.encode(encoding))
        return folder / "pasted.txt"

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for line, row in rows.items():
                    sheet.write_row(line - 1, 1, row)
        return tmp_path / "book.xlsx"

    return save


def short(text):
    return text[:40]


@pytest.mark.parametrize("text", PASTED["boards"]["read"], ids=short)
def test_one_board_however_it_is_pasted(saved, text):
    board = snakes_game(saved(text)).board
    assert (board.size, board.jumps) == (100, JUMPS)


@pytest.mark.parametrize("text", PASTED["boards"]["refused"], ids=short)
def test_a_doubtful_board_is_refused_with_a_remedy(saved, text):
    with pytest.raises(InputError, match=r"(?i)write|give|keep|paste|put|go in|correct"):
        snakes_game(saved(text))


@pytest.mark.parametrize("path", sorted(BOARDS.iterdir()), ids=lambda path: path.name)
def test_sample_boards(cli, path):
    if path.stem == "two-counts":
        assert "line 1: 3 4 is ambiguous" in cli.refused("snakes", "length", "--board", path)
        return
    options, mean = {
        "matrix": ({"start": 1}, 12.754237),
        "side-first-6pairs": ({"size": 36}, 17.288653),
    }.get(path.stem, ({}, 37.715403))
    assert snakes_length(snakes_game(path, **options)).mean_turns == approx(mean, abs=1e-6)


def test_a_command_says_what_it_read(cli, saved):
    text = "Grandma's, 1952\nid,from,to\n1,3,22\n2,27,1\n3,11,26\n# 4,20,29\n"
    said = cli("snakes", "length", "--board", saved(text), "--overshoot", "win").err
    assert "passed over line 1 (\"Grandma's, 1952\"), line 6 ('# 4,20,29')" in said
    assert "ignored 'id'" in said
    assert "100 squares are assumed" in said
    assert "2 ladders and 1 snake on 100 squares.\nRules modified classic" in said
    assert "assumed" not in cli("snakes", "length", "--board", saved(text), "--size", 30).err


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("size = 72\ngoal = 68\n72 51", {}, (72, 68)),
        ('{"size": 72, "goal": 68, "snakes": [[72, 51]]}', {"goal": 70}, (72, 70)),
        ("goal = 30\n3 22", {}, (30, 30)),
        ("goal = 80\n97 22", {}, (100, 80)),
    ],
)
def test_the_goal(saved, text, options, expected):
    board = snakes_game(saved(text), **options).board
    assert (board.size, board.goal) == expected


@pytest.mark.parametrize("text", PASTED["stacks"]["read"], ids=short)
def test_one_table_however_it_is_pasted(saved, text):
    assert read_players(saved(text))[:2] == (["Ann Lee", "Bo", "Cy"], CHIPS)


@pytest.mark.parametrize("text", PASTED["stacks"]["oddly_named"], ids=short)
def test_no_name_is_too_odd(saved, text):
    assert read_players(saved(text)).stacks == CHIPS


@pytest.mark.parametrize("text", PASTED["stacks"]["refused"], ids=short)
def test_a_doubtful_list_is_refused_with_a_remedy(saved, text):
    with pytest.raises(InputError, match=r"(?i)write|give|keep|check"):
        read_players(saved(text))


@given(st.lists(st.text("Ab1 #$-.(:=", min_size=1).filter(str.strip), min_size=3, max_size=3))
@pytest.mark.slow
def test_under_a_header_every_row_is_a_player(saved, names):
    rows = "".join(f"{name},{chips}\n" for name, chips in zip(names, CHIPS, strict=True))
    assert read_players(saved(f"player,stack\n{rows}")).stacks == CHIPS


@pytest.mark.parametrize("path", sorted(STACKS.iterdir()), ids=lambda path: path.name)
def test_sample_lists(path):
    if path.stem == "typo-million":
        with pytest.raises(InputError, match="line 4: The stack '415,00' doesn't fit"):
            read_players(path)
        return
    players = read_players(path)
    assert players.stacks == ([1430, 370, 2200] if path.stem == "888" else CHIPS)
    assert all(name[0].isalnum() for name in players.names)


def test_payouts_beside_the_counts_are_the_prizes():
    prizes = read_players(STACKS / "counts-then-payouts.txt").prizes
    assert prizes == ([50_000, 30_000, 20_000], False)


def test_what_is_not_a_stack_is_named(saved, capsys):
    read_players(saved("Day 3\nplayer,seat,stack,bounty\nAnn,1,5,20\nBo,2,3,10\nTotal,,8,30\n"))
    said = capsys.readouterr().err
    assert "passed over line 1 ('Day 3'), line 5 ('Total,,8,30')" in said
    assert "ignored 'bounty', 'seat'. Bounties would change a deal." in said


def test_a_player_who_may_be_a_title_is_pointed_out(saved, capsys):
    assert len(read_players(saved("Mystery Millions 250k\nAnn 9,000\nBo 8,000")).stacks) == 3
    assert "Line 1, 'Mystery Millions', is read as a player" in capsys.readouterr().err


def test_a_header_may_give_the_unit(saved):
    assert read_players(saved("Name,Chips (000s)\nAnn,1250\nBo,830\nCy,415")).stacks == CHIPS
    assert read_players(saved("Name,Stack (BB)\nAnn,45\nBo,12")).in_chips(2).stacks == [90, 24]


def test_a_big_blind_is_one_bet():
    assert typed_players(["45bb", "12.5bb"]).in_chips(2000).stacks == [90_000, 25_000]
    assert typed_players(["45", "12"]).in_chips(2000).stacks == [45, 12]


@pytest.mark.parametrize(
    "text",
    [
        "Place;Prize\n1;5.000\n2;1.000\n3;1.000\nTotal;7.000",
        "place,prize\n1,5,000\n2-3,1,000",
        "1,5000\n2,1000\n3,1000",
        "Sunday event 2024\nPrize pool: $7,000\nWinner: $5,000\n2nd to 3rd: $1,000 each",
        "5000\n2 x 1000\n",
    ],
)
def test_prizes_from_a_file(saved, text):
    assert read_prizes(str(saved(text))).amounts == [5000, 1000, 1000]


@pytest.mark.parametrize("text", ["", "place\n1\n2\n3", "500\nTBA\n200", "500\n3OO\n200"])
def test_a_doubtful_file_of_prizes_is_refused(saved, text):
    with pytest.raises(InputError, match="Write a line for each"):
        read_prizes(str(saved(text)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("50\n30\n20\n100", "the sum of the others"),
        ("Place,Prize,Place,Prize\n1,5,2,3", "two columns"),
    ],
)
def test_no_prize_is_added_or_lost(saved, text, cause):
    with pytest.raises(InputError, match=cause):
        read_prizes(str(saved(text)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("text", ["José: 5\nZoë: 3", "Seat 1: Ann (€1,250.00 in chips) DEALER"])
def test_encodings(saved, text, encoding):
    assert read_text(saved(text, encoding)) == text


@pytest.mark.slow
def test_workbooks(workbook, capsys):
    rows = {2: ["Final table"], 4: ["Player", "Chips"], 5: [777, 1_250_000], 6: ["Bo", 1.125]}
    assert read_players(workbook(Counts=rows, Notes={1: [5]}))[:2] == (
        ["777", "Bo"],
        [1_250_000, 1.125],
    )
    assert "read the sheet 'Counts', and passed over 'Notes'" in capsys.readouterr().err
    with pytest.raises(InputError, match="line 7: 'lots' is not a stack"):
        read_players(workbook(Counts=rows | {7: ["Cy", "lots"]}))
    two = workbook(Snakes={1: JUMPS[2], 2: JUMPS[3]}, Ladders={1: JUMPS[0], 2: JUMPS[1]})
    assert snakes_game(two).board.jumps == JUMPS
    assert read_prizes(str(workbook(Pay={1: ["Prize"], 2: [60], 3: [40]}))).amounts == [60, 40]
    with pytest.raises(InputError, match="past a workbook's limits"):
        read_players(workbook(Far={1: [1], 1_000_000: [None] * 99 + [1]}))
