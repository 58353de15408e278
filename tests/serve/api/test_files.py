import pytest


@pytest.mark.parametrize(
    ("claimed", "served"),
    [
        ("image/png", "image/png"),
        ("text/html", "application/octet-stream"),
        ("image/svg+xml", "application/octet-stream"),
    ],
)
async def test_an_upload_is_fetched_by_its_link_and_never_as_a_page(api, claimed, served):
    path, headers = "/v1/chats/c/files?filename=%D7%90%0D%0A.html", {"Content-Type": claimed}
    media = await api.ok("POST", path, data=b"<script>", headers=headers)
    await api.ok("POST", "/v1/chats/c/messages", {"media": media})
    link = (await api.ok("GET", f"/v1/chats/c/files/{media['fileId']}/link"))["link"]
    path = link[link.index("/files/") :]
    async with api.request("GET", path, headers={"Authorization": None}) as response:
        assert (await response.read(), response.content_type) == (b"<script>", served)
        assert response.content_disposition.type == "attachment"
        assert response.headers["X-Content-Type-Options"] == "nosniff"
    assert (await api.call("GET", path[:-4] + "AAAA"))[0] == 404
    assert (await api.call("GET", f"/v1/chats/other/files/{media['fileId']}/link"))[0] == 404


async def test_a_form_is_not_taken_for_the_file(api):
    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    assert (await api.call("POST", "/v1/chats/c/files", data=b"--x", headers=headers))[0] == 415


async def test_a_long_name_is_shortened(api):
    media = await api.ok("POST", f"/v1/chats/c/files?filename={'a' * 252}.pdf", data=b"x")
    assert media["filename"] == "a" * 251 + ".pdf"
