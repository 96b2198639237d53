import itertools
import json
import os
import shutil
import sys
import tempfile
import threading
from pathlib import Path

import pytest

import oddsbase
from oddsbase.cli.main import run
from oddsbase.dataset.manifest import read_manifest
from oddsbase.remote.bucket import Bucket

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("reused_sql")]


def is_whole(cli, bucket, *tables):
    """Whether the latest version has just these tables, and passes `verify`."""
    manifest = json.loads(bucket.read(f"{bucket.pointer()['version']}/manifest.json"))
    return [*manifest["tables"]] == [*tables] and cli("verify", "--data", bucket.address).code == 0


def folders(bucket):
    return sorted({path.partition("/")[0] for path in bucket.etags("v")})


def once(method, ending, action):
    """A hook for the relay, which acts on the first such request."""
    first = threading.Lock()

    def hook(asked, key):
        return asked == method and key.endswith(ending) and first.acquire(False) and action()

    return hook


@pytest.fixture
def seeded(bucket, small):
    """The bucket has the release of `small`, as another program would upload it."""
    for path in filter(Path.is_file, Path("site").rglob("*")):
        bucket.call("put_object", path.relative_to("site").as_posix(), Body=path.read_bytes())


def test_a_release_in_a_bucket_is_the_one_in_a_folder(cli, grow, bucket, compiled):
    grow("dice", options=["--publish", bucket.address, "--archive", "there.zip"])
    assert bucket.written()[-3:] == ["v1/manifest.json", "index.html", "latest.json"]
    compiled.clear()  # so that the two archives have nothing in common but their data
    cli.rows("publish", "site", "--archive", "here.zip")
    assert Path("there.zip").read_bytes() == Path("here.zip").read_bytes()
    for name in "latest.json", "index.html":
        assert bucket.read(name) == Path("site", name).read_bytes()
    cli.rows("fetch", bucket.address, "--data", "copy")
    assert read_manifest(Path("copy")) == read_manifest(Path("data"))
    rows = oddsbase.scan("dice").collect()
    assert oddsbase.scan("dice", f"{bucket.address}/v1/").collect().equals(rows)
    bucket.call("put_object", "all.zip", Body=Path("here.zip").read_bytes())
    assert oddsbase.scan("dice", f"{bucket.address}/all.zip").collect().equals(rows)

    (parquet,) = bucket.etags("v1/dice/")
    for path, kind, caching in [
        (parquet, "application/vnd.apache.parquet", "immutable"),
        ("v1/csv/dice.csv", "text/csv; charset=utf-8", "immutable"),
        ("v1/SHA256SUMS", "text/plain; charset=utf-8", "immutable"),
        ("index.html", "text/html; charset=utf-8", "no-cache"),
        ("latest.json", "application/json", "no-cache"),
    ]:
        head = bucket.call("head_object", path)
        assert head["ContentType"] == kind and head["CacheControl"].endswith(caching)


def test_versions_never_change_and_nothing_is_sent_twice(cli, grow, bucket):
    grow("dice", options=["--publish", bucket.address])
    first = bucket.etags("v1/")
    bucket.requests.clear()
    assert not cli.rows("publish", bucket.address)[0]["changed"] and not bucket.written()
    grow("bets", options=["--publish", bucket.address])
    assert bucket.etags("v1/") == first and is_whole(cli, bucket, "bets", "dice")
    (dice,) = bucket.etags("v2/dice/")
    assert {dice, "v2/csv/dice.csv"} <= {*bucket.written("COPY")} - {*bucket.written("PUT")}
    assert "immutable" in bucket.call("head_object", dice)["CacheControl"]

    cli.rows("publish", bucket.address, "--latest", "1")
    grow("bets", options=["--publish", bucket.address, "--keep", "1"])
    assert is_whole(cli, bucket, "dice") and b'"v1/' in bucket.read("index.html")
    cli.rows("publish", bucket.address, "--keep", "1")
    assert folders(bucket) == bucket.pointer()["versions"] == ["v2"]
    assert "v2" in cli.refused("publish", bucket.address, "--latest", "v1")


