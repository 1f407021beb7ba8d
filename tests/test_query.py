import pytest
from support import KITCHEN

from ontolace import InputError


@pytest.mark.parametrize(
    "cypher",
    [
        "CREATE (:Note)",
        "MATCH (n) DETACH DELETE n",
        "CALL () { CREATE (:Note) } RETURN 1",
        "CREATE INDEX note FOR (n:Note) ON n.text",
        "CALL db.createLabel('Note')",
        "LOAD CSV FROM 'file:///absent.csv' AS row RETURN row",
        "TERMINATE TRANSACTIONS 'neo4j-transaction-0'",
        "CALL dbms.listConfig()",
        "SHOW USERS",
        "RETURN 1; CREATE (:Note)",
    ],
)
def test_anything_but_reading_is_refused(workspace, cypher):
    workspace.ingest(KITCHEN)
    before = workspace.query("MATCH (n) RETURN count(n)")
    with pytest.raises(InputError, match=r"refused|exactly one statement"):
        workspace.query(cypher)
    assert workspace.query("MATCH (n) RETURN count(n)") == before


@pytest.mark.parametrize(
    ("cypher", "value"),
    [
        ("RETURN 'LOAD CSV apoc.x(' AS v", "LOAD CSV apoc.x("),
        ("UNWIND ['a.b(c)'] AS t RETURN toUpper(t) + ' x.y(' AS v", "A.B(C) x.y("),
        ("RETURN duration.between(date('2020-01-01'), date('2020-01-03')).days AS v", 2),
        ("CALL db.labels() YIELD label RETURN count(label) > 0 AS v", True),
        ("CYPHER 5 RETURN 0.0 / 0.0 AS v;", "nan"),
    ],
)
def test_harmless_queries_pass(workspace, cypher, value):
    assert workspace.query(cypher).rows == [{"v": value}]


def test_rows_and_time_are_capped(workspace):
    result = workspace.query("UNWIND range(1, 100000000) AS n RETURN n", limit=3)
    assert ([row["n"] for row in result.rows], result.truncated) == ([1, 2, 3], True)
    with pytest.raises(InputError, match="stopped after"):
        workspace.query(
            "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a % b)", timeout=0.5
        )


def test_the_command_takes_parameters_and_prints_nodes(cli):
    cli("ingest", KITCHEN)
    rows = cli(
        "query",
        "MATCH (c:Class {label: $l}) RETURN c, $n AS n",
        "--param",
        "l=Mace",
        "--param",
        "n=2",
        "--json",
    ).json
    assert [(row["c"]["curie"], row["n"]) for row in rows] == [("kitchen:Mace", 2)]
    assert "line 1, column" in cli("query", "MATCH (c RETURN c").error
