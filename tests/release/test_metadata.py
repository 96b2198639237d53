import json
import shutil
import zipfile
from datetime import date
from pathlib import Path

import frictionless
import pytest
import yaml
from cffconvert import Citation
from huggingface_hub import DatasetCard

import oddsbase
from oddsbase.dataset.checks import checker
from oddsbase.dataset.manifest import Manifest
from oddsbase.files import sha256_of
from oddsbase.release.edition import Credits, Edition
from oddsbase.release.metadata import _LISTED_LICENCES, citation_file, dataset_card
from oddsbase.ruin.rules import MODELS
from oddsbase.snakes.rules import PRESETS
from oddsbase.tables.registry import all_tables

pytestmark = pytest.mark.slow
EXACT = ["--max-total", 9]
# Its first and last keys look like a tower table's.
PLUGIN = """
import polars as pl
from oddsbase.plugin import Column, Table, Whole

key = Column("name", "string", "A."), *(Column(n, "integer", "B.") for n in ("total", "stack_1"))
values = (Column("up", "boolean", "C.", nullable=True),)
rows = {"name": "it's", "total": [1, 2, 3], "stack_1": [1, -5, 3], "up": [True, None, False]}
FLAGS = Table("flags", "Flags.", "Exact.", key, values, Whole("3", 3), lambda _: pl.DataFrame(rows))
"""


def record(path):
    return json.loads(Path(path).read_text())


def errors(version):
    return {row["table_name"]: row for row in record(f"{version}/release.json")["errors"]}


def test_the_citation_is_valid_and_holds_the_credits(site):
    text = (site / "v1/CITATION.cff").read_text()
    Citation(text).validate()
    citation = yaml.safe_load(text)
    assert (citation["title"], citation["doi"]) == ('Odds <i>& "ends"', "10.5555/test")
    assert (citation["authors"], citation["license"]) == ([{"name": "Test Lab: <b>"}], "CC-BY-4.0")


def test_the_dataset_card_has_a_configuration_for_each_table(site):
    card = DatasetCard((site / "v1/README.md").read_text())
    assert card.data.license == "cc-by-4.0" and "<i>" not in card.text
    patterns = {c["config_name"]: c["data_files"][0]["path"] for c in card.data.configs}
    assert patterns.keys() == all_tables().keys()
    assert all(list((site / "v1").glob(pattern)) for pattern in patterns.values())


def test_the_data_package_is_valid(site):
    descriptor = site / "v1/datapackage.json"
    report = frictionless.validate(str(descriptor), limit_rows=50)
    assert report.valid, report.flatten(["message"])[:3]
    resources = json.loads(descriptor.read_text())["resources"]
    assert len(report.tasks) == len(resources) > len(all_tables())
    assert all(r["hash"] == f"sha256:{sha256_of(site / 'v1' / r['path'])}" for r in resources)


def test_no_credit_is_invented(cli, grow):
    grow("dice")
    assert "names nobody" in cli("publish", "site").err
    Citation(text := Path("site/v1/CITATION.cff").read_text()).validate()
    citation = yaml.safe_load(text)
    assert (citation["license"], citation["authors"]) == ("CC0-1.0", [{"name": "anonymous"}])
    assert not {"doi", "url"} & citation.keys()
    assert frictionless.validate("site/v1/datapackage.json").valid


def test_the_data_package_names_its_profile_and_a_standard_dialect(site):
    package = record(site / "v1/datapackage.json")
    assert package["$schema"] == "https://datapackage.org/profiles/2.0/datapackage.json"
    dialects = [r["dialect"] for r in package["resources"] if r["format"] == "csv"]
    assert dialects and all(
        dialect == {"delimiter": ",", "doubleQuote": True} for dialect in dialects
    )


