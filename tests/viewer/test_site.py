"""A league's site, in a real browser."""

import json

from playwright.sync_api import expect

from astorids_gym.viewer.files import save_replay

HOSTILE = "<b>x<img src onerror>"


def test_the_site_shows_the_league_and_all_its_links_lead_somewhere(
    page, astorids, agent_file, replay, tmp_path
):
    failing = agent_file(
        """
        if state["tick"] == 0:
            raise ValueError("</td><script>alert(1)</script>")
        return {"ships": []}
        """
    )
    entries = {"bots": "bots", "Bots": "idle", HOSTILE: failing}
    (tmp_path / "entries.json").write_text(json.dumps(entries))
    league = (
        "--entries-file",
        "entries.json",
        "--turn-based",
        "--set",
        "battle_seconds=8",
        "--replays",
        "seen",
    )
    astorids("league", *league, "--games-per-pair", 2, "--workers", 1)
    astorids("league", *league, "--games-per-pair", 2, "--workers", 1, "--rerun", "Bots")
    (tmp_path / "seen" / "forged.replay").write_text("<script>alert(1)</script>")
    (tmp_path / "seen" / "theirs.html").write_text("<script>alert(1)</script>")
    save_replay(replay, tmp_path / "seen" / "deeper" / "A #1 match.replay")

    output = astorids("site", *league, "unplayed=random", "--out", "site", "--title", "Our <i>league")
    assert "Left out" in output and "forged.replay" in output and "6 matches" in output
    assert len(list((tmp_path / "site" / "replays").iterdir())) == 7

    front = (tmp_path / "site" / "index.html").as_uri()
    page.goto(front)
    expect(page.locator("h1")).to_have_text("Our <i>league")
    assert page.locator("#standings .name").all_inner_texts()[::3] == ["bots", "unplayed"]
    expect(page.locator("#heatmap tr").nth(1).locator("td")).to_have_text(["", "100", "100", ""])
    addresses = set(page.locator("a").evaluate_all("links => links.map((link) => link.href)"))
    assert len(addresses) == 4 + 7 + 1
    for address in addresses:
        page.goto(address + "#step=0")
        assert page.locator("img, i:text('league')").count() == 0
        page.get_by_role("link", name="←").click()
        expect(page).to_have_url(front)

    page.locator("#standings").get_by_role("link", name=HOSTILE).click()
    expect(page.locator("h1")).to_have_text(HOSTILE)
    expect(page.locator("#failures td", has_text="</td><script>alert(1)</script>")).to_have_count(4)
    page.locator("#opponents").get_by_role("link", name="bots", exact=True).click()
    expect(page.locator("#opponents td").first).to_have_text("2-0-0")
    expect(page.locator("#settings .band", has_text="blue")).to_contain_text("2-0-0")
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator(".card").first.click()
    expect(page.locator("#step")).not_to_have_text("step 0")


def test_the_site_needs_results(astorids):
    assert "no results file" in astorids.refuses("site", "bots", "idle")
