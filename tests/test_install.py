"""The package, installed outside the checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from uv import find_uv_bin

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def wheel_from_the_sdist(folder):
    run(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", folder, cwd=ROOT)
    shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder / "source")
    source = next((folder / "source").iterdir())
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=source)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this isn't a git checkout")
    run("git", "clone", "--quiet", ROOT, folder / "clone")
    return f"git+{(folder / 'clone').as_uri()}"


@pytest.mark.parametrize(
    ("package", "options"), [(wheel_from_the_sdist, []), (git_url, ["--no-prefect"])]
)
def test_an_installed_package_builds_and_answers(processes, tmp_path, package, options):
    # The new environment borrows this one's libraries, so that no index is contacted. A folder
    # named in a .pth file doesn't bring its own .pth files, so the checkout stays out of reach.
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    python, program = tmp_path / "env/bin/python", tmp_path / "env/bin/oddsbase"
    [site] = tmp_path.glob("env/lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    offline = ["--offline", "--no-deps", "--no-build-isolation", "--no-cache"]
    run(
        find_uv_bin(),
        "pip",
        "install",
        "--python",
        python,
        *offline,
        package(tmp_path),
        cwd=tmp_path,
    )

    here = {"cwd": tmp_path, "env": processes.environment}
    assert str(site) in run(python, "-c", "import oddsbase; print(oddsbase.__file__)", **here)
    run(program, "build", "--max-total", "12", "--rules", "classic", *options, **here)
    for query in ("scaling_limit", "icm_deviation", "cube_actions"):
        assert json.loads(run(program, "query", query, "--format", "json", **here))
