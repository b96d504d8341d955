"""A small garden database, served by Datasette."""

import sqlite3

import seedkit


def seed():
    db = sqlite3.connect("garden.db")
    db.executescript("""
        CREATE TABLE beds (id INTEGER PRIMARY KEY, name TEXT, sunlight TEXT);
        CREATE TABLE species (id INTEGER PRIMARY KEY, name TEXT, edible INTEGER);
        CREATE TABLE imports (id INTEGER PRIMARY KEY, name TEXT);
        CREATE TABLE plants (id INTEGER PRIMARY KEY, label TEXT, height_cm INTEGER, planted TEXT,
            species_id INTEGER REFERENCES species (id), bed_id INTEGER REFERENCES beds (id),
            _import INTEGER REFERENCES imports (id));
        CREATE TABLE harvests (id INTEGER PRIMARY KEY, picked TEXT, grams INTEGER,
            bed_id INTEGER REFERENCES beds (id));
        CREATE VIEW tall_plants AS SELECT label, height_cm FROM plants WHERE height_cm > 100;
    """)
    db.executemany(
        "INSERT INTO beds VALUES (?, ?, ?)",
        [
            (1, "North bed", "shade"),
            (2, "South bed", "sun"),
            (3, "Greenhouse", "sun"),
            (4, "Pond edge", "mixed"),
        ],
    )
    db.executemany(
        "INSERT INTO species VALUES (?, ?, ?)",
        [(1, "Tomato", 1), (2, "Basil", 1), (3, "Fern", 0), (4, "Leek", 1), (5, "Dahlia", 0)],
    )
    db.executemany("INSERT INTO imports VALUES (?, ?)", [(1, "Spring list"), (2, "Summer list")])
    db.executemany(
        "INSERT INTO plants VALUES (?, ?, ?, ?, ?, ?, ?)",
        [
            (
                i,
                f"Plant {i:03}",
                i * 37 % 140 + 5,
                f"2021-0{i % 4 + 3}-1{i % 3}",
                i % 5 + 1,
                i % 4 + 1,
                i % 2 + 1,
            )
            for i in range(1, 241)
        ],
    )
    # Bed 5 was dug up: as in many real databases, a few rows still point at it.
    db.executemany(
        "INSERT INTO harvests VALUES (?, ?, ?, ?)",
        [(i, f"2021-08-{i:02}", i * 83 % 900 + 50, i % 5 + 1) for i in range(1, 21)],
    )
    db.commit()
    db.close()


def serve():
    seedkit.run(
        *("datasette", "garden.db", "-h", "127.0.0.1", "-p", seedkit.PORT),
        *("--setting", "sql_time_limit_ms", "10000"),
        *("--setting", "facet_time_limit_ms", "5000"),
        *("--setting", "facet_suggest_time_limit_ms", "5000"),
    )


seedkit.main(seed, serve)
