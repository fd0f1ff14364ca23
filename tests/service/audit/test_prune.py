from datetime import UTC, datetime

import pytest

from epicrisis.audit import prune as prune_module
from epicrisis.audit.log import AuditLog
from epicrisis.audit.prune import prune
from epicrisis.audit.reader import PAGE
from epicrisis.audit.verify import verify
from tests.service.audit.support import entry, fill, logged, sql


def test_it_removes_only_earlier_decisions_and_leaves_a_marker(url, decider):
    fill(url, decider, PAGE + 1)
    kept = fill(url, decider, 2)
    before = logged(url, id=kept[0])[0].time
    assert prune(url, datetime.fromisoformat(before), "Ada") == PAGE + 1
    verdict = verify(url)
    assert (verdict.faults, verdict.decisions, verdict.pruned) == ([], 2, PAGE + 1)
    assert [each.partition(": ")[2] for each in verdict.prunes] == [f"Ada pruned the decisions before {before}"]
    assert [each.id for each in logged(url)] == kept


def test_markers_are_never_pruned_and_an_empty_prune_leaves_none(url, decider):
    for _ in range(2):
        fill(url, decider, 1)
        assert [prune(url, datetime.now(UTC), "me") for _ in range(2)] == [1, 0]
    verdict = verify(url)
    assert (verdict.faults, len(verdict.prunes)) == ([], 2)


def test_removing_the_marker_is_found(url, decider):
    fill(url, decider, 1)
    prune(url, datetime.now(UTC), "me")
    sql(url, "DELETE FROM audit_records WHERE pruned_before IS NOT NULL")
    assert "no prune accounts for it" in verify(url).faults[0]


def test_one_cut_short_still_verifies_and_is_told_until_it_is_finished(file_url, decider, monkeypatch):
    fill(file_url, decider, PAGE + 1)
    with monkeypatch.context() as patch:
        patch.setattr(prune_module.time, "sleep", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            prune(file_url, datetime.now(UTC), "me")
    verdict = verify(file_url)
    assert (verdict.faults, verdict.decisions) == ([], 1)
    assert "me began, but did not finish, pruning" in verdict.prunes[0]
    prune(file_url, datetime.now(UTC), "me")
    assert ["me pruned the" in line for line in verify(file_url).prunes] == [True, True]


def test_no_trace_of_a_patient_stays_in_the_files_of_a_log_in_use(file_url, bone, decider, tmp_path):
    def stored():
        return b"".join(file.read_bytes() for file in tmp_path.glob("audit.sqlite*") if "shm" not in file.name)

    with AuditLog(file_url) as log:
        ends = []
        for batch in range(8):
            for n in range(53):
                pack = bone if n % 7 == 0 else decider
                log.record([entry(pack, {"weight": 60.12345 + batch}, f"Byron-{batch}-" * (1 + n % 5))]).result()
            ends.append(datetime.now(UTC))
        for batch, end in enumerate(ends):
            traces = [f"Byron-{batch}".encode(), f"{60.12345 + batch}".encode()]
            assert all(trace in stored() for trace in traces)
            prune(file_url, end, "me")
            assert not any(trace in stored() for trace in traces)
