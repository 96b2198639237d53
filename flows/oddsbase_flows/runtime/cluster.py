"""A Dask cluster whose workers share the dataset's folder."""

import os
from pathlib import Path
from typing import Any, Self

from oddsbase.dataset.layout import WORK
from oddsbase.errors import InputError, OddsbaseError

_CONNECT_SECONDS = 15


class Cluster:
    """Entering it checks every worker, before any work."""

    def __init__(self, address: str, folder: Path) -> None:
        self._address, self._folder = address, folder.absolute()

    def __enter__(self) -> Self:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                '--dask needs the extra "dask". In the checkout, run `uv sync --extra dask` or'
                ' `pip install ".[dask]"`.'
            ) from None
        # In two steps, so that a client that fails to connect is closed too. Left to the
        # interpreter's exit, it waits there for half a minute and prints a traceback.
        self._client: Any = Client.__new__(Client)
        try:
            self._connect()
            self._check_workers()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def executor(self) -> Any:
        return self._client.get_executor(pure=False)

    def threads(self) -> int:
        return max(1, int(sum(self._client.nthreads().values())))

    def _connect(self) -> None:
        try:
            self._client.__init__(self._address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (ValueError, TypeError) as error:
            raise InputError(
                f"Can't use {self._address!r} as a Dask address: {error}\n"
                "Give the scheduler's, such as tcp://127.0.0.1:8786."
            ) from error
        except OSError as error:
            raise OddsbaseError(
                f"No Dask scheduler answers at {self._address}. Start one, or leave out --dask."
            ) from error

    def _check_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise OddsbaseError(f"The Dask cluster at {self._address} has no worker.") from None
        folder, ours = self._folder, release()
        token = folder / WORK / f"{os.urandom(8).hex()}.tmp"
        name = str(token)

        # A nested function is sent whole, so it runs where oddsbase is missing or differs.
        def is_fit() -> str | None:
            import os

            try:
                from oddsbase_flows.runtime import cluster
            except ImportError as error:
                return f"can't import oddsbase ({error}). Install the same version there"
            if (theirs := cluster.release()) != ours:
                return f"runs another version: {theirs}, not {ours}. Install the same one there"
            if not os.path.exists(name) or not os.access(os.path.dirname(name), os.W_OK):
                return f"can't see, or can't write to, {folder}. Share it at that same path"
            return None

        token.touch()
        try:
            problems = self._client.run(is_fit)
        finally:
            token.unlink()
        for worker, problem in problems.items():
            if problem:
                raise OddsbaseError(f"The Dask worker {worker} {problem}.")


def release() -> str:
    """The version, with a hash of the code: a checkout can change while its version doesn't."""
    import hashlib

    import oddsbase

    digest = hashlib.sha256()
    for path in sorted(Path(oddsbase.__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return f"oddsbase {oddsbase.__version__} ({digest.hexdigest()[:8]})"