def test_croissant_is_valid_and_loads_the_rows(site, caplog):
    import mlcroissant

    dataset = mlcroissant.Dataset(site / "v1/croissant.json")
    assert not dataset.metadata.issues.errors and "not standard" not in caplog.text
    assert {table.id for table in dataset.metadata.record_sets} == all_tables().keys()
    rows = [row["snakes_squares/mean_turns"] for row in dataset.records("snakes_squares")]
    assert sorted(rows) == sorted(oddsbase.scan("snakes_squares", site).collect()["mean_turns"])
    files = [f for f in record(site / "v1/croissant.json")["distribution"] if "sha256" in f]
    assert all(sha256_of(site / "v1" / file["contentUrl"]) == file["sha256"] for file in files)


def test_croissant_loads_from_the_releases_address(cli, build, grow, serve, tmp_path, monkeypatch):
    import mlcroissant

    monkeypatch.setattr("mlcroissant._src.core.constants.DOWNLOAD_PATH", tmp_path / "downloads")
    url = serve("site").url
    Path("oddsbase.toml").write_text(f"address = '{url}'")
    build(30, "--publish", "site", "--no-prove", only=["tower3", "bets"])
    dataset = mlcroissant.Dataset(f"{url}/v1/croissant.json")
    assert dataset.metadata.url == f"{url}/v1/" and dataset.metadata.creators
    counts = {each.id: len(list(dataset.records(each.id))) for each in dataset.metadata.record_sets}
    assert counts.pop("bets") == 66 and len(counts) > 1
    assert sum(counts.values()) == len(oddsbase.scan("tower3").collect())


def test_every_licence_gives_a_valid_citation_and_card():
    from cffconvert import root

    schema = record(Path(root.get_package_root(), "schemas/1.2.0/schema.json"))
    assert _LISTED_LICENCES.keys() <= set(schema["definitions"]["license-enum"]["enum"])
    nothing = checker.CheckResult([], [], {}, {}, [])
    for licence, on_hub in [
        ("ODbL-1.0", "odbl"),
        ("OGL-UK-3.0", "other"),
        ("Unicode-3.0", "other"),
    ]:
        credits = Credits("Odds", None, licence, None, None, None)
        edition = Edition("v1", date.today(), credits, Manifest(), nothing, [], None)
        Citation(citation := citation_file(edition)).validate()
        card = DatasetCard(dataset_card(edition)).data
        assert licence in citation and card.license == on_hub
        if on_hub == "other":
            assert card.license_name == licence.lower() and licence in card.license_link


def test_search_engines_and_bibtex_get_the_credits(site):
    page = (site / "index.html").read_text()
    markup = json.loads(page.partition('application/ld+json">')[2].partition("</script>")[0])
    assert (markup["@type"], markup["name"]) == ("Dataset", 'Odds <i>& "ends"')
    assert markup["identifier"] == "https://doi.org/10.5555/test" and "CC-BY" in markup["license"]
    assert r"Odds \textless{}i\textgreater{}\&" in record(site / "v1/croissant.json")["citeAs"]


@pytest.mark.parametrize("name", ["README.md", "DICTIONARY.md"])
def test_every_model_and_rule_set_is_defined(site, name):
    rows = [line.split(" | ") for line in (site / "v1" / name).read_text().splitlines()]
    terms = {row[0].strip("| *"): row[2] for row in rows if row[1:2] in (["model"], ["rule set"])}
    models = oddsbase.scan("tower3_variants", site).collect()["model"].unique()
    for game in *(MODELS[model] for model in models), *PRESETS.values():
        assert terms[game.name].startswith(game.description[:40])


def test_a_version_says_what_changed(cli, grow):
    grow("tower3_exact", "dice", options=[*EXACT, "--publish", "site"])
    assert "Changes" not in Path("site/v1/README.md").read_text()
    Path("oddsbase.toml").write_text("creator = 'Test Lab'")
    grow("tower3_exact", "bets", options=["--max-total", 10, "--data", "new", "--publish", "site"])
    assert record("site/v2/release.json")["changes"] == [
        "bets is new: 5 games; 66 rows.",
        "dice is gone.",
        "tower3_exact now covers totals 3 to 10, where it covered totals 3 to 9.",
        "tower3_exact has 31 rows, where it had 23.",
        "The credits changed: creator.",
    ]
    for name in "README.md", "DICTIONARY.md":
        assert "since v1\n\n- bets is new" in Path("site/v2", name).read_text()


