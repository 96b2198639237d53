-- ICM's chance that a player is last of three, against opponents with stacks a and b.
CREATE MACRO icm_last(stack, a, b) AS
a::DOUBLE * b / (stack + a + b) * (1 / (stack + a) + 1 / (stack + b));
