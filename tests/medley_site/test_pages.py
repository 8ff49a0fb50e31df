def test_health_check_needs_no_sign_in(client, db):
    assert client.get("/healthz").status_code == 200


def test_home_needs_a_sign_in(client, db):
    assert client.get("/").url == "/login/?next=/"
