"""The exercises' answers, in a module for each part of the book. Spoilers ahead."""

CHAPTERS = {
    "judging": range(1, 5),
    "scores": range(5, 10),
    "rough": [*range(10, 14), 24],
    "fuzzy": range(14, 18),
    "own_data": range(18, 19),
    "clinic": range(19, 23),
    "further": range(23, 24),
}
