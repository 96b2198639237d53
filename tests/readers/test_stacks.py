from pathlib import Path

import pytest

from oddsbase import InputError
from oddsbase.readers.stacks import read_players

SAMPLES = sorted(Path(__file__).with_name("stacks").iterdir())


@pytest.fixture
def read(tmp_path):
    def written_and_read(text, encoding="utf-8"):
        (tmp_path / "stacks.txt").write_bytes(text.encode(encoding))
        return read_players(tmp_path / "stacks.txt")

    return written_and_read


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_samples(read, path, encoding):
    names, stacks, *_ = read(path.read_text(), encoding)
    found = dict(zip(names, stacks, strict=True))
    assert found == {"Seat 1": 67_600_000, "Seat 2": 120_400_000, "Seat 3": 326_800_000}


@pytest.mark.parametrize(
    "text",
    [
        "Ann Lee,1500\nBo,12500\n",
        "Ann Lee,1,500\nBo,12,500\n",
        'Ann Lee,"1,500"\nBo,"12,500"\n',
        "name,chips\nAnn Lee,1,500\nBo,12,500\n",
        "Chip counts\n\nAnn Lee 1,500\nBo 12.5k\n",
        "player stack\nAnn Lee 1500\nBo 12500\n",
        "1. Ann Lee - 1,500\n2. Bo - 12,500\n",
        "Final table 2019\nBlinds: 100/200\nAnn Lee: 1 500\nBo = 12 500\nTotal: 14,000\n",
        "Ann Lee: 1,500 (15 BB)\nBo: 12,500 (125 BB)\n",
        "Seat 1: Ann Lee (1500 in chips)\nSeat 4: Bo (12500 in chips)\n",
        "1\tAnn Lee\t1,500\n2\tBo\t12,500\n",
        "Spieler;Punkte\nAnn Lee;1.500\nBo;12.500\n",
        "Chips;Name;Bounty\n1.500;Ann Lee;5\n12.500;Bo;10\n14.000;;15\n",
        "| Player | Stack |\n|---|---:|\n| Ann Lee | 1,500 |\n| Bo | 12,500 |\n",
        "Rank  Player   Chip count  BB\n1     Ann Lee  1,500  15\n2     Bo       12,500  125",
        "Final table 2019\nAnn Lee 1500\nBo 12500\n",
        "1,Ann Lee,1500\n2,Bo,12500\n",
        "Ann Lee: 1,500, Bo: 12.5k\n",
        "Ann Lee 1,500 (15 bb)\nBo 12,500 (125 bb)\n",
        "Blinds: 50/100\nAnte: 10\nAnn Lee: 1500\nBo: 12500\nTotal: 14000\nAverage: 7000\n",
        "Chips\nPlace,Player,Chips\n1,Ann Lee,1500\n2,Bo,12500\nTotal,,14000\nSaved at the break\n",
        '{"Ann Lee": 1500, "Bo": "12.5k"}',
        '{"players": [{"name": "Ann Lee", "chips": 1500}, {"name": "Bo", "chips": 12500.0}]}',
    ],
)
def test_other_layouts(read, text):
    assert read(text)[:2] == (["Ann Lee", "Bo"], [1500, 12_500])


@pytest.mark.parametrize("label", ["Summe", "All players", "Total (2 players)", "Total stack:"])
def test_a_total_is_not_a_player(read, label):
    assert read(f"player,stack\nAnn,1\nBo,3\n{label},4\n").names == ["Ann", "Bo"]


def test_a_player_is_not_a_note(read):
    text = "player,stack\nAnte,1\nTournament Shark,3\nBo,5\nAverage,3\n"
    assert read(text).names == ["Ante", "Tournament Shark", "Bo"]


def test_a_column_for_each_player(read):
    assert read("Ann,Bo,Cy\n5,3,1\n")[:2] == (["Ann", "Bo", "Cy"], [5, 3, 1])


@pytest.mark.parametrize(
    "text", ["1,500\n12,500\n", "stack\n1,500\n12,500", "1500 12500", "1500,12500", "[1500, 12500]"]
)
def test_stacks_without_names(read, text):
    assert read(text)[:2] == (None, [1500, 12_500])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "fewer than two"),
        ("player,stack\n", "fewer than two"),
        ("player,stack\nAnn,\nBo,5\nCy,7\n", "line 2 has no stack"),
        ("player,stack\nAnn,4\nBo,5\nCy,\n", "line 4 has no stack"),
        ("Ann: 67.6X\nBo: 5\nCy: 7\n", "line 1: '67.6X' is not a stack"),
        ("Ann: 6\nBo: lots\nCy: 7\n", "line 2: can't read 'Bo: lots' as a player"),
        ("Ann: 6\nBo: -5\n", "negative"),
        ("Ann: 1.500\nBo: 900\n", "ambiguous"),
        ("Ann: 6\nBo: 5\nTotal: 20\n", "add up to 11"),
        ("Ann\t6\t60\nBo\t5\t50\n", "which column"),
        ("Ann,6,60\nBo,5,50\n", "which column"),
        ("Ann 12 500\nBo 3 200\n", "where the names end"),
        ("player,stack,stack\nAnn,1,2\nBo,3,4\n", "two columns"),
        ("player,stack\nAnn,1,2\nBo,3\n", "more cells"),
    ],
)
def test_refusals(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
