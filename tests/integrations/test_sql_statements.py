import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.integrations.sql.statements import Action, statements_of


def told(text, dialect="postgres"):
    def names(tables):
        return ",".join(sorted(".".join(filter(None, name)) for name in tables))

    each = statements_of(text, dialect)
    return "; ".join(f"{s.action.name} {names(s.reads)}>{names(s.writes)}" for s in each)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('select * from "A b" join S.T on x = %(x)s where y in %s limit %s', "DATA A b,s.t>"),
        ("select 'a;b', $x$ from u; $x$, E'\\';' from t -- ; drop table t", "DATA t>"),
        ("select cast(a as numeric(9, 2)) + interval '1 day', 5 %% 2 from t", "DATA t>"),
        ("insert into t values (1), ((select a from u)), (3)", "DATA u>t"),
        ("insert into t (a) values %s on conflict do nothing", "DATA >t"),
        ("with x as (select * from u) update t set a = $1 from x", "DATA u>t"),
        ("select * from generate_series(1, 2) g, t", "DATA t>"),
        ("delete from t where a; delete from u", "DATA >t; REPLACE >u"),
        ("create table t (a int references u) partition by range (a)", "REPLACE >t"),
        ("select * into n from t", "REPLACE t>n"),
        ("drop index i; drop schema s; explain delete from t", "OTHER >; OTHER >; OTHER >"),
        ("create function f() begin atomic select 1; delete from t; end", "OTHER >"),
        ("select from from from", "UNPARSED >"),
    ],
)
def test_what_a_statement_does(text, expected):
    assert told(text) == expected


def test_each_system_has_its_own_quotes_and_letter_case():
    assert told("select 'it\\'s; x' from `Db`.T # ; x", "mysql") == "DATA Db.T>"
    assert told('select "a;b", "" from "T"', "mysql") == "DATA T>"
    assert told("load data infile 'x' into table T", "mysql") == "DATA >T"
    assert told("select '\\' from [My T] where a = :a or b = ?2", "sqlite") == "DATA my t>"


def test_a_chain_that_would_overflow_the_stack_of_the_parser_is_not_given_to_it():
    (statement,) = statements_of("select * from t where " + " or ".join(["a"] * 50_000), "postgres")
    assert statement.action is Action.UNPARSED


def test_a_bulk_insert_is_read_whatever_its_size():
    assert told("insert into t values " + ",".join(["(-1, 'a'::text)"] * 70_000)) == "DATA >t"


WORDS = "select from t create table drop alter rename to copy with ( ) ' \" ` $$ ; , . %s".split()  # noqa: SIM905


@given(
    st.lists(st.sampled_from(WORDS) | st.text(max_size=3)), st.sampled_from(["postgres", "mysql"])
)
def test_any_text_can_be_read(words, dialect):
    assert all(isinstance(s.action, Action) for s in statements_of(" ".join(words), dialect))