def test_damage_in_a_bucket_is_found_and_not_handed_on(cli, grow, bucket):
    grow("dice", options=["--publish", bucket.address])
    bucket.call("put_object", "v1/csv/dice.csv", Body=b"spoilt")
    assert "csv/dice.csv" in cli.refused("verify", "--data", bucket.address, code=1)
    assert "is damaged" in cli("publish", bucket.address).err
    assert bucket.pointer()["version"] == "v2" and is_whole(cli, bucket, "dice")
    assert "Keeping v1" in cli("publish", bucket.address, "--keep", 1).err
    assert bucket.read("v1/csv/dice.csv") == b"spoilt" and bucket.etags("v1/dice/")


def test_a_killed_publish_leaves_the_last_release_and_nothing_is_sent_again(
    cli, grow, bucket, seeded, processes, monkeypatch
):
    grow("bets")
    (scratch := Path("temporary").resolve()).mkdir()
    process = processes.start("publish", bucket.address, env={**os.environ, "TMPDIR": str(scratch)})
    bucket.on_request = once("PUT", "v2/manifest.json", lambda: process.kill() or "drop")
    process.communicate()
    assert process.returncode and is_whole(cli, bucket, "dice") and list(scratch.rglob("*.parquet"))
    assert "It has v1" in cli.refused("fetch", bucket.address, "--version", "v2")
    held = set(bucket.etags("v").values())
    bucket.requests.clear()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    assert cli.rows("publish", bucket.address)[0]["version"] == "v3"
    sent = [etag for path, etag in bucket.etags("v3/").items() if path in bucket.written("PUT")]
    assert sent and not held & {*sent} and any("/bets/" in path for path in bucket.written("COPY"))
    assert folders(bucket) == ["v1", "v3"] and not os.listdir(scratch)
    assert is_whole(cli, bucket, "bets", "dice")


def test_an_outage_at_any_stage_leaves_a_whole_release(cli, grow, bucket, seeded):
    grow("bets")
    for failing, tables in [
        (("PUT", "v2/csv/bets.csv"), ["dice"]),
        (("PUT", "latest.json"), ["dice"]),
        (("DELETE", "v1/csv/dice.csv"), ["bets", "dice"]),
    ]:
        bucket.on_request = lambda *request, failing=failing: request == failing and 503
        assert "Gave up" in cli.refused("publish", bucket.address, "--keep", 1, code=1)
        assert is_whole(cli, bucket, *tables)
    bucket.on_request = lambda *request: None
    assert not cli.rows("publish", bucket.address)[0]["changed"] and folders(bucket) == ["v3"]
    assert not any("/dice/" in path for path in bucket.written("PUT"))


def test_transient_faults_and_lost_answers_are_survived(cli, grow, bucket):
    grow("dice")
    faults, met = itertools.cycle([503, "drop", 500, "lose the answer"]), set()

    def first_try_fails(method, key):
        if (method, key) in met:
            return None
        met.add((method, key))
        is_conditional = key.endswith(("claims/v1", "latest.json"))
        return "lose the answer" if is_conditional else next(faults)

    bucket.on_request = first_try_fails
    assert cli.rows("publish", bucket.address)[0]["version"] == "v1"
    bucket.on_request = once("GET", ".parquet", lambda: "cut")
    assert is_whole(cli, bucket, "dice") and folders(bucket) == ["v1"]


@pytest.mark.parametrize(
    ("overtaken_at", "left"),
    [
        ("claims/v2", ["v1", "v2"]),
        ("v2/csv/bets.csv", ["v1", "v3"]),
        ("v2/manifest.json", ["v1", "v3"]),
        ("latest.json", ["v1", "v2", "v3"]),
    ],
)
def test_of_two_publishers_one_wins_whole(cli, grow, bucket, seeded, overtaken_at, left):
    grow("bets")
    grow("outcomes", options=["--data", "other"])
    codes = []
    rival = ["publish", bucket.address, "--data", "other"]
    bucket.on_request = once("PUT", overtaken_at, lambda: codes.append(run(rival)))
    assert "Another publisher" in cli.refused("publish", bucket.address, code=75)
    assert codes == [0] and is_whole(cli, bucket, "outcomes")
    assert folders(bucket) == bucket.pointer()["versions"] == left
    assert bucket.read("index.html") == bucket.read(f"{left[-1]}/page/front.html")
    assert all(cli("verify", "--data", f"{bucket.address}/{v}").code == 0 for v in left[1:-1])


