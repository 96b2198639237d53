-- The coefficients of z, z⁴, z⁷, … in Dixon's function sm, 26 of them.
--
-- They come from sm' = cm² and cm' = −sm², which give a term of cm and a term of sm in turn.
CREATE MACRO dixon_series() AS list_reduce(
    list_transform(range(51), lambda step: [[1], [1]]::DOUBLE[][]),
    lambda s, step: CASE WHEN len(s[1]) = len(s[2])
        THEN [s[1], list_append(s[2], -list_dot_product(s[1], list_reverse(s[1])) / (3 * len(s[1])))]
        ELSE [list_append(s[1], list_dot_product(s[2], list_reverse(s[2])) / (3 * len(s[1]) + 1)), s[2]]
    END
)[1];