def test_each_tables_proved_error_is_stated(site):
    tower = errors(site / "v1")["tower3"]
    assert 0 < tower["proved_error"] <= tower["claimed_error"]
    for name in "DICTIONARY.md", "README.md", "croissant.json", "datapackage.json", "index.html":
        text = (site / "v1" / name).read_text()
        assert f"Proved within {tower['proved_error']:g}, relative" in text, name
        assert "no-prove" not in text


def test_a_file_is_proved_once_unless_its_record_is_damaged(cli, grow, monkeypatch):
    proved, real = [], checker.check_file

    def check_file(folder, file, table, depth):
        proved.extend([file] * (depth == "proof"))
        return real(folder, file, table, depth)

    monkeypatch.setattr(checker, "check_file", check_file)
    grow("tower3_exact", options=[*EXACT, "--publish", "site", "--no-prove"])
    assert not proved and errors("site/v1")["tower3_exact"]["proved_error"] is None
    assert "published with --no-prove" in Path("site/v1/DICTIONARY.md").read_text()
    assert "v1 isn't proved" in cli("publish", "site").err
    for options in ["--force"], ["--force", "--keep", 1]:
        cli.rows("publish", "site", *options)
        assert len(proved) == 1
    assert errors("site/v3")["tower3_exact"]["proved_error"] == 0
    with Path("site/v3/proofs.json").open("a") as records:
        records.write(" ")
    cli.rows("publish", "site")
    assert len(proved) == 2


def test_a_failed_proof_publishes_nothing(cli, grow, monkeypatch):
    def fail(folder, file, table, depth):
        return checker.Report(file, "its accuracy isn't proved" if depth == "proof" else None)

    grow("tower3_exact", options=EXACT)
    monkeypatch.setattr(checker, "check_file", fail)
    assert "--no-prove" in cli.refused("publish", "site", code=1)
    assert not Path("site").exists()


def test_a_plugins_table_is_published_from_its_manifest_alone(cli, grow, serve):
    Path("mine.py").write_text(PLUGIN)
    grow("flags", options=["--plugin", "mine.py"])
    assert "needs their --plugin" in cli("publish", "site").err
    assert "without its plugin" in Path("site/v1/DICTIONARY.md").read_text()
    url = serve("site").url
    rows = cli.rows("sql", "FROM flags WHERE stack_1 = -5", "--data", url)
    assert rows == [{"name": "it's", "total": 2, "stack_1": -5, "up": None}]
    for place in url, next(Path("site/v1/flags").iterdir()):
        assert cli("verify", "--data", place).code == 0


def test_a_release_of_format_1_still_serves_and_takes_a_new_version(cli, grow):
    """The zip is a site as commit 3a88391 published it."""
    archive = shutil.copy(Path(__file__).with_name("format-1.zip"), ".")
    zipfile.ZipFile(archive).extractall()
    for place in "site", archive:
        assert cli("verify", "--data", place).code == 0
        assert cli.rows("sql", "SELECT count(*) AS n FROM tower3_exact", "--data", place) == [
            {"n": 23}
        ]
    cli.rows("fetch", archive)
    assert not cli.rows("publish", "site")[0]["changed"]
    grow("bets", options=["--publish", "site"])
    assert record("site/v2/release.json")["changes"][0].startswith("bets is new")
    assert errors("site/v2")["tower3_exact"]["proved_error"] == 0
    assert cli("verify", "--data", "site").code == cli("verify", "--data", "site/v1").code == 0
