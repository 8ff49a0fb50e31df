"""Starting runs through the API. `tests/ratings/api` has what every route shares."""

import pytest
from rest_framework.test import APIClient

from benchmark.models import Job
from benchmark.queue import endpoints
from benchmark.queue.dispatch import work_inline


@pytest.fixture
def start(admin_user, dataset, fake_openai):
    api, address = APIClient(), f"{fake_openai.url}/chat/completions"
    api.force_authenticate(admin_user)
    endpoints.list_endpoint(base_url=address)

    def post(**keys):
        body = {"model": "o3", "endpoint": address, "limit": 1, "price": "1,1", **keys}
        return api.post("/api/runs/", body, format="json").json()

    return post


def test_a_cap_is_kept_until_null_lifts_it(start):
    caps = []
    for keys in ({"max_cost": 5}, {}, {"max_cost": None}):
        start(**keys)
        caps.append(Job.objects.get().max_cost)
    assert caps == [5, 5, None]


def test_a_run_gives_the_parameters_that_were_set_and_those_that_were_sent(start):
    start()
    work_inline(Job.objects.get())
    run = start()
    assert (run["parameters"]["temperature"], run["parameters_sent"]["temperature"]) == (0, None)


def test_a_mistake_inside_a_list_is_named_by_its_key(start):
    answer = start(judges=[{"model": "builtin/keyword-judge"}, {}])
    assert answer == {"detail": "'judges.model': This field is required."}
