from tests.exercises.conftest import get_feedback, reset_practice_state

__all__ = ["get_feedback", "reset_practice_state"]