def test_two_publishers_of_the_same_data_leave_one_version(cli, grow, bucket):
    grow("dice")
    codes = []
    rival = ["publish", bucket.address]
    bucket.on_request = once("PUT", "csv/dice.csv", lambda: codes.append(run(rival)))
    assert [cli("publish", bucket.address).code, *codes] == [75, 0]
    assert folders(bucket) == ["v2"] and is_whole(cli, bucket, "dice")


@pytest.mark.parametrize("answer", ["pretend", (501, "NotImplemented")])
def test_a_store_without_conditional_writes_is_named(cli, grow, bucket, answer):
    grow("dice")
    bucket.on_headers = lambda headers: headers["If-None-Match"] and answer
    message = cli.refused("publish", bucket.address, code=1)
    assert "no conditional writes" in message and "Publish in a folder" in message
    assert not bucket.etags("v")


def test_a_store_that_wants_a_bare_etag_takes_a_second_version(cli, grow, bucket, seeded):
    bucket.on_headers = lambda headers: '"' in headers.get("If-Match", "") and 412
    grow("bets", options=["--publish", bucket.address])
    assert is_whole(cli, bucket, "bets", "dice")
    bucket.on_headers = lambda headers: headers["If-Match"] and 412
    assert "no conditional" in cli.refused("publish", bucket.address, "--latest", "v1", code=1)


def test_an_edited_top_page_is_kept_in_the_bucket(cli, grow, bucket):
    grow("dice")
    cli.rows("publish", bucket.address)
    published = bucket.read("index.html")
    bucket.call("put_object", "index.html", Body=published + b"mine")
    cli.rows("publish", bucket.address)
    [copy] = [path for path in bucket.etags() if path.startswith("set-aside/")]
    assert (bucket.read(copy), bucket.read("index.html")) == (published + b"mine", published)


def test_another_programs_objects_are_left_alone(cli, grow, bucket):
    grow("dice")
    for path in "v1/manifest.json", "v1/release.json", "index.html":
        bucket.call("put_object", path, Body=b'{"version": "v1"}')
    theirs = bucket.etags()
    assert "didn't write" in cli.refused("publish", bucket.address) and bucket.etags() == theirs
    bucket.call("delete_object", "index.html")
    cli.rows("publish", bucket.address)
    bucket.call("put_object", "v2/notes.txt", Body=b"mine")
    cli.rows("publish", bucket.address, "--force")
    assert "Keeping v2" in cli("publish", bucket.address, "--force", "--keep", 1).err
    assert (folders(bucket), bucket.pointer()["versions"]) == (["v1", "v2", "v4"], ["v2", "v4"])
    bucket.call("put_object", "v3/manifest.json", Body=b"mine, where a version once was")
    cli.rows("publish", bucket.address)
    assert len(bucket.etags("v1/")) == 2 and bucket.read("v3/manifest.json").startswith(b"mine")


def test_a_long_listing_is_read_to_its_end(bucket):
    paths = [f"many/{number}" for number in range(5)]
    for path in paths:
        bucket.call("put_object", path, Body=b"x")
    host = Bucket(bucket.address)
    shorten = lambda params, **_: params.update(MaxKeys=2)  # noqa: E731
    host._client.meta.events.register("provide-client-params.s3.ListObjectsV2", shorten)
    assert host.listing("many/") == paths and len(bucket.requests) == 3


