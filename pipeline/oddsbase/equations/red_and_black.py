"""The equation of `red_and_black`, in fractions: a stake is won with chance p, and else lost."""

import polars as pl

_VALUES = ("p", "win", "mean_games")
COLUMNS = ("win", "mean_games", *(f"{name}_exact" for name in _VALUES))


def residuals(spec: object, rows: pl.DataFrame) -> dict[str, list[float]]:
    """Only the truth leaves none. A float's is its gap from the float nearest to its fraction."""
    from flint import fmpq

    def size(gap: fmpq) -> float:
        return max(abs(int(gap.p)) / int(gap.q), 5e-324) if gap else 0.0

    found, exact = {}, {}
    for name in _VALUES:
        texts = rows[f"{name}_exact"].to_list()
        exact[name] = [fmpq(text) for text in texts]
        if list(map(str, exact[name])) != texts:
            raise ValueError(f"a fraction of {name}_exact isn't in lowest terms")
        nearest = pl.Series([int(value.p) / int(value.q) for value in exact[name]])
        found["p_exact" if name == "p" else name] = (rows[name] - nearest).abs().to_list()

    states = rows.select("p_exact", "target", "strategy", "fortune").rows()
    numbers = {state: number for number, state in enumerate(states)}
    wins, games = exact["win"], exact["mean_games"]
    gaps = []
    for row, ((text, target, strategy, fortune), p) in enumerate(
        zip(states, exact["p"], strict=True)
    ):
        if fortune in (0, target):
            gaps.append((wins[row] - int(fortune == target), games[row]))
            continue
        stake = {"timid": 1, "bold": min(fortune, target - fortune)}[strategy]
        up, down = (numbers[text, target, strategy, fortune + gain] for gain in (stake, -stake))
        win, more = (p * values[up] + (1 - p) * values[down] for values in (wins, games))
        gaps.append((wins[row] - win, games[row] - 1 - more))
    found["win_exact"] = [size(gap) for gap, _ in gaps]
    found["mean_games_exact"] = [size(gap) for _, gap in gaps]
    return found
