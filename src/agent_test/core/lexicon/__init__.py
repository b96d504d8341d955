"""What the words of a label or a name tell an app to do."""

from agent_test.core.lexicon.senses import Sense, sense_of

__all__ = ["Sense", "sense_of"]
