"""The gambler's ruin: towers, betting rules, ICM and deals."""