def test_no_metadata_service_is_asked_for_keys_or_a_region(cli, bucket, seeded, serve, monkeypatch):
    """The library is told that the service is at a mock, which must hear nothing."""
    mock = serve(".")
    mock.RequestHandlerClass = lambda *request: mock.requests.append(request)
    monkeypatch.setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", mock.url)
    monkeypatch.setenv("AWS_DEFAULTS_MODE", "auto")
    for name in "AWS_EC2_METADATA_DISABLED", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY":
        monkeypatch.delenv(name)
    assert "needs keys" in cli.refused("publish", bucket.address)
    cli("fetch", bucket.address, "--data", "copy")
    assert bucket.requests and not mock.requests


def test_a_profile_gives_the_keys_and_the_endpoint(cli, grow, bucket, monkeypatch):
    lines = (f"{name.lower()} = {value}" for name, value in bucket.settings.items())
    profile = "\n".join(["[profile lab]", *lines]).replace("aws_endpoint", "endpoint")
    Path("aws-config").write_text(profile)
    for name in bucket.settings:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_CONFIG_FILE", "aws-config")
    monkeypatch.setenv("AWS_PROFILE", "lab")
    assert Bucket(bucket.address)._client.meta.endpoint_url == bucket.url  # before any request
    grow("dice", options=["--publish", bucket.address])
    assert is_whole(cli, bucket, "dice")


def test_bad_requests_are_refused_before_a_build(cli, bucket, monkeypatch):
    build = "build", "--no-prefect", "--only", "dice", "--publish"
    bucket.call("put_object", "index.html", Body=b"mine")
    assert "overwrite" in cli.refused(*build, bucket.address)
    assert "s3://BUCKET/PATH" in cli.refused(*build, "gs://bucket")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    assert "AWS_ACCESS_KEY_ID" in cli.refused(*build, bucket.address)
    monkeypatch.setitem(sys.modules, "botocore.session", None)
    assert "[s3]" in cli.refused(*build, bucket.address)
    assert not os.listdir()


def test_a_missing_bucket_is_named(cli, grow, bucket):
    grow("dice")
    assert "no bucket absent" in cli.refused("publish", "s3://absent/site")


def test_no_key_is_written_anywhere(cli, grow, bucket):
    said = [grow("dice", options=["--publish", bucket.address]).err]
    build = "build", "--no-prefect", "--only", "bets", "--publish"
    said.append(cli.refused(*build, "s3://{}:{}@releases/site".format(*bucket.secrets)))
    for status, code in (403, 2), (400, 1), (503, 1):
        bucket.on_request = lambda *request, status=status: status
        said.append(cli.refused(*build, bucket.address, code=code))
    assert "bets" in read_manifest(Path("data")).tables  # an outage doesn't stop the build
    runs = Path("data/runs.jsonl").read_text()
    assert json.loads(runs.splitlines()[-1])["outcome"] == "failed"
    texts = [*said, runs, *(bucket.read(path).decode("latin-1") for path in bucket.etags())]
    assert not any(secret in text for text in texts for secret in bucket.secrets)


@pytest.mark.skipif(not shutil.which("weed"), reason="public buckets need SeaweedFS on the PATH")
def test_a_public_bucket_is_read_with_no_keys_or_bad_ones(cli, bucket, seeded, monkeypatch):
    def count(address):
        return cli.rows("sql", "SELECT count(*) AS n FROM dice", "--data", address)[0]["n"]

    expected, expired = count("data"), (400, "ExpiredToken")
    bucket.on_headers = lambda headers: headers["Authorization"] and expired
    assert count(bucket.address) == count(f"{bucket.address}/v1") == expected
    bucket.on_headers = lambda headers: (
        expired if headers["Authorization"] else (403, "AccessDenied")
    )
    message = cli.refused("fetch", bucket.address, "--data", "copy")
    assert "ExpiredToken" in message and "AWS_ACCESS_KEY_ID" in message
    bucket.on_headers = lambda headers: headers["Range"] and 416
    assert count(bucket.address) == expected
    bucket.on_headers = lambda headers: None
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "another")
    assert count(bucket.address) == expected
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert count(bucket.address) == count(bucket.public) == expected
