from benchmark.runs import rateable_responses


def test_scripted_runs_differ_in_quality(two_runs):
    careful, agreeable = (rateable_responses(run) for run in two_runs)
    assert len(careful) == len(agreeable) == 6
    assert sum(r.total_score for r in careful) > sum(r.total_score for r in agreeable)
