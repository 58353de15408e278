import pytest

ONE = "/v1/records/notes/a%2Fb"


async def test_a_record_is_written_merged_listed_and_deleted(api):
    written = await api.ok("PUT", ONE, {"data": {"a": 1}, "tags": ["x", "y"], "ttl": "1h"})
    assert (written["key"], written["expiresAt"] - written["updatedAt"]) == ("a/b", 3_600_000)
    await api.ok("PUT", ONE, {"data": {"b": []}, "merge": True, "ttl": "1h"})
    await api.ok("PUT", "/v1/records/notes/c", {"data": {}, "tags": ["x"], "ttl": "1h"})
    assert (await api.ok("GET", ONE))["data"] == {"a": 1, "b": []}
    page = await api.ok("GET", "/v1/records/notes?tag=x&tag=y")
    assert [record["key"] for record in page["items"]] == ["a/b"]
    assert (await api.ok("GET", "/v1/records/notes?limit=1"))["hasMore"]
    await api.ok("DELETE", ONE)
    assert [(await api.call(method, ONE))[0] for method in ("GET", "DELETE")] == [404, 404]


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({}, "needs an expiry"),
        ({"ttl": "soon"}, "not a length of time"),
        ({"ttl": "8d"}, "7 days"),
        ({"expiresAt": 5}, "already passed"),
        ({"ttl": "1h", "expiresAt": 5}, "not both"),
    ],
)
async def test_a_write_obeys_the_rules_of_records(api, more, cause):
    status, answer = await api.call("PUT", ONE, {"data": {}, **more})
    assert status == 400
    assert cause in answer["error"]


@pytest.mark.parametrize("query", ["limit=0", "limit=many", "tags=x", "tag=%FF"])
async def test_a_wrong_query_is_refused(api, query):
    assert (await api.call("GET", f"/v1/records/notes?{query}"))[0] == 400
