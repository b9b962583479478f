import pytest

from pipeline_studio.store.database import writing_in_bulk


def test_commits_wait_for_the_disk_again_after_a_bulk_write_that_failed():
    with pytest.raises(ZeroDivisionError), writing_in_bulk() as session:
        connection = session.connection().connection.driver_connection
        assert connection.execute("PRAGMA synchronous").fetchone() == (1,)  # NORMAL
        raise ZeroDivisionError
    assert connection.execute("PRAGMA synchronous").fetchone() == (2,)  # FULL


def test_ctrl_c_during_a_bulk_writes_statement_stays_an_interrupt():
    class Interrupting:
        def __conform__(self, protocol):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), writing_in_bulk() as session:
        session.connection().exec_driver_sql("SELECT ?", (Interrupting(),))  # SQLAlchemy then closes the connection
