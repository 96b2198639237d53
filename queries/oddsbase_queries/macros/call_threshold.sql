-- The chance of winning the hand that a call of an all-in needs, in chips, by ICM and by IRM.
--
-- Everyone else has folded, and loses what they posted. If the caller folds too, the shover takes the
-- pot. Otherwise each of the two risks the shorter of their stacks, and whoever busts takes last
-- place. Nobody wins more from a player than their own stack, so the larger of the two takes any side
-- pot. Each threshold is (fold − lose) / (win − lose), and is null if the hand changes nothing. It is
-- below 0 if the caller has posted so much that even a lost call beats a fold.
--
-- Example: call_threshold([12000, 8000, 5000, 3000], [50, 30, 20], [0, 0, 250, 500], 1, 4)
--
-- :stacks a list of the players' stacks, before anything is posted
-- :prizes a list of the prizes, from first place down
-- :posted a list of each player's blinds and antes
-- :shover the player who is all in, numbered from 1
-- :caller the player who must call or fold
-- .chips The chance at which calling and folding are worth the same in chips.
-- .icm The same in equity by the Independent Chip Model.
-- .irm The same in equity by the Independent Ruin Model.
CREATE MACRO call_threshold(stacks, prizes, posted, shover, caller) AS TABLE
WITH given(chips, paid, blinds, a, b) AS (
    SELECT stacks::DOUBLE[], prizes::DOUBLE[], posted::DOUBLE[], shover::DOUBLE, caller::DOUBLE
), hand AS (
    SELECT g.*, g.chips[g.a::BIGINT] AS shoved, g.chips[g.b::BIGINT] AS held
    FROM given AS g
    WHERE CASE
        WHEN g.chips IS NULL OR g.blinds IS NULL OR len(g.blinds) <> len(g.chips)
            THEN error('stacks and posted must be lists of the same length, and not null.')
        WHEN NOT coalesce(g.a <> g.b AND list_has_all(range(1, len(g.chips) + 1), [g.a, g.b]) AND g.a + g.b > 0, false)
            THEN error(concat('shover and caller must be two different players, from 1 to ', len(g.chips), '.'))
        ELSE true
    END
), seats AS (
    SELECT h.*, unnest(range(1, len(h.chips) + 1)) AS player, unnest(h.chips) AS stack, unnest(h.blinds) AS blind
    FROM hand AS h
), stakes AS (
    -- The winner takes up to `cap` from each player, and the larger stack any more that was bet.
    SELECT s.player, s.stack, s.paid, s.b, o.outcome,
        CASE o.outcome WHEN 'win' THEN s.b ELSE s.a END AS winner,
        CASE WHEN s.shoved > s.held OR o.outcome = 'fold' THEN s.a ELSE s.b END AS larger,
        CASE WHEN o.outcome = 'fold' THEN s.shoved ELSE least(s.shoved, s.held) END AS cap,
        CASE
            WHEN o.outcome = 'fold' THEN least(s.blind, s.shoved)
            WHEN s.player IN (s.a, s.b) THEN cap
            ELSE least(s.blind, greatest(s.shoved, s.held))
        END AS stake
    FROM seats AS s, (VALUES ('fold'), ('win'), ('lose')) AS o(outcome)
    WHERE CASE
        WHEN s.stack IS NULL OR s.blind IS NULL THEN error('stacks and posted must have no null.')
        WHEN least(s.stack, s.blind) < 0 THEN error(concat('Player ', s.player, ' has a negative amount.'))
        WHEN s.blind > s.stack THEN error(concat('Player ', s.player, ' has posted more than their stack.'))
        WHEN s.player IN (s.a, s.b) AND s.stack = 0 THEN error(concat('Player ', s.player, ' has no chips.'))
        WHEN s.player NOT IN (s.a, s.b) AND s.stack > 0 AND s.blind = s.stack
            THEN error(concat('Player ', s.player, ' has posted every chip, so is all in and can''t fold.'))
        ELSE s.stack > 0
    END
), settled AS (
    SELECT s.player, s.paid, s.b, s.outcome, s.stack - s.stake
        + CASE WHEN s.player = s.winner THEN sum(least(s.stake, s.cap)) OVER pot ELSE 0 END
        + CASE WHEN s.player = s.larger THEN sum(greatest(s.stake - s.cap, 0)) OVER pot ELSE 0 END AS stack
    FROM stakes AS s
    WINDOW pot AS (PARTITION BY s.outcome)
), outcomes AS (
    -- The caller is seated first. The two weights give fold − lose and win − lose.
    SELECT s.paid, list(s.stack ORDER BY s.player <> s.b, s.player) AS after,
        CASE s.outcome WHEN 'fold' THEN 1 WHEN 'lose' THEN -1 END AS risk,
        CASE s.outcome WHEN 'win' THEN 1 WHEN 'lose' THEN -1 END AS swing
    FROM settled AS s
    GROUP BY s.outcome, s.paid
)
SELECT
    sum(o.risk * e.stack) / sum(o.swing * e.stack) AS chips,
    CASE WHEN abs(sum(o.swing * e.icm_equity)) > 1e-10 * max(list_sum(o.paid))
        THEN sum(o.risk * e.icm_equity) / sum(o.swing * e.icm_equity) END AS icm,
    CASE WHEN abs(sum(o.swing * e.irm_equity)) > 1e-10 * max(list_sum(o.paid))
        THEN sum(o.risk * e.irm_equity) / sum(o.swing * e.irm_equity) END AS irm
FROM outcomes AS o, model_equities(o.after, o.paid) AS e
WHERE e.player = 1;
