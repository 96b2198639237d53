-- A table's games in words, such as milton-bradley/classic.
CREATE MACRO games_text(table_name) AS array_to_string(
    list_transform(built_games(table_name), lambda game: game[1] || '/' || game[2]), ', '
);
