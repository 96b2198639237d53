-- ICM's chance that a player is last of four: some opponent wins, and the player is last of the rest.
CREATE MACRO icm_last_of_four(stack, a, b, c) AS
(a * icm_last(stack, b, c) + b * icm_last(stack, a, c) + c * icm_last(stack, a, b))
    / (stack + a + b + c);
