import threading

import pytest

from ssud_core import SSUDError
from ssud_core.errors import InputError
from ssud_core.running.jobs import Busy, Dropped, Priority, Worker


class Endless:
    """Work that goes on, batch after batch, until it is told to finish."""

    def __init__(self):
        self.started, self.finish = threading.Event(), threading.Event()

    def __call__(self, progress):
        self.started.set()
        while not self.finish.wait(0.005):
            progress("working", 0)
        return "finished"


def outcome(job):
    assert job.done.wait(30)
    return job.result()


def test_identical_requests_share_a_job_until_the_last_waiter_leaves():
    worker, work = Worker(), Endless()
    job = worker.ask("same", work, client="a")
    assert worker.ask("same", pytest.fail, client="b") is job
    worker.release("a")
    assert not job.done.wait(0.1)
    worker.release("b")
    with pytest.raises(Dropped):
        outcome(job)


def test_a_new_request_releases_the_last_so_no_backlog_builds():
    worker, blocker, ran = Worker(), Endless(), []
    worker.ask("other", blocker, client="other")
    jobs = [worker.ask(n, lambda _, n=n: ran.append(n), client="a") for n in range(5)]
    blocker.finish.set()
    outcome(jobs[-1])
    assert ran == [4]


def test_a_job_whose_waiter_vanished_is_dropped():
    with pytest.raises(Dropped):
        outcome(Worker().ask("job", Endless(), client="a", patience=0.05))


def test_a_sentence_overtakes_a_corpus():
    worker, corpus = Worker(), Endless()
    slow = worker.ask("corpus", corpus, client="a", priority=Priority.CORPUS, patience=60)
    corpus.started.wait()
    assert outcome(worker.ask("sentence", lambda _: "tree", client="b")) == "tree"
    corpus.finish.set()
    assert outcome(slow) == "finished"


def test_a_full_queue_says_so():
    worker, work = Worker(max_waiting=2), Endless()
    for client in "ab":
        worker.ask(client, work, client=client)
    with pytest.raises(Busy, match="queue is full"):
        worker.ask("c", work, client="c")
    work.finish.set()


def test_failures_are_told_and_not_kept():
    def fail(error):
        def work(_):
            raise error

        return work

    worker = Worker()
    for error, message in ((InputError("too long"), "too long"), (KeyError("secret"), "Something unexpected")):
        job = worker.ask("job", fail(error), client="a")
        with pytest.raises(SSUDError, match=message):
            outcome(job)
    assert outcome(worker.ask("job", lambda _: 1, client="a")) == 1


def test_kept_results_are_bounded():
    worker = Worker(max_bytes=25)
    for number in range(5):
        outcome(worker.ask(number, lambda _: None, client="a", size=lambda _: 10))
    assert [number for number in range(5) if worker.find(number)] == [3, 4]


def test_a_first_look_overtakes_others_substitutions_and_a_queue_that_they_fill():
    worker, long = Worker(max_waiting=1), Endless()
    worker.ask("theirs", long, client="a")
    long.started.wait()
    assert outcome(worker.ask("mine", lambda _: "tree", client="b", priority=Priority.FIRST_LOOK)) == "tree"
    long.finish.set()


def test_work_that_was_only_prepared_moves_up_once_someone_waits_for_it():
    worker, corpus = Worker(), Endless()
    worker.ask("corpus", corpus, client="a", priority=Priority.CORPUS, patience=60)
    corpus.started.wait()
    ahead = worker.ask("next", lambda _: "tree", client="b", priority=Priority.AHEAD)
    assert not ahead.done.wait(0.1)
    assert outcome(worker.ask("next", pytest.fail, client="c")) == "tree"
    corpus.finish.set()
