import pytest

from astorids_gym.competition import run_match


@pytest.mark.parametrize("flight", [False, True])
def test_it_outscores_the_starter(repository, flight):
    starter = str(repository / "entry" / "my_agent.py")
    result = run_match("planner", starter, overrides={"flight": flight, "battle_seconds": 30})
    assert result.winner == "blue"
    assert not result.stats["blue"].troubles()


def test_it_is_reproducible_at_any_team_size():
    first, second = (
        run_match("bots", "planner", overrides={"battle_seconds": 8, "team_size": 2}) for _ in range(2)
    )
    assert first.score == second.score
    assert first.score["red"] > 0
